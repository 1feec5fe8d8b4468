"""Each function can be improved, or seems so, and has something that a careless rewrite would break."""

import math

import numpy as np


def strings(a, b, n):
    return a * n + b * n, a + b, b + a


def integers(a, b, c):
    count = a * b + a * c - a * a
    return list(range(count)), a // 2 * b + a // 2 * c, 0.5 * a * b + 0.5 * a * c + 0.5 * a * a


def small_integers(a, b, c):
    return 0.25 * a + 0.25 * b + 0.25 * c + 0.25 * a * b


def shapes(x, y):
    t = x**2 * y + x**2
    return x - x + 1.0, t * y + t * x


def own_arrays(x, y):
    first = x**2 * y + x**2 * x
    second = x**2 * y + x**2 * x
    same = first
    same += 1
    return first, second, first * x + first * y


def changed(x, y):
    view = x[:2]
    before = x * y + x**2 + x * y * y
    view *= 2
    middle = x * y + x**2
    x.sort()
    return before, middle, x * y + x**2


def guarded(x, y, weight=None):
    a = b = 0.0
    if x > 0:
        a = math.sqrt(x) * y + math.sqrt(x) / x
    if x > 0:
        b = math.sqrt(x) * y - math.sqrt(x) * x
    if weight is not None:
        a = weight * y + weight * x + a
    return a, b, y / x + y * y / x if x != 0 else 0.0, [y * k + x * k for k in range(2)]


def day(month, k):
    return (k * month / 49.0 + k * k * 0.0 / 49.0) // 1.0


def show(*values):
    for value in values:
        parts = value if isinstance(value, tuple) else (value,)
        print(
            [
                part if isinstance(part, str) else (np.asarray(part).dtype.kind, np.round(part, 9).tolist())
                for part in parts
            ]
        )


bytes_ = np.array([200, 250], np.uint8)
show(strings("a", "b", 2), integers(1, 2, 3), small_integers(bytes_, bytes_, bytes_), shapes(np.ones(2), 3.0))
show(own_arrays(np.array([1.0, 2.0]), np.array([3.0, 5.0])), changed(np.array([3.0, 2.0, 1.0]), 0.5))
show(guarded(0.0, 2.0), guarded(-1.0, 2.0), guarded(4.0, 2.0, 0.5))
show(day(49.0, 1.0))
