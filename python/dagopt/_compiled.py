"""Compiled functions, and what they are made from. The call itself is in `crates/python/src/function`."""

import math
import os
from collections import Counter
from dataclasses import dataclass
from inspect import Parameter, Signature
from keyword import iskeyword
from typing import TYPE_CHECKING, Any

from ._native import Error, Function, Report
from ._options import Precision

if TYPE_CHECKING:
    from ._optimize import Optimized

PICKLE_VERSION = 2

# Where an input is: its argument, and the subscripts within that.
Path = tuple[int, list[int]]


@dataclass(frozen=True)
class Block:
    """A result that is an array of this shape at each point, or a number. It is so many outputs from `start` on."""

    start: int
    shape: tuple[int, ...]
    # If so, its real parts are followed by its imaginary parts.
    is_complex: bool = False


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
    version: int = PICKLE_VERSION

    def __setstate__(self, state: dict[str, Any]) -> None:
        version = state.get("version", 1)
        if version == 1:
            from ._migration import from_version_1

            state = from_version_1(state)
        elif version != PICKLE_VERSION:
            raise Error(f"this compiled function was pickled in version {version} of the format; upgrade dagopt")
        self.__dict__.update(state)


def _keywords(names: list[str]) -> list[str]:
    """The name by which each argument can be given."""
    counts = Counter(names)
    return [
        name if name.isidentifier() and not iskeyword(name) and counts[name] == 1 else f"_{index}"
        for index, name in enumerate(names)
    ]


class Compiled(Function):
    """A compiled function, which `lambdify` and `Optimized.compile` return.

    Its arguments are numbers or arrays, which broadcast. Each result has their shape, after its own if it is a matrix.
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

    def low_level_callable(self) -> Any:
        """The function as a `scipy.LowLevelCallable`, which `quad`, `dblquad` and `nquad` call without Python."""
        from scipy import LowLevelCallable

        return LowLevelCallable(self._capsule())


def compile_program(optimized: "Optimized", report: Report, threads: int | None) -> Compiled:
    flat = report.flatten()
    names = list(optimized.inputs)
    arguments: list[tuple[int, int | None]] = [(0, None)] * len(names)
    results = [Block(row, ()) for row in range(len(optimized.outputs))]
    outputs = len(results)
    for name, (lengths, _, is_written) in zip(optimized.arrays, report.shapes(), strict=True):
        shape = tuple(length or 0 for length in lengths)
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
