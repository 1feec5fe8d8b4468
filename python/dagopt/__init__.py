"""Turns formulas and straight-line code into fewer operations, and writes them as C, Rust, Python, Fortran or LLVM IR.

>>> import dagopt
>>> dagopt.optimize("y = a*c + a*d + b*c + b*d").after.operations
3
"""

from ._cse import cse
from ._native import Error, __version__
from ._optimize import Counts, Optimized, optimize

__all__ = ["Counts", "Error", "Optimized", "__version__", "cse", "optimize"]
