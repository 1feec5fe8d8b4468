"""Complex expressions as pairs of real ones. Unlike `as_real_imag`, nothing is multiplied out."""

from collections.abc import Callable, Iterable
from functools import lru_cache, reduce

import sympy
from sympy import Abs, Add, Mul, Piecewise, Pow, S, Symbol, atan2, cos, cosh, exp, log, sin, sinh, sqrt

from ._native import Error
from ._reader import Expression, subexpressions

Pair = tuple[Expression, Expression]


def is_complex_symbol(expression: Expression) -> bool:
    """A plain symbol is a real number, unless it was made with `complex=True` or `imaginary=True`."""
    return bool(expression.is_Symbol and expression.is_complex and not expression.is_real)


def has_complex(roots: Iterable[Expression]) -> bool:
    return any(part is S.ImaginaryUnit or is_complex_symbol(part) for part in subexpressions(roots))


def _times(a: Pair, b: Pair) -> Pair:
    return a[0] * b[0] - a[1] * b[1], a[0] * b[1] + a[1] * b[0]


def _inverse(z: Pair) -> Pair:
    norm = z[0] ** 2 + z[1] ** 2
    return z[0] / norm, -z[1] / norm


def _exp(z: Pair) -> Pair:
    return exp(z[0]) * cos(z[1]), exp(z[0]) * sin(z[1])


def _log(z: Pair) -> Pair:
    return log(z[0] ** 2 + z[1] ** 2) / 2, atan2(z[1], z[0], evaluate=False)


def _sin(z: Pair) -> Pair:
    return sin(z[0]) * cosh(z[1]), cos(z[0]) * sinh(z[1])


def _cos(z: Pair) -> Pair:
    return cos(z[0]) * cosh(z[1]), -sin(z[0]) * sinh(z[1])


def _power(base: Pair, exponent: Pair) -> Pair:
    count = exponent[0]
    if exponent[1] != 0 or not count.is_Integer:
        return _exp(_times(exponent, _log(base)))
    if count < 0:
        return _inverse(_power(base, (-count, S.Zero)))
    half = _power(base, (count // 2, S.Zero)) if count > 1 else (S.One, S.Zero)
    return _times(_times(half, half), base) if count % 2 else _times(half, half)


FUNCTIONS: dict[type, Callable[[Pair], Pair]] = {
    exp: _exp,
    log: _log,
    sin: _sin,
    cos: _cos,
    sympy.tan: lambda z: _times(_sin(z), _inverse(_cos(z))),
    sinh: lambda z: (sinh(z[0]) * cos(z[1]), cosh(z[0]) * sin(z[1])),
    cosh: lambda z: (cosh(z[0]) * cos(z[1]), sinh(z[0]) * sin(z[1])),
    sympy.conjugate: lambda z: (z[0], -z[1]),
    sympy.re: lambda z: (z[0], S.Zero),
    sympy.im: lambda z: (z[1], S.Zero),
    sympy.arg: lambda z: (_log(z)[1], S.Zero),
    Abs: lambda z: (sqrt(z[0] ** 2 + z[1] ** 2), S.Zero),
}


@lru_cache(maxsize=1 << 16)
def split(expression: Expression) -> Pair:
    """The real and the imaginary part. Those of a complex symbol `z` are the symbols `z_re` and `z_im`."""
    if expression is S.ImaginaryUnit:
        return S.Zero, S.One
    if is_complex_symbol(expression):
        real, imaginary = (Symbol(f"{expression.name}_{part}", real=True) for part in ("re", "im"))
        return S.Zero if expression.is_imaginary else real, imaginary
    if isinstance(expression, Piecewise):
        pieces = [(split(piece.expr), split(piece.cond)[0]) for piece in expression.args]
        real, imaginary = (Piecewise(*((value[part], condition) for value, condition in pieces)) for part in (0, 1))
        return real, imaginary
    parts = [split(argument) for argument in expression.args]
    if all(imaginary == 0 for _, imaginary in parts):
        is_same = all(part[0] == argument for part, argument in zip(parts, expression.args, strict=True))
        return expression if is_same else expression.func(*(real for real, _ in parts)), S.Zero
    if expression.is_Add:
        return Add(*(part[0] for part in parts)), Add(*(part[1] for part in parts))
    if isinstance(expression, Mul | Pow):
        return reduce(_times, parts) if expression.is_Mul else _power(*parts)
    if type(expression) not in FUNCTIONS:
        raise Error(f"generated code cannot have `{type(expression).__name__}` of a complex number")
    return FUNCTIONS[type(expression)](parts[0])
