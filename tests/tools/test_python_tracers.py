"""Generated Python gives the same under `jax.jit` and `numba.njit` as under NumPy."""

import jax
import numba
import numpy as np
import pytest

jax.config.update("jax_enable_x64", True)

TOLERANCE = 1e-5
POINTS = np.array([[0.0, -1.5, 0.25, 2.0], [1.0, 0.5, -3.0, 2.0]])
FUNCTIONS = "a = erf(x) + gamma(y + 3.5)*erfc(x); b = min(x, y) + fmax(x, 1)*sign(y) + (x < y) + x % 2 + cbrt(y)*abs(x)"
PROGRAMS = {
    "plain": "r = x*y + sin(x); s = x; t = 2",
    "choices": "r = x != 0 && !(y > 1) ? y/x : log(y + 4); s = x > 0 ? 1/(x*x) : 0",
    "functions": FUNCTIONS,
    "elements": "r = w[1][0]*x + (y > 0 ? w[0][1] : w[1][1])",
    "written": "r = x + y; v[1][0] = x*y; v[0][1] = 2; v[0][0] = v[1][1] + 1",
}


def function_of(dagopt, text, *flags):
    scope = {}
    exec(dagopt("opt", "--to", "python", *flags, "-e", text), scope)
    return scope["compute"]


@pytest.mark.parametrize("flags", [[], ["--arrays"], ["--arith", "f32"]], ids=str)
@pytest.mark.parametrize("name", PROGRAMS)
def test_numbers_and_arrays(dagopt, name, flags):
    compute = function_of(dagopt, PROGRAMS[name], *flags)
    jitted, compiled = jax.jit(compute), numba.njit(compute)
    for point in POINTS, POINTS[:, 0].copy():

        def arguments(point=point):
            arrays = [np.arange(4.0 * point[0].size).reshape(2, 2, *point.shape[1:])] * (
                name in ("elements", "written")
            )
            return [*([point] if "--arrays" in flags else point), *arrays]

        own, numbas = arguments(), arguments()
        expected, traced = compute(*own), jitted(*arguments())
        np.testing.assert_allclose(compiled(*numbas), expected, TOLERANCE)
        np.testing.assert_allclose(numbas[-1], own[-1], TOLERANCE)
        if name == "written":
            traced, written = traced
            np.testing.assert_allclose(written, own[-1], TOLERANCE)
        np.testing.assert_allclose(traced, expected, TOLERANCE)


def test_a_computed_index_and_a_gradient(dagopt):
    compute, table = function_of(dagopt, "r = i < 3 ? w[i]*x*x : 0"), np.array([1.0, 2.0, 3.0])
    for function in jax.jit(compute), numba.njit(compute):
        assert [function(index, 3.0, table) for index in (1.0, 7.0)] == [18, 0]
    assert jax.grad(compute, 1)(1.0, 3.0, table) == 12


def test_numba_divides_by_zero(dagopt):
    assert numba.njit(function_of(dagopt, "r = 1/(x - y)"))(1.0, 1.0) == np.inf


def test_numba_refuses_to_truncate(dagopt):
    with pytest.raises(TypeError, match="floats"):
        numba.njit(function_of(dagopt, "v[0] = x / 2"))(1.0, np.zeros(1, int))
