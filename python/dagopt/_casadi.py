"""CasADi's `SX` expressions, read into a builder."""

from functools import cache
from typing import Any

from ._names import plain_name
from ._native import Builder, Error

OPERATORS = {
    "ADD": "+",
    "SUB": "-",
    "MUL": "*",
    "DIV": "/",
    "POW": "**",
    "CONSTPOW": "**",
    "FMOD": "%",
    "LT": "<",
    "LE": "<=",
    "EQ": "==",
    "NE": "!=",
}
FUNCTIONS = (
    "EXP LOG SQRT SIN COS TAN ASIN ACOS ATAN ATAN2 SINH COSH TANH ASINH ACOSH ATANH "
    "FLOOR CEIL FABS SIGN ERF FMIN FMAX LOG1P EXPM1 HYPOT"
)


@cache
def _operation_names() -> dict[int, str]:
    import casadi

    return {getattr(casadi, name): name.removeprefix("OP_") for name in dir(casadi) if name.startswith("OP_")}


class CasadiReader:
    def __init__(self, builder: Builder) -> None:
        self._builder = builder
        self._values: dict[int, int] = {}
        self._symbols: dict[str, int] = {}
        # A node is known by its address, which another could get if it were freed.
        self._alive: list[Any] = []

    def read(self, root: Any) -> int:
        if type(root).__name__ != "SX":
            raise Error(f"CasADi's `{type(root).__name__}` cannot be read; expand it to `SX`")
        stack, values = [root], self._values
        while stack:
            node = stack[-1]
            if node.element_hash() in values:
                stack.pop()
                continue
            operands = [node.dep(index) for index in range(node.n_dep())]
            if unread := [operand for operand in operands if operand.element_hash() not in values]:
                stack += unread
                continue
            values[node.element_hash()] = self._build(node, [values[operand.element_hash()] for operand in operands])
            self._alive.append(node)
        return values[root.element_hash()]

    def _build(self, node: Any, operands: list[int]) -> int:
        builder = self._builder
        if node.is_symbolic():
            name = plain_name(node.name())
            if self._symbols.setdefault(name, node.element_hash()) != node.element_hash():
                raise Error(f"two different symbols are both named `{name}`")
            return builder.variable(name)
        if node.is_constant():
            return builder.float(float(node))
        name, x = _operation_names()[node.op()], operands[0]
        if name in OPERATORS:
            return builder.combine(OPERATORS[name], operands)
        if name in FUNCTIONS.split():
            return builder.math(name.lower(), operands)
        zero, one = builder.integer(0), builder.integer(1)
        match name:
            case "NEG":
                return builder.negate(x)
            case "SQ" | "TWICE":
                return builder.combine("*" if name == "SQ" else "+", [x, x])
            case "INV":
                return builder.combine("/", [one, x])
            case "NOT":
                return builder.combine("==", [x, zero])
            case "IF_ELSE_ZERO":
                return builder.choose(x, operands[1], zero)
            case "AND" | "OR":
                truth = builder.combine("!=", [operands[1], zero])
                return builder.choose(x, truth, zero) if name == "AND" else builder.choose(x, one, truth)
        raise Error(f"generated code cannot have CasADi's `{name.lower()}`")
