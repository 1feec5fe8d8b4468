"""The types and the shapes that SymPy's code gives its results, for arguments of given kinds.

The kind of an input is a set of bits, which `function/arguments.rs` makes. A value has those of all that it is computed
from, and so has the shape to which they broadcast.
"""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from enum import Enum
from functools import reduce
from operator import or_
from typing import Any

import numpy as np

from ._compiled import Block, Finish, Returns

# A kind without any of these is a plain float.
NUMPY = 1
SMALL_INTEGER = 2
INTEGER = 4
# Then comes a bit for each axis, from the last one on, and then another for each axis whose length is not 1.
FIRST_AXIS_BIT = 3
MOST_AXES = 8
# No input has this. It marks a power of Python's floats, which is complex if its base is negative.
MAYBE_COMPLEX = 1 << (FIRST_AXIS_BIT + 2 * MOST_AXES)
# This marks all that is no constant.
VARIES = MAYBE_COMPLEX << 1
SMALL_INTEGER_BITS = 10
EXACT_BITS = 53


class Rule(str, Enum):
    """How the type of a value follows from those of its operands."""

    INPUT = "input"
    INTEGER = "integer"
    # These are Python's own operations. `FLOAT` is a constant or a power that is never an integer.
    FLOAT = "float"
    SUM = "sum"
    PRODUCT = "product"
    POWER = "power"
    TRUTH = "truth"
    # These are NumPy's. `PICK` keeps an integer one, and `CHOICE` gives an array even for numbers.
    CALL = "call"
    PICK = "pick"
    TEST = "test"
    CHOICE = "choice"


# Its rule, a detail, and the places of its operands. The detail is the number of an input, the bits of an integer, or
# an exponent, which is infinite if it is not known.
Step = tuple[Rule, float, list[int]]
OF_NUMPY = frozenset({Rule.CALL, Rule.PICK, Rule.TEST, Rule.CHOICE})


@dataclass(frozen=True)
class Conversion:
    """Makes a result from the floats that were computed for it at all points."""

    # Drops the axes that the result does not have.
    index: tuple[Any, ...] | None
    dtype: type | None
    finish: Callable[[Any], Any] | None

    def __call__(self, value: Any) -> Any:
        value = np.asarray(value) if self.index is None else value[self.index].copy()
        value = value if self.dtype is None else value.astype(self.dtype)
        return value if self.finish is None else self.finish(value)


def _scalar(value: Any) -> Any:
    return value[()]


def _index(kind: int, whole: int) -> tuple[Any, ...] | None:
    if kind >> FIRST_AXIS_BIT == whole >> FIRST_AXIS_BIT:
        return None
    index: list[Any] = []
    for axis in reversed(range(MOST_AXES)):
        bit = 1 << (FIRST_AXIS_BIT + axis)
        if whole & bit:
            index.append(slice(None) if kind & (bit << MOST_AXES) else slice(1) if kind & bit else 0)
    return ..., *index


def _union(kinds: Iterable[int]) -> int:
    return reduce(or_, kinds, 0)


@dataclass(frozen=True)
class Sketch:
    """The written formulas, with only what matters for their types."""

    steps: list[Step]
    # For each block, the steps of its entries.
    roots: list[list[int]]

    def returns(self, inputs: Sequence[int], blocks: Sequence[Block]) -> Returns | None:
        """`None` if floats cannot stand in for the integers among the inputs, or if they would be wasted."""
        if all(kind & (SMALL_INTEGER | INTEGER) for kind in inputs):
            return None
        # For each step, its kind, and if it is an integer, how many bits it can have.
        kinds: list[int] = []
        sizes: list[float | None] = []
        for step in self.steps:
            rule, detail, operands = step
            kind = inputs[int(detail)] | VARIES if rule is Rule.INPUT else 0
            for operand in operands:
                kind |= kinds[operand]
            size = _size(step, kind, sizes) if kind & (SMALL_INTEGER | INTEGER) or not operands else None
            if size is not None and size > EXACT_BITS and operands:
                return None
            if detail == math.inf and not kind & NUMPY:
                kind |= MAYBE_COMPLEX
            # A comparison would hide the NaN by which such a call is known.
            if kind & MAYBE_COMPLEX and rule is Rule.TEST:
                return None
            kinds.append(kind | NUMPY if rule in OF_NUMPY else kind)
            sizes.append(size)

        whole, finishes, is_wasted = _union(inputs), [], True
        for block, roots in zip(blocks, self.roots, strict=True):
            kind, bits = _union(kinds[root] for root in roots), [sizes[root] for root in roots]
            is_constant, kind = not kind & VARIES, kind & ~(MAYBE_COMPLEX | VARIES)
            rules = {self.steps[root][0] for root in roots}
            is_whole = bool(roots) and None not in bits
            if is_whole and (kind & NUMPY or any(size and size > EXACT_BITS for size in bits)):
                return None
            dtype = bool if roots and rules <= {Rule.TEST, Rule.TRUTH} else int if is_whole else None
            # A bare constant among arrays would keep the results from making one array.
            if is_constant and whole >> FIRST_AXIS_BIT and not block.shape and len(blocks) > 1:
                finishes.append(_finish(block, whole, None, bool if dtype is bool else None, False))
                continue
            index = _index(kind, whole)
            is_wasted &= index is not None
            finishes.append(_finish(block, kind, index, dtype, Rule.CHOICE in rules))
        return None if is_wasted else Returns(finishes, bool(_union(kinds) & MAYBE_COMPLEX))


def _size(step: Step, kind: int, sizes: list[float | None]) -> float | None:
    rule, detail, operands = step
    if rule is Rule.INTEGER:
        return detail
    if rule is Rule.INPUT:
        return EXACT_BITS if kind & INTEGER else SMALL_INTEGER_BITS if kind & SMALL_INTEGER else None
    known = [size for operand in operands if (size := sizes[operand]) is not None]
    if rule not in (Rule.SUM, Rule.PRODUCT, Rule.POWER, Rule.PICK) or len(known) < len(operands):
        return None
    if rule is Rule.POWER:
        return max(known[0], 1) * detail
    return sum(known) if rule is Rule.PRODUCT else max(known) + math.log2(len(known))


def _finish(block: Block, kind: int, index: tuple[Any, ...] | None, dtype: type | None, is_choice: bool) -> Finish:
    is_array = bool(block.shape or kind >> FIRST_AXIS_BIT)
    if index is None and dtype is None and is_array:
        return block.pattern
    if index is None and dtype is not bool and not is_array and not block.is_complex:
        return "int" if dtype is int else "ndarray" if is_choice else "float64" if kind & NUMPY else None
    if is_array or is_choice:
        return Conversion(index, dtype, block.pattern)
    return Conversion(index, dtype, _scalar if kind & NUMPY else np.ndarray.item)
