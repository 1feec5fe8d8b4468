"""Tells what machine code computes as NumPy would. All else is foreign, and is left to the code that SymPy writes."""

from collections.abc import Iterable, Sequence

import sympy
from sympy import Add, Indexed, Mul, Piecewise, Pow, S, Symbol
from sympy.codegen import cfunctions
from sympy.core import relational
from sympy.core.function import Application
from sympy.matrices.expressions.matexpr import MatrixElement

from ._complex import is_complex_symbol
from ._model import DEFINITIONS, FUNCTIONS
from ._native import post_order
from ._opaque import MATRIX_OPERATIONS
from ._parameters import Parameters
from ._reader import Expression, pieces
from ._results import entries, is_explicit

NAMED_CALLS = frozenset(getattr(sympy, name, None) or getattr(cfunctions, name) for name in FUNCTIONS)
# `im` is not always zero, since a power of Python's floats may be complex.
CALLS = (NAMED_CALLS | frozenset(DEFINITIONS)) - {sympy.im}
TESTS = frozenset({*relational.Relational.ValidRelationOperator.values(), sympy.And, sympy.Or, sympy.Not, sympy.Xor})
CHOICES = frozenset({Piecewise, sympy.ITE, sympy.Heaviside})
OPERATIONS = frozenset({Add, Mul, Pow, sympy.Mod, sympy.UnevaluatedExpr}) | CALLS | TESTS | CHOICES
# An arm of a `Piecewise` may be one of these. In a sum or a product, they would break the laws of algebra.
NOT_FINITE = frozenset(map(type, (S.Infinity, S.NegativeInfinity, S.NaN)))


def is_constant(expression: Expression) -> bool:
    is_number = isinstance(expression, sympy.Rational | sympy.Float | sympy.NumberSymbol)
    return is_number or expression is S.true or expression is S.false


class Survey:
    def __init__(self, parameters: Parameters, roots: Iterable[Expression]) -> None:
        self._parameters = parameters
        # By identity, since comparing or hashing an expression recurses.
        self.order = post_order(roots, self._operands)
        self.inputs: dict[int, Expression] = {}
        self.foreign: dict[int, Expression] = {}
        # Those that are made with `I`. They are foreign, unless all can be split into parts that are as accurate.
        self.complex: set[int] = set()
        can_split = True
        for expression, operands in self.order:
            kind = type(expression)
            if kind not in OPERATIONS or not operands:
                self._add_other(expression, operands)
            elif self.complex and not self.complex.isdisjoint(map(id, operands)):
                self.complex.add(id(expression))
                is_power = kind is Pow and expression.exp.is_Integer and expression.exp > 0
                can_split &= kind in (Add, Mul, sympy.exp) or bool(is_power)
            elif kind is sympy.log and len(operands) > 1:
                self.foreign[id(expression)] = expression
        if self.complex and (self.foreign or not can_split or any(map(_misleads_splitting, self.inputs.values()))):
            self.foreign.update((id(part), part) for part, _ in self.order if id(part) in self.complex)

    def _add_other(self, expression: Expression, operands: Sequence[Expression]) -> None:
        if is_constant(expression):
            return
        if self.is_input(expression):
            self.inputs[id(expression)] = expression
        elif expression is S.ImaginaryUnit:
            self.complex.add(id(expression))
        elif not is_explicit(expression):
            self.foreign[id(expression)] = expression

    def is_input(self, expression: Expression) -> bool:
        if isinstance(expression, Indexed | MatrixElement):
            return self._parameters.place(expression) is not None
        return isinstance(expression, Symbol) or self._parameters.is_listed(expression)

    def _operands(self, expression: Expression) -> Sequence[Expression]:
        """Those that can be computed apart from it."""
        kind = type(expression)
        if kind is Symbol or kind is sympy.Float:
            return ()
        if kind is Pow:
            return tuple(expression.args)
        if is_explicit(expression):
            return list(entries(expression))
        if expression.is_Atom or self._parameters.has_calls and self._parameters.is_listed(expression):
            return ()
        if kind is Piecewise:
            return [piece for piece in pieces(expression) if type(piece) not in NOT_FINITE]
        if kind in OPERATIONS or kind in MATRIX_OPERATIONS or _takes_values(expression):
            return tuple(expression.args)
        is_computed = kind is MatrixElement and not isinstance(expression.parent, sympy.MatrixSymbol)
        return [expression.parent] if is_computed else ()


def _misleads_splitting(leaf: Expression) -> bool:
    """SymPy's code ignores what is assumed of a symbol, while `cos(pi*n)` would become `(-1)**n`."""
    return is_complex_symbol(leaf) or bool(leaf.is_integer)


def _takes_values(expression: Expression) -> bool:
    """Whether it is a function that binds no variable."""
    binds = any("free_symbols" in vars(kind) for kind in type(expression).__mro__ if kind is not sympy.Basic)
    is_function = isinstance(expression, Application) or type(expression).__name__ == "MatrixSolve"
    return (
        is_function and not binds and all(isinstance(part, sympy.Expr) or is_explicit(part) for part in expression.args)
    )
