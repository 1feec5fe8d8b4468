"""`dagopt rewrite` and `--from`: files are run before and after, and SymPy's printers are read back."""

import random
import re
import subprocess
import sys
from pathlib import Path

import dagopt as package
import pytest
import sympy as sp
from sympy.printing.mathematica import mathematica_code

SOURCES = Path(__file__).with_name("sources")
COMPILERS = {
    ".c": ["gcc", "-std=gnu99", "-Wall", "-Werror=unused-variable"],
    ".cpp": ["g++", "-I/usr/include/eigen3", "-Wall", "-Werror=unused-variable"],
    ".f90": ["gfortran", "-Wall", "-Werror=unused-variable"],
    ".f": ["gfortran", "-Werror=line-truncation"],
}
REAL = {"traps.cpp": "Scalar", "traps.m": "x,y,empty,v,h,s", "traps.py": "x,y"}
SYMBOLS = sp.symbols("a b c x")
POINT = dict(zip(SYMBOLS, [sp.Rational(3, 4), sp.Rational(5, 8), sp.Rational(9, 8), sp.Rational(7, 4)], strict=True))


def output(path):
    def run(*command):
        done = subprocess.run(command, cwd=path.parent, capture_output=True, text=True, check=False)
        assert done.returncode == 0, done.stderr + path.read_text()
        return done.stdout

    if path.suffix in COMPILERS:
        run(*COMPILERS[path.suffix], path.name, "-lm")
        return run("./a.out")
    return run(sys.executable, path.name) if path.suffix == ".py" else run("octave-cli", "--eval", path.stem)


@pytest.mark.parametrize(
    ("name", "improved"),
    [
        ("traps.c", "integers macros calls rotate optional shadows choices single"),
        ("traps.cpp", "residual matrices references energy"),
        ("traps.f90", "kinds guarded"),
        ("traps.f", "forces"),
        ("traps.m", "outputs loops"),
        ("traps.py", "shapes own_arrays changed guarded"),
    ],
)
def test_a_file_full_of_traps_prints_the_same(name, improved, tmp_path):
    path = tmp_path / name
    path.write_bytes((SOURCES / name).read_bytes())
    before = output(path)
    for options in {"level": 2}, {"level": 1}, {"level": 3, "effort": 1}:
        rewritten = package.rewrite(SOURCES / name, min_gain=0, real=REAL.get(name, ()), **options)
        assert not [note for note in rewritten.notes if "did not pass" in note]
        assert options["level"] != 2 or {change.function for change in rewritten.changes} >= set(improved.split())
        path.write_bytes(rewritten.data)
        assert output(path) == before, rewritten.code


def formulas(seed, has_choices):
    generator = random.Random(seed)

    def formula(depth):
        if depth == 0:
            return generator.choice([*SYMBOLS, *SYMBOLS, sp.Integer(3), sp.Rational(2, 7), sp.Float(1.25), sp.pi])
        p, q, r = (formula(depth - 1) for _ in range(3))
        forms = [p * q + p * r, p - q, p * q * r, p / (q**2 + 1), sp.expand((p + q) ** 2), sp.sin(p) * q, -p]
        forms += [sp.sqrt(p**2 + 1), (p**2 + 2) ** sp.Rational(-3, 2), sp.exp(-(p**2)) + sp.Abs(q), sp.atan(p) / 3]
        forms += [sp.Piecewise((p, SYMBOLS[0] > q), (r, True))] * (has_choices and depth == 1)
        return generator.choice(forms)

    return [formula(3) * SYMBOLS[0] + formula(2) * SYMBOLS[0] for _ in range(12)]


def fortran(name, formula, form):
    return sp.fcode(formula.subs(sp.pi, sp.Rational(22, 7)), name, standard=95, source_format=form)


PRINTERS = {
    "c": lambda name, formula: sp.ccode(formula, name),
    "c++": lambda name, formula: sp.cxxcode(formula, name),
    "fortran": lambda name, formula: fortran(name, formula, "free"),
    "fixed": lambda name, formula: fortran(name, formula, "fixed"),
    "matlab": lambda name, formula: sp.octave_code(formula, name),
    "python": lambda name, formula: f"{name} = {sp.pycode(formula)}",
    "mathematica": lambda name, formula: f"{name} = {mathematica_code(formula)}",
}


