"""From a SymPy model to the answer of a SciPy solver, with dagopt, SymPy, SymEngine and CasADi.

Each tool gets the same SymPy expressions, and makes the function and its Jacobian in its own way. The times are medians
of turns, each of which begins with SymPy's cache empty.
"""

import argparse
import math
import os
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from statistics import median
from typing import Any

import casadi
import dagopt
import numpy as np
import symengine
import sympy as sp
from common import print_table
from formulas import Expression
from scipy.integrate import solve_ivp
from scipy.optimize import least_squares
from sympy.core.cache import clear_cache

TURNS = 5
PEAKS = 6
# A function of the unknowns.
Function = Callable[[Any], Any]


@dataclass
class Model:
    unknowns: list[Expression]
    formulas: list[Expression]
    solve: Callable[[Function, Function], Any]
    # If given, the one formula is computed at each of these points of one more variable.
    variable: Expression | None = None
    points: Any = None


def kinetics(species: int) -> Model:
    """Reversible reactions `a + b = c + d` under mass action, whose rates span seven orders of magnitude."""
    random, amounts = np.random.default_rng(0), list(sp.symbols(f"c:{species}"))
    terms: list[list[Expression]] = [[] for _ in amounts]
    for _ in range(4 * species):
        a, b, c, d = random.choice(species, 4, replace=False)
        forward = 10 ** random.uniform(-2, 5)
        rate = forward * amounts[a] * amounts[b] - forward * random.uniform(0.1, 10) * amounts[c] * amounts[d]
        for index, sign in (a, -1), (b, -1), (c, 1), (d, 1):
            terms[index].append(sign * rate)
    start = random.uniform(0, 1, species)

    def solve(rates: Function, jacobian: Function) -> Any:
        options = {"method": "LSODA", "jac": lambda _, y: jacobian(y), "rtol": 1e-10, "atol": 1e-12}
        return solve_ivp(lambda _, y: rates(y), (0, 100), start, **options).y[:, -1]

    return Model(amounts, [sp.Add(*own) for own in terms], solve)


def spectrum(peaks: int, count: int) -> Model:
    """Peaks that are part Gaussian and part Lorentzian, fitted to noisy data."""
    random, x, points = np.random.default_rng(0), sp.Symbol("x"), np.linspace(0, peaks + 1, count)
    unknowns, formula = [], sp.S.Zero
    for peak in range(peaks):
        height, centre, width, share = sp.symbols(f"h{peak} m{peak} w{peak} s{peak}")
        square = ((x - centre) / width) ** 2
        formula += height * (share / (1 + square) + (1 - share) * sp.exp(-square))
        unknowns += [height, centre, width, share]
    truth = np.concatenate([[random.uniform(1, 3), peak + 1, 0.3, 0.5] for peak in range(peaks)])
    data = sp.lambdify([unknowns, x], formula)(truth, points) + random.normal(0, 0.01, count)
    start = truth + random.uniform(-0.1, 0.1, len(truth))

    def solve(values: Function, jacobian: Function) -> Any:
        return least_squares(lambda unknowns: values(unknowns) - data, start, jacobian, method="lm").x

    return Model(unknowns, [formula], solve, x, points)


def with_dagopt(model: Model) -> tuple[Function, Function]:
    if model.variable is None:
        args = [model.unknowns]
        return dagopt.lambdify(args, model.formulas), dagopt.jacobian(args, model.formulas, model.unknowns)
    args, [formula] = [model.unknowns, model.variable], model.formulas
    values, slopes = dagopt.lambdify(args, formula), dagopt.jacobian(args, formula, model.unknowns)
    return lambda at: values(at, model.points), lambda at: slopes(at, model.points).T


def with_sympy(model: Model) -> tuple[Function, Function]:
    matrix = sp.Matrix(model.formulas).jacobian(model.unknowns)
    if model.variable is None:
        return sp.lambdify([model.unknowns], model.formulas, cse=True), sp.lambdify([model.unknowns], matrix, cse=True)
    values, slopes = (
        sp.lambdify([model.unknowns, model.variable], own, cse=True) for own in (model.formulas[0], [*matrix])
    )
    return lambda at: values(at, model.points), lambda at: np.array(slopes(at, model.points)).T


