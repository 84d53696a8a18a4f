"""What the caller is told about rows that a fit leaves out because they lack a predictor.

Each array of flags has an entry for each of the `rows`.
"""

from ..._base.arrays import Flags
from ..._base.messages import count, listed, warn
from .rows import ChosenRows

# Losing so many rows with no label, and such a share of them, gets a warning. R has the same.
_MANY, _LARGE_SHARE = 10, 0.2


def refuse_lost_rows(rows: ChosenRows, complete: Flags, is_fitted: Flags, na_action: str) -> None:
    if na_action == "fail" and not complete.all():
        raise ValueError(f"na_action is 'fail': {_what_is_missing(rows, ~complete)}")
    if not (is_fitted & complete).any():
        cause = _what_is_missing(rows, is_fitted) if is_fitted.any() else "every row is empty."
        raise ValueError(f"No complete row is left to fit: {cause}")


def warn_of_lost_labels(rows: ChosenRows, complete: Flags, is_labeled: Flags) -> None:
    """Of any labeled row that is left out, and of many unlabeled ones."""
    if (lost := is_labeled & ~complete).any():
        warn(f"Left out {count(int(lost.sum()), 'labeled row')}: {_what_is_missing(rows, lost)}")
    lost, n_unlabeled = ~is_labeled & ~complete, int((~is_labeled).sum())
    if _are_many(lost, n_unlabeled):
        warn(
            f"Left out {lost.sum():,} of the {n_unlabeled:,} unlabeled rows, which get no label: "
            f"{_what_is_missing(rows, lost)}"
        )


def warn_of_lost_rows(rows: ChosenRows, complete: Flags, has_response: bool) -> None:
    """Where no label is read. With no response, a column of labels may be among the predictors."""
    if _are_many(lost := ~complete, len(rows)):
        hint = ' If such a column holds the labels, name it as the response, as in "y ~ .".'
        warn(
            f"Left out {lost.sum():,} of the {len(rows):,} rows: {_what_is_missing(rows, lost)}"
            f"{'' if has_response else hint}"
        )


def _are_many(lost: Flags, n_rows: int) -> bool:
    return bool(lost.sum() >= max(_MANY, _LARGE_SHARE * n_rows))


def _what_is_missing(rows: ChosenRows, lost: Flags) -> str:
    """Name the predictors that the `lost` rows lack, the most often missing first."""
    n_more = lost.sum() - 1
    where = f"row {rows.index[lost][0]}" + (f" and {n_more:,} more" if n_more else "")
    readable = () if rows.parts[0][0].is_sparse else rows.variables
    counts = {name: int(rows.blanks(name)[lost].sum()) for name in readable}
    names = sorted((name for name in counts if counts[name]), key=lambda name: -counts[name])
    culprit = f"a value of {listed(names, 3)}" if names else "a predictor"
    advice = ' To fill the blanks, pass na_action="impute".' if names else ""
    return f"{culprit} is missing in {where}.{advice}"
