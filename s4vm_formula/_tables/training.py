"""From the arguments of `s4vm()` to the arrays that it fits: input, formula, design, response."""

import zlib
from dataclasses import dataclass, replace
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from .._base.arrays import Flags, Floats, Ints, Matrix, spaced
from .._base.messages import only_one_class, require
from .._base.options import checked_flag
from .._fitting.rows.dataset import Dataset
from .design.design import Design
from .design.model_frame import learn_design
from .design.numeric import check_finite, is_borrowed
from .design.tuned_texts import tunable_texts
from .design.variables import check_names, check_values, choose_variables
from .formula.expressions import names_in
from .guidance import Guidance
from .input.faults import Faults
from .input.given_rows import IN_X, LEFT_OUT, WITHOUT_LABEL, GivenRows, Role
from .input.lazy_frames import collected_together
from .input.lost_rows import refuse_lost_rows, warn_of_lost_labels, warn_of_lost_rows
from .input.rows import ChosenRows, choose_rows
from .input.sources import read_data, read_other_rows, read_subset
from .response.labels import ONE_CLASS, read_response
from .response.response import Response
from .response.row_values import cells_of, read_groups, read_weights

_CHECKED_ROWS = 1000
_NA_ACTIONS = ("auto", "omit", "impute", "fail")
_NO_FIT = "none"  # the type of rows that are read with no response

Values = TypeVar("Values", Floats, Ints, "pd.Index[Any]")


@dataclass(frozen=True, eq=False)
class Training:
    """The `rows` that a fit takes, and what leads from them back to the caller's table."""

    rows: Dataset  # the complete ones: the data's, then those of `unlabeled`
    type: str
    design: Design
    response: Response
    given: GivenRows  # every row that the caller gave, whether or not it is in `rows`
    formula: str | None
    variables: pd.DataFrame | None  # the predictors before they are coded, for the rows of x
    has_all_rows: bool = True  # False if only the support vectors were saved
    labeled_x: Floats | None = None  # a copy of the labeled rows, if x is the caller's own memory
    checksum: int | None = None  # of x at the fit, in that case

    @property
    def positions(self) -> Ints:
        """Of the rows of x: in the data, or len(data) + the position in `unlabeled`."""
        return self.given.positions_of(*IN_X)

    @property
    def unlabeled_index(self) -> "pd.Index[Any]":
        """The keys of all unlabeled rows, the incomplete ones too."""
        return self.given.keys_of(*WITHOUT_LABEL)

    @property
    def unlabeled_complete(self) -> Flags:
        """Which of the `unlabeled_index` are in x."""
        return self.given.having(Role.UNLABELED)[self.given.having(*WITHOUT_LABEL)]

    @property
    def n_omitted(self) -> int:
        """The labeled rows (in one-classification, any rows) that lack a predictor."""
        if self.type in (ONE_CLASS, _NO_FIT):
            return self.given.count(Role.INCOMPLETE_UNLABELED)
        return self.given.count(Role.INCOMPLETE_LABELED) + self.given.n_unrecorded

    @property
    def left_out(self) -> pd.DataFrame | None:
        """The `row` and `y` of the given rows that are not in x, if there are any."""
        is_out = self.given.having(*LEFT_OUT)
        if not is_out.any():
            return None
        columns = {"row": self.given.positions[is_out], "y": self.given.labels(self.rows.y)[is_out]}
        return pd.DataFrame(columns, self.given.keys[is_out])

    def require_inferred(self, caller: str) -> None:
        """Name the cause if there are unlabeled rows, but blanks kept them all out of the fit."""
        n_lost = self.given.count(Role.INCOMPLETE_UNLABELED)
        if n_lost and not self.given.count(Role.UNLABELED):
            raise ValueError(
                f"`{caller}` chooses among the unlabeled rows, but the fit left out all {n_lost:,} "
                'of them for a missing predictor. To fill the blanks, fit with na_action="impute".'
            )

    def require_unedited(self) -> None:
        if self.checksum is not None and self.checksum != checksum(self.rows.x):
            raise ValueError(
                "The table was edited after the fit, which uses so large a table in place. The "
                "model still predicts; for anything else, fit again, or fit to a copy of the table."
            )


def checksum(x: Floats) -> int:
    """The sum of the cells' bits notices an edit, and a sample of the rows a change of order."""
    total = int(x.view(np.uint64).sum(dtype=np.uint64))
    return total ^ zlib.crc32(x[spaced(len(x), _CHECKED_ROWS)].tobytes())


def dataset_of(design: Design, response: Response, x: Matrix, y: Floats, **by_row: Any) -> Dataset:
    """`by_row` may have the rows' `index`, `weights`, `groups` and `texts`."""
    return Dataset(
        x,
        y,
        design.scalable,
        design.columns,
        response.level_names,
        variables=design.matrix_variables,
        descriptions=design.descriptions,
        **by_row,
    )


