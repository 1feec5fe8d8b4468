"""The command, Python and the page give the same code and warnings, and each names options in its own words."""

import re
import subprocess
import warnings

import dagopt as package
import pytest
from common import ROOT
from page import answer

FRAGILE = "y = (x - 1)**6 + z*(x - 1)**2\nw = (1 - x)*(1 + x)*z + z*x*x"
MODEL = "r = sqrt(x*x + y*y + z*z)\nf = exp(-r)*x*y/r + sin(x*y)*z\ng = f*r - log(1 + z*z)*x\nh = f*g + r"
LOSSY = "y = (1 - x)*(1 + x)*a + a*x*x*b - (1 - x)*(1 + x)*c\nv = (a + b)*(a - b) + b*b + 1e-3*(c - x)*(c + x) + x*x"
# There is no such label, so the jump gets a warning.
DOUBTFUL = "y = a*b + a*c; if y goto L1"


def from_command(path, text, to, level, algebra, wrt):
    flags = ["--to", to, f"-O{level}", "--algebra", algebra, *(["--wrt", wrt] if wrt else [])]
    done = subprocess.run([path, "opt", *flags], input=text, capture_output=True, encoding="utf-8", check=True)
    return done.stdout, re.findall(r"(?m)^warning: (.*)", done.stderr)


def from_python(text, to, level, algebra, wrt):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        code = package.optimize(text, level=level, algebra=algebra, wrt=wrt).emit(to)
    return code, [str(warning.message).splitlines()[0] for warning in caught]


def from_page(text, to, level, algebra, wrt):
    result = answer(source=text, to=to, level=str(level), algebra=algebra, wrt=wrt)
    return result["code"]["text"], [warning["message"] for warning in result["warnings"]]


@pytest.mark.parametrize("to", ["same", "c", "python"])
@pytest.mark.parametrize("algebra", ["stable", "exact"])
@pytest.mark.parametrize(
    ("text", "level", "wrt"),
    [(FRAGILE, 2, ""), (FRAGILE, 3, "x"), (MODEL, 1, "x,y"), (MODEL, 2, "x,y,z"), (LOSSY, 2, "")],
)
def test_the_same_request_gets_the_same_answer(dagopt, text, to, level, algebra, wrt):
    request = text, to, level, algebra, wrt
    assert from_command(dagopt.path, *request) == from_python(*request) == from_page(*request)


def test_those_answers_have_warnings_of_both_kinds(dagopt):
    assert "much less accurate" in from_page(LOSSY, "c", 2, "exact", "")[1][0]
    request = DOUBTFUL, "same", 2, "stable", ""
    assert from_command(dagopt.path, *request) == from_python(*request) == from_page(*request)
    assert "no label" in from_page(*request)[1][0]
    assert from_page(LOSSY, "c", 2, "stable", "")[1] == []


def test_each_names_an_option_in_its_own_words(dagopt):
    command = [dagopt.path, "opt", "--to", "c", "--algebra", "exact", "-e", LOSSY]
    assert "`--algebra stable`" in subprocess.run(command, capture_output=True, encoding="utf-8", check=True).stderr
    with pytest.warns(RuntimeWarning, match='`algebra="stable"`.*`ranges=`'):
        package.optimize(LOSSY, algebra="exact").emit("c")
    assert answer(source=LOSSY, algebra="exact")["warnings"][0]["help"].endswith("keeps the accuracy")


@pytest.mark.parametrize(("column", "language"), list(enumerate(["en", "zh"])))
def test_the_page_names_controls_by_their_labels(column, language):
    rows = re.findall(r'(?m)^  (\w+): \["(.*?)", "(.*?)"\]', (ROOT / "web/src/words.js").read_text())
    labels = {key: texts[column] for key, *texts in rows}
    said = {
        ("algebra", "stable"): answer(language, source=LOSSY, algebra="exact")["warnings"][0]["help"],
        ("arith",): answer(language, source="y = a & b")["code"]["faults"][0]["help"],
        ("live",): answer(language, source="t1 = a + b; y = t1")["notes"][0],
    }
    for keys, text in said.items():
        assert all(labels[key] in text for key in keys) and "--" not in text, text
