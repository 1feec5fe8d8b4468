"""Runs FORM's optimizer on a set of formulas."""

import re
import subprocess
import tempfile
import time
from pathlib import Path

import sympy as sp
from formulas import Expression

SETTINGS = "#: MaxTermSize 2M\n#: WorkSpace 400M\n#: SmallSize 200M\n#: LargeSize 800M\n#: TermsInSmall 2M\n"


class Polynomials:
    """FORM knows only polynomials, so each call and reciprocal gets a symbol, and its argument is one more output."""

    def __init__(self, formulas: list[Expression]) -> None:
        self.symbols: dict[Expression, Expression] = {}
        self.outputs: list[Expression] = []
        for formula in formulas:
            self.outputs.append(self.polynomial(formula))

    def symbol(self, atom: Expression, argument: Expression) -> Expression:
        if atom not in self.symbols:
            self.symbols[atom] = sp.Symbol(f"atom{len(self.symbols)}")
            if not argument.is_Symbol:
                self.outputs.append(self.polynomial(argument))
        return self.symbols[atom]

    def polynomial(self, formula: Expression) -> Expression:
        if formula.is_Function:
            return self.symbol(formula, formula.args[0])
        if formula.is_Pow and formula.exp.is_negative:
            return self.symbol(1 / formula.base, formula.base) ** -formula.exp
        return formula.func(*map(self.polynomial, formula.args)) if formula.args else formula


def optimize(texts: list[str], atoms: int, level: int) -> tuple[int, float]:
    """The operations, as FORM counts them, with one for each of `atoms`; and the seconds."""
    names = sorted({name for text in texts for name in re.findall(r"[A-Za-z]\w*", text)})
    # Several outputs are optimized together as the brackets of one expression.
    total = texts[0] if len(texts) == 1 else "+".join(f"tag^{n}*({text})" for n, text in enumerate(texts, 1))
    bracket = "" if len(texts) == 1 else "Bracket tag;\n"
    program = (
        f"{SETTINGS}Off Statistics;\nSymbols tag,{','.join(names)};\nFormat O{level},stats=on;\n"
        f"Local F = {total.replace('**', '^')};\n{bracket}.sort\n#optimize F\n.end\n"
    )
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "set.frm").write_text(program)
        start = time.perf_counter()
        log = subprocess.run(["form", "-q", "set.frm"], cwd=folder, capture_output=True, text=True, check=True).stdout
        seconds = time.perf_counter() - start
    return int(re.findall(r"optimized.*: *(\d+)", log)[-1]) + atoms, seconds
