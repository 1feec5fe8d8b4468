"""SymPy expressions as a program for the code generators, in which everything must be a real number."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from decimal import Decimal
from functools import reduce
from typing import Any

import sympy
from mpmath.libmp import to_float
from sympy import (
    ITE,
    Add,
    And,
    Derivative,
    Heaviside,
    Idx,
    Indexed,
    MatrixBase,
    MatrixExpr,
    Mul,
    Not,
    Or,
    Piecewise,
    Pow,
    S,
    Xor,
)
from sympy.core.function import AppliedUndef
from sympy.core.relational import Relational
from sympy.logic.boolalg import BooleanAtom
from sympy.matrices.expressions.matexpr import MatrixElement

from ._casadi import CasadiReader
from ._complex import has_complex, split
from ._names import input_name, is_casadi
from ._native import Error, Meaning, Program, is_mathematical
from ._reader import Expression, Reader, pieces, subexpressions

# dagopt knows these functions by the names that SymPy gives them.
FUNCTIONS = frozenset(
    {"Abs", "Min", "Max", "sign", "floor", "ceiling", "exp", "log", "erf", "erfc", "gamma", "atan2"}
    | {"sin", "cos", "tan", "asin", "acos", "atan", "sinh", "cosh", "tanh", "asinh", "acosh", "atanh"}
    | {"Cbrt", "Sqrt", "exp2", "expm1", "hypot", "log2", "log10", "log1p"}
)
CONDITIONS = (Relational, BooleanAtom, And, Or, Not, Xor, ITE, Heaviside)
DOUBLE_BITS = 53
# What dagopt has no operator for, by others. Every argument is real.
DEFINITIONS: dict[type, Callable[..., Expression]] = {
    sympy.sec: lambda x: 1 / sympy.cos(x),
    sympy.csc: lambda x: 1 / sympy.sin(x),
    sympy.cot: lambda x: 1 / sympy.tan(x, evaluate=False),
    sympy.sech: lambda x: 1 / sympy.cosh(x),
    sympy.csch: lambda x: 1 / sympy.sinh(x),
    sympy.coth: lambda x: 1 / sympy.tanh(x),
    sympy.asec: lambda x: sympy.acos(1 / x, evaluate=False),
    sympy.acsc: lambda x: sympy.asin(1 / x, evaluate=False),
    sympy.acot: lambda x: Piecewise((sympy.pi / 2, sympy.Eq(x, 0)), (sympy.atan(1 / x, evaluate=False), True)),
    sympy.sinc: lambda x: Piecewise((1, sympy.Eq(x, 0)), (sympy.sin(x) / x, True)),
    sympy.re: lambda x: x,
    sympy.conjugate: lambda x: x,
    sympy.im: lambda _: S.Zero,
}


class ModelReader(Reader):
    def __init__(self, inputs: set[Expression]) -> None:
        """`inputs` are the calls and derivatives that stand for numbers, such as `q(t)`."""
        self._inputs = inputs
        self._owners: dict[str, Expression] = {}

    def is_input(self, expression: Expression) -> bool:
        is_call = isinstance(expression, AppliedUndef | Derivative)
        return bool(expression in self._inputs if is_call else expression.is_Symbol and expression.is_commutative)

    def input(self, leaf: Expression) -> int:
        return self.builder.variable(self._name(leaf))

    def operands(self, expression: Expression) -> Sequence[Expression]:
        if type(expression) in (Add, Mul, Pow, sympy.Mod):
            return tuple(expression.args)
        if _is_number(expression) or self.is_input(expression):
            return ()
        if type(expression) in DEFINITIONS:
            return [DEFINITIONS[type(expression)](*expression.args)]
        if isinstance(expression, Indexed | MatrixElement):
            return _indices(expression)
        if isinstance(expression, Idx):
            return [expression.label]
        if isinstance(expression, Piecewise):
            if expression.args[-1].cond is not S.true:
                raise Error("a `Piecewise` needs a value where no condition holds; end it with `(value, True)`")
            return pieces(expression)
        if isinstance(expression, CONDITIONS):
            return tuple(expression.args)
        is_function = isinstance(expression, AppliedUndef) or type(expression).__name__ in FUNCTIONS
        if is_function or isinstance(expression, sympy.UnevaluatedExpr):
            return tuple(expression.args)
        what = expression if expression.is_Atom else type(expression).__name__
        raise Error(f"generated code cannot have `{what}`; replace it with a symbol, or use `dagopt.cse`")

    def build(self, expression: Expression, operands: list[int]) -> int:
        builder, function = self.builder, type(expression).__name__
        if _is_number(expression):
            return self._number(expression)
        if type(expression) is Pow and expression.exp is sympy.S.Half:
            return builder.math("sqrt", operands[:1])
        if type(expression) is Pow and expression.exp == -sympy.S.Half:
            return self.reciprocal(builder.math("sqrt", operands[:1]))
        if type(expression) in (Add, Mul, Pow):
            return self.arithmetic(expression, operands)
        if self.is_input(expression):
            return self.input(expression)
        if isinstance(expression, sympy.Mod):
            # The remainder of dagopt has the sign of the dividend, and SymPy's that of the divisor.
            rest, zero = builder.combine("%", operands), self.read(S.Zero)
            is_opposite = builder.combine("<", [builder.combine("*", [rest, builder.math("sign", operands[1:])]), zero])
            return builder.choose(is_opposite, builder.combine("+", [rest, operands[1]]), rest)
        if isinstance(expression, sympy.UnevaluatedExpr):
            return self.kept(operands[0])
        if isinstance(expression, Idx) or type(expression) in DEFINITIONS:
            return operands[0]
        if isinstance(expression, Piecewise):
            return self.first_that_holds(operands[:-1], operands[-1])
        if isinstance(expression, CONDITIONS):
            return self._condition(expression, operands)
        if isinstance(expression, Indexed | MatrixElement):
            return builder.load(self._name(expression.args[0], len(operands)), operands)
        if isinstance(expression, AppliedUndef):
            if is_mathematical(function, len(operands)):
                raise Error(f"the undefined function `{function}` has the name of a mathematical one; rename it")
            return builder.call(function, operands)
        if function in ("Min", "Max"):
            return reduce(lambda left, right: builder.math(function, [left, right]), operands)
        return builder.math(function.lower() if function in ("Cbrt", "Sqrt") else function, operands)

    def _number(self, number: Expression) -> int:
        if number.is_Rational:
            return self.builder.fraction(number.p, number.q)
        if number.is_Float and number._prec > DOUBLE_BITS:
            # It stands for the decimals that SymPy shows of it.
            return self.builder.fraction(*Decimal(str(number)).as_integer_ratio())
        return self.builder.float(to_float(number._mpf_) if number.is_Float else float(number))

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

    def _name(self, owner: Expression, rank: int = 0) -> str:
        if isinstance(owner, MatrixExpr) and not isinstance(owner, sympy.MatrixSymbol):
            raise Error(f"generated code cannot have an element of `{type(owner).__name__}`; call `doit()` first")
        name, shape = input_name(owner), getattr(owner, "shape", None) if rank else None
        if name not in self._owners and shape and len(shape) == rank and all(length.is_Integer for length in shape):
            # The largest indices give the rows of a generated function their length.
            self.builder.load(name, [self.read(length - 1) for length in shape])
        if self._owners.setdefault(name, owner) != owner:
            raise Error(f"two different symbols are both named `{name}`")
        return name


def _indices(element: Expression) -> list[Expression]:
    """An `IndexedBase` with an offset or strides lies in one dimension, as it does in SymPy's own C."""
    base, *indices = element.args
    strides, offset = getattr(base, "strides", None), getattr(base, "offset", S.Zero)
    if strides is None and offset == 0 or len(indices) == 1 and not isinstance(strides, tuple | sympy.Tuple):
        return [index + offset for index in indices] if offset != 0 else indices
    if not isinstance(strides, tuple | list | sympy.Tuple):
        if base.shape is None:
            raise Error(f"`{base}` has an offset or strides, so it needs a shape")
        strides = [
            Mul(*(base.shape[:axis] if str(strides) == "F" else base.shape[axis + 1 :])) for axis in range(len(indices))
        ]
    return [Add(offset, *(index * stride for index, stride in zip(indices, strides, strict=True)))]


