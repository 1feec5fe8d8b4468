"""SymPy expressions as a program for the code generators, in which everything must be a real number."""

from collections.abc import Iterator, Mapping, Sequence
from functools import reduce
from typing import Any

import sympy
from sympy import (
    ITE,
    Add,
    And,
    Heaviside,
    Idx,
    Indexed,
    MatrixBase,
    MatrixExpr,
    MatrixSymbol,
    Mul,
    Not,
    Or,
    Piecewise,
    Pow,
    S,
    UnevaluatedExpr,
    Xor,
)
from sympy.core.function import AppliedUndef
from sympy.core.relational import Relational
from sympy.logic.boolalg import BooleanAtom
from sympy.matrices.expressions.matexpr import MatrixElement

from ._native import Builder, Error, Meaning, Program
from ._reader import Expression, Reader, pieces

# dagopt knows these functions by the names that SymPy gives them.
FUNCTIONS = frozenset(
    {"Abs", "Min", "Max", "sign", "floor", "ceiling", "exp", "log", "erf", "erfc", "gamma", "atan2"}
    | {"sin", "cos", "tan", "asin", "acos", "atan", "sinh", "cosh", "tanh", "asinh", "acosh", "atanh"}
    | {"Cbrt", "Sqrt", "exp2", "expm1", "hypot", "log2", "log10", "log1p"}
)
CONDITIONS = (Relational, BooleanAtom, And, Or, Not, Xor, ITE, Heaviside)
DOUBLE_BITS = 53


class ModelReader(Reader):
    def __init__(self, builder: Builder) -> None:
        super().__init__(builder)
        self._owners: dict[str, Expression] = {}
        self.undefined: set[str] = set()

    def operands(self, expression: Expression) -> Sequence[Expression]:
        if isinstance(expression, Indexed | MatrixElement):
            return tuple(expression.args[1:])
        if isinstance(expression, Idx):
            return [expression.label]
        if isinstance(expression, Piecewise):
            if expression.args[-1].cond is not S.true:
                raise Error("a `Piecewise` needs a value where no condition holds; end it with `(value, True)`")
            return pieces(expression)
        if isinstance(expression, CONDITIONS):
            return tuple(expression.args)
        is_function = isinstance(expression, AppliedUndef) or type(expression).__name__ in FUNCTIONS
        is_operation = is_function or type(expression) in (Add, Mul, Pow, UnevaluatedExpr)
        if is_operation or expression.is_commutative and (expression.is_Symbol or _is_number(expression)):
            return tuple(expression.args)
        what = expression if expression.is_Atom else type(expression).__name__
        raise Error(f"generated code cannot have `{what}`; replace it with a symbol, or use `dagopt.cse`")

    def build(self, expression: Expression, operands: list[int]) -> int:
        builder, function = self.builder, type(expression).__name__
        if type(expression) is Pow and expression.exp is sympy.S.Half:
            return builder.call("sqrt", operands[:1])
        if type(expression) is Pow and expression.exp == -sympy.S.Half:
            return self.reciprocal(builder.call("sqrt", operands[:1]))
        if type(expression) in (Add, Mul, Pow):
            return self.arithmetic(expression, operands)
        if isinstance(expression, UnevaluatedExpr):
            return builder.keep(operands[0])
        if isinstance(expression, Idx):
            return operands[0]
        if isinstance(expression, Piecewise):
            return self.first_that_holds(operands[:-1], operands[-1])
        if isinstance(expression, CONDITIONS):
            return self._condition(expression, operands)
        if expression.is_Symbol:
            return builder.variable(self._name(expression))
        if isinstance(expression, Indexed | MatrixElement):
            return builder.load(self._name(expression.args[0]), operands)
        if _is_number(expression):
            is_long = expression.is_Rational or expression.is_Float and expression._prec > DOUBLE_BITS
            return builder.constant(str(expression) if is_long else repr(float(expression)))
        if isinstance(expression, AppliedUndef):
            self.undefined.add(function)
        elif function in ("Min", "Max"):
            return reduce(lambda left, right: builder.call(function, [left, right]), operands)
        return builder.call(function.lower() if function in ("Cbrt", "Sqrt") else function, operands)

    def _condition(self, expression: Expression, operands: list[int]) -> int:
        """What is true is 1, and what is false is 0."""
        combine, choose, zero, one = self.builder.combine, self.builder.choose, self.read(S.Zero), self.read(S.One)
        if isinstance(expression, Relational):
            return combine(expression.rel_op, operands)
        if isinstance(expression, BooleanAtom):
            return one if expression else zero
        if isinstance(expression, Heaviside):
            sides, at_zero = [operands[0], zero], expression.args[1]
            if at_zero in (S.Zero, S.One):
                return combine(">=" if at_zero is S.One else ">", sides)
            return choose(combine("==", sides), operands[1], combine(">", sides))
        if isinstance(expression, Not):
            return combine("==", [operands[0], zero])
        pairs = zip(expression.args, operands, strict=True)
        truths = [combine("!=", [value, zero]) if argument.is_Symbol else value for argument, value in pairs]
        if isinstance(expression, And):
            return reduce(lambda a, b: choose(a, b, zero), truths)
        if isinstance(expression, Or):
            return reduce(lambda a, b: choose(a, one, b), truths)
        return combine("!=", truths) if isinstance(expression, Xor) else choose(*truths)

    def _name(self, owner: Expression) -> str:
        if isinstance(owner, MatrixExpr) and not isinstance(owner, MatrixSymbol):
            raise Error(f"generated code cannot have an element of `{type(owner).__name__}`; call `doit()` first")
        shape = getattr(owner, "shape", None)
        if owner.name not in self._owners and shape and all(length.is_Integer for length in shape):
            # The largest indices give the rows of a generated function their length.
            self.builder.load(owner.name, [self.read(length - 1) for length in shape])
        if self._owners.setdefault(owner.name, owner) != owner:
            raise Error(f"two different symbols are both named `{owner.name}`")
        return str(owner.name)


def _is_number(expression: Expression) -> bool:
    return bool(expression.is_Rational or expression.is_Float or expression.is_NumberSymbol)


def _elements(value: Any) -> Iterator[tuple[tuple[int, ...], Any]]:
    """Each entry with its indices; a scalar has none."""
    if isinstance(value, MatrixBase | MatrixExpr):
        matrix = value if isinstance(value, MatrixBase) else value.as_explicit()
        return (((i, j), matrix[i, j]) for i in range(matrix.rows) for j in range(matrix.cols))
    if isinstance(value, list | tuple | sympy.Tuple):
        return (((i, *rest), entry) for i, item in enumerate(value) for rest, entry in _elements(item))
    return iter([((), value)])


def build_model(model: Mapping[Any, Any], meaning: Meaning) -> Program:
    """All expressions are read before any name is assigned, so each sees the values that came in."""
    builder = Builder(meaning)
    reader = ModelReader(builder)
    results = [
        (str(name), indices, reader.read(sympy.sympify(entry, strict=True)))
        for name, value in model.items()
        for indices, entry in _elements(value)
    ]
    for name, indices, result in results:
        if indices:
            builder.store(name, [builder.constant(str(index)) for index in indices], result)
        else:
            builder.assign(name, result)
    program = builder.finish()
    mistaken = reader.undefined.difference(program.signature()[3])
    if mistaken:
        raise Error(f"the undefined function `{min(mistaken)}` has the name of a mathematical one; rename it")
    return program
