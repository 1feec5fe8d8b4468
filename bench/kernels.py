"""Models with divisions, roots and calls, for the benchmarks of time and of derivatives.

Each takes a library with `sin`, `cos`, `sqrt`, `exp` and `log`, and a maker of symbols, and gives inputs and results.
"""

from collections.abc import Callable
from itertools import combinations
from typing import Any

Model = tuple[list[Any], list[Any]]
Symbols = Callable[[str, int], list[Any]]


def arm(lib: Any, symbols: Symbols) -> Model:
    """The position and the axes of the hand of a robot with six joints."""
    angles, lengths, offsets = symbols("q", 6), symbols("a", 6), symbols("d", 6)
    axes, position = [[1, 0, 0], [0, 1, 0], [0, 0, 1]], [0, 0, 0]
    for joint, (angle, length, offset) in enumerate(zip(angles, lengths, offsets, strict=True)):
        c, s, (x, y, z) = lib.cos(angle), lib.sin(angle), axes
        turned = [c * a + s * b for a, b in zip(x, y, strict=True)]
        side = [c * b - s * a for a, b in zip(x, y, strict=True)]
        position = [p + length * t + offset * up for p, t, up in zip(position, turned, z, strict=True)]
        axes = [turned, z, [-value for value in side]] if joint % 3 != 1 else [turned, side, z]
    return angles, [*position, *axes[0], *axes[2]]


def flux(lib: Any, symbols: Symbols) -> Model:
    """Roe's average and a dissipative flux of Euler's equations in two dimensions."""
    left, right, (gamma,) = symbols("l", 4), symbols("r", 4), symbols("g", 1)

    def primitive(state: list[Any]) -> tuple[Any, Any, Any, Any, list[Any]]:
        density, mx, my, energy = state
        u, v = mx / density, my / density
        pressure = (gamma - 1) * (energy - density * (u * u + v * v) / 2)
        return (
            lib.sqrt(density),
            u,
            v,
            (energy + pressure) / density,
            [mx, mx * u + pressure, mx * v, u * (energy + pressure)],
        )

    (wl, *ours, fl), (wr, *theirs, fr) = primitive(left), primitive(right)
    u, v, enthalpy = ((wl * a + wr * b) / (wl + wr) for a, b in zip(ours, theirs, strict=True))
    speed = lib.sqrt(u * u + v * v) + lib.sqrt((gamma - 1) * (enthalpy - (u * u + v * v) / 2))
    return left + right, [(a + b - speed * (r - q)) / 2 for a, b, q, r in zip(fl, fr, left, right, strict=True)]


def recurrence(lib: Any, symbols: Symbols, steps: int = 40) -> Model:
    """Steps of a damped pendulum."""
    inputs, (step,) = symbols("p", 4), symbols("h", 1)
    angle, speed, gravity, damping = inputs
    for _ in range(steps):
        speed = speed - step * (gravity * lib.sin(angle) + damping * speed)
        angle = angle + step * speed
    return inputs, [angle, speed]


def pairs(lib: Any, symbols: Symbols) -> Model:
    """The energy of five atoms under a Buckingham potential with screened charges."""
    places, (a, b, c, k) = symbols("x", 15), symbols("c", 4)
    energy = 0
    for i, j in combinations(range(0, 15, 3), 2):
        r = lib.sqrt(sum((places[i + axis] - places[j + axis]) ** 2 for axis in range(3)))
        energy = energy + a * lib.exp(-b * r) - c / r**6 + k / (r * (1 + r))
    return places, [energy]


def functional(lib: Any, symbols: Symbols) -> Model:
    """An exchange and correlation energy of two densities and their gradients."""
    inputs, third = symbols("n", 4), lib.Rational(1, 3)
    up, down, slope_up, slope_down = inputs
    exchange = sum(
        n ** (4 * third) * (2 - 1 / (1 + s / n ** (8 * third) / 7)) for n, s in [(up, slope_up), (down, slope_down)]
    )
    radius = (up + down) ** -third
    return inputs, [
        exchange + (up + down) * (1 + radius / 5) * lib.log(1 + 16 / (8 * lib.sqrt(radius) + 4 * radius + radius**2))
    ]


def projection(_: Any, symbols: Symbols) -> Model:
    """A point seen by a camera with rational distortion."""
    point, (f, k1, k2, k3) = symbols("x", 3), symbols("k", 4)
    u, v = point[0] / point[2], point[1] / point[2]
    square = u * u + v * v
    scale = f * (1 + k1 * square) / (1 + k2 * square + k3 * square**2)
    return [*point, f, k1, k2, k3], [scale * u, scale * v]


def enzymes(_: Any, symbols: Symbols) -> Model:
    """A chain of saturating reactions with inhibition."""
    amounts, rates, halves = symbols("s", 6), symbols("v", 5), symbols("m", 5)
    flows = [v * a / (m * (1 + b / m) + a) for a, b, v, m in zip(amounts, amounts[1:], rates, halves, strict=False)]
    return amounts, [before - after for before, after in zip([0, *flows], [*flows, 0], strict=True)]
