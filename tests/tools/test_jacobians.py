"""Derivatives for solvers: their forms, sparsity and values where a function is flat, clamped or joined."""

import ctypes
import itertools
import pickle
import random

import dagopt
import numpy as np
import pytest
import scipy.sparse
import sympy as sp
from generated import run
from scipy.integrate import solve_ivp
from scipy.optimize import least_squares, minimize
from sympy.abc import a, t, x, y, z

POINT = [0.7, 1.3, 2.1]
MODELS = {
    "compiled": [x * y * sp.sin(z), sp.Max(x, y) / z, sp.S(3), a * sp.exp(x * z)],
    "left to SymPy": [sp.besselj(0, x * y), sp.gamma(z) * x, sp.S(3), a * sp.Abs(x)],
}


def exact(matrix):
    real = {symbol: sp.Dummy(real=True) for symbol in (x, y, z)}
    return lambda formula: np.array(
        matrix(formula.xreplace(real), [*real.values()]).subs({a: 2, **dict(zip(real.values(), POINT, strict=True))}),
        float,
    )


@pytest.mark.parametrize("level", [1, 2])
@pytest.mark.parametrize("name", MODELS)
def test_each_form_agrees_with_sympy(name, level):
    formulas, args, wrt = MODELS[name], [a, [x, y, z]], [x, y, z]
    expected, total = exact(sp.Matrix.jacobian)(sp.Matrix(formulas)), sp.Add(*formulas)
    for sparse in False, True:
        slopes = pickle.loads(pickle.dumps(dagopt.jacobian(args, formulas, wrt[::-1], sparse, level=level)))(2, POINT)
        curvatures = dagopt.hessian(args, total, wrt, sparse, level=level)(2, POINT)
        assert scipy.sparse.issparse(slopes) == scipy.sparse.issparse(curvatures) == sparse
        assert (slopes.toarray() if sparse else slopes) == pytest.approx(expected[:, ::-1])
        assert (curvatures.toarray() if sparse else curvatures) == pytest.approx(exact(sp.hessian)(total))
    assert dagopt.jacobian(args, total, wrt, level=level)(2, POINT) == pytest.approx(expected.sum(0))
    assert dagopt.jvp(args, formulas, wrt, level=level)(2, POINT, [1, -2, 3]) == pytest.approx(expected @ [1, -2, 3])
    assert dagopt.vjp(args, formulas, wrt, level=level)(2, POINT, [1, -2, 3, 4]) == pytest.approx(
        [1, -2, 3, 4] @ expected
    )


def test_a_variable_is_found_wherever_it_stands_or_the_formula_is_refused():
    w, i = sp.IndexedBase("w"), sp.Symbol("i", integer=True)
    m, u = sp.MatrixSymbol("m", 2, 2), sp.MatrixSymbol("u", 2, 1)
    assert dagopt.jacobian([w], sp.Sum(w[i] ** 2, (i, 0, 1)), [w[0], w[1]])([1, 2]).tolist() == [2, 4]
    assert dagopt.jacobian([m, u], m * u, u)(np.eye(2) + 1, np.ones((2, 1))).tolist() == [[2, 1], [1, 2]]
    assert dagopt.jacobian(x, sp.gamma(sp.Symbol("x", positive=True)), x)(1.0) == pytest.approx([-np.euler_gamma])
    assert dagopt.hessian(x, sp.Integral(sp.exp(x * t), (t, 0, 1)), x)(0.0)[0, 0] == pytest.approx(1 / 3)
    mixed = dagopt.jacobian([x, y], [sp.sqrt(sp.Max(x, 0)), sp.gamma(y) * sp.floor(x)], [x, y])(-1.0, 1.0)
    assert mixed == pytest.approx(np.array([[0, 0], [0, np.euler_gamma]]))
    for args, formula, wrt in [
        ([w, i], w[i] ** 2, [w[0]]),
        ([w], w[-1] + w[0], [w[0]]),
        ([w], w[0], w),
        ([m], sp.Determinant(m), m),
        ([x], sp.Function("g")(x), x),
        ([x], sp.I * x, x),
    ]:
        with pytest.raises(dagopt.Error):
            dagopt.jacobian(args, formula, wrt)


def test_functions_that_are_defined_by_others():
    assert dagopt.hessian(x, sp.sinc(x), x)(np.array([0, 1e-8]))[0, 0] == pytest.approx([-1 / 3] * 2, 1e-14)
    assert dagopt.hessian(x, sp.cot(x), x)(np.pi / 2)[0, 0] == pytest.approx(0, abs=1e-15)


