"""`cost="time"` against `cost="operations"`: models with their Jacobians, through dagopt.lambdify on one thread."""

import statistics
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import dagopt
import kernels
import numpy as np
import sympy as sp
from common import least_times, print_table

POINTS = 20_000
MODELS: list[Callable[..., kernels.Model]] = [
    kernels.flux,
    kernels.pairs,
    kernels.functional,
    kernels.projection,
    kernels.enzymes,
    kernels.arm,
]


def symbols(stem: str, count: int) -> list[Any]:
    return list(sp.symbols(f"{stem}:{count}"))


def rows() -> Iterator[list[object]]:
    ratios = []
    for model in MODELS:
        inputs, results = model(sp, symbols)
        formulas = sp.Matrix([*results, *sp.Matrix(results).jacobian(inputs)])
        names = sorted(formulas.free_symbols, key=str)
        points = np.random.default_rng(0).uniform(1.1, 1.5, (len(names), POINTS))
        # The last input of each state is its energy, which must be large enough for a real speed of sound.
        points[[index for index, name in enumerate(names) if str(name) in ("l3", "r3")]] += 4
        out = np.empty((len(formulas), 1, POINTS))
        functions = [dagopt.lambdify([names], formulas, cost=cost, threads=1) for cost in ("operations", "time")]
        counted, timed = least_times([partial(function, points, out=out) for function in functions], 5)
        ratios.append(counted / timed)
        yield [model.__name__, f"{counted / POINTS * 1e9:.1f}", f"{timed / POINTS * 1e9:.1f}", f"{ratios[-1]:.2f}"]
    yield ["geometric mean", "", "", f"{statistics.geometric_mean(ratios):.2f}"]


if __name__ == "__main__":
    print_table(["model", "operations, ns", "time, ns", "times as fast"], rows())