def read_training(
    x: Any,
    y: Any = None,
    *,
    data: Any = None,
    unlabeled: Any = None,
    type: str | None = None,
    subset: Any = None,
    na_action: str = "auto",
    weights: Any = None,
    groups: Any = None,
    unlabeled_label: Any = None,
    text_model: Any = None,
    text_tuning: bool = True,
    guesses: Any = None,
    classes: Any = None,
    progress: bool | None = None,
    n_jobs: int | None = None,
    reads_response: bool = True,
) -> Training:
    """Read the arguments of `s4vm` that bring rows. One error names all faults of the table.

    Unless it `reads_response`, every row is unlabeled, and a formula's left side only keeps its
    columns out of `.`. Such rows are for choosing the first labels, and not for a fit.
    """
    is_known = isinstance(na_action, str) and na_action in _NA_ACTIONS
    require(is_known, "na_action", '"auto", "omit", "impute" or "fail"', na_action)
    text_tuning = checked_flag("text_tuning", text_tuning)
    formula = x if isinstance(x, str) else None
    guidance = Guidance.of(guesses, classes)
    not_predictors = [n for n in (weights, groups, *guidance.guesses) if isinstance(n, str)]

    # Find the tables, the columns that the formula reads, and the rows that take part.
    x, y, data, subset, weights, groups = collected_together(x, y, data, subset, weights, groups)
    source, table, y = read_data(x, y, data)
    names, terms = choose_variables(table, formula, not_predictors)
    left = terms.response if terms else None
    guidance = guidance.within(table, terms)
    absent = left if guidance.lacks_response(left, table, names) else None
    if terms and absent:
        named = tuple(name for name in terms.spelled_out if name not in names_in(absent))
        left, terms = None, replace(terms, spelled_out=named)
    more = None if unlabeled is None else read_other_rows(unlabeled, "unlabeled", names, source)
    in_response = list(names_in(left)) if left else []
    chosen = table, read_subset(subset, table)
    rows = choose_rows(chosen, y, more, names, in_response, na_action in ("auto", "impute"))

    # Read the columns. `matrix` has the `complete` rows, and `codes` has a value for all `rows`.
    faults, complete = Faults(), np.zeros(len(rows), dtype=bool)
    with faults:
        check_names(table, names, terms)
    response, codes = Response(None, "inlier"), np.full(len(rows), np.nan)
    guided = None
    if reads_response and guidance:
        type = type or "C-classification"
        with faults:
            guided = guidance.read_response(left, y, rows, type, unlabeled_label)
            response, codes = guided.response, guided.codes
        if absent:
            response = replace(response, name=next(iter(names_in(absent))), expression=str(absent))
    elif reads_response:
        with faults:
            type, response, codes = read_response(left, y, rows, type, unlabeled_label)
    else:
        type, weights, groups = _NO_FIT, None, None
    is_one_class = type == ONE_CLASS
    infers_labels = not (is_one_class or str(type).endswith("regression"))
    has_unlabeled = bool(guidance.guesses) or (
        infers_labels and _has_unlabeled(rows, codes, weights)
    )
    with faults:
        design, matrix, complete, variables = learn_design(
            rows,
            source,
            terms,
            codes,
            has_unlabeled=has_unlabeled,
            na_action=na_action,
            text_model=text_model,
            progress=progress,
            n_jobs=n_jobs,
        )
        check_finite(matrix, design.columns, _where(complete, rows.index))
    if not complete.any():
        with faults:
            check_values(rows, terms)
    faults.refuse()
    if guided:
        design, matrix = guidance.added_to(design, matrix, guided, complete)
    has_guesses = bool(design.guesses) or design.descriptions is not None

    # Settle which rows count as labeled. With no labels to read, all rows take part.
    if weights is not None:
        weights = _read_weights(weights, rows, complete, None if is_one_class else codes)
        codes[weights == 0] = np.nan
    is_labeled, takes_all = ~np.isnan(codes), is_one_class or not reads_response
    is_fitted = is_labeled | takes_all
    if guided and not (has_guesses or is_labeled.any()):
        raise ValueError(
            "There is no labeled row, and descriptions can stand in for labels only beside a "
            "text, as in y ~ text(body)."
        )
    refuse_lost_rows(rows, complete, is_fitted | has_guesses, na_action)
    if takes_all:
        warn_of_lost_rows(rows, complete, has_response=left is not None or y is not None)
    else:
        warn_of_lost_labels(rows, complete, is_labeled)
    if groups is not None:
        groups = read_groups(cells_of(groups, "groups", rows), is_fitted & complete, rows.index)
    needs_labels = bool(response.levels) and not has_guesses
    if needs_labels and len(found := np.unique(codes[is_fitted & complete])) == 1:
        raise only_one_class(response.level_names[int(found[0])])

    of_all_rows = {"index": rows.index, "weights": weights, "groups": groups}
    by_row = {
        name: _where(complete, cells) for name, cells in of_all_rows.items() if cells is not None
    }
    tables = [part for part, _ in rows.parts]
    tunes = text_tuning and response.levels and design.texts
    texts = tunable_texts(design, tables, rows.positions[complete]) if tunes else ()
    return Training(
        rows=dataset_of(design, response, matrix, _where(complete, codes), texts=texts, **by_row),
        type=str(type),
        design=design,
        response=response,
        given=rows.record(chosen, complete, codes),
        formula=formula,
        variables=variables,
        labeled_x=matrix[is_fitted] if is_borrowed(matrix) else None,
        checksum=checksum(matrix) if is_borrowed(matrix) else None,
    )


def _has_unlabeled(rows: ChosenRows, codes: Floats, weights: Any) -> bool:
    drops_a_label = weights is not None and cells_of(weights, "weights", rows).isin([0]).any()
    return bool(drops_a_label or np.isnan(codes).sum() > rows.n_empty)


def _read_weights(weights: Any, rows: ChosenRows, complete: Flags, codes: Floats | None) -> Floats:
    """A weight for each of `rows`. Only those of the complete labeled rows are read.

    With no `codes` all rows are fitted, but those of `unlabeled` may still lack a weight.
    """
    cells = cells_of(weights, "weights", rows)
    if codes is None:
        is_read = (rows.positions < len(rows.parts[0][0])) | cells.notna().to_numpy()
    else:
        is_read = ~np.isnan(codes)
    return read_weights(cells, is_read & complete, rows.index)


def _where(wanted: Flags, values: Values) -> Values:
    """`values[wanted]`, without a copy if all are wanted."""
    return values if wanted.all() else values[wanted]
