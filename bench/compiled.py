"""dagopt.lambdify against SymEngine's LLVM back end, symjit, Numba and JAX, on one thread.

Each gets the same SymPy formulas, in the layout that it prefers, and returns new arrays. Numba and JAX get the result
of `sympy.cse`, and only the most points. A ratio is the median of paired turns.
"""

import os
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean, median
from typing import Any

import dagopt
import numpy as np
import sets
import symengine
import symjit
import sympy as sp
from common import print_table, timed_turns
from formulas import Expression

MOST_OPERATIONS = 30_000
# Numba and JAX take minutes to compile more.
MOST_TRACED = 3_000
POINTS = 20_000
SIZES = (1, 30, 1_000, POINTS)
# A turn has at least so many points.
TURN_POINTS = 200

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


@dataclass
class Figures:
    """Each ratio is a peer's time over dagopt's."""

    nanoseconds: float
    bytes_per_point: int
    # For each size against the faster of SymEngine and symjit, and then for building against SymEngine.
    ratios: list[float]
    # Against Numba and JAX.
    traced: list[float]


def compare(path: Path) -> Figures:
    formulas = list(sets.read(path).values())
    symbols = sorted(set().union(*(formula.free_symbols for formula in formulas)), key=str)
    start = time.perf_counter()
    ours = dagopt.lambdify(symbols, formulas, threads=1)
    middle = time.perf_counter()
    llvm = symengine.Lambdify(symbols, formulas, backend="llvm", cse=True)
    building = (time.perf_counter() - middle) / (middle - start)
    jit = symjit.compile_func(symbols, formulas, use_threads=False)
    rows = np.random.default_rng(0).uniform(0.5, 1.5, (len(symbols), POINTS))

    def calls(size: int) -> list[Call]:
        columns = rows[:, 0].tolist() if size == 1 else list(rows[:, :size].copy())
        points = np.array(columns).T.copy()
        expected = llvm(points).T
        assert np.allclose(ours(*columns), expected, rtol=1e-6, atol=1e-9 * np.abs(expected).max())
        return [lambda: ours(*columns), lambda: llvm(points), lambda: jit(*columns)]

    ratios = []
    for size in SIZES:
        turns = timed_turns(calls(size), 1 + TURN_POINTS // size)
        ratios.append(median(min(peers) / own for own, *peers in turns))
    nanoseconds, traced = median(turn[0] for turn in turns) / POINTS * 1e9, []
    if dagopt.optimize(path.read_text(), level=1).after.operations < MOST_TRACED:
        turns = timed_turns([calls(POINTS)[0], with_numba(symbols, formulas, rows), with_jax(symbols, formulas, rows)])
        traced = [median(turn[peer] / turn[0] for turn in turns) for peer in (1, 2)]
    return Figures(nanoseconds, rows.itemsize * (len(symbols) + len(formulas)), [*ratios, building], traced)


def table() -> Iterator[list[object]]:
    columns: list[list[float]] = [[] for _ in range(len(SIZES) + 3)]
    for path in sets.paths(__doc__):
        if dagopt.optimize(path.read_text(), level=0).before.operations < MOST_OPERATIONS:
            figures = compare(path)
            ratios = figures.ratios + figures.traced
            for column, ratio in zip(columns, ratios, strict=False):
                column.append(ratio)
            speeds = [f"{figures.nanoseconds:.1f}", f"{figures.bytes_per_point / figures.nanoseconds:.0f}"]
            yield [path.stem, *speeds, *(f"{ratio:.1f}" for ratio in ratios), *[""] * (len(columns) - len(ratios))]
    yield ["geometric mean", "", "", *(f"{geometric_mean(column):.1f}" if column else "" for column in columns)]


if __name__ == "__main__":
    os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
    print_table(["set", "ns", "GB/s", *(f"{size:,}" for size in SIZES), "building", "Numba", "JAX"], table())
