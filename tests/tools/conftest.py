"""What every test that needs other programs shares."""

import os
import subprocess
from pathlib import Path

import pytest
from browser import chromium, watched_page
from playground import INDEX, ROOT, SITE, settled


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


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


def playground(browser, **settings):
    assert SITE.exists(), "build the site first: npm --prefix web run build"
    permissions = ["clipboard-read", "clipboard-write"]
    with watched_page(browser, SITE.as_uri(), locale="en", permissions=permissions, **settings) as page:
        page.goto(INDEX)
        yield settled(page)


@pytest.fixture
def page(browser):
    yield from playground(browser)


@pytest.fixture
def phone(browser):
    yield from playground(browser, viewport={"width": 360, "height": 740}, has_touch=True, is_mobile=True)
