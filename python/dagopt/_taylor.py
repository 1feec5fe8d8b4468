"""Lets dagopt differentiate through a function that it cannot compile.

At the point of a call, `besselj(0, u)` has the same derivatives as `F + G*(u - U)`, where the numbers `F`, `G` and `U`
are the function, its slope and its argument there. SymPy computes those numbers, and they become further inputs.
"""

from dataclasses import dataclass, field
from itertools import combinations_with_replacement

import sympy
from sympy import Derivative, Dummy, Symbol
from sympy.core.function import Application

from ._native import Error
from ._parameters import Parameters
from ._reader import Expression
from ._survey import Survey


@dataclass
class Expansion:
    """Formulas with no foreign part, and what each of their further inputs stands for."""

    formulas: list[Expression] = field(default_factory=list)
    numbers: dict[Expression, Expression] = field(default_factory=dict)

    def number(self, expression: Expression) -> Expression:
        if expression.has(Derivative, sympy.Subs):
            raise Error(f"SymPy cannot work out `{expression}`")
        symbol = Symbol(f"_dagopt_number{len(self.numbers)}")
        self.numbers[symbol] = expression
        return symbol


def needs_expansion(survey: Survey) -> bool:
    return bool(survey.foreign or survey.complex) or any(type(part) is sympy.gamma for part, _ in survey.order)


def expanded(parameters: Parameters, formulas: list[Expression], variables: list[Expression], order: int) -> Expansion:
    formulas = [formula.replace(_is_finite_sum, _written_out) for formula in formulas]
    survey, expansion = Survey(parameters, formulas), Expansion()
    if survey.complex:
        raise Error("only real expressions can be differentiated")
    paths = [(path[0], *path[1]) for path in map(parameters.place, variables) if path]
    exact, owners = set(paths), {path[:length] for path in paths for length in range(1, len(path))}

    def path_of(leaf: Expression) -> tuple[int, ...]:
        path = parameters.place(leaf)
        return (path[0], *path[1]) if path else ()

    varying: set[int] = set()
    models: dict[Expression, Expression] = {}
    for part, operands in survey.order:
        arguments = [operand for operand in operands if id(operand) in varying]
        is_foreign = id(part) in survey.foreign or type(part) is sympy.gamma and id(part) not in survey.inputs
        if is_foreign and not (operands and isinstance(part, Application)):
            arguments = sorted((symbol for symbol in part.free_symbols if path_of(symbol) in exact), key=str)
            is_hidden = any(path_of(symbol) in owners for symbol in part.free_symbols)
            if is_hidden or part.is_Matrix or part.has(*(other for other in variables if not other.is_Symbol)):
                raise Error(f"`{part}` cannot be differentiated; write it out, with `doit()` or `as_explicit()`")
        if arguments or id(part) in survey.inputs and path_of(part) in exact:
            varying.add(id(part))
        if is_foreign:
            models[part] = _model(part, [*dict.fromkeys(arguments)], order, expansion, models)
    expansion.formulas = [formula.xreplace(models) for formula in formulas]
    return expansion


def _is_finite_sum(part: Expression) -> bool:
    return isinstance(part, sympy.Sum) and all(
        low.is_Integer and high.is_Integer and low <= high for _, low, high in part.limits
    )


def _written_out(total: Expression) -> Expression:
    formula = total.function
    for index, low, high in total.limits:
        formula = sympy.Add(*(formula.subs(index, value) for value in range(low, high + 1)))
    return formula


def _model(
    part: Expression,
    arguments: list[Expression],
    order: int,
    expansion: Expansion,
    models: dict[Expression, Expression],
) -> Expression:
    """Taylor's polynomial of a part in those of its arguments that vary."""
    dummies = {argument: Dummy() for argument in arguments}
    general, back = part.subs(dummies, simultaneous=True), {dummy: argument for argument, dummy in dummies.items()}
    steps = {dummy: argument.xreplace(models) - expansion.number(argument) for argument, dummy in dummies.items()}
    model = expansion.number(part)
    for degree in range(1, order + 1):
        for chosen in combinations_with_replacement(steps, degree):
            slope = expansion.number(general.diff(*chosen).xreplace(back))
            model += slope * sympy.Mul(*(steps[dummy] for dummy in chosen)) / chosen.count(chosen[0])
    return model
