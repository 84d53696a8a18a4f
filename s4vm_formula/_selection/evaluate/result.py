"""The SVM against the S4VM over repeated draws of labels, with a paired test."""

import textwrap
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
import scipy  # it loads `stats`, which is slow, at first use

from ..._base.arrays import Floats
from ..._base.messages import Fix, Message
from ..._fitting.fit import baseline_title

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_CONFIDENCE = 0.95
_CAVEAT = (
    "The interval (95%) and the paired t-test are over draws of labels from this one data set, not "
    "over new data."
)
_OVER_SVM = (
    "The gain is that of the whole method over the plain SVM. It may come from the method's other "
    "kernels and costs as well as from the unlabeled rows."
)
_OVER_GUESSES = 'The column "svm" has the guesses, with the model\'s label where a row has none.'
_SCORES = {
    "accuracy": "Accuracies are percentages of the rows whose labels were hidden.",
    "balanced_accuracy": "Balanced accuracies are the mean percentage found of each hidden class.",
}


def caveat(metric: str, has_guesses: bool) -> str:
    """What the figures are, and what they do not show."""
    return f"{_SCORES[metric]} {_CAVEAT} {_OVER_GUESSES if has_guesses else _OVER_SVM}"


@dataclass(frozen=True, eq=False, repr=False)
class Evaluation:
    """What `evaluate` returns.

    Attributes:
        draws: A row for each fit: `n_labeled`, `draw`, and the accuracy in percent of the plain
            `svm` and of the `s4vm` on the rows whose labels were hidden.
        n_omitted: Labeled rows that were left out for a missing predictor.
        metric: Which accuracy it is.
        has_guesses: Whether the baseline, in the column `svm`, is the guesses.
    """

    draws: pd.DataFrame
    n_omitted: int = 0
    metric: str = "accuracy"
    has_guesses: bool = False

    @cached_property
    def table(self) -> pd.DataFrame:
        """A row for each `n_labeled`: mean accuracies, the gain, its interval and its test.

        `svm` and `s4vm` are in percent. `gain` has a 95% interval from `low` to `high`, and the
        paired t-test's `p_value`. `wins`, `ties` and `losses` count the draws. `effect` is "helps"
        or "hurts" if the interval excludes zero, "none" if every draw tied, and else "unclear".
        """
        return pd.DataFrame(
            {"n_labeled": size, **_compare(draws["svm"].to_numpy(), draws["s4vm"].to_numpy())}
            for size, draws in self.draws.groupby("n_labeled")
        )

    @property
    def verdict(self) -> str:
        """Whether the S4VM beats its baseline on these data, in plain words."""
        score = self.metric.replace("_", " ")
        findings = self.table.groupby("effect", sort=False)
        baseline = baseline_title(self.has_guesses)
        return Message.of_sentences(
            _in_words(str(kind), rows, score, baseline) for kind, rows in findings
        )

    def summary(self) -> "Evaluation":
        """The result itself, which prints its table and its verdict."""
        return self

    def plot(self, *, ax: "Axes | None" = None) -> "Axes":
        """For each number of labels, the gain over the baseline with its interval."""
        from .plot import plot_gains

        return plot_gains(self.table, self.metric.replace("_", " "), self.has_guesses, ax)

    def __repr__(self) -> str:
        baseline = "Guesses" if self.has_guesses else "SVM"
        title = f"{baseline} against S4VM over {self.draws['draw'].nunique()} draws of labels:"
        table = self.table.to_string(
            index=False, float_format="{:.2f}".format, formatters={"p_value": "{:.2g}".format}
        )
        prose = [self.verdict, caveat(self.metric, self.has_guesses)]
        if self.n_omitted:
            prose.append(f"Labeled rows left out for a missing predictor: {self.n_omitted:,}.")
        return "\n\n".join([title, table, *(textwrap.fill(text, 88) for text in prose)])


def _compare(svm: Floats, s4vm: Floats) -> dict[str, float | str]:
    """A row of `Evaluation.table`, from the two scores in each draw."""
    gains = s4vm - svm
    low, high, p_value = _test_mean(gains)
    return {
        "svm": svm.mean(),
        "s4vm": s4vm.mean(),
        "gain": gains.mean(),
        "low": low,
        "high": high,
        "p_value": p_value,
        "wins": int((gains > 0).sum()),
        "ties": int((gains == 0).sum()),
        "losses": int((gains < 0).sum()),
        "effect": "helps" if low > 0 else "hurts" if high < 0 else _no_effect(gains),
    }


def _no_effect(gains: Floats) -> str:
    return "unclear" if gains.any() else "none"


def _test_mean(gains: Floats) -> tuple[float, float, float]:
    """Student's interval of the mean, and the two-sided p-value for a mean of zero."""
    if np.ptp(gains) < 1e-9:  # the t statistic has no value without variation
        return gains[0], gains[0], float(gains[0] == 0)
    test = scipy.stats.ttest_1samp(gains, 0)
    low, high = test.confidence_interval(_CONFIDENCE)
    return low, high, test.pvalue


def _in_words(effect: str, rows: pd.DataFrame, score: str, baseline: str) -> str:
    opening = f"With {_listed([str(n) for n in rows['n_labeled']])} labels, the S4VM"
    points = _listed([f"{abs(gain):.2f}" for gain in rows["gain"]])
    return {
        "helps": f"{opening} beats {baseline}: {score} rises by {points} points.",
        "hurts": Message(
            f"{opening} loses to {baseline}: {score} falls by {points} points, so use ",
            Fix("member", "baseline"),
            ".",
        ),
        "unclear": f"{opening} may or may not beat {baseline}: the gain's interval includes 0.",
        "none": f"{opening} has the same {score} as {baseline} in every draw.",
    }[effect]


def _listed(words: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(words[:-1]), words[-1]]))
