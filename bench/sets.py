"""The formula sets of a benchmark, as SymPy expressions."""

import argparse
import re
from pathlib import Path

import sympy as sp
from common import ROOT
from formulas import Expression, write_sets


def paths(description: str | None) -> list[Path]:
    """The sets that the command line names; by default the generated ones."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("sets", nargs="*", type=Path, help="files of `name = formula` lines, or folders of them")
    given = parser.parse_args().sets or write_sets(ROOT / "target/formulas")
    return [path for item in given for path in (sorted(item.glob("*.txt")) if item.is_dir() else [item])]


def terms(formula: str) -> list[str]:
    """Python's parser cannot take a very long sum, and SymPy would add it up in quadratic time."""
    starts, depth = [0], 0
    for mark in re.finditer(r"[()]| [-+] ", formula):
        depth += {"(": 1, ")": -1}.get(mark[0], 0)
        starts += [mark.start()] if depth == 0 and mark[0] != ")" else []
    return [formula[start:end] for start, end in zip(starts, [*starts[1:], None], strict=True) if formula[start:end]]


def read(path: Path) -> dict[str, Expression]:
    """Each formula by its name. No formula may use the name of another."""
    text = re.sub(r"#.*", "", path.read_text()).replace("^", "**")
    scope = {name: sp.Symbol(name) for name in re.findall(r"\b[A-Za-z_]\w*\b(?!\()", text)}
    scope |= {name: getattr(sp, name) for name in ["sin", "cos", "tan", "exp", "log", "sqrt", "Rational"]}
    formulas = {}
    for line in filter(str.strip, text.splitlines()):
        name, formula = line.split("=")
        exact = re.sub(r"(?<![\w.])(?<!\*\*)(\d+\.?\d*)", r"Rational('\1')", formula.strip())
        formulas[name.strip()] = sp.Add(*(eval(term, scope) for term in terms(exact)))
    return formulas
