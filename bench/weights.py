"""The time of each operator on vectors of doubles, in additions. The weights of `--cost time` come from this."""

from collections.abc import Iterator
from functools import partial

import dagopt
import numpy as np
from common import least_times, print_table

POINTS = 20_000
# So many chains run side by side, each with so many links, so that neither latency nor memory counts.
CHAINS, LINKS = 24, 6
STEPS = {"addition": "{} + b", "product": "{} * b", "both, fused": "{} * b + b", "division": "b / {}", "sqrt": "sqrt({})"}
STEPS |= {name: f"{name}({{}})" for name in ("sin", "cos", "atan", "cbrt")}
STEPS |= {"exp": "exp(-{})", "log": "log(3 + {})", "pow": "{} ** 0.37"}


def rows() -> Iterator[list[object]]:
    inputs, out = np.random.default_rng(0).uniform(0.9, 1.1, (CHAINS + 1, POINTS)), np.empty((CHAINS, POINTS))
    calls = []
    for step in ["{}", *STEPS.values()]:
        lines = [f"y{chain} = {step.format(f'y{chain}')}" for _ in range(LINKS) for chain in range(CHAINS)]
        function = dagopt.optimize("\n".join([*lines, "y0 = y0 + b"]), level=0).compile(threads=1)
        calls.append(partial(function, *inputs, out=out))
    empty, addition, *others = least_times(calls)
    for name, seconds in zip(STEPS, [addition, *others], strict=True):
        yield [name, f"{(seconds - empty) / (POINTS * CHAINS * LINKS) * 1e9:.2f}", f"{(seconds - empty) / (addition - empty):.1f}"]


if __name__ == "__main__":
    print_table(["operator", "ns", "additions"], rows())
