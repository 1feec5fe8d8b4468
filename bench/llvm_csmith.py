"""llvm_csmith.py [COUNT]: checks that random C programs from csmith keep their checksums through dagopt."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from common import DAGOPT, print_table
from llvm_ir import compile_c, output, saving, sizes

# Clang's own optimizer leaves little to do, so the second pipeline only puts variables into registers.
PIPELINES = {
    "clang -O2": (["-O2"], None),
    "clang -O0 -g, sroa": (["-O0", "-g", "-Xclang", "-disable-O0-optnone"], "inline,sroa"),
}
SECONDS = 0.5


@dataclass(frozen=True)
class Outcome:
    instructions: int
    saved: int


def checksum(module: str, folder: Path, seconds: float) -> str:
    output("clang-19", "-w", "-x", "ir", "-", "-o", folder / "program", stdin=module)
    return subprocess.run([folder / "program"], capture_output=True, text=True, check=True, timeout=seconds).stdout


def examine(seed: int, pipeline: str) -> Outcome | None:
    """None for a program that runs too long, or crashes as it is. Fails if dagopt changes the checksum."""
    flags, passes = PIPELINES[pipeline]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        # csmith leaves a file in the folder that it runs in.
        source = subprocess.check_output(["csmith", "--seed", str(seed)], cwd=folder, text=True)
        before = compile_c(source, "-I/usr/include/csmith", *flags)
        if passes:
            before = output("opt-19", "-S", f"-passes={passes}", stdin=before)
        try:
            expected = checksum(before, folder, SECONDS)
        except (subprocess.TimeoutExpired, subprocess.CalledProcessError):
            return None
        after = output(DAGOPT, "opt", "--from", "llvm", stdin=before)
        saved = saving(before, after)
        if after != before and checksum(after, folder, 100 * SECONDS) != expected:
            raise RuntimeError(f"the checksum of seed {seed} changed under {pipeline}")
        return Outcome(sum(sizes(before).values()), saved)


def first_outcomes(count: int, pipeline: str) -> Sequence[Outcome]:
    outcomes: list[Outcome] = []
    seeds = range(1, 1)
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        while len(outcomes) < count:
            seeds = range(seeds.stop, seeds.stop + count - len(outcomes))
            outcomes += filter(None, pool.map(lambda seed: examine(seed, pipeline), seeds))
    return outcomes


def row(count: int, pipeline: str) -> list[object]:
    outcomes = first_outcomes(count, pipeline)
    total, saved = sum(each.instructions for each in outcomes), sum(each.saved for each in outcomes)
    return [pipeline, len(outcomes), sum(each.saved > 0 for each in outcomes), total, total - saved]


if __name__ == "__main__":
    programs = int(sys.argv[1]) if sys.argv[1:] else 40
    header = ["pipeline", "programs with the same checksum", "shortened", "instructions before", "after"]
    print_table(header, (row(programs, pipeline) for pipeline in PIPELINES))