def _is_number(expression: Expression) -> bool:
    return bool(expression.is_Rational or expression.is_Float or expression.is_NumberSymbol)


def _elements(value: Any) -> Iterator[tuple[tuple[int, ...], Any]]:
    """Each entry with its indices; a scalar has none."""
    if is_casadi(value) and not value.is_scalar():
        rows, columns = map(range, value.shape)
        return (((i,) if value.is_column() else (i, j), value[i, j]) for i in rows for j in columns)
    if isinstance(value, MatrixBase | MatrixExpr):
        matrix = value if isinstance(value, MatrixBase) else value.as_explicit()
        return (((i, j), matrix[i, j]) for i in range(matrix.rows) for j in range(matrix.cols))
    if isinstance(value, list | tuple | sympy.Tuple):
        return (((i, *rest), entry) for i, item in enumerate(value) for rest, entry in _elements(item))
    return iter([((), value)])


def _is_of_time(expression: Expression) -> bool:
    return isinstance(expression, AppliedUndef) and [str(argument) for argument in expression.args] == ["t"]


def _dynamic_inputs(formulas: list[Expression], listed: Iterable[Expression]) -> tuple[set[Expression], list[str]]:
    """The calls and derivatives that are inputs, and a note if some may have been meant so.

    `q(t)` is a call like any other unless it is listed, or the model has a derivative of such a call, as those of
    `sympy.physics.mechanics` do.
    """
    parts = [part for part in subexpressions(formulas) if isinstance(part, AppliedUndef | Derivative)]
    inputs = set(listed)
    if any(isinstance(part, Derivative) and _is_of_time(part.expr) for part in parts):
        inputs.update(filter(_is_of_time, parts))
    inputs.update([part for part in parts if isinstance(part, Derivative) and part.expr in inputs])
    calls = sorted({str(part) for part in parts if _is_of_time(part) and part not in inputs})
    return inputs, [f"taken as calls: {', '.join(calls)} (`inputs=` lists those that are inputs)"] if calls else []


