"""`dagopt.lambdify` beside `sympy.lambdify`: the same types, shapes, dtypes, masks and values."""

import itertools
import math
import pickle

import dagopt
import numpy as np
import pytest
import scipy.sparse
import sympy as sp
from sympy.abc import a, k, t, x, y
from sympy.codegen.matrix_nodes import MatrixSolve
from sympy.utilities.lambdify import implemented_function

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")

ROW = np.array([-1.5, 0.25, 2.0])
ARGUMENTS = [
    *(2.5, -0.75, 3, 10**9, 2**60, True, 1 + 2j),
    *(np.float64(2.5), np.float32(2.5), np.int64(3), np.array(2.5), np.array([2.5])),
    *(ROW, ROW[:2, None], np.array([np.nan, 0, 1]), np.empty(0), ROW.astype(np.float32), ROW + 1j),
    *(np.array([1, 2, 2**53]), np.array([1, 2, 200], np.uint8), np.ma.array(ROW, mask=[0, 1, 0])),
]
FORMULAS = [
    x * y + 1,
    [x * y, y**2 + 1, x / 2],
    sp.Integer(7),
    (sp.sin(x) * sp.cos(x), [sp.re(y) + x, sp.exp(y)]),
    [x > y, sp.And(x > 0, y < 3), sp.Max(x, y, 0), sp.Abs(y), sp.floor(y) + sp.Mod(x, 2), sp.sign(x)],
    [sp.Piecewise((x, y > 0), (sp.oo, x > 0)), sp.Heaviside(x), 2 * sp.Heaviside(y, 0) + x],
    [x ** sp.Rational(1, 3) * y, sp.sqrt(x) + y**-2],
    [sp.Matrix([[x, x**2]]), sp.Matrix([1, 2]), sp.Array([x * y, x + y]), sp.Mod(y**4, 7) * x],
    [sp.exp(sp.I * x) * y + 1, x * sp.exp(sp.I * y)],
    [1 / (x * x + sp.I * y), sp.Abs(x + sp.I)],
    [sp.Piecewise((sp.exp(sp.I * x), y > 0), (0, True)), sp.ITE(x > 0, sp.Abs(x + sp.I) > 1, y > 0)],
    [sp.Piecewise((1, sp.Abs(x**2.5) > 0.1), (y, True))],
    sp.exp(-(sp.besselj(0, x * y) ** 2)) + sp.erf(sp.LambertW(x**2 + 1)),
]


def expect_same(ours, theirs):
    assert type(ours) is type(theirs)
    if isinstance(theirs, list | tuple):
        for pair in zip(ours, theirs, strict=True):
            expect_same(*pair)
    elif scipy.sparse.issparse(theirs):
        expect_same(ours.toarray(), theirs.toarray())
    elif isinstance(theirs, int | sp.Basic):
        assert ours == theirs
    else:
        assert (np.shape(ours), np.asarray(ours).dtype) == (np.shape(theirs), np.asarray(theirs).dtype)
        assert np.array_equal(np.ma.getmaskarray(ours), np.ma.getmaskarray(theirs))
        tolerance = 1e-5 if np.asarray(theirs).dtype in (np.float32, np.complex64) else 1e-12
        np.testing.assert_allclose(*(np.ma.filled(own, 0).astype(complex) for own in (ours, theirs)), tolerance, 1e-15)


@pytest.mark.parametrize("formula", FORMULAS, ids=range(len(FORMULAS)))
def test_every_pair_of_kinds_of_arguments(formula):
    ours, theirs, compared = dagopt.lambdify([x, y], formula), sp.lambdify([x, y], formula), 0
    for arguments in itertools.product(ARGUMENTS, repeat=2):
        try:
            expected = theirs(*arguments)
        except (TypeError, ValueError, ArithmeticError):
            continue
        try:
            expect_same(ours(*arguments), expected)
        except AssertionError as error:
            raise AssertionError(arguments) from error
        compared += 1
    assert compared > len(ARGUMENTS)


