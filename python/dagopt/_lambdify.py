"""`lambdify`, with the arguments and the results of SymPy's.

Machine code computes what is understood in full. For all else, SymPy writes its own code, which calls compiled stages.
"""

import pickle
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from importlib.util import find_spec
from inspect import Signature, signature
from typing import Any

import numpy as np
import sympy
from sympy.utilities.exceptions import sympy_deprecation_warning

from ._compiled import Block, Compiled, Returns, write_into
from ._cse import cse as shared
from ._formulas import Settings, planned, sketch
from ._model import FUNCTIONS
from ._native import DEFAULT_EFFORT, Error
from ._options import Algebra, Cost, Precision
from ._parameters import ARRAYS, Parameters
from ._reader import Expression, collector_paused, subexpressions
from ._results import filled, layout, nest_of
from ._stages import Script, staged
from ._survey import OPERATIONS, Survey
from ._types import Sketch

# From so many parts on, SymPy's code is given the equal ones only once. Less is written exactly as SymPy would.
SHARED_PARTS = 200
# Beside NumPy's, SymPy's code for what dagopt compiles can have these names.
COMPILED_NAMES = FUNCTIONS | {kind.__name__ for kind in OPERATIONS} | {"reduce", "coo_matrix", "abs"}


@dataclass(frozen=True)
class Request:
    """What `lambdify` was asked. `nest` has the containers of the results, and `leaves` what is in them."""

    parameters: Parameters
    leaves: list[Expression]
    nest: Any
    modules: Any
    use_imps: bool
    dummify: bool
    settings: Settings

    def __reduce__(self) -> tuple[Any, ...]:
        """With their parts in front, even deep expressions are pickled with little recursion."""
        parts = subexpressions(self.leaves)
        modules = self.modules and [_library(module) or module for module in self.modules]
        return _request, (parts, self.parameters.items, self.leaves, self.nest, modules, self.use_imps, self.settings)

    @property
    def has_scipy(self) -> bool:
        return find_spec("scipy") is not None if self.modules is None else "scipy" in map(_library, self.modules)

    def written(self, script: Script) -> Callable[..., Any]:
        """SymPy's code for a script. It returns a list of the leaves."""
        whole = self.leaves[0] if self.nest is None else self.leaves
        dummify = self.dummify or self.parameters.has_namesakes
        function: Callable[..., Any] = sympy.lambdify(
            self.parameters.items,
            whole,
            self.modules,
            use_imps=self.use_imps,
            dummify=dummify,
            cse=lambda _: (script.steps, script.results),
            docstring_limit=0,
        )
        scope = function.__globals__
        scope.update(script.functions, array=_array)
        scope.setdefault("DiracDelta", _dirac_delta)
        scope.setdefault("Cbrt", np.cbrt)
        return function


def _request(_: Any, items: Any, leaves: Any, nest: Any, modules: Any, use_imps: bool, settings: Settings) -> Request:
    return Request(Parameters(items), leaves, nest, modules, use_imps, False, settings)


def _array(rows: Any) -> Any:
    """Unlike NumPy's, it takes a matrix of which only some entries are arrays."""
    with suppress(ValueError):
        return np.array(rows)
    shape, items = [], [rows]
    while all(type(item) is list for item in items):
        shape.append(len(items[0]))
        items = [inner for item in items for inner in item]
    stacked = np.array(np.broadcast_arrays(*items))
    return stacked.reshape(*shape, *stacked.shape[1:])


def _dirac_delta(x: Any, order: int = 0) -> Any:
    return np.where(np.not_equal(x, 0), np.where(np.isnan(x), np.nan, 0.0), np.nan if order else np.inf)[()]


def _as_arrays(item: Any, argument: Any) -> Any:
    """A list that stands for a number is an array. SymPy's code would repeat it for `2*x`."""
    if not isinstance(argument, list | tuple) or isinstance(item, ARRAYS):
        return argument
    if type(item) is not list:
        return np.asarray(argument)
    return list(map(_as_arrays, item, argument)) if len(item) == len(argument) else argument


class StandIn:
    """What a compiled function needs in order to do as SymPy's would. Each part is made when it is first needed."""

    def __init__(self, request: Request, sketched: Callable[[], Sketch]) -> None:
        self._request, self._sketched = request, sketched

    def __getstate__(self) -> dict[str, Any]:
        """The expressions are slow to open, and most calls do not need them."""
        return {"_sketch": self._sketch, "_pickled": self._pickled}

    @cached_property
    def _pickled(self) -> bytes:
        return pickle.dumps(self._request)

    @cached_property
    def _request(self) -> Request:
        request: Request = pickle.loads(self._pickled)
        return request

    @cached_property
    def _sketch(self) -> Sketch:
        return self._sketched()

    @cached_property
    def _written(self) -> Callable[..., Any]:
        script = Script(results=self._request.leaves)
        # SymPy would not know a call that is an argument, once a temporary stood inside it.
        if len(self._sketch.steps) >= SHARED_PARTS and not self._request.parameters.has_calls:
            # Algebra could change which arguments a result depends on, and so its mask and its dtype.
            names = sympy.numbered_symbols("_dagopt_")
            script.steps, script.results = shared(script.results, names, level=1)
        return self._request.written(script)

    @collector_paused()
    def returns(self, kinds: Sequence[int], blocks: Sequence[Block]) -> Returns | None:
        return self._sketch.returns(kinds, blocks)

    def evaluate(self, arguments: Sequence[Any]) -> Any:
        values = self._written(*map(_as_arrays, self._request.parameters.items, arguments))
        return filled(self._request.nest, iter(values))


