"""Values with their Jacobians: the operations of dagopt's derivatives, and of CasADi's after its `cse`."""

import statistics
from collections.abc import Callable, Iterator
from typing import Any

import casadi
import dagopt
import kernels
from common import print_table

MODELS: list[Callable[..., kernels.Model]] = [kernels.arm, kernels.flux, kernels.recurrence, kernels.pairs]


def symbols(stem: str, count: int) -> list[Any]:
    return [casadi.SX.sym(f"{stem}{index}") for index in range(count)]


def rows() -> Iterator[list[object]]:
    ratios = []
    for model in MODELS:
        inputs, results = model(casadi, symbols)
        values = casadi.vertcat(*results)
        whole = casadi.cse(casadi.horzcat(values, casadi.jacobian(values, casadi.vertcat(*inputs))))
        theirs = dagopt.optimize({"f": whole}, level=1).after.operations
        ours = [dagopt.optimize({"f": values}, wrt=inputs, level=level).after.operations for level in (2, 3)]
        ratios.append([count / theirs for count in ours])
        yield [model.__name__, theirs, *(f"{count} ({count / theirs:.2f})" for count in ours)]
    yield ["geometric mean", "", *(f"{statistics.geometric_mean(column):.2f}" for column in zip(*ratios, strict=True))]


if __name__ == "__main__":
    print_table(["model", "CasADi", "dagopt -O2", "dagopt -O3"], rows())
