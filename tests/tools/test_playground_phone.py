"""The playground on a small screen, and under a finger."""

from playground import choose_view, open_link
from playwright.sync_api import expect

CHAIN = "\n".join(f"x{index + 1} = x{index} + {index + 2}" for index in range(10))
FONT_SIZES = "all => all.map(one => parseFloat(getComputedStyle(one).fontSize) * one.getScreenCTM().a)"


def touch(page, *frames):
    """Each frame has the place of every finger."""
    session = page.context.new_cdp_session(page)
    for index, frame in enumerate(frames):
        points = [{"x": x, "y": y, "id": finger} for finger, (x, y) in enumerate(frame)]
        session.send(
            "Input.dispatchTouchEvent", {"type": "touchMove" if index else "touchStart", "touchPoints": points}
        )
    session.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})


def test_a_phone_needs_no_sideways_scrolling(page):
    page.set_viewport_size({"width": 360, "height": 740})
    for view in "tree", "steps", "flow", "check", "dag":
        choose_view(page, view)
        assert page.evaluate("document.documentElement.scrollWidth") <= 360
        controls = page.locator("button:visible, select:visible, #views span, [name=wrt]:visible")
        assert min(controls.evaluate_all("all => all.map(one => one.getBoundingClientRect().height)")) >= 32


def test_the_code_comes_before_the_settings(phone):
    assert phone.locator("#source").bounding_box()["y"] < 200
    phone.click("summary")
    phone.select_option("[name=level]", "2")
    expect(phone.locator("summary")).to_contain_text("-O2")


def test_each_step_is_legible_and_in_view_and_can_be_zoomed(phone):
    open_link(phone, v=1, view="steps", source=CHAIN)
    labels = phone.locator("#page #pictures .label")
    for _ in range(9):
        phone.click("#forward")
        node, frame = (phone.locator(f"#page {part}").last.bounding_box() for part in (".current .body", "#pictures"))
        for start, length in ("x", "width"), ("y", "height"):
            assert frame[start] <= node[start] <= frame[start] + frame[length] - node[length]
    size = min(labels.evaluate_all(FONT_SIZES))
    assert size >= 10
    phone.click("#larger")
    assert min(labels.evaluate_all(FONT_SIZES)) > 1.2 * size


def test_the_steps_keep_the_focus_at_their_ends(page):
    open_link(page, v=1, view="steps", source="x = a + b; y = x * x")
    for button, position in ("#forward", "2 / 2"), ("#back", "1 / 2"):
        page.focus(button)
        for _ in range(3):
            page.keyboard.press("Enter")
        expect(page.locator(button)).to_be_focused()
        expect(page.locator("#position")).to_have_text(position)


def test_a_wide_table_shows_that_it_scrolls(phone):
    phone.select_option("#examples", "quicksort.tac")
    choose_view(phone, "steps")
    assert min(phone.locator("#page svg text").evaluate_all(FONT_SIZES)) >= 8
    overflows = phone.locator(".wide").evaluate_all("all => all.map(one => one.scrollWidth > one.clientWidth + 50)")
    table = phone.locator(".wide").nth(len(overflows) - 1 - overflows[::-1].index(True))
    table.evaluate("one => one.firstElementChild.style.visibility = 'hidden'")
    at_start = table.screenshot()
    table.evaluate("one => one.scrollLeft = one.scrollWidth")
    assert table.screenshot() != at_start


def test_a_finger_scrolls_a_tall_tree_and_then_the_page_and_two_zoom(phone):
    open_link(phone, v=1, view="tree", source="y = " + " + ".join("abcdefghij"))
    stage = phone.locator(".stage").first
    stage.evaluate("one => scrollTo(0, one.getBoundingClientRect().top - 100)")
    start = phone.evaluate("scrollY")
    for _ in range(6):
        touch(phone, *([(180, y)] for y in range(380, 140, -20)))
        phone.wait_for_timeout(200)
    assert stage.evaluate("one => one.scrollTop") > 0
    assert phone.evaluate("scrollY") > start
    phone.wait_for_timeout(1000)
    phone.evaluate("y => scrollTo(0, y)", start)
    width = stage.locator("svg").bounding_box()["width"]
    touch(phone, *([(180 - gap, 250), (180 + gap, 250)] for gap in range(40, 110, 10)))
    assert stage.locator("svg").bounding_box()["width"] > 1.5 * width
