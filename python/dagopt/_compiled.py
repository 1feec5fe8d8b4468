"""Compiled functions, and what they are made from. The call itself is in `crates/python/src/function`."""

import copy
import math
import os
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from inspect import Parameter, Signature
from keyword import iskeyword
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

import numpy as np

from ._native import Error, Function, Report
from ._options import Precision

if TYPE_CHECKING:
    from ._lambdify import StandIn
    from ._optimize import Optimized

PICKLE_VERSION = 2

# Where an input is: its argument, and the subscripts within that.
Path = tuple[int, list[int]]


class Pattern:
    """Makes a matrix from the values at some of its places, which are in order. The rest is zero."""

    def __init__(self, shape: tuple[int, ...], places: Sequence[tuple[int, ...]], form: str) -> None:
        """The form is `dense`, or SciPy's `coo` or `csr`."""
        self.shape, self.form = shape, form
        # Counted with the last index fastest.
        self.places: Any = np.ravel_multi_index(tuple(np.array(places, np.intp).reshape(-1, len(shape)).T), shape)

    @cached_property
    def _zeros(self) -> Any:
        import scipy.sparse

        kind = getattr(scipy.sparse, f"{self.form}_matrix")
        return kind((np.zeros(len(self.places)), np.divmod(self.places, self.shape[1])), self.shape)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_zeros"}

    def __call__(self, values: Any) -> Any:
        if self.form == "dense":
            matrix = np.zeros((math.prod(self.shape), *values.shape[1:]), values.dtype)
            matrix[self.places] = values
            return matrix.reshape(self.shape + values.shape[1:])
        if values.ndim > 1:
            raise ValueError("a sparse matrix is computed at one point at a time")
        # Each matrix has indices of its own, since SciPy may change them in place.
        matrix = self._zeros.copy()
        matrix.data = values
        return matrix


# What is done to a result once it is computed: nothing, calling a function, or giving a number another type.
Finish = Callable[[Any], Any] | Literal["float64", "int", "ndarray"] | None


class Returns(NamedTuple):
    """How the results of some kind of call are returned."""

    finishes: list[Finish]
    # Whether Python's floats may give a complex number where machine code gives NaN, as in `(-8.0)**(1/3)`.
    may_turn_complex: bool = False


@dataclass(frozen=True)
class Block:
    """A result that is an array of this shape at each point, or a number. It is so many outputs from `start` on."""

    start: int
    shape: tuple[int, ...]
    # If so, its real parts are followed by its imaginary parts.
    is_complex: bool = False
    pattern: Pattern | None = None


@dataclass(frozen=True)
class Plan:
    """All that a compiled function is made from, and so what is pickled."""

    # The formulas, as `function/nodes.rs` describes them, and the places of those that may be fused.
    nodes: list[tuple[Any, ...]]
    fusable: list[int]
    precision: Precision
    operations: int
    names: list[str]
    # For each argument, how many subscripts lead to a number in it, and its length if it is unpacked.
    arguments: list[tuple[int, int | None]]
    paths: list[Path]
    # A `Block`, or lists, tuples and dicts of them.
    results: Any
    # With this, each call does as it would with SymPy's function.
    stand_in: "StandIn | None" = None
    version: int = PICKLE_VERSION

    def __setstate__(self, state: dict[str, Any]) -> None:
        version = state.get("version", 1)
        if version == 1:
            from ._migration import from_version_1

            state = from_version_1(state)
        elif version != PICKLE_VERSION:
            raise Error(f"this compiled function was pickled in version {version} of the format; upgrade dagopt")
        self.__dict__.update(state)


def _flattened(results: Any) -> Iterator[Any]:
    if isinstance(results, list | tuple | dict):
        for item in results.values() if isinstance(results, dict) else results:
            yield from _flattened(item)
    else:
        yield results


def write_into(out: Any, results: Any) -> Any:
    """Does for results that have been computed what `out=` asks."""
    if isinstance(results, dict) and isinstance(out, dict):
        pairs = [(out[key], result) for key, result in results.items()]
    elif isinstance(results, list | tuple) and isinstance(out, np.ndarray | list | tuple):
        if len(out) != len(results):
            raise ValueError(f"`out` must have {len(results)} arrays, but has {len(out)}")
        pairs = [
            (out[row, ...] if isinstance(out, np.ndarray) else out[row], result) for row, result in enumerate(results)
        ]
    elif np.ma.isMaskedArray(results) and not np.ma.isMaskedArray(out):
        raise TypeError("`out` must be a masked array, or the mask would be lost")
    else:
        if np.ma.isMaskedArray(out):
            out[...] = results
        else:
            np.copyto(out, results.toarray() if hasattr(results, "toarray") else results)
        return out
    # A result may be an argument, and so part of `out`.
    for target, result in [(target, copy.deepcopy(result)) for target, result in pairs]:
        write_into(target, result)
    return out


