"""What the playground computes and shows, in Chromium and in Firefox."""

import gzip
import json
import random
import re
import shutil
from pathlib import Path

import pytest
from marionette_driver import By, Wait
from marionette_driver.marionette import Marionette
from playground import (
    INDEX,
    ROOT,
    SITE,
    choose_view,
    copied_link,
    download,
    fill,
    long_sum,
    open_link,
    settled,
    text_of,
    type_source,
)
from playwright.sync_api import expect


def test_the_site_is_small_when_gzipped():
    assert 0 < sum(len(gzip.compress(path.read_bytes())) for path in SITE.iterdir()) < 1_500_000


def test_every_example_gives_the_bytes_of_the_command(dagopt, page):
    for path in sorted((ROOT / "examples").glob("*.*")):
        page.select_option("#examples", path.name)
        flags = ["--from", settled(page).input_value("[name=from]")]
        text = path.read_text(encoding="utf-8")
        choose_view(page, "dag")
        for level in "0321":
            page.select_option("[name=level]", level)
            assert settled(page).text_content("#code") == dagopt("opt", *flags, f"-O{level}", stdin=text), path.name
        assert download(page, "svg").decode() == dagopt("dag", *flags, "--to", "svg", stdin=text), path.name
        choose_view(page, "steps")
        with page.expect_download() as saved:
            page.click("#save-steps")
        assert Path(saved.value.path()).read_text("utf-8") == dagopt("explain", *flags, "--to", "html", stdin=text), (
            path.name
        )


def test_results_follow_typing(page):
    type_source(page, "")
    page.keyboard.type("x = (a+b) * (a+b)")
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
    expect(page.locator("#source-faults")).to_contain_text("Line 2:")
    expect(page.locator(".node")).to_have_count(8)
    type_source(page, "y = 2")
    expect(page.locator("#source .fault, #source-faults p")).to_have_count(0)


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
    page.locator("#source .cm-line", has_text="T6:=R-r").hover(position={"x": 20, "y": 8})
    expect(page.locator(".node.current")).to_have_attribute("data-node", "7")


def test_pictures_pan_zoom_and_download(page):
    node = page.locator('[data-node="8"] .body')
    before = node.bounding_box()
    for _ in range(4):
        page.locator(".stage").first.press("+")
    zoomed = node.bounding_box()
    assert zoomed["width"] > before["width"] * 2
    page.mouse.move(900, 500)
    page.mouse.down()
    page.mouse.move(900, 560, steps=3)
    page.mouse.up()
    assert node.bounding_box()["y"] > zoomed["y"] + 50
    assert download(page, "png").startswith(b"\x89PNG")
    choose_view(page, "tree")
    expect(page.locator(".stage svg")).to_have_count(2)
    page.select_option("#examples", "loop.tac")
    expect(page.locator(".stage .block")).to_have_count(5)


def test_stepping(page):
    choose_view(page, "steps")
    frame = page.locator("#page")
    frame.locator("#forward").click()
    page.keyboard.press("ArrowRight")
    expect(frame.locator("#story h3")).to_have_text("(3) T2:=R+r")


def test_checking_an_answer(page):
    choose_view(page, "check")
    fill(page, "answer", "A = 6.28 * (R + r); B = A * (r - R)")
    expect(page.locator("#verdict")).to_contain_text("not equivalent: B differs")
    fill(page, "answer", "A = 6.28 * (R + r); B = A * (R - r)")
    expect(page.locator("#verdict")).to_contain_text("proved")
    expect(page.locator("#scores")).to_contain_text("Your answer 4 operations")


def test_a_link_holds_the_whole_state(page):
    type_source(page, "甲 = 7 / 2 + a  # 100% & more\nb = 甲 * 2")
    for name, value in {"arith": "i32", "level": "2", "to": "quad", "style": "chinese", "language": "zh"}.items():
        page.select_option(f"[name={name}]", value)
    page.locator("#names button", has_text="b").click()
    choose_view(page, "tree")
    link, shown = copied_link(page), page.inner_text("#shown") + page.inner_text("#output")
    page.goto("about:blank")
    page.goto(link)
    assert settled(page).inner_text("#shown") + page.inner_text("#output") == shown
    assert text_of(page).startswith("甲 = 7 / 2 + a  # 100% & more\n")
    expect(page.locator("#code")).to_have_text("(+, 3, a, 甲)")


