"""`optimize` and its result."""

import warnings
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal

from ._native import DEFAULT_EFFORT, Effort, Error, Report
from ._options import Algebra, Arith, Cost, Derivatives, Names, Notation, Precision, Style, names, read

if TYPE_CHECKING:
    from ._compiled import Compiled

Generated = Literal["c", "rust", "python", "fortran", "matlab", "mathematica"]
Target = Literal["same", "tac", "quad", "triple", "bril", "bril-json", "llvm"] | Generated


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
    lower_bound: int | None
    """With `prove=True`: no program has fewer operations, among those that the last of the `notes` names."""

    def __init__(self, report: Report, notes: list[str]) -> None:
        self._report = report
        self.before, self.after = (Counts(**dict(counts)) for counts in report.counts())
        self.notes = [*notes, finding] if (finding := report.finding()) else notes
        self.lower_bound = report.lower_bound()
        self.inputs, self.arrays, self.outputs, self.functions = report.signature()

    @cached_property
    def code(self) -> str:
        """The optimized code, in the notation of the input."""
        return self.emit("same")

    @cached_property
    def pattern(self) -> dict[str, list[tuple[int, ...]]]:
        """For each array of sparse derivatives, the indices of its elements, in the order in which they are packed."""
        return {name: [*map(tuple, places)] for name, places in self._report.pattern().items()}

    def emit(
        self,
        to: Target,
        *,
        name: str = "compute",
        arrays: bool = False,
        split: int = 0,
        batch: bool = False,
        uniform: Names = (),
        header: bool = False,
        index_from_one: bool = False,
    ) -> str:
        """The code in another notation, or as a function in another language.

        `arrays` passes the inputs as one array and the outputs as another. `split` cuts the function into parts
        of at most that many operations. `batch` loops over points, for all of which the `uniform` inputs are the same.
        `header` is for C, and `index_from_one` for Fortran. Code that is much less accurate than what was written
        gives a `RuntimeWarning`.
        """
        style = Style(
            name=name,
            arrays=arrays,
            split=split,
            header=header,
            index_from_one=index_from_one,
            batch=batch,
            uniform=names(uniform),
        )
        code, cautions = self._report.code(to, style)
        for caution in cautions:
            warnings.warn(caution, RuntimeWarning, stacklevel=2)
        return code

    def compile(self, *, threads: int | None = None) -> "Compiled":
        """A compiled function on numbers and NumPy arrays.

        It takes the `inputs`, and then the `arrays` that are read. It returns the `outputs`, and then the arrays that
        are written: a list of them, unless there is only one.
        """
        from ._compiled import compile_program

        return compile_program(self, self._report, threads)

    def svg(self, style: Literal["dragon", "chinese"] = "dragon") -> str:
        """A picture of the optimized DAG. Raises `Error` if that has too many nodes to draw."""
        return self._report.picture(style)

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


def optimize(
    text: str | Mapping[Any, Any],
    *,
    level: int = 2,
    arith: Arith = "real",
    notation: Notation | None = None,
    live: Names | None = None,
    dead: Names = (),
    pure: Names = (),
    impure: Names = (),
    algebra: Algebra = "stable",
    ranges: Mapping[Any, tuple[float, float]] | None = None,
    effort: int = DEFAULT_EFFORT,
    seed: int = 0,
    jobs: int | None = None,
    cost: Cost = "operations",
    digits: int | None = None,
    precision: Precision = "double",
    wrt: Names = (),
    order: int = 1,
    sparse: bool = False,
    prove: bool = False,
    inputs: Iterable[Any] = (),
    function: Names = (),
    real: Names = (),
    define: Mapping[str, str] | None = None,
) -> Optimized:
    """Optimizes a program, or a mapping from names to expressions of SymPy or CasADi, lists of them and matrices.

    The options are those of the `dagopt opt` command. A list of names may also be one string, such as "x, y".
    `ranges` says where inputs lie, as in `{"T": (200, 400)}`. `wrt` adds derivatives, and `sparse` leaves out those
    that are always zero. `inputs` lists the calls such as `q(t)` that are inputs of a model. Raises `Error` for a fault
    in the input.
    """
    program, notes = read(
        text,
        arith=arith,
        notation=notation,
        live=live,
        dead=dead,
        pure=pure,
        impure=impure,
        ranges=ranges,
        function=function,
        real=real,
        define=define,
        inputs=inputs,
    )
    options = Effort(level, algebra, cost, precision, effort, seed, jobs).with_digits(digits or 0)
    return Optimized(program.optimize(options, Derivatives(names(wrt), order, sparse), prove), notes)
