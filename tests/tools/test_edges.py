"""Every target gives what `dagopt run` gives at the edges, and keeps what fragile code was written for."""

import ctypes
import itertools
import math
import re
import subprocess

import dagopt as package
import numpy as np
import pytest
from generated import STRICT, TARGETS, Function, call_all, run

NEAR_ONE = 1 - 2.0**-50
SIZES = [0.0, 5e-324, 1e-300, 1e-9, 0.1, 0.5, NEAR_ONE, 1.0, 1.5, 2.0, 3.0, 710.0, 1e17, 1e308, math.inf]
EDGES = [*SIZES, *(-size for size in SIZES), math.nan]
FEW_EDGES = [0.0, -0.0, 0.1, 0.3, -1.0, 1.0, -2.5, 3.0, 1e308, math.inf, -math.inf, math.nan]
UNARY = "abs floor ceil sign sqrt cbrt exp exp2 expm1 log log2 log10 log1p sin cos tan asin acos atan sinh cosh tanh"
UNARY += " asinh acosh atanh erf erfc gamma"
BINARY = [f"a {symbol} b" for symbol in ["+", "-", "*", "/", "%", "**", "<", "<=", ">", ">=", "==", "!="]]
BINARY += [f"{name}(a, b)" for name in ["min", "max", "fmin", "fmax", "minimum", "maximum", "hypot", "atan2"]]
BINARY += ["a ? b : 7", "a < b ? a : b", "a && b", "not a", "a > 0 ? max(log(a), -1) : b"]
# Libraries may differ from each other by this share.
LAST_DIGITS = 1e-14
NOT_IN_RUST = ("erf(a)", "erfc(a)", "gamma(a)")


class Table:
    """Formulas of `a` and `b`, and what `dagopt run` gives for each at each point."""

    def __init__(self, dagopt, formulas, points):
        self.formulas, self.points = formulas, np.array(points)
        printed = [
            dagopt("run", "--arith", "f64", "-e", self.text(formulas), f"a={a!r}", f"b={b!r}") for a, b in points
        ]
        self.values = np.array([[float(line.split(" = ")[1]) for line in lines.splitlines()] for lines in printed])

    @staticmethod
    def text(formulas):
        # Both inputs are parameters, whether a formula reads them or not.
        return (
            "t1 = a + b\n" + "".join(f"y{index} = {formula}\n" for index, formula in enumerate(formulas)) + "live: y*"
        )

    def code(self, dagopt, target, *flags):
        formulas = ["0" if target == "rust" and formula in NOT_IN_RUST else formula for formula in self.formulas]
        return dagopt("opt", "--to", target, *flags, stdin=self.text(formulas))

    def compare(self, target, values):
        faults = []
        for (row, column), wanted in np.ndenumerate(self.values):
            got, formula = values[row][column], self.formulas[column]
            is_near = math.isclose(got, wanted, rel_tol=LAST_DIGITS * bool(re.search(r"\w\(|\*\*", formula)))
            is_same = is_near and np.signbit(got) == np.signbit(wanted) or math.isnan(got) and math.isnan(wanted)
            if not is_same and not (target == "rust" and formula in NOT_IN_RUST):
                faults.append(f"{formula} at {self.points[row]}: {got}, not {wanted}")
        assert not faults, "\n".join(faults)


@pytest.fixture(scope="module", params=["unary", "binary"])
def table(dagopt, request):
    if request.param == "unary":
        return Table(dagopt, [f"{name}(a)" for name in UNARY.split()], [(a, 1.0) for a in EDGES])
    return Table(dagopt, BINARY, list(itertools.product(FEW_EDGES, repeat=2)))


def octave(folder, code, script):
    (folder / "compute.m").write_text(code)
    return subprocess.run(["octave-cli", "--eval", script], cwd=folder, capture_output=True, text=True, check=False)


def octave_numbers(folder, code, script):
    done = octave(folder, code, f"{script}; assert(isreal(all)); printf('%.17g\\n', all)")
    assert done.returncode == 0, done.stderr
    return np.array(done.stdout.split(), float)


def python_function(code):
    namespace = {}
    exec(code, namespace)
    return namespace["compute"]


