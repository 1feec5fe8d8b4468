"""The Python package: `optimize`, its guide, its types, and its manners towards the interpreter."""

import doctest
import os
import random
import re
import signal
import subprocess
import sys
import threading
import time
import xml.etree.ElementTree as ET
from pathlib import Path

import dagopt as package
import numpy as np
import pytest
import sympy as sp
from sympy.abc import i, x, y

ROOT = Path(__file__).resolve().parents[2]
GUIDE = (ROOT / "docs/python.md").read_text()


def test_optimize_gives_what_the_command_does(dagopt):
    text = "u = f(a) * b + f(a) * c; v = u / 2; w = 3"
    result = package.optimize(text, level=3, arith="i32", live="u, v", dead=["u"], pure="f", effort=2, seed=5)
    flags = ["-O3", "--arith", "i32", "--live", "u,v", "--dead", "u", "--pure", "f", "--effort", "2", "--seed", "5"]
    assert result.code == str(result) == dagopt("opt", "-e", text, *flags)
    generated = dagopt("opt", "-e", text, *flags, "--to", "rust", "--name", "go", "--arrays", "--split", "2")
    assert result.emit("rust", name="go", arrays=True, split=2) == generated
    assert (result.inputs, result.arrays, result.outputs) == (["a", "b", "c"], [], ["v"])
    assert (result.before.calls, result.after.calls) == (2, 1)


def test_other_notations_and_notes(dagopt):
    path = ROOT / "examples/squares.bril"
    assert package.optimize(path.read_text(), notation="bril").code == dagopt("opt", path)
    assert "t1" in package.optimize("t1 = a + b; y = t1 * t1").notes[0]


def test_jupyter_gets_a_picture_or_the_counts():
    picture = ET.fromstring(package.optimize("area = width * height")._repr_svg_())
    assert picture.tag.endswith("svg") and "height" in "".join(picture.itertext())
    large = package.optimize("y = " + " + ".join(f"x{index}" for index in range(1000)))
    assert large._repr_svg_() is None and "999" in repr(large)


@pytest.mark.parametrize(
    ("call", "kind", "message"),
    [
        (lambda: package.optimize("x = (a + b"), package.Error, "input:1:5"),
        (lambda: package.optimize("x = 1", arith="i7"), ValueError, "choose from real"),
        (lambda: package.optimize("x = 1", level=-1), ValueError, "not a level"),
        (lambda: package.optimize("x = 1", live=["y"]), ValueError, "does not occur"),
        (lambda: package.optimize("x = *p").emit("c"), ValueError, "a pointer"),
        (lambda: package.optimize("x = 1").emit("cobol"), ValueError, "choose from"),
        (lambda: package.optimize(x + y), TypeError, "mapping"),
        (lambda: package.optimize({"r": sp.zoo * x}), ValueError, "`zoo`"),
        (lambda: package.optimize({"r": sp.oo * x}), ValueError, "`oo`"),
        (lambda: package.optimize({"r": sp.Piecewise((x, x > 0))}), ValueError, "where no condition holds"),
        (lambda: package.optimize({"r": sp.Symbol("A", commutative=False)}), ValueError, "`A`"),
        (lambda: package.optimize({"r": x + sp.Symbol("x", real=True)}), ValueError, "both named `x`"),
        (lambda: package.optimize({"r": sp.Function("gamma")(x)}), ValueError, "undefined function `gamma`"),
        (lambda: package.optimize({"r": sp.Symbol("x 1")}), ValueError, "not a name"),
    ],
)
def test_faults_are_ordinary_exceptions(call, kind, message):
    with pytest.raises(kind, match=re.escape(message)):
        call()


