"""All the use of rpy2 itself. It keeps to rpy2's lower level, which no converter affects."""

import atexit
from functools import cache
from typing import Any

import numpy as np

from .._r.server import PROTOCOL, serve

_LOAD = 'if (requireNamespace("s4vm", quietly = TRUE)) asNamespace("s4vm")'


@cache
def package() -> Any:
    """The R package's namespace, connected to this process.

    Left to itself it would reach Python through reticulate, which under rpy2 aborts at exit.
    """
    namespace = _rinterface().evalr(_LOAD)
    if "environment" not in namespace.rclass:
        raise ImportError(
            "The R package s4vm is not installed in this R. In R, run "
            'install.packages(c("e1071", "reticulate")) and then '
            'install.packages("<clone of s4vm_formula>/r-bridge", repos = NULL, type = "source").'
        )
    namespace["connect"](_server(), PROTOCOL)
    return namespace


def attach() -> None:
    _rinterface().evalr("suppressMessages(library(s4vm))")


# rpy2 copies a raw vector byte by byte, but integers at once. Readers ignore the padding.
def as_raw(message: bytes | bytearray) -> Any:
    base, padded = _rinterface().baseenv, message + bytes(-len(message) % 4)
    integers = base["integer"](len(padded) // 4)
    np.asarray(integers.memoryview())[:] = np.frombuffer(padded, np.int32)
    return base["writeBin"](integers, base["raw"]())


def as_bytes(raw: Any) -> bytes:
    base = _rinterface().baseenv
    padded = base["c"](raw, base["raw"](3))
    return bytes(base["readBin"](padded, "integer", len(padded) // 4).memoryview())


def is_list(value: Any) -> bool:
    return isinstance(value, _rinterface().ListSexpVector)


def wrapped(r_list: Any) -> Any:
    from rpy2 import robjects

    return robjects.ListVector(r_list)


@cache
def _server() -> Any:
    """Cached, because R holds only a pointer to the Python function."""
    atexit.register(_server.cache_clear)  # while rpy2 can still release it
    return _rinterface().rternalize(_serve_raw)


def _serve_raw(request: Any) -> Any:
    return as_raw(serve(as_bytes(request)))


def _rinterface() -> Any:
    try:
        from rpy2 import rinterface
    except ModuleNotFoundError as error:
        raise ImportError(
            'This needs rpy2. In the clone of s4vm_formula, run: pip install ".[r]"'
        ) from error
    if not rinterface.embedded.isinitialized():
        rinterface.initr()
    return rinterface
