"""A design matrix and a response as arrays: what every entry point hands to the fit."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from scipy import sparse

from ..._base.arrays import NO_ROWS, Flags, Floats, Ints, Matrix, dense
from ..._base.messages import only_one_class
from ..._base.options import Options
from ..._base.variables import Variable, columns_outside, guess_columns, of_kind, outside_scores
from ..._method.partition import RowPartition
from ..._method.scaled_rows import ScaledRows
from ..text_tuning.network import RowTexts
from .scaling import Scaling, learn_scaling
from .wild import wild_rows

Scale = bool | str | tuple[bool, ...]


@dataclass(frozen=True, eq=False)
class Dataset:
    """Complete, finite and unscaled rows. `y` is a class code or a number, and NaN if unlabeled.

    Fits of one Dataset with different options share its scaled rows and their distances.
    """

    x: Matrix
    y: Floats
    scalable: Flags
    columns: tuple[str, ...]
    level_names: tuple[str, ...]
    weights: Floats | None = None  # positive for every labeled row
    index: Any = None  # the caller's label for each row; by default, positions
    groups: Floats | None = None  # a code for every labeled row; NaN for a row in no group
    variables: tuple[Variable, ...] = ()  # of a bare matrix, nothing is known
    texts: tuple[RowTexts, ...] = ()  # of each text, if its sentence model is to be tuned
    descriptions: Floats | None = None  # for each level, its description as a row of `x`
    _scaled: dict[Scale, tuple[Scaling, ScaledRows]] = field(default_factory=dict, init=False)

    @property
    def labeled(self) -> Ints:
        return np.flatnonzero(~np.isnan(self.y))

    @property
    def unlabeled(self) -> Ints:
        return np.flatnonzero(np.isnan(self.y))

    @property
    def has_guesses(self) -> bool:
        """Whether rows come with guesses or descriptions make them, so that no label is needed."""
        return self.descriptions is not None or bool(of_kind(self.variables, "guess"))

    @property
    def class_codes(self) -> Ints:
        """The levels that have a label, a guess or a description, in their order."""
        if self.descriptions is not None:
            return np.arange(len(self.level_names))
        guessed = dense(self.x[:, guess_columns(self.variables)]).ravel()
        codes = np.r_[self.y[self.labeled] + 1, guessed].astype(np.intp)
        return np.flatnonzero(np.bincount(codes)[1:])

    def take(self, rows: Ints) -> "Dataset":
        weights, groups = (a if a is None else a[rows] for a in (self.weights, self.groups))
        by_row: dict[str, Any] = {"weights": weights, "groups": groups, "index": None}
        texts = tuple(text.take(rows) for text in self.texts)
        return replace(self, x=self.x[rows], y=self.y[rows], texts=texts, **by_row)

    def names_of(self, rows: Ints) -> list[str]:
        return [str(row if self.index is None else self.index[row]) for row in rows]

    def columns_to_scale(self, scale: Scale) -> Flags:
        """As in e1071, a user's sparse matrix is not standardized, which would make it dense."""
        is_given = outside_scores(self.variables, len(self.scalable))
        if isinstance(scale, tuple) and len(scale) == is_given.sum():  # as before any tuning
            scale = tuple(np.array(scale)[np.cumsum(is_given) - 1])
        if isinstance(scale, tuple) and len(scale) not in (1, len(self.scalable)):
            raise ValueError(
                f"`scale` must have one flag for each of the {len(self.scalable)} columns, not "
                f"{len(scale)}."
            )
        if scale == "range":
            return self.scalable
        can_center = not sparse.issparse(self.x) or self._has_sparse_factor
        return np.asarray(self.scalable & np.array(scale) & can_center)

    def scaled(self, scale: Scale) -> tuple[Scaling, ScaledRows]:
        if scale not in self._scaled:
            x, measured = self.measured_columns()
            wanted = self.columns_to_scale(scale)[measured]
            wild = wild_rows(x, ~np.isnan(self.y)) if measured.any() else NO_ROWS
            scaling = learn_scaling(x, wanted, scale == "range", wild).among(measured)
            rows = ScaledRows(self.x, self.scalable, scaling.apply, wild, self.variables)
            self._scaled.setdefault(scale, (scaling, rows))  # another thread's may be in use
        return self._scaled[scale]

    def measured_columns(self) -> tuple[Matrix, Flags]:
        """The columns that may need scaling or hold wild values, and flags for which they are."""
        if self._has_sparse_factor:  # its other columns are treated as in a dense matrix
            return self.x[:, self.scalable].toarray(), self.scalable
        measured = columns_outside(of_kind(self.variables, "text", "guess"), len(self.scalable))
        if measured.all():
            return self.x, measured
        are_first = measured[: measured.sum()].all()  # as beside guesses alone, which saves a copy
        return self.x[:, slice(measured.sum()) if are_first else measured], measured

    def partitioned(self, options: Options) -> tuple[ScaledRows, RowPartition]:
        """The scaled rows of a classification, and the part that each plays."""
        if not self.has_guesses and len(codes := self.class_codes) < 2:
            if len(codes):
                raise only_one_class(self.level_names[codes[0]])
            raise ValueError("The labeled rows must have two classes or more, not 0.")
        x = self.scaled(options.scale)[1]
        return x, RowPartition.read(
            self.y, self.weights, self.groups, x.wild, self.level_names, options
        )

    @property
    def _has_sparse_factor(self) -> bool:
        return sparse.issparse(self.x) and not self.scalable.all()
