"""What the R package calls: one function from bytes to bytes, through reticulate or rpy2."""

import warnings
from collections.abc import Callable
from typing import Any

import pandas as pd

from .._base.arrays import Flags
from .._base.messages import Message
from .._base.warning_classes import FitWarning
from .._fitting.pipeline import fit_and_warn
from .._fitting.text_tuning.for_fits import tuned_on_all
from .._selection.evaluate.draws import score_draws
from .._selection.evaluate.result import Evaluation, caveat
from .._tables.response.row_values import read_groups, read_weights
from . import advice, checks, explaining, guidance, labeling, sentence_models, texts, tuning
from .values import RList, describe_fit, plain, read_dataset, read_options, read_row_names
from .wire import decode, encode

# Raise it, here and in r-bridge/R/python-session.R, when a request or a reply changes.
PROTOCOL = 5

# Older reticulate prints Python's output through R, and says this if R sees the interrupt first.
_INTERRUPTED_WHILE_PRINTING = "(Unknown exception occurred)"


def serve(request: bytes) -> bytearray:
    """Errors, warnings and interrupts travel in the reply, for R to signal as its own."""
    reply: RList
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", UserWarning)
        try:
            ((task, arguments),) = decode(request).items()
            reply = {"value": _TASKS[task](**arguments)}
        except (Exception, KeyboardInterrupt) as error:
            reply = _failure(error)
    kinds = {_message(w.message): getattr(w.category, "kind", FitWarning.kind) for w in caught}
    said = {str(n): {"text": text, "kind": kind} for n, (text, kind) in enumerate(kinds.items())}
    return bytearray(encode({**reply, "warnings": said}))


def _message(cause: BaseException | str) -> Message:
    given = next(iter(getattr(cause, "args", ())), None)
    return given if isinstance(given, Message) else Message(str(cause))


def _failure(error: BaseException) -> RList:
    if isinstance(error, KeyboardInterrupt) or str(error) == _INTERRUPTED_WHILE_PRINTING:
        return {"interrupted": True}
    if isinstance(error, ValueError | TypeError):
        # R tells several faults together with those that it has found itself.
        faults = getattr(error, "faults", {"": error}).values()
        return {"faults": {str(n): _message(fault) for n, fault in enumerate(faults)}}
    return {"faults": {"0": f"Python failed with {type(error).__name__}: {error}"}}


def _fit(dataset: RList, options: RList) -> RList:
    read, keeper = read_options(options), sentence_models.keeper_of(dataset.get("texts"))
    rows, tuned = tuned_on_all(read_dataset(dataset), read, keeper)
    fit = describe_fit(fit_and_warn(rows, read), rows)
    return fit | {"tuned": sentence_models.describe_tuned(tuned, rows)}


def _evaluate(dataset: RList, options: RList, draws: RList) -> RList:
    rows, read = read_dataset(dataset), read_options(options)
    result = Evaluation(score_draws(rows, read, **plain(draws)), 0, read.metric, rows.has_guesses)
    tables = {
        name: {
            str(heading).replace("_", "."): list(cells) if heading == "effect" else cells.to_numpy()
            for heading, cells in table.items()
        }
        for name, table in (("table", result.table), ("draws", result.draws))
    }
    return {**tables, "verdict": result.verdict, "caveat": caveat(read.metric, rows.has_guesses)}


def _row_values(values: RList, is_read: Flags, is_fitted: Flags, rows: Any) -> RList:
    """Check `weights` and `groups`. A row whose weight is 0 needs no group."""
    weights, groups, names = values.get("weights"), values.get("groups"), read_row_names(rows)
    if weights is not None:
        weights = read_weights(pd.Series(weights), is_read, names)
        is_fitted = is_fitted & (weights > 0)
    if groups is not None:
        groups = read_groups(pd.Series(groups), is_fitted, names)
    return {"weights": weights, "groups": groups}


_TASKS: dict[str, Callable[..., RList | None]] = {
    "fit": _fit,
    "evaluate": _evaluate,
    "row_values": _row_values,
    **checks.TASKS,
    **texts.TASKS,
    **sentence_models.TASKS,
    **tuning.TASKS,
    **advice.TASKS,
    **explaining.TASKS,
    **guidance.TASKS,
    **labeling.TASKS,
}