@pytest.mark.parametrize("arith", ["real", "f64"])
@pytest.mark.parametrize("target", TARGETS)
def test_each_point_by_itself(dagopt, table, target, arith, tmp_path):
    function = Function("compute", arith, table.code(dagopt, target, "--arith", arith), False)
    [rows] = call_all(target, tmp_path, [function], [table.points])
    table.compare(target, [row[2:] for row in rows])


def test_python_on_arrays(dagopt, table):
    with np.errstate(all="ignore"):
        table.compare("python", np.transpose(python_function(table.code(dagopt, "python"))(*table.points.T)))
        table.compare("python", python_function(table.code(dagopt, "python", "--arrays"))(table.points.T).T)


@pytest.mark.parametrize("target", ["c", "rust", "fortran"])
def test_batches(dagopt, table, target, tmp_path):
    code, count = table.code(dagopt, target, "--batch", "--arrays"), len(table.formulas)
    rust = f"""use std::slice::{{from_raw_parts, from_raw_parts_mut}};
        #[unsafe(no_mangle)] unsafe extern "C" fn batch(n: usize, x: *const f64, y: *mut f64) {{
        unsafe {{ compute(n, from_raw_parts(x, 2 * n), from_raw_parts_mut(y, {count} * n)) }} }}"""
    fortran = f"""subroutine batch(n, x, y) bind(c)\nuse compute_module\ninteger(8), value :: n
        real(8) :: x(n, 2), y(n, {count})\ncall compute(int(n), x, y)\nend subroutine\n"""
    shared = ["-O2", "-march=native", "-shared", "-fPIC"]
    file, wrapper, command = {
        "c": ("a.c", "", ["gcc", *shared, "-fopenmp-simd", "-fno-math-errno", "-Dcompute=batch", "a.c", "-lm"]),
        "rust": ("a.rs", rust, ["rustc", "-O", "--edition=2024", "--crate-type=cdylib", "a.rs"]),
        "fortran": ("a.f90", fortran, ["gfortran", *shared, "a.f90"]),
    }[target]
    (tmp_path / file).write_text(code + wrapper)
    run(*command, "-o", "a.so", cwd=tmp_path)
    inputs, outputs = np.ascontiguousarray(table.points.T), np.zeros((count, len(table.points)))
    ctypes.CDLL(str(tmp_path / "a.so")).batch(ctypes.c_size_t(len(table.points)), inputs.ctypes, outputs.ctypes)
    table.compare(target, outputs.T)


@pytest.mark.parametrize("call", ["compute(p)", "cell2mat(arrayfun(@(k) {compute(p(:, k))}, 1:columns(p)))"])
def test_matlab(dagopt, table, call, tmp_path):
    points = "; ".join(" ".join(map(str, row)) for row in table.points.T)
    values = octave_numbers(tmp_path, table.code(dagopt, "matlab", "--arrays"), f"p = [{points}]; all = {call}")
    table.compare("matlab", values.reshape(table.values.shape))


# Each formula with its point, and what plain doubles give for it there.
FRAGILE = [
    ("log(1 - a*a + 1e-20)", 1.0, 0.0, math.log(1e-20)),
    ("asin(a/7.9)", 7.9, 0.0, math.pi / 2),
    ("a/100 > 0.7", 70.0, 0.0, 0.0),
    ("a != a ? b : a", math.nan, 2.0, 2.0),
    ("sqrt(0.1*0.1 - a*a)", 0.1, 0.0, 0.0),
    ("sqrt(a*a - b*b)", 0.1, 0.1, 0.0),
    ("a**3 == b", 1.3, 1.3**3, 1.0),
    ("(a + b) - a", 1.0, 1e-17, 0.0),
    ("a - a/b*b", 1.0, 49.0, 1 - 1 / 49 * 49),
    ("(a - b*1.5707963267341256) - b*6.077100506506192e-11", math.pi, 2.0, -1.224646799076922e-16),
    ("atan2(a - b, -1) + atan2(b - a, -1)", 1.0, 1.0, 2 * math.pi),
    ("1/(1 + a**-0.3) + a**0.7", 0.0, 0.0, 0.0),
    ("a/49 - 1", 49.0, 0.0, 0.0),
    ("ceil(log(a)/log(3)) + sqrt(exp(b) - exp(1))", 3.0, 1.0, 1.0),
    ("log(a/b)*(sin(2/b) + sin(3/b))", 49.0, 49.0, 0.0),
    ("(exp(a*a*a) + b) - exp(a*(a*a))", 1.0, 1e-17, 0.0),
    ("a > 0 ? log(a) : -1/0", -1.0, 0.0, -math.inf),
    ("a > 0 ? min(b, 2*(1/0)) : log(0)", 1.0, -1.0, -1.0),
    ("a > 0 ? 1 : fmax(sqrt(-1), b/0)", -1.0, 1.0, math.inf),
]