def with_symengine(model: Model, backend: str) -> tuple[Function, Function]:
    formulas, unknowns = symengine.DenseMatrix(model.formulas), symengine.DenseMatrix(model.unknowns)
    args = model.unknowns if model.variable is None else [*model.unknowns, model.variable]
    outputs = [*formulas], formulas.jacobian(unknowns)
    values, slopes = (symengine.Lambdify(args, own, backend=backend, cse=True) for own in outputs)
    if model.variable is None:
        return values, slopes
    table = np.empty((len(model.points), len(args)))
    table[:, -1] = model.points

    def rows(at: Any) -> Any:
        table[:, :-1] = at
        return table

    return lambda at: values(rows(at)).ravel(), lambda at: slopes(rows(at))[:, 0]


def with_casadi(model: Model) -> tuple[Function, Function]:
    """The calls go through buffers, which are CasADi's fastest way from Python."""
    unknowns, variable = casadi.SX.sym("p", len(model.unknowns)), casadi.SX.sym("x")
    known = {**dict(zip(model.unknowns, unknowns.elements(), strict=True)), model.variable: variable}

    def converted(expression: Expression) -> Any:
        if expression not in known:
            parts = [converted(part) for part in expression.args]
            if expression.is_Number:
                known[expression] = float(expression)
            elif expression.is_Pow or isinstance(expression, sp.exp):
                known[expression] = parts[0] ** parts[1] if expression.is_Pow else casadi.exp(parts[0])
            else:
                known[expression] = (
                    sum(parts[1:], parts[0]) if expression.is_Add else math.prod(parts[1:], start=parts[0])
                )
        return known[expression]

    formulas = casadi.cse(casadi.vertcat(*map(converted, model.formulas)))
    points = np.zeros(1) if model.variable is None else model.points

    def compiled(output: Any, shape: tuple[int, ...]) -> Function:
        function = casadi.Function("f", [unknowns, variable], [casadi.densify(output)])
        buffer: Any
        buffer, run = (function if len(points) == 1 else function.map(len(points), [True, False], [False])).buffer()

        def call(at: Any) -> Any:
            result = np.empty(shape)
            buffer.set_arg(0, at.data)
            buffer.set_arg(1, points.data)
            buffer.set_res(0, result.data)
            run()
            return result

        return call

    rows = len(points) * len(model.formulas)
    return compiled(formulas, (rows,)), compiled(casadi.jacobian(formulas, unknowns).T, (rows, len(model.unknowns)))


TOOLS: dict[str, Callable[[Model], tuple[Function, Function]]] = {
    "dagopt": with_dagopt,
    "SymPy": with_sympy,
    "SymEngine, LLVM": lambda model: with_symengine(model, "llvm"),
    "SymEngine, no compiler": lambda model: with_symengine(model, "lambda"),
    "CasADi": with_casadi,
}


def rows(name: str, model: Model) -> Iterator[list[object]]:
    building: dict[str, list[float]] = {tool: [] for tool in TOOLS}
    solving: dict[str, list[float]] = {tool: [] for tool in TOOLS}
    answers = []
    for _ in range(TURNS):
        for tool, build in TOOLS.items():
            clear_cache()
            start = time.perf_counter()
            functions = build(model)
            middle = time.perf_counter()
            answers.append(model.solve(*functions))
            building[tool].append(middle - start)
            solving[tool].append(time.perf_counter() - middle)
    assert np.allclose(answers, answers[0], rtol=1e-5)
    totals = {tool: np.add(building[tool], solving[tool]) for tool in TOOLS}
    for tool in TOOLS:
        milliseconds = (f"{median(times[tool]) * 1e3:,.0f}" for times in (building, solving))
        yield [name, tool, *milliseconds, f"{np.median(totals[tool] / totals['dagopt']):.2f}"]


if __name__ == "__main__":
    argparse.ArgumentParser(description=__doc__).parse_args()
    os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
    models = {f"kinetics of {species} species": kinetics(species) for species in (20, 80)}
    models |= {f"fit to {points:,} points": spectrum(PEAKS, points) for points in (2_000, 50_000)}
    header = ["problem", "tool", "building, ms", "solving, ms", "both, over dagopt's"]
    print_table(header, (row for name, model in models.items() for row in rows(name, model)))
