"""`cse`, with the arguments and the results of SymPy's."""

import builtins
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any, Literal

from sympy import Basic, MatrixBase, NDimArray, Tuple, numbered_symbols, sympify
from sympy.matrices.sparse import SparseRepMatrix
from sympy.simplify.cse_main import basic_optimizations, postprocess_for_cse, preprocess_for_cse

from ._native import DEFAULT_EFFORT, Effort
from ._opaque import OpaqueReader
from ._options import FORMULAS, Algebra
from ._reader import Expression, collector_paused
from ._terms import KNOWN_FUNCTIONS
from ._writer import Writer

Rewrite = Callable[[Expression], Expression]


def _mapped(item: Any, rewrite: Rewrite) -> Any:
    """The same containers, with each expression in them rewritten. Anything else is left as it is."""
    if isinstance(item, SparseRepMatrix):
        return type(item)(*item.shape, {place: rewrite(entry) for place, entry in item.todok().items()})
    if isinstance(item, MatrixBase):
        return type(item)(*item.shape, [rewrite(entry) for entry in item.flat()])
    if isinstance(item, NDimArray):
        return item.applyfunc(rewrite)
    if type(item) in (list, tuple, set):
        return type(item)(_mapped(entry, rewrite) for entry in item)
    if isinstance(item, Tuple) or isinstance(item, tuple) and hasattr(item, "_fields"):
        return type(item)(*(_mapped(entry, rewrite) for entry in item))
    if isinstance(item, dict):
        return {key: _mapped(entry, rewrite) for key, entry in item.items()}
    return rewrite(item) if isinstance(item, Basic) else item


@collector_paused()
def cse(
    exprs: Any,
    symbols: Iterable[Any] | None = None,
    optimizations: Literal["basic"] | Iterable[tuple[Rewrite | None, Rewrite | None]] | None = None,
    postprocess: Callable[[list[tuple[Any, Any]], Any], Any] | None = None,
    order: Literal["canonical", "none"] = "canonical",
    ignore: Iterable[Any] = (),
    list: bool = True,
    *,
    level: int = 2,
    effort: int = DEFAULT_EFFORT,
    seed: int = 0,
    jobs: int | None = None,
    speculate: bool = False,
    algebra: Algebra = "stable",
) -> Any:
    """Returns `(replacements, reduced_exprs)` as `sympy.cse` does, with fewer operations.

    `level` 1 shares equal subexpressions, 2 adds algebra, and 3 adds a search that `effort`, `seed` and `jobs`
    control. The other arguments are SymPy's; the result is canonical and repeatable for either `order`.

    The result is as accurate in floating point as the input. `algebra="exact"` gives that up for fewer operations.

    Only what cannot fail, or is computed anyway, is lifted out of a `Piecewise`. With `speculate` the rest is too, so a
    temporary may divide by zero where no result needs it. That is harmless in C or NumPy, which give an infinity.

    >>> from sympy.abc import a, b, c, d
    >>> cse(a*c + a*d + b*c + b*d)
    ([], [(a + b)*(c + d)])
    """
    if not list:
        options = symbols, optimizations, postprocess, order, ignore
        searched = partial(cse, level=level, effort=effort, seed=seed, jobs=jobs, speculate=speculate, algebra=algebra)
        return _same_type(exprs, lambda items: searched(items, *options))
    if isinstance(exprs, int | float | str):
        exprs = sympify(exprs)
    items = [exprs] if isinstance(exprs, Basic | MatrixBase) else [*exprs]
    passes = basic_optimizations if optimizations == "basic" else [*(optimizations or ())]

    roots: builtins.list[Expression] = []

    def collect(expression: Expression) -> Expression:
        roots.append(preprocess_for_cse(expression, passes))
        return expression

    _mapped(items, collect)
    reader = OpaqueReader(roots, speculate, algebra == "stable")
    for index, root in enumerate(roots):
        reader.builder.output(index, reader.read(root))
    search = Effort(level, algebra, "operations", "double", effort, seed, jobs).for_complex([*KNOWN_FUNCTIONS])
    nodes = reader.builder.finish(FORMULAS).optimize(search, None, False).nodes()
    writer = Writer(reader, iter(numbered_symbols() if symbols is None else symbols), set(ignore))
    written = iter(writer.write(nodes))
    replacements = [(symbol, postprocess_for_cse(value, passes)) for symbol, value in writer.replacements]
    reduced = _mapped(items, lambda _: postprocess_for_cse(next(written), passes))
    return (replacements, reduced) if postprocess is None else postprocess(replacements, reduced)


def _same_type(exprs: Any, reduce: Callable[[list[Any]], Any]) -> tuple[Any, Any]:
    """What `list=False` means: the reduced expressions have the type of the input."""
    if isinstance(exprs, dict):
        replacements, reduced = reduce(list(exprs.values()))
        return replacements, dict(zip(exprs, reduced, strict=True))
    if type(exprs) in (list, tuple, set):
        replacements, reduced = reduce(list(exprs))
        return replacements, type(exprs)(reduced)
    replacements, (reduced,) = reduce([sympify(exprs) if isinstance(exprs, int | float | str) else exprs])
    return replacements, repr(reduced) if isinstance(exprs, str) else reduced
