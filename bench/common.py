"""What the benchmarks share: the binary, measuring a process, and printing a table."""

import os
import subprocess
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import median

ROOT = Path(__file__).resolve().parents[1]
DAGOPT = Path(os.environ.get("DAGOPT", ROOT / "target/release/dagopt")).resolve()
ROUNDS = 9


@dataclass(frozen=True)
class Usage:
    """What one whole process took."""

    seconds: float
    megabytes: float


def measure(command: Sequence[str | Path], runs: int = 1) -> Usage:
    """The fastest of some runs. The command's output is discarded."""
    usages = []
    for _ in range(runs):
        start = time.perf_counter()
        # A child of this process would inherit its peak memory, so GNU time stands between them.
        done = subprocess.run(
            ["time", "-f", "%M", *command], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True, check=True
        )
        usages.append(Usage(time.perf_counter() - start, int(done.stderr.split()[-1]) / 1024))
    return min(usages, key=lambda usage: usage.seconds)


def paired(commands: Sequence[Sequence[str | Path]], turns: int = 5) -> tuple[list[Usage], list[float]]:
    """The commands take turns. Returns the median usage of each, and the median of the last one's time over its own."""
    runs = [[measure(command) for command in commands] for _ in range(turns)]
    usages = [
        Usage(median(run[index].seconds for run in runs), median(run[index].megabytes for run in runs))
        for index in range(len(commands))
    ]
    return usages, [median(run[-1].seconds / run[index].seconds for run in runs) for index in range(len(commands))]


def timed_turns(calls: Sequence[Callable[[], object]], repeats: int = 1) -> list[list[float]]:
    """For each turn, the seconds of each call. The calls take turns, so that a busy moment hits all alike."""

    def seconds(call: Callable[[], object]) -> float:
        start = time.perf_counter()
        for _ in range(repeats):
            call()
        return (time.perf_counter() - start) / repeats

    return [[seconds(call) for call in calls] for _ in range(ROUNDS)]


def least_times(calls: Sequence[Callable[[], object]], repeats: int = 1) -> list[float]:
    return [min(times) for times in zip(*timed_turns(calls, repeats), strict=True)]


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Prints Markdown, each row as soon as it is known."""
    print("| " + " | ".join(header) + " |")
    print("|---" + "|--:" * (len(header) - 1) + "|")
    for row in rows:
        print("| " + " | ".join(map(str, row)) + " |", flush=True)
    print()
