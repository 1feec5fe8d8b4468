"""Pictures as Graphviz and Chromium render them."""

import itertools
import json
import random
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import pytest
from browser import chromium, watched_page

EXAMPLES = sorted((Path(__file__).parents[2] / "examples").glob("*.*"))
FAULTS = (Path(__file__).parent / "picture_faults.js").read_text(encoding="utf-8")


def random_block(seed):
    generator = random.Random(seed)
    names, lines = ["a", "b", "半径", "WWW_wide_name"], []
    for index in range(generator.randint(3, 38)):
        x, y, z = (generator.choice(names[-6:] if generator.random() < 0.6 else [*names, "2.5"]) for _ in range(3))
        result = generator.choice([f"t{index}"] * 4 + ["a", "面积", f"sum_of_{index}"])
        forms = [f"{x} {generator.choice(['+', '-', '*', '/', '<='])} {y}"] * 8
        forms += [x, f"-{x}", f"m[{x}]", f"atan2({x}, {y})", f"g({x}, {y}, {z}, {x})"]
        lines.append(f"m[{y}] = {z}" if generator.random() < 0.08 else f"{result} = {generator.choice(forms)}")
        names += [result] * lines[-1].startswith(f"{result} =")
    return "\n".join(lines)


@pytest.fixture(scope="module")
def page():
    with chromium() as browser, watched_page(browser, "about:") as page:
        yield page


@pytest.mark.parametrize("style", ["dragon", "chinese"])
def test_nothing_touches_in_random_dags(dagopt, page, style):
    pictures = [dagopt("dag", "--to", "svg", "--style", style, "--pure", "g", stdin=random_block(n)) for n in range(60)]
    assert max(picture.count("data-node=") for picture in pictures) >= 40
    page.set_content("".join(pictures))
    assert page.evaluate(FAULTS) == []


def test_nothing_touches_in_the_examples(dagopt, page):
    flags = itertools.product(EXAMPLES, ["--ast", "-O1", "-O2"], ["en", "zh"])
    page.set_content("".join(dagopt("dag", path, level, "--to", "svg", "--lang", lang) for path, level, lang in flags))
    assert page.evaluate(FAULTS) == []


def graphviz(dot, form):
    done = subprocess.run(["dot", f"-T{form}"], input=dot, capture_output=True, encoding="utf-8", check=True)
    assert not done.stderr
    return done.stdout


@pytest.mark.parametrize("level", ["--ast", "-O1", "-O2"])
def test_graphviz_swaps_no_operands(dagopt, level):
    blocks = ["a + b + (b + a)", "t = a * b; x = t + t", *map(random_block, range(10))]
    for source in [[path] for path in EXAMPLES] + [["-e", block] for block in blocks]:
        drawn = json.loads(graphviz(dagopt("dag", *source, level, "--to", "dot"), "json"))
        names, leaving = [item["name"] for item in drawn["objects"]], {}
        for edge in drawn.get("edges", []):
            start = next(step["points"][0] for step in edge["_draw_"] if step["op"] == "b")
            leaving.setdefault(names[edge["tail"]], []).append((start[0], names[edge["head"]]))
        for node in json.loads(dagopt("dag", *source, level, "--to", "json"))["nodes"]:
            edges = sorted(leaving.get(f"n{node['id']}", []))
            assert [head for _, head in edges] == [f"n{operand}" for operand in node["operands"]], source
            assert len({x for x, _ in edges}) == len(edges)


@pytest.mark.parametrize("path", EXAMPLES, ids=lambda path: path.name)
def test_flow_graphs_have_every_block(dagopt, path):
    blocks = json.loads(dagopt("dag", "--flow", path, "--to", "json"))["blocks"]
    svg, dot = (dagopt("dag", "--flow", path, "--to", form) for form in ("svg", "dot"))
    for picture in svg, graphviz(dot, "svg"):
        texts = set(ElementTree.fromstring(picture).itertext())
        assert {block["name"] for block in blocks} | {"ENTRY", "EXIT"} <= texts


@pytest.mark.parametrize("flags", [[], ["--flow"], ["--analysis", "live"], ["--analysis", "interference"]])
def test_markup_in_a_name_stays_text(dagopt, flags):
    name = r"</text><b>&amp;\5CN]"
    module = f'define i32 @f(i32 %a) {{\n  %"{name}" = add i32 %a, 1\n  ret i32 %"{name}"\n}}\n'
    svg, dot = (dagopt("dag", *flags, "--from", "llvm", "--to", form, stdin=module) for form in ("svg", "dot"))
    for picture in svg, graphviz(dot, "svg"):
        assert "</text><b>&amp;" in "".join(ElementTree.fromstring(picture).itertext())
    assert "<b>" not in dagopt("dag", *flags, "--from", "llvm", "--to", "mermaid", stdin=module)
