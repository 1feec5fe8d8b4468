"""The package's `check`, `run`, `explain` and command, and its errors."""

import subprocess
import sys
from fractions import Fraction

import dagopt
import pytest
import sympy as sp


def test_check_run_and_explain(capsys):
    assert dagopt.check("t1 = a*a; x = t1 - b*b", "x = (a + b)*(a - b)", live="x").proved
    wrong = dagopt.check("x = a - b", "x = b - a", lang="zh")
    assert not wrong and "不等价" in str(wrong) and len(wrong.input) == 2
    assert dagopt.run("read n; write n; y = a/3; z = w[1][0]/4", {"a": 1, "w": [[0], [1]]}, 5) == {
        "n": 5,
        "y": Fraction(1, 3),
        "z": 0.25,
    }
    assert capsys.readouterr().out == "5\n"
    assert "common subexpression" in dagopt.explain("x = a + b; y = a + b")
    assert dagopt.optimize("y = x**15", prove=True).lower_bound == 5


def test_an_error_has_its_position():
    with pytest.raises(dagopt.Error) as raised:
        dagopt.optimize("x = 1\n甲 = 2 $ 3")
    assert (raised.value.line, raised.value.column) == (2, 7)


def test_pure_counts_for_a_model():
    f, g, x = sp.Function("f"), sp.Function("g"), sp.Symbol("x")
    assert dagopt.optimize({"y": f(x) + g(x)}).functions == ["f", "g"]
    assert dagopt.optimize({"y": f(x) + g(x)}, pure="f").functions == ["f"]


def test_text_needs_no_sympy_and_the_command_is_there():
    script = "import sys, dagopt; dagopt.optimize('y = a*b', live=['y']).emit('c'); assert 'sympy' not in sys.modules"
    subprocess.run([sys.executable, "-c", script], check=True)
    done = subprocess.run(
        [sys.executable, "-m", "dagopt", "opt", "-e", "y = a*b + a*c"], capture_output=True, check=True
    )
    assert done.stdout == b"t1 = b + c\ny = a * t1\n"


def test_explain_tells_one_analysis():
    told = dagopt.explain("L: i = i + 1; if i < n goto L", analysis="reaching")
    assert told.startswith("Reaching definitions") and "Pass 2 changes no out set" in told
