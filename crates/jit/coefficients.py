"""Prints src/math/coefficients.rs: the constants and the polynomials of the mathematical functions.

Each polynomial interpolates at Chebyshev's points, which is within a bit of the best fit. It has the least degree
that reaches the error asked of it.
"""

from collections.abc import Callable, Iterator
from itertools import count
from typing import Any, TypeAlias

import mpmath as mp

Real: TypeAlias = Any

# A polynomial may add this much to the relative error of its function: a sixtieth of a unit in the last place.
BITS = 59
# `pow` multiplies the error of a logarithm by up to 745.
PRECISE_BITS = 68
# Rounding can put a reduced argument just outside its interval.
MARGIN = 1.0001
# So many terms of each Taylor series are exact to far more bits than are asked.
TAYLOR_TERMS = 60


def pair(x: Real) -> str:
    return f"[{float(x)!r}, {float(x - float(x))!r}]"


def fit(taylor: list[Real], low: Real, high: Real, error: Real) -> str:
    """Approximates a power series between `low` and `high`. The constant term comes first."""
    for terms in count(2):
        fitted, reached = mp.chebyfit(lambda x: sum(c * x**k for k, c in enumerate(taylor)), [low, high], terms, True)
        if reached <= error:
            break
    return "&[\n" + "".join(f"    {float(coefficient)!r},\n" for coefficient in reversed(fitted)) + "]"


def odd_series(name: str, meaning: str, term: Callable[[int], Real], end: Real, leading: int, bits: int) -> str:
    """`term(k)` is the coefficient of `x**(2*k + 1)`."""
    square = (end * MARGIN) ** 2
    taylor = [term(k) for k in range(leading + 1, TAYLOR_TERMS)]
    rest = fit(taylor, 0, square, mp.mpf(2) ** -bits / square ** (leading + 1)).replace("\n", "\n    ")
    pairs = ", ".join(pair(term(k + 1)) for k in range(leading))
    fields = f"    leading: &[{pairs}],\n    rest: {rest},\n"
    return f"/// {meaning}\npub const {name}: OddSeries = OddSeries {{\n{fields}}};\n"


def items() -> Iterator[str]:
    yield "//! Printed by `coefficients.py`. A pair is a double and its rounding error.\n"
    yield '#![allow(clippy::approx_constant, reason = "the high part of a pair is such a constant")]\n'
    yield "use super::series::OddSeries;\n"
    constants = {"LN_2": mp.ln2, "LOG2_E": 1 / mp.ln2, "LOG10_E": 1 / mp.ln10, "QUARTER_PI": mp.pi / 4}
    constants["THIRD"] = 1 / mp.mpf(3)
    yield "".join(f"pub const {name}: [f64; 2] = {pair(value)};\n" for name, value in constants.items())
    first = float(mp.pi / 2)
    yield f"/// In three parts.\npub const HALF_PI: [f64; 3] = [{first!r}, {pair(mp.pi / 2 - first)[1:]};\n"

    error, end = mp.mpf(2) ** -BITS, mp.ln2 / 2 * MARGIN
    exp = fit([1 / mp.factorial(k) for k in range(3, TAYLOR_TERMS)], -end, end, error / end**2)
    yield f"/// `(exp(x) - 1 - x - x**2/2) / x**3`, for `|x| <= log(2)/2`.\npub const EXP: &[f64] = {exp};\n"
    square = (mp.pi / 4 * MARGIN) ** 2
    cos = fit([(-1) ** k / mp.factorial(2 * k) for k in range(2, TAYLOR_TERMS)], 0, square, error / square**2)
    meaning = "`(cos(x) - 1 + x**2/2) / x**4` in powers of `x**2`, for `|x| <= pi/4`."
    yield f"/// {meaning}\npub const COS: &[f64] = {cos};\n"

    def log(k: int) -> Real:
        return 1 / mp.mpf((2 * k + 1) * 4**k)

    def sin(k: int) -> Real:
        return (-1) ** k / mp.factorial(2 * k + 1)

    def atan(k: int) -> Real:
        return (-1) ** k / mp.mpf(2 * k + 1)

    def asin(k: int) -> Real:
        return mp.binomial(2 * k, k) / (4**k * (2 * k + 1))

    end = 2 * (mp.sqrt(2) - 1) / (mp.sqrt(2) + 1)
    yield odd_series("LOG", "`2*atanh(x/2)`, as far as that is `log(sqrt(2))`.", log, end, 0, BITS)
    yield odd_series("PRECISE_LOG", "The same, to more bits.", log, end, 2, PRECISE_BITS)
    yield odd_series("SIN", "`sin(x)`, for `|x| <= pi/4`.", sin, mp.pi / 4, 1, BITS)
    yield odd_series("ATAN", "`atan(x)`, for `|x| <= tan(pi/8)`.", atan, mp.tan(mp.pi / 8), 1, BITS)
    yield odd_series("ASIN", "`asin(x)`, for `|x| <= 1/2`.", asin, mp.mpf(0.5), 1, BITS)


if __name__ == "__main__":
    mp.mp.prec = 300
    print("\n".join(items()), end="")
