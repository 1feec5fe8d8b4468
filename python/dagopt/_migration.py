"""Opens the pickles of version 1, which hold their formulas as the C that dagopt 0.2 wrote for them.

That C is one loop of assignments, with every operand of a logical operator in brackets. Without its casts, Python's
parser reads it with the same meaning.
"""

import ast
import math
import re
from typing import Any

from ._native import Error

OPERATORS: dict[type, str] = {
    ast.Add: "+",
    ast.Sub: "-",
    ast.Mult: "*",
    ast.Div: "/",
    ast.Lt: "<",
    ast.LtE: "<=",
    ast.Gt: ">",
    ast.GtE: ">=",
    ast.Eq: "==",
    ast.NotEq: "!=",
}
# The functions of C, and the helpers, that have another name as a node.
RENAMED = {"fmod": "%", "pow": "**", "lt": "<", "le": "<=", "gt": ">", "ge": ">=", "eq": "==", "ne": "!="}
# Stands before each name, so that none is a keyword of Python.
PREFIX = "c_"


def from_version_1(state: dict[str, Any]) -> dict[str, Any]:
    """Nothing is fused, since the C does not say where that would be harmless."""
    state = dict(state)
    source, outputs = state.pop("source"), state.pop("outputs")
    del state["fuses"]
    nodes = _Reading(source, len(state["paths"]), outputs).nodes
    return {**state, "nodes": nodes, "fusable": [], "version": 2}


def _found(pattern: str, source: str) -> str:
    if not (match := re.search(pattern, source, re.DOTALL)):
        raise Error("the pickled function is damaged")
    return match[1]


def _as_python(statement: str) -> str:
    statement = re.sub(r"\((float|double)\)|^(float|double|int) ", "", " ".join(statement.split()))
    statement = re.sub(r"(?<![\w.])(\d[\d.]*(e-?\d+)?)f\b", r"\1", statement)
    return re.sub(r"!(?!=)", "~", re.sub(r"(?<![\w.])(?=[^\W\d])", PREFIX, statement))


class _Reading:
    def __init__(self, source: str, inputs: int, outputs: int) -> None:
        self.nodes: list[tuple[Any, ...]] = []
        self._temporaries: dict[str, int] = {}
        self._inputs: dict[int, int] = {}
        self._outputs: dict[int, int] = {}
        # The driver passes each array as a place in one of two buffers, such as `in + 2 * LANES`.
        parameters = _found(r"static inline void compute\((.*?)\)\n\{", source).split(",")
        passed = _found(r"\n    compute\((LANES.*?)\);", source).split(", ")
        self._first_rows = {
            PREFIX + parameter.split()[-1]: int(place.split()[2]) if "+" in place else 0
            for parameter, place in zip(parameters, passed, strict=True)
        }
        body = _found(r"static inline void compute\(.*?\)\n\{(.*?)\n    \}\n\}", source)
        body = re.sub(r"#pragma.*|for \(size_t.*|\(void\)\w+;", "", body)
        for statement in ast.parse("\n".join(map(_as_python, body.split(";")))).body:
            assert isinstance(statement, ast.Assign)
            target, value = statement.targets[0], self._value(statement.value)
            if isinstance(target, ast.Name):
                self._temporaries[target.id] = value
            else:
                self._outputs[self._row(target)] = self._push("output", self._row(target), value)
        for row in range(outputs):
            if row not in self._outputs:
                self._push("output", row, self._push("number", 0.0))
        self.nodes += [("input", row) for row in range(inputs) if row not in self._inputs]

    def _push(self, *node: Any) -> int:
        self.nodes.append(node)
        return len(self.nodes) - 1

    def _row(self, element: ast.expr) -> int:
        """An element is `name[i]` or `name[row * n + i]`."""
        match element:
            case ast.Subscript(ast.Name(name), ast.BinOp(ast.BinOp(ast.Constant(int(row))))):
                return self._first_rows[name] + row
            case ast.Subscript(ast.Name(name), ast.Name()):
                return self._first_rows[name]
        raise Error("the pickled function is damaged")

    def _value(self, expression: ast.expr) -> int:
        """It recurses, but a statement has only a few operations."""
        push, value = self._push, self._value
        match expression:
            case ast.Constant(float(number)):
                return push("number", number)
            case ast.Name("c_NAN" | "c_INFINITY" as name):
                return push("number", math.nan if name == "c_NAN" else math.inf)
            case ast.Name(name):
                return self._temporaries[name]
            case ast.UnaryOp(ast.USub(), operand):
                return push("negate", value(operand))
            case ast.UnaryOp(ast.Invert(), operand):
                return push("==", value(operand), push("number", 0.0))
            case ast.BinOp(left, ast.BitAnd(), right):
                return push("choose", value(left), value(right), push("number", 0.0))
            case ast.BinOp(left, ast.BitOr(), right):
                return push("choose", value(left), push("number", 1.0), value(right))
            case ast.BinOp(left, operator, right) | ast.Compare(left, [operator], [right]):
                return push(OPERATORS[type(operator)], value(left), value(right))
            case ast.Call(ast.Name(name), arguments):
                return push(_operation(name), *map(value, arguments))
        row = self._row(expression)
        if row not in self._inputs:
            self._inputs[row] = push("input", row)
        return self._inputs[row]


def _operation(function: str) -> str:
    """A helper is named like `compute_min`, with more at its end if the user had that name. `sinf` is a known name."""
    word = re.sub(r"^(compute|dagopt)_", "", function.removeprefix(PREFIX)).split("_")[0]
    if function.startswith(PREFIX + "compute_"):
        word = word.rstrip("0123456789")
    return RENAMED.get(word) or RENAMED.get(word.removesuffix("f")) or word
