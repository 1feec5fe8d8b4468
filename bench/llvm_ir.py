"""What the LLVM benchmarks and tests share: running LLVM's tools, and counting instructions."""

import re
import subprocess
from pathlib import Path

ARITHMETIC = re.compile(r"^\s+%\S+ = (?:f?add|f?sub|f?mul|[fsu]div|[fsu]rem|fneg|shl|[al]shr|and|or|xor) ", re.M)
INSTRUCTION = re.compile(r"^  [%a-z]", re.M)
FUNCTION = re.compile(r'^define [^@]*@("[^"]*"|[^(]*)\(.*?^}', re.M | re.S)


def output(*command: str | Path, stdin: str = "") -> str:
    done = subprocess.run(command, input=stdin, capture_output=True, encoding="utf-8", check=False)
    if done.returncode:
        raise RuntimeError(f"{command[0]} failed: {done.stderr}")
    return done.stdout


def compile_c(source: str, *flags: str) -> str:
    return output("clang-19", "-w", "-S", "-emit-llvm", *flags, "-o", "-", "-x", "c", "-", stdin=source)


def verify(module: str) -> None:
    """Faulty debug information is only a warning, so the verifier must also be silent."""
    command = ["opt-19", "-passes=verify", "-disable-output"]
    done = subprocess.run(command, input=module, capture_output=True, encoding="utf-8", check=False)
    if done.returncode or done.stderr:
        raise RuntimeError(done.stderr)


def sizes(module: str) -> dict[str, int]:
    """The number of instructions in each function."""
    return {function[1]: len(INSTRUCTION.findall(function[0])) for function in FUNCTION.finditer(module)}


def saving(before: str, after: str) -> int:
    """How many instructions went. Fails unless `after` is valid and no function has grown."""
    verify(after)
    old, new = sizes(before), sizes(after)
    if old.keys() != new.keys() or any(new[name] > old[name] for name in old):
        raise RuntimeError("a function has gone or has gained instructions")
    return sum(old.values()) - sum(new.values())
