"""bril.py FOLDER: executed instructions before and after -O2, for Bril programs with recorded results.

As in Bril's own benchmarks, `NAME.bril` has a comment `ARGS: ...`, and `NAME.out` and `NAME.prof` lie beside it.
"""

import re
import statistics
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

from common import DAGOPT, print_table


def executed(program: str, path: Path) -> int:
    """Fails unless `program` prints what is recorded for `path`."""
    arguments = re.search(r"ARGS:(.*)", path.read_text())
    command = [str(DAGOPT), "run", "--profile", "--from", "bril", "-", *(arguments[1].split() if arguments else [])]
    done = subprocess.run(command, input=program, capture_output=True, text=True, check=True)
    if done.stdout != path.with_suffix(".out").read_text():
        raise RuntimeError(f"{path} prints something else")
    return int(done.stderr.split()[-1])


def ratio(path: Path) -> float:
    before = executed(path.read_text(), path)
    if before != int(path.with_suffix(".prof").read_text().split()[-1]):
        raise RuntimeError(f"{path} runs {before} instructions, which is not the recorded number")
    return executed(subprocess.check_output([DAGOPT, "opt", path], text=True), path) / before


def row(name: str, ratios: list[float]) -> list[object]:
    figures = statistics.geometric_mean(ratios), min(ratios), max(ratios)
    return [name, len(ratios), *(f"{figure:.3f}" for figure in figures)]


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    folder, groups = Path(sys.argv[1]), defaultdict(list)
    for source in sorted(folder.rglob("*.bril")):
        if source.with_suffix(".prof").exists():
            groups[source.relative_to(folder).parent.as_posix().split("/")[0]].append(ratio(source))
    rows = [row(*group) for group in groups.items()] + [row("all", sum(groups.values(), []))]
    print_table(["folder", "programs", "after / before, geometric mean", "least", "greatest"], rows)
