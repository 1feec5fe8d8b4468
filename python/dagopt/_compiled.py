"""Compiled functions: their C, and how arguments reach it and results come back."""

import ctypes
import math
import os
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from importlib.resources import files
from itertools import product
from keyword import iskeyword
from typing import TYPE_CHECKING, Any

import numpy as np

from ._native import Error, Kernel
from ._options import Precision
from ._toolchain import load

if TYPE_CHECKING:
    from ._optimize import Optimized

# A thread is worth starting for about this many operations.
THREAD_OPERATIONS = 4_000_000
# What copying an input or an output counts for.
ROW_OPERATIONS = 8
# So many arrays of results are remembered, up to this size each. A loop holds one result while it asks for the next.
SPARES = 2
SPARE_BYTES = 64 << 20

# Where an input is: its argument, and the subscripts within that.
Path = tuple[int, list[int]]


@dataclass(frozen=True)
class Block:
    """A result that is an array of this shape at each point, or a number. It is so many outputs from `start` on."""

    start: int
    shape: tuple[int, ...]
    # If so, its real parts are followed by its imaginary parts.
    is_complex: bool = False

    @property
    def size(self) -> int:
        return math.prod(self.shape)


@dataclass(frozen=True)
class Plan:
    """All that a compiled function is made from, and so what is pickled."""

    source: str
    fuses: bool
    precision: Precision
    operations: int
    names: list[str]
    # For each argument, how many subscripts lead to a number in it, and its length if it is unpacked.
    arguments: list[tuple[int, int | None]]
    paths: list[Path]
    outputs: int
    # A `Block`, or lists, tuples and dicts of them.
    results: Any


def blocks(results: Any) -> Iterator[Any]:
    if isinstance(results, list | tuple | dict):
        for item in results.values() if isinstance(results, dict) else results:
            yield from blocks(item)
    else:
        yield results


def _shaped(results: Any, rows: Any) -> Any:
    """The results, taken from a list of numbers or an array with one row for each output."""
    if isinstance(results, dict):
        return {key: _shaped(item, rows) for key, item in results.items()}
    if not isinstance(results, Block):
        return type(results)([_shaped(item, rows) for item in results])
    start, size = results.start, results.size
    if not results.shape:
        return rows[start] + 1j * rows[start + 1] if results.is_complex else rows[start]
    values = np.asarray(rows[start : start + size])
    values = values + 1j * np.asarray(rows[start + size : start + 2 * size]) if results.is_complex else values
    return values.reshape(results.shape + values.shape[1:])


def _address(array: Any) -> int:
    return int(array.__array_interface__["data"][0])


