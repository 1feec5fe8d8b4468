"""Compiled derivatives of SymPy expressions, in the forms that SciPy's solvers take."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import sympy

from ._compiled import Block, Compiled, Path, Pattern, Plan
from ._formulas import ArgumentReader, Settings, plan_of
from ._lambdify import lambdify
from ._model import DEFINITIONS
from ._native import DEFAULT_EFFORT, Error
from ._options import FORMULAS, Derivatives
from ._parameters import ARRAYS, Parameters, is_list
from ._reader import Expression, collector_paused
from ._results import is_mostly_zero
from ._survey import Survey
from ._taylor import expanded, needs_expansion

# A solver asks for few Jacobians, so the algebra of level 2 seldom saves the time that it takes.
DEFAULTS = Settings(1, "time", "stable", "double", None, DEFAULT_EFFORT, 0)


# Up to here, so many terms of its series give the derivatives of `sinc` to all digits.
SINC_SERIES_END = 0.5
SINC_TERMS = 9

# Is given the indices of the derivatives that are not always zero.
Shaped = Callable[[list[tuple[int, ...]]], Pattern]


def _sinc(x: Expression) -> Expression:
    series = sympy.Add(*((-(x**2)) ** k / math.factorial(2 * k + 1) for k in range(SINC_TERMS)))
    return sympy.Piecewise((series, abs(x) < SINC_SERIES_END), (sympy.sin(x) / x, True))


def _listed(given: Any) -> list[Expression]:
    if isinstance(given, sympy.MatrixExpr):
        given = given.as_explicit()
    return [sympy.sympify(item, strict=True) for item in (given if is_list(given) else [given])]


class _Reader(ArgumentReader):
    """The variables are the elements of `x`, and so the derivatives come with their indices."""

    # The slopes of the usual definitions cancel, near 0 and near the poles of the tangent.
    definitions = {**DEFINITIONS, sympy.sinc: _sinc, sympy.cot: lambda x: sympy.cos(x) / sympy.sin(x)}

    def __init__(self, parameters: Parameters, survey: Survey, variables: dict[tuple[int, ...], int]) -> None:
        super().__init__(parameters, survey)
        self.columns = [variables.get((index, *subscripts)) for index, subscripts in self.paths]

    def input(self, leaf: Expression) -> int:
        column = self.columns[self.numbers[leaf]]
        return super().input(leaf) if column is None else self.builder.load("x", [self.builder.integer(column)])


class _Problem:
    @collector_paused()
    def __init__(self, args: Any, formulas: list[Expression], wrt: Any, options: dict[str, Any]) -> None:
        self.parameters, self.formulas, self.variables = Parameters(args), formulas, _listed(wrt)
        self.settings = replace(DEFAULTS, **options)
        self.paths: list[Path] = []
        for variable in self.variables:
            if isinstance(variable, ARRAYS):
                raise Error(f"`wrt` must list the elements of `{variable}`")
            if (path := self.parameters.place(variable)) is None:
                raise Error(f"`{variable}` is not among the arguments")
            self.paths.append(path)
        self.columns = {(index, *subscripts): column for column, (index, subscripts) in enumerate(self.paths)}
        if not self.paths or len(self.columns) < len(self.paths):
            raise Error("`wrt` must have one or more variables, and none twice")

    @collector_paused()
    def compiled(self, wanted: Derivatives, shaped: Shaped) -> Callable[..., Any]:
        survey = Survey(self.parameters, self.formulas)
        if not needs_expansion(survey):
            return self._compiled(self.parameters, survey, self.formulas, wanted, shaped)
        expansion = expanded(self.parameters, self.formulas, self.variables, wanted.order)
        numbers = lambdify(self.parameters.items, [*expansion.numbers.values()], **vars(DEFAULTS))
        parameters = Parameters([*self.parameters.items, [*expansion.numbers]])
        survey = Survey(parameters, expansion.formulas)
        return _Expanded(numbers, self._compiled(parameters, survey, expansion.formulas, wanted, shaped))

    def _compiled(
        self, parameters: Parameters, survey: Survey, formulas: list[Expression], wanted: Derivatives, shaped: Shaped
    ) -> Compiled:
        reader = _Reader(parameters, survey, self.columns)
        builder = reader.builder
        # This further row has no slope, and makes `x` an input even if no formula has a variable.
        sign = builder.math("sign", [builder.load("x", [builder.integer(0)])])
        builder.store("f", [builder.integer(len(formulas))], sign)
        for row, formula in enumerate(formulas):
            builder.store("f", [builder.integer(row)], reader.read(formula))
        report = builder.finish(FORMULAS).optimize(self.settings.search(), wanted, False)
        flat = report.flatten()

        def path(name: str, indices: list[int]) -> Path:
            if name == wanted.direction:
                return len(self.parameters.items) - 1, indices
            return self.paths[indices[0]] if name == "x" else reader.paths[int(name.removeprefix("a"))]

        places = [tuple(indices) for pattern in report.pattern().values() for indices in pattern]
        block = Block(0, (len(places),), pattern=shaped(places))
        plan = plan_of(parameters, report, flat, [path(*place) for place in flat.inputs], block)
        return Compiled(_spread(plan, block), self.settings.threads)


def _spread(plan: Plan, block: Block) -> Plan:
    """Lets the machine code itself write a dense matrix, unless that is mostly zero."""
    assert block.pattern is not None
    shape, places = block.pattern.shape, block.pattern.places.tolist()
    if block.pattern.form != "dense" or is_mostly_zero(math.prod(shape), len(places)):
        return plan
    nodes = [("output", places[node[1]], node[2]) if node[0] == "output" else node for node in plan.nodes]
    zeros = [("output", place, len(nodes)) for place in sorted({*range(math.prod(shape))} - {*places})]
    return replace(plan, nodes=[*nodes, ("number", 0.0), *zeros], results=Block(0, shape))


@dataclass(frozen=True)
class _Expanded:
    """Computes the numbers that an `Expansion` needs, and then the derivatives."""

    numbers: Callable[..., Any]
    derivatives: Compiled

    def __call__(self, *arguments: Any) -> Any:
        # SciPy gives some real functions, such as `lambertw`, a complex type.
        return self.derivatives(*arguments, [*map(np.real_if_close, self.numbers(*arguments))])


def _with_vector(args: Any, length: int) -> tuple[list[Any], list[Expression]]:
    vector = [sympy.Symbol(f"_dagopt_v{index}") for index in range(length)]
    return [*Parameters(args).items, vector], vector


def _wanted(order: int = 1, direction: str | None = None) -> Derivatives:
    return Derivatives(["x"], order, sparse=True, alone=True, direction=direction)


def jacobian(args: Any, exprs: Any, wrt: Any, sparse: bool = False, **options: Any) -> Callable[..., Any]:
    """A compiled function of `args` that gives a matrix, with a row for each of `exprs` and a column for each of `wrt`.

    For a single expression it gives the gradient, as a vector. With `sparse`, it gives SciPy's `csr_matrix`. The
    options are those that `lambdify` adds to SymPy's, but `level` is 1 by default.

    >>> from sympy.abc import x, y
    >>> jacobian([[x, y]], [x*y, x + 3*y], [x, y])([2.0, 5.0]).tolist()
    [[5.0, 2.0], [1.0, 3.0]]
    """
    problem = _Problem(args, _listed(exprs), wrt, options)
    shape = len(problem.formulas), len(problem.variables)
    if is_list(exprs) or isinstance(exprs, sympy.MatrixExpr) or sparse:
        return problem.compiled(_wanted(), lambda places: Pattern(shape, places, "csr" if sparse else "dense"))
    return problem.compiled(_wanted(), lambda places: Pattern(shape[1:], [place[1:] for place in places], "dense"))


def hessian(args: Any, expr: Any, wrt: Any, sparse: bool = False, **options: Any) -> Callable[..., Any]:
    """Like `jacobian`, for the second derivatives of one expression."""
    problem = _Problem(args, _listed(expr), wrt, options)
    if len(problem.formulas) != 1:
        raise Error("a Hessian is that of one expression")
    shape, form = (len(problem.variables),) * 2, "csr" if sparse else "dense"
    return problem.compiled(_wanted(order=2), lambda places: Pattern(shape, [place[1:] for place in places], form))


def jvp(args: Any, exprs: Any, wrt: Any, **options: Any) -> Callable[..., Any]:
    """A compiled function of `args` and a vector `v` that gives `J @ v`, without making the Jacobian `J`."""
    problem = _Problem(_with_vector(args, len(_listed(wrt)))[0], _listed(exprs), wrt, options)
    return problem.compiled(_wanted(direction="v"), lambda places: Pattern((len(problem.formulas),), places, "dense"))


def vjp(args: Any, exprs: Any, wrt: Any, **options: Any) -> Callable[..., Any]:
    """Like `jvp`, for `v @ J`."""
    formulas = _listed(exprs)
    args, vector = _with_vector(args, len(formulas))
    terms = [sympy.Mul(weight, formula, evaluate=False) for weight, formula in zip(vector, formulas, strict=True)]
    return jacobian(args, sympy.Add(*terms, evaluate=False), wrt, **options)
