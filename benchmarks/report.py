"""Paired comparisons, and the Markdown tables that docs/ shows."""

import re
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import stats

DOCS = Path(__file__).parents[1] / "docs"


class Comparison(NamedTuple):
    gain: float
    significant: bool  # by a paired t-test at 95%

    @classmethod
    def of(cls, method: ArrayLike, baseline: ArrayLike) -> "Comparison":
        gains = np.asarray(method) - np.asarray(baseline)
        if np.ptp(gains) < 1e-9:
            return cls(gains.mean(), bool(abs(gains[0]) > 1e-9))
        return cls(gains.mean(), bool(stats.ttest_1samp(gains, 0).pvalue < 0.05))

    def __str__(self) -> str:
        text = f"{self.gain:+.1f}" + "\\*" * self.significant
        return f"**{text}**" if self.significant and self.gain < 0 else text


def mean_and_deviation(values: pd.Series) -> str:
    return f"{values.mean():.1f} ± {values.std():.1f}"


def wins_ties_losses(comparisons: list[Comparison]) -> str:
    signs = [np.sign(c.gain) * c.significant for c in comparisons]
    return "/".join(str(signs.count(sign)) for sign in (1, 0, -1))


def markdown(rows: list[dict]) -> str:
    table = pd.DataFrame(rows, dtype=object).fillna("")
    lines = [list(table.columns), ["---"] * table.shape[1], *table.to_numpy()]
    return "\n".join("| " + " | ".join(map(str, line)) + " |" for line in lines)


def publish(page: str, tables: dict[str, list[dict]], write: bool) -> None:
    """Print the tables, and put each between its pair of `<!-- name -->` lines on the page."""
    for name, rows in tables.items():
        print(f"\n{name}\n\n{markdown(rows)}")
        if write:
            mark = f"<!-- {name} -->"
            before, _, after = re.split(re.escape(mark), (DOCS / page).read_text("utf-8"))
            (DOCS / page).write_text(
                f"{before}{mark}\n\n{markdown(rows)}\n\n{mark}{after}", "utf-8"
            )
