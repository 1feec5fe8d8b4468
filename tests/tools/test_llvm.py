"""LLVM IR, judged by LLVM's own tools and by an interpreter that knows poison."""

import random
import re

import pytest
from common import ROOT
from llvm_ir import compile_c, output, saving, sizes, verify

C_PROGRAM = r"""
#include <stdio.h>
struct pair { int x, y; };
static int jump(int n, int k) {
    static void *const places[] = {&&even, &&odd};
    int twice = n * k + n * k;
    goto *places[n & 1];
even: return twice + 0;
odd: return twice * 1 - k;
}
static double norm(double x, float y) { double sum = x * x + y; return sum / 4 + (x * x + y) * (0.1 + 0.2); }
int main(int count, char **words) {
    unsigned long total = 0;
    for (int i = 0; i < 40; i++) {
        struct pair p = {i * count + 3, count * i + 3};
        unsigned char low = p.x * 7 + p.y * 7;
        switch (p.x - p.y + i % 4) {
        case 0: total += low + low + low; break;
        case 1: total ^= jump(i, count + count); break;
        case 2: total += i ? 100 / i + 100 / i : 5;
        default: total = total * 3 + (total >> 2) + (total >> 2);
        }
    }
    printf("%lu %a\n", total, norm(total, 0.3f));
}
"""

RUST_PROGRAM = """
#[inline(never)]
fn mix(a: u32, b: u32) -> u32 { a.wrapping_mul(b).wrapping_add(b.wrapping_mul(a)).wrapping_add(0) }
fn main() {
    let words: Vec<String> = (0..9).map(|n| format!("{}", mix(n, 7) / (n + 1))).collect();
    println!("{words:?} {}", std::panic::catch_unwind(|| words[20].len()).is_err());
}
"""


def test_the_example(dagopt):
    before = (ROOT / "examples/polynomial.ll").read_text()
    assert saving(before, dagopt("opt", "--from", "llvm", "-O1", stdin=before)) == 0
    assert saving(before, dagopt("opt", "--from", "llvm", stdin=before)) == 6


@pytest.mark.parametrize("level", ["-O1", "-O2"])
@pytest.mark.parametrize("records", ["true", "false"])
@pytest.mark.parametrize("flags", ["-fdiscard-value-names", "-fno-discard-value-names"])
def test_c_with_debug_information(dagopt, flags, records, level):
    module = compile_c(C_PROGRAM, "-g", "-Xclang", "-disable-O0-optnone", flags)
    before = output("opt-19", "-S", "-passes=sroa", f"--write-experimental-debuginfo={records}", stdin=module)
    after = dagopt("opt", "--from", "llvm", level, stdin=before)
    assert saving(before, after) > 0
    assert len(re.findall("dbg.value", after)) == len(re.findall("dbg.value", before)) > 10
    assert output("lli-19", stdin=after) == output("lli-19", stdin=before)


def test_cpp_with_exceptions(dagopt, tmp_path):
    source = """
        extern "C" int printf(const char *, ...);
        struct Guard { int n; ~Guard() { printf("%d ", n * n + n * n); } };
        int risky(int n) { if (n % 3 + n % 3 == 2) throw n + 0; return n * 1; }
        int main() {
            for (int i = 0; i < 6; i++)
                try { Guard guard{i + i * 0}; printf("%d\\n", risky(i) + 0); }
                catch (int n) { printf("!%d\\n", n + 0); }
        }"""
    flags = ["-S", "-emit-llvm", "-Xclang", "-disable-O0-optnone", "-o", "-", "-x", "c++", "-"]
    before = output("opt-19", "-S", "-passes=sroa", stdin=output("clang-19", *flags, stdin=source))
    after = dagopt("opt", "--from", "llvm", stdin=before)
    assert "landingpad" in after and saving(before, after) >= 6
    printed = []
    for module in before, after:
        output("clang++-19", "-w", "-x", "ir", "-", "-o", tmp_path / "program", stdin=module)
        printed.append(output(tmp_path / "program"))
    assert printed[0] == printed[1]


