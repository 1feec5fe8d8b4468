"""`check`, `run` and `explain`, which do what the commands do. Their `**meaning` is as in `optimize`."""

import sys
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, Literal

from ._native import DEFAULT_EFFORT, Effort
from ._options import read

Lang = Literal["en", "zh"]
Analysis = Literal["live", "reaching", "available", "interference", "loops"]


@dataclass(frozen=True)
class Verdict:
    """What `check` found. It is true if no difference was found, and prints as the command's words."""

    equivalent: bool
    proved: bool
    input: list[str]
    """Where the two differ, as in `["x=3"]`."""
    text: str

    def __bool__(self) -> bool:
        return self.equivalent

    def __str__(self) -> str:
        return self.text


def check(
    program: str | Mapping[Any, Any], answer: str | Mapping[Any, Any], *, lang: Lang = "en", **meaning: Any
) -> Verdict:
    """Whether `answer` gives the results of `program`, wherever that runs without error.

    >>> print(check("x = a*a - b*b", "x = (a + b)*(a - b)"))
    equivalent: proved for every input
    """
    of_answer = {key: value for key, value in meaning.items() if key not in ("live", "dead", "ranges")}
    return Verdict(*read(program, **meaning)[0].check(read(answer, **of_answer)[0], lang))


def _arguments(name: str, value: Any) -> Iterator[str]:
    if isinstance(value, str) or not hasattr(value, "__len__"):
        yield f"{name}={value}"
    else:
        for index, item in enumerate(value):
            yield from _arguments(f"{name}[{index}]", item)


def _number(text: str) -> int | Fraction | float | str:
    for kind in (int, Fraction) if "/" in text or text.lstrip("-").isdigit() else (float,):
        try:
            return kind(text)
        except ValueError:
            continue
    return text


def run(
    program: str | Mapping[Any, Any], values: Mapping[Any, Any] | None = None, *arguments: object, **meaning: Any
) -> dict[str, Any]:
    """Runs a program on `values`, and returns its results. `arguments` go to `read`, or to Bril's `main`.

    A result is an `int`, a `Fraction` if no decimals can write it, and else a `float`. What the program prints goes to
    `sys.stdout`.

    >>> run("y = a / 3 + w[1]", {"a": 1, "w": [5, 7]})
    {'y': Fraction(22, 3)}
    """
    named = [argument for name, value in (values or {}).items() for argument in _arguments(str(name), value)]
    plain = [str(argument).lower() if isinstance(argument, bool) else str(argument) for argument in arguments]
    results, printed = read(program, **meaning)[0].run(named + plain)
    sys.stdout.write(printed)
    return {name: _number(value) for name, value in results}


def explain(
    program: str,
    *,
    level: int = 1,
    to: Literal["text", "html"] = "text",
    lang: Lang = "en",
    analysis: Analysis | None = None,
    **meaning: Any,
) -> str:
    """Tells how the DAG is built, step by step, as text or as a page. With `analysis` it tells only that."""
    options = Effort(level, "stable", "operations", "double", DEFAULT_EFFORT, 0, None)
    return read(program, **meaning)[0].explain(to, lang, analysis, options)
