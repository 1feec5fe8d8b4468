"""Products and sums while they grow, and the SymPy expressions that they become.

SymPy's constructors spend most of their time looking for simplifications. Polynomials in symbols have none
once like terms are merged, so those are put together directly, in SymPy's own order.
"""

from dataclasses import dataclass
from fractions import Fraction
from functools import cmp_to_key

from sympy import Add, Basic, Integer, Mul, Pow, Rational, S

from ._reader import Expression

Coefficient = int | Fraction

_CANONICAL = cmp_to_key(Basic.compare)


@dataclass(slots=True)
class Term:
    """A coefficient times powers."""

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
        for base, exponent in other.powers.items():
            self.powers[base] = self.powers.get(base, 0) + exponent
        self.is_plain &= other.is_plain
        self.is_ignored |= other.is_ignored
        self.depth = max(self.depth, other.depth)
        return self

    def scaled_sum(self) -> Expression | None:
        """The sum that SymPy would multiply out, if this is a number times a sum."""
        bases = [base for base, exponent in self.powers.items() if exponent and not base.is_Number]
        return bases[0] if len(bases) == 1 and bases[0].is_Add and self.powers[bases[0]] == 1 else None

    def expression(self) -> Expression:
        coefficient = self.coefficient
        number = Integer(coefficient) if isinstance(coefficient, int) else Rational(coefficient)
        powers = [(base, exponent) for base, exponent in self.powers.items() if exponent]
        if not self.is_plain or coefficient == 0 or len(powers) == 1 and powers[0][0].is_Add:
            return Mul(number, *(Pow(base, exponent) for base, exponent in powers))
        factors = [base if exponent == 1 else Pow(base, exponent, evaluate=False) for base, exponent in powers]
        factors.sort(key=_CANONICAL)
        return Mul._from_args(factors if coefficient == 1 else [number, *factors], True)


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
            first = unlike.setdefault(frozenset(power for power in term.powers.items() if power[1]), term)
            if first is not term:
                first.coefficient += term.coefficient
        return [term for term in unlike.values() if term.coefficient]


def add(terms: list[Term]) -> Term:
    """Terms that are not alike, as one factor."""
    addends = [term.expression() for term in terms]
    is_plain = all(term.is_plain for term in terms) and not any(addend.is_Add for addend in addends)
    if is_plain:
        others = sorted((addend for addend in addends if not addend.is_Number), key=_CANONICAL)
        total = Add._from_args([addend for addend in addends if addend.is_Number] + others, True)
    else:
        total = Add(*addends)
    return Term(1, {total: 1}, is_plain, any(term.is_ignored for term in terms), 1 + max(term.depth for term in terms))
