"""The tests of the crate `jit`, built for AArch64 and run under emulation."""

import os
import subprocess

from conftest import ROOT

TARGET = "aarch64-unknown-linux-gnu"
SETTINGS = {
    "PATH": f"{ROOT}/target/aarch64-rust/bin:{os.environ['PATH']}",
    "CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_LINKER": "aarch64-linux-gnu-gcc",
    "CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_RUNNER": "qemu-aarch64 -L /usr/aarch64-linux-gnu",
}


def cargo(command, *arguments):
    words = ["cargo", command, "-p", "dagopt-jit", "--target", TARGET, "--target-dir", "target/neon", *arguments]
    done = subprocess.run(words, cwd=ROOT, env=os.environ | SETTINGS, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def test_neon_passes_the_tests_of_every_back_end():
    assert "test the_processor_has_its_machine_code ... ok" in cargo("test")


def test_its_source_passes_the_linter():
    cargo("clippy", "--", "-D", "warnings")
