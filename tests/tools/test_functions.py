"""The mathematical functions of compiled code, against mpmath. All back ends give the same bits.

DAGOPT_POINTS sets how many points of each kind are tried, and with `-s` the largest errors are printed.
"""

import math
import os
import subprocess
import sys

import dagopt
import mpmath as mp
import numpy as np
import pytest
from conftest import ROOT

POINTS = int(os.environ.get("DAGOPT_POINTS", 500))
NAMES = "exp expm1 log log10 log1p hypot sin cos tan asin acos atan atan2 sinh cosh tanh asinh acosh atanh"
EXACT = {
    **{name: getattr(mp, name) for name in NAMES.split()},
    "exp2": lambda x: mp.power(2, x),
    "log2": lambda x: mp.log(x, 2),
    "pow": mp.power,
    "cbrt": lambda x: mp.sign(x) * mp.cbrt(abs(x)),
}
# Where some function overflows, underflows, or changes its method.
SEAMS = [0.5, 1, math.sqrt(0.5), math.sqrt(2), math.sqrt(2) - 1, math.log(2) / 2, math.pi / 4, 2.0**-27, 2.0**-54]
SEAMS += [19, 44, 88.7, 103.9, 708.4, 709.78, 710.47, 745.1, 1024, 1074, 2.0**30, 2.0**500, 2.0**-1022]
# The doubles under 2^30 that are nearest to a multiple of pi/2, and the nearest of all.
NEAR_RIGHT_ANGLES = [6411027962775774 * 2.0**-47, 7763785107565477 * 2.0**-29, 6381956970095103 * 2.0**797]
EDGES = [sign * x for x in (0, 1, 0.5, 2, 3, math.inf, math.nan) for sign in (1.0, -1.0)]


def compiled(name, dtype):
    formula = {"pow": "x ** y", "atan2": "atan2(x, y)", "hypot": "hypot(x, y)"}.get(name, f"{name}(x)")
    return dagopt.optimize(f"r = {formula}", precision="single" if dtype is np.float32 else "double").compile()


def sizes(random, dtype):
    """Of every size that the format has."""
    limits = np.finfo(dtype)
    return np.exp2(random.uniform(limits.minexp - limits.nmant, limits.maxexp, POINTS))


def sample(random, dtype):
    nearness = np.exp2(random.uniform(-55, -3, POINTS)) * random.choice([-1, 1], POINTS)
    right_angles = np.round(np.exp2(random.uniform(0, 31, POINTS))) * (math.pi / 2)
    kinds = [sizes(random, dtype), np.exp2(random.uniform(-30, 11, POINTS)), right_angles]
    kinds += [random.uniform(0, end, POINTS) for end in (1, 4, 750)]
    kinds += [1 + nearness, random.choice(SEAMS, POINTS) * (1 + nearness), NEAR_RIGHT_ANGLES]
    points = np.concatenate(kinds)
    return points * random.choice([-1, 1, 1], len(points))


def arguments(name, dtype):
    random = np.random.default_rng(0)
    x = sample(random, dtype)
    if name in ("atan2", "hypot"):
        ratios = random.permutation(sample(random, dtype))
        return np.concatenate([x, x, x]), np.concatenate([ratios, x * ratios, x * random.uniform(-3, 3, len(x))])
    if name == "pow":
        # Exponents that bring the result to any size.
        far = np.log(np.resize(sizes(random, dtype), len(x))) / np.log(np.abs(x))
        return np.concatenate([np.abs(x), x, x]), np.concatenate([far, np.round(far), random.integers(-9, 9, len(x))])
    return (x,)


def error(value, exact, limits):
    """In units in the last place. An infinity counts as the power of two after the largest number."""
    end = mp.ldexp(1, limits.maxexp)
    value, exact = (max(-end, min(end, mp.mpf(number))) for number in (value, exact))
    exponent = max(mp.frexp(exact)[1] - 1, limits.minexp) if exact else limits.minexp
    return float(mp.ldexp(abs(value - exact), limits.nmant - exponent))


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
@pytest.mark.parametrize("name", EXACT)
def test_each_is_within_one_unit_in_the_last_place(name, dtype):
    with np.errstate(all="ignore"):
        columns = np.array(arguments(name, dtype), dtype)
    columns = columns[:, (np.isfinite(columns) & (columns != 0)).all(axis=0)]
    worst = (0, None)
    with mp.workprec(150):
        for value, *point in zip(compiled(name, dtype)(*columns).tolist(), *columns.tolist(), strict=True):
            exact = EXACT[name](*map(mp.mpf, point))
            assert math.isnan(value) == (mp.im(exact) != 0), point
            if not math.isnan(value):
                worst = max(worst, (error(value, mp.re(exact), np.finfo(dtype)), point), key=lambda pair: pair[0])
    print(f"\n{name} {dtype.__name__}: {worst[0]:.3f} at {worst[1]}")
    assert worst[0] < 1, worst


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
@pytest.mark.parametrize("name", EXACT)
def test_zeros_infinities_and_nan_are_those_of_numpy(name, dtype):
    theirs = getattr(np, "power" if name == "pow" else name.replace("a", "arc", 1) if name[0] == "a" else name)
    columns = np.array(np.meshgrid(*[EDGES] * theirs.nin), dtype)
    with np.errstate(all="ignore"):
        ours, expected = compiled(name, dtype)(*columns), theirs(*columns)
    np.testing.assert_allclose(ours, expected, rtol=4 * np.finfo(dtype).eps)
    assert (np.signbit(ours) == np.signbit(expected))[~np.isnan(expected)].all()


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
def test_none_leaves_its_range(dtype):
    steps = np.arange(-20_000, 20_001)
    near = np.concatenate([k * math.pi / 2 + steps * step for k in range(5) for step in (1e-12, 1e-8)]).astype(dtype)
    large = np.linspace(-50, 50, 100_001, dtype=dtype)
    for name, points in ("sin", near), ("cos", near), ("tanh", large):
        assert np.abs(compiled(name, dtype)(points)).max() == 1
    assert compiled("cosh", dtype)(near).min() == 1 and compiled("expm1", dtype)(large).min() == -1
    assert compiled("atan", dtype)(np.exp(large)).max() == dtype(math.pi / 2)


def test_exact_results_are_exact():
    whole = np.arange(23.0)
    assert np.array_equal(compiled("log10", np.float64)([float(10**k) for k in range(23)]), whole)
    powers = np.arange(-1074, 1024)
    assert np.array_equal(compiled("exp2", np.float64)(powers), np.ldexp(1.0, powers))
    assert np.array_equal(compiled("log2", np.float64)(np.ldexp(1.0, powers)), powers)
    power = compiled("pow", np.float64)
    for exponent in range(8):
        assert power(np.arange(-99, 100), exponent).tolist() == [base**exponent for base in range(-99, 100)]
    assert np.array_equal(power(whole**2, 0.5), whole)
    assert np.array_equal(compiled("cbrt", np.float64)(-(whole**3)), -whole)
    assert np.array_equal(compiled("hypot", np.float64)(3 * whole, 4 * whole), 5 * whole)


def test_the_coefficients_are_those_that_the_script_prints():
    printed = subprocess.check_output([sys.executable, ROOT / "crates/jit/coefficients.py"], text=True)
    assert printed == (ROOT / "crates/jit/src/math/coefficients.rs").read_text()