def test_a_model_keeps_its_values():
    v, m, f = sp.IndexedBase("v"), sp.MatrixSymbol("m", 2, 2), sp.Function("f")
    model = {
        x: y - sp.pi * x / 3,
        y: sp.Max(x, y, 0.1) / sp.sqrt(x + 2) + sp.Abs(x) ** sp.Rational(-2, 3) + sp.E + sp.Float("0.3", 40),
        "t1": v[i + 1] * m[1, 0] - f(x) ** -2,
        "square": m * m,
        "row": [1, sp.atan2(x, y) + sp.log(y)],
    }
    result = package.optimize(model)
    assert (result.inputs, result.outputs) == (["i", "x", "y"], ["x", "y", "t1"])
    namespace, matrix, square, row = {}, np.array([[1.0, 2.0], [3.0, 4.0]]), np.zeros((2, 2)), np.zeros(2)
    exec(result.emit("python"), namespace)
    scalars = namespace["compute"](i=1, x=0.5, y=1.5, v=[5, 6, 7], m=matrix, square=square, row=row, f=np.cos)
    reference = sp.lambdify([i, x, y, v, m], list(model.values()), [{"f": np.cos}, "numpy"])
    expected = reference(1, 0.5, 1.5, np.array([5, 6, 7]), matrix)
    assert scalars == pytest.approx(expected[:3], rel=1e-14)
    assert np.array_equal(square, expected[3]) and row == pytest.approx(expected[4], rel=1e-14)


def test_an_index_is_an_input():
    assert package.optimize({"y": sp.IndexedBase("v")[sp.Idx("k", 3)]}).code == "y = v[k]\n"


def test_a_matrix_keeps_its_shape():
    assert "const double m[restrict][5]" in package.optimize({"y": sp.MatrixSymbol("m", 3, 5)[1, 0]}).emit("c")


def test_the_guide_reaches_compiled_c(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    guide = {}
    exec(re.search(r"```python\n(.*?)```", GUIDE, re.DOTALL)[1], guide)
    expected = {name: value.subs(guide["point"]) for name, value in guide["model"].items()}
    assert np.allclose(guide["tip"], [float(expected["x"]), float(expected["y"])])
    assert np.allclose(guide["jacobian"], np.array(expected["J"], float))


def test_the_examples_in_the_documentation():
    sessions = re.findall(r"```pycon\n(.*?)```", GUIDE + (ROOT / "docs/guides/numerical.md").read_text(), re.DOTALL)
    sessions += [package.__doc__, package.cse.__doc__]
    examples = doctest.DocTestParser().get_doctest("\n".join(sessions), {"cse": package.cse}, "docs", None, 0)
    failed, tried = doctest.DocTestRunner().run(examples)
    assert tried > 0 and failed == 0


def test_the_stubs_match_the_native_module(tmp_path):
    assert (Path(package.__file__).parent / "py.typed").exists()
    stub = Path(package.__file__).with_name("_native.pyi").read_text()
    (tmp_path / "native.pyi").write_text(stub.replace("from ._", "from dagopt._"))
    (tmp_path / "native.py").write_text("from dagopt._native import *\n")
    subprocess.run([sys.executable, "-m", "mypy.stubtest", "native"], cwd=tmp_path, check=True)


RNG = random.Random(0)
POLYNOMIAL = "y = " + " + ".join("*".join(f"x{RNG.randrange(12)}" for _ in range(6)) for _ in range(400))
PRODUCT = "x = a*e + b*g; y = a*f + b*h; z = c*e + d*g; w = c*f + d*h"
ENDLESS = {
    "search": lambda: package.optimize(POLYNOMIAL, level=3, effort=10**8),
    "proof": lambda: package.optimize(PRODUCT, level=1, effort=10**8, prove=True),
    "loop": lambda: package.run("L: x = 1; goto L"),
}


@pytest.mark.parametrize("name", ENDLESS)
def test_long_work_releases_the_gil_and_ends_on_ctrl_c(name):
    threads = set(os.listdir("/proc/self/task"))
    # The timer's thread needs the GIL to send the signal. Left alone, the work would run for days.
    timer = threading.Timer(0.3, signal.raise_signal, [signal.SIGINT])
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            timer.start()
            ENDLESS[name]()
    finally:
        timer.cancel()
        signal.signal(signal.SIGINT, previous)
    deadline = time.monotonic() + 60
    while set(os.listdir("/proc/self/task")) - threads:
        assert time.monotonic() < deadline, "the work goes on in the background"
        time.sleep(0.05)
    assert package.optimize("y = 1 + 1").code == "y = 2\n"


def test_text_that_means_something_else_in_python_is_refused():
    with pytest.raises(package.Error, match='notation="python"'):
        package.optimize("q = (n + 1) // 2")
    with pytest.warns(SyntaxWarning, match="rounds down"):
        assert package.optimize("q = (n + 1) // 2", notation="tac").code == "q = n + 1\n"