def test_a_link_of_the_first_version_opens_and_a_later_one_is_named(page):
    open_link(page, v=1, source="x = a * 1; y = 2", level=2, dead="y", arith="unheard of")
    expect(page.locator("#code")).to_have_text("x = a")
    open_link(page, v=3, source="x = 1")
    expect(page.locator("#notice")).to_contain_text("later version")


@pytest.mark.parametrize("view", ["dag", "flow", "steps", "check"])
def test_markup_in_a_link_stays_text(page, view):
    markup = '</textarea></script></text><img src="missing.png">'
    open_link(page, v=1, source=f"x = a < b # {markup}", answer=markup, view=view, live=markup, style=markup)
    assert markup in text_of(page)
    expect(page.locator("pre#code")).to_have_text("x = a < b")
    assert all(frame.locator("img").count() == 0 for frame in page.frames)


def test_a_long_search_shows_progress_and_can_be_cancelled(page):
    page.select_option("[name=level]", "3")
    fill(page, "source", long_sum(3000))
    expect(page.locator("#progress[value]")).to_be_visible(timeout=30_000)
    expect(page.locator("#copy")).to_be_disabled()
    page.click("#cancel")
    expect(page.locator("#notice")).to_contain_text("Cancelled")
    expect(page.locator("#copy")).to_be_disabled()
    page.click("#again")
    expect(page.locator("#work")).to_be_visible()
    page.keyboard.press("Escape")
    expect(page.locator("#notice")).to_contain_text("Cancelled")
    type_source(page, "x = a + 0")
    expect(page.locator("#code")).to_have_text("x = a")


@pytest.mark.parametrize("way", ["undo", "back"])
def test_an_example_does_not_lose_the_text_or_the_answer(page, way):
    type_source(page, "y = p * q")
    choose_view(page, "check")
    fill(page, "answer", "y = q * p")
    page.select_option("#examples", "dead.tac")
    assert "live: a, b" in text_of(settled(page)) and text_of(page, "answer") == ""
    page.go_back() if way == "back" else page.locator("#source .cm-content").press("Control+z")
    expect(page.locator("#verdict")).to_contain_text("proved")
    assert (text_of(page), text_of(page, "answer")) == ("y = p * q", "y = q * p")


def test_a_reload_just_after_typing_keeps_the_text(page):
    fill(page, "source", "y = p * q")
    page.reload()
    assert text_of(settled(page)) == "y = p * q"


def test_a_long_text_is_compressed_or_else_goes_through_a_file(page, tmp_path):
    generator, path = random.Random(0), tmp_path / "long.tac"
    type_source(page, "# the same remark\n" * 20_000 + "y = p * q")
    link = copied_link(page)
    assert len(link) < 3000
    path.write_text("".join(f"# {generator.random()}\r\n" for _ in range(110_000)) + "z = p + q")
    page.set_input_files("#file", path)
    expect(page.locator("#code")).to_have_text("z = p + q")
    assert copied_link(page) == link
    expect(page.locator("#notice")).to_contain_text("too long for a link")
    with page.expect_download() as saved:
        page.click("#save")
    assert Path(saved.value.path()).read_text() == path.read_text()
    page.goto(link)
    expect(page.locator("#code")).to_have_text("y = p * q")


def test_a_switch_belongs_to_its_program_and_changes_nothing_else(page):
    chip, link = page.locator("#names button", has_text="B"), copied_link(page)
    chip.click()
    settled(page)
    chip.click()
    assert copied_link(settled(page)) == link
    chip.click()
    type_source(page, "A = p + q; B = p * q")
    expect(chip).to_have_attribute("aria-pressed", "true")
    chip.click()
    choose_view(page, "check")
    fill(page, "answer", "A = p + q; p = 0")
    expect(page.locator("#verdict")).to_contain_text("p differs")


def test_an_error_takes_the_verdict_away_and_the_tabs_still_work(page):
    open_link(page, v=1, source="y = a + b", answer="y = b + a", view="check")
    expect(page.locator("#verdict")).to_contain_text("proved")
    type_source(page, "y = a +")
    fill(page, "answer", "y = 1")
    expect(settled(page).locator("#verdict")).to_be_empty()
    expect(page.locator("#copy")).to_be_disabled()
    choose_view(page, "dag")
    expect(page.locator("#check")).to_be_hidden()


def test_outputs_that_would_be_refused_are_not_offered_or_copied(page):
    page.select_option("[name=to]", "c")
    type_source(page, "L: i = i + 1; if i < n goto L")
    expect(page.locator("#code-faults")).to_contain_text("a jump")
    expect(page.locator("#copy")).to_be_disabled()
    assert page.locator("[name=to] option:enabled").evaluate_all("all => all.map(one => one.value)")[:4] == [
        "same",
        "tac",
        "quad",
        "triple",
    ]
    assert page.locator("[name=to] option[value=rust]").evaluate("one => one.disabled")


