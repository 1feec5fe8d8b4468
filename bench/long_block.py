"""long_block.py: time and peak memory of dagopt and of LLVM's `opt` on one block of a million statements."""

import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

import blocks
from common import DAGOPT, measure, paired, print_table

STATEMENTS = 1_000_000
PEERS = {"-O1": "early-cse,dce", "-O2": "reassociate,early-cse,instcombine<no-verify-fixpoint>,dce"}


def beside_llvm(folder: Path) -> Iterator[list[str]]:
    block, tac, llvm = blocks.statements(STATEMENTS), folder / "block.tac", folder / "block.ll"
    tac.write_text(blocks.as_tac(block))
    llvm.write_text(blocks.as_llvm(block))
    for level, passes in PEERS.items():
        commands: dict[str, list[str | Path]] = {
            f"`dagopt {level}` on three-address code": [DAGOPT, "opt", level, "--arith", "i64", "--live", "out", tac],
            f"`dagopt {level}` on LLVM IR": [DAGOPT, "opt", level, llvm],
            f"`opt-19 -passes='{passes}'`": ["opt-19", "-S", f"-passes={passes}", llvm],
        }
        outs = [folder / f"out{index}" for index in range(len(commands))]
        runs = [[*command, "-o", out] for command, out in zip(commands.values(), outs, strict=True)]
        for name, out, usage, ratio in zip(commands, outs, *paired(runs, 5 if level == "-O1" else 1), strict=True):
            operations = sum(line.count(" ") >= 4 and " = " in line for line in out.read_text().splitlines())
            yield [name, f"{usage.seconds:.2f}", f"{ratio:.1f}", f"{usage.megabytes:.0f}", str(operations)]


def growth(folder: Path) -> Iterator[list[str]]:
    """Each shape at two sizes, a factor of ten apart."""
    shapes: dict[str, tuple[str, int, Callable[[int], str]]] = {
        "random block, -O1": ("-O1", STATEMENTS, lambda n: blocks.as_tac(blocks.statements(n))),
        "random block, -O2": ("-O2", STATEMENTS, lambda n: blocks.as_tac(blocks.statements(n))),
        "running sum, -O2": ("-O2", 100_000, lambda n: "".join(f"s{i + 1} = s{i} + x{i}\n" for i in range(n))),
        "sum of products, -O2": ("-O2", 100_000, lambda n: " + ".join(f"a{i}*b{i % 997}" for i in range(n))),
    }
    for name, (level, size, generate) in shapes.items():
        seconds = []
        for count in size // 10, size:
            (folder / "shape.tac").write_text(generate(count))
            seconds.append(measure([DAGOPT, "opt", level, "--arith", "i64", folder / "shape.tac"], runs=3).seconds)
        yield [name, str(size), f"{seconds[0]:.3f}", f"{seconds[1]:.3f}", f"{seconds[1] / seconds[0]:.1f}"]


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        print_table(["command", "seconds", "times as fast", "peak MB", "operations left"], beside_llvm(Path(name)))
        print_table(["input", "n", "seconds at n/10", "seconds at n", "ratio"], growth(Path(name)))
