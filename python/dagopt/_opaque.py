"""Reads any SymPy expression as arithmetic on things that the optimizer knows nothing about.

Symbols may be complex, and the optimizer is told so. The functions that have no identities among complex numbers, such
as `log`, are opaque to it.
"""

from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import cached_property, partial

import sympy
from sympy import Add, And, Basic, Expr, Float, Id, Integer, Lambda, Mul, Not, Or, Piecewise, Pow, Rational, S
from sympy.core.function import Application
from sympy.core.relational import Relational

from ._guards import Guards, Skeleton
from ._reader import Expression, Reader, pieces
from ._terms import KNOWN_KINDS, Coefficient

MATRIX_OPERATIONS = (
    sympy.MatAdd,
    sympy.MatMul,
    sympy.MatPow,
    sympy.Inverse,
    sympy.Transpose,
    sympy.HadamardProduct,
    sympy.Trace,
    sympy.Determinant,
)
# Longer numbers and higher powers are not worth the optimizer's time.
LONGEST_NUMBER_BITS = 4000
HIGHEST_POWER = 1 << 20
# A longer sum of quotients is taken for a mean only if it is linear or has declared integers. Otherwise it is worth
# factoring.
SHORT_SUM = 4
# A term of a mean has at most a number, a symbol and a divisor.
MEAN_FACTORS = 3
DOUBLE_BITS = 53


class OpaqueReader(Reader):
    def __init__(self, roots: Sequence[Expression], speculates: bool, is_stable: bool) -> None:
        """With `speculates`, a `Piecewise` is read as choices, and any of its parts may get a temporary."""
        self.takes_sums = False
        self._roots, self._speculates = roots, speculates
        self._is_stable = is_stable
        # The written sums of two values, each as the set of those of them that are not rational numbers.
        self.pairs: set[frozenset[Expression]] = set()
        # The sizes of the written numbers that are exact, and of the floats that were read as numbers.
        self._rationals: set[Fraction] = set()
        self._floats: set[Fraction] = set()
        self._guards: Guards | None = None
        self._skeletons: dict[int, Skeleton] = {}
        # What each input and each opaque function of the formulas stands for, by its number.
        self.leaves: list[Expression] = []
        self.functions: list[Callable[..., Expression]] = []
        self._leaf_values: dict[object, int] = {}
        self._function_numbers: dict[type | Skeleton, int] = {}
        # Infinities, series remainders and intervals, and whatever adds or multiplies them: x - x is not 0 there.
        self._lawless: set[int] = set()
        self._lawless_leaves: set[Expression] = set()

    def operands(self, expression: Expression) -> Sequence[Expression]:
        if not isinstance(expression, Piecewise):
            return self._plain_operands(expression)
        if not all(isinstance(pair.expr, Expr) and pair.expr.is_commutative for pair in expression.args):
            return ()
        if self._speculates:
            return pieces(expression)
        self._guards = self._guards or Guards(self._roots, self._plain_operands)
        self._skeletons[id(expression)], holes = self._guards.split(expression)
        return holes

    def _plain_operands(self, expression: Expression) -> Sequence[Expression]:
        kind, arguments = type(expression), expression.args
        if kind is Mul and not expression.is_commutative:
            scalars = [factor for factor in arguments if factor.is_commutative]
            return [Mul(*scalars), *(factor for factor in arguments if not factor.is_commutative)]
        if kind is Add or kind is Mul or kind is Pow or kind in MATRIX_OPERATIONS:
            return tuple(arguments)
        is_condition = isinstance(expression, Relational) or self._speculates and kind in (And, Or, Not)
        is_known = kind in KNOWN_KINDS and arguments[0].is_Symbol and not _is_lawless(arguments[0])
        return tuple(arguments) if is_condition or is_known or _is_ordinary_call(expression) else ()

    def build(self, expression: Expression, operands: list[int]) -> int:
        kind = type(expression)
        if not operands:
            return self._atom(expression)
        if kind is Piecewise and self._speculates:
            return self.first_that_holds(operands[:-1], operands[-1])
        if kind is Piecewise:
            return self._call(self._skeletons[id(expression)], operands)
        if kind in KNOWN_KINDS and expression.is_commutative and self._lawless.isdisjoint(operands):
            return self.builder.math(kind.__name__, operands)
        if kind is not Add and kind is not Mul and kind is not Pow:
            return self._call(kind, operands)
        if not self._lawless.isdisjoint(operands):
            return self._leaf(expression, is_lawless=True)
        if not expression.is_commutative:
            return self._call(kind, operands)
        # A float exponent makes a float of an integer base, so even `x**2.0` stays.
        if kind is Pow and (expression.exp.is_Float or _is_huge(expression.exp)):
            return self._call(Pow, operands)
        if kind is Add and self._is_stable:
            operands = self._guard_sum(expression.args, operands)
        return self.arithmetic(expression, operands)

    def _guard_sum(self, terms: Sequence[Expression], operands: list[int]) -> list[int]:
        """Notes a pair, and hides the divisions of a mean, since `(x + y)/2` overflows on integer arrays."""
        if len(terms) == 2:
            values = [term.as_coeff_Mul()[1] if term.is_Mul else term for term in terms if not term.is_Rational]
            self.pairs.add(frozenset(-value if value.is_Float and value < 0 else value for value in values))
        may_be_factored = len(terms) > SHORT_SUM and not any(map(_has_integer_symbol, terms))
        if may_be_factored and any(len(term.args) > MEAN_FACTORS for term in terms):
            return operands
        degrees = [_quotient_degree(term) for term in terms]
        if sum(map(bool, degrees)) < 2 or may_be_factored and max(degrees) > 1:
            return operands
        return [self._whole(value) if degree else value for value, degree in zip(operands, degrees, strict=True)]

    def _whole(self, value: int) -> int:
        """The same value, but the optimizer cannot look into it."""
        if (operand := self.unnegated(value)) is not None:
            return self.negation(self._call(Id, [operand]))
        return self._call(Id, [value])

    def _atom(self, expression: Expression) -> int:
        if expression.is_Rational and max(abs(expression.p), expression.q).bit_length() <= LONGEST_NUMBER_BITS:
            self._rationals.add(Fraction(abs(expression.p), expression.q))
            return self.builder.fraction(expression.p, expression.q)
        if (
            expression.is_Float
            and expression._prec == DOUBLE_BITS
            and self._is_inexact
            # A factor of 1.0 is there to make a float of its operand.
            and abs(float(expression)) != 1
            and Float(float(expression)) == expression
        ):
            self._floats.add(abs(Fraction(repr(float(expression)))))
            return self.builder.float(float(expression))
        # Any other float stays a symbol, and so keeps its digits and its precision.
        if expression.is_Float and expression.is_negative:
            return self.negation(self._leaf(-expression, is_lawless=False))
        return self._leaf(expression, _is_lawless(expression))

    @cached_property
    def _is_inexact(self) -> bool:
        """Whether no result is exact, so that none suffers if a new coefficient is a float."""
        return all(root.is_Atom or root.has(Float) for root in self._roots)

    def number(self, value: Coefficient) -> Expression:
        """A coefficient of the result, which is a float if it has come from floats."""
        if (
            self._floats
            and abs(value) not in self._rationals
            and abs(value) != 1
            and (abs(value) in self._floats or value.denominator > 1)
        ):
            return Float(float(value))
        return Integer(value) if isinstance(value, int) else Rational(value)

    def _leaf(self, expression: Expression, is_lawless: bool) -> int:
        # Before SymPy 1.13, a float equals any number of the same value.
        key = (expression, expression._prec) if expression.is_Float else expression
        if key not in self._leaf_values:
            self._leaf_values[key] = self.builder.input(len(self.leaves))
            self.leaves.append(expression)
            if is_lawless:
                self.takes_products = False
                self._lawless.add(self._leaf_values[key])
                self._lawless_leaves.add(expression)
        return self._leaf_values[key]

    def _call(self, kind: type | Skeleton, operands: list[int]) -> int:
        if kind not in self._function_numbers:
            self._function_numbers[kind] = len(self.functions)
            if isinstance(kind, type) and issubclass(kind, Relational):
                self.functions.append(partial(kind, evaluate=False))
            else:
                self.functions.append(kind)
        return self.builder.opaque(self._function_numbers[kind], operands)

    def deserves_name(self, leaf: Expression) -> bool:
        """Whether a symbol should stand for the leaf where it occurs twice."""
        is_scalar = isinstance(leaf, Expr) and bool(leaf.is_commutative) and not isinstance(leaf, Lambda)
        is_guarded = self._guards is not None and leaf in self._guards.unliftable
        return is_scalar and not (is_guarded or leaf.is_Atom or leaf.is_symbol or leaf in self._lawless_leaves)

    def names(self) -> set[str]:
        """The name of every symbol and function, bound or free."""
        kinds = [*self._function_numbers, *(self._guards.functions if self._guards else ())]
        names = {kind.__name__ for kind in kinds if isinstance(kind, type)}
        seen: dict[int, Expression] = {}
        stack = list(self.leaves)
        while stack:
            expression = stack.pop()
            if isinstance(expression, Basic) and id(expression) not in seen:
                seen[id(expression)] = expression
                # An element of a `DeferredVector` is a symbol with a name such as `x0[1]`.
                names.add(str(getattr(expression, "name", "")).partition("[")[0])
                stack += expression.args
        return names