@pytest.mark.parametrize("flags", [["-g"], ["-g", "-Copt-level=1", "-Cno-prepopulate-passes"]])
def test_what_rustc_writes(dagopt, tmp_path, flags):
    """rustc's LLVM is too new for the installed verifier, so only dagopt reads the result."""
    (tmp_path / "main.rs").write_text(RUST_PROGRAM)
    output("rustc", *flags, "--emit=llvm-ir", "--out-dir", tmp_path, tmp_path / "main.rs")
    after = dagopt("opt", tmp_path / "main.ll")
    old, new = sizes((tmp_path / "main.ll").read_text()), sizes(after)
    assert all(new[name] <= old[name] for name in old) and sum(new.values()) < sum(old.values())
    assert dagopt("opt", "--from", "llvm", "-O0", stdin=after) == after


FLAGS = {"add": "nuw nsw", "sub": "nuw nsw", "mul": "nuw nsw", "shl": "nuw nsw", "or": "disjoint", "and": "", "xor": ""}
FLAGS |= {"lshr": "exact", "ashr": "exact", "udiv": "exact", "sdiv": "exact", "urem": "", "srem": ""}
PREDICATES = ["eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge"]


class Undefined(Exception):
    pass


def signed(value, width):
    return value - (value >> (width - 1) << width)


