"""A long block of 64-bit integer arithmetic, the same as three-address code and as LLVM IR."""

import random

Statement = tuple[str, str, str]

INPUTS = [f"x{index}" for index in range(64)]
OPCODES = {"+": "add", "-": "sub", "*": "mul", "&": "and", "|": "or"}
WEIGHTS = [4, 3, 3, 1, 1]


def statements(count: int, seed: int = 0) -> list[Statement]:
    """A quarter repeat an earlier statement, a tenth have a literal operand, and nearly all feed the last."""
    rng = random.Random(seed)
    block: list[Statement] = []
    waiting: list[int] = []

    def recent(reach: int) -> int:
        return rng.randrange(max(0, len(block) - reach), len(block))

    def value() -> str:
        draw = rng.random()
        if waiting and draw < 0.7:
            return f"t{waiting.pop()}"
        return f"t{recent(2000)}" if block and draw < 0.9 else rng.choice(INPUTS)

    for index, operator in enumerate(rng.choices(list(OPCODES), WEIGHTS, k=count)):
        draw = rng.random()
        if block and draw < 0.25:
            block.append(block[recent(5000)])
        else:
            block.append((value(), operator, str(rng.randrange(2, 100)) if draw < 0.35 else value()))
        waiting.append(index)
    return block


def as_tac(block: list[Statement]) -> str:
    lines = (f"t{index} = {left} {operator} {right}\n" for index, (left, operator, right) in enumerate(block))
    return "".join(lines) + f"out = t{len(block) - 1}\n"


def as_llvm(block: list[Statement]) -> str:
    parameters = ", ".join(f"i64 %{name}" for name in INPUTS)
    lines = (
        f"  %t{index} = {OPCODES[operator]} i64 %{left}, {'' if right.isdigit() else '%'}{right}\n"
        for index, (left, operator, right) in enumerate(block)
    )
    return f"define i64 @block({parameters}) {{\n{''.join(lines)}  ret i64 %t{len(block) - 1}\n}}\n"