def test_variables_that_are_unused_and_many_points():
    assert dagopt.jacobian([x, y], [x], [y])(1, 2).tolist() == [[0]]
    assert dagopt.hessian([x, y], 2 * x + y, [x, y], sparse=True)(1, 2).nnz == 0
    assert dagopt.jacobian([x, a, y], a * x + 1, [y, a])(np.arange(3.0), 1, 0).tolist() == [[0, 0, 0], [0, 1, 2]]
    with pytest.raises(dagopt.Error, match="`z` is not among"):
        dagopt.jacobian([x], [x], [z])


@pytest.mark.parametrize("sparse", [False, True])
def test_they_suit_scipys_solvers(sparse):
    rates, args = [-x + 1000 * y * z, x - 1000 * y * z - 1e5 * y**2, 1e5 * y**2], [t, [x, y, z]]
    slopes = dagopt.jacobian(args, rates, [x, y, z], sparse)
    solved = solve_ivp(dagopt.lambdify(args, rates), (0, 10), [1, 0, 0], "BDF", jac=slopes)
    assert solved.success and solved.njev and solved.y[:, -1].sum() == pytest.approx(1)
    residuals, args = [10 * (y - x**2), 1 - x], [[x, y]]
    fitted = least_squares(dagopt.lambdify(args, residuals), [-1, 1], dagopt.jacobian(args, residuals, [x, y], sparse))
    total = residuals[0] ** 2 + residuals[1] ** 2
    derivatives = {"jac": dagopt.jacobian(args, total, [x, y]), "hess": dagopt.hessian(args, total, [x, y], sparse)}
    least = minimize(dagopt.lambdify(args, total), [-1, 1], method="trust-constr", **derivatives)
    assert fitted.x == pytest.approx([1, 1], 1e-4) and least.x == pytest.approx([1, 1], 1e-4)


def test_large_problems_follow_their_sparsity():
    size = 3000
    u = sp.symbols(f"u:{size}")
    matrix = dagopt.jacobian([u], [u[k - 1] * u[k] for k in range(size)], u, sparse=True)(np.arange(size))
    assert matrix.nnz == 2 * size and matrix[7].toarray()[0, 6:8].tolist() == [7, 6]
    assert dagopt.jacobian([u], sp.Add(*map(sp.Abs, u)), u)(-np.ones(size)).tolist() == [-1] * size
    text = "\n".join(f"f{k} = x{k}*x{k}" for k in range(6000))
    with pytest.raises(dagopt.Error, match="sparse=True"):
        dagopt.optimize(text, wrt="x*")
    assert len(dagopt.optimize(text, wrt="x*", sparse=True).outputs) == 12000


def test_sparse_arrays_are_packed_in_the_order_of_their_pattern(tmp_path):
    optimized = dagopt.optimize("f[0] = x[0]*x[900]; f[800] = 5*x[2]", wrt="x", sparse=True)
    assert optimized.pattern == {"df_dx": [(0, 0), (0, 900), (800, 2)]} and "df_dx[800][2] = 5" in optimized.code
    code, point, slopes = optimized.emit("c"), np.arange(1.0, 902), np.zeros(3)
    assert "Pattern of df_dx: [0][0], [0][900], [800][2]." in code
    run("gcc", "-shared", "-fPIC", "-xc", "-", "-o", tmp_path / "f.so", input=code.encode())
    ctypes.CDLL(str(tmp_path / "f.so")).compute(slopes.ctypes, np.zeros(801).ctypes, point.ctypes)
    assert slopes.tolist() == optimized.compile()(point)[0].tolist() == [901, 1, 5]


