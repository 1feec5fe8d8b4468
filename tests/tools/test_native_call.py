"""How compiled functions are called: memory, threads, processes, SciPy and pickles."""

import gc
import math
import multiprocessing
import os
import pickle
import re
import subprocess
import sys
import threading
import weakref
from pathlib import Path

import dagopt
import numpy as np
import pytest
import sympy as sp
from scipy.integrate import dblquad, quad
from sympy.abc import a, x, y, z

RANDOM = np.random.default_rng(0)
PICKLES = Path(__file__).with_name("pickles")


@pytest.mark.parametrize("level", range(4))
@pytest.mark.parametrize("precision", ["double", "single"])
def test_nothing_fragile_is_fused(level, precision):
    points = np.arange(1, 100) / 10
    formulas = [sp.sqrt(x**2 - y**2), sp.Piecewise((1, x * x - y * y > 0), (0, True)), sp.floor(x * z - y * z)]
    assert not np.any(dagopt.lambdify([x, y, z], formulas, level=level, precision=precision)(points, points, 0.7))


def test_other_products_are_fused_unless_the_arithmetic_is_that_of_floats():
    near_one = 1 + 2.0**-30
    for arith, expected in ("real", 2.0**-60), ("f64", 0):
        function = dagopt.optimize("r = x*x - y; s = sqrt(y*y - x*y)", arith=arith).compile()
        assert function(near_one, near_one**2)[0] == expected
    assert dagopt.optimize("r = x*x - y", arith="f32").compile()(np.ones(2), 3).dtype == np.float32


@pytest.mark.parametrize("arith", ["real", "f64"])
def test_a_function_gives_a_constant_the_digits_that_it_gives_a_variable(arith):
    for name, point in ("log", 3), ("exp", 1), ("tanh", 0.252), ("acosh", 1.107):
        text = f"a = {name}({point}); b = {name}(x); same = {name}(x) == {name}({point})"
        first, second, same = dagopt.optimize(text, arith=arith).compile()(point)
        assert first == second and same == 1


def test_a_call_runs_no_python():
    function, calls = dagopt.lambdify([x, [y, z]], [x + y, sp.Matrix([y * z])]), []
    points, out = np.ones(9), [np.empty(9), np.empty((1, 1, 9))]
    table = np.ones((2, 9))
    function(points, table), function(1.0, [2.0, 3.0])
    sys.setprofile(lambda frame, event, _: event == "call" and calls.append(frame))
    function(1.0, [2.0, 3.0]), function(points, table), function(points, [1.0, 2.0], out=out)
    sys.setprofile(None)
    assert calls == []


def test_any_layout_gives_the_bits_of_single_points():
    function = dagopt.optimize("a = exp(x)*y + erf(y); b = log(x)/y").compile()
    table = RANDOM.uniform(-1, 3, (7, 5, 11))
    unaligned = np.zeros(11, [("flag", "u1"), ("value", "f8")])
    unaligned["value"] = table[0, 0]
    layouts = [table, table.copy("F"), table[::-1, :1, ::-1], unaligned["value"], table[:, :, :1].astype(">f8"), 0.5]
    for first in layouts:
        for second in layouts:
            with np.errstate(all="ignore"):
                expected = np.vectorize(lambda *point: tuple(function(*point)))(first, second)
            assert np.array_equal(function(first, second), expected, equal_nan=True)


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_a_result_that_was_changed_or_is_still_known_is_not_used_again():
    function, points = dagopt.lambdify(x, x + 1), np.arange(8.0)
    for name, value in ("shape", (2, 4)), ("dtype", np.int64), ("strides", (0,)):
        setattr(function(points), name, value)
        assert function(points).tolist() == (points + 1).tolist()
    function(points).flags.writeable = False
    assert function(points).flags.writeable
    for hold in memoryview, np.transpose, lambda result: result.flat, lambda result: result.base:
        held = hold(function(points))
        before = np.array(held)
        function(-points), function(-points), function(-points)
        assert np.array_equal(held, before)
    reference = weakref.ref(function(points))
    function(-points)
    assert reference() is None or np.array_equal(reference(), points + 1)


@pytest.mark.parametrize("threads", [1, 2])
@pytest.mark.parametrize("precision", ["double", "single"])
def test_results_that_are_stored_past_the_caches(precision, threads):
    function = dagopt.lambdify([x, y], [x + y, x * y, sp.log(x - 5)], precision=precision, threads=threads)
    points = np.arange(1_000_003, dtype=np.float32 if precision == "single" else float)
    for other in 2.0, points[::-1]:
        total, product, logarithm = function(points, other)
        assert np.array_equal(total, points + other) and np.array_equal(product, points * other)
        assert np.isnan(logarithm[:5]).all() and np.allclose(logarithm[6:], np.log(points[6:] - 5))


def test_out_takes_complex_results_and_the_keys_of_a_dict():
    function, points = dagopt.lambdify(x, {"turn": sp.exp(sp.I * x), "twice": 2 * x}), np.arange(20.0)
    for real in np.float64, np.float32:
        out = {"twice": np.empty(20, real), "turn": np.empty(40, complex)[::2]}
        function(points, out=out)
        assert np.array_equal(out["twice"], 2 * points) and np.allclose(out["turn"], np.exp(1j * points), 1e-15)
    out["twice"].flags.writeable = False
    with pytest.raises(ValueError, match="read-only"):
        function(points, out=out)


