"""`dagopt.cse` takes and returns what `sympy.cse` does, and never changes a value."""

import functools
import random

import dagopt
import numpy as np
import pytest
import sympy as sp
from sympy.abc import a, b, c, d, i, n, t, x, y, z
from sympy.simplify.cse_main import cse_separate

f, g = sp.Function("f"), sp.Function("g")
A, B, C = sp.symbols("A B C", commutative=False)
M, N = sp.MatrixSymbol("M", 2, 2), sp.MatrixSymbol("N", 2, 2)
LEVELS = pytest.mark.parametrize("level", [0, 1, 2, 3])


def restored(result):
    replacements, reduced = result
    values = {}
    for symbol, value in replacements:
        assert symbol not in values
        values[symbol] = value.xreplace(values)
    return [expression.xreplace(values) for expression in reduced]


def pieces(result):
    return [value for _, value in result[0]] + list(result[1])


def operations(result):
    return sum(map(sp.count_ops, pieces(result)))


def evaluated(expression):
    """What SymPy makes of the expression when anything rebuilds it."""
    return expression.func(*map(evaluated, expression.args)) if expression.args else expression


def random_expressions(rng):
    pool = [a, b, c, x, y]

    def operand():
        return rng.choice(pool) if rng.random() < 0.8 else rng.choice([2, -3, sp.Rational(2, 3), sp.pi, sp.I, 0.25])

    makers = [
        lambda: rng.choice(pool) + operand() - operand(),
        lambda: sum(operand() * operand() for _ in range(3)) + rng.choice(pool),
        lambda: rng.choice(pool) * operand(),
        lambda: sp.expand(rng.choice(pool[:8]) * (operand() + x)),
        lambda: operand() / (rng.choice(pool) + 7),
        lambda: (rng.choice(pool) + 5) ** rng.choice([2, 3, -2, sp.S.Half, sp.Rational(-3, 2)]),
        lambda: rng.choice([sp.sin, sp.Abs, sp.atan, sp.tanh])(rng.choice(pool[:9]) + operand()),
    ]
    while len(pool) < 17:
        made = rng.choice(makers)()
        pool += [made] if made.free_symbols else []
    return pool[-6:]


@pytest.mark.parametrize("seed", range(24))
def test_random_expressions_keep_their_complex_values(seed):
    rng = random.Random(seed)
    expressions = random_expressions(rng)
    cse = functools.partial(dagopt.cse, level=seed % 4, effort=1, ignore=[y] if seed % 5 == 0 else [])
    point = [complex(rng.uniform(-1, 1), rng.uniform(-1, 1)) for _ in range(5)]
    plain, optimized = (sp.lambdify([a, b, c, x, y], expressions, "mpmath", cse=way)(*point) for way in (False, cse))
    assert list(map(complex, optimized)) == pytest.approx(list(map(complex, plain)), rel=1e-9)


@LEVELS
def test_results_are_what_sympy_would_build(level):
    rng = random.Random(level)

    def polynomial():
        monomials = (sp.prod(rng.choices([a, b, c, x, 1 / y], k=rng.randrange(5))) for _ in range(12))
        return sum(sp.Rational(rng.randint(-4, 4), rng.randint(1, 2)) * monomial for monomial in monomials)

    expressions = [polynomial() for _ in range(6)]
    result = dagopt.cse(expressions, level=level, effort=1)
    assert [sp.expand(value) for value in restored(result)] == expressions
    assert [evaluated(piece) for piece in pieces(result)] == pieces(result)


def test_algebra_saves_operations():
    assert dagopt.cse(a * c + a * d + b * c + b * d) == ([], [(a + b) * (c + d)])


@pytest.mark.parametrize("factor", [2, 7, sp.Rational(1, 3), sp.Float(2.5)])
def test_a_factor_is_not_multiplied_back_in(factor):
    # By default a fraction stays with each term, since the sum of integer arrays could overflow.
    result = dagopt.cse(factor * a + factor * b + factor * c, algebra="exact")
    assert operations(result) == 3
    assert [evaluated(piece) for piece in pieces(result)] == pieces(result)