def _keywords(names: list[str]) -> list[str]:
    """The name by which each argument can be given."""
    counts = Counter(names)
    return [
        name if name.isidentifier() and not iskeyword(name) and counts[name] == 1 else f"_{index}"
        for index, name in enumerate(names)
    ]


class Compiled(Function):
    """A compiled function, which `lambdify` and `Optimized.compile` return.

    Its arguments are numbers or arrays, which broadcast. A matrix has its own axes first.
    `out=` takes the arrays to write into: as the function would return them, or one array with a row for each.
    """

    def __new__(cls, plan: Plan, threads: int | None) -> "Compiled":
        if threads is not None and threads < 0:
            raise Error("`threads` cannot be negative")
        backend = os.environ.get("DAGOPT_BACKEND") or None
        return super().__new__(cls, plan, _keywords(plan.names), threads or None, backend)

    def __init__(self, plan: Plan, threads: int | None) -> None:
        self._plan, self._threads = plan, threads

    def __reduce__(self) -> tuple[Any, ...]:
        return Compiled, (self._plan, self._threads)

    def __repr__(self) -> str:
        return f"<dagopt.Compiled({', '.join(self._plan.names)}): {self._plan.operations} operations>"

    @property
    def __signature__(self) -> Signature:
        """SciPy's `curve_fit` counts the parameters."""
        return Signature([Parameter(name, Parameter.POSITIONAL_OR_KEYWORD) for name in _keywords(self._plan.names)])

    def _returns(self, kinds: list[int]) -> Returns | None:
        """The native call asks this once for each list of kinds of inputs. `None` leaves such calls to `_evaluate`."""
        blocks, stand_in = [*_flattened(self._plan.results)], self._plan.stand_in
        return Returns([block.pattern for block in blocks]) if stand_in is None else stand_in.returns(kinds, blocks)

    def _evaluate(self, arguments: tuple[Any, ...], named: dict[str, Any] | None) -> Any:
        """Takes the calls that machine code cannot do as SymPy would, or cannot write into `out`."""
        named = dict(named or {})
        out = None if "out" in self._plan.names[len(arguments) :] else named.pop("out", None)
        if out is not None:
            return write_into(out, self(*arguments, **named))
        assert self._plan.stand_in is not None
        return self._plan.stand_in.evaluate(self.__signature__.bind(*arguments, **named).args if named else arguments)

    def _evaluate_or(self, arguments: tuple[Any, ...], named: dict[str, Any] | None, computed: Any) -> Any:
        with suppress(ArithmeticError, TypeError), np.errstate(all="ignore"):
            return self._evaluate(arguments, named)
        return computed

    def low_level_callable(self) -> Any:
        """The function as a `scipy.LowLevelCallable`, which `quad`, `dblquad` and `nquad` call without Python."""
        from scipy import LowLevelCallable

        return LowLevelCallable(self._capsule())


def compile_program(optimized: "Optimized", report: Report, threads: int | None) -> Compiled:
    flat, packed = report.flatten(), optimized.pattern
    names = list(optimized.inputs)
    arguments: list[tuple[int, int | None]] = [(0, None)] * len(names)
    results = [Block(row, ()) for row in range(len(optimized.outputs))]
    outputs = len(results)
    for name, (lengths, _, is_written) in zip(optimized.arrays, report.shapes(), strict=True):
        shape = (len(packed[name]),) if name in packed else tuple(length or 0 for length in lengths)
        if is_written:
            results.append(Block(outputs, shape))
            outputs += math.prod(shape)
        else:
            names.append(name)
            arguments.append((len(shape), None))
    places = {name: index for index, name in enumerate(names)}
    paths = [(places[name], subscripts) for name, subscripts in flat.inputs]
    operations, returned = optimized.after.operations, results[0] if len(results) == 1 else results
    plan = Plan(flat.nodes, flat.fusable, flat.precision, operations, names, arguments, paths, returned)
    return Compiled(plan, threads)
