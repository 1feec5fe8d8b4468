"""operations.py [SET...]: operations and seconds of dagopt and its peers on generated formulas, as a table and a plot.

Every operator and call counts as one operation; negations and copies do not. dagopt runs with its
defaults, and once with `--algebra exact`, since the peers too may regroup without regard to accuracy.
All the sets take about 5 minutes.
"""

import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from statistics import geometric_mean

import casadi
import form
import matplotlib.pyplot as plt
import symengine
import sympy as sp
from common import DAGOPT, ROOT, print_table
from formulas import Expression, write_sets

Result = tuple[int, float]

# On sets of more bytes than this, the peers that are quadratic take minutes each.
LONGEST_FOR_ALL = 250_000
PLOT = ROOT / "docs/operations.svg"


@dataclass
class FormulaSet:
    path: Path

    @cached_property
    def texts(self) -> list[str]:
        return [line.partition("=")[2] for line in self.path.read_text().splitlines() if re.match(r"\w+ *=", line)]

    @cached_property
    def formulas(self) -> list[Expression]:
        return [symengine.sympify(text) for text in self.texts]

    @cached_property
    def in_sympy(self) -> list[Expression]:
        return [sp.sympify(formula) for formula in self.formulas]


def dagopt(code: str, *flags: str) -> tuple[str, int]:
    """The code that dagopt writes, and its count of the operations in it."""
    done = subprocess.run([DAGOPT, "opt", "--stats", *flags], input=code, capture_output=True, text=True, check=True)
    return done.stdout, int(re.findall(r"operations +\d+ +(\d+)", done.stderr)[0])


def with_dagopt(formulas: FormulaSet, *flags: str) -> Result:
    code, start = formulas.path.read_text(), time.perf_counter()
    optimized, operations = dagopt(code, *flags)
    seconds = time.perf_counter() - start
    with tempfile.NamedTemporaryFile("w", suffix=".tac") as file:
        file.write(optimized)
        file.flush()
        subprocess.run([DAGOPT, "check", "-q", formulas.path, file.name], stdout=subprocess.DEVNULL, check=True)
    return operations, seconds


def with_cse(cse: Callable[[], tuple[list[tuple[Expression, Expression]], list[Expression]]]) -> Result:
    start = time.perf_counter()
    temporaries, outputs = cse()
    seconds = time.perf_counter() - start
    lines = [f"{name} = {value}" for name, value in temporaries] + [
        f"out{n} = {value}" for n, value in enumerate(outputs)
    ]
    return dagopt("\n".join(lines), "-O0")[1], seconds


def with_sympy(formulas: FormulaSet) -> Result:
    """The better of its two settings."""
    expressions = formulas.in_sympy
    return min(with_cse(lambda: sp.cse(expressions)), with_cse(lambda: sp.cse(expressions, optimizations="basic")))


def with_symengine(formulas: FormulaSet) -> Result:
    expressions = formulas.formulas
    return with_cse(lambda: symengine.cse(expressions))


def with_casadi(formulas: FormulaSet) -> Result:
    inputs = {str(name): casadi.SX.sym(str(name)) for formula in formulas.formulas for name in formula.free_symbols}
    values: dict[str, Expression] = {**inputs, "sin": casadi.sin, "cos": casadi.cos, "exp": casadi.exp}
    code = dagopt(formulas.path.read_text(), "-O0")[0]
    exec(code, values)
    outputs: Expression = [casadi.SX(values[name]) for name in re.findall(r"(?m)^(?!t\d)(\w+) =", code)]
    start = time.perf_counter()
    shared: Expression = casadi.cse(outputs)
    function = casadi.Function("f", list(inputs.values()), shared)
    seconds = time.perf_counter() - start
    free = {casadi.OP_INPUT, casadi.OP_OUTPUT, casadi.OP_CONST, casadi.OP_NEG}
    return sum(function.instruction_id(n) not in free for n in range(function.n_instructions())), seconds


def with_compiler(formulas: FormulaSet, compiler: str) -> Result:
    """Counts the scalar arithmetic instructions and the calls in x86-64 assembly."""
    code = dagopt(formulas.path.read_text(), "-O0")[0]
    code = re.sub(r"(\w+) \*\* (\d+)", lambda power: f"__builtin_powi({power[1]}, {power[2]})", code)
    code = re.sub(r"(?<![\w.])(\d+) ([-+*/])|\((-?\d+)/", lambda n: f"({n[3]}./" if n[3] else f"{n[1]}. {n[2]}", code)
    inputs = sorted({str(name) for formula in formulas.formulas for name in formula.free_symbols})
    outputs = re.findall(r"(?m)^(?!t\d)(\w+) =", code)
    body = [f"double {name} = in[{n}];" for n, name in enumerate(inputs)]
    body += [f"double {line};" for line in code.splitlines()] + [
        f"out[{n}] = {name};" for n, name in enumerate(outputs)
    ]
    source = (
        "double sin(double), cos(double), exp(double);\nvoid f(const double *restrict in, double *restrict out) {\n"
    )
    flags = ["-O3", "-ffast-math", "-fno-tree-vectorize", "-fno-tree-slp-vectorize", "-S", "-o", "-", "-x", "c", "-"]
    start = time.perf_counter()
    done = subprocess.run(
        [compiler, *flags], input=source + "\n".join(body) + "}", capture_output=True, text=True, check=True
    )
    operations = len(re.findall(r"\b(?:add|sub|mul|div)sd\b|\bcallq?\b|\bsincos\b", done.stdout))
    return operations, time.perf_counter() - start


