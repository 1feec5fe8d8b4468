"""`Piecewise`, `Heaviside` and relations, in `dagopt.optimize` and `dagopt.cse`."""

import itertools
import random

import dagopt
import numpy as np
import pytest
import sympy as sp
from sympy.abc import a, b, i, x, y, z

GRID = list(itertools.product([-1.5, 0.0, 1.0, 2.0], repeat=2))
GUARDED = [
    sp.Piecewise((sp.log(x + y) / (x + y), x + y > 0), (1 / (x - 1), (x > 1) & (y < 2)), (x * y, True)),
    sp.Piecewise((sp.log(x + y) * x * y, x + y > 0), (0, True)) + sp.sin(x + y),
    sp.Piecewise((sp.Piecewise((1 / x, sp.Ne(x, 0)), (y, True)) + sp.sqrt(y), y >= 0), (sp.cos(x + y), True)),
    sp.Piecewise((sp.sqrt(y) * x * y, (y >= 0) | (x > 5)), (-1, True)),
]


def operations(result):
    return sum(map(sp.count_ops, [value for _, value in result[0]] + result[1]))


def evaluated(result, module, point):
    return sp.lambdify([x, y], result[1], module, cse=lambda _: result)(*point)


@pytest.mark.parametrize("level", [0, 1, 2])
def test_a_model_may_choose(level):
    steps = [sp.Heaviside(x), sp.Heaviside(x - 1, 0) * y, sp.Heaviside(y, 1)]
    conditions = [x < y, sp.Eq(x, 1), ~((x > 0) & (y > 0)), (x > 0) ^ (y > 0), sp.ITE(x > 0, y > 0, y < 1), sp.true]
    model = {f"r{index}": value for index, value in enumerate([*GUARDED, *steps, *conditions])}
    namespace = {}
    exec(dagopt.optimize(model, level=level).emit("python"), namespace)
    results = namespace["compute"](*np.array(GRID).T)
    for value, result in zip(model.values(), results, strict=True):
        exact = [value.subs({x: sp.Rational(p), y: sp.Rational(q)}) for p, q in GRID]
        expected = [float(item if isinstance(item, sp.Expr) else bool(item)) for item in exact]
        assert np.broadcast_to(result, len(GRID)) == pytest.approx(expected)


@pytest.mark.parametrize("level", [0, 1, 2, 3])
def test_cse_lifts_nothing_that_can_fail(level):
    result = dagopt.cse(GUARDED, level=level)
    for point in GRID:
        # Python's own numbers raise an exception where a temporary fails.
        assert evaluated(result, "math", point) == pytest.approx(sp.lambdify([x, y], GUARDED, "math")(*point))


def test_cse_shares_what_is_safe_or_computed_anyway():
    x0, x1 = sp.symbols("x:2")
    root, element = sp.sqrt(a + b), sp.IndexedBase("v")[i]
    expressions = [root, sp.Piecewise((sp.log(root), x > 0), (0, True)), sp.Piecewise((1 / y, x > 0), (1, True))]
    replacements, reduced = dagopt.cse(expressions)
    assert replacements == [(x0, root), (x1, x > 0)]
    assert reduced == [x0, sp.Piecewise((sp.log(x0), x1), (0, True)), sp.Piecewise((1 / y, x1), (1, True))]
    guarded = [sp.Piecewise((element + k, i < 3), (0, True)) for k in (1, 2)]
    assert not any(value.has(element) for _, value in dagopt.cse(guarded)[0])
    assert not any(value.has(x) for _, value in dagopt.cse([*expressions, expressions[1] + 1], ignore=[x])[0])


def test_speculation_keeps_every_result():
    result = dagopt.cse(GUARDED, speculate=True)
    with np.errstate(all="ignore"):
        for point in GRID:
            expected = sp.lambdify([x, y], GUARDED, "math")(*point)
            assert evaluated(result, "numpy", np.array(point)) == pytest.approx(expected)
    partial = sp.Piecewise((x, x > 0), (y, y > 0))
    assert dagopt.cse(partial, speculate=True) == ([], [partial])


def test_a_cut_off_potential_takes_fewer_operations_than_in_sympy():
    epsilon, sigma, cutoff = sp.symbols("epsilon sigma cutoff")
    r = sp.sqrt(x**2 + y**2 + z**2)
    energy = sp.Piecewise((4 * epsilon * ((sigma / r) ** 12 - (sigma / r) ** 6), r < cutoff), (0, True))
    gradient = [energy.diff(u) for u in (x, y, z)]
    expressions = [energy, *gradient, *(gradient[m].diff((x, y, z)[n]) for m in range(3) for n in range(m, 3))]
    result = dagopt.cse(expressions, speculate=True)
    assert operations(result) < operations(sp.cse(expressions))
    assert operations(dagopt.cse(expressions)) < sum(map(sp.count_ops, expressions))
    inputs, rng = [x, y, z, epsilon, sigma, cutoff], random.Random(0)
    point = [*(rng.uniform(0.5, 1) for _ in range(5)), 3.0]
    assert sp.lambdify(inputs, result[1], "math", cse=lambda _: result)(*point) == pytest.approx(
        sp.lambdify(inputs, expressions, "math")(*point)
    )
