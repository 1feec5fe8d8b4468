"""Each target compiles without warnings, and agrees with `dagopt run`."""

import itertools
import math
import platform
import random
import re
import subprocess
from dataclasses import dataclass, field
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
from generated import DTYPES, TARGETS, Function, call_all, run

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"
COMPARISONS = ["a < b", "a <= b", "a > b", "a >= b", "a == b", "a != b", "a < a", "min(a, b)", "max(a, b)"]
RING = ["a + b", "a - b", "a * b", "-a", "abs(a)", "floor(a)", "ceil(a)", "a ** 2", "a ** 1", "a ** 0", *COMPARISONS]
BITWISE = [
    "a & b",
    "a | b",
    "a xor b",
    "a << b",
    "a >> b",
    "1 << a",
    "-8 >> a",
    "a << 70",
    "a ** 13",
    "a / -1",
    "a % -1",
]
LIBRARY = ["sqrt", "cbrt", "exp", "exp2", "expm1", "log", "log2", "log10", "log1p", "sign", "asinh", "atanh"]
LIBRARY += ["sin", "cos", "tan", "asin", "acos", "atan", "sinh", "cosh", "tanh"]
ODD_NAMES = (
    "int double lambda fn Self None np real wp wrap unused sin pow inputs outputs work t1 T1 x X x_out _ _y __debug__ "
    f"α alpha 面积 ﬁ fi M_PI INT32_MAX linux y0 a c {'n' * 70}1 {'n' * 70}2"
).split()


@dataclass
class Case:
    text: str
    arith: str = "real"
    meaning: tuple = ()
    options: tuple = ()
    grid: list | None = None
    # The relative error allowed, in units of the last place; under `real` there is always some.
    ulps: int = 0
    lacking: str = ""
    # What `dagopt run` runs, if it cannot run the text.
    reference: str = ""
    points: list = field(default_factory=list)
    expected: list = field(default_factory=list)


def assignments(expressions):
    return "\n".join(f"y{index} = {expression}" for index, expression in enumerate(expressions))


def operator_cases():
    for arith, width in [("i32", 32), ("i64", 64)]:
        least = -(1 << width - 1)
        grid = [0, 1, -1, 2, -7, width + 1, least, -least - 1]
        groups = [[*RING, *BITWISE, f"a + {least}", f"a < {least}"], ["a / b", "a % b", "a / 3", "a % -3"], ["a ** b"]]
        yield from (Case(assignments(group), arith, options=("-O0",), grid=grid) for group in groups)
    for arith, huge, tiny in [("f32", 3e38, "1e-44"), ("f64", 1e308, "5e-324")]:
        grid = [0.0, -0.0, 0.1, -2.5, huge, -math.inf, math.nan]
        exact = ["a / b", "a % b", "a ** -1", "sqrt(a)", "sign(a)", "a / 0", "a % 0", "a * 0.1 + b", f"a + {tiny}"]
        constants = ["a + 1/0", "a * (-1/0)", "a < 0/0", "a + -0.0", "16777217", "a - -b"]
        yield Case(assignments(RING + exact + constants), arith, options=("-O0",), grid=grid)
    for arith in ["real", "f32", "f64"]:
        calls = [f"{name}(a)" for name in LIBRARY] + ["acosh(1 + a)", "hypot(a, b)", "atan2(a, b)", "a ** b", "2 ** b"]
        yield Case(assignments([*calls, "a ** 0.3", "hypot(a, 0.1)"]), arith, grid=[0.125, 0.75], ulps=4)
        yield Case(assignments(["erf(a)", "erfc(a)", "gamma(a)"]), arith, grid=[0.125, -1.5], ulps=16, lacking="rust")
    powers = [
        "b ** 7",
        "b ** -3",
        "a ** 0.5",
        "a ** 2.5",
        "a ** -1.5",
        "a % b",
        "a - (b - a)",
        "a / (b * a)",
        "-(a + b)",
    ]
    yield Case(assignments(RING + powers), options=("-O0",), grid=[0.25, 3.0, -1.5])


