"""The playground's one state, its history, its files, and the one result that belongs to it."""

import random
import re
from functools import partial

import pytest
from playground import (
    choose_view,
    download,
    fill,
    long_sum,
    open_link,
    settled,
    text_of,
    type_source,
)
from playwright.sync_api import expect

DROP = """([selector, name, text]) => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([text], name));
    const drop = new DragEvent("drop", {dataTransfer, bubbles: true, cancelable: true});
    document.querySelector(selector).dispatchEvent(drop);
}"""


def chip(page, name):
    return page.locator("#names").get_by_role("button", name=name, exact=True)


def paste(page, text):
    page.evaluate("text => navigator.clipboard.writeText(text)", text)
    page.keyboard.press("Control+v")
    settled(page)


def open_file(page, name, content):
    content = content.encode() if isinstance(content, str) else content
    page.set_input_files("#file", {"name": name, "mimeType": "text/plain", "buffer": content})


def saved_name(page):
    with page.expect_download() as saved:
        page.click("#save")
    return saved.value.suggested_filename


def everything(page):
    settings = settled(page).evaluate("[...new FormData(document.forms[0])]")
    return settings, text_of(page), text_of(page, "answer"), page.inner_text("#shown"), page.inner_text("#output")


def offered(page):
    return page.locator("[name=to] option:enabled").evaluate_all("all => all.map(one => one.value)")


def test_a_switch_and_its_verdict_outlast_every_edit_of_the_program(page):
    open_link(page, v=1, source="x = a+b\ny = a*b", answer="x = b+a", view="check")
    chip(page, "y").click()
    for keys, text in [
        ("Control+End", "\nt1 = a; y = t1"),
        ("Control+End", " "),
        ("Control+a", "x = a + b\ny = a*b\nt1 = b\ny = t1"),
    ]:
        page.locator("#source .cm-content").press(keys)
        paste(page, text)
        expect(chip(page, "y")).to_have_attribute("aria-pressed", "false")
    page.keyboard.press("Control+a")
    page.keyboard.press("Control+x")
    page.keyboard.press("Control+v")
    expect(page.locator("#verdict")).to_contain_text("proved")
    type_source(page, "x = a + b\ny = a - b\nz = 5")
    expect(page.locator("#notice")).to_contain_text("another program")
    expect(page.locator("#verdict")).to_contain_text("y differs")


def test_a_switch_shows_its_state_while_the_text_has_a_fault(page):
    type_source(page, "x = a+b\ny = a*b")
    page.keyboard.type("+")
    chip(settled(page), "y").click()
    expect(chip(page, "y")).to_have_attribute("aria-pressed", "false")


@pytest.mark.parametrize("moves", [["reload", "back", "Control+z"], ["back", "Control+y"]])
def test_undo_never_overwrites_what_back_returns_to(page, moves):
    type_source(page, "mine = a + b")
    page.select_option("#examples", "dead.tac")
    for move in moves:
        settled(page)
        {"reload": page.reload, "back": page.go_back}.get(move, partial(page.keyboard.press, move))()
    choose_view(page, "tree")
    page.reload()
    settled(page).go_back()
    expect(page.locator("#code")).to_have_text("mine = a + b")


def test_another_view_keeps_what_can_be_redone(page):
    type_source(page, "y = p * q")
    page.click("#undo")
    choose_view(page, "tree")
    page.click("#redo")
    assert text_of(page) == "y = p * q"


@pytest.mark.parametrize("way", ["keys", "buttons", "browser"])
def test_going_back_and_forth_loses_nothing(page, way):
    type_source(page, "y = p * q")
    before = everything(page)
    page.select_option("#examples", "dead.tac")
    choose_view(page, "check")
    fill(page, "answer", "a = b + c")
    chip(page, "b").click()
    page.select_option("[name=language]", "zh")
    after = everything(page)
    back, forth, times = {
        "keys": (lambda: page.keyboard.press("Control+z"), lambda: page.keyboard.press("Control+Shift+z"), 5),
        "buttons": (lambda: page.click("#undo"), lambda: page.click("#redo"), 5),
        "browser": (page.go_back, page.go_forward, 1),
    }[way]
    for move, expected in (back, before), (forth, after):
        for _ in range(times):
            move()
        assert everything(page) == expected


