"""The manual's examples give what they show. In an output, a line of three dots stands for any lines."""

import os
import re
import subprocess

import pytest
from common import DAGOPT, ROOT

PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")])


def sessions(page):
    """Each command of the `console` blocks, with the text after it."""
    blocks = re.findall(r"(?ms)^```console\n(.*?)^```", page.read_text())
    return [step for block in blocks for step in re.findall(r"(?m)^\$ (.*)\n((?:(?!\$ ).*\n)*)", block)]


def run(command, folder):
    if not (folder / "examples").exists():
        (folder / "examples").symlink_to(ROOT / "examples")
    path = f"{DAGOPT.parent}:/usr/lib/llvm-19/bin:{os.environ['PATH']}"
    done = subprocess.run(
        command,
        shell=True,
        cwd=folder,
        env=os.environ | {"PATH": path},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
    )
    return done.stdout.decode()


@pytest.mark.parametrize("page", [page for page in PAGES if sessions(page)], ids=lambda page: page.name)
def test_commands(page, tmp_path):
    for command, shown in sessions(page):
        lines = (r"(?:.*\n)*" if line == "..." else re.escape(line) + "\n" for line in shown.splitlines())
        output = run(command, tmp_path).expandtabs()
        assert re.fullmatch("".join(lines), output), f"{command}\n{output}"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#\s]*)#?([^)\s]*)\)", page.read_text()):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", path.read_text())
            assert anchor in [re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-") for text in headings], anchor