def _is_huge(exponent: Expression) -> bool:
    return bool(exponent.is_Integer and abs(exponent.p) > HIGHEST_POWER)


def _quotient_degree(term: Expression) -> int:
    """The degree of a product of symbols that is divided by something or scaled by a float; otherwise zero."""
    degree, is_divided = 0, False
    for factor in term.args if term.is_Mul else ():
        base, exponent = factor.args if factor.is_Pow else (factor, S.One)
        if factor.is_Number or exponent.is_Integer and exponent.p < 0:
            is_divided |= not factor.is_Integer
        elif base.is_symbol and exponent.is_Integer:
            degree += exponent.p
        else:
            return 0
    return degree if is_divided else 0


def _has_integer_symbol(term: Expression) -> bool:
    """Whether a product has a symbol above the line that is declared an integer."""
    for factor in term.args if term.is_Mul else ():
        base, exponent = factor.args if factor.is_Pow else (factor, S.One)
        if base.is_symbol and base.is_integer and exponent.is_Integer and exponent.p > 0:
            return True
    return False


def _is_ordinary_call(expression: Expression) -> bool:
    """Whether it is a function of values alone, with no guard and no bound variable, and has something to optimize."""
    return (
        isinstance(expression, Application)
        and isinstance(expression, Expr)
        and not isinstance(expression, Piecewise)
        and not any("free_symbols" in vars(kind) for kind in type(expression).__mro__ if kind is not Basic)
        and all(isinstance(argument, Expr) for argument in expression.args)
        and not all(argument.is_Atom for argument in expression.args)
    )


def _is_lawless(expression: Expression) -> bool:
    if expression.is_Symbol:
        return expression.assumptions0.get("finite") is False
    is_infinite = expression in (S.Infinity, S.NegativeInfinity, S.ComplexInfinity, S.NaN)
    return bool(is_infinite or expression.is_Order or isinstance(expression, sympy.AccumBounds))
