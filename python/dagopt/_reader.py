"""Walks SymPy expressions into a builder, once for each object and without recursion."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, TypeAlias

from sympy import Add, Mul, Pow, S

from ._native import Builder

# SymPy has no type annotations to speak of.
Expression: TypeAlias = Any


def pieces(piecewise: Expression) -> list[Expression]:
    """Each value followed by its condition, and last the value where none holds, which may be `nan`."""
    flat = [item for pair in piecewise.args for item in pair.args]
    return flat[:-1] if flat[-1] is S.true else [*flat, S.NaN]


def subexpressions(roots: Iterable[Expression]) -> Iterator[Expression]:
    """Each object within the roots, once."""
    stack, seen = list(roots), {}
    while stack:
        expression = stack.pop()
        if id(expression) not in seen:
            seen[id(expression)] = expression
            stack += expression.args
            yield expression


class Reader(ABC):
    """Knows sums, products and powers. A subclass says what everything else is."""

    def __init__(self, builder: Builder) -> None:
        self.builder = builder
        # By identity, since comparing or hashing an expression recurses. The optimizer finds the equal ones.
        self._values: dict[int, int] = {}
        self._alive: list[Expression] = []
        self._negations: dict[int, int] = {}
        self._reciprocals: dict[int, int] = {}

    @abstractmethod
    def operands(self, expression: Expression) -> Sequence[Expression]:
        """What must be read before the expression."""

    @abstractmethod
    def build(self, expression: Expression, operands: list[int]) -> int:
        """The value of the expression, given those of its operands."""

    def read(self, root: Expression) -> int:
        values = self._values
        stack: list[tuple[Expression, Sequence[Expression] | None]] = [(root, None)]
        while stack:
            expression, operands = stack.pop()
            if operands is None:
                if id(expression) in values:
                    continue
                operands = self.operands(expression)
                unread = [(operand, None) for operand in operands if id(operand) not in values]
                if unread:
                    stack.append((expression, operands))
                    stack += reversed(unread)
                    continue
            values[id(expression)] = self.build(expression, [values[id(operand)] for operand in operands])
            self._alive.append(expression)
        return values[id(root)]

    def arithmetic(self, expression: Expression, operands: list[int]) -> int:
        """An `Add`, a `Mul` or a `Pow`, with subtractions and divisions where SymPy has factors and powers of -1."""
        combine = self.builder.combine
        if type(expression) is Add:
            return self._sum(operands)
        if type(expression) is Mul:
            return self._product(operands, expression.args[0] is S.NegativeOne)
        assert type(expression) is Pow
        exponent = expression.exp
        if exponent.is_Rational and exponent.p < 0:
            power = operands[0] if exponent is S.NegativeOne else combine("**", [operands[0], self.read(-exponent)])
            return self.reciprocal(power)
        return combine("**", operands)

    def first_that_holds(self, pairs: list[int], otherwise: int) -> int:
        """A `Piecewise`, given each value followed by its condition."""
        for place in reversed(range(0, len(pairs), 2)):
            otherwise = self.builder.choose(pairs[place + 1], pairs[place], otherwise)
        return otherwise

    def reciprocal(self, divisor: int) -> int:
        value = self.builder.combine("/", [self.read(S.One), divisor])
        self._reciprocals[value] = divisor
        return value

    def negation(self, operand: int) -> int:
        value = self.builder.negate(operand)
        self._negations[value] = operand
        return value

    def kept(self, value: int) -> int:
        """The value, to be computed as it is written. No sum or product may then take its sign or divisor apart."""
        self.builder.keep(value)
        self._negations.pop(value, None)
        self._reciprocals.pop(value, None)
        return value

    def _sum(self, terms: list[int]) -> int:
        negations = self._negations
        added = [term for term in terms if term not in negations]
        subtracted = [negations[term] for term in terms if term in negations]
        if not added:
            return self.negation(self.builder.combine("+", subtracted))
        return self.builder.combine("-", [self.builder.combine("+", added), *subtracted])

    def _product(self, factors: list[int], is_negated: bool) -> int:
        combine, reciprocals = self.builder.combine, self._reciprocals
        if is_negated:
            del factors[0]
        if reciprocals.keys().isdisjoint(factors):
            value = combine("*", factors)
        else:
            above = [factor for factor in factors if factor not in reciprocals] or [self.read(S.One)]
            below = [reciprocals[factor] for factor in factors if factor in reciprocals]
            value = combine("/", [combine("*", above), combine("*", below)])
        return self.negation(value) if is_negated else value