def test_undo_and_back_share_one_history(page):
    type_source(page, "y = p * q")
    page.focus("#examples")
    page.select_option("#examples", "dead.tac")
    page.keyboard.press("Control+z")
    assert text_of(page) == "y = p * q"
    page.keyboard.press("Control+y")
    page.go_back()
    assert text_of(page) == "y = p * q"
    page.keyboard.press("Control+y")
    assert "live: a, b" in text_of(page)


def test_undo_takes_back_a_run_of_typing_and_leaves_the_caret_there(page):
    page.evaluate("performance.now = () => 0")
    type_source(page, "y = a\nz = b")
    page.keyboard.press("ArrowUp")
    page.keyboard.type(" + cd")
    page.keyboard.press("Control+z")
    page.keyboard.type("1")
    assert text_of(page) == "y = a1\nz = b"


@pytest.mark.parametrize("way", ["within the page", "with a reload", "out of the page"])
def test_back_just_after_typing_keeps_the_text(page, way):
    if way != "out of the page":
        page.select_option("#examples", "dead.tac")
    page.clock.install()
    page.clock.pause_at(page.evaluate("Date.now()") / 1000 + 60)
    fill(page, "source", "y = p * q")
    page.go_back()
    page.clock.resume()
    if way == "with a reload":
        page.reload()
    page.go_forward()
    expect(page.locator("#code")).to_have_text("y = p * q")


@pytest.mark.parametrize("view", ["dag", "steps"])
@pytest.mark.parametrize("moment", ["running", "cancelled", "faulty"])
def test_nothing_can_be_taken_from_an_older_result(page, view, moment):
    page.select_option("[name=level]", "3")
    choose_view(page, view)
    savers = page.locator("#copy, .save:visible, #save-steps:visible")
    assert savers.count() > 1 and all(button.is_enabled() for button in savers.all())
    fill(page, "source", "y = $" if moment == "faulty" else long_sum(3000))
    if moment == "cancelled":
        page.click("#cancel")
    elif moment == "faulty":
        settled(page)
    assert savers.count() > 1 and all(button.is_disabled() for button in savers.all())
    page.evaluate("navigator.clipboard.writeText('untouched')")
    page.focus("#code")
    page.evaluate("getSelection().selectAllChildren(document.querySelector('#code'))")
    page.keyboard.press("Control+c")
    assert page.evaluate("navigator.clipboard.readText()") == "untouched"


@pytest.mark.parametrize(
    ("fields", "operations"),
    [({"source": "y = a+b+a+b", "prove": "yes"}, 2), ({"source": "y = (s + x) - s", "level": 2, "to": "c"}, 2)],
)
def test_every_pane_shows_one_program(page, fields, operations):
    open_link(page, v=1, **fields)
    expect(page.locator("#counts li").first).to_have_text(re.compile(f"→ {operations}$"))
    assert sum(label in "+-−" for label in page.locator(".stage .node .label").all_text_contents()) == operations
    expect(page.locator("figure h2").first).to_have_text("DAG of the optimized code")
    choose_view(page, "flow")
    assert len(re.findall("[+−-]", page.locator(".stage .block").nth(1).text_content())) == operations


@pytest.mark.parametrize(
    ("source", "answer", "message"),
    [
        ("x = a*b + c*d", "x = a*b + c*d // 2", "`//` begins a comment here"),
        ("", "x = 1", "the original has no code"),
        ("# a remark", "# another", "the original has no code"),
    ],
)
def test_what_cannot_be_compared_gets_no_verdict(page, source, answer, message):
    open_link(page, v=1, view="check", source=source, answer=answer)
    expect(page.locator("#answer-faults")).to_contain_text(message)
    expect(page.locator("#verdict")).to_be_empty()


