"""Headless Chromium, for the tests of pictures and pages."""

import shutil
from contextlib import contextmanager

from playwright.sync_api import sync_playwright


@contextmanager
def chromium():
    path = shutil.which("chromium")
    assert path, "chromium is not on PATH"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@contextmanager
def watched_page(browser, folder, **settings):
    """A page that must log no error and ask for nothing outside `folder`, a URL."""
    context = browser.new_context(**settings)
    context.set_default_timeout(15_000)
    page, complaints = context.new_page(), []
    allowed = (folder, "blob:", "data:")
    context.on("console", lambda message: message.type == "error" and complaints.append(message.text))
    context.on("request", lambda request: request.url.startswith(allowed) or complaints.append(request.url))
    page.on("pageerror", lambda error: complaints.append(str(error)))
    yield page
    context.close()
    assert not complaints
