"""`optimize` and its result."""

import warnings
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

from ._model import build_model
from ._native import DEFAULT_EFFORT, Error, Meaning, Program

Algebra = Literal["stable", "exact"]
Arith = Literal["real", "i32", "i64", "f32", "f64"]
Notation = Literal["tac", "bril", "bril-json", "llvm"]
Target = Literal["same", "tac", "quad", "triple", "bril", "bril-json", "llvm", "c", "rust", "python", "fortran"]


@dataclass(frozen=True)
class Counts:
    """How many operations of each kind some code has. `operations` is the sum of the next five."""

    operations: int
    additions: int
    multiplications: int
    divisions: int
    calls: int
    other: int
    negations: int
    memory: int
    copies: int
    instructions: int


class Optimized:
    """What `optimize` returns. In Jupyter it shows its picture."""

    before: Counts
    after: Counts
    notes: list[str]
    """What dagopt assumed while it read the program."""
    inputs: list[str]
    """The scalar inputs of a generated function, in order."""
    arrays: list[str]
    outputs: list[str]
    functions: list[str]

    def __init__(self, original: Program, optimized: Program) -> None:
        self._program = optimized
        self.before = Counts(**dict(original.counts()))
        self.after = Counts(**dict(optimized.counts()))
        self.notes = original.notes()
        self.inputs, self.arrays, self.outputs, self.functions = original.signature()

    @cached_property
    def code(self) -> str:
        """The optimized code, in the notation of the input."""
        return self.emit("same")

    def emit(self, to: Target, *, name: str = "compute", arrays: bool = False, split: int = 0) -> str:
        """The code in another notation, or as a function in another language.

        `arrays` passes the inputs as one array and the outputs as another. `split` cuts the function into parts
        of at most that many operations.
        """
        return self._program.emit(to, name, arrays, split)

    def svg(self, style: Literal["dragon", "chinese"] = "dragon") -> str:
        """A picture of the optimized DAG. Raises `Error` if that has too many nodes to draw."""
        return self._program.picture(style)

    def _repr_svg_(self) -> str | None:
        """Where there is no picture, Jupyter shows the counts."""
        try:
            return self.svg()
        except Error:
            return None

    def __str__(self) -> str:
        return self.code

    def __repr__(self) -> str:
        return f"<dagopt.Optimized: {self.before.operations} operations to {self.after.operations}>"


def _names(names: str | Iterable[object]) -> list[str]:
    return names.replace(",", " ").split() if isinstance(names, str) else [str(name) for name in names]


def optimize(
    text: str | Mapping[Any, Any],
    *,
    level: int = 2,
    arith: Arith = "real",
    notation: Notation = "tac",
    live: str | Iterable[object] | None = None,
    dead: str | Iterable[object] = (),
    pure: str | Iterable[object] = (),
    impure: str | Iterable[object] = (),
    algebra: Algebra = "stable",
    ranges: Mapping[Any, tuple[float, float]] | None = None,
    effort: int = DEFAULT_EFFORT,
    seed: int = 0,
    jobs: int | None = None,
) -> Optimized:
    """Optimizes a program, or a mapping from names to SymPy expressions, lists of them and matrices.

    The options are those of the `dagopt opt` command. A list of names may also be one string, such as "x, y".
    `ranges` says where inputs lie, as in `{"T": (200, 400)}`. Raises `Error` for a fault in the input.
    """
    if not isinstance(text, str | Mapping):
        raise TypeError(f"expected a string, or a mapping from names to expressions, not {type(text).__name__}")
    pure = _names(pure) if isinstance(text, str) else ["*"]
    ends = [(name, float(low), float(high)) for key, (low, high) in (ranges or {}).items() for name in _names(str(key))]
    live = None if live is None else _names(live)
    meaning = Meaning(notation, arith, live, _names(dead), pure, _names(impure), ends)
    program = Program(text, meaning) if isinstance(text, str) else build_model(text, meaning)
    for warning in program.warnings():
        warnings.warn(warning.removeprefix("warning: "), SyntaxWarning, stacklevel=2)
    return Optimized(program, program.optimize(level, algebra, effort, seed, jobs))
