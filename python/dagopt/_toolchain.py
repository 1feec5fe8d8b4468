"""Builds C with the system's compiler, and keeps what it has built."""

import ctypes
import hashlib
import os
import platform
import shlex
import shutil
import subprocess
import tempfile
from functools import cache
from pathlib import Path

from ._native import Error

FLAGS = ["-O2", "-fopenmp-simd", "-fno-math-errno", "-fno-trapping-math", "-fPIC", "-shared", "-w"]
# GCC does not vectorize a loop with over 1,000 loads and stores unless it is told to. The other passes that are turned
# off take most of the time on long formulas, and find nothing that dagopt has not.
GCC_FLAGS = [
    "--param=loop-max-datarefs-for-datadeps=1000000",
    "-fno-tree-slp-vectorize",
    "-fno-tree-pre",
    "-fno-gcse",
    "-fno-schedule-insns2",
    "-fno-tree-loop-distribute-patterns",
    "-fno-ivopts",
]


def _compiler() -> list[str]:
    for command in [os.environ["CC"]] if os.environ.get("CC") else ["cc", "gcc", "clang"]:
        name, *arguments = shlex.split(command)
        if path := shutil.which(name):
            return [path, *arguments]
    raise Error(
        "no C compiler was found. Install GCC or Clang (`apt install gcc`, `xcode-select --install` or "
        "`conda install c-compiler`), or name one in the variable CC"
    )


@cache
def _target(*compiler: str) -> tuple[list[str], str]:
    """The flags for this compiler and processor, and the macros that tell them from all others."""
    native = "-march=native" if platform.machine().lower() in ("x86_64", "amd64") else "-mcpu=native"
    macros = _run([*compiler, native, "-dM", "-E", "-x", "c", os.devnull])
    return [*FLAGS, native, *([] if "__clang__" in macros else GCC_FLAGS)], "".join(sorted(macros.splitlines()))


def _run(command: list[str]) -> str:
    done = subprocess.run(command, capture_output=True, text=True, errors="replace", check=False)
    if done.returncode:
        raise Error(f"the C compiler `{command[0]}` failed:\n{done.stderr[:2000]}")
    return done.stdout


def _cache_folder() -> Path:
    home = os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache"
    return Path(os.environ.get("DAGOPT_CACHE") or Path(home, "dagopt"))


def load(source: str, fuses: bool) -> ctypes.CDLL:
    """`fuses` lets a product and a sum round only once."""
    compiler = _compiler()
    flags, macros = _target(*compiler)
    # Told to fuse, Clang would pass over the pragma by which the source forbids it. Both compilers fuse by default.
    command = [*compiler, *flags, *([] if fuses else ["-ffp-contract=off"])]
    folder = _cache_folder()
    path = folder / f"{hashlib.sha256(repr((command, macros, source)).encode()).hexdigest()}.so"
    if path.exists():
        return ctypes.CDLL(str(path))
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        workshop = tempfile.TemporaryDirectory(dir=folder)
    except OSError:
        workshop = tempfile.TemporaryDirectory()
        path = Path(workshop.name, path.name)
    with workshop as place:
        Path(place, "kernel.c").write_text(source, encoding="utf-8")
        _run([*command, f"{place}/kernel.c", "-o", f"{place}/kernel.so", "-lm"])
        # Renaming is atomic, so a process that races with this one sees a whole library or none.
        os.replace(f"{place}/kernel.so", path)
        return ctypes.CDLL(str(path))
