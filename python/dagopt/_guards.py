"""Tells what may be lifted out of a `Piecewise`: whatever cannot fail, or is computed anyway.

The rest is its skeleton, which stays as it was written. In `Piecewise((log(a + b)*c*d, a + b > 0), (0, True))` the
skeleton is `Piecewise((log(_)*_, _), (0, True))`, and `a + b`, `c*d` and `a + b > 0` fill its holes.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass

import sympy
from sympy import Add, Mul, Piecewise, Pow
from sympy.core.relational import Relational
from sympy.functions.elementary.piecewise import ExprCondPair
from sympy.logic.boolalg import BooleanAtom, BooleanFunction

from ._reader import Expression

# These have a value wherever their arguments have, and it does not overflow.
TOTAL = (
    *(Add, Mul, Relational, sympy.Abs, sympy.sign, sympy.Min, sympy.Max, sympy.Heaviside, sympy.re, sympy.im),
    *(sympy.conjugate, sympy.sin, sympy.cos, sympy.atan, sympy.atan2, sympy.tanh, sympy.asinh, sympy.erf, sympy.erfc),
)


@dataclass(frozen=True)
class Skeleton:
    """A function of parts, each of which is a skeleton, a number, or `None` for a hole."""

    function: type
    parts: "tuple[Skeleton | Expression | None, ...]"

    def __call__(self, *values: Expression) -> Expression:
        return self._filled(iter(values))

    def _filled(self, values: Iterator[Expression]) -> Expression:
        def filled(part: Skeleton | Expression | None) -> Expression:
            return part._filled(values) if isinstance(part, Skeleton) else next(values) if part is None else part

        return self.function(*map(filled, self.parts))


class Guards:
    def __init__(self, roots: Iterable[Expression], operands: Callable[[Expression], Sequence[Expression]]) -> None:
        """`operands` gives those of an expression that is neither a `Piecewise` nor left intact."""
        self._operands = operands
        # The intact expressions that may fail, and so get no temporary.
        self.unliftable: set[Expression] = set()
        self.functions: set[type] = set()
        needed: dict[int, Expression] = {}
        stack = list(roots)
        while stack:
            expression = stack.pop()
            if id(expression) not in needed:
                needed[id(expression)] = expression
                stack += [expression.args[0].cond] if isinstance(expression, Piecewise) else operands(expression)
        self._is_safe = dict.fromkeys(reversed(needed.values()), True)
        powers = [power for power in self._is_safe if type(power) is Pow and power.exp.is_Rational]
        self._divisors = {power.base for power in powers if power.exp.is_negative}
        self._radicands = {power.base for power in powers if not power.exp.is_Integer}

    def split(self, piecewise: Expression) -> tuple[Skeleton, list[Expression]]:
        """The skeleton, and what fills its holes."""
        holes: list[Expression] = []
        return self._skeleton(piecewise, piecewise.args, holes), holes

    def is_safe(self, expression: Expression) -> bool:
        if expression not in self._is_safe:
            self._is_safe[expression] = self._is_total(expression) and all(map(self.is_safe, expression.args))
        return self._is_safe[expression]

    def _is_total(self, expression: Expression) -> bool:
        if type(expression) is not Pow:
            return bool(expression.is_Atom) or isinstance(expression, TOTAL)
        base, exponent = expression.args
        return bool(
            exponent.is_Rational
            and (exponent.is_positive or base in self._divisors or base.is_Number)
            and (exponent.is_Integer or base in self._radicands or base.is_Number)
        )

    def _skeleton(self, whole: Expression, arguments: Sequence[Expression], holes: list[Expression]) -> Skeleton:
        self.functions.add(type(whole))
        return Skeleton(type(whole), tuple(self._part(argument, holes) for argument in arguments))

    def _part(self, expression: Expression, holes: list[Expression]) -> Skeleton | Expression | None:
        if isinstance(expression, BooleanAtom) or expression.is_Rational:
            return expression
        if self.is_safe(expression) and not isinstance(expression, BooleanFunction):
            holes.append(expression)
            return None
        arguments = expression.args
        if type(expression) in (Add, Mul) and expression.is_commutative:
            safe = [argument for argument in arguments if self.is_safe(argument)]
            rest = [argument for argument in arguments if not self.is_safe(argument)]
            return self._skeleton(expression, [expression.func(*safe), *rest] if safe else rest, holes)
        if isinstance(expression, Piecewise | ExprCondPair | BooleanFunction) or self._operands(expression):
            return self._skeleton(expression, arguments, holes)
        self.unliftable.add(expression)
        holes.append(expression)
        return None
