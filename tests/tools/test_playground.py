"""The site in web/dist, driven in Chromium. It is opened from the disk, as a teacher may hand it out."""

import gzip
import random
from pathlib import Path
from urllib.parse import urlencode

import pytest
from browser import chromium, watched_page
from playwright.sync_api import expect

ROOT = Path(__file__).resolve().parents[2]
SITE = ROOT / "web/dist"
INDEX = (SITE / "index.html").as_uri()


@pytest.fixture(scope="module")
def browser():
    assert SITE.exists(), "build the site first: npm --prefix web run build"
    with chromium() as browser:
        yield browser


@pytest.fixture
def page(browser):
    with watched_page(browser, SITE.as_uri(), locale="en", permissions=["clipboard-read", "clipboard-write"]) as page:
        page.goto(INDEX)
        yield settled(page)


def settled(page):
    page.wait_for_selector("form[aria-busy=false]")
    return page


def type_source(page, text):
    page.fill("[name=source]", text)
    settled(page)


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


def test_the_site_is_small_when_gzipped():
    assert 0 < sum(len(gzip.compress(path.read_bytes())) for path in SITE.iterdir()) < 1_300_000


def test_every_example_gives_the_bytes_of_the_command(dagopt, page):
    for path in sorted((ROOT / "examples").iterdir()):
        page.select_option("#examples", path.name)
        flags = ["--from", settled(page).input_value("[name=from]")]
        text = path.read_text(encoding="utf-8")
        choose_view(page, "dag")
        for level in "0321":
            page.select_option("[name=level]", level)
            assert settled(page).text_content("#code") == dagopt("opt", *flags, f"-O{level}", stdin=text), path.name
        assert download(page, "svg").decode() == dagopt("dag", *flags, "--to", "svg", stdin=text), path.name
        choose_view(page, "steps")
        assert page.get_attribute("#page", "srcdoc") == dagopt("explain", *flags, "--to", "html", stdin=text), path.name


def test_results_follow_typing(page):
    type_source(page, "")
    page.locator("[name=source]").press_sequentially("x = (a+b) * (a+b)")
    expect(page.locator("#code")).to_have_text("t1 = a + b\nx = t1 * t1")
    expect(page.locator("#counts")).to_contain_text("operations 3 → 2")
    expect(page.locator(".node")).to_have_count(4)
    page.select_option("[name=to]", "quad")
    expect(page.locator("#code")).to_contain_text("(+, a, b, t1)")
    page.click("#copy")
    assert page.evaluate("navigator.clipboard.readText()") == page.text_content("#code")


def test_an_error_is_underlined_and_the_picture_stays(page):
    type_source(page, "面积 = 长 * 宽\ny = 长 $ 2")
    expect(page.locator("#source .fault")).to_have_text("$")
    expect(page.locator("#faults")).to_contain_text("Line 2:")
    expect(page.locator(".node")).to_have_count(8)
    type_source(page, "y = 2")
    expect(page.locator("#source .fault, #faults p")).to_have_count(0)


def test_a_name_can_be_made_live_or_dead(page):
    page.locator("#names button", has_text="T0").press("Enter")
    expect(page.locator("#code")).to_contain_text("T0:=3.14")
    expect(page.locator("#names :focus")).to_have_attribute("aria-pressed", "true")
    page.locator(".stage .name", has_text="B").click()
    expect(page.locator("#code")).not_to_contain_text("B:=")
    expect(page.locator(".node.dead")).to_have_count(2)


def test_statements_and_nodes_light_each_other(page):
    page.hover('[data-node="5"] .label')
    expect(page.locator("#source .current")).to_have_text(["T2:=R+r", "T4:=R+r"])
    page.locator("#source .statement", has_text="T6:=R-r").hover(force=True)
    expect(page.locator(".node.current")).to_have_attribute("data-node", "7")


