"""Products and sums while they grow, and the SymPy expressions that they become.

SymPy's constructors spend most of their time looking for simplifications. Polynomials in symbols have none
once like terms are merged, so those are put together directly, in SymPy's own order.
"""

from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from functools import cmp_to_key

import sympy
from sympy import Add, Basic, Mul, Pow, S, Symbol

from ._reader import Expression

KNOWN_FUNCTIONS: dict[str, Callable[..., Expression]] = {
    kind.__name__: kind for kind in (sympy.exp, sympy.sin, sympy.cos, sympy.tan, sympy.sinh, sympy.cosh, sympy.tanh)
}
KNOWN_KINDS = frozenset(KNOWN_FUNCTIONS.values())

Coefficient = int | Fraction
# Writes a coefficient.
Number = Callable[[Coefficient], Expression]

_CANONICAL = cmp_to_key(Basic.compare)


@dataclass(slots=True)
class Term:
    """A coefficient times powers. No exponent is zero."""

    coefficient: Coefficient
    powers: dict[Expression, int]
    # Whether each base is a symbol or a sum of plain terms.
    is_plain: bool = True
    # Whether it depends on a symbol that no temporary may contain.
    is_ignored: bool = False
    # How many sums and calls lie inside one another.
    depth: int = 0

    def copy(self) -> "Term":
        return Term(self.coefficient, self.powers.copy(), self.is_plain, self.is_ignored, self.depth)

    def negate(self) -> "Term":
        self.coefficient = -self.coefficient
        return self

    def invert(self) -> "Term":
        if self.coefficient == 0:
            return Term(1, {S.ComplexInfinity: 1}, is_plain=False)
        self.coefficient = 1 / Fraction(self.coefficient)
        self.powers = {base: -exponent for base, exponent in self.powers.items()}
        return self

    def times(self, other: "Term") -> "Term":
        """Uses up both terms."""
        if len(other.powers) > len(self.powers):
            return other.times(self)
        self.coefficient *= other.coefficient
        powers = self.powers
        for base, exponent in other.powers.items():
            if total := powers.pop(base, 0) + exponent:
                powers[base] = total
        self.is_plain &= other.is_plain
        self.is_ignored |= other.is_ignored
        if other.depth > self.depth:
            self.depth = other.depth
        return self

    def scaled_sum(self) -> Expression | None:
        """The sum that SymPy would multiply out, if this is a number times a sum."""
        bases = [base for base in self.powers if not base.is_Number]
        return bases[0] if len(bases) == 1 and bases[0].is_Add and self.powers[bases[0]] == 1 else None

    def _has_one_call(self) -> bool:
        """Whether it is a product of symbols and one call such as `exp(x)`, in which SymPy finds nothing to combine."""
        others = [base for base in self.powers if type(base) is not Symbol or not base.is_commutative]
        if len(others) != 1 or self.coefficient == 0:
            return False
        return type(others[0]) in KNOWN_KINDS and self.powers[others[0]] == 1 and bool(others[0].is_commutative)

    def expression(self, number: Number) -> Expression:
        coefficient, powers = self.coefficient, self.powers.items()
        is_plain = self.is_plain and coefficient != 0
        if len(powers) == 1:
            ((base, exponent),) = powers
            if coefficient == exponent == 1:
                return base
            is_plain = is_plain and not base.is_Add
        if not is_plain and not self._has_one_call():
            return Mul(number(coefficient), *(Pow(base, exponent) for base, exponent in powers))
        factors = [base if exponent == 1 else Pow(base, exponent, evaluate=False) for base, exponent in powers]
        factors.sort(key=_CANONICAL)
        if coefficient != 1:
            factors.insert(0, number(coefficient))
        return Mul._from_args(factors, True)


@dataclass(slots=True)
class Sum:
    """`sign` times the sum of the terms."""

    terms: list[Term]
    sign: int = 1

    def negate(self) -> "Sum":
        self.sign = -self.sign
        return self

    def plus(self, other: "Sum") -> "Sum":
        """Uses up both sums."""
        if len(other.terms) > len(self.terms):
            return other.plus(self)
        self.terms += other.terms if other.sign == self.sign else map(Term.negate, other.terms)
        return self

    def merged(self) -> list[Term]:
        """The terms with the sign applied, none of them like another or zero. Uses up the sum."""
        unlike: dict[frozenset[tuple[Expression, int]], Term] = {}
        for term in self.terms:
            term.coefficient *= self.sign
            first = unlike.setdefault(frozenset(term.powers.items()), term)
            if first is not term:
                first.coefficient += term.coefficient
        return [term for term in unlike.values() if term.coefficient]


def add(terms: list[Term], number: Number) -> Term:
    """Terms that are not alike, as one factor."""
    numbers: list[Expression] = []
    others: list[Expression] = []
    is_plain, is_ignored, depth = True, False, 0
    for term in terms:
        addend = term.expression(number)
        (numbers if addend.is_Number else others).append(addend)
        is_plain = is_plain and term.is_plain and not addend.is_Add
        is_ignored |= term.is_ignored
        if term.depth > depth:
            depth = term.depth
    if is_plain:
        others.sort(key=_CANONICAL)
    total = Add._from_args(numbers + others, True) if is_plain else Add(*numbers, *others)
    return Term(1, {total: 1}, is_plain, is_ignored, depth + 1)