@pytest.mark.parametrize("target", TARGETS)
def test_fragile_code_survives_a_compiler_that_fuses(dagopt, target, tmp_path):
    flags = [["-O0"], ["-O1"], ["-O2"], ["-O3", "--effort", "1", "--cost", "time"]]
    cases = list(itertools.product(FRAGILE, flags))
    functions = [
        Function(
            f"f{n}", "real", dagopt("opt", "--to", target, "--name", f"f{n}", *own, stdin=Table.text([row[0]])), False
        )
        for n, (row, own) in enumerate(cases)
    ]
    if target == "c":
        # In one file, the pragma of one function would hold for all that follow.
        for function in functions:
            function.code = f"#ifndef __clang__\n#pragma GCC reset_options\n#endif\n{function.code}"
    results = call_all(target, tmp_path, functions, [[row[1:3]] for row, _ in cases])
    for (row, own), [values] in zip(cases, results, strict=True):
        assert values[2] == pytest.approx(row[3], rel=1e-15, abs=0), (row, own)


def test_a_batch_decides_with_the_scalar_library(dagopt):
    code = dagopt("opt", "--to", "c", "--batch", "-e", "y = floor(cbrt(x)) + exp(x)")
    assert "dagopt_exp(" in code and "dagopt_cbrt(" not in code


@pytest.mark.parametrize(
    ("language", "text", "point", "wanted"),
    [
        ("c", "y = fmax(a, b);", (math.nan, 1), 1),
        ("matlab", "y = max(a, b);", (math.nan, 1), 1),
        ("python", "y = np.maximum(a, b)", (1, math.nan), math.nan),
        ("python", "y = max(a, b)", (1, math.nan), 1),
        ("python", "y = a % b", (1, 0.1), 1 % 0.1),
        ("python", "y = a % b", (1, -0.3), 1 % -0.3),
        ("python", "y = a // b", (1, 0.1), 9),
        ("tac", "y = Max(a, b)", (1, math.nan), math.nan),
        ("c", "y = (a*a + b) + (b*b - a*a);", (1e9, 1), 0),
    ],
)
def test_each_language_keeps_its_meaning(dagopt, language, text, point, wanted):
    compute = python_function(dagopt("opt", "--from", language, "--to", "python", "-e", text))
    assert compute(*point) == pytest.approx(wanted, rel=1e-15, nan_ok=True)


GUARDED = "y = n > 5 ? w[5] : w[0]; z = n > 5 ? 2*w[5] : 0"


def test_a_guarded_element_is_not_read(dagopt, tmp_path):
    def code(target):
        return dagopt("opt", "--to", target, "-e", GUARDED)

    assert python_function(code("python"))(1, [3]) == (3, 0)
    assert python_function(code("python"))(6, range(6)) == (5, 10)
    assert list(octave_numbers(tmp_path, code("matlab"), "[y, z] = compute(1, 3); all = [y, z]")) == [3, 0]
    (tmp_path / "a.rs").write_text(code("rust") + "fn main() { assert_eq!(compute(1.0, &[3.0]), (3.0, 0.0)) }")
    main = "int main(void) { double w[1] = {3}, y, z; compute(1, w, &y, &z); return y != 3; }"
    (tmp_path / "a.c").write_text(code("c") + main)
    for command in [["rustc", "a.rs"], ["gcc", "-fsanitize=address", "a.c"]]:
        run(*command, "-o", "main", cwd=tmp_path)
        run(tmp_path / "main", env={"ASAN_OPTIONS": "detect_leaks=0"})