M, V, W = sp.MatrixSymbol("M", 3, 3), sp.MatrixSymbol("V", 3, 1), sp.IndexedBase("w")
SQUARE, COLUMN, Q, G = np.eye(3) + np.arange(9.0).reshape(3, 3) / 7, ROW[:, None], sp.Function("q")(t), sp.Function("g")
POSITIVE, WHOLE = sp.Symbol("p", positive=True), sp.Symbol("n", integer=True)
MANY = sp.expand((x + y + 1) ** 16)
CALLS = {
    "names in a string": (("x, y", x - y), (3.0, 1.0)),
    "a namesake": (([sp.Symbol("x", real=True)], x * y), (3.0,)),
    "calls as arguments": (([Q.diff(t), Q, sp.sin(t), t], Q.diff(t) * Q + sp.sin(t) + t), (1.0, 2.0, 3.0, ROW)),
    "a matrix of arguments": (([sp.Matrix([x, y])], [x - y]), (COLUMN[:2],)),
    "elements as arguments": (([W[0], W[1]], W[0] / W[1]), (ROW, 2.0)),
    "any iterable is unpacked": (([[x, y]], x - y), ({"a": 3.0, "b": 1.0}.values(),)),
    "arrays that do not broadcast": (([x, y], [x + 1, y + 1]), (ROW, ROW[:2])),
    "an unused argument": (([x, y], x + 1), (1.0, "anything")),
    "a deferred vector": (([sp.DeferredVector("v")], sp.DeferredVector("v")[2] * 2), (ROW,)),
    "computed indices": (([W, k, x], W[k] * sp.exp(x) + W[-1]), (ROW, 1, ROW)),
    "a sum": ((x, sp.Sum(x**k / sp.factorial(k), (k, 0, 5)) * sp.cos(x) + k), (0.5,)),
    "an integral": ((x, sp.Integral(sp.exp(-t * x), (t, 0, sp.oo)) * x**2), (2.0,)),
    "a substitution": ((x, sp.Subs(t * x, t, 3) + x), (2.0,)),
    "infinities": ((x, [x * sp.oo, x < sp.oo, -sp.oo]), (ROW,)),
    "a constant out of range": ((x, x * sp.Float("1e-400")), (ROW,)),
    "an inverse": (([M, V, x], [M.I * V * sp.sin(x), M.I[0, 1] + x]), (SQUARE, COLUMN, 0.5)),
    "a solve": (([x, V], MatrixSolve(sp.ImmutableMatrix(3, 3, lambda i, j: x ** (i * j)), V)), (2.0, COLUMN)),
    "a sparse matrix": (([x, y], sp.SparseMatrix(40, 50, {(0, 3): x * y, (39, 1): 2, (5, 5): y})), (2.0, 3.0)),
    "the same without SciPy": (([x, y], sp.SparseMatrix(40, 50, {(0, 3): x * y, (39, 1): y}), "numpy"), (2.0, 3.0)),
    "the user's function": ((x, G(G(x * x) + 1) * sp.sin(x), [{"g": lambda v: v.cumsum()}, "numpy"]), (ROW,)),
    "an implemented function": ((x, implemented_function("sinh", lambda v: v + 100)(2 * x) + x), (ROW,)),
    "a function that is replaced": ((x, sp.sin(x) + sp.pi, [{"sin": np.cos, "pi": 3}, "numpy"]), (ROW,)),
    "a value for a symbol": ((x, [a * x], [{"a": 2.0}, "numpy"]), (ROW,)),
    "an array of no axes": ((x, sp.Array(x)), (2.0,)),
    "assumptions": (([POSITIVE, WHOLE], [sp.sinc(POSITIVE), sp.exp(sp.I * sp.pi * WHOLE)]), (np.arange(2.0), 0.5)),
    "the imaginary part of a power": ((x, sp.im(x**2.5)), (-1.5,)),
    "arguments that cancel": (([x, y], [sp.sin(y) ** 2 + sp.cos(y) ** 2, x * (y + 1) - x * y]), (2.0, ROW)),
    "constants": ((x, [x, 7, sp.Rational(1, 3), sp.sqrt(2), sp.true, sp.I]), (2.0,)),
    "many parts and a call": (([sp.sin(x + y), x, y], MANY * sp.sin(x + y) + sp.cos(x + y)), (7, 1j, 0.5)),
    "another library": ((x, sp.sin(x), math), (2.0,)),
    "an argument that is an expression": (([x], x**2 + 1), (y,)),
    "many parts": (([x, y], [MANY, sp.sqrt(x * y)]), (ROW + 0.5j, np.arange(3))),
}