def test_a_wrong_call_is_named():
    function = dagopt.optimize("y = x*v[2]").compile()
    for error, message, arguments, named in [
        (IndexError, "no item", (1.0, np.ones(2)), {}),
        (ValueError, "broadcast", (np.ones(2), np.ones((3, 5))), {}),
        (TypeError, "twice", (1.0, [1, 2, 3]), {"x": 1.0}),
        (TypeError, "no argument `w`", (1.0,), {"w": 1.0}),
        (MemoryError, None, (np.broadcast_to(1.0, (2**31, 1)), np.broadcast_to(1.0, (3, 2**31))), {}),
    ]:
        with pytest.raises(error, match=message):
            function(*arguments, **named)
    for text, message in [
        ("y = w[i]", "constant indices"),
        ("w[0] = w[1]", "only read or only written"),
        ("w[99999][99999] = x", "at most"),
        ("y = g(x)", "`g` is not defined"),
    ]:
        with pytest.raises(dagopt.Error, match=message):
            dagopt.optimize(text, pure="g").compile()


def test_other_threads_run_meanwhile():
    function, points = dagopt.lambdify(x, sp.sin(x), threads=1), np.ones(5_000_000)
    out, is_started = np.zeros_like(points), threading.Event()
    caller = threading.Thread(target=lambda: (is_started.set(), [function(points, out=out) for _ in range(200)]))
    interval = sys.getswitchinterval()
    # Python itself now never takes the GIL from the caller.
    sys.setswitchinterval(1000)
    caller.start(), is_started.wait()
    was_running = caller.is_alive()
    sys.setswitchinterval(interval), caller.join()
    assert was_running and out[-1] == math.sin(1)


def test_it_works_after_a_fork():
    function, points = dagopt.lambdify(x, sp.cos(x), threads=2), np.zeros(2_000_000)
    kept = function(points)
    child = multiprocessing.get_context("fork").Process(target=lambda: sys.exit(int(function(points).min()) + 6))
    child.start(), child.join()
    assert child.exitcode == 7 and kept.min() == 1


def anonymous_code():
    """The permissions and the bytes of each executable mapping that has no file."""
    found = re.findall(r"^(\w+)-(\w+) (..x.) \S+ \S+ 0 *$", Path("/proc/self/maps").read_text(), re.MULTILINE)
    return [(permissions, int(end, 16) - int(start, 16)) for start, end, permissions in found]


def test_code_is_never_writable_and_is_freed_with_its_function():
    gc.collect()
    before = anonymous_code()
    functions = [dagopt.lambdify(x, x + k) for k in range(20)]
    added = [mapping for mapping in anonymous_code() if mapping not in before]
    assert added and all(permissions == "r-xp" for permissions, _ in added)
    del functions
    assert anonymous_code() == before


def test_scipy_integrates_it_without_python():
    callable_ = dagopt.lambdify([x, a], sp.exp(-a * x**2)).low_level_callable()
    gc.collect()
    assert quad(callable_, -np.inf, np.inf, args=(2.0,))[0] == pytest.approx(math.sqrt(math.pi / 2))
    assert dblquad(dagopt.lambdify([y, x], x * y**2).low_level_callable(), 0, 1, 0, 3)[0] == pytest.approx(4.5)
    with pytest.warns(Warning):
        assert math.isnan(quad(callable_, 0, 1)[0])
    with pytest.raises(dagopt.Error, match="one real result"):
        dagopt.lambdify(x, [x, x]).low_level_callable()


def test_it_needs_no_other_program():
    script = "import dagopt; print(dagopt.optimize('y = exp(x - 3)*x*x + w[1]').compile()(3, [0, 1]))"
    assert subprocess.check_output([sys.executable, "-c", script], env={**os.environ, "PATH": ""}) == b"10.0\n"


def test_a_pickle_opens_on_another_back_end(monkeypatch):
    function, points = dagopt.lambdify([x, y], [sp.tanh(x) * y + x, x**y]), RANDOM.uniform(0, 9, (2, 50))
    monkeypatch.setenv("DAGOPT_BACKEND", "portable")
    other = pickle.loads(pickle.dumps(function))
    assert other.backend == "portable" and np.array_equal(other(*points), function(*points))
    monkeypatch.setenv("DAGOPT_BACKEND", "abacus")
    with pytest.raises(dagopt.Error, match="portable"):
        dagopt.lambdify(x, x)


@pytest.mark.parametrize("version", [1, 2])
def test_stored_pickles_still_open(version):
    """`pickles/make.py` has stored each function with some arguments, and with what it gave for them."""
    for case in pickle.loads((PICKLES / f"version_{version}.pickle").read_bytes()):
        for function in case["function"], pickle.loads(pickle.dumps(case["function"])):
            for arguments, expected in case["calls"]:
                results = function(*arguments)
                assert len(results) == len(expected)
                for ours, theirs in zip(results, expected, strict=True):
                    assert np.shape(ours) == np.shape(theirs)
                    np.testing.assert_allclose(ours, theirs, rtol=case["tolerance"], err_msg=case["name"])
