"""`lambdify`, `compile`, batches, derivatives and the wider range of models."""

import ctypes
import inspect
import pickle
from concurrent.futures import ThreadPoolExecutor

import casadi
import dagopt
import kernels
import numpy as np
import pytest
import sympy as sp
from generated import run
from scipy.integrate import solve_ivp
from scipy.optimize import curve_fit
from sympy.abc import a, b, t, x, y, z
from sympy.physics.mechanics import dynamicsymbols

RANDOM = np.random.default_rng(0)
VECTOR_FLAGS = ["-O2", "-march=native", "-fopenmp-simd", "-fno-math-errno", "-fno-trapping-math"]


def test_results_are_shaped_like_those_of_sympy():
    m, v = sp.MatrixSymbol("m", 2, 2), sp.IndexedBase("v")
    matrix = sp.Matrix([[x * y, sp.sin(x)], [x + y, y**3]])
    for arguments, formulas, values in [
        (x, x**2 + 1, [3]),
        ([x, y], [x * y, (x - y, matrix)], [2.0, 3.0]),
        ([t, [x, y]], matrix * t, [2, np.array([0.5, 1.5])]),
        ([m, v], m[0, 1] * v[2] + m[1, 1], [np.array([[1.0, 2], [3, 4]]), [5, 6, 7]]),
        ([x, y], matrix, [RANDOM.random(5), RANDOM.random(5)]),
        ([[x, y]], (x / y, sp.Max(x, y)), [RANDOM.random((2, 1))]),
        ([x, y], sp.exp(sp.I * x) / (y + sp.I), [RANDOM.random(3), 2.0]),
    ]:
        ours, theirs = dagopt.lambdify(arguments, formulas)(*values), sp.lambdify(arguments, formulas)(*values)
        assert type(ours) is type(theirs) or np.isscalar(theirs)
        for mine, other in zip(
            *(sp.flatten([result], 2) if type(result) is list else [result] for result in (ours, theirs)), strict=True
        ):
            assert np.shape(mine) == np.shape(other) and np.allclose(mine, other, rtol=1e-14)


def test_arrays_broadcast_and_may_be_strided_or_whole_numbers():
    function = dagopt.optimize({"mean": x / 2 + y / 2, "seven": 7, "third": z}).compile()
    column, row = np.array([[200], [250]], np.uint8), np.arange(20.0)[::-3]
    mean, constant, _ = function(column, row, 0)
    assert np.array_equal(mean, column / 2 + row / 2) and np.array_equal(constant, np.full((2, 7), 7.0))
    assert function([1, 2], 3, 0)[0].tolist() == [2.0, 2.5]
    assert function(1, 3, np.zeros(2))[0].tolist() == [2.0, 2.0]
    assert function(np.empty((0, 3)), 1, 0)[0].shape == (0, 3)
    with pytest.raises(TypeError, match="real"):
        function(1j, 1, 1)
    with pytest.raises(TypeError, match="3 arguments"):
        function(1, 2)


def test_a_result_is_never_overwritten_by_a_later_call():
    function, points = dagopt.lambdify(x, [x + 1, x * 2]), np.arange(100.0)
    results = [function(points + shift)[1][5:] for shift in range(6)]
    with ThreadPoolExecutor(4) as pool:
        results += pool.map(lambda shift: function(points + shift)[1][5:], range(6, 200))
    assert [result[0] for result in results] == [2 * (5.0 + shift) for shift in range(200)]


def test_out_may_be_strided_and_may_overlap_an_input():
    function, data = dagopt.lambdify([x, y], [x + y, x * y]), RANDOM.random((3, 1001))
    expected = np.array(function(data[0], data[1]))
    for out in np.empty((2, 1001)), np.empty((1001, 2)).T, [np.empty(1001), np.empty(1001)], data[1:]:
        assert function(data[0], data[1], out=out) is out and np.array_equal(out, expected)
    with pytest.raises(ValueError, match="shape"):
        function(data[0], data[1], out=np.empty((2, 3)))


def test_threads_scalars_and_pickles_give_the_same_bits():
    formula = sp.Piecewise((sp.sin(x) / x + x ** sp.Rational(4, 3), x > 0), (sp.cos(x), True))
    points, function = np.linspace(-1, 1, 1_000_003), dagopt.lambdify(x, formula, threads=3)
    values = function(points)
    assert np.array_equal(values, pickle.loads(pickle.dumps(dagopt.lambdify(x, formula, threads=1)))(points))
    assert values[-2] == function(points[-2]) == pytest.approx(float(formula.subs(x, points[-2])))
    assert function(0.0) == 1
    assert dagopt.lambdify(x, formula, precision="single")(points).dtype == np.float32


