"""llvm_kernels.py [FLAG...]: run times of the loops in llvm_kernels.c, from Clang alone and with dagopt in between.

The flags replace those that docs/programs.md gives to dagopt.
"""

import ctypes
import re
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import numpy as np
from common import DAGOPT, least_times, print_table

SOURCE = Path(__file__).with_suffix(".c")
# The rows fit the first cache, and their length is no power of two, so that they do not evict each other.
ROW, POINTS, ROWS, CALLS, TURNS = 136, 128, 16, 2000, 9
CLANG = ["clang-19", "-O3", "-ffast-math", "-march=native", "-fPIC", f"-DN={ROW}"]
DRIVER = """void repeat_{name}(const {kind} *x, {kind} *y, {kind} k) {{
    void {name}(const {kind} *, {kind} *, int, {kind});
    for (int call = 0; call < {calls}; call++) {name}(x, y, {points}, k);
}}"""
TYPES = {"double": ctypes.c_double, "float": ctypes.c_float, "int": ctypes.c_int}


def libraries(folder: Path, kernels: list[tuple[str, str]], flags: list[str]) -> list[ctypes.CDLL]:
    early = subprocess.check_output([*CLANG, "-flto=thin", "-S", "-o", "-", SOURCE])
    (folder / "optimized.ll").write_bytes(
        subprocess.check_output([DAGOPT, "opt", "--from", "llvm", *flags], input=early)
    )
    drivers = (DRIVER.format(name=name, kind=kind, calls=CALLS, points=POINTS) for name, kind in kernels)
    (folder / "driver.c").write_text("\n".join(drivers))
    for name, source in ("plain", SOURCE), ("optimized", folder / "optimized.ll"):
        # With -ffast-math, linking would add code that changes how this process rounds.
        subprocess.run([*CLANG, "-w", "-c", source, "-o", folder / "kernels.o"], check=True)
        link = ["clang-19", "-O2", "-shared", "-fPIC", "-Wl,-Bsymbolic", "driver.c", "kernels.o", "-o", f"{name}.so"]
        subprocess.run(link, check=True, cwd=folder)
    return [ctypes.CDLL(str(folder / f"{name}.so")) for name in ("plain", "optimized")]


def row(name: str, kind: str, both: list[ctypes.CDLL]) -> tuple[list[float], float]:
    """The nanoseconds for a point of each version, and the median of their ratios."""
    number = TYPES[kind]
    # Both versions use the same memory, whose alignment matters.
    memory = np.zeros(2 * ROWS * ROW + 64, number)
    x, y = memory[-memory.ctypes.data % 64 // memory.itemsize :][: 2 * ROWS * ROW].reshape(2, -1)
    x[:] = np.random.default_rng(0).uniform(0.5, 1.5, x.size) * (100 if kind == "int" else 1)

    def caller(library: ctypes.CDLL) -> Callable[[], object]:
        arguments = x.ctypes.data_as(ctypes.c_void_p), y.ctypes.data_as(ctypes.c_void_p)
        k = ctypes.c_int(3) if kind == "int" else ctypes.c_float(1.4) if kind == "float" else ctypes.c_double(1.4)
        return lambda: getattr(library, f"repeat_{name}")(*arguments, k)

    calls, results = [caller(library) for library in both], []
    for call in calls:
        call()
        results.append(y.copy())
    np.testing.assert_allclose(results[1], results[0], rtol=1e-4, atol=1e-5 if kind == "float" else 1e-9)
    turns = [least_times(calls) for _ in range(TURNS)]
    nanoseconds = [statistics.median(times) * 1e9 / CALLS / POINTS for times in zip(*turns, strict=True)]
    return nanoseconds, statistics.median(before / after for before, after in turns)


if __name__ == "__main__":
    kernels = re.findall(r"^KERNEL\((\w+), (\w+)\)", SOURCE.read_text(), re.MULTILINE)
    with tempfile.TemporaryDirectory() as temporary:
        both = libraries(Path(temporary), kernels, sys.argv[1:] or ["-O3", "--cost", "time"])
        results = {(name, kind): row(name, kind, both) for name, kind in kernels}
    rows = [[*key, *(f"{figure:.2f}" for figure in (*times, ratio))] for key, (times, ratio) in results.items()]
    mean = statistics.geometric_mean(ratio for (_, kind), (_, ratio) in results.items() if kind != "int")
    rows.append(["geometric mean of the floats", "", "", "", f"{mean:.2f}"])
    print_table(["loop", "type", "Clang, ns", "with dagopt, ns", "times as fast"], rows)