def test_a_counterexample_is_small_and_uses_the_names_of_the_page(page):
    open_link(page, v=1, view="check", source="y = abs(a)*b + c", answer="y = a*b + c")
    verdict = page.text_content("#verdict")
    assert re.search(r"input: +a=-\d b=-?\d c=-?\d\n +the original: +-?\d+\n +your answer: +-?\d+", verdict), verdict
    fill(page, "answer", "y = abs(a)*b + c; a = 0")
    expect(page.locator("#verdict")).to_contain_text("an input of the original, so your answer must")
    page.select_option("[name=language]", "zh")
    expect(page.locator("#verdict")).to_contain_text("是原代码的输入，你的答案不得改变它")


@pytest.mark.parametrize("level", "12")
def test_the_flow_graph_is_whole_and_follows_the_level(dagopt, page, level):
    names = [f"value{index}" for index in range(20)]
    source = f"k = 1; if k goto L; write 7; L: y = {' + '.join(names)}; if y goto L"
    open_link(page, v=1, view="flow", level=level, source=source)
    picture = download(page, "svg").decode()
    assert picture == dagopt("dag", "--flow", f"-O{level}", "--to", "svg", stdin=source)
    assert ("write 7" in picture) == (level == "1")
    assert all(len(re.findall(rf"\b{name}\b", picture)) >= 2 for name in names)


def test_exactly_the_outputs_that_work_are_offered(page):
    sums = "".join(f"  v{index + 1}: int = mul v{index} b;\n" for index in range(400))
    for notation, source, has_c in [
        ("bril", f"@main(v0: int, b: int) {{\n{sums}  print v400;\n}}", True),
        ("tac", "y = y * b + c\n" * 400 + "L: if y goto L", False),
        ("tac", "y = erf(x)", True),
    ]:
        open_link(page, v=1, source=source, **{"from": notation})
        outputs = offered(page)
        assert ("c" in outputs) == has_c
        for output in outputs:
            page.select_option("[name=to]", output)
            expect(settled(page).locator("#copy")).to_be_enabled()
    assert "erf" in page.get_attribute("[name=to] [value=rust]", "label")


@pytest.mark.parametrize("name", ["homework3.tac", "constructor", "__proto__", "a.toString", "作业 3.txt"])
def test_a_file_is_saved_under_its_own_name(page, name):
    open_file(page, name, "y = p * q")
    expect(page.locator("#code")).to_have_text("y = p * q")
    page.locator("#source .cm-content").press("Space")
    page.reload()
    assert saved_name(settled(page)) == name
    page.select_option("#examples", "squares.bril")
    assert saved_name(page) == "program.bril"


def test_files_as_people_save_them(page):
    for index, encoding in enumerate(["utf-8-sig", "utf-16"]):
        open_file(page, "a.tac", f"面积 = 长 * 宽\r\ny = {index}\r\n".encode(encoding))
        expect(page.locator("#code")).to_contain_text(f"y = {index}")
        assert text_of(page) == f"面积 = 长 * 宽\ny = {index}\n"
    for name, content, message in [
        ("b.tac", "长 = 1".encode("gbk"), "not UTF-8"),
        ("c.c", "y = 7/2;", "the dagopt command"),
    ]:
        open_file(page, name, content)
        expect(page.locator("#notice")).to_contain_text(message)
        expect(page.locator("#code")).to_contain_text("y = 1")


@pytest.mark.parametrize("place", ["header", "#source .cm-content"])
def test_a_dropped_file_is_opened(page, place):
    page.evaluate(DROP, [place, "dropped.tac", "y = p * q"])
    expect(page.locator("#code")).to_have_text("y = p * q")
    assert (text_of(page), saved_name(page)) == ("y = p * q", "dropped.tac")


def test_a_file_that_is_dropped_on_the_answer_is_the_answer(page):
    open_link(page, v=1, view="check", source="y = q * p")
    page.evaluate(DROP, ["#answer .cm-content", "answer.tac", "y = p * q"])
    expect(page.locator("#verdict")).to_contain_text("proved")
    assert text_of(page) == "y = q * p"


@pytest.mark.parametrize("lines", [20_000, 300_000])
def test_a_file_too_large_for_a_link_survives_a_reload(page, lines):
    generator = random.Random(0)
    type_source(page, "y = older")
    page.reload()
    settled(page)
    open_file(page, "long.tac", "".join(f"# {generator.random()}\n" for _ in range(lines)) + "z = p + q")
    expect(page.locator("#code")).to_have_text("z = p + q")
    page.reload()
    expect(settled(page).locator("#code")).to_have_text("z = p + q")


