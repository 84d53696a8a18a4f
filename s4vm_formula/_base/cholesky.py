"""Cholesky factors, by SciPy's LAPACK and without the GIL.

SciPy's own wrappers hold the GIL, and a committee is mostly these steps on small matrices.
"""

import ctypes
from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
from numba.extending import get_cython_function_address

from .arrays import Matrix

# LAPACK's flags. The second says "not transposed", and also "the diagonal is not all ones".
_LOWER, _PLAIN = b"L", b"N"


def factor(matrix: Matrix) -> Matrix | None:
    """L, such that L @ L.T is the symmetric `matrix`, if it has one. It overwrites the `matrix`.

    Only the lower triangle is set, and the functions here read no more.
    """
    lower = np.asfortranarray(matrix.T if matrix.flags.c_contiguous else matrix)
    return None if _call("potrf", _LOWER, len(lower), lower, len(lower)) else lower


def solve(lower: Matrix, values: Matrix) -> Matrix:
    """X, such that L @ L.T @ X is the `values` (rows, columns)."""
    solved, n = np.array(values, lower.dtype, order="F"), len(lower)
    _call("potrs", _LOWER, n, solved.shape[1], lower, n, solved, n)
    return solved


def whiten(lower: Matrix, values: Matrix) -> Matrix:
    """X, such that L @ X is the `values` (rows, columns)."""
    solved, n = np.array(values, lower.dtype, order="F"), len(lower)
    _call("trtrs", _LOWER, _PLAIN, _PLAIN, n, solved.shape[1], lower, n, solved, n)
    return solved


def inverse(lower: Matrix) -> Matrix:
    """The inverse of L, with zeros above the diagonal."""
    root = np.triu(lower.T).T
    _call("trtri", _LOWER, _PLAIN, len(root), root, len(root))
    return root


def _call(name: str, *arguments: bytes | int | Matrix) -> int:
    """LAPACK's code for the result, which is 0 if all went well. Arrays are in Fortran's order."""
    (precision,) = {each.dtype.char for each in arguments if isinstance(each, np.ndarray)}
    code, routine = ctypes.c_int(), {"f": "s", "d": "d"}[precision] + name
    _routine(routine, len(arguments) + 1)(*map(_pointer, arguments), ctypes.byref(code))
    return code.value


def _pointer(argument: bytes | int | Matrix) -> Any:
    if isinstance(argument, bytes):
        return argument
    if isinstance(argument, int):
        return ctypes.byref(ctypes.c_int(argument))
    assert argument.flags.f_contiguous
    return argument.ctypes.data


@cache
def _routine(name: str, n_arguments: int) -> Callable[..., None]:
    address = get_cython_function_address("scipy.linalg.cython_lapack", name)
    return ctypes.CFUNCTYPE(None, *[ctypes.c_void_p] * n_arguments)(address)