def test_each_output_of_python_is_an_array_of_its_own(dagopt):
    text = "same = x; p = x*k; q = k*x; one = 1; part = k + 1; element = w[0]"
    x, k, w = np.array([1.0, 2.0]), np.array([[3.0], [4.0]]), np.array([[5.0, 6.0]])
    for flags in [[], ["--split", "1"]]:
        outputs = python_function(dagopt("opt", "--to", "python", *flags, "-e", text))(k, x, w)
        assert [output.shape for output in outputs] == [(2, 2)] * 6
        assert not any(np.shares_memory(*pair) for pair in itertools.combinations([x, k, w, *outputs], 2))
    assert python_function(dagopt("opt", "--to", "python", "--arrays", "-e", "y = x - x"))([x]).tolist() == [[0, 0]]


def test_matlab_keeps_shapes_and_precision(dagopt, tmp_path):
    code = dagopt("opt", "--to", "matlab", "--precision", "single", "-e", "endmethods = 0.1; y = x > 0.1")
    script = "[k, y] = compute([0.1 1]); assert(isa(k, 'single')); all = [k y]"
    assert list(octave_numbers(tmp_path, code, script)) == [np.float32(0.1), np.float32(0.1), 0, 1]
    packed = dagopt("opt", "--to", "matlab", "--arrays", "-e", "y = a + b; z = 1")
    assert list(octave_numbers(tmp_path, packed, "all = compute([1 2])")) == [3, 1]
    assert "needs 2 rows" in octave(tmp_path, packed, "compute([1 2; 3 4; 5 6])").stderr
    dagopt("opt", "-e", "y = 2*x", "-o", tmp_path / "twice.m")
    assert (tmp_path / "twice.m").read_text().startswith("function [y] = twice(x)")


def test_no_name_of_the_c_library_is_taken():
    headers = "".join(f"#include <{name}.h>\n" for name in ["math", "stdlib", "stdint", "stddef"])
    declared = run("gcc", "-std=c2x", "-D_GNU_SOURCE", "-E", "-P", "-dD", "-xc", "-", input=headers.encode()).decode()
    names = sorted(set(re.findall(r"\b[A-Za-z]\w*", re.sub(r'(#define \w+).*|".*"', r"\1", declared))))
    sum_of_all = "y = 0" + "".join(f" + {name}" for name in names if name.isupper() or name.startswith("M_"))
    optimized = package.optimize("y = a + b")
    source = headers + package.optimize(sum_of_all, level=0).emit("c", name="sum_of_all", header=True)
    for compiler in [["gcc", "-std=c2x", "-D_GNU_SOURCE", "-xc"], ["g++", "-xc++"]]:
        # A name such as `sin` becomes `sin_`, which no other name does.
        functions = "".join(optimized.emit("c", name=name, header=True) for name in names if not name.endswith("_"))
        run(*compiler, "-fsyntax-only", "-", input=(source + functions).encode())


@pytest.mark.parametrize("compiler", ["g++", "clang++-19"])
def test_headers_keep_to_themselves(dagopt, compiler, tmp_path):
    dagopt("opt", "--pure", "gap", "-e", "y = sqrt(a*a - gap(b, a))", "-o", tmp_path / "a.h")
    dagopt("opt", "-e", "y = a + b", "-o", tmp_path / "b.h")
    (tmp_path / "gap.c").write_text("double gap(double a, double b) { return a * b; }")
    (tmp_path / "a.cpp").write_text(
        '#include "a.h"\n#include "a.h"\ndouble fused(double a, double b) { return a * b + a; }\n'
        "int main() { return compute(0.1, 0.1) != 0; }\n"
    )
    run("gcc", "-c", "gap.c", cwd=tmp_path)
    run(compiler, *STRICT, "a.cpp", "gap.o", "-o", "main", cwd=tmp_path)
    run(tmp_path / "main")
    has_fma = re.search(
        r"__FMA__|__ARM_FEATURE_FMA", run(compiler, *STRICT, "-dM", "-E", "a.cpp", cwd=tmp_path).decode()
    )
    assert (b"fmadd" in run(compiler, *STRICT, "-S", "-o-", "a.cpp", cwd=tmp_path)) == bool(has_fma)
    both = subprocess.run(
        [compiler, "-fsyntax-only", "-include", "b.h", "a.cpp"], cwd=tmp_path, capture_output=True, check=False
    )
    assert b"redefinition" in both.stderr