def test_it_suits_scipy():
    rates = dagopt.lambdify([t, [x, y]], [y, -x])
    for vectorized in False, True:
        assert solve_ivp(rates, (0, np.pi), [1, 0], rtol=1e-8, vectorized=vectorized).y[0, -1] == pytest.approx(
            -1, 1e-5
        )
    model, points = dagopt.lambdify([x, a, b], a * sp.exp(b * x)), np.linspace(0, 1, 9)
    assert list(inspect.signature(model).parameters) == ["x", "a", "b"]
    assert curve_fit(model, points, model(points, b=-1.5, a=2))[0] == pytest.approx([2, -1.5])


def symbols(stem, count):
    return list(sp.symbols(f"{stem}:{count}"))


@pytest.mark.parametrize(
    "model",
    [kernels.arm, kernels.flux, kernels.pairs, kernels.functional, lambda *given: kernels.recurrence(*given, 4)],
)
def test_derivatives_agree_with_sympy(model):
    inputs, results = model(sp, symbols)
    optimized = dagopt.optimize({"f": results}, wrt=inputs, cost="time")
    point = {sp.Symbol(name): RANDOM.uniform(1.1, 1.9) + 4 * (name in ("l3", "r3")) for name in optimized.inputs}
    ours = dict(zip(optimized.arrays, optimized.compile()(*point.values()), strict=True))
    for symbol in inputs:
        assert ours[f"df_d{symbol}"] == pytest.approx(
            [float(f.diff(symbol).xreplace(point)) for f in results], 1e-9, 1e-12
        )


def test_models_from_mechanics_latex_and_casadi():
    q, alpha, w = dynamicsymbols("q"), sp.Symbol(r"\alpha_{1}"), sp.IndexedBase("w", offset=2)
    model = {"y": sp.sec(q) * q.diff(t) ** 2 + sp.cot(alpha) * q.diff(t, 2) + sp.Mod(-alpha, 3) + w[1]}
    optimized = dagopt.optimize(model, wrt=[q])
    assert optimized.inputs == ["alpha_1", "q", "q_ddot", "q_dot"]
    value, slope = optimized.compile()(0.5, 0.25, 2, 3, [0, 0, 0, 7])
    assert value == pytest.approx(9 / np.cos(0.25) + 2 / np.tan(0.5) + 2.5 + 7)
    assert slope == pytest.approx(9 * np.tan(0.25) / np.cos(0.25))
    assert dagopt.optimize({"y": q}).functions == ["q"] and dagopt.optimize({"y": q}, inputs=[q]).inputs == ["q"]
    u = casadi.SX.sym("u", 2)
    formulas = casadi.vertcat(
        casadi.if_else(u[0] > u[1], u[0] ** 2, 2 * u[1]), casadi.fmax(u[0], casadi.sin(u[1])) / u[0]
    )
    expected = np.ravel(casadi.Function("f", [u], [formulas])([3, 2]))
    assert dagopt.optimize({"f": formulas}).compile()(3, 2) == pytest.approx(expected)


def test_complex_models_get_real_and_imaginary_parts():
    w = sp.Symbol("w", complex=True)
    formula = (w + sp.I * x) ** 3 / sp.conjugate(w) + sp.sqrt(w) * sp.Abs(w)
    optimized = dagopt.optimize({"y": formula})
    assert (optimized.inputs, optimized.outputs) == (["w_im", "w_re", "x"], ["y_re", "y_im"])
    assert complex(*optimized.compile()(2, -1, 0.5)) == pytest.approx(complex(formula.subs({w: -1 + 2j, x: 0.5})))


def test_floats_are_numbers_to_cse():
    power = sp.expand((0.5 * x + 1.5 * y + 0.25 * z + 2.0) ** 4)
    formulas = [power, *(power.diff(symbol) for symbol in (x, y, z))]
    replacements, reduced = dagopt.cse(formulas, algebra="exact")
    assert sum(sp.count_ops(value) for value in [*dict(replacements).values(), *reduced]) < 20
    assert sp.lambdify([x, y, z], formulas, cse=dagopt.cse)(1, 2, 3) == pytest.approx(
        sp.lambdify([x, y, z], formulas)(1, 2, 3)
    )
    assert not dagopt.cse([x / 3 + y / 6 + z / 2, 0.5 * x], algebra="exact")[1][0].has(sp.Float)


def test_generated_python_refuses_to_truncate():
    scope = {}
    exec(dagopt.optimize("v[0] = x / 2").emit("python"), scope)
    with pytest.raises(TypeError, match="floats"):
        scope["compute"](1, np.zeros(1, int))


BATCH = "s = sqrt(k)*w[1]; y = x > 0 ? s*sin(x)/x : cos(x)*exp(x); v[1] = x*s + u[0]*u[2]"