def binary(opcode, flags, width, a, b):
    """The language reference, on unsigned values. None is poison."""
    if opcode[1:] in ("div", "rem") and (
        not b or opcode[0] == "s" and b == 2**width - 1 and a in (None, 2**width // 2)
    ):
        raise Undefined
    if a is None or b is None or "sh" in opcode and b >= width:
        return None
    if opcode in ("sdiv", "srem", "ashr"):
        a, b = signed(a, width), b if opcode == "ashr" else signed(b, width)
    if opcode[1:] in ("div", "rem", "shr"):
        divisor = 2**b if "sh" in opcode else b
        quotient = a // divisor if "sh" in opcode or (a < 0) == (b < 0) else -(-a // b)
        remainder = a - quotient * divisor
        return None if "exact" in flags and remainder else (remainder if "rem" in opcode else quotient) % 2**width

    def exact(a, b, count):
        return {"add": a + b, "sub": a - b, "mul": a * b, "and": a & b, "or": a | b, "xor": a ^ b}.get(
            opcode, a << count
        )

    count = b if opcode == "shl" else 0
    result = exact(a, b, count) % 2**width
    wraps = {"nuw": exact(a, b, count) != result, "disjoint": a & b}
    wraps["nsw"] = exact(signed(a, width), signed(b, width), count) != signed(result, width)
    return None if any(wraps[flag] for flag in flags) else result


def interpret(function, arguments):
    """Runs the functions that `random_function` writes, and returns what they pass to @see."""
    values, seen, skip_to = dict(zip(["%a", "%b", "%c"], arguments, strict=True)), [], None
    for line in function.splitlines()[1:]:
        words = re.findall(r"[^\s,()]+", line)
        if skip_to or len(words) < 3:
            skip_to = None if words == [skip_to] else skip_to
            continue
        place = next(index for index, word in enumerate(words) if re.fullmatch(r"i\d+|label", word))
        width = int(words[place][1:]) if words[place] != "label" else 0

        def value(word, width=width):
            return values[word] if word[0] == "%" else int({"true": 1, "false": 0}.get(word, word)) % 2**width

        opcode, flags, operands = words[2], words[3:place], words[place + 1 :]
        if words[0] == "call":
            seen.append(value(operands[0]))
        elif words[0] == "br":
            if width and value(operands[0]) is None:
                raise Undefined
            skip_to = operands[4][1:] + ":" if width and not value(operands[0]) else None
        elif opcode == "select":
            choice = value(operands[0])
            values[words[0]] = None if choice is None else value(operands[2 if choice else 4], int(operands[1][1:]))
        elif opcode in ("zext", "sext", "trunc"):
            x, wide = value(operands[0]), int(operands[2][1:])
            values[words[0]] = None if x is None else (signed(x, width) if opcode == "sext" else x) % 2**wide
        elif opcode == "icmp":
            a, b = map(value, operands)
            if None not in (a, b) and flags[0][0] == "s":
                a, b = signed(a, width), signed(b, width)
            orders = {"eq": [0], "ne": [-1, 1], "lt": [-1], "le": [-1, 0], "gt": [1], "ge": [0, 1]}[flags[0][-2:]]
            values[words[0]] = None if None in (a, b) else int((a > b) - (a < b) in orders)
        else:
            values[words[0]] = binary(opcode, flags, width, *map(value, operands))
    return seen


def random_function(rng, name, width):
    ty, lines, values, written = f"i{width}", [], ["%a", "%b", "%c"], []
    opcodes = rng.choice([["add", "sub"], ["add", "sub", "mul", "shl"], ["add", "sub", "mul"] * 3 + list(FLAGS)])

    def define(text):
        lines.append(f"  %v{len(lines)} = {text}")
        return f"%v{len(lines) - 1}"

    def operand():
        return rng.choice(
            [values[-1], rng.choice(values), rng.choice(values[:3]), rng.choice(["0", "1", "2", "3", "-1"])]
        )

    def condition():
        return define(f"icmp {rng.choice(PREDICATES)} {ty} {operand()}, {operand()}")

    def code():
        for _ in range(rng.randint(1, 10)):
            draw = rng.random()
            opcode, operands = rng.choice(written) if written and draw < 0.2 else (rng.choice(opcodes), None)
            written.append((opcode, operands or [operand(), operand()]))
            flags = "".join(f" {flag}" for flag in FLAGS[opcode].split() if rng.random() < 0.35)
            values.append(define(f"{opcode}{flags} {ty} {', '.join(written[-1][1])}"))
            if draw > 0.96:
                values.append(define(f"select i1 {condition()}, {ty} {operand()}, {ty} {operand()}"))
            elif draw > 0.92 and width > 1:
                values.append(define(f"{rng.choice('sz')}ext i1 {define(f'trunc {ty} {operand()} to i1')} to {ty}"))
        lines.extend(f"  call void @see{width}({ty} {value})" for value in [rng.choice(values), values[-1]])

    code()
    if rng.random() < 0.5:
        lines += [f"  br i1 {condition()}, label %then, label %end", "then:"]
        known = len(values), len(written)
        code()
        del values[known[0] :], written[known[1] :]
        lines += ["  br label %end", "end:"]
        code()
    return "\n".join([f"define void @{name}({ty} %a, {ty} %b, {ty} %c) {{", *lines, "  ret void", "}"])


@pytest.mark.parametrize(("level", "count"), [("-O1", 200), ("-O2", 1500), ("-O3", 200)])
def test_no_value_becomes_poison_or_changes(dagopt, level, count):
    rng, widths = random.Random(level), [1, 2, 3, 4, 4, 5, 8, 33, 64]
    functions = [
        (width, random_function(rng, f"f{index}", width)) for index, width in enumerate(rng.choices(widths, k=count))
    ]
    before = "".join(f"declare void @see{width}(i{width})\n" for width in sorted(set(widths)))
    before += "".join(function + "\n" for _, function in functions)
    after = dagopt("opt", "--from", "llvm", level, "--effort", "1", stdin=before)
    assert saving(before, after) > count
    for (width, old), new in zip(functions, re.findall(r"(?ms)^define.*?^}", after), strict=True):
        for _ in range(12):
            choices = [0, 1, 2, 3, -1, -2, 2 ** (width - 1), 2 ** (width - 1) - 1, rng.getrandbits(64)]
            arguments = [None if rng.random() < 0.05 else rng.choice(choices) % 2**width for _ in range(3)]
            try:
                expected = interpret(old, arguments)
            except Undefined:
                continue
            found = interpret(new, arguments)
            assert all(a in (None, b) for a, b in zip(expected, found, strict=True)), f"{arguments}\n{old}\n{new}"


def test_unreachable_cycles_stay_valid(dagopt):
    module = """define i8 @f(i8 %x) {
          %1 = add i8 %x, 0
          ret i8 %1
        up:
          %p = add i8 %q, 0
          br label %down
        down:
          %q = mul i8 %p, 1
          ret i8 %q
        }"""
    after = dagopt("opt", "--from", "llvm", stdin=module)
    verify(after)
    assert "ret i8 %x" in after


@pytest.mark.parametrize("flags", [["-O3", "-ffast-math"], ["-O2", "-ffp-contract=on"]])
def test_vectorized_floats_stay_valid_and_keep_their_values(dagopt, flags):
    main = """#include <stdio.h>
        double x[16 * N], y[16 * N];
        int main() {
            void (*kernels[])(const double *, double *, int, double) = {lennard_jones, bezier, inverse_4x4, collision};
            for (int i = 0; i < 16 * N; i++) x[i] = 1 + i * i % 17 / 16.0;
            for (int k = 0; k < 4; k++) kernels[k](x, y, N, 1.5), printf("%.6g %.6g\\n", y[3], y[N + 9]);
        }"""
    source = (ROOT / "bench/llvm_kernels.c").read_text() + main
    before = output("clang-19", *flags, "-DN=13", "-S", "-emit-llvm", "-o", "-", "-x", "c", "-", stdin=source)
    after = dagopt("opt", "--from", "llvm", stdin=before)
    assert "<2 x double>" in after and after != before
    verify(after)
    assert output("lli-19", stdin=after) == output("lli-19", stdin=before)


@pytest.mark.parametrize("width", [8, 32, 64])
def test_a_function_written_as_c_gives_the_same_values(dagopt, tmp_path, width):
    rng, ty = random.Random(width), f"i{width}"
    lines = [f"%v{n} = {opcode} {ty} %a, %{'s' if 'sh' in opcode else 'b'}" for n, opcode in enumerate(FLAGS)]
    lines += [f"%c{n} = icmp {predicate} {ty} %a, %b" for n, predicate in enumerate(PREDICATES)]
    lines += [f"%v{len(FLAGS) + n} = sext i1 %c{n} to {ty}" for n in range(len(PREDICATES))]
    count = len(FLAGS) + len(PREDICATES)
    for n in range(count):
        lines += [f"%m{n} = mul {ty} {f'%h{n - 1}' if n else 0}, 3", f"%h{n} = add {ty} %m{n}, %v{n}"]
    body = "\n".join([f"%s = and {ty} %b, 7", *lines, f"ret {ty} %h{count - 1}"])
    module = f"define {ty} @f({ty} %b, {ty} %a) {{\n{body}\n}}"
    pairs = [(rng.getrandbits(rng.choice([3, 64])) | 2, rng.getrandbits(64)) for _ in range(40)]
    calls = "".join(f"if (f({b}u, {a}u) != g((T){b}u, (T){a}u)) return 1;" for b, a in pairs)
    code = dagopt("opt", "-O0", "--from", "llvm", "--to", "c", "--name", "g", stdin=module)
    (tmp_path / "f.ll").write_text(module)
    (tmp_path / "g.c").write_text(f"{code}\ntypedef int{width}_t T; T f(T, T); int main() {{ {calls} }}")
    output("clang-19", "-w", tmp_path / "f.ll", tmp_path / "g.c", "-o", tmp_path / "program")
    assert output(tmp_path / "program") == ""
