"""The names that the symbols of SymPy and CasADi get in a program. Neither library is loaded for that."""

import re
from typing import Any


def is_casadi(value: object) -> bool:
    return str(type(value).__module__).startswith("casadi")


def is_symbolic(value: object) -> bool:
    return is_casadi(value) or hasattr(value, "free_symbols")


def plain_name(name: str) -> str:
    r"""A name without the marks of LaTeX: `\dot{\theta}_{1}` is `dot_theta_1`."""
    if name.rstrip("'").isidentifier() or not re.search(r"[\\{}^]", name):
        return name
    return "_".join(re.findall(r"[^\W_]+", name.replace("'", " prime")))


def input_name(leaf: Any) -> str:
    """Of a symbol, of `q(t)`, or of a derivative of that: `q_dot`, `q_ddot`, and so on."""
    if getattr(leaf, "is_Derivative", False):
        variables = [str(variable) for variable in leaf.variables]
        suffix = "d" * len(variables) + "ot" if set(variables) == {"t"} else "d" + "_d".join(variables)
        return f"{input_name(leaf.expr)}_{plain_name(suffix)}"
    is_element = type(leaf).__name__ in ("Indexed", "MatrixElement")
    if is_element:
        return input_name(leaf.args[0]) + "".join(f"[{index}]" for index in leaf.args[1:])
    return plain_name(str(getattr(leaf, "name", leaf)))


def input_names(value: Any) -> list[str]:
    """Of one symbol, or of each in a matrix."""
    if is_casadi(value):
        return [plain_name(item.name()) for item in value.elements()]
    return [input_name(item) for item in (value.flat() if hasattr(value, "flat") else [value])]
