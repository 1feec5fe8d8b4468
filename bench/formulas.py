"""formulas.py FOLDER: writes sets of formulas of the kinds that people generate, one `name = expression` a line."""

import itertools
import math
import random
import sys
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import sympy as sp

# SymPy has no type annotations.
Expression = Any
Formulas = list[Expression]


def unknowns(*families: tuple[str, int]) -> list[list[Expression]]:
    """Variables of one polynomial ring, whose arithmetic multiplies everything out."""
    names = [f"{prefix}{index}" for prefix, count in families for index in range(count)]
    variables = iter(sp.ring(names, sp.QQ)[1:])
    return [list(itertools.islice(variables, count)) for _, count in families]


def rows(items: Sequence[Expression], width: int) -> list[list[Expression]]:
    return [list(items[start : start + width]) for start in range(0, len(items), width)]


def determinant(matrix: list[list[Expression]]) -> Expression:
    @cache
    def minor(columns: tuple[int, ...]) -> Expression:
        if not columns:
            return 1
        row = matrix[-len(columns)]
        entries = ((place, row[column]) for place, column in enumerate(columns) if row[column] != 0)
        return sum((-1) ** place * entry * minor(columns[:place] + columns[place + 1 :]) for place, entry in entries)

    return minor(tuple(range(len(matrix))))


def resultant(m: int, n: int) -> Formulas:
    a, b = unknowns(("a", m + 1), ("b", n + 1))
    shifted = [
        (shift, [0] * shift + row + [0] * (count - 1 - shift))
        for row, count in ((a, n), (b, m))
        for shift in range(count)
    ]
    return [determinant([row for _, row in sorted(shifted, key=lambda pair: pair[0])])]


def adjugate(size: int) -> Formulas:
    matrix = rows(unknowns(("m", size * size))[0], size)
    pairs = itertools.product(range(size), repeat=2)
    minors = [
        (-1) ** (i + j) * determinant([row[:j] + row[j + 1 :] for row in matrix[:i] + matrix[i + 1 :]])
        for i, j in pairs
    ]
    return [*minors, determinant(matrix)]


def elementary(count: int) -> Formulas:
    (x,) = unknowns(("x", count))
    return [sum(map(math.prod, itertools.combinations(x, degree))) for degree in range(1, count + 1)]


def linear(matrix: list[list[int]]) -> Formulas:
    (x,) = unknowns(("x", len(matrix[0])))
    return [sum(weight * variable for weight, variable in zip(row, x, strict=True)) for row in matrix]


def signs(size: int) -> Formulas:
    rng = random.Random(size)
    return linear([rng.choices([-1, 0, 0, 1], k=size) for _ in range(size)])


def products(count: int) -> Formulas:
    """Sums of products of a few shared linear forms."""
    rng, (x,) = random.Random(count), unknowns(("x", 10))
    forms = [sum(rng.choice([-2, -1, 1, 1, 2, 3]) * variable for variable in rng.sample(x, 3)) for _ in range(8)]
    return [sum(math.prod(rng.choices(forms, k=rng.randint(3, 4))) for _ in range(3)) for _ in range(count)]


def sparse(terms: int) -> Formulas:
    rng, (x,) = random.Random(terms), unknowns(("x", 7))
    return [sum(rng.randint(-99, 99) * math.prod(variable ** rng.randrange(4) for variable in x) for _ in range(terms))]


def harmonics(degree: int) -> Formulas:
    """The real solid harmonics, with whole coefficients."""
    ((x, y, z),) = unknowns(("x", 3))
    result, cosine, sine = [], x**0, 0 * x
    for order in range(degree + 1):
        older, legendre = 0 * x, x**0
        for n in range(order, degree + 1):
            result += [(legendre * part).primitive()[1] for part in (cosine, sine) if n > 0 and part != 0]
            step = (2 * n + 1) * z * legendre - (n + order) * (x * x + y * y + z * z) * older
            older, legendre = legendre, step / (n - order + 1)
        cosine, sine = x * cosine - y * sine, x * sine + y * cosine
    return result


def lagrange(degree: int) -> Formulas:
    """The shape functions of a triangle, and their gradients."""
    ((x, y),) = unknowns(("x", 2))
    nodes = [(i, j, degree - i - j) for i in range(degree + 1) for j in range(degree + 1 - i)]
    coordinates = (x, y, 1 - x - y)
    shapes: Formulas = [
        math.prod(
            (degree * at - k) / (k + 1) for at, steps in zip(coordinates, node, strict=True) for k in range(steps)
        )
        for node in nodes
    ]
    return [part for shape in shapes for part in (shape, shape.diff(x), shape.diff(y))]


def essential(basis: int) -> Formulas:
    """The coefficients of the cubic constraints on an essential matrix that is a mixture of known ones."""
    entries, weights = unknowns(("e", 9 * basis), ("w", basis))
    e = rows([sum(weights[k] * entries[9 * k + at] for k in range(basis)) for at in range(9)], 3)
    gram = [[sum(e[i][k] * e[j][k] for k in range(3)) for j in range(3)] for i in range(3)]
    trace = sum(gram[i][i] for i in range(3))
    cubics = [2 * sum(gram[i][k] * e[k][j] for k in range(3)) - trace * e[i][j] for i in range(3) for j in range(3)]
    result: Formulas = []
    for cubic in [determinant(e), *cubics]:
        parts: dict[tuple[int, ...], dict[tuple[int, ...], Expression]] = {}
        for exponents, coefficient in cubic.terms():
            parts.setdefault(exponents[-basis:], {})[exponents[:-basis] + (0,) * basis] = coefficient
        result += map(cubic.ring, parts.values())
    return result


