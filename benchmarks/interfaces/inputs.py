"""Tables whose shapes are drawn at random, so that no speed-up can be tuned to one of them."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from sklearn.datasets import make_classification

from ..runs import random_for
from ..text_data import load, made_texts

# The least and the greatest of each. Sizes are drawn evenly on a logarithmic scale.
ROWS = {"small": (500, 5000), "large": (30_000, 200_000)}
TEXTS = {"small": (500, 3000), "large": (10_000, 40_000)}
WORDS = {"small": (10, 300), "large": (8, 30)}
COLUMNS, CLASSES, LABELS = (8, 50), (2, 12), (30, 1000)
_RIGHT_GUESSES = 0.75


class Table(NamedTuple):
    """The first `n_labeled` rows have a label."""

    x: pd.DataFrame
    y: pd.Series
    n_labeled: int

    @property
    def few(self) -> pd.Series:
        return self.y.where(self.y.index < self.n_labeled)

    @property
    def data(self) -> pd.DataFrame:
        return self.x.assign(y=self.few)

    def head(self, n_rows: int) -> "Table":
        return self._replace(x=self.x[:n_rows], y=self.y[:n_rows])

    def __str__(self) -> str:
        width = f"{self.x.shape[1]} columns"
        if "body" in self.x:
            width = f"{len(self.x['body'][0].split())} words"
        return f"{len(self.y):,} rows, {width}, {self.y.nunique()} classes, {self.n_labeled} labels"


def numbers(size: str, *seed: str | int, n_rows: int | None = None) -> Table:
    random = random_for(size, *seed)
    drawn_rows, n_columns, n_classes = (_between(e, random) for e in (ROWS[size], COLUMNS, CLASSES))
    x, y = make_classification(
        n_rows or drawn_rows,
        n_columns,
        n_informative=max(n_columns // 2, 5),
        n_classes=n_classes,
        random_state=random.integers(2**32),
    )
    return _table(pd.DataFrame(x).add_prefix("x"), y, random)


def mixed(size: str, *seed: str | int) -> Table:
    """A third of the columns are categories, a third are skewed, and one has blanks."""
    table, random = numbers(size, *seed), random_for("mixed", size, *seed)
    x = table.x.copy()
    for name in x.columns[::3]:
        levels = np.array([f"level {n}" for n in range(random.integers(2, 9))])
        x[name] = levels[pd.qcut(x[name], len(levels), labels=False)]
    x[x.columns[1::3]] = np.exp(x[x.columns[1::3]] / x[x.columns[1::3]].std())
    x["x2"] = x["x2"].mask(random.random(len(x)) < 0.05)
    return table._replace(x=x)


def texts(size: str, *seed: str | int, n_rows: int | None = None) -> Table:
    random = random_for("texts", size, *seed)
    drawn_rows, n_words = _between(TEXTS[size], random), _between(WORDS[size], random)
    y = random.integers(load("reuters")["y"].nunique(), size=n_rows or drawn_rows)
    return _table(pd.DataFrame({"body": made_texts(y, n_words, random)}), y, random)


def with_guesses(table: Table) -> Table:
    random = np.random.default_rng(0)
    is_right = random.random(len(table.y)) < _RIGHT_GUESSES
    return table._replace(
        x=table.x.assign(llm=table.y.where(is_right, random.permutation(table.y)))
    )


def _table(x: pd.DataFrame, y: np.ndarray, random: np.random.Generator) -> Table:
    n_labeled = min(max(_between(LABELS, random), 10 * (y.max() + 1)), len(y) // 3)
    return Table(x, pd.Series([f"class {code}" for code in y]), n_labeled)


def _between(ends: tuple[int, int], random: np.random.Generator) -> int:
    return round(np.exp(random.uniform(*np.log(ends))))
