"""Models in an R that is embedded in Python by rpy2. R starts when a function is first called.

It needs the extra `r`, and the R package in the project's r-bridge/ folder.
"""

from typing import Any

from .._model.model import S4VM
from .._r.exporting import export_model
from .._r.importing import import_model
from . import _embedded

__all__ = ["from_r", "register", "to_r"]


def to_r(model: S4VM) -> Any:
    """A native R object of class `s4vm`, for R's `predict`, `summary`, `plot` and `saveRDS`.

    Example:
        >>> from s4vm_formula import datasets, s4vm
        >>> to_r(s4vm("Type ~ .", datasets.load_glass())).rclass[0]
        's4vm'
    """
    if not isinstance(model, S4VM):
        raise TypeError(f"to_r() takes a model from s4vm(), not {type(model).__name__}.")
    return _embedded.wrapped(_call("model_from_python", _embedded.as_raw(export_model(model))))


def from_r(obj: Any, text_model: Any = None) -> S4VM:
    """A model that predicts as the given fit of R's `s4vm()` or `e1071::svm()` does.

    An R fit does not hold its training rows, so the result is the SVM alone: its only rows are
    its support vectors, and `transduction` and `baseline` stay in R. So does a sentence model that
    is an R function: pass one that gives the same vectors as `text_model`, as in `load()`.

    Example:
        >>> from rpy2.robjects import r
        >>> from_r(r("e1071::svm(Species ~ ., iris)")).tot_nSV
        51
    """
    if not _embedded.is_list(obj):
        raise TypeError(
            f"from_r() takes an rpy2 list from s4vm() or svm(), not {type(obj).__name__}. If "
            "rpy2 converted it, fetch it under rpy2.robjects.default_converter."
        )
    return import_model(_embedded.as_bytes(_call("model_for_python", obj)), text_model)


def register() -> None:
    """Attach the R package in the embedded R, with its fits served by this Python process.

    Example:
        >>> from rpy2.robjects import r
        >>> register()
        >>> r("s4vm(Species ~ ., iris)$tot.nSV")[0]
        51
    """
    _embedded.package()
    _embedded.attach()


def _call(function: str, *arguments: Any) -> Any:
    return _embedded.package()[function](*arguments)
