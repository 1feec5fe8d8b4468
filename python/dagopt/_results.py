"""The `expr` of `lambdify`: the containers of the results, and the matrices among them."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import sympy
from sympy import Basic, MatrixBase, NDimArray
from sympy.matrices.sparse import SparseRepMatrix

from ._compiled import Pattern
from ._native import Error
from ._parameters import is_list
from ._reader import Expression

# A matrix of more entries than this is computed without its zeros, if those are at least three quarters of it.
SMALL_MATRIX = 1000
SPARSE_SHARE = 0.25


def nest_of(item: Any, leaves: list[Expression]) -> Any:
    """The same containers with `None` for each expression or matrix, which is added to `leaves`.

    Raises `Error` for what only SymPy can read: code as text, a key that must be computed, or an array of no axes.
    """
    if isinstance(item, str) or isinstance(item, Mapping) and any(isinstance(key, Basic) for key in item):
        raise Error(f"`{item}` is no expression, and no container of expressions")
    if isinstance(item, Mapping):
        return {key: nest_of(inner, leaves) for key, inner in item.items()}
    if isinstance(item, np.ndarray):
        item = sympy.Array(item.tolist())
    if isinstance(item, NDimArray) and not item.rank():
        raise Error("an array has no axes")
    if isinstance(item, sympy.Tuple) or is_list(item) and not isinstance(item, Basic | MatrixBase | NDimArray):
        inner = [nest_of(inner, leaves) for inner in item]
        return tuple(inner) if isinstance(item, tuple | sympy.Tuple) else inner
    try:
        leaves.append(item if isinstance(item, MatrixBase | NDimArray) else sympy.sympify(item, strict=True))
    except sympy.SympifyError as error:
        raise Error(f"`{item}` is no expression") from error
    return None


def filled(nest: Any, values: Iterator[Any]) -> Any:
    if isinstance(nest, dict):
        return {key: filled(inner, values) for key, inner in nest.items()}
    return next(values) if nest is None else type(nest)([filled(inner, values) for inner in nest])


def is_explicit(item: Any) -> bool:
    return isinstance(item, MatrixBase | NDimArray)


def entries(item: Expression) -> Iterable[Expression]:
    """All that is not zero."""
    if isinstance(item, MatrixBase):
        return list(item.todok().values())
    return sympy.flatten(item.tolist()) if isinstance(item, NDimArray) else [item]


def mapped(item: Expression, rewrite: Callable[[Expression], Expression]) -> Expression:
    """The same expression, matrix or array, with each entry that is not zero rewritten."""
    if isinstance(item, MatrixBase):
        return type(item).from_dok(*item.shape, {place: rewrite(entry) for place, entry in item.todok().items()})
    return item.applyfunc(rewrite) if isinstance(item, NDimArray) else rewrite(item)


@dataclass
class Layout:
    """The formulas of one result, and how they are put together."""

    formulas: list[Expression]
    shape: tuple[int, ...]
    pattern: Pattern | None = None


def is_mostly_zero(size: int, nonzero: int) -> bool:
    return size > max(SMALL_MATRIX, nonzero / SPARSE_SHARE)


def layout(item: Expression, has_scipy: bool) -> Layout:
    if isinstance(item, NDimArray):
        return Layout(list(entries(item)), tuple(map(int, item.shape)))
    if not isinstance(item, MatrixBase):
        return Layout([item], ())
    (rows, columns), nonzero = map(int, item.shape), item.todok()
    is_sparse = isinstance(item, SparseRepMatrix) and has_scipy
    if is_sparse or is_mostly_zero(rows * columns, len(nonzero)):
        places = sorted(nonzero)
        pattern = Pattern((rows, columns), places, "coo" if is_sparse else "dense")
        return Layout([nonzero[place] for place in places], (len(places),), pattern)
    zero = sympy.S.Zero
    return Layout([nonzero.get((i, j), zero) for i in range(rows) for j in range(columns)], (rows, columns))
