"""`lambdify`, with the arguments and the results of SymPy's."""

from collections.abc import Iterable, Mapping
from typing import Any

import sympy
from numpy import ndarray
from sympy import DeferredVector, Indexed, IndexedBase, MatrixBase, MatrixExpr, MatrixSymbol, NDimArray
from sympy.matrices.expressions.matexpr import MatrixElement

from ._compiled import Block, Compiled, Path, Plan
from ._complex import has_complex, split
from ._model import ModelReader
from ._names import input_name
from ._native import DEFAULT_EFFORT, Builder, Effort, Error
from ._optimize import Optimized
from ._options import FORMULAS, Algebra, Cost, Precision
from ._reader import Expression


class ArgumentReader(ModelReader):
    """Calls each input `a0`, `a1`, and so on, and remembers where among the arguments it is."""

    def __init__(self, builder: Builder, places: dict[Expression, Path]) -> None:
        super().__init__(builder, set(places))
        self._places = places
        self.used: dict[Expression, tuple[str, Path]] = {}

    def is_input(self, expression: Expression) -> bool:
        return bool(
            expression.is_Symbol or isinstance(expression, Indexed | MatrixElement) or super().is_input(expression)
        )

    def input(self, leaf: Expression) -> int:
        if leaf not in self.used:
            self.used[leaf] = f"a{len(self.used)}", self._place(leaf)
        return self.builder.variable(self.used[leaf][0])

    def _place(self, leaf: Expression) -> Path:
        if leaf in self._places:
            return self._places[leaf]
        if leaf.is_Symbol:
            # An element of a `DeferredVector` is a symbol with a name such as `x[1]`.
            name, _, index = leaf.name.rstrip("]").partition("[")
            owner, indices = DeferredVector(name), [sympy.Integer(index)] if index.isdigit() else []
        else:
            owner, *indices = leaf.args
        if owner not in self._places or not indices:
            raise Error(f"`{leaf}` is not among the arguments")
        if not all(index.is_Integer and index >= 0 for index in indices):
            raise Error(f"the indices of `{leaf}` must be whole numbers from 0")
        argument, subscripts = self._places[owner]
        return argument, [*subscripts, *map(int, indices)]


def _is_list(item: Any) -> bool:
    return isinstance(item, Iterable) and not isinstance(item, str | IndexedBase | DeferredVector | MatrixSymbol)


def _find_places(item: Any, path: Path, places: dict[Expression, Path]) -> None:
    if _is_list(item):
        for index, inner in enumerate(item):
            _find_places(inner, (path[0], [*path[1], index]), places)
    elif places.setdefault(sympy.Symbol(item) if isinstance(item, str) else item, path) != path:
        raise Error(f"`{item}` is among the arguments twice")


def _results(item: Any, formulas: list[Expression], may_be_complex: bool) -> Any:
    """The same containers with a `Block` for each expression or matrix, whose entries are added to `formulas`."""
    if isinstance(item, Mapping):
        return {key: _results(inner, formulas, may_be_complex) for key, inner in item.items()}
    item = item.as_explicit() if isinstance(item, MatrixExpr) and not isinstance(item, MatrixBase) else item
    if isinstance(item, MatrixBase | NDimArray | ndarray):
        shape, entries = tuple(map(int, item.shape)), sympy.flatten(item.tolist())
    elif _is_list(item):
        inner = [_results(inner, formulas, may_be_complex) for inner in item]
        return tuple(inner) if isinstance(item, tuple | sympy.Tuple) else inner
    else:
        shape, entries = (), [item]
    entries = [sympy.sympify(entry) for entry in entries]
    real, imaginary = zip(*map(split, entries), strict=True) if may_be_complex and entries else (entries, [])
    block = Block(len(formulas), shape, any(part != 0 for part in imaginary))
    formulas += [*real, *(imaginary if block.is_complex else [])]
    return block


def lambdify(
    args: Any,
    exprs: Any,
    *,
    level: int = 2,
    cost: Cost = "time",
    algebra: Algebra = "stable",
    precision: Precision = "double",
    threads: int | None = None,
    effort: int = DEFAULT_EFFORT,
    seed: int = 0,
) -> Compiled:
    """A compiled function that is called like the result of `sympy.lambdify`, and returns what that would.

    On large arrays it uses all cores, or at most `threads`.

    >>> from sympy.abc import x, y
    >>> lambdify([x, y], [x*y + x, x - y])(2.0, 3.0)
    [8.0, -1.0]
    """
    arguments = [list(item) if _is_list(item) else item for item in (args if _is_list(args) else [args])]
    places: dict[Expression, Path] = {}
    for index, argument in enumerate(arguments):
        _find_places(argument, (index, []), places)
    formulas: list[Expression] = []
    results = _results(exprs, formulas, False)
    if has_complex(formulas):
        formulas = []
        results = _results(exprs, formulas, True)
    builder = Builder()
    reader = ArgumentReader(builder, places)
    for index, value in enumerate([reader.read(formula) for formula in formulas]):
        builder.assign(f"r{index}", value)
    report = builder.finish(FORMULAS).optimize(
        Effort(level, algebra, cost, precision, effort, seed, None), [], 1, False
    )
    flat = report.flatten()
    by_name = dict(reader.used.values())
    paths, depths = [by_name[name] for name, _ in flat.inputs], [0] * len(arguments)
    for index, subscripts in [*places.values(), *paths]:
        depths[index] = max(depths[index], len(subscripts))
    shapes = [
        (
            max(depth, int(isinstance(item, IndexedBase | DeferredVector | MatrixSymbol | list))),
            len(item) if isinstance(item, list) else None,
        )
        for item, depth in zip(arguments, depths, strict=True)
    ]
    names = [f"_{index}" if isinstance(item, list) else input_name(item) for index, item in enumerate(arguments)]
    operations = Optimized(report, []).after.operations
    plan = Plan(flat.nodes, flat.fusable, precision, operations, names, shapes, paths, results)
    return Compiled(plan, threads)
