"""How the time and the memory of `dagopt.jacobian` grow with the size of a banded system.

Each turn is a process of its own. The figures leave out what SymPy needs to make the equations.
"""

import argparse
import resource
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from statistics import median

import dagopt
import numpy as np
import sympy as sp
from common import Usage, print_table

SIZES = (100, 1_000, 10_000, 100_000)
TURNS = 3


def peak_megabytes() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def usage(size: int) -> Usage:
    """A reaction with diffusion on a ring, up to the first sparse matrix."""
    u = sp.symbols(f"u:{size}")
    equations = [u[k - 2] - 2 * u[k - 1] + u[k] + u[k] * sp.exp(u[k - 1]) for k in range(size)]
    # This loads all the modules.
    dagopt.jacobian(u[0], [u[0] ** 2], u[0], sparse=True)(1.0)
    before, start = peak_megabytes(), time.perf_counter()
    assert dagopt.jacobian([u], equations, u, sparse=True)(np.ones(size)).nnz == 3 * size
    return Usage(time.perf_counter() - start, peak_megabytes() - before)


def in_new_process(size: int) -> Usage:
    with ProcessPoolExecutor(1) as pool:
        return pool.submit(usage, size).result()


def rows() -> Iterator[list[object]]:
    turns = [[in_new_process(size) for size in SIZES] for _ in range(TURNS)]
    for index, size in enumerate(SIZES):
        row: list[object] = [f"{size:,}"]
        for field, digits in ("seconds", 3), ("megabytes", 0):
            row.append(f"{median(getattr(turn[index], field) for turn in turns):,.{digits}f}")
            growth = [getattr(turn[index], field) / getattr(turn[index - 1], field) for turn in turns]
            row.append(f"{median(growth):.1f}" if index else "")
        yield row


if __name__ == "__main__":
    argparse.ArgumentParser(description=__doc__).parse_args()
    print_table(["equations", "seconds", "times the row above", "MB", "times the row above"], rows())