def with_form(formulas: FormulaSet, level: int) -> Result:
    if not re.search(r"\w\(|/[ (a-z]", "".join(formulas.texts)):
        return form.optimize(formulas.texts, 0, level)
    polynomials = form.Polynomials(formulas.in_sympy)
    return form.optimize([str(output) for output in polynomials.outputs], len(polynomials.symbols), level)


OURS: dict[str, Callable[[FormulaSet], Result]] = {
    "-O2": lambda formulas: with_dagopt(formulas, "-O2"),
    "-O3": lambda formulas: with_dagopt(formulas, "-O3"),
    "-O3 exact": lambda formulas: with_dagopt(formulas, "-O3", "--algebra", "exact"),
}
FORM: dict[str, Callable[[FormulaSet], Result]] = {
    "FORM O2": lambda formulas: with_form(formulas, 2),
    "FORM O4": lambda formulas: with_form(formulas, 4),
}
OTHERS: dict[str, Callable[[FormulaSet], Result]] = {
    "SymPy": with_sympy,
    "SymEngine": with_symengine,
    "CasADi": with_casadi,
    "Clang": lambda formulas: with_compiler(formulas, "clang-19"),
    "GCC": lambda formulas: with_compiler(formulas, "gcc"),
}
TOOLS = OURS | FORM | OTHERS


def best_peer(results: dict[str, Result]) -> int:
    return min(operations for tool, (operations, _) in results.items() if tool not in OURS)


def plot(table: list[dict[str, Result]]) -> None:
    """Small marks are single sets, and large ones the geometric means over the sets that every tool ran."""
    plt.rcParams.update({"svg.hashsalt": "dagopt", "svg.fonttype": "none"})
    figure, axes = plt.subplots(figsize=(7.5, 4.5), layout="constrained")
    for tool, marker in zip(TOOLS, "o*Xs^vDP<>", strict=True):
        points = [
            (results[tool][1], results[tool][0] / best_peer(results)) for results in table if len(results) == len(TOOLS)
        ]
        seconds, ratios = zip(*points, strict=True)
        colour = axes.scatter(seconds, ratios, marker=marker, s=14, alpha=0.35).get_facecolor()
        centre = geometric_mean(seconds), geometric_mean(ratios)
        label = f"dagopt {tool}" if tool in OURS else tool
        axes.scatter(*centre, marker=marker, s=140, color=colour, alpha=1, edgecolors="black", zorder=3, label=label)
    figure.legend(loc="outside right upper", frameon=False, labelspacing=1)
    axes.axhline(1, color="grey", linewidth=0.6)
    axes.set(xscale="log", yscale="log", xlabel="seconds", ylabel="operations, over those of the best peer")
    axes.set_yticks([0.125, 0.25, 0.5, 1, 2, 4, 8, 16, 32], ["1/8", "1/4", "1/2", "1", "2", "4", "8", "16", "32"])
    figure.savefig(PLOT, metadata={"Date": None, "Creator": None})


def main() -> None:
    paths = [path for path in write_sets(ROOT / "target/formulas") if path.stem in sys.argv or not sys.argv[1:]]
    table: list[dict[str, Result]] = []

    def rows() -> Iterator[list[str]]:
        for path in paths:
            formulas = FormulaSet(path)
            tools = TOOLS if path.stat().st_size < LONGEST_FOR_ALL else OURS | FORM
            results = {tool: run(formulas) for tool, run in tools.items()}
            table.append(results)
            cells = [f"{results[tool][0]} ({results[tool][1]:.2f})" if tool in results else "" for tool in TOOLS]
            yield [path.stem, str(dagopt(path.read_text(), "-O0")[1]), *cells]

    print_table(["set", "as written", *TOOLS], rows())
    for level in OURS:
        ratios = [results[level][0] / best_peer(results) for results in table]
        losses = sum(ratio > 1 for ratio in ratios)
        print(f"{level} over the best peer: mean {geometric_mean(ratios):.2f}, worst {max(ratios):.2f}, {losses} lost")
    if not sys.argv[1:]:
        plot(table)


if __name__ == "__main__":
    main()