def test_a_root_is_not_split_nor_a_square_spread():
    p = sp.Symbol("p", positive=True)
    root = sp.sqrt(p * a + p * b)
    assert operations(dagopt.cse(root, algebra="exact")) <= sp.count_ops(sp.sqrt(a * (b + c)))
    # The sum can cancel at the edge of the root's domain.
    assert dagopt.cse(root) == ([], [root])
    assert operations(dagopt.cse(sp.Pow(a * b * c, 2, evaluate=False))) == 3


@pytest.mark.parametrize(
    "given",
    [
        x,
        1,
        2.5,
        [],
        [x + y, 3, "text", None],
        (x, sp.sin(x + y), x + y),
        sp.Tuple(x + y, sp.Tuple((x + y) ** 3, 1)),
        sp.Eq(f(x + y), (x + y) ** 3),
        sp.Matrix([[x + y, (x + y) ** 3], [0, 1]]),
        sp.ImmutableMatrix([x + y, (x + y) ** 3]),
        sp.SparseMatrix(3, 3, {(0, 1): x + y, (2, 2): (x + y) ** 3}),
        sp.ImmutableSparseMatrix(3, 3, {(0, 1): x + y, (2, 2): (x + y) ** 3}),
        sp.Array([[x + y, (x + y) ** 3]]),
        sp.zeros(0, 3),
        [sp.Matrix([x + y]), sp.cos(x + y)],
        sp.true,
    ],
    ids=str,
)
@pytest.mark.parametrize("as_list", [True, False])
def test_containers_come_back_as_from_sympy(given, as_list):
    ours, theirs = dagopt.cse(given, list=as_list, level=1), sp.cse(given, list=as_list)
    assert ours == theirs
    assert type(ours[1]) is type(theirs[1])
    if as_list:
        assert list(map(type, ours[1])) == list(map(type, theirs[1]))


def test_other_containers():
    x0 = sp.Symbol("x0")
    shared = [(x0, x + y)]
    assert dagopt.cse({"p": x + y, "q": f(x + y)}, list=False) == (shared, {"p": x0, "q": f(x0)})
    assert dagopt.cse({x + y, f(x + y)}, list=False) == (shared, {x0, f(x0)})
    assert dagopt.cse("cos(x + y) + sin(x + y)", list=False) == (shared, "sin(x0) + cos(x0)")
    assert dagopt.cse([[x + y], (f(x + y),)]) == (shared, [[x0], (f(x0),)])
    assert dagopt.cse(item for item in [x + y, f(x + y)]) == (shared, [x0, f(x0)])


def test_lambdify():
    expressions = [sp.sin(x + y) * a + sp.sin(x + y) * x, (x + y) ** -2]
    point = np.array([1.0, 2.0]), np.array([0.5, 3.0]), 4.0
    expected = sp.lambdify([x, y, a], expressions)(*point)
    assert np.allclose(sp.lambdify([x, y, a], expressions, cse=dagopt.cse)(*point), expected)
    same_shape = functools.partial(dagopt.cse, list=False, level=3)
    assert sp.lambdify([x, y, a], sp.Matrix(expressions), cse=same_shape)(1, 2, 3).shape == (2, 1)
    state = [f(t), f(t).diff(t)]
    moving = [sp.sin(state[0]) * state[1] + state[1] ** 2, state[0] * state[1]]
    assert sp.lambdify(state, moving, cse=dagopt.cse)(2.0, 3.0) == pytest.approx([np.sin(2) * 3 + 9, 6])


