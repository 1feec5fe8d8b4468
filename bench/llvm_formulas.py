"""llvm_formulas.py [FILE...]: the arithmetic that dagopt removes after clang -O2, from formulas over `unsigned`.

Each file has one `name = polynomial` a line. Both versions are run, and must print the same.
"""

import re
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

from common import DAGOPT, print_table
from formulas import SETS
from llvm_ir import ARITHMETIC, compile_c, output, saving

DEFAULT_SETS = ["adjugate_5", "hadamard_64", "signs_40"]


def as_c(formulas: Sequence[str]) -> tuple[str, str]:
    """The function, and a program that calls it."""
    formulas = [re.sub(r"(\w+)\*\*(\d+)", lambda power: "*".join([power[1]] * int(power[2])), f) for f in formulas]
    names = sorted(set(re.findall(r"[A-Za-z]\w*", " ".join(formulas))))
    header = f"void f({', '.join(f'unsigned {name}' for name in names)}, unsigned *out_)"
    body = "".join(f"out_[{index}] = {formula};\n" for index, formula in enumerate(formulas))
    arguments = ", ".join(f"{pow(3, 40 + index, 2**32 - 5)}u" for index in range(len(names)))
    main = f"""#include <stdio.h>
        int main() {{
            unsigned out[{len(formulas)}];
            f({arguments}, out);
            for (int i = 0; i < {len(formulas)}; i++) printf("%u ", out[i]);
        }}"""
    return f"{header} {{\n{body}}}\n", f"{header};\n{main}"


def row(name: str, formulas: Sequence[str]) -> list[object]:
    function, main = as_c(formulas)
    before = compile_c(function, "-O2")
    modules = [before, *(output(DAGOPT, "opt", "--from", "llvm", level, stdin=before) for level in ("-O2", "-O3"))]
    with tempfile.NamedTemporaryFile("w", suffix=".ll") as caller:
        print(compile_c(main), file=caller, flush=True)
        printed = {output("lli-19", f"--extra-module={caller.name}", stdin=module) for module in modules}
    if len(printed) > 1 or any(saving(before, module) < 0 for module in modules):
        raise RuntimeError(f"{name} is computed wrongly")
    old, *new = (len(ARITHMETIC.findall(module)) for module in modules)
    return [name, old, *(f"{count} ({count / old - 1:+.0%})" for count in new)]


if __name__ == "__main__":
    files = {path.stem: re.findall(r"=(.*)", path.read_text()) for path in map(Path, sys.argv[1:])}
    sets = files or {name: [str(formula) for formula in SETS[name]()] for name in DEFAULT_SETS}
    print_table(["formulas", "clang -O2", "then dagopt -O2", "then dagopt -O3"], (row(*item) for item in sets.items()))
