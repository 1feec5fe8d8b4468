"""The `args` of `lambdify`: where among the arguments of a call each symbol is."""

from collections.abc import Iterable
from typing import Any

import sympy
from sympy import DeferredVector, Derivative, Dummy, Function, Indexed, IndexedBase, MatrixSymbol, Symbol
from sympy.matrices.expressions.matexpr import MatrixElement

from ._compiled import Path
from ._names import input_name
from ._native import Error
from ._reader import Expression

ARRAYS = (IndexedBase, DeferredVector, MatrixSymbol)


def is_list(item: Any) -> bool:
    if type(item) is Symbol:
        return False
    return isinstance(item, sympy.MatrixBase) or isinstance(item, Iterable) and not isinstance(item, (str, *ARRAYS))


def _name(item: Expression) -> str | None:
    """SymPy writes code, in which all symbols of one name are one variable."""
    return str(item.name) if isinstance(item, (Symbol, *ARRAYS)) and not isinstance(item, Dummy) else None


class Parameters:
    """Raises `Error` for what SymPy could not take for a parameter either, or only by pasting its text."""

    def __init__(self, args: Any) -> None:
        if isinstance(args, set):
            raise Error("the arguments must have an order, which a set has not")
        self._places: dict[Expression, Path] = {}
        self._named: dict[str, Path] = {}
        self.has_namesakes = False
        # Whether a call such as `q(t)`, or a derivative, stands for a number.
        self.has_calls = False
        if isinstance(args, str):
            args = [name.strip() for name in args.split(",")]
        self.items = [self._add(item, (index, [])) for index, item in enumerate(args if is_list(args) else [args])]
        self.names = [f"_{index}" if type(item) is list else input_name(item) for index, item in enumerate(self.items)]

    def _add(self, item: Any, path: Path) -> Any:
        if is_list(item):
            return [self._add(inner, (path[0], [*path[1], index])) for index, inner in enumerate(item)]
        if isinstance(item, str) and item.isidentifier():
            item = Symbol(item)
        is_call = isinstance(item, Function | Derivative)
        if not (is_call or isinstance(item, ARRAYS) or getattr(item, "is_symbol", False)):
            raise Error(f"`{item}` cannot be an argument")
        if self._places.setdefault(item, path) is not path:
            raise Error(f"`{item}` is among the arguments twice")
        self.has_calls |= is_call
        if (name := _name(item)) is not None:
            self.has_namesakes |= self._named.setdefault(name, path) is not path
        return item

    def is_listed(self, expression: Expression) -> bool:
        return expression in self._places

    def _find(self, item: Expression) -> Path | None:
        name = _name(item)
        return self._places.get(item) or (None if name is None else self._named.get(name))

    def place(self, leaf: Expression) -> Path | None:
        """That of a symbol, or of an element at whole indices from 0."""
        if path := self._find(leaf):
            return path
        if isinstance(leaf, Indexed | MatrixElement):
            owner, *indices = leaf.args
        elif isinstance(leaf, Symbol):
            # An element of a `DeferredVector` is a symbol with a name such as `x[1]`.
            name, _, index = leaf.name.rstrip("]").partition("[")
            owner, indices = Symbol(name), [sympy.Integer(index)] if index.isdigit() else []
        else:
            return None
        path = self._find(owner)
        if path is None or not indices or not all(index.is_Integer and index >= 0 for index in indices):
            return None
        return path[0], [*path[1], *map(int, indices)]

    def shapes(self, paths: Iterable[Path]) -> list[tuple[int, int | None]]:
        """For each argument, how many subscripts lead to a number in it, and its length if it is unpacked."""
        depths = [int(isinstance(item, (list, *ARRAYS))) for item in self.items]
        for index, subscripts in [*self._places.values(), *paths]:
            depths[index] = max(depths[index], len(subscripts))
        lengths = [len(item) if type(item) is list else None for item in self.items]
        return list(zip(depths, lengths, strict=True))