@LEVELS
@pytest.mark.parametrize(
    "whole",
    [
        sp.Derivative(f(x + y), x),
        sp.Sum(f(x + y) * (x + y) ** i, (x, 0, n), (i, 0, 3)),
        sp.Product(x + y, (x, 1, n)),
        sp.Integral(sp.exp(x + y) * (x + y), (x, 0, 1)),
        sp.Subs(f(x + y) + g(x + y), x, 0),
        sp.Limit(sp.sin(x + y) / (x + y), x, 0),
        sp.LaplaceTransform(f(x + y) * (x + y), x, z),
        sp.UnevaluatedExpr(x + y),
        sp.hyper([x + y], [1], z),
        sp.IndexedBase("v")[i + 1],
        M[0, 1],
        sp.CRootOf(x**5 + x + 3, 0),
    ],
    ids=lambda whole: type(whole).__name__,
)
def test_bound_variables_and_unevaluated_parts_stay_intact(whole, level):
    expressions = [whole * a + 1, g(whole), sp.cos(x + y) + f(x + y)]
    result = dagopt.cse(expressions, level=level)
    assert restored(result) == expressions
    assert any(piece.has(whole) for piece in pieces(result))
    assert not any(value.has(sp.log) and value != whole for _, value in result[0])


@LEVELS
@pytest.mark.parametrize(
    "expression",
    [
        sp.oo * x + sp.oo * y,
        (x + sp.oo) * a - (x + sp.oo) * b,
        sp.zoo * x,
        sp.nan,
        x + x**2 + sp.O(x**3),
        sp.AccumBounds(0, 1) * x - sp.AccumBounds(0, 1) * y,
        sp.Lambda(x, (x + y) * f(x + y)),
        sp.And(x > 0, sp.log(x) > 1),
        sp.Interval(x, x + y),
        sp.Float("0.1", 50) * x + sp.Float(0.1) * y - sp.Float("1e-5000") * z,
        1.0 * x**2.0,
        sp.sqrt(x**2) + sp.Abs(x) ** 2 + sp.log(sp.exp(x)),
        sp.Integer(7) ** 20000 * x + 1,
        x ** (10**30) + x**y,
        sp.Max(x + 1, y, 2) + sp.Mod(x + 1, 3),
        sp.Ne(x + 1, sp.E * sp.I),
    ],
    ids=lambda expression: type(expression).__name__,
)
def test_what_obeys_no_algebra_is_unchanged(expression, level):
    assert restored(dagopt.cse([expression, expression], level=level)) == [expression, expression]


@LEVELS
def test_unevaluated_expressions_keep_their_values(level):
    with sp.evaluate(False):
        expressions = [x + x + 2 * (x + y), x * 3 * x / x, x - x, sp.Integer(0) ** -1, sp.sin(x - x), (x * y) ** 0]
    assert [sp.expand(value) for value in restored(dagopt.cse(expressions, level=level))] == [
        *(4 * x + 2 * y, 3 * x, 0, sp.zoo, 0, 1)
    ]


@LEVELS
def test_products_that_do_not_commute_keep_their_order(level):
    expressions = [A * B - B * A, (x + y) * A * B * C + (x + y) ** 2 * C * (A + B), f(A + B) * (A + B) ** -1, A * B]
    result = dagopt.cse(expressions, level=level)
    assert [sp.expand(value) for value in restored(result)] == [sp.expand(value) for value in expressions]
    assert {symbol.is_commutative for symbol, _ in result[0]} == {True, False}
    assert all(symbol.is_commutative == value.is_commutative for symbol, value in result[0])


def test_matrix_expressions_are_shared_as_matrices():
    expressions = [(M * N + N * M).I * (x + y), sp.Trace(M * N + N * M) * (x + y), (M * N).T]
    result = dagopt.cse(expressions)
    assert [value.doit() for value in restored(result)] == [value.doit() for value in expressions]
    assert any(isinstance(symbol, sp.MatrixSymbol) for symbol, _ in result[0])


