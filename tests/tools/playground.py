"""Drives the site in web/dist as a user would. It is opened from the disk, as a teacher may hand it out."""

import random
from pathlib import Path
from urllib.parse import urlencode

from playwright.sync_api import expect

ROOT = Path(__file__).resolve().parents[2]
SITE = ROOT / "web/dist"
INDEX = (SITE / "index.html").as_uri()


def settled(page):
    page.wait_for_selector("form[aria-busy=false]")
    return page


def fill(page, editor, text):
    page.focus(f"#{editor} .cm-content")
    page.keyboard.press("Control+a")
    page.evaluate("text => navigator.clipboard.writeText(text)", text)
    page.keyboard.press("Control+v" if text else "Delete")


def type_source(page, text):
    fill(page, "source", text)
    settled(page)


def text_of(page, editor="source"):
    return "\n".join(page.locator(f"#{editor} .cm-line").all_text_contents())


def long_sum(terms):
    generator = random.Random(0)
    return "x = " + " + ".join("*".join(generator.choices("abcdefghijklmn", k=7)) for _ in range(terms))


def copied_link(page):
    page.click("#share")
    expect(page.locator("#notice")).not_to_be_empty()
    return page.evaluate("navigator.clipboard.readText()")


def choose_view(page, view):
    page.click(f"label:has([value={view}])")
    settled(page)


def open_link(page, **fields):
    page.goto("about:blank")
    page.goto(f"{INDEX}#{urlencode(fields)}")
    settled(page)


def download(page, kind):
    with page.expect_download() as saved:
        page.locator(f"button[value={kind}]:visible").last.click()
    return Path(saved.value.path()).read_bytes()
