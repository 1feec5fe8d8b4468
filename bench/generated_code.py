"""dagopt's C at -O3 against C from sympy.cse, both under gcc -O2: time per call, and rounding error.

SymPy writes `x**3` as a call of `pow`, so its code is also measured with the powers multiplied out.
"""

import ctypes
import random
import statistics
import subprocess
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import dagopt
import mpmath
import sets
import sympy as sp
from common import print_table
from formulas import Expression
from sympy.printing.c import C99CodePrinter

MOST_OPERATIONS = 30_000
# Of each kind of point.
POINTS = 4
# An error is never counted as less than that of rounding the exact result.
ROUNDING = 2.0**-53
ROUNDS = 15
ROUND_SECONDS = 0.005
# Far more than any set loses to cancellation.
EXACT_DIGITS = 200

# In a file of its own, so that the calls cannot be optimized away.
TIMER = """
#include <time.h>
void compute(const double *inputs, double *outputs);
double seconds_per_call(const double *inputs, double *outputs, int calls) {
    struct timespec start, end;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &start);
    for (int call = 0; call < calls; call++) compute(inputs, outputs);
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &end);
    return (end.tv_sec - start.tv_sec + 1e-9 * (end.tv_nsec - start.tv_nsec)) / calls;
}
"""


def sympy_c(inputs: list[str], replacements: list[Any], reduced: list[Any], multiplies: bool) -> str:
    printer = C99CodePrinter({"order": "none"})
    print_call = printer._print_Pow

    def print_power(power: Expression) -> Any:
        if not (multiplies and power.exp.is_Integer):
            return print_call(power)
        factors = "*".join([f"({printer._print(power.base)})"] * abs(int(power.exp)))
        return f"({factors})" if power.exp > 0 else f"(1.0/({factors}))"

    printer._print_Pow = print_power
    lines = [f"const double {name} = inputs[{index}];" for index, name in enumerate(inputs)]
    lines += [f"const double {symbol} = {printer.doprint(value)};" for symbol, value in replacements]
    lines += [f"outputs[{index}] = {printer.doprint(value)};" for index, value in enumerate(reduced)]
    head = "#include <math.h>\nvoid compute(const double *restrict inputs, double *restrict outputs) {\n"
    return head + "\n".join(lines) + "\n}\n"


class Compiled:
    def __init__(self, source: str, outputs: int) -> None:
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "code.c").write_text(source)
            Path(folder, "timer.c").write_text(TIMER)
            command = ["gcc", "-O2", "-shared", "-fPIC", "-Wl,-Bsymbolic", "code.c", "timer.c", "-lm"]
            subprocess.run(command, cwd=folder, check=True)
            self.library = ctypes.CDLL(f"{folder}/a.out")
        self.library.seconds_per_call.restype = ctypes.c_double
        self.outputs = (ctypes.c_double * outputs)()

    def time(self, point: list[float], calls: int) -> float:
        return float(self.library.seconds_per_call((ctypes.c_double * len(point))(*point), self.outputs, calls))

    def errors(self, point: list[float], exact: list[Any]) -> list[float]:
        """The relative error of each output, up to 1, at which no digit is right."""
        self.time(point, 1)
        pairs = zip(self.outputs, exact, strict=True)
        return [min(1.0, max(ROUNDING, float(abs(a / b - 1)))) if b else ROUNDING for a, b in pairs]


def hard_points(count: int) -> Iterator[list[float]]:
    """Ordinary inputs, inputs of very different sizes, and inputs that lie close together far from zero."""
    rng = random.Random(0)
    for _ in range(POINTS):
        centre = 10 ** rng.uniform(0, 3)
        yield [rng.choice((-1, 1)) * rng.uniform(0.5, 1.5) for _ in range(count)]
        yield [10 ** rng.uniform(-5, 5) for _ in range(count)]
        yield [centre * (1 + 1e-7 * rng.random()) for _ in range(count)]


def exact_values(inputs: list[str], point: list[float], replacements: list[Any], reduced: list[Any]) -> list[Any]:
    values = {sp.Symbol(name): mpmath.mpf(x) for name, x in zip(inputs, point, strict=True)}

    def value(expression: Expression) -> Any:
        if expression.is_Rational:
            return mpmath.mpf(expression.p) / expression.q
        if expression.is_Symbol:
            return values[expression]
        operands = map(value, expression.args)
        if expression.is_Add or expression.is_Mul:
            return (mpmath.fsum if expression.is_Add else mpmath.fprod)(operands)
        return (mpmath.power if expression.is_Pow else getattr(mpmath, type(expression).__name__))(*operands)

    for symbol, expression in replacements:
        values[symbol] = value(expression)
    return [value(expression) for expression in reduced]


def compare(path: Path) -> tuple[list[float], list[float]]:
    """The times of SymPy's code, of that with products, and of dagopt's; then the errors of the first and the last."""
    ours = dagopt.optimize(path.read_text(), level=3)
    formulas = sets.read(path)
    replacements, reduced = sp.cse([formulas[name] for name in ours.outputs], sp.numbered_symbols("cse"))
    sources = [sympy_c(ours.inputs, replacements, reduced, multiplies) for multiplies in (False, True)]
    with ThreadPoolExecutor(2) as pool:
        codes = list(pool.map(lambda source: Compiled(source, len(reduced)), [*sources, ours.emit("c", arrays=True)]))
    points = list(hard_points(len(ours.inputs)))
    exact = [exact_values(ours.inputs, point, replacements, reduced) for point in points]
    # For each code and each output, its worst error at any point.
    worst = [[max(column) for column in zip(*map(code.errors, points, exact), strict=True)] for code in codes[::2]]
    errors = [*map(statistics.geometric_mean, worst), max(after / before for before, after in zip(*worst, strict=True))]
    calls = 1 + int(ROUND_SECONDS / codes[0].time(points[0], 100))
    # The three take turns, so that a busy moment hits all alike.
    rounds = [[code.time(points[0], calls) for code in codes] for _ in range(ROUNDS)]
    return [statistics.median(times) for times in zip(*rounds, strict=True)], errors


def rows() -> Iterator[list[object]]:
    speedups, all_errors = [], []
    for path in sets.paths(__doc__):
        if dagopt.optimize(path.read_text(), level=0).before.operations < MOST_OPERATIONS:
            times, errors = compare(path)
            speedups.append([times[0] / times[2], times[1] / times[2]])
            all_errors.append(errors)
            yield [
                path.stem,
                *(f"{time * 1e9:,.0f}" for time in times),
                *(f"{speedup:.2f}" for speedup in speedups[-1]),
                *(f"{error:.1e}" for error in errors),
            ]
    mean_speedups = (f"{statistics.geometric_mean(column):.2f}" for column in zip(*speedups, strict=True))
    mean_errors = (f"{statistics.geometric_mean(column):.1e}" for column in zip(*all_errors, strict=True))
    yield ["geometric mean", "", "", "", *mean_speedups, *mean_errors]


if __name__ == "__main__":
    mpmath.mp.dps = EXACT_DIGITS
    times = ["SymPy, ns", "without pow, ns", "dagopt, ns", "times as fast", "than without pow"]
    print_table(["set", *times, "SymPy's error", "dagopt's error", "worst ratio"], rows())
