"""Turns formulas and straight-line code into fewer operations, and then into source code or a compiled function.

>>> import dagopt
>>> dagopt.optimize("y = a*c + a*d + b*c + b*d").after.operations
3
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from ._commands import Verdict, check, explain, run
from ._native import Error, __version__
from ._optimize import Counts, Optimized, optimize
from ._rewrite import Change, Rewritten, rewrite

if TYPE_CHECKING:
    from ._compiled import Compiled
    from ._cse import cse
    from ._jacobian import hessian, jacobian, jvp, vjp
    from ._lambdify import lambdify

__all__ = [
    "Change",
    "Compiled",
    "Counts",
    "Error",
    "Optimized",
    "Rewritten",
    "Verdict",
    "__version__",
    "check",
    "cse",
    "explain",
    "hessian",
    "jacobian",
    "jvp",
    "lambdify",
    "optimize",
    "rewrite",
    "run",
    "vjp",
]

# These need SymPy or NumPy, which take long to load.
_LAZY = {"Compiled": "._compiled", "cse": "._cse", "lambdify": "._lambdify"}
_LAZY |= dict.fromkeys(["hessian", "jacobian", "jvp", "vjp"], "._jacobian")


def __getattr__(name: str) -> Any:
    if name not in _LAZY:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    globals()[name] = getattr(import_module(_LAZY[name], __name__), name)
    return globals()[name]


def __dir__() -> list[str]:
    return sorted({*globals(), *_LAZY})
