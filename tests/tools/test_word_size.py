"""The library gives the same bytes with 32-bit words, as WebAssembly has, and with 64-bit ones."""

import random

import pytest
from page import answer


def formulas(rng, outputs, terms, variables, degree, divisors):
    def term():
        factors = [f"x{rng.randrange(variables)}" for _ in range(rng.randint(1, degree))]
        divisor = f"/(1 + x{rng.randrange(divisors)})" if divisors and rng.random() < 0.3 else ""
        return "*".join([str(rng.choice([1, 1, 2, 3, 35, 0.125])), *factors]) + divisor

    sums = ("".join(rng.choice([" + ", " - "]) + term() for _ in range(terms)) for _ in range(outputs))
    return "".join(f"y{index} ={text}\n" for index, text in enumerate(sums))


@pytest.mark.parametrize(
    ("level", "arith", "shape"),
    [
        ("2", "real", (60, 8, 3, 8, 0)),
        ("2", "real", (1, 20_000, 14, 9, 0)),
        ("2", "i32", (48, 40, 48, 1, 0)),
        ("2", "real", (3_000, 4, 200, 3, 20)),
        ("3", "real", (12, 12, 9, 3, 3)),
        ("3", "real", (1, 2_000, 14, 9, 0)),
        ("3", "i32", (48, 40, 48, 1, 0)),
    ],
)
def test_webassembly_agrees_with_the_command(dagopt, level, arith, shape):
    source = formulas(random.Random(0), *shape).replace("0.125", "0.125" if arith == "real" else "5")
    code = answer(source=source, level=level, arith=arith)["code"]["text"]
    assert code == dagopt("opt", f"-O{level}", "--arith", arith, "--to", "c", stdin=source)
