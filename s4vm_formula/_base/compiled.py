"""How the inner loops are compiled."""

import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from typing import Any, TypeVar, cast

import numba
from numba.core.caching import FunctionCache  # private, so pyproject.toml bounds numba
from numba.core.runtime import rtsys

Function = TypeVar("Function", bound=Callable[..., Any])


@cache
def _announce() -> None:
    # In R, `sys.stderr` calls R, which a worker thread must not do.
    print("Compiling the solver. This takes some seconds, once.", file=sys.__stderr__, flush=True)


class _DispensableCache(FunctionCache):  # type: ignore[misc]
    """A cache that is corrupt or on a full disk costs a compilation, and never the fit."""

    def load_overload(self, *arguments: Any) -> Any:
        found = self._load(*arguments)
        if found is None:
            _announce()
        return found

    def _load(self, signature: Any, context: Any) -> Any:
        """numba would first set up its whole compiler. Compiled code needs only its runtime."""
        rtsys.initialize(context)
        with suppress(Exception):  # unpickling damaged bytes can raise anything
            return self._load_overload(signature, context)
        with suppress(OSError):
            self.flush()
        return None

    def save_overload(self, *arguments: Any) -> None:
        with suppress(Exception):
            super().save_overload(*arguments)


def compiled(function: Function) -> Function:
    """A function that Python calls: it frees the GIL, and is cached on disk."""
    dispatcher = numba.njit(function, nogil=True, error_model="numpy", no_cfunc_wrapper=True)
    # numba tries the package's folder, then the user's cache; with neither, just compile.
    with suppress(RuntimeError):
        dispatcher._cache = _DispensableCache(function)
    return cast(Function, dispatcher)


def inner(function: Function) -> Function:
    """A function that only compiled code calls. Having no Python wrapper, it compiles faster."""
    options = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True}
    return cast(Function, numba.njit(function, error_model="numpy", **options))