class Compiled:
    """A compiled function, which `lambdify` and `Optimized.compile` return.

    Its arguments are numbers or arrays, which broadcast. Each result has their shape, after its own if it is a matrix.
    `out=` takes the arrays to write into: as the function would return them, or one array with a row for each.
    """

    def __init__(self, plan: Plan, threads: int | None) -> None:
        self._plan, self._threads = plan, threads
        self._dtype = np.dtype(np.float32 if plan.precision == "single" else np.float64)
        library = load(plan.source, plan.fuses)
        one, many = (ctypes.cast(function, ctypes.c_void_p).value or 0 for function in (library.one, library.many))
        self._kernel = Kernel(one, many, plan.arguments, plan.paths, plan.outputs)
        self._spares: list[Any] = []
        self._at_point = self._kernel.at_point
        self._is_flat = type(plan.results) is list and plan.results == [Block(row, ()) for row in range(plan.outputs)]

    @property
    def source(self) -> str:
        """The C that was compiled."""
        return self._plan.source

    def __reduce__(self) -> tuple[Any, ...]:
        return Compiled, (self._plan, self._threads)

    def __repr__(self) -> str:
        return f"<dagopt.Compiled({', '.join(self._plan.names)}): {self._plan.operations} operations>"

    @property
    def __signature__(self) -> Any:
        """SciPy's `curve_fit` counts the parameters."""
        from inspect import Parameter, Signature

        names = [
            name if name.isidentifier() and not iskeyword(name) and self._plan.names.count(name) == 1 else f"_{index}"
            for index, name in enumerate(self._plan.names)
        ]
        return Signature([Parameter(name, Parameter.POSITIONAL_OR_KEYWORD) for name in names])

    def __call__(self, *arguments: Any, out: Any = None, **named: Any) -> Any:
        if named:
            arguments = self.__signature__.bind(*arguments, **named).args
        if out is None and (values := self._at_point(arguments)) is not None:
            return values if self._is_flat else _shaped(self._plan.results, values)
        return self._at_points(arguments, out)

    def _inputs(self, arguments: Sequence[Any]) -> tuple[list[Any], tuple[int, ...]]:
        """An array for each input, and the shape to which all arguments broadcast."""
        plan, inputs = self._plan, []
        if len(arguments) != len(plan.arguments):
            raise TypeError(f"the function takes {len(plan.arguments)} arguments, but was given {len(arguments)}")
        shapes = set()
        for name, argument, (depth, length) in zip(plan.names, arguments, plan.arguments, strict=True):
            if length is not None and len(argument) != length:
                raise ValueError(f"`{name}` must have {length} items, but has {len(argument)}")
            # An argument that no result depends on still has a say in the shape.
            if not depth:
                shapes.add(argument.shape if type(argument) is np.ndarray else np.shape(argument))
        for index, subscripts in plan.paths:
            value = arguments[index]
            value = np.asarray(value) if isinstance(value, np.matrix) else value
            for subscript in subscripts:
                value = value[subscript]
            if type(value) is not np.ndarray or value.dtype != self._dtype:
                if np.iscomplexobj(value) or value is None:
                    raise TypeError(f"`{plan.names[index]}` must be real")
                value = np.asarray(value, self._dtype)
            shapes.add(value.shape)
            inputs.append(value)
        return inputs, shapes.pop() if len(shapes) == 1 else np.broadcast_shapes(*shapes)

    def _at_points(self, arguments: Sequence[Any], out: Any) -> Any:
        plan = self._plan
        inputs, shape = self._inputs(arguments)
        count = math.prod(shape)
        table: list[int] = []
        for index, value in enumerate(inputs):
            if value.size != 1 and (value.shape != shape or value.ndim != 1):
                value = inputs[index] = np.broadcast_to(value, shape).reshape(count)
            table += _address(value), value.strides[0] if value.size != 1 else 0
        targets = [] if out is None else self._targets(out, shape)
        is_direct = (
            out is not None
            and all(self._can_write(target, inputs) for _, target in targets)
            and not any(block.is_complex for block, _ in targets)
        )
        rows = None if is_direct else self._memory(plan.outputs * count).reshape(plan.outputs, *shape)
        size = self._dtype.itemsize
        for block, target in targets if is_direct else [(Block(0, (plan.outputs,)), rows)]:
            start = _address(target)
            for row in range(block.size):
                table += start + row * count * size, size
        work = count * (plan.operations + ROW_OPERATIONS * (len(inputs) + plan.outputs))
        self._kernel.at_points(count, table, min(self._threads or _cores(), 1 + work // THREAD_OPERATIONS))
        if out is None:
            assert rows is not None
            return list(rows) if self._is_flat else _shaped(plan.results, rows)
        for block, target in [] if is_direct else targets:
            np.copyto(target, _shaped(block, rows))
        return out

    def _memory(self, size: int) -> Any:
        """Fresh pages take longer to touch than most formulas take, so memory that no result holds on to is reused."""
        # Only one thread can take the list, and so no two take the same array.
        spares = [*self.__dict__.pop("_spares", ()), np.empty(0)]
        # Each view of an array refers to it. The empty one shows how many references an array has without views.
        counts = [*map(sys.getrefcount, spares)]
        free = [
            spare for spare, count in zip(spares, counts, strict=True) if spare.size == size and count == counts[-1]
        ]
        memory = free[0] if free and size else np.empty(size, self._dtype)
        others = [spare for spare in spares[:-1] if spare is not memory]
        self._spares = [memory, *others][:SPARES] if memory.nbytes <= SPARE_BYTES else []
        return memory

    def _targets(self, out: Any, shape: tuple[int, ...]) -> list[tuple[Block, Any]]:
        """Each result with the array that it goes into."""
        results = list(blocks(self._plan.results))
        if self._is_flat and isinstance(out, np.ndarray):
            results, arrays = [Block(0, (self._plan.outputs,))], [out]
        elif isinstance(self._plan.results, list | tuple) and isinstance(out, np.ndarray):
            arrays = [out[index, ...] for index in range(len(out))]
        else:
            arrays = list(blocks(out))
        if len(arrays) != len(results):
            raise ValueError(f"`out` must have {len(results)} arrays, but has {len(arrays)}")
        for block, array in zip(results, arrays, strict=True):
            if not isinstance(array, np.ndarray) or array.shape != block.shape + shape:
                raise ValueError(f"`out` needs an array of shape {block.shape + shape}")
        return list(zip(results, arrays, strict=True))

    def _can_write(self, target: Any, inputs: list[Any]) -> bool:
        is_plain = target.dtype == self._dtype and target.flags.c_contiguous and target.flags.writeable
        return bool(is_plain) and not any(np.may_share_memory(target, value) for value in inputs)


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def driven(optimized: "Optimized", precision: Precision, inputs: int, outputs: int, arrays: Sequence[str] = ()) -> str:
    """The C of a batch with its driver. `arrays` says where in the buffers the program's own arrays lie."""
    if optimized.functions:
        raise Error(f"the function `{optimized.functions[0]}` is not defined, so it cannot be compiled")
    real, lanes = ("float", 8) if precision == "single" else ("double", 4)
    return (
        f"{optimized.emit('c', arrays=True, batch=True, header=True)}\n"
        f"typedef {real} real;\n#define INPUTS {inputs}\n#define OUTPUTS {outputs}\n"
        f"#define LANES {lanes}\n\n"
        "static __attribute__((noinline)) void kernel(const real *restrict in, real *restrict out)\n"
        f"{{\n    compute({', '.join(['LANES', 'in', *arrays, 'out'])});\n}}\n\n"
        + files(__package__).joinpath("_driver.c").read_text()
    )


def compile_program(
    optimized: "Optimized",
    shapes: list[tuple[list[int | None], bool, bool]],
    precision: Precision,
    is_strict: bool,
    threads: int | None,
) -> Compiled:
    names, places = list(optimized.inputs), []
    arguments: list[tuple[int, int | None]] = [(0, None)] * len(names)
    paths: list[Path] = [(index, []) for index in range(len(names))]
    results = [Block(row, ()) for row in range(len(optimized.outputs))]
    outputs = len(results)
    for name, (lengths, is_read, is_written) in zip(optimized.arrays, shapes, strict=True):
        shape = tuple(length for length in lengths if length is not None)
        if len(shape) < len(lengths) or is_read and is_written:
            raise Error(f"to be compiled, `{name}` must have constant indices, and be only read or only written")
        if is_written:
            places.append(f"out + {outputs} * LANES")
            results.append(Block(outputs, shape))
            outputs += math.prod(shape)
        else:
            places.append(f"in + {len(paths)} * LANES")
            paths += [(len(names), list(subscripts)) for subscripts in product(*map(range, shape))]
            names.append(name)
            arguments.append((len(shape), None))
    source = driven(optimized, precision, len(paths), outputs, places)
    operations, returned = optimized.after.operations, results[0] if len(results) == 1 else results
    plan = Plan(source, not is_strict, precision, operations, names, arguments, paths, outputs, returned)
    return Compiled(plan, threads)
