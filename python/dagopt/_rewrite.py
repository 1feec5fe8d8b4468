"""`rewrite` and its result."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from ._native import DEFAULT_EFFORT, DEFAULT_MIN_GAIN, Effort, Source
from ._options import Algebra, Cost, Language, Names, definitions, names


@dataclass(frozen=True)
class Change:
    """A function that was rewritten, with its operations before and after."""

    function: str
    before: int
    after: int


@dataclass(frozen=True)
class Rewritten:
    """What `rewrite` returns. It prints as its code."""

    data: bytes
    """The new file, in the encoding of the old one."""
    changes: list[Change]
    notes: list[str]
    """What was left alone, and why."""

    @property
    def code(self) -> str:
        return self.data.decode()

    def __str__(self) -> str:
        return self.code


def rewrite(
    source: str | bytes | os.PathLike[str],
    language: Language | None = None,
    *,
    level: int = 1,
    function: Names = (),
    pure: Names = (),
    real: Names = (),
    define: Mapping[str, str] | None = None,
    may_overlap: bool = True,
    min_gain: float = DEFAULT_MIN_GAIN,
    algebra: Algebra = "stable",
    cost: Cost = "operations",
    effort: int = DEFAULT_EFFORT,
    seed: int = 0,
    jobs: int | None = None,
) -> Rewritten:
    """The same source with the arithmetic of its functions optimized, as `dagopt rewrite` gives it.

    `source` is the text, or a `Path`, whose extension then picks the language. No file is changed. At the default
    level every result keeps every bit; levels 2 and 3 also regroup formulas.

    >>> print(rewrite("double f(double a, double b) { return a*b + a*a; }", "c", level=2))
    double f(double a, double b) { return a * (a + b); }
    """
    path = os.fspath(source) if isinstance(source, os.PathLike) else ""
    data = (
        source.encode() if isinstance(source, str) else source if isinstance(source, bytes) else Path(path).read_bytes()
    )
    reading = Source(language, path, names(function), names(pure), names(real), definitions(define), may_overlap)
    data, changes, notes = reading.rewrite(data, Effort(level, algebra, cost, "double", effort, seed, jobs), min_gain)
    return Rewritten(data, [Change(*change) for change in changes], notes)
