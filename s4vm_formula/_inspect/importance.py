"""Permutation importance: how much worse a model does when one variable is shuffled.

It is from Breiman, "Random Forests" (Machine Learning, 2001), section 10.
"""

import textwrap
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from .._base.arrays import Floats, Ints, Matrix
from .._base.messages import require
from .._base.options import Options, is_count
from .._base.variables import guess_columns
from .._base.workers import start_workers
from .._fitting.fit import Fit
from .._fitting.scoring.scores import error
from .._tables.design.design import Design
from .._tables.formula.expressions import names_in
from .._tables.training import Training
from .shuffling import Shuffler

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MOST_VARIABLES = 2000
_MOST_ROWS, _REPEATS = 1000, 5


@dataclass(frozen=True, eq=False, repr=False)
class Importance:
    """What `S4VM.importance` returns.

    Attributes:
        table: A row for each variable, the most important first: its mean `importance` over the
            shuffles, and their `deviation`.
        measure: What the importance is, and what it is measured against, in words.
    """

    table: pd.DataFrame
    measure: str

    def plot(self, n: int = 20, *, ax: "Axes | None" = None) -> "Axes":
        """A bar for each of the `n` most important variables."""
        from .importance_plot import plot_importance

        require(is_count(n, 1), "n", "a whole number of at least 1", n)
        return plot_importance(self.table.head(n), self.measure, ax)

    def __repr__(self) -> str:
        table = self.table.to_string(float_format="{:.3g}".format, max_rows=30)
        return f"{textwrap.fill(self.measure, 88)}\n\n{table}"


@dataclass(frozen=True, eq=False)
class Shuffles:
    """The rows to measure on, their responses or NaN, and the orders to try for each variable."""

    rows: Ints
    true: Floats
    orders: Ints  # (variables, repeats, rows): permutations of the positions in `rows`

    @classmethod
    def draw(cls, true: Floats, n_variables: int) -> "Shuffles":
        """If any row has a response, only such rows are drawn."""
        if n_variables > MOST_VARIABLES:
            raise ValueError(f"`importance` is limited to {MOST_VARIABLES:,} variables.")
        rows = np.flatnonzero(~np.isnan(true) | np.isnan(true).all())
        if len(rows) < 2:
            raise ValueError("`importance` needs two complete rows or more to shuffle.")
        random = np.random.default_rng(0)
        rows = np.sort(random.choice(rows, min(len(rows), _MOST_ROWS), replace=False))
        orders = np.array([random.permutation(len(rows)) for _ in range(n_variables * _REPEATS)])
        return cls(rows, true[rows], orders.reshape(n_variables, _REPEATS, -1))


def score_shuffles(
    shuffler: Shuffler,
    shuffles: Shuffles,
    variables: Sequence[str],
    exclusive_columns: Sequence[Ints | None],
    recoded: Callable[[int], Floats],
    options: Options,
) -> Importance:
    """Each variable's rise in error over its shuffles. R calls this too.

    A variable that shares none of its columns with another is shuffled in the matrix, all of its
    `exclusive_columns` together. For any other, `recoded` gives the predictions, (repeats, rows),
    with NaN where the formula then has no value.
    """
    predicted, has_labels = shuffler.predicted, not np.isnan(shuffles.true).any()
    true = shuffles.true if has_labels else predicted
    measure, unit = options.measure, 1 if options.regresses else 100

    def errors_of(j: int) -> list[float]:
        columns = exclusive_columns[j]
        answers = recoded(j) if columns is None else shuffler.predict(columns, shuffles.orders[j])
        answers = np.where(np.isfinite(answers), answers, predicted)
        return [error(measure, true, repeat) for repeat in answers]

    with start_workers(options.n_jobs, options.progress) as workers:
        errors = workers.map(errors_of, range(len(variables)), "Importance")
    rises = unit * (np.array(errors) - error(measure, true, predicted))
    table = pd.DataFrame(
        {"importance": rises.mean(axis=1), "deviation": rises.std(axis=1, ddof=1)},
        pd.Index(variables, name="variable"),
    )
    ranked = table.sort_values("importance", ascending=False, kind="stable")
    return Importance(ranked, _in_words(measure, has_labels, len(true)))


def measure_importance(training: Training, fit: Fit, data: Any) -> Importance:
    """On the rows of `data`, or without it on the training rows."""
    design = training.design
    x, variables, true = _rows_to_shuffle(training, data)
    names = design.variables + design.guess_names
    shuffles = Shuffles.draw(true, len(names))
    x = x[shuffles.rows]
    table = pd.DataFrame() if variables is None else variables.iloc[shuffles.rows]

    def recoded(j: int) -> Floats:
        name, answers = design.variables[j], np.full(shuffles.orders[j].shape, np.nan)
        for answer, order in zip(answers, shuffles.orders[j], strict=True):
            rows = table.assign(**{name: table[name].array.take(order)})
            encoded = design.encode(rows, strict=False, text_from=x)
            answer[encoded.complete] = fit.predict(encoded.x)
        return answers

    shuffler, columns = Shuffler(fit, x), _exclusive_columns(design)
    columns += list(guess_columns(design.matrix_variables)[:, None])
    return score_shuffles(shuffler, shuffles, names, columns, recoded, fit.options)


def _exclusive_columns(design: Design) -> list[Ints | None]:
    """Each variable's columns in the matrix; None if it shares one, as in `a:b` or `log(a - b)`."""
    if (coding := design.coding) is None:
        return list(np.arange(len(design.variables))[:, None])
    found: dict[str, list[Ints]] = {name: [] for name in design.variables}
    sharing: set[str] = set()
    for term, columns in zip(coding.terms, coding.columns_of_terms(), strict=True):
        names = {name for i in term for name in names_in(coding.predictors[i].expression)}
        sharing |= names if len(names) > 1 else set()
        for name in names:
            found[name].append(columns)
    return [None if name in sharing else np.concatenate(runs) for name, runs in found.items()]


def _rows_to_shuffle(training: Training, data: Any) -> tuple[Matrix, pd.DataFrame | None, Floats]:
    """The matrix, its variables unless they are the matrix's columns, and any labels."""
    design = training.design
    if data is None:
        if not training.has_all_rows or (design.coding and training.variables is None):
            raise ValueError("This model does not hold its rows: pass some as `data`.")
        training.require_unedited()
        variables = training.variables if design.coding else None
        return training.rows.x, variables, np.full(len(training.rows.y), np.nan)
    table, encoded = design.match(data, "data"), design.encode(data, times_as_numbers=False)
    variables = None
    if design.coding:
        columns = {name: table.series(name).array for name in design.variables}
        variables = pd.DataFrame(columns)[encoded.complete]
    return encoded.x, variables, training.response.found_in(data, len(table))[encoded.complete]


def _in_words(measure: str, has_labels: bool, n_rows: int) -> str:
    change = f"Points of {measure.replace('_', ' ')} lost"
    if measure == "squared":
        change = "Rise in the mean squared error"
    against = f"the responses of {n_rows:,} rows"
    if not has_labels:
        against = (
            f"the model's own predictions for {n_rows:,} rows. That shows what it uses, not "
            "whether it is right to; for that, pass labeled rows that it has not seen"
        )
    return f"{change} when a variable is shuffled, against {against}."
