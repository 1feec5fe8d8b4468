"""Verdicts on changed functions of LLVM IR, against a search of all their inputs and against `lli`."""

import itertools
import random
import re
import subprocess

import pytest
from llvm_ir import output
from test_llvm import FLAGS, PREDICATES, Undefined, interpret, signed

WIDTH = 3
TYPE = f"i{WIDTH}"
UNDEFINED = "undefined"


def instruction(rng, number):
    def operand():
        values = ["%a", "%b", *(f"%v{earlier}" for earlier in range(number))]
        return rng.choice([values[-1], rng.choice(values), rng.choice(values), str(rng.randint(-4, 3))])

    if rng.random() < 0.2:
        test = f"%c{number} = icmp {rng.choice(PREDICATES)} {TYPE} {operand()}, {operand()}"
        return f"{test}\n%v{number} = select i1 %c{number}, {TYPE} {operand()}, {TYPE} {operand()}"
    opcode = rng.choice(["add", "sub", "and", *FLAGS])
    flags = "".join(f" {flag}" for flag in FLAGS[opcode].split() if rng.random() < 0.3)
    last = rng.choice(["%a", "%b", "0", "1", "2"]) if "sh" in opcode else operand()
    return f"%v{number} = {opcode}{flags} {TYPE} {operand()}, {last}"


def function(lines, attribute, name="f"):
    body = "\n".join(lines)
    return f"define {TYPE} @{name}({TYPE} %a, {TYPE} {attribute} %b) {{\n{body}\nret {TYPE} %v{len(lines) - 1}\n}}\n"


def result(lines, attribute, a, b):
    """None is poison."""
    if attribute and b is None:
        return UNDEFINED
    try:
        return interpret("\n".join(["", *lines, f"call void @see({TYPE} %v{len(lines) - 1})"]), [a, b, 0])[0]
    except Undefined:
        return UNDEFINED


def goes_wrong(first, second, a, b):
    old, new = result(*first, a, b), result(*second, a, b)
    return old != UNDEFINED and (new == UNDEFINED or old is not None and old != new)


def mutant(rng, lines):
    changed = rng.randrange(len(lines))
    flagless = re.sub(r" (nuw|nsw|exact|disjoint)", "", lines[changed])
    line = rng.choice([instruction(rng, changed), flagless, re.sub(r"= (add|sub|mul|shl) ", r"= \1 nsw ", flagless)])
    return [*lines[:changed], line, *lines[changed + 1 :]]


def under_lli(calls):
    """The value of each pair of a function's lines and its arguments."""
    module = 'declare i32 @printf(ptr, ...)\n@format = constant [4 x i8] c"%d\\0A\\00"\n'
    main = ""
    for n, (lines, arguments) in enumerate(calls):
        module += function(lines, "", f"f{n}")
        main += f"%r{n} = call {TYPE} @f{n}({', '.join(f'{TYPE} {value}' for value in arguments)})\n"
        main += f"%s{n} = sext {TYPE} %r{n} to i32\ncall i32 (ptr, ...) @printf(ptr @format, i32 %s{n})\n"
    return output("lli-19", "-O0", stdin=f"{module}define i32 @main() {{\n{main}ret i32 0\n}}\n").split()


@pytest.mark.parametrize("seed", range(3))
def test_no_verdict_on_a_mutant_is_false(dagopt, seed):
    rng, proved, calls, reported = random.Random(seed), 0, [], []
    inputs = list(itertools.product([*range(2**WIDTH), None], repeat=2))
    for _ in range(200):
        lines = [instruction(rng, number) for number in range(rng.randint(1, 4))]
        attribute = rng.choice(["", "noundef"])
        first, second = (lines, attribute), (mutant(rng, lines), rng.choice([attribute] * 5 + ["", "noundef"]))
        command = [dagopt.path, "check", "--from", "llvm", "-e", function(*first), "-e", function(*second)]
        done = subprocess.run(command, capture_output=True, encoding="utf-8", check=False)
        if all(result(*first, *arguments) == UNDEFINED for arguments in inputs):
            assert done.returncode == 2 and "nothing could be compared" in done.stderr, command
            continue
        if not any(goes_wrong(first, second, *arguments) for arguments in inputs):
            assert done.stdout.startswith("equivalent: proved"), command
            proved += 1
            continue
        found = re.search(r"input: +a=(\S+) b=(\S+)\n +first: +(.*)\n +second: +(.*)", done.stdout)
        assert found, command
        arguments = [None if value == "poison" else int(value) % 2**WIDTH for value in found.groups()[:2]]
        assert goes_wrong(first, second, *arguments), command
        # A machine has no poison, so only a difference of plain values can be run.
        if re.fullmatch(r"[-\d]+", "".join(found.groups())):
            calls += [(side[0], [signed(value, WIDTH) for value in arguments]) for side in (first, second)]
            reported += found.groups()[2:]
    assert proved > 50 and len(reported) > 40
    assert under_lli(calls) == reported
