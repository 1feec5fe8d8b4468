"""The time of each operator on vectors of doubles, in products. The weights of `--cost time` come from this."""

from collections.abc import Iterator
from functools import partial

import dagopt
import numpy as np
from common import least_times, print_table

POINTS = 2_000
# So many chains run side by side, each with so many links, so that neither latency nor memory counts.
CHAINS, LINKS = 12, 16
STEPS = {"product": "{} * b", "product and sum, fused": "{} * b + b", "division": "b / {}", "sqrt": "sqrt({})"}
STEPS |= {name: f"{name}({{}})" for name in ("sin", "cos", "atan", "cbrt")}
STEPS |= {"exp": "exp(-{})", "log": "log(3 + {})", "pow": "{} ** 0.37"}


def seconds(step: str) -> float:
    """The difference between long chains and short ones leaves out the copying of inputs and outputs."""
    inputs, calls = np.random.default_rng(0).uniform(0.9, 1.1, (CHAINS + 1, POINTS)), []
    for links in (LINKS, 2 * LINKS):
        lines = [f"y{chain} = {step.format(f'y{chain}')}" for _ in range(links) for chain in range(CHAINS)]
        function = dagopt.optimize("\n".join([*lines, "y0 = y0 + b"]), level=0).compile(threads=1)
        calls.append(partial(function, *inputs))
    short, long = least_times(calls, 20)
    return (long - short) / (POINTS * CHAINS * LINKS)


def rows() -> Iterator[list[object]]:
    times = {name: seconds(step) for name, step in STEPS.items()}
    return ([name, f"{time * 1e9:.3f}", f"{time / times['product']:.1f}"] for name, time in times.items())


if __name__ == "__main__":
    print_table(["operator", "ns", "products"], rows())
