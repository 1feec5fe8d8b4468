"""The Python package keeps formulas as accurate as they were written."""

import dagopt
import numpy as np
import pytest
import sympy as sp
from sympy.abc import a, b, c, d, n, x, y, z


def after_cse(inputs, expressions, **options):
    return sp.lambdify(inputs, expressions, "numpy", cse=lambda items: dagopt.cse(items, **options))


def generated(model, **options):
    scope = {}
    exec(dagopt.optimize(model, **options).emit("python"), scope)
    return scope["compute"]


@pytest.mark.parametrize("level", [2, 3])
def test_cse_keeps_a_polynomial_about_a_distant_point(level):
    shift = x - 1000
    polynomial = 1 + shift**2 * (3 + shift**2 * (5 + shift**2))
    (value,) = after_cse([x], [polynomial], level=level, effort=1)(1000.125)
    assert value == pytest.approx(float(polynomial.subs(x, sp.Rational(1000.125))), rel=1e-14)


def test_cse_does_not_let_sympy_open_a_written_difference():
    (value,) = after_cse([a, x, y, z], [a * (x - z) + a * y])(2.0, 1e20, 1.0, 1e20)
    assert value == 2.0


@pytest.mark.parametrize("mean", [x / 2 + y / 2, x / n + y / n, x / 2.0 + y / 2.0, x / 3 + y / 3 + z / 3])
def test_cse_does_not_overflow_integer_arrays(mean):
    values = [np.array([200], dtype=np.uint8)] * 3
    (value,) = after_cse([x, y, z, n], [mean])(*values, 2)
    assert value == pytest.approx([200])


def test_cse_does_not_overflow_declared_integers_in_a_long_polynomial():
    pixels = sp.symbols("p:6", integer=True)
    polynomial = sum(pixels[k] * pixels[k + 1] / 5 for k in range(5))
    (value,) = after_cse(pixels, [polynomial])(*[np.array([15], dtype=np.uint8)] * 6)
    assert value == pytest.approx([225])


def test_exact_algebra_takes_every_saving():
    assert dagopt.cse(x / n + y / n, algebra="exact") == ([], [(x + y) / n])
    text = "y = a/b/c"
    assert dagopt.optimize(text).after.divisions == 2
    assert dagopt.optimize(text, algebra="exact").after.divisions == 1
    with pytest.raises(dagopt.Error, match="stable"):
        dagopt.optimize(text, algebra="fast")


def test_a_range_allows_what_is_safe_within_it():
    model = {"y": a / b + c / (b * d)}
    assert dagopt.optimize("y = a/b/c", ranges={b: (1, 2), "a, c": (1, 1e9)}).after.divisions == 1
    with pytest.raises(dagopt.Error, match="lower end"):
        dagopt.optimize(model, ranges={a: (2, 1)})


def test_an_unevaluated_expression_is_kept():
    assert generated({"lost": 2 * (sp.UnevaluatedExpr(a + b) - a)})(1e20, 1.0) == 0
    assert dagopt.optimize({"y": sp.UnevaluatedExpr(a * c + b * c)}).after.operations == 3


def test_an_unevaluated_reciprocal_or_negation_is_not_taken_apart():
    kept = sp.UnevaluatedExpr
    assert generated({"r": kept(1 / x) * kept(1 / y) * z})(1e200, 1e200, 1e300) == pytest.approx(
        1e-100, rel=1e-9, abs=0
    )
    assert generated({"r": kept(1 / x) * x})(49.0) == 1 / 49 * 49 != 1
    assert dagopt.optimize({"r": kept(-(x + y) * z) + (x + y) * z}).after.operations > 0


def test_a_number_that_could_not_be_read_again_is_refused():
    with pytest.raises(dagopt.Error, match="10000 digits"):
        dagopt.optimize({"r": sp.Float("1e-20000", 30) * x})