def arm(joints: int) -> Formulas:
    """The pose of a robot's hand, and the Jacobian of its position."""
    angles, pose = sp.symbols(f"q:{joints}"), sp.eye(4)
    for angle, offset, twist in zip(angles, sp.symbols(f"d:{joints}"), itertools.cycle([1, 0, -1, 1]), strict=False):
        c, s, flat = sp.cos(angle), sp.sin(angle), 1 - abs(twist)
        reach, rise = (offset, 0) if flat else (0, offset)
        pose *= sp.Matrix(
            [
                [c, -s * flat, s * twist, reach * c],
                [s, c * flat, -c * twist, reach * s],
                [0, twist, flat, rise],
                [0, 0, 0, 1],
            ]
        )
    return [*pose[:3, :], *pose[:3, 3].jacobian(angles)]


def kinetics(species: int, reactions: int) -> Formulas:
    """The rates of a reaction network, and their Jacobian."""
    rng, amounts, temperature = random.Random(species), sp.symbols(f"c:{species}"), sp.Symbol("temp")
    change = dict.fromkeys(amounts, 0)
    for factor, energy in zip(sp.symbols(f"A:{reactions}"), sp.symbols(f"E:{reactions}"), strict=True):
        a, b, c, d = rng.choices(amounts, k=4)
        for amount, sign in (a, -1), (b, -1), (c, 1), (d, 1):
            change[amount] += sign * factor * sp.exp(-energy / temperature) * a * b
    rates = sp.Matrix(list(change.values()))
    return [*rates, *rates.jacobian([*amounts, temperature])]


def lennard_jones(atoms: int) -> Formulas:
    """The energy of atoms in a plane, its gradient and its Hessian."""
    places, (depth, size) = sp.symbols(f"x:{2 * atoms}"), sp.symbols("eps sigma")
    squares = [(p[0] - q[0]) ** 2 + (p[1] - q[1]) ** 2 for p, q in itertools.combinations(rows(places, 2), 2)]
    energy: Expression = sum(4 * depth * (size**12 / square**6 - size**6 / square**3) for square in squares)
    second = [energy.diff(p, q) for p, q in itertools.combinations_with_replacement(places, 2)]
    return [energy, *(energy.diff(place) for place in places), *second]


def pendulum(links: int) -> Formulas:
    """The mass matrix and the forces of a chain of pendulums."""
    q, u, length, mass = (sp.symbols(f"{prefix}:{links}") for prefix in "qulm")
    result = []
    for i in range(links):
        force = sum(sp.Symbol("g") * length[i] * m * sp.sin(q[i]) for m in mass[i:])
        for j in range(links):
            cosine, sine = (sp.expand_trig(function(q[i] - q[j])) for function in (sp.cos, sp.sin))
            force += sum(length[i] * length[j] * m * u[j] ** 2 * sine for m in mass[max(i, j) :])
            result += [sum(length[i] * length[j] * m * cosine for m in mass[j:])] * (j >= i)
        result.append(force)
    return result


SETS: dict[str, Callable[[], Formulas]] = {
    "adjugate_5": lambda: adjugate(5),
    "arm_7": lambda: arm(7),
    "determinant_7": lambda: [determinant(rows(unknowns(("m", 49))[0], 7))],
    "elementary_11": lambda: elementary(11),
    "essential_3": lambda: essential(3),
    "hadamard_64": lambda: linear([[(-1) ** (i & j).bit_count() for j in range(64)] for i in range(64)]),
    "harmonics_7": lambda: harmonics(7),
    "kinetics_10": lambda: kinetics(10, 30),
    "lagrange_5": lambda: lagrange(5),
    "lennard_jones_4": lambda: lennard_jones(4),
    "pendulum_7": lambda: pendulum(7),
    "products_5": lambda: products(5),
    "resultant_7_4": lambda: resultant(7, 4),
    "resultant_7_5": lambda: resultant(7, 5),
    "resultant_7_6": lambda: resultant(7, 6),
    "signs_40": lambda: signs(40),
    "sparse_600": lambda: sparse(600),
    "windows_40_12": lambda: linear([[int(0 <= j - i < 12) for j in range(51)] for i in range(40)]),
}


def write_sets(folder: Path) -> list[Path]:
    """Writes the sets that the folder lacks, and returns them all."""
    folder.mkdir(parents=True, exist_ok=True)
    paths = [folder / f"{name}.txt" for name in SETS]
    for path in paths:
        if not path.exists():
            formulas = [formula for formula in SETS[path.stem]() if formula != 0]
            path.write_text("".join(f"out{index} = {formula}\n" for index, formula in enumerate(formulas)))
    return paths


if __name__ == "__main__":
    write_sets(Path(sys.argv[1]))
