"""Walks SymPy expressions into a builder. `reading.rs` does the walking."""

import gc
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, TypeAlias

from sympy import Add, Mul, Pow, S

from ._native import Reading, post_order

# SymPy has no type annotations to speak of.
Expression: TypeAlias = Any


@contextmanager
def collector_paused() -> Iterator[None]:
    """Reading and writing make many objects and no cycles. Each full collection would walk all of SymPy's in vain."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def pieces(piecewise: Expression) -> list[Expression]:
    """Each value followed by its condition, and last the value where none holds, which may be `nan`."""
    flat = [item for pair in piecewise.args for item in pair.args]
    return flat[:-1] if flat[-1] is S.true else [*flat, S.NaN]


def subexpressions(roots: Iterable[Expression]) -> list[Expression]:
    """Each object within the roots, once, and after its arguments."""
    return [part for part, _ in post_order(roots, lambda part: getattr(part, "args", ()))]


class Reader(Reading, ABC):
    """Knows sums, products and powers. A subclass says what everything else is."""

    @abstractmethod
    def operands(self, expression: Expression) -> Sequence[Expression]:
        """What must be read before the expression."""

    @abstractmethod
    def build(self, expression: Expression, operands: list[int]) -> int:
        """The value of the expression, given those of its operands."""

    def arithmetic(self, expression: Expression, operands: list[int]) -> int:
        """An `Add`, a `Mul` or a `Pow`, with subtractions and divisions where SymPy has factors and powers of -1."""
        if type(expression) is Add:
            return self.sum(operands)
        if type(expression) is Mul:
            return self.product(expression, operands)
        assert type(expression) is Pow
        exponent, builder = expression.exp, self.builder
        if exponent is S.NegativeOne:
            return self.reciprocal(operands[0])
        if exponent.is_Rational and exponent.p < 0:
            return self.reciprocal(builder.combine("**", [operands[0], self.read(-exponent)]))
        return builder.combine("**", operands)

    def first_that_holds(self, pairs: list[int], otherwise: int) -> int:
        """A `Piecewise`, given each value followed by its condition."""
        for place in reversed(range(0, len(pairs), 2)):
            otherwise = self.builder.choose(pairs[place + 1], pairs[place], otherwise)
        return otherwise
