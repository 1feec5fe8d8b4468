"""The choices that several functions take, and the reading of a program under them."""

import warnings
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias, TypedDict, get_args

from ._names import input_names, is_symbolic
from ._native import Meaning, Program, Source

Algebra = Literal["stable", "exact"]
Arith = Literal["real", "i32", "i64", "f32", "f64"]
Cost = Literal["operations", "time"]
Precision = Literal["double", "single"]
Language = Literal["c", "c++", "fortran", "python", "matlab", "mathematica"]
Notation = Literal["tac", "bril", "bril-json", "llvm"] | Language
# One string such as "x, y", or any objects that print as names.
Names: TypeAlias = str | Iterable[object]

# The meaning of formulas that come from SymPy by themselves.
FORMULAS = Meaning("tac", "real", None, [], ["*"], [], [])


class Style(TypedDict):
    """How code is generated."""

    name: str
    arrays: bool
    split: int
    header: bool
    index_from_one: bool
    batch: bool
    uniform: list[str]


@dataclass(frozen=True)
class Derivatives:
    """Which derivatives are added to a program."""

    wrt: list[str]
    order: int
    sparse: bool
    # Whether they are the only results.
    alone: bool = False
    # The name of an array by which the Jacobian is multiplied.
    direction: str | None = None


def names(given: Names) -> list[str]:
    if isinstance(given, str):
        return given.replace(",", " ").split()
    items = [given] if is_symbolic(given) else given
    return [name for item in items for name in (input_names(item) if is_symbolic(item) else [str(item)])]


def definitions(define: Mapping[str, str] | None) -> list[str]:
    return [f"{name}={value}" for name, value in (define or {}).items()]


def read(
    text: str | Mapping[Any, Any],
    *,
    arith: Arith = "real",
    notation: Notation | None = None,
    live: Names | None = None,
    dead: Names = (),
    pure: Names = (),
    impure: Names = (),
    ranges: Mapping[Any, tuple[float, float]] | None = None,
    function: Names = (),
    real: Names = (),
    define: Mapping[str, str] | None = None,
    inputs: Iterable[Any] = (),
) -> tuple[Program, list[str]]:
    """The program, and what was assumed about it."""
    if not isinstance(text, str | Mapping):
        raise TypeError(f"expected a string, or a mapping from names to expressions, not {type(text).__name__}")
    language = notation if notation in get_args(Language) else None
    ends = [(name, float(low), float(high)) for key, (low, high) in (ranges or {}).items() for name in names(key)]
    declared = names(pure) or ([] if isinstance(text, str) else ["*"])
    wanted = None if live is None else names(live)
    meaning = Meaning("tac" if language else notation, arith, wanted, names(dead), declared, names(impure), ends)
    if not isinstance(text, str):
        from ._model import build_model

        program, notes = build_model(text, meaning, inputs)
    elif language:
        source = Source(language, "", names(function), declared, names(real), definitions(define), False)
        program, notes = source.read(text, meaning)
    else:
        program, notes = Program(text, meaning), []
    for warning in program.warnings():
        warnings.warn(warning, SyntaxWarning, stacklevel=3)
    return program, notes + program.notes()