# A formula, a point, its slopes in x and y, and its second derivatives if they are checked.
EDGES = [
    ("sqrt(max(x, 0)) + y", (-1, 0), (0, 1), (0, 0, 0)),
    ("log(1 + sqrt(x > 0 ? x*y : 0)) + y", (-1, 1), (0, 1), (0, 0, 0)),
    ("asin(min(max(x*y, -1), 1))", (3, 1), (0, 0), (0, 0, 0)),
    ("sqrt(max(x, 0) + max(y, 0))", (-1, -1), (0, 0), (0, 0, 0)),
    ("max(x - y, 0)**1.5", (0, 1), (0, 0), (0, 0, 0)),
    ("max(x, 0)*sqrt(max(x, 0)) + y", (0, 0), (0, 1), None),
    ("x*sqrt(x*x + y*y) + y*hypot(x, y)", (0, 0), (0, 0), None),
    ("tanh(x) + y/cosh(x)", (711, 1), (0, 0), (0, 0, 0)),
    ("y/(1 + exp(-x))", (-800, 2), (0, 0), (0, 0, 0)),
    ("1/(1 + exp(5*x))**2 + exp(-exp(x)) + atan(exp(y))", (800, 800), (0, 0), (0, 0, 0)),
    ("y/(1 + exp(x))", (0, 0), (0, 0.5), (0, -0.25, 0)),
    ("exp(x)/(exp(x) + exp(y))", (460, 460), (0.25, -0.25), (0, 0, 0)),
    ("log(1 + exp(x)) + log(cosh(y))", (400, 400), (1, 1), (0, 0, 0)),
    ("log(exp(x) + exp(y))", (400, 400), (0.5, 0.5), (0.25, -0.25, 0.25)),
    ("1/(1 + (2/x)**200) + 0**y", (0.001, 1), (0, 0), (0, 0, 0)),
    ("sqrt(y*max(x, 0)) + cbrt((x > 0)*x/y) + (y*(x < 0 ? 0 : x)**2)**0.3", (-1, 2), (0, 0), (0, 0, 0)),
    ("x**y", (0, 2), (0, 0), (2, 0, 0)),
    ("x**y", (2, 0), (0, np.log(2)), (0, 0.5, np.log(2) ** 2)),
    ("max(0, x) - max(-x, 0) + fmin(x, y) + fmax(y, x)", (0, 0), (2, 1), (0, 0, 0)),
    ("abs(x - y)**2", (1, 1), (0, 0), (2, -2, 2)),
    ("max(x*y - 1, 0)**2 + min(0, x*y - 1)**2", (1, 1), (0, 0), (2, 2, 2)),
    ("(sin(x) + abs(sin(x)))/2 + min(sin(x), 0) + y", (0, 0), (1, 1), (0, 0, 0)),
]


@pytest.mark.parametrize(("formula", "point", "first", "second"), EDGES)
def test_flat_clamped_and_joined(formula, point, first, second):
    for order, level, cost in itertools.product([1, 2] if second else [1], [0, 2], ["operations", "time"]):
        optimized = dagopt.optimize(f"f = {formula}", wrt="x, y", order=order, level=level, cost=cost)
        values = dict(zip(optimized.outputs, optimized.compile()(*point), strict=True))
        names = ["df_dx", "df_dy", *(["d2f_dx_dx", "d2f_dx_dy", "d2f_dy_dy"] if order == 2 else [])]
        assert [values[name] for name in names] == pytest.approx([*first, *(second or ())][: len(names)], abs=1e-14)


def joined(draw, depth):
    """A random polynomial, and the same written with minima, maxima and magnitudes that cancel."""
    if depth == 0:
        return (draw.choice(["x", "y", "0", "1", "(-x)"]),) * 2
    (p, kinked_p), (q, kinked_q) = joined(draw, depth - 1), joined(draw, draw.randrange(depth))
    return draw.choice(
        [
            (f"({p} + {q})", f"(max({kinked_p}, {q}) + min({kinked_q}, {p}))"),
            (f"({p}*{q})", f"(min({p}, {kinked_q})*max({kinked_p}, {q}))"),
            (f"({p} - {q})", f"(2*max({kinked_p} - {q}, 0) - abs({kinked_q} - {p}))"),
        ]
    )


def test_kinks_that_cancel_leave_the_slopes_of_the_smooth_function():
    draw, points = random.Random(0), np.array(list(itertools.product([-1.0, 0, 1], repeat=2))).T
    for _ in range(60):
        smooth, kinked = joined(draw, 3)
        text = f"f = {smooth}; g = {kinked}; h = x + y"
        optimized = dagopt.optimize(text, wrt="x, y", level=draw.choice([1, 2]))
        values = dict(zip(optimized.outputs, optimized.compile()(*points), strict=True))
        for name in "xy":
            assert values[f"dg_d{name}"] == pytest.approx(values[f"df_d{name}"]), text
        # Exact arithmetic fails on any operation without a value, so this also checks the guards.
        assert dagopt.run(optimized.code, {"x": 0, "y": 1})["h"] in (1, "1")
