"""A table's rows with the labels that they were given, or that a model inferred for them."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from .._base.arrays import Flags, Floats, Ints, Singles
from .._base.messages import listed, warn
from .._tables.input.given_rows import WITHOUT_LABEL, GivenRows, Role
from .._tables.response.response import Response

_SOURCES = ("given", "inferred", "left out", "audited")
_GIVEN, _INFERRED, _LEFT_OUT, _AUDITED = range(len(_SOURCES))


class Inferred(NamedTuple):
    """What a model says of each row that it labeled. Classes are codes."""

    labels: Ints
    plain: Ints | None  # the baseline's labels; a model saved with `rows=False` has none
    certainty: Singles  # larger for a surer label
    is_probability: bool = True  # or else `certainty` is a margin
    is_guessed: Flags | None = None  # whether the row has a guess; None for the plain SVM's labels


class Audited(NamedTuple):
    """What an audit adds to the table."""

    places: Ints  # of the answered rows, among the inferred ones
    answers: Ints  # their codes among `classes`
    classes: tuple[Any, ...]  # the model's, then those that only the answers have
    accepted: Flags  # for each inferred row


@dataclass(frozen=True, eq=False)
class LabeledRows:
    """`inferred` has an entry for each row of `given` whose role is UNLABELED, in that order."""

    given: GivenRows
    y: Floats  # the given code of each complete row, or NaN
    response: Response
    inferred: Inferred
    # A score for each inferred row. It takes a pass over the rows, so it waits until it is needed.
    unfamiliar: Callable[[], Floats | float] = field(default=lambda: np.nan)

    def flags_by_key(self, flags: Flags) -> "pd.Series[bool]":
        """From a flag for each inferred row to one for each row without a given label."""
        spread = self._spread(flags, False)[self.given.having(*WITHOUT_LABEL)]
        return pd.Series(spread, self.given.keys_of(*WITHOUT_LABEL)).astype(bool)

    def table(self, audited: Audited | None = None) -> pd.DataFrame:
        """What `label_table` returns."""
        labels, plain, certainty, is_probability, _ = self.inferred
        inferred_rows = np.flatnonzero(self.given.having(Role.UNLABELED))
        codes, response = self.given.labels(self.y), self.response
        source = np.where(np.isnan(codes), _LEFT_OUT, _GIVEN)
        codes[inferred_rows], source[inferred_rows] = labels, _INFERRED
        sources, more_columns = _SOURCES[:_AUDITED], {}
        if audited is not None:
            answered = inferred_rows[audited.places]
            codes[answered], source[answered] = audited.answers, _AUDITED
            response, sources = replace(response, levels=audited.classes), _SOURCES
            is_checked = np.isin(source, (_GIVEN, _AUDITED))
            more_columns = {"accepted": is_checked | self._spread(audited.accepted, False)}

        is_inferred = source == _INFERRED
        changed: Any = pd.arrays.BooleanArray(np.zeros(len(codes), dtype=bool), mask=is_inferred)
        if plain is not None:
            changed = is_inferred & self._spread(labels != plain, False)
        probability = self._spread(certainty if is_probability else np.nan, np.nan)
        columns = {
            "label": response.decode(codes).array,
            "source": pd.Categorical.from_codes(source, pd.Index(sources)),
            "changed": changed,
            "probability": np.where(is_inferred, probability, np.nan),
            "unfamiliar": self._spread(self.unfamiliar() if len(labels) else np.nan, np.nan),
            "row": self.given.positions,
            **more_columns,
        }
        warn_if_shared(self.given.keys, self.given.keys)
        table = pd.DataFrame(columns, self.given.keys)
        return table.iloc[np.argsort(self.given.positions, kind="stable")]

    def _spread(self, values: Any, otherwise: float) -> Any:
        """From a value for each inferred row to one for each row."""
        spread = np.full(len(self.given), otherwise)
        spread[self.given.having(Role.UNLABELED)] = values
        return spread


def warn_if_shared(keys: "pd.Index[Any]", index: "pd.Index[Any]") -> None:
    """Warn if one of the `keys` names several rows of `index`."""
    if not index.is_unique and len(shared := keys[keys.isin(index[index.duplicated()])]):
        warn(
            f"The index is not unique: {shown(shared[:1])} names several rows. Use the column "
            "`row`, or give each row its own index, as pandas.concat(..., ignore_index=True) does."
        )


def shown(keys: "pd.Index[Any]") -> str:
    return listed([str(key) for key in keys])