def test_a_link_has_defaults_and_names_what_is_wrong_with_it(page):
    page.select_option("[name=level]", "3")
    link = copied_link(settled(page))
    page.evaluate("location.hash = '#v=1&source=y%3Da*1&arith=i7&colour=red'")
    expect(page.locator("#notice")).to_contain_text("arith, colour")
    expect(page.locator("[name=level]")).to_have_value("1")
    for cut, words in [(link[:-20], "damaged"), (f"{INDEX}#v=1&live=&dead=&from=tac&source=y+%3D+a", "cut off")]:
        page.goto("about:blank")
        page.goto(cut)
        expect(page.locator("#notice")).to_contain_text(words)


def test_notes_warnings_and_errors_are_shown_in_either_language(page):
    type_source(page, "t1 = (n + 1) // 2\ny = t1")
    expect(page.locator("#source-faults")).to_contain_text("Line 1: `//` begins a comment here")
    type_source(page, "t1 = n + 1\nif t1 goto L1")
    expect(page.locator("#warnings")).to_contain_text("Line 2: there is no label")
    expect(page.locator("#notes")).to_contain_text("taken as dead")
    page.select_option("[name=language]", "zh")
    page.select_option("#examples", "ring.tac")
    assert text_of(settled(page)).startswith("# 合并已知量")
    type_source(page, "y = (a")
    expect(page.locator("#source-faults")).to_contain_text("括号")


def test_each_analysis_is_shown_in_either_language(page):
    page.select_option("#examples", "loop.tac")
    choose_view(page, "analysis")
    for analysis, english, chinese in [
        ("reaching", "Use-definition chains", "ud 链"),
        ("available", "e_kill", "可用表达式分析"),
        ("live", "fixed point", "不动点"),
        ("loops", "if t1 <= 80", "强度削弱"),
        ("interference", "least number of registers is 4", "最少需要 4 个寄存器"),
    ]:
        page.select_option("#analyses", analysis)
        for language, words in ("en", english), ("zh", chinese):
            page.select_option("[name=language]", language)
            expect(page.locator("#page")).to_contain_text(words)
    expect(page.locator("#page svg .variable")).to_have_count(9)


def test_what_is_only_tested_gets_no_tick(page):
    for answer, kind in ("y = cos(x)**2 + sin(x)**2", "right"), ("y = 1", "tested"), ("y = 2", "wrong"):
        open_link(page, v=1, view="check", source="y = sin(x)**2 + cos(x)**2", answer=answer)
        expect(page.locator("#verdict")).to_have_class(kind)


def test_a_block_has_one_name_in_the_flow_graph_and_the_steps(page):
    open_link(page, v=1, view="flow", source="goto M; L: y = 7; M: y = a; if a < b goto N; y = b; N: write y")
    blocks = page.locator(".stage .block").all_text_contents()[1:-1]
    assert "live in: a, b" in blocks[0]
    choose_view(page, "steps")
    assert page.locator("#page .block").all_text_contents()[1:-1] == blocks


def test_a_fault_far_down_is_shown_and_another_notation_is_offered(page):
    type_source(page, "y = a + b\n" * 36 + "y = $\n" + "y = a\n" * 40)
    expect(page.locator("#source .fault")).to_be_in_viewport()
    expect(page.locator("#source .cm-lineNumbers").get_by_text("37", exact=True)).to_be_in_viewport()
    for name in "squares.bril", "polynomial.ll":
        type_source(page, (ROOT / "examples" / name).read_text())
        page.click("#offer")
        expect(settled(page).locator("#source-faults")).to_be_empty()
    choose_view(page, "flow")
    expect(page.locator(".stage .legend", has_text=re.compile("true|false"))).to_have_count(2)


def test_another_output_or_view_does_not_search_again(page):
    page.add_init_script(
        "const Real = Worker; Worker = class extends Real { constructor(url) { super(url);"
        "this.addEventListener('message', ({data}) => window.reports += 'share' in data); } }; window.reports = 0"
    )
    open_link(page, v=1, level=3, source=long_sum(12))
    reports = page.evaluate("reports")
    page.select_option("[name=to]", "quad")
    for view in "steps", "flow", "tree":
        choose_view(page, view)
    assert page.evaluate("reports") == reports > 0