def test_symbols_keep_their_assumptions_and_identities():
    twins = [sp.Symbol("p", positive=True), sp.Symbol("p"), sp.Dummy("p"), sp.Dummy("p"), sp.Symbol(r"\theta_{1} + 2")]
    total = twins[0] - twins[1] + twins[2] - twins[3] + twins[4]
    assert restored(dagopt.cse([total, f(total)])) == [total, f(total)]


def test_temporaries_avoid_every_name():
    x0, x1 = sp.symbols("x0 x1", real=True)
    users = [x0, sp.Sum(x1, (x1, 0, n)), sp.Function("x2")(x + y), sp.IndexedBase("x3")[i], sp.MatrixSymbol("x4", 1, 1)]
    replacements, _ = dagopt.cse([*users, sp.Function("x5")(x), sp.DeferredVector("x6")[0], x + y])
    assert replacements == [(sp.Symbol("x7"), x + y)]


def test_symbols_argument():
    expressions = [f(x + y), g(x + y), f(a * b), g(a * b)]
    assert [symbol for symbol, _ in dagopt.cse(expressions, [x, c, c, d])[0]] == [c, d]
    dummies = dagopt.cse(expressions, symbols=(sp.Dummy("x") for _ in range(2)))
    assert restored(dummies) == expressions
    with pytest.raises(ValueError, match="ran out of symbols"):
        dagopt.cse(expressions, symbols=[c])


@LEVELS
def test_ignore(level):
    expressions = [y**2 * (x + 1), 3 * y**2 * (x + 1), 2 * y + 2 * a + f(y * b) + g(y * b)]
    result = dagopt.cse(expressions, ignore=(y,), level=level)
    assert result[0] and not any(value.has(y) for _, value in result[0])
    assert [sp.expand(value) for value in restored(result)] == [sp.expand(value) for value in expressions]


def test_optimizations_order_and_postprocess():
    expressions = [(x - y) * z, f(y - x)]
    for options in [{"optimizations": "basic"}, {"order": "none"}]:
        assert [sp.expand(value) for value in restored(dagopt.cse(expressions, **options))] == [x * z - y * z, f(y - x)]
    swap = (lambda expression: expression.replace(f, g), lambda expression: expression.replace(g, sp.cos))
    assert dagopt.cse(f(x), optimizations=[swap]) == ([], [sp.cos(x)])
    assert dagopt.cse(f(x), postprocess=lambda replacements, reduced: reduced) == [f(x)]
    released = dagopt.cse([f(x + y), x + y], postprocess=cse_separate)
    assert restored(released) == [f(x + y), x + y]


def test_shared_objects_are_read_once_and_depth_needs_no_recursion():
    doubling, chain = x, x
    for _ in range(200):
        doubling = sp.Mul(doubling, sp.Add(doubling, 1, evaluate=False), evaluate=False)
    for _ in range(3000):
        chain = sp.Add(sp.Mul(chain, y, evaluate=False), 1, evaluate=False)
    assert operations(dagopt.cse(doubling)) <= 400
    reduced = dagopt.cse(chain)
    assert sp.lambdify([x, y], [x], cse=lambda _: reduced)(1.0, 0.5) == pytest.approx([2.0])


def test_a_bad_level_is_an_ordinary_error():
    with pytest.raises(ValueError, match="not a level"):
        dagopt.cse(x, level=7)


def test_only_identities_that_hold_for_complex_values_apply():
    z, w = sp.symbols("z w")
    assert dagopt.cse([w * sp.sin(z) ** 2 + w * sp.cos(z) ** 2]) == ([], [w])
    replacements, reduced = dagopt.cse([sp.exp(z) + 1, sp.exp(3 * z) * w])
    assert sum(sp.S(value).count(sp.exp) for value in [*dict(replacements).values(), *reduced]) == 1
    assert dagopt.cse([sp.log(sp.exp(z)), sp.sqrt(z**2)])[1] == [sp.log(sp.exp(z)), sp.sqrt(z**2)]
