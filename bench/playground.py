"""How long the playground takes from a keystroke to its results. Build the site first."""

import gzip
import random
import shutil
import statistics

from common import ROOT, print_table
from playwright.sync_api import Page, sync_playwright

SITE = ROOT / "web/dist"
STATEMENTS = 50
EDITS = 40

# From the input event until the new picture and code are in the page and laid out.
EDIT = """text => new Promise(resolve => {
    const form = document.forms[0], start = performance.now();
    new MutationObserver((_, observer) => {
        if (form.ariaBusy === "true") return;
        observer.disconnect();
        document.body.getBoundingClientRect();
        resolve(performance.now() - start);
    }).observe(form, {attributeFilter: ["aria-busy"]});
    const editor = document.querySelector("#source .cm-content"), clipboardData = new DataTransfer();
    clipboardData.setData("text/plain", text);
    editor.dispatchEvent(new KeyboardEvent("keydown", {key: "a", ctrlKey: true, bubbles: true}));
    editor.dispatchEvent(new ClipboardEvent("paste", {clipboardData, bubbles: true}));
})"""


def block(seed: int) -> str:
    generator, names, lines = random.Random(seed), list("abcdef"), []
    for index in range(STATEMENTS):
        left, right = generator.choice(names[-8:]), generator.choice([*names, "2", "3"])
        names.append(generator.choice([f"t{index}", f"t{index}", generator.choice("xyzab")]))
        lines.append(f"{names[-1]} = {left} {generator.choice('+-*')} {right}")
    return "\n".join(lines)


def row(page: Page, level: str) -> list[str]:
    page.select_option("[name=level]", level)
    page.wait_for_selector("form[aria-busy=false]")
    times: list[float] = [page.evaluate(EDIT, block(seed)) for seed in range(EDITS)]
    return [f"{STATEMENTS} statements at -O{level}", f"{statistics.median(times):.0f}", f"{max(times):.0f}"]


def main() -> None:
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.goto((SITE / "index.html").as_uri())
        print_table(["update of the playground", "median ms", "slowest ms"], (row(page, level) for level in "12"))
    print(f"The site is {sum(len(gzip.compress(path.read_bytes())) for path in SITE.iterdir()) / 1000:.0f} kB gzipped.")


if __name__ == "__main__":
    main()