def test_copy_is_a_few_tabs_from_the_editor(page):
    type_source(page, "; ".join(f"y{index} = a + {index}" for index in range(130)))
    for _ in range(3):
        page.keyboard.press("Tab")
    expect(page.locator("#copy")).to_be_focused()


def test_steps_survive_another_language_and_print_whole(page):
    choose_view(page, "steps")
    page.locator("#page .step").nth(3).click()
    page.select_option("[name=language]", "zh")
    expect(settled(page).locator("#position")).to_contain_text("4 /")
    assert len(re.findall(rb"/Type /Page\b", page.pdf())) > 2


def test_pictures_are_legible_and_in_view_and_panes_can_be_moved(page):
    for key in ["+"] * 6 + ["ArrowLeft"] * 30:
        page.locator(".stage").first.press(key)
    type_source(page, "y = a + b")
    expect(page.locator(".node").first).to_be_in_viewport()
    page.select_option("#examples", "ring.tac")
    choose_view(page, "tree")
    sizes = "all => all.map(one => parseFloat(getComputedStyle(one).fontSize) * one.getScreenCTM().a)"
    assert min(page.locator(".stage .label").evaluate_all(sizes)) >= 10
    width = page.locator("#input").bounding_box()["width"]
    page.locator("#across").press("ArrowRight")
    assert page.locator("#input").bounding_box()["width"] > width + 30
    type_source(page, long_sum(200))
    assert page.locator("#code").bounding_box()["height"] > 300


def test_registers_derivatives_and_minimality(page):
    type_source(page, "y = x**15")
    page.check("[name=prove]")
    expect(page.locator("#minimality")).to_contain_text("proved minimal: no program has fewer than 5")
    page.uncheck("[name=prove]")
    page.fill("[name=wrt]", "x")
    expect(page.locator("#code")).to_contain_text("dy_dx")
    open_link(page, v=1, source="x = (a + b) - (c + d)", to="asm", registers=1)
    expect(page.locator("#code")).to_contain_text("ST t")


def test_typing_through_an_input_method(page):
    type_source(page, "")
    session = page.context.new_cdp_session(page)
    for spelling, word, rest in [("mianji", "面积", " = "), ("chang", "长", " * 2")]:
        for length in range(1, len(spelling) + 1):
            session.send(
                "Input.imeSetComposition", {"text": spelling[:length], "selectionStart": length, "selectionEnd": length}
            )
            settled(page)
        session.send("Input.insertText", {"text": word})
        page.keyboard.type(rest)
    expect(page.locator("#code")).to_have_text("面积 = 长 * 2")


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_axe_finds_no_barrier(page, scheme):
    page.emulate_media(color_scheme=scheme)
    page.evaluate((ROOT / "web/node_modules/axe-core/axe.min.js").read_text() + "; 0")
    for view in "dag", "tree", "steps", "flow", "check":
        choose_view(page, view)
        found = page.evaluate("axe.run({preload: false})")["violations"]
        assert [(fault["id"], fault["nodes"][0]["target"]) for fault in found] == [], view


def test_the_main_paths_in_firefox(tmp_path):
    firefox = Marionette(
        bin=shutil.which("firefox-esr") or shutil.which("firefox"),
        headless=True,
        port=0,
        gecko_log=str(tmp_path / "log"),
        workspace=str(tmp_path),
    )
    try:
        firefox.start_session()

        def find(selector):
            return firefox.find_element(By.CSS_SELECTOR, selector)

        def wait_for(selector, text):
            script = f"const part = document.querySelector({json.dumps(selector)});"
            script += "return (part?.shadowRoot ?? part)?.textContent"
            Wait(firefox, timeout=30).until(lambda _: text in (firefox.execute_script(script) or ""))

        firefox.navigate(f"{INDEX}#v=1&language=en&level=2")
        find("#source .cm-content").send_keys("y = a*c + b*c")
        wait_for("#code", "y = c * t1")
        wait_for(".stage", "y")
        Wait(firefox).until(lambda _: "#v=2" in firefox.get_url())
        firefox.refresh()
        find("label:has([value=steps])").click()
        wait_for("#page", "Building the DAG")
        find("label:has([value=check])").click()
        find("#answer .cm-content").send_keys("y = (a + b)*c")
        wait_for("#verdict", "proved")
        find("option[value='loop.tac']").click()
        wait_for(".stage", "ENTRY")
        firefox.go_back()
        wait_for("#verdict", "proved")
    finally:
        firefox.cleanup()