class Staged:
    """A function with parts that NumPy and SciPy compute. It is called like a `Compiled`."""

    def __init__(self, request: Request, script: Script) -> None:
        self._request, self._stages = request, len(script.functions)
        self._written = request.written(script)
        self.__signature__: Signature = signature(self._written)

    def __reduce__(self) -> tuple[Any, ...]:
        return _built, (self._request,)

    def __repr__(self) -> str:
        return f"<dagopt.Staged({', '.join(self._request.parameters.names)}): {self._stages} compiled stages>"

    def __call__(self, *arguments: Any, **named: Any) -> Any:
        out = None if "out" in self.__signature__.parameters else named.pop("out", None)
        results = filled(self._request.nest, iter(self._written(*arguments, **named)))
        return results if out is None else write_into(out, results)


@collector_paused()
def _built(request: Request) -> Callable[..., Any]:
    has_scipy = request.has_scipy
    layouts = [layout(leaf, has_scipy) for leaf in request.leaves]
    survey = Survey(request.parameters, [formula for part in layouts for formula in part.formulas])
    if not survey.foreign and all(map(request.parameters.place, survey.inputs.values())):
        try:
            plan = planned(request.parameters, survey, request.nest, layouts, request.settings)
        except Error:
            # For one, a constant may be out of range.
            return Staged(request, Script(results=request.leaves))
        stand_in = StandIn(request, lambda: sketch(request.parameters, survey, layouts))
        return Compiled(replace(plan, stand_in=stand_in), request.settings.threads)
    # SymPy takes a `Subs` apart only where it is a result.
    if not survey.foreign or any(part.has(sympy.Subs) for part in survey.foreign.values()):
        return Staged(request, Script(results=request.leaves))

    def compiler(inputs: list[Expression], formulas: list[Expression]) -> Callable[..., Any]:
        stage = replace(request, parameters=Parameters(inputs), leaves=formulas, nest=[None] * len(formulas))
        return _built(stage)

    leaves = [leaf.as_immutable() if hasattr(leaf, "as_immutable") else leaf for leaf in request.leaves]
    return Staged(request, staged(Survey(request.parameters, leaves), leaves, compiler))


def _library(module: Any) -> str | None:
    return None if isinstance(module, Mapping) else str(getattr(module, "__name__", module))


def _means_numpy(modules: list[Any] | None) -> bool:
    """Whether all that dagopt compiles would come from NumPy and SciPy."""
    if modules is None:
        return True
    libraries = [name for name in map(_library, modules) if name]
    # A name comes from the first library that has it.
    leading = libraries[: libraries.index("numpy") + 1] if "numpy" in libraries else libraries
    own = [str(name) for module in modules if isinstance(module, Mapping) for name in module]
    if any(hasattr(np, name) or name in COMPILED_NAMES or name.endswith(("Matrix", "Array")) for name in own):
        return False
    return bool(leading) and {*leading} <= {"numpy", "scipy"} and {*libraries} <= {"numpy", "scipy", "math", "sympy"}


def lambdify(
    args: Any,
    expr: Any,
    modules: Any = None,
    printer: Any = None,
    use_imps: bool = True,
    dummify: bool = False,
    cse: Any = False,
    docstring_limit: int | None = 1000,
    *,
    level: int = 2,
    cost: Cost = "time",
    algebra: Algebra = "stable",
    precision: Precision = "double",
    threads: int | None = None,
    effort: int = DEFAULT_EFFORT,
    seed: int = 0,
) -> Any:
    """Stands in for `sympy.lambdify`. What NumPy would compute in doubles is optimized, and runs as machine code.

    On large arrays it uses all cores, or at most `threads`. With a `printer`, or with `modules` other than NumPy and
    SciPy, the function is SymPy's own.

    >>> from sympy.abc import x, y
    >>> lambdify([x, y], [x*y + x, x - y])(2.0, 3.0)
    [8.0, -1.0]
    """
    settings = Settings(level, cost, algebra, precision, threads, effort, seed)
    # A wrong option is an error even where nothing is compiled.
    settings.search()
    if isinstance(args, set):
        # SymPy's own warning would point into this file, and not at the caller.
        sympy_deprecation_warning(
            "A set has no order, so pass the arguments of lambdify as a list or a tuple.",
            deprecated_since_version="1.6.3",
            active_deprecations_target="deprecated-lambdify-arguments-set",
        )
        args = list(args)
    if modules is not None:
        modules = [*modules] if isinstance(modules, Iterable) and not isinstance(modules, str | Mapping) else [modules]
    request = None
    if printer is None and _means_numpy(modules):
        with suppress(Error):
            leaves: list[Expression] = []
            nest = nest_of(expr, leaves)
            request = Request(Parameters(args), leaves, nest, modules, use_imps, dummify, settings)
    if request is None:
        return sympy.lambdify(args, expr, modules, printer, use_imps, dummify, cse, docstring_limit)
    return _built(request)