@pytest.mark.parametrize("name", CALLS)
def test_a_call(name):
    given, arguments = CALLS[name]
    expect_same(dagopt.lambdify(*given)(*arguments), sp.lambdify(*given)(*arguments))


def test_sympys_names_for_the_arguments():
    options = {"modules": "numpy", "printer": None, "use_imps": True, "dummify": True, "cse": True}
    assert isinstance(dagopt.lambdify(args=x, expr=2 * x, docstring_limit=0, **options), dagopt.Compiled)
    with pytest.raises(dagopt.Error, match="level"):
        dagopt.lambdify(x, x, "math", level=7)


def test_floats_never_reach_sympys_code(monkeypatch):
    function = dagopt.lambdify([x, [y, a]], [sp.exp(x) * y + a, x > y, sp.Piecewise((a, x > 0)), 0])
    monkeypatch.delattr(sp, "lambdify")
    for arguments in (1.0, [2.0, 3.0]), (ROW, [2, 0.5]), (0, ROW[:2]), (ROW[:, None], (ROW, 1.0)):
        assert not np.any(function(*arguments)[3])


def test_what_surrounds_a_foreign_function_is_compiled_and_its_argument_is_kept():
    seen, points = [], np.arange(1, 100) / 10
    formula = sp.exp(x) * G(x * x - y * y) + G(x * x - y * y) ** 2
    function = dagopt.lambdify([x, y], formula, [{"g": lambda values: seen.append(values) or values}, "numpy"])
    assert "2 compiled stages" in repr(function)
    assert not function(points, points).any() and len(seen) == 1


def test_it_does_more_than_sympy_where_that_fails():
    assert dagopt.lambdify(x, sp.DiracDelta(x - 1) + x)(np.array([0.0, 1.0])).tolist() == [0, math.inf]
    assert dagopt.lambdify(x, 1 / x)(0.0) == math.inf
    assert np.array(dagopt.lambdify(x, [2 * x, 7])(np.ones(2))).tolist() == [[2, 2], [7, 7]]
    for points in [1, 2], [1.0, 2.0], np.array([1, 2], np.float32):
        assert dagopt.lambdify(x, sp.Matrix([2 * x, 1]))(points).tolist() == [[[2, 4]], [[1, 1]]]


def test_a_large_sparse_matrix_costs_what_its_entries_cost():
    size = 100_000
    matrix = dagopt.lambdify(x, sp.SparseMatrix(size, size, {(row, row): x + row for row in range(0, size, 999)}))(0.5)
    assert (matrix.shape, matrix.nnz, matrix.tocsr()[999, 999]) == ((size, size), 101, 999.5)


def test_out_and_pickles_hold_off_the_compiled_path():
    deep = x
    for _ in range(400):
        deep = sp.sin(deep, evaluate=False)
    assert pickle.loads(pickle.dumps(dagopt.lambdify(x, deep)))(0.0) == 0
    for formulas in [x * x, sp.besselj(0, 2 * x)], [x * x, 2 * x]:
        function = pickle.loads(pickle.dumps(dagopt.lambdify(x, formulas)))
        for points in ROW, ROW + 1j:
            table = np.array([points, points])
            assert function(table[0], out=table) is table
            expect_same(list(table), sp.lambdify(x, formulas)(points))
    masked = np.ma.array(ROW, mask=[0, 1, 0])
    with pytest.raises(TypeError, match="mask"):
        dagopt.lambdify(x, x + 1)(masked, out=np.empty(3))
    with pytest.raises(TypeError, match="mask"):
        dagopt.optimize("y = x + 1").compile()(masked)


def test_a_set_of_arguments_is_deprecated_at_the_caller():
    x = sp.Symbol("x")
    with pytest.warns(DeprecationWarning, match="set") as warned:
        assert dagopt.lambdify({x}, 2 * x)(3.0) == 6.0
    assert [warning.filename for warning in warned] == [__file__]
