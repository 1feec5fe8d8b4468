"""Asks the page's WebAssembly, with no browser."""

import json
import subprocess
from pathlib import Path

WASM = Path(__file__).resolve().parents[2] / "target/wasm32-unknown-unknown/web/dagopt_web.wasm"
RESPOND = """
const fs = require("node:fs");
const code = new WebAssembly.Module(fs.readFileSync(process.argv[1]));
const { memory, buffer, respond } = new WebAssembly.Instance(code, { page: { progress() {} } }).exports;
const bytes = (length, address = buffer(length) >>> 0) => new Uint8Array(memory.buffer, address, length);
const request = fs.readFileSync(0);
bytes(request.length).set(request);
process.stdout.write(Buffer.from(bytes(respond())));
"""
# The view of an answer that cannot be read takes no time.
DEFAULTS = {
    "level": "2",
    "algebra": "stable",
    "arith": "real",
    "from": "tac",
    "to": "c",
    "view": "check",
    "answer": "?",
    "style": "dragon",
}


def answer(language="en", **fields):
    request = json.dumps(DEFAULTS | fields | {"language": language}).encode()
    done = subprocess.run(["node", "-e", RESPOND, WASM], input=request, capture_output=True, check=True)
    return json.loads(done.stdout)
