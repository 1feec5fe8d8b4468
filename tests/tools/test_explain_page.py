"""The page that `explain` writes, driven in Chromium."""

from pathlib import Path

import pytest
from browser import watched_page
from playwright.sync_api import expect

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.fixture
def explain(dagopt, browser, tmp_path):
    path = tmp_path / "steps.html"
    with watched_page(browser, path.as_uri()) as page:

        def open_page(*arguments):
            dagopt("explain", *arguments, "-o", path)
            page.goto(path.as_uri())
            return page

        yield open_page


def numbers(page, selector):
    return page.locator(f"#pictures {selector}").evaluate_all("nodes => nodes.map(node => Number(node.dataset.node))")


def test_buttons_and_keys_step_and_nodes_keep_their_places(explain):
    page = explain(EXAMPLES / "ring.tac")
    first = page.locator('#pictures [data-node="1"] text').first
    place = first.bounding_box()
    assert numbers(page, ".node:not(.later)") == [1]
    expect(page.locator("#back")).to_be_disabled()
    page.click("#forward")
    page.keyboard.press("ArrowRight")
    expect(page.locator("[aria-current] button")).to_have_text("(3) T2:=R+r")
    expect(page.locator("#story")).to_contain_text("Created n5 = n3 + n4.")
    assert numbers(page, ".node:not(.later)") == [1, 2, 3, 4, 5]
    assert numbers(page, ".current") == [3, 4, 5]
    expect(page.locator("#pictures .name", has_text="T4")).to_be_hidden()
    page.keyboard.press("End")
    assert numbers(page, ".dead") == [1]
    expect(page.locator("#pictures .removed")).to_have_text("B")
    assert first.bounding_box() == place
    page.click("#back")
    page.keyboard.press("ArrowLeft")
    expect(page.locator("#position")).to_have_text("9 / 11")
    assert numbers(page, ".dead") == []
    expect(page.locator("#pictures .removed")).to_have_count(0)


def test_the_print_view_has_a_figure_for_each_statement(explain):
    page = explain(EXAMPLES / "reassign.tac")
    page.emulate_media(media="print")
    expect(page.locator("#sheet figure:visible")).to_have_count(4)
    expect(page.locator("#stepper")).to_be_hidden()
    expect(page.locator("#sheet figure").first.locator(".node:not(.later)")).to_have_count(3)


def test_steps_go_from_block_to_block_in_chinese(explain):
    page = explain(EXAMPLES / "loop.tac", "--lang", "zh", "-O2")
    page.click("#code >> text=t3 := 4 * i")
    expect(page.locator("#story")).to_contain_text("公共子表达式")
    expect(page.locator("#pictures svg:visible")).to_have_count(1)
    expect(page.locator("#pictures svg:visible")).to_contain_text("t3")
    expect(page.locator("svg .block")).to_have_count(5)


def test_markup_in_a_comment_or_a_file_name_stays_text(explain, tmp_path):
    comment = '</script></pre><img src="missing.png">"'
    path = tmp_path / '"><img src=x>&amp;.tac'
    path.write_text(f"x = a < b  # {comment}\n")
    page = explain(path)
    assert page.title() == page.inner_text("h1") == path.name
    expect(page.locator("pre").first).to_contain_text(comment)
    expect(page.locator("img")).to_have_count(0)
    expect(page.locator("#story h3")).to_have_text("(1) x = a < b")


def test_an_empty_program_has_a_page(explain):
    expect(explain("-e", "").locator(".step")).to_have_count(0)