def expected(language, given):
    pi = sp.Rational(22, 7) if language in ("fortran", "fixed") else sp.pi
    return pytest.approx([float(formula.subs(sp.pi, pi).subs(POINT)) for formula in given], rel=1e-9)


def statements(language, given):
    return "\n".join(PRINTERS[language](f"y{index}", formula) for index, formula in enumerate(given))


@pytest.mark.parametrize("language", PRINTERS)
def test_printed_formulas_read_back_with_the_same_values(language):
    given = formulas(language, language != "mathematica")
    notation = language.replace("fixed", "fortran")
    results = package.run(statements(language, given), POINT, notation=notation)
    assert [results[f"y{index}"] for index in range(len(given))] == expected(language, given)


def program(language, body, names):
    listed, point = ", ".join(names), ", ".join(str(float(value)) for value in POINT.values())
    if language in ("c", "c++"):
        prints = "".join(f'printf("%.17g ", {name});\n' for name in names)
        head = f"#include <{'math.h' if language == 'c' else 'cmath'}>\n#include <stdio.h>\n"
        function = f"void f(double a, double b, double c, double x) {{\ndouble {listed};\n{body}\n{prints}}}\n"
        return f"{head}{function}int main() {{ f({point}); }}\n"
    if language == "python":
        lines = "".join(f"    {line}\n" for line in body.splitlines())
        return f"import math\ndef f(a, b, c, x):\n{lines}    print({listed})\nf({point})\n"
    if language == "matlab":
        return (
            f"function model()\nf({point});\nend\nfunction f(a, b, c, x)\n{body}\nfprintf('%.17g ', {listed});\nend\n"
        )
    head = ["subroutine f(a, b, c, x)", "implicit real*8 (a-z)"]
    tail = [f"print *, {listed}", "end", f"call f({point.replace(',', 'd0,')}d0)", "end"]
    return "".join(f"      {line}\n" for line in head) + body + "".join(f"\n      {line}" for line in tail) + "\n"


@pytest.mark.parametrize(
    ("language", "suffix"),
    [("c", ".c"), ("c++", ".cpp"), ("fortran", ".f90"), ("fixed", ".f"), ("matlab", ".m"), ("python", ".py")],
)
def test_rewritten_formulas_run(language, suffix, dagopt, tmp_path):
    given, path = formulas(suffix, True), tmp_path / f"model{suffix}"
    text = program(language, statements(language, given), [f"y{index}" for index in range(len(given))])
    path.write_text(text)
    dagopt("rewrite", "-O2", "--min-gain", "0", "--real", "a,b,c,x", "--in-place", path)
    assert path.read_text() != text
    assert [float(number) for number in output(path).split()] == expected(language, given)


def test_generated_matlab_works_on_arrays(tmp_path):
    text = "y = x != 0 ? 1/x + cbrt(x) : w[1]; m[1][0] = min(x, 2) ** 1.5 > 1 ? 4 : 5 % 3; end_ = x*x"
    (tmp_path / "compute.m").write_text(package.optimize(text.replace("min(x", "min(w[0]")).emit("matlab"))
    (tmp_path / "model.m").write_text("[y, z, m] = compute(int32([0 8]), [3 7]); fprintf('%g ', y, z, m);")
    assert output(tmp_path / "model.m").split() == ["7", "2.125", "0", "64", "0", "4"]


def test_generated_mathematica_reads_back_and_stays_exact():
    text = "y = x > 1 ? log(2)*x/3 + 0.125*x : atan2(x, 3); z[1] = x**(2/3) * 1e-30"
    code = package.optimize(text).emit("mathematica")
    assert "Log[2]" in code and not re.search(r"\d\.\d", code.split("*)")[1])
    scalar = package.optimize(text.split(";")[0]).emit("mathematica")
    assert package.run(scalar, {"x": 2}, notation="mathematica")["result"] == pytest.approx(
        package.run(text, {"x": 2})["y"]
    )