def special_cases():
    big = "31415926535897932384626433832795028841971693993751"
    yield Case(f"y = x/3 + (22/7)*z + {big}*w/{big}1; k = {big}; q = 1.0001**10000 + sqrt(2)*x", options=("-O0",))
    yield Case(f"y = x*{big} + {big}", "i64")
    for options in [(), ("--arrays",), ("--split", "2"), ("--split", "1", "--arrays", "-O0")]:
        names = " + ".join(f"{index + 2}*{name}" for index, name in enumerate(ODD_NAMES))
        updates = "; ".join(f"{name} = {name} * x" for name in ODD_NAMES[::2])
        yield Case(f"total = sin({names}); {updates}", options=options)
        yield Case("t1 = a; a = b; b = t1; x = x; unread = u - u; k = 7", "i32", options=options)
        yield Case("y[0] = b[17]*m[2][0] + m[0][1]; y[2] = y[1] + y[0]; y[1] = y[2]*s; z = y[1] + 1", options=options)
        yield Case("t1 = v[0]; v[0] = v[1]; v[1] = t1; s = v[0]*v[0] - v[1]", "f32", options=options)
        yield Case(
            "w[1] = a*b; w[2] = w[1] + u[0]; u[0] = a; y = w[2]*u[0]", meaning=("--dead", "w,u"), options=options
        )
        for arith in ["real", "i32"]:
            text = "x = a[i]; a[j] = y + x; z = a[i] * m[j][1]; a[0] = z + a[1]; w = r[i]"
            yield Case(text, arith, options=options)
        text = "y = gap(a, b) * gap(a, 2) + c; z = gap(y, a)"
        reference = "y = (a - b) * (a - 2) + c; z = y - a"
        yield Case(text, meaning=("--pure", "gap"), options=options, reference=reference)
    yield Case("t1 = a + b; return t1 * t1")
    yield Case("y = a + b", meaning=("--live", ""), options=("--arrays",))


def choice_cases():
    guards = [
        "a != 0 ? b / a : 0",
        "a == 0 ? 1 : b % a + (b / a) * (b / a)",
        "a > 0 ? 7 / a : a < 0 ? 7 / a + 1 : b",
        "a && b / a > 1",
        "not a or not (b / a > 1)",
        "(a > 0 and b > 0 or a == b) ? 3 : 4",
        "a < a ? 1 / 0 : sign(b)",
        "(b ? a / b : 0) > 1 ? a / b - 2 : (a ? a ** -2 : 5)",
    ]
    # The index is far outside the array wherever it is not chosen.
    elements = "k = i * 1000000; x = i ? 0 : v[k]; y = j || i ? x : v[k] * 2; v[0] = 5; z = k == 0 ? v[k] + u[k] : y"
    for arith, options in itertools.product(DTYPES, [("-O0",), ("-O1",), ("-O2",), ("--split", "1", "--arrays")]):
        yield Case(assignments(guards), arith, options=options, grid=[0, 1, -2, 6])
        yield Case(elements, arith, options=options)
    for options in [(), ("--split", "1")]:
        text, reference = (
            "y = a > 0 ? gap(a, b) : b; z = a > 0 ? gap(a, b) * 2 : 0",
            "y = a > 0 ? a - b : b; z = a > 0 ? (a - b) * 2 : 0",
        )
        yield Case(text, meaning=("--pure", "gap"), options=options, reference=reference)