def test_pictures_pan_zoom_and_download(page):
    node = page.locator('[data-node="8"] .body')
    before = node.bounding_box()
    page.locator(".stage").first.press("ArrowLeft")
    assert node.bounding_box()["x"] > before["x"] + 10
    page.locator(".stage").first.press("+")
    assert node.bounding_box()["width"] > before["width"] * 1.2
    assert download(page, "png").startswith(b"\x89PNG")
    choose_view(page, "tree")
    expect(page.locator(".stage svg")).to_have_count(2)
    page.select_option("#examples", "loop.tac")
    expect(page.locator(".stage .block")).to_have_count(5)


def test_stepping(page):
    choose_view(page, "steps")
    frame = page.frame_locator("#page")
    frame.locator("#forward").click()
    page.keyboard.press("ArrowRight")
    expect(frame.locator("#story h3")).to_have_text("(3) T2:=R+r")


def test_checking_an_answer(page):
    choose_view(page, "check")
    page.fill("[name=answer]", "A = 6.28 * (R + r); B = A * (r - R)")
    expect(page.locator("#verdict")).to_contain_text("not equivalent: B differs")
    page.fill("[name=answer]", "A = 6.28 * (R + r); B = A * (R - r)")
    expect(page.locator("#verdict")).to_contain_text("proved")
    expect(page.locator("#scores")).to_contain_text("Your answer 4 operations")


def test_a_link_holds_the_whole_state(page):
    type_source(page, "甲 = 7 / 2 + a  # 100% & more\nb = 甲 * 2")
    for name, value in {"arith": "i32", "level": "2", "to": "quad", "style": "chinese", "language": "zh"}.items():
        page.select_option(f"[name={name}]", value)
    page.locator("#names button", has_text="b").click()
    choose_view(page, "tree")
    page.click("#share")
    link, shown = page.evaluate("navigator.clipboard.readText()"), page.inner_text("main") + page.inner_text("#output")
    page.goto("about:blank")
    page.goto(link)
    assert settled(page).inner_text("main") + page.inner_text("#output") == shown
    assert page.input_value("[name=source]").startswith("甲 = 7 / 2 + a  # 100% & more\n")
    expect(page.locator("#code")).to_have_text("(+, 3, a, 甲)")


def test_a_link_of_the_first_version_opens_and_a_later_one_is_named(page):
    open_link(page, v=1, source="x = a * 1; y = 2", level=2, dead="y", arith="unheard of")
    expect(page.locator("#code")).to_have_text("x = a")
    open_link(page, v=2, source="x = 1")
    expect(page.locator("#notice")).to_contain_text("later version")


@pytest.mark.parametrize("view", ["dag", "flow", "steps", "check"])
def test_markup_in_a_link_stays_text(page, view):
    markup = '</textarea></script></text><img src="missing.png">'
    open_link(page, v=1, source=f"x = a < b # {markup}", answer=markup, view=view, live=markup, style=markup)
    assert markup in page.input_value("[name=source]")
    expect(page.locator("#code")).to_have_text("x = a < b")
    assert all(frame.locator("img").count() == 0 for frame in page.frames)


def test_a_long_search_shows_progress_and_can_be_cancelled(page):
    page.select_option("[name=level]", "3")
    generator = random.Random(0)
    terms = ("*".join(generator.choices("abcdefghijklmn", k=7)) for _ in range(3000))
    page.fill("[name=source]", "x = " + " + ".join(terms))
    expect(page.locator("#progress[value]")).to_be_visible(timeout=30_000)
    page.click("#cancel")
    expect(page.locator("#notice")).to_contain_text("Cancelled")
    type_source(page, "x = a + 0")
    expect(page.locator("#code")).to_have_text("x = a")


def test_a_phone_needs_no_sideways_scrolling(page):
    page.set_viewport_size({"width": 360, "height": 740})
    for view in "tree", "steps", "flow", "check", "dag":
        choose_view(page, view)
        assert page.evaluate("document.documentElement.scrollWidth") <= 360