@pytest.mark.parametrize("precision", ["double", "single"])
@pytest.mark.parametrize("target", ["c", "fortran", "rust"])
def test_a_batch_computes_every_point(target, precision, tmp_path):
    code = dagopt.optimize(BATCH, live="y", precision=precision).emit(target, batch=True, uniform="k, w")
    dtype, number, real = (
        (np.float64, ctypes.c_double, "f64") if precision == "double" else (np.float32, ctypes.c_float, "f32")
    )
    count, k = 37, 4.0
    xs, u, v, w, ys = (
        RANDOM.uniform(-1, 1, shape).astype(dtype) for shape in [count, (3, count), (2, count), 2, count]
    )
    if target == "c":
        (tmp_path / "k.c").write_text(code)
        command = [
            "gcc",
            *VECTOR_FLAGS,
            "-Wall",
            "-Werror",
            "-fopt-info-vec-optimized=report",
            "-shared",
            "-fPIC",
            "k.c",
            "-lm",
        ]
        run(*command, "-o", "k.so", cwd=tmp_path)
        assert "loop vectorized" in (tmp_path / "report").read_text()
        assert code.index("sqrt") < code.index("for (")
    elif target == "fortran":
        kind = f"real({np.dtype(dtype).itemsize})"
        wrapper = "subroutine outer(n, k, x, u, v, w, y) bind(c, name='compute')\nuse compute_module\n"
        wrapper += f"integer(8), value :: n\n{kind}, value :: k\n"
        wrapper += f"{kind} :: x(n), u(n, 3), v(n, 2), w(2), y(n)\ncall compute(int(n), k, x, u, v, w, y)\nend\n"
        (tmp_path / "k.f90").write_text(code + wrapper)
        run("gfortran", "-O3", "-shared", "-fPIC", "k.f90", "-o", "k.so", cwd=tmp_path)
    else:
        pointers = ", ".join(f"{name}: *mut {real}" for name in "xuvwy")
        slices = ", ".join(
            f"std::slice::from_raw_parts_mut({name}, {size})"
            for name, size in zip("xuvwy", ["n", "3 * n", "2 * n", "2", "n"], strict=True)
        )
        wrapper = f'#[export_name = "compute"]\nunsafe extern "C" fn outer(n: usize, k: {real}, {pointers})'
        wrapper += f" {{ compute(n, k, {slices}) }}"
        (tmp_path / "k.rs").write_text(code + wrapper)
        run("rustc", "--crate-type=cdylib", "-Dwarnings", "k.rs", "-o", "k.so", cwd=tmp_path)
    arrays = (ctypes.c_void_p(array.ctypes.data) for array in (xs, u, v, w, ys))
    ctypes.CDLL(str(tmp_path / "k.so")).compute(ctypes.c_size_t(count), number(k), *arrays)
    assert ys == pytest.approx(np.where(xs > 0, 2 * w[1] * np.sin(xs) / xs, np.cos(xs) * np.exp(xs)), 1e-5)
    assert v[1] == pytest.approx(xs * 2 * w[1] + u[0] * u[2], 1e-4, 1e-6)


@pytest.mark.parametrize("arith", ["real", "f64", "i32"])
def test_a_header_compiles_as_cpp_and_may_be_included_twice(arith, tmp_path):
    optimized = dagopt.optimize("y = new / this + m[1][2]; z = abs(class)", arith=arith)
    (tmp_path / "a.h").write_text(optimized.emit("c", header=True))
    (tmp_path / "b.h").write_text(optimized.emit("c", header=True, batch=True, name="many"))
    (tmp_path / "main.c").write_text('#include "a.h"\n#include "a.h"\n#include "b.h"\nint main(void) { return 0; }\n')
    for compiler in ["gcc"], ["g++", "-xc++"], ["clang++-19", "-xc++"]:
        run(*compiler, "-Wall", "-Werror", "-fopenmp-simd", "-c", "main.c", cwd=tmp_path)


@pytest.mark.parametrize("is_symmetric", [False, True])
def test_cse_of_a_quaternion_filter_is_no_longer_than_sympys(is_symmetric):
    state, rates = sp.symbols("q:4"), sp.Matrix(sp.symbols("w:3")) - sp.Matrix(sp.symbols("b:3"))
    turned = sp.Quaternion(*state) * sp.Quaternion(1, *(rates * sp.Symbol("dt") / 2))
    step = sp.Matrix(turned.args).jacobian(state)
    covariance = sp.Matrix(4, 4, lambda *place: sp.Symbol("P{}{}".format(*(sorted(place) if is_symmetric else place))))
    formulas = list(step * covariance * step.T)

    def operations(cse):
        replacements, reduced = cse(formulas)
        pieces = [value for _, value in replacements] + reduced
        text = "\n".join(f"_{index} = {piece}" for index, piece in enumerate(pieces))
        return dagopt.optimize(text, level=0).before.operations

    assert operations(dagopt.cse) <= operations(sp.cse)