def random_formulas(rng, arith):
    operators = [*"+-*+-*/", *(["%", "&", "|", "xor", "<<", ">>"] if arith[0] == "i" else [])]
    names, lines = list("abcde"), []

    def expression(depth):
        if depth == 0:
            return rng.choice(names) if rng.random() < 0.8 else rng.choice(["2", "3", "(-5)", "(7/2)"])
        operator, left, right = rng.choice(operators), expression(depth - 1), expression(rng.randrange(depth))
        if rng.random() < 0.15:
            condition = f"{rng.choice(names)} {rng.choice(['<', '>=', '&&', '||'])} {rng.choice(names)}"
            return f"({condition} ? {left} : {right})"
        if operator in "/%":
            right = f"({right} | 1)" if arith[0] == "i" else f"({right}**2 + 1)"
        return rng.choice(["", "", "", "-", "abs"]) + f"({left} {operator} {right})"

    for index in range(8):
        target = rng.choice([f"y{index}", f"y{index}", rng.choice(names)])
        lines.append(f"{target} = {expression(rng.randrange(1, 5))}")
        names.append(target)
    return "\n".join(lines)


def all_cases():
    yield from operator_cases()
    yield from special_cases()
    yield from choice_cases()
    for path in sorted(EXAMPLES.glob("*.tac")):
        # The others are refused: see crates/dagopt/tests/codegen.
        if not re.search(r"goto|\bf\(", path.read_text()):
            yield Case(path.read_text())
    for seed, arith in itertools.product(range(8), DTYPES):
        options = [f"-O{seed % 4}", *["--arrays"] * (seed % 3 == 1), *["--split", "9"] * (seed >= 6)]
        yield Case(random_formulas(random.Random(f"{seed} {arith}"), arith), arith, options=tuple(options))


def generate(dagopt, case, target, name="compute"):
    flags = ["--arith", case.arith, *case.meaning, *case.options]
    code = dagopt("opt", "--to", target, "--name", name, *flags, stdin=case.text)
    return Function(name, case.arith, code, "--arrays" in case.options)


def draw(rng, arith, place):
    if place in ("i", "j"):
        return rng.randrange(2)
    if arith[0] == "i":
        return rng.randrange(-(1 << 31), 1 << 31) << rng.choice([0, int(arith[1:]) - 32]) >> rng.choice([0, 0, 27])
    return float(DTYPES[arith](rng.uniform(-2, 2)))


def number(text, arith):
    return int(text) if arith[0] == "i" else float(Fraction(text) if "/" in text else text)


@pytest.fixture(scope="module")
def cases(dagopt):
    """Each with the points at which `dagopt run` succeeds, and what it prints there."""
    cases, rng = list(all_cases()), random.Random(0)
    for case in cases:
        places = generate(dagopt, case, "c").places
        drawn = ([draw(rng, case.arith, place) for place in places] for _ in range(3))
        for point in itertools.product(case.grid, repeat=len(places)) if case.grid else drawn:
            arguments = [f"{place}={value!r}" for place, value in zip(places, point, strict=True)]
            command = [dagopt.path, "run", "--arith", case.arith, *case.meaning, "-e", case.reference or case.text]
            done = subprocess.run([*command, *arguments], capture_output=True, text=True, check=False)
            assert done.returncode == 0 or done.returncode == 1 and case.grid, done.stderr
            if done.returncode == 0:
                case.points.append(point)
                results = (line.replace("return", "result").split(" = ") for line in done.stdout.splitlines())
                case.expected.append([(name, number(value, case.arith)) for name, value in results])
        assert len(case.points) >= 2, case.text
    return cases


def agrees(case, actual, expected):
    if case.arith == "real":
        return math.isclose(actual, expected, rel_tol=1e-10, abs_tol=1e-12)
    expected = DTYPES[case.arith](expected)
    if case.ulps:
        return abs(actual - expected) <= case.ulps * abs(np.spacing(expected))
    return actual.tobytes() == expected.tobytes() or math.isnan(actual) and math.isnan(expected)


@pytest.mark.parametrize("target", TARGETS)
def test_generated_code_agrees_with_run(dagopt, cases, target, tmp_path):
    cases = [case for case in cases if case.lacking != target]
    functions = [generate(dagopt, case, target, f"case{index}") for index, case in enumerate(cases)]
    results = call_all(target, tmp_path, functions, [case.points for case in cases])
    for case, function, buffers in zip(cases, functions, results, strict=True):
        for point, values, expected in zip(case.points, buffers, case.expected, strict=True):
            actual = dict(zip(function.places + function.outputs, values, strict=True))
            assert sorted(function.outputs) == sorted(name for name, _ in expected if "[" not in name)
            for name, value in expected:
                assert agrees(case, actual[name], value), (
                    f"{name}: {actual[name]}, not {value}, at {point}: {case.text}"
                )


