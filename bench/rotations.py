"""The operations in the mass matrices of robot arms: by default, with ranges, and with exact algebra."""

import re
import subprocess
from collections.abc import Iterator

import sympy as sp
from common import DAGOPT, print_table

ARMS = ["zyy", "zxy", "zyyx", "zyxz", "zyyxyx"]
RANGES = ["--range=mass*=0.1..20", "--range=inertia*=0.01..2", "--range=length*=0.1..1", "--range=centre*=0.05..0.5"]
SETTINGS = {"default": [], "with ranges": RANGES, "exact": ["--algebra", "exact"]}
ROTATIONS = {"x": sp.rot_ccw_axis1, "y": sp.rot_ccw_axis2, "z": sp.rot_ccw_axis3}


def mass_matrix(axes: str) -> sp.Matrix:
    """Each joint turns about one of `axes`. The first link points along x, and the others along z."""
    pose, origin, joints, total = sp.eye(3), sp.zeros(3, 1), [], sp.zeros(len(axes))
    for link, name in enumerate(axes):
        angle, length, centre, mass = sp.symbols(f"q{link} length{link} centre{link} mass{link}")
        joints.append((pose[:, "xyz".index(name)], origin))
        pose *= ROTATIONS[name](angle)
        along, rest = pose[:, 2 if link else 0], sp.zeros(3, len(axes) - link - 1)
        moving = sp.Matrix.hstack(*(axis.cross(origin - place + centre * along) for axis, place in joints), rest)
        turning = sp.Matrix.hstack(*(pose.T * axis for axis, _ in joints), rest)
        total += mass * (moving.T * moving) + turning.T * sp.diag(*sp.symbols(f"inertia{link}_:3")) * turning
        origin += length * along
    return total


def text(axes: str) -> str:
    matrix = mass_matrix(axes)
    places = [(row, column) for row in range(len(axes)) for column in range(row + 1)]
    shared, entries = sp.cse([matrix[place] for place in places], sp.numbered_symbols("t"))
    named = [*shared, *((f"M{row}_{column}", entry) for (row, column), entry in zip(places, entries, strict=True))]
    return "".join(f"{name} = {value}\n" for name, value in named)


def operations(source: str, flags: list[str]) -> tuple[str, str]:
    command = [str(DAGOPT), "opt", "-q", "--stats", "-O3", *flags]
    report = subprocess.run(command, input=source, capture_output=True, text=True, check=True).stderr
    before, after = re.findall(r"operations +(\S+) +(\S+)", report)[0]
    return before, after


def rows() -> Iterator[list[object]]:
    for axes in ARMS:
        source = text(axes)
        counts = [operations(source, flags) for flags in SETTINGS.values()]
        yield [axes, counts[0][0], *(after for _, after in counts)]


if __name__ == "__main__":
    print_table(["axes", "after `sympy.cse`", *SETTINGS], rows())
