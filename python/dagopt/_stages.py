"""Cuts expressions into stages that can be compiled, with the foreign parts between them.

`exp(x)*besselj(0, x*y) + 1` becomes three assignments: a first stage for `x*y`, the Bessel function of that, and a
second stage for the rest. SymPy writes the code that runs them in turn.
"""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

import sympy
from sympy import Function, MatrixBase, MatrixExpr, MatrixSymbol, Symbol
from sympy.core.function import Application
from sympy.core.relational import Relational
from sympy.logic.boolalg import BooleanFunction

from ._native import post_order
from ._reader import Expression
from ._results import is_explicit, mapped
from ._survey import Survey

# No user is likely to have a name that begins so.
PREFIX = "_dagopt_"


@dataclass
class Script:
    """Assignments in order, the results in terms of them, and the functions that they call."""

    steps: list[tuple[Expression, Expression]] = field(default_factory=list)
    results: list[Expression] = field(default_factory=list)
    functions: dict[str, Callable[..., Any]] = field(default_factory=dict)


# Makes a function of these inputs that returns a list.
Compiler = Callable[[list[Expression], list[Expression]], Callable[..., Any]]


def staged(survey: Survey, results: list[Expression], compiler: Compiler) -> Script:
    return _Cutting(survey, compiler).script(results)


def _is_number(formula: Expression) -> bool:
    return not is_explicit(formula) and not isinstance(formula, Relational | BooleanFunction)


class _Cutting:
    def __init__(self, survey: Survey, compiler: Compiler) -> None:
        self._survey, self._compiler, self._script = survey, compiler, Script()
        self._operands = {id(part): operands for part, operands in survey.order}
        # How many foreign parts lie inside one another in each part, and whether it has anything to compute.
        self._depths: dict[int, int] = {}
        self._varies: dict[int, bool] = {}
        for part, operands in survey.order:
            is_foreign = id(part) in survey.foreign
            self._depths[id(part)] = max((self._depths[id(inner)] for inner in operands), default=0) + is_foreign
            is_leaf = is_foreign or id(part) in survey.inputs
            self._varies[id(part)] = is_leaf or any(self._varies[id(inner)] for inner in operands)
        # What the stage at each depth computes, and whether each must be computed as it is written.
        self._pieces: dict[int, dict[Expression, bool]] = defaultdict(dict)
        self._names: dict[Expression, Expression] = {}

    def script(self, results: list[Expression]) -> Script:
        foreign: dict[int, dict[Expression, None]] = defaultdict(dict)
        for part in self._survey.foreign.values():
            foreign[self._depths[id(part)]][part] = None
            for operand in self._operands[id(part)]:
                # A function that is not understood may have an edge or a jump anywhere.
                self._request(operand, isinstance(part, Application))
        for result in results:
            self._request(result, False)
        for depth in range(max(foreign, default=0) + 1):
            for part in foreign[depth]:
                operands = {inner: self._names[inner] for inner in self._operands[id(part)] if inner in self._names}
                value = part.xreplace(operands)
                self._script.steps.append((self._name(part), value))
            if self._pieces[depth]:
                self._add_stage(self._pieces[depth])
        self._script.results = [self._names.get(result, result) for result in results]
        return self._script

    def _request(self, part: Expression, is_kept: bool) -> None:
        if self._varies[id(part)] and id(part) not in self._survey.foreign and id(part) not in self._survey.inputs:
            pieces = self._pieces[self._depths[id(part)]]
            pieces[part] = pieces.get(part, False) or is_kept

    def _name(self, part: Expression) -> Expression:
        name = f"{PREFIX}{len(self._names)}"
        is_matrix = isinstance(part, MatrixBase | MatrixExpr)
        self._names[part] = MatrixSymbol(name, *part.shape) if is_matrix else Symbol(name)
        return self._names[part]

    def _add_stage(self, pieces: dict[Expression, bool]) -> None:
        def operands(part: Expression) -> Sequence[Expression]:
            return () if id(part) in self._survey.foreign else self._operands[id(part)]

        parts = [part for part, _ in post_order(pieces, operands)]
        renamed = {part: self._names[part] for part in parts if id(part) in self._survey.foreign}
        inputs = [*dict.fromkeys(part for part in parts if id(part) in self._survey.inputs), *renamed.values()]
        formulas = []
        for piece, is_kept in pieces.items():
            formula = mapped(piece, lambda entry: entry.xreplace(renamed)) if renamed else piece
            formulas.append(sympy.UnevaluatedExpr(formula) if is_kept and _is_number(formula) else formula)
        name = f"{PREFIX}stage{len(self._script.functions)}"
        self._script.functions[name] = self._compiler(inputs, formulas)
        self._script.steps.append((sympy.Tuple(*map(self._name, pieces)), Function(name)(*inputs)))
