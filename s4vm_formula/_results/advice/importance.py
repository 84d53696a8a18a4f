"""Permutation importance: how much worse a model does when one variable is shuffled."""

import textwrap
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from scipy import sparse

from ..._core.arrays import Floats, Ints, Matrix
from ..._core.messages import require
from ..._core.options import Options, is_count
from ..._fitting.fit import Fit
from ..._fitting.scoring.scores import error
from ..._tables.training import Training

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
        from ..plots.importance import plot_importance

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
    orders: Ints  # variables by repeats by rows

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
    true: Floats,
    predicted: Floats,
    shuffled: Iterable[Iterable[Floats]],
    variables: Sequence[str],
    options: Options,
) -> Importance:
    """`shuffled` has the predictions for each variable and order. R calls this too."""
    has_labels = not np.isnan(true).any()
    true = true if has_labels else predicted
    measure, unit = options.measure, 1 if options.regresses else 100
    errors = [[error(measure, true, own) for own in repeats] for repeats in shuffled]
    rises = unit * (np.array(errors) - error(measure, true, predicted))
    table = pd.DataFrame(
        {"importance": rises.mean(axis=1), "deviation": rises.std(axis=1, ddof=1)},
        pd.Index(variables, name="variable"),
    )
    ranked = table.sort_values("importance", ascending=False, kind="stable")
    return Importance(ranked, _in_words(measure, has_labels, len(true)))


def measure_importance(training: Training, fit: Fit, data: Any) -> Importance:
    design, predict = training.design, fit.predict
    x, variables, true = _rows(training, data)
    shuffles = Shuffles.draw(true, len(design.variables))
    x, variables = x[shuffles.rows], None if variables is None else variables.iloc[shuffles.rows]
    predicted = predict(x)

    def shuffled(column: int, order: Ints) -> Floats:
        if variables is None:
            return predict(_with_column_in(order, x, column))
        name = design.variables[column]
        encoded = design.encode(variables.assign(**{name: variables[name].array.take(order)}))
        # A function of two shuffled variables, such as log(a - b), may have no value.
        answers = predicted.copy()
        answers[encoded.complete] = predict(encoded.x)
        return answers

    answers = (
        [shuffled(column, order) for order in orders]
        for column, orders in enumerate(shuffles.orders)
    )
    return score_shuffles(shuffles.true, predicted, answers, design.variables, fit.options)


def _rows(training: Training, data: Any) -> tuple[Matrix, pd.DataFrame | None, Floats]:
    """The matrix, its variables unless they are the matrix's columns, and any labels."""
    design = training.design
    if data is None:
        if not training.has_all_rows or (design.coding and training.variables is None):
            raise ValueError("This model does not hold its rows: pass some as `data`.")
        variables = training.variables if design.coding else None
        return training.rows.x, variables, np.full(len(training.rows.y), np.nan)
    table, encoded = design.match(data, "data"), design.encode(data, times_as_numbers=False)
    variables = None
    if design.coding:
        columns = {name: table.series(name).array for name in design.variables}
        variables = pd.DataFrame(columns)[encoded.complete]
    return encoded.x, variables, training.response.found_in(data, len(table))[encoded.complete]


def _with_column_in(order: Ints, x: Matrix, column: int) -> Matrix:
    stack: Any = sparse.hstack if sparse.issparse(x) else np.hstack
    mixed = stack([x[:, :column], x[:, [column]][order], x[:, column + 1 :]])
    return mixed.tocsr() if sparse.issparse(x) else mixed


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
