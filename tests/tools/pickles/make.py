"""make.py FILE: pickles compiled functions of every kind with the installed dagopt, together with their results."""

import pickle
import sys
from pathlib import Path

import dagopt
import numpy as np
import sympy as sp
from sympy.abc import x, y

ONE_ARGUMENT = "abs floor ceil sqrt cbrt exp exp2 expm1 log log2 log10 log1p sin cos tan asin acos atan sinh cosh tanh"
ONE_ARGUMENT += " asinh acosh atanh erf erfc gamma sign"
FORMULAS = [f"{name}(x)" for name in ONE_ARGUMENT.split()]
FORMULAS += [f"{name}(x, y)" for name in ("min", "max", "hypot", "atan2")]
FORMULAS += [f"x {operator} y" for operator in ("%", "**", "<", "<=", ">", ">=", "==", "!=")]
FORMULAS += ["-(x - y)/(1e-7 - x*y)*-2.5e20", "(x > 0 && y < 1) || !(x < y) ? 1/x : -y", "y ? x : 2", "x > 9 ? 1/0 : x"]
EVERYTHING = "\n".join(f"r{index} = {formula}" for index, formula in enumerate(FORMULAS))
# Its names are keywords of Python, or look like those that dagopt gives.
ARRAYS = "lambda[1][2] = x*is[1][0] + min(y, i[2]); lambda[0][0] = is[0][1]; compute_min[1] = n[0]; r = y; unused = 2"
POINTS = np.array([[-1.5, 0.25, 0.5, 0.75, 2.0, 3.5], [2.0, 0.0, 0.5, -1.25, 3.0, 0.7]])


def cases():
    for name, options in {"real": {}, "single": {"precision": "single"}, "f64": {"arith": "f64"}}.items():
        tolerance = 1e-5 if name == "single" else 1e-14
        yield name, dagopt.optimize(EVERYTHING, **options).compile(), [POINTS, POINTS[:, 1]], tolerance
    arrays = [*POINTS, [1, 2, 3], np.arange(4.0).reshape(2, 2), [7]]
    yield "arrays", dagopt.optimize(ARRAYS).compile(), [arrays], 1e-14
    formulas = [x * y + sp.sin(x), sp.Piecewise((sp.sqrt(x), x > 0), (y, True)), sp.Matrix([[x, 1], [0, x / y]])]
    yield "matrix", dagopt.lambdify([x, y], formulas), [POINTS, (4.0, 2.0)], 1e-14
    yield "complex", dagopt.lambdify([[x, y]], (sp.exp(sp.I * x) * y, 3), threads=1), [[POINTS]], 1e-14
    yield "integers", dagopt.lambdify([x, y], [x * y, x > y]), [(2**40, 3), (2.0, 3)], 1e-14
    yield "stages", dagopt.lambdify([x, y], [sp.besselj(0, x * y) + x]), [(0.5, 2.0)], 1e-14
    yield "jacobian", dagopt.jacobian([x, y], [x * y, sp.gamma(x)], [x, y]), [(0.5, 2.0)], 1e-14


if __name__ == "__main__":
    stored = []
    for name, function, given, tolerance in cases():
        # Lists need no particular version of NumPy to open.
        given = [[np.asarray(argument).tolist() for argument in arguments] for arguments in given]
        calls = [(arguments, [np.asarray(result).tolist() for result in function(*arguments)]) for arguments in given]
        stored.append({"name": name, "function": function, "calls": calls, "tolerance": tolerance})
    Path(sys.argv[1]).write_bytes(pickle.dumps(stored, protocol=4))
