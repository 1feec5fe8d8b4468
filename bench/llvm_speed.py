"""llvm_speed.py: dagopt beside LLVM's opt on functions of more and more blocks."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

from common import DAGOPT, paired, print_table


def loop_of_diamonds(blocks: int) -> str:
    """Each step branches, repeats a sum of the entry block on one side, and joins with a phi."""
    steps = blocks // 2
    lines = ["define i64 @f(i64 %a, i64 %b) {", "entry:", "  %sum = add i64 %a, %b", "  br label %j0", "j0:"]
    lines.append(f"  %x0 = phi i64 [ 0, %entry ], [ %x{steps}, %j{steps} ]")
    for n in range(steps):
        lines += [f"  %c{n} = icmp ult i64 %x{n}, {n}", f"  br i1 %c{n}, label %s{n}, label %j{n + 1}", f"s{n}:"]
        lines += [f"  %t{n} = add i64 %a, %b", f"  %u{n} = mul i64 %t{n}, %x{n}", f"  br label %j{n + 1}"]
        lines += [f"j{n + 1}:", f"  %x{n + 1} = phi i64 [ %x{n}, %j{n} ], [ %u{n}, %s{n} ]"]
    lines += [f"  %again = icmp ne i64 %x{steps}, %sum", "  br i1 %again, label %j0, label %end"]
    return "\n".join([*lines, "end:", f"  ret i64 %x{steps}", "}\n"])


def rows(path: Path) -> Iterator[list[str]]:
    for blocks in 25_000, 100_000, 400_000:
        path.write_text(loop_of_diamonds(blocks))
        ours: list[list[str | Path]] = [[DAGOPT, "opt", level, path] for level in ("-O1", "-O2")]
        usages, ratios = paired([*ours, ["opt-19", "-S", "-passes=early-cse,dce", path]], turns=3)
        yield [f"{blocks:,}", *(f"{usage.seconds:.2f}" for usage in usages), f"{ratios[0]:.1f}"]


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        header = ["blocks", "-O1, s", "-O2, s", "opt -passes=early-cse,dce, s", "opt / -O1"]
        print_table(header, rows(Path(folder, "module.ll")))
