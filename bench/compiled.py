"""dagopt.lambdify against SymEngine's LLVM back end, symjit, Numba and JAX, on one thread.

Each gets the same SymPy formulas and 20,000 points, and returns new arrays. Numba and JAX get the result
of `sympy.cse`.
"""

import os
import statistics
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import dagopt
import numpy as np
import sets
import symengine
import symjit
import sympy as sp
from common import least_times, print_table
from formulas import Expression

MOST_OPERATIONS = 30_000
# Numba and JAX take minutes to compile more.
MOST_TRACED = 3_000
POINTS = 20_000
SCALAR_CALLS = 300

Call = Callable[[], Any]


def with_numba(symbols: list[Expression], formulas: list[Expression], rows: Any) -> Call:
    import numba

    replacements, reduced = sp.cse(formulas, sp.numbered_symbols("cse"))
    lines = [f"{symbol} = rows[{index}, point]" for index, symbol in enumerate(symbols)]
    lines += [f"{symbol} = {sp.pycode(value)}" for symbol, value in replacements]
    lines += [f"out[{index}, point] = {sp.pycode(value)}" for index, value in enumerate(reduced)]
    scope: dict[str, Any] = {}
    exec("import math\ndef loop(rows, out):\n for point in range(rows.shape[1]):\n  " + "\n  ".join(lines), scope)
    loop = numba.njit(scope["loop"], error_model="numpy")

    def call() -> Any:
        out = np.empty((len(formulas), POINTS))
        loop(rows, out)
        return out

    return call


def with_jax(symbols: list[Expression], formulas: list[Expression], rows: Any) -> Call:
    import jax

    jax.config.update("jax_enable_x64", True)
    function, arrays = jax.jit(sp.lambdify(symbols, formulas, "jax", cse=True)), [*map(jax.numpy.asarray, rows)]
    return lambda: jax.block_until_ready(function(*arrays))


def compare(path: Path) -> tuple[float, list[float], list[float]]:
    """The time to compile; the times for all points; and the times of one point with dagopt and with SymEngine."""
    formulas = list(sets.read(path).values())
    symbols = sorted(set().union(*(formula.free_symbols for formula in formulas)), key=str)
    rows = np.random.default_rng(0).uniform(0.5, 1.5, (len(symbols), POINTS))
    points, columns, point = np.ascontiguousarray(rows.T), list(rows), rows[:, 0].copy()
    start = time.perf_counter()
    ours = dagopt.lambdify([symbols], formulas, threads=1)
    compiling = time.perf_counter() - start
    llvm = symengine.Lambdify(symbols, formulas, backend="llvm", cse=True)
    jit = symjit.compile_func(symbols, formulas, use_threads=False)
    calls: list[Call] = [lambda: ours(rows), lambda: llvm(points), lambda: jit(*columns)]
    if dagopt.optimize(path.read_text(), level=1).after.operations < MOST_TRACED:
        calls += [with_numba(symbols, formulas, rows), with_jax(symbols, formulas, rows)]
    expected = llvm(points).T
    assert np.allclose(ours(rows), expected, rtol=1e-6, atol=1e-9 * np.abs(expected).max())
    return compiling, least_times(calls), least_times([lambda: ours(point), lambda: llvm(point)], SCALAR_CALLS)


def table() -> Iterator[list[object]]:
    ratios: list[list[float]] = [[], [], [], []]
    for path in sets.paths(__doc__):
        if dagopt.optimize(path.read_text(), level=0).before.operations < MOST_OPERATIONS:
            compiling, times, (our_call, their_call) = compare(path)
            own = [min(times[1:3]) / times[0], their_call / our_call, *(other / times[0] for other in times[3:])]
            for column, ratio in zip(ratios, own, strict=False):
                column.append(ratio)
            nanoseconds = [f"{seconds / POINTS * 1e9:,.0f}" for seconds in times] + [""] * (5 - len(times))
            yield [
                path.stem,
                *nanoseconds,
                f"{own[0]:.1f}",
                f"{our_call * 1e6:.1f}",
                f"{their_call * 1e6:.1f}",
                f"{compiling:.1f}",
            ]
    best, scalar, numba, jax = (f"{statistics.geometric_mean(column or [1]):.1f}" for column in ratios)
    yield ["times as fast, geometric mean", "", "", "", numba, jax, best, "", scalar, ""]


if __name__ == "__main__":
    os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
    with tempfile.TemporaryDirectory() as os.environ["DAGOPT_CACHE"]:
        peers = ["dagopt, ns", "SymEngine", "symjit", "Numba", "JAX", "against the faster of the first two"]
        print_table(["set", *peers, "one call, µs", "SymEngine's", "compiling, s"], table())
