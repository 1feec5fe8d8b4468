"""dagopt.cse against sympy.cse on the sets of more than 1,500 operations: time, conversion included, and size."""

import gc
import statistics
import time
from collections.abc import Callable, Iterator
from typing import Any

import dagopt
import sets
import sympy as sp
from common import print_table
from formulas import Expression
from sympy.core.cache import clear_cache

LEAST_OPERATIONS = 1500


def operations(result: Any) -> int:
    """As dagopt counts the printed code, in which a power is its multiplications."""
    replacements, reduced = result
    pieces = [value for _, value in replacements] + reduced
    text = "\n".join(f"_{index} = {sp.sstr(piece, order='none')}" for index, piece in enumerate(pieces))
    return dagopt.optimize(text, level=0).before.operations


def timed(cse: Callable[[Any], Any], formulas: list[Expression]) -> tuple[float, int]:
    """The median time of a few runs, each with SymPy's cache empty; a slow one runs once."""
    times: list[float] = []
    while len(times) < 3 and sum(times) < 2:
        clear_cache()
        gc.collect()
        start = time.perf_counter()
        result = cse(formulas)
        times.append(time.perf_counter() - start)
    return statistics.median(times), operations(result)


def rows() -> Iterator[list[object]]:
    speedups, shares = [], []
    for path in sets.paths(__doc__):
        written = dagopt.optimize(path.read_text(), level=0).before.operations
        if written > LEAST_OPERATIONS:
            formulas = list(sets.read(path).values())
            (our_time, ours), (their_time, theirs) = timed(dagopt.cse, formulas), timed(sp.cse, formulas)
            speedups.append(their_time / our_time)
            shares.append(ours / theirs)
            counts = [f"{count:,}" for count in (written, theirs, ours)]
            yield [
                path.stem,
                *counts,
                f"{shares[-1]:.2f}",
                f"{their_time:.3f}",
                f"{our_time:.3f}",
                f"{speedups[-1]:.1f}",
            ]
    share, speedup = statistics.geometric_mean(shares), statistics.geometric_mean(speedups)
    yield ["geometric mean", "", "", "", f"{share:.2f}", "", "", f"{speedup:.1f}"]


if __name__ == "__main__":
    header = ["set", "operations", "after SymPy", "after dagopt", "ratio", "SymPy, s", "dagopt, s", "times as fast"]
    print_table(header, rows())