def test_a_text_that_the_browser_cannot_keep_gets_a_notice(page):
    page.evaluate("""() => {
        const refuse = (call) => function (...parts) {
            if (JSON.stringify(parts).includes("p + q")) throw new DOMException("too large");
            return call.apply(this, parts);
        };
        History.prototype.replaceState = refuse(History.prototype.replaceState);
        Storage.prototype.setItem = refuse(Storage.prototype.setItem);
    }""")
    open_file(page, "long.tac", "".join(f"# {random.Random(line).random()}\n" for line in range(20_000)) + "z = p + q")
    expect(page.locator("#code")).to_have_text("z = p + q")
    page.reload()
    expect(page.locator("#notice")).to_contain_text("too long for the browser")


@pytest.mark.parametrize(
    ("source", "language"), [("double f(double x) { return x*x; }", "C"), ("def f(x):\n    return x*x", "Python")]
)
def test_a_function_in_another_language_is_named(page, source, language):
    type_source(page, source)
    expect(page.locator("#source-faults")).to_contain_text(f"looks like {language},")
    assert "--" not in page.inner_text("#messages")


def test_what_a_message_advises_can_be_done_on_the_page(page):
    open_link(page, v=1, source="y = f(x) + f(x)", to="c")
    expect(page.locator("#code-faults")).to_contain_text("Pure functions: f")
    page.get_by_label("Pure functions").fill("f")
    expect(page.locator("#code")).to_contain_text("double compute")
    open_link(page, v=1, source="y = a // b")
    expect(page.locator("#source-faults")).to_contain_text("Read doubtful text")
    page.get_by_label("Read doubtful text").check()
    expect(page.locator("#code")).to_have_text("y = a")
    expect(page.locator("#warnings")).to_contain_text("begins a comment")
    open_link(page, v=1, source="([]=, a, i, x)", to="tac")
    expect(page.locator("#notes")).to_contain_text("Array first in []=")
    page.get_by_label("Array first in []=").check()
    expect(page.locator("#code")).to_have_text("a[i] = x")


@pytest.mark.parametrize("language", ["en", "zh"])
def test_no_message_names_a_flag(page, language):
    for source, fields in [
        ("t1 = f(a); y = t1 + b.Value", {"to": "c"}),
        ("y = a xor b", {"to": "python"}),
        ("y = a + b", {"arith": "i32", "to": "matlab"}),
        ("y = (int) x", {}),
        ("int q = a / 2;", {}),
        ("y = a div b", {}),
        ("%x = add i32 %a, 1", {}),
        ("y = (x - 1)*(x + 1) + 1 - x*x*k", {"level": 2, "algebra": "exact", "to": "c"}),
        (long_sum(200), {}),
        ("y = f(a)", {"view": "check", "answer": "y = 1; a = 2"}),
    ]:
        open_link(page, v=1, source=source, language=language, **fields)
        titles = page.locator("option[title]").evaluate_all("all => all.map(one => one.title)")
        said = " ".join([*page.locator(".faults, #notes, #verdict").all_text_contents(), *titles])
        assert not re.search(r"--[a-z]|dagopt (dag|opt)", said), source


def test_a_setting_that_does_not_apply_says_why_and_does_no_harm(page):
    open_link(page, v=1, source="y = x*x", prove="yes", wrt="x")
    page.select_option("[name=arith]", "i32")
    expect(settled(page).locator("#code")).to_have_text("y = x * x")
    expect(page.locator(".faults p")).to_have_count(0)
    expect(page.locator("#minimality")).to_be_empty()
    for name, reason in [("prove", "exact"), ("wrt", "exact"), ("algebra", "-O2"), ("registers", "register machine")]:
        expect(page.locator(f"[name={name}]")).to_be_disabled()
        expect(page.locator(f"label:has([name={name}]) small")).to_contain_text(reason)
    page.select_option("[name=arith]", "real")
    expect(page.locator("#code")).to_contain_text("dy_dx")
    expect(page.locator("[name=prove]")).to_be_checked()
