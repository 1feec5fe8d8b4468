"""From SymPy expressions, none of which is foreign, to the plan of a compiled function."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import sympy
from sympy import Add, Heaviside, Mul, Piecewise, Pow, S

from ._compiled import Block, Path, Plan
from ._complex import split
from ._model import DEFINITIONS, ModelReader
from ._native import Effort, Error, Flat, Report
from ._optimize import Optimized
from ._options import FORMULAS, Algebra, Cost, Precision
from ._parameters import Parameters
from ._reader import Expression, pieces
from ._results import Layout, filled
from ._survey import CHOICES, NOT_FINITE, TESTS, Survey
from ._types import Rule, Sketch, Step

PICKS = (sympy.Min, sympy.Max, sympy.Mod, sympy.floor, sympy.ceiling, sympy.sign, sympy.Abs, sympy.conjugate)


@dataclass(frozen=True)
class Settings:
    """The options that are dagopt's own."""

    level: int
    cost: Cost
    algebra: Algebra
    precision: Precision
    threads: int | None
    effort: int
    seed: int

    def search(self) -> Effort:
        return Effort(self.level, self.algebra, self.cost, self.precision, self.effort, self.seed, None)


class ArgumentReader(ModelReader):
    """Gives everything the meaning that it has in SymPy's code for NumPy. The inputs are `a0`, `a1`, and so on."""

    definitions = DEFINITIONS

    def __init__(self, parameters: Parameters, survey: Survey) -> None:
        super().__init__(set())
        self._parameters, self._survey = parameters, survey
        # The value of each symbol that stands for an argument of a definition.
        self._bound: dict[int, int] = {}
        self.paths: list[Path] = []
        self.numbers: dict[Expression, int] = {}
        by_path: dict[tuple[int, ...], int] = {}
        for leaf in survey.inputs.values():
            if (path := parameters.place(leaf)) is None:
                raise Error(f"`{leaf}` is not among the arguments")
            self.numbers[leaf] = by_path.setdefault((path[0], *path[1]), len(by_path))
            if len(by_path) > len(self.paths):
                self.paths.append(path)

    def is_input(self, expression: Expression) -> bool:
        return id(expression) in self._survey.inputs or not expression.is_Number and expression in self.numbers

    def input(self, leaf: Expression) -> int:
        return self.builder.variable(f"a{self.numbers[leaf]}")

    def operands(self, expression: Expression) -> Sequence[Expression]:
        if type(expression) is Piecewise:
            return pieces(expression)
        if type(expression) in self.definitions and id(expression) not in self._survey.inputs:
            return tuple(expression.args)
        return () if expression.is_Atom else super().operands(expression)

    def build(self, expression: Expression, operands: list[int]) -> int:
        if id(expression) in self._survey.inputs:
            return self.input(expression)
        if id(expression) in self._bound:
            return self._bound[id(expression)]
        if type(expression) in self.definitions:
            # SymPy would simplify a definition by what is assumed of the argument itself, which its code ignores.
            argument = sympy.Dummy()
            self._bound[id(argument)] = operands[0]
            return self.read(self.definitions[type(expression)](argument))
        combine, choose = self.builder.combine, self.builder.choose
        if type(expression) is Heaviside and operands:
            zero, one = self.read(S.Zero), self.read(S.One)
            from_zero_on = choose(combine("==", [operands[0], zero]), operands[1], one)
            return choose(combine("<", [operands[0], zero]), zero, from_zero_on)
        if type(expression) in NOT_FINITE:
            # In an arm of a choice, `1/0` is infinite and `0/0` is NaN.
            return combine(
                "/", [self.read(S.Zero if expression is S.NaN else sympy.sign(expression)), self.read(S.Zero)]
            )
        return super().build(expression, operands)


def plan_of(parameters: Parameters, report: Report, flat: Flat, paths: list[Path], results: Any) -> Plan:
    operations = Optimized(report, []).after.operations
    shapes = parameters.shapes(paths)
    return Plan(flat.nodes, flat.fusable, flat.precision, operations, parameters.names, shapes, paths, results)


def planned(parameters: Parameters, survey: Survey, nest: Any, layouts: list[Layout], settings: Settings) -> Plan:
    """Its inputs are numbered as in `sketch`."""
    reader, blocks, count = ArgumentReader(parameters, survey), [], 0
    for layout in layouts:
        formulas = layout.formulas
        is_complex = any(id(formula) in survey.complex for formula in formulas)
        if is_complex:
            formulas = [parts[half] for half in (0, 1) for parts in map(split, formulas)]
        blocks.append(Block(count, layout.shape, is_complex, layout.pattern))
        for formula in formulas:
            reader.builder.assign(f"r{count}", reader.read(formula))
            count += 1
    report = reader.builder.finish(FORMULAS).optimize(settings.search(), None, False)
    flat = report.flatten()
    plan = plan_of(parameters, report, flat, reader.paths, filled(nest, iter(blocks)))
    numbers = [int(name.removeprefix("a")) for name, _ in flat.inputs]
    plan.nodes[:] = [("input", numbers[node[1]]) if node[0] == "input" else node for node in plan.nodes]
    # The type of an input matters even where its value does not, as in `x*(y + 1) - x*y`.
    plan.nodes.extend(("input", number) for number in range(len(reader.paths)))
    return plan


def sketch(parameters: Parameters, survey: Survey, layouts: list[Layout]) -> Sketch:
    numbers, places, steps = ArgumentReader(parameters, survey).numbers, {}, list[Step]()
    for expression, operands in survey.order:
        places[id(expression)] = len(steps)
        is_input = id(expression) in survey.inputs
        rule, detail = (Rule.INPUT, numbers[expression]) if is_input else _rule(expression)
        steps.append((rule, detail, [places[id(operand)] for operand in operands]))
    return Sketch(steps, [[places[id(formula)] for formula in layout.formulas] for layout in layouts])


def _rule(expression: Expression) -> tuple[Rule, float]:
    kind = type(expression)
    if kind is Mul:
        return Rule.PRODUCT, 0
    if expression.is_Float:
        return Rule.FLOAT, 0
    if kind in (Add, sympy.re, sympy.UnevaluatedExpr):
        return Rule.SUM, 0
    if kind is Pow:
        exponent = expression.exp
        if exponent.is_Integer:
            return (Rule.POWER, min(exponent.p, 1000)) if exponent.p >= 0 else (Rule.FLOAT, 0)
        if exponent.is_Rational and (abs(exponent.p), exponent.q) == (1, 2):
            return Rule.CALL, 0
        return Rule.FLOAT if exponent.is_Number else Rule.POWER, math.inf
    if expression.is_Integer:
        return Rule.INTEGER, expression.p.bit_length()
    if expression is S.true or expression is S.false:
        return Rule.TRUTH, 0
    if expression.is_Atom:
        return Rule.FLOAT, 0
    return (
        Rule.TEST if kind in TESTS else Rule.CHOICE if kind in CHOICES else Rule.PICK if kind in PICKS else Rule.CALL,
        0,
    )
