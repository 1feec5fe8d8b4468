"""What every test that needs other programs shares."""

import os
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]


class Command:
    """The dagopt binary. Calling it returns its output, and fails the test if it fails."""

    path = Path(os.environ.get("DAGOPT", ROOT / "target/release/dagopt")).resolve()

    def __call__(self, *arguments, stdin=""):
        done = subprocess.run([self.path, *arguments], input=stdin, capture_output=True, encoding="utf-8", check=False)
        assert done.returncode == 0, done.stderr
        return done.stdout


@pytest.fixture(scope="session")
def dagopt():
    return Command()
