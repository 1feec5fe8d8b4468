"""api.py [CHECKOUT]: fails if the Rust library has lost or changed a public item of the release.

With the checkout of a release, it lists that release's items instead; released-api.txt is that list for 861742d.
An item is its path and its signature, as rustdoc's JSON gives them. A type or an enum's list that callers can match
in full is an item too, so that nothing can be added to it.
"""

import json
import os
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
# These have no stable name, or follow from other traits.
UNSTABLE_TRAITS = {"Freeze", "StructuralPartialEq", "UnsafeUnpin", "TrivialClone"}


def spelled(node: Any) -> str:
    """A type or a signature, without ids, the names of parameters, or the modules that types live in."""
    if isinstance(node, list):
        return ", ".join(map(spelled, node))
    if not isinstance(node, dict):
        return str(node).split("::")[-1]
    members = {
        key: [pair[1] for pair in value] if key == "inputs" and "is_c_variadic" in node else value
        for key, value in node.items()
    }
    texts = (
        (key, spelled(value)) for key, value in members.items() if value and key not in ("id", "header", "has_body")
    )
    named = ("output", "borrowed_ref", "is_mutable", "slice", "tuple", "impl_trait", "dyn_trait", "array")
    return " ".join(f"{key}({text})" if key in named else text for key, text in texts if text)


def items(index: dict[str, Any], number: int, parent: str) -> Iterator[str]:
    item = index[str(number)]
    ((kind, inner),) = item["inner"].items()
    path, children = f"{parent}::{item['name']}", []
    if kind == "use":
        yield from items(index, inner["id"], parent)
    elif kind == "impl":
        if inner["trait"] is None:
            path, children = parent, inner["items"]
        elif not (inner["blanket_impl"] or inner["is_negative"] or spelled(inner["trait"]) in UNSTABLE_TRAITS):
            yield f"impl {spelled(inner['trait'])} for {spelled(inner['for'])}"
    elif kind in ("struct", "enum", "variant"):
        shape = inner.get("kind", {})
        shape = next(iter(shape.values()), {}) if isinstance(shape, dict) else {}
        members = inner.get("variants") or (shape.get("fields", []) if isinstance(shape, dict) else shape)
        is_open = (
            "non_exhaustive" in str(item["attrs"]) or "'has_stripped_fields': True" in str(shape) or None in members
        )
        children = [*filter(None, members), *inner.get("impls", [])]
        yield f"{kind} {path}" + ("" if is_open else f" with exactly {len(members)} members")
    elif kind == "module":
        children = inner["items"]
    else:
        yield f"{kind} {path}: {spelled(inner['type'] if kind in ('constant', 'assoc_const') else inner)}"
    for child in children:
        yield from items(index, child, path)


def public_items(checkout: Path) -> set[str]:
    command = ["cargo", "rustdoc", "-q", "-p", "dagopt", "--lib", "--", "-Zunstable-options", "--output-format=json"]
    subprocess.run(command, cwd=checkout, env=os.environ | {"RUSTC_BOOTSTRAP": "dagopt"}, check=True)
    crate = json.loads((checkout / os.environ.get("CARGO_TARGET_DIR", "target") / "doc/dagopt.json").read_text())
    return {line.replace("::dagopt::", "") for line in items(crate["index"], crate["root"], "")}


if __name__ == "__main__":
    if sys.argv[1:]:
        print("\n".join(sorted(public_items(Path(sys.argv[1])))))
    elif lost := set((HERE / "released-api.txt").read_text().splitlines()) - public_items(HERE.parent):
        sys.exit("These items of the release are gone or have changed:\n" + "\n".join(sorted(lost)))