def build_model(model: Mapping[Any, Any], meaning: Meaning, inputs: Iterable[Expression]) -> tuple[Program, list[str]]:
    """All expressions are read before any name is assigned, so each sees the values that came in."""
    entries = [
        (input_name(name), indices, entry if is_casadi(entry) else sympy.sympify(entry, strict=True))
        for name, value in model.items()
        for indices, entry in _elements(value)
    ]
    formulas = [entry for _, _, entry in entries if not is_casadi(entry)]
    if has_complex(formulas):
        pairs = [(name, indices, (entry, 0) if is_casadi(entry) else split(entry)) for name, indices, entry in entries]
        are_complex = {name for name, _, pair in pairs if pair[1] != 0}
        entries = [
            (name + suffix, indices, part)
            for name, indices, pair in pairs
            for suffix, part in zip(("_re", "_im") if name in are_complex else ("",), pair, strict=False)
        ]
    dynamic, notes = _dynamic_inputs(formulas, inputs)
    reader = ModelReader(dynamic)
    builder, casadi = reader.builder, CasadiReader(reader.builder)
    results = [
        (name, indices, (casadi if is_casadi(entry) else reader).read(entry)) for name, indices, entry in entries
    ]
    for name, indices, result in results:
        if indices:
            builder.store(name, [builder.integer(index) for index in indices], result)
        else:
            builder.assign(name, result)
    return builder.finish(meaning), notes