@pytest.mark.parametrize("name", ["main", "int", "exp", "y1", "printf", "sum", "match", "2 fast */\n", "α", "x" * 300])
def test_any_function_name_compiles(dagopt, name, tmp_path):
    def write(target, file):
        text = "y = min(a, b) + exp2(a) + type(a) * x1(a, a)"
        dagopt("opt", "-e", text, "--pure", "*", "--split", "2", "--name", name, "--to", target, "-o", tmp_path / file)
        return file

    run("gcc", "-Wall", "-Wextra", "-c", write("c", "a.c"), cwd=tmp_path)
    run("gfortran", "-Wall", "-Wextra", "-std=f2008", "-fsyntax-only", write("fortran", "a.f90"), cwd=tmp_path)
    run("rustc", "--crate-type=lib", "--emit=metadata", write("rust", "a.rs"), cwd=tmp_path)
    run("llvm-as-19", write("llvm", "a.ll"), cwd=tmp_path)
    compile((tmp_path / write("python", "a.py")).read_text(), "a.py", "exec")


def python_function(dagopt, text, *flags):
    namespace = {}
    exec(dagopt("opt", "--to", "python", "-e", text, *flags), namespace)
    return namespace["compute"]


def test_python_works_on_arrays(dagopt):
    a, b = np.array([[-7], [9]]), np.array([2, -4, 3])
    quotient, least = python_function(dagopt, "q = a / b; m = min(a, b)", "--arith", "i32")(a, b)
    assert quotient.tolist() == [[-3, 1, -2], [4, -2, 3]]
    assert least.tolist() == [[-7, -7, -7], [2, -4, 3]]
    packed = python_function(dagopt, "y = a ** -1 + b; k = 2", "--arrays")
    assert packed([[1, 2, 4], [1, 1, 1]]).tolist() == [[2, 1.5, 1.25], [2, 2, 2]]
    rows = np.array([[1.0, 2.0], [3.0, 4.0]])
    python_function(dagopt, "t1 = v[0]; v[0] = v[1]; v[1] = t1")(rows)
    assert rows.tolist() == [[3, 4], [1, 2]]
    with pytest.raises(ZeroDivisionError):
        python_function(dagopt, "q = a / b", "--arith", "i64")([1, 2], [1, 0])


def test_c_calls_the_rest_of_the_math_library(dagopt, tmp_path):
    for target in ["c", "llvm"]:
        case = Case("y = lgamma(a) + fma(a, a, a)", "f32", meaning=("--pure", "*"))
        [[values]] = call_all(target, tmp_path, [generate(dagopt, case, target)], [[[3.0]]])
        assert values[1] == pytest.approx(math.log(2) + 12)


@pytest.mark.parametrize("target", ["c", "llvm"])
def test_the_back_end_chooses_lea(dagopt, target):
    text = "i=a+b+(a+b); j=a+b+a+b; k=a+a+(a+a+a+(a+a+a+a))"
    code = dagopt("opt", "--arith", "i32", "--to", target, "-e", text).encode()
    gcc = "gcc" if platform.machine() == "x86_64" else "x86_64-linux-gnu-gcc"
    command = [gcc, "-O2", "-S", "-xc", "-o-", "-"] if target == "c" else ["llc-19", "-mtriple=x86_64-linux-gnu"]
    instructions = re.findall(r"^\t([a-z].*)", run(*command, input=code).decode(), re.MULTILINE)
    arithmetic = [line for line in instructions if not line.startswith(("mov", "ret", "endbr"))]
    assert len(arithmetic) <= 4, arithmetic
    assert any(re.match(r"leal\s+\((%\w+),\1,8\)", line) for line in arithmetic), arithmetic
