"""Stable against exact algebra: the operations that each leaves, and the worst rounding error that `--stats` finds."""

import re
import subprocess
from collections.abc import Iterator
from pathlib import Path
from statistics import geometric_mean

import sets
from common import DAGOPT, print_table

SETTINGS = [(level, algebra) for level in ("-O2", "-O3") for algebra in ("stable", "exact")]


def measure(path: Path, level: str, algebra: str) -> tuple[int, str]:
    command = [str(DAGOPT), "opt", "-q", "--stats", level, "--algebra", algebra, str(path)]
    report = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    operations, error = (re.findall(rf"{row} +\S+ +(\S+)", report)[0] for row in ("operations", "rounding"))
    return int(operations), error


def rows() -> Iterator[list[object]]:
    ratios = []
    for path in sets.paths(__doc__):
        results = [measure(path, *setting) for setting in SETTINGS]
        ratios.append([results[stable][0] / results[stable + 1][0] for stable in (0, 2)])
        yield [path.stem, *(f"{operations} ({error})" for operations, error in results)]
    quick, deep = (f"{geometric_mean(column):.3f}" for column in zip(*ratios, strict=True))
    yield ["operations, geometric mean", quick, 1, deep, 1]


if __name__ == "__main__":
    print_table(["set", *(f"{level} {algebra}" for level, algebra in SETTINGS)], rows())
