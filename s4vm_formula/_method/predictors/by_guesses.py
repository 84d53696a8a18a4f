"""The predictor of a fit with guesses. A new row may bring guesses, and need not."""

from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np
from scipy.special import softmax

from ..._base.arrays import Floats, Ints, Matrix
from ..._base.variables import NO_GUESS, guesses_in, without_guesses
from ..svm.machine import Svm
from .by_committee import OUT_OF_REACH, lifted, log_odds
from .interface import Baseline
from .surrogate import Surrogate


@dataclass(frozen=True, eq=False)
class GuessPredictor(Baseline):
    """With its margin out of reach, it is the baseline: the guesses, filled in where there is none.

    Attributes:
        svm: It has the kernel and the classes, but no support vector.
        surrogate: Its logits have two halves. The first is for a row with no guess. The second is
            for a row with one, or if there are no `columns` it is what the descriptions say.
        columns: Of the design matrix, one for each source of guesses.
        tables: (sources, classes, classes): what each guess adds to the second half.
        margin: The lead in logits that a class needs to replace the first source's guess.
        untilt: If weights tilt the logits, what to add to them for true odds.
        is_measured: Whether any label has put the logits on the scale of odds.
    """

    title: ClassVar[str] = "the guesses"

    svm: Svm
    surrogate: Surrogate
    columns: Ints
    tables: Floats
    margin: float
    untilt: Floats | None
    is_measured: bool

    @property
    def keeping_guesses(self) -> "GuessPredictor":
        return replace(self, margin=OUT_OF_REACH)

    def classify(self, x: Matrix) -> Ints:
        return np.asarray(self.guarded(*self._logits(x)).argmax(axis=1))

    def decision_values(self, x: Matrix) -> Floats:
        return log_odds(self.guarded(*self._logits(x)))

    @property
    def has_probabilities(self) -> bool:
        return self.is_measured

    def probabilities(self, x: Matrix) -> Floats:
        logits, guessed = self._logits(x)
        odds = self.guarded(logits, guessed) if self.untilt is None else logits + self.untilt
        return np.asarray(softmax(odds, axis=1))

    def points_of(self, x: Matrix) -> Matrix:
        return self.surrogate.points_of(without_guesses(x, self.columns))

    def combined(self, halves: Floats, guesses: Ints) -> tuple[Floats, Ints]:
        """From the surrogate's logits and the `guesses`, each row's logits and guarded class."""
        first, second = np.hsplit(halves, 2)
        if not len(self.columns):
            return first, second.argmax(axis=1)
        is_given = guesses != NO_GUESS
        for table, column, has_one in zip(self.tables, guesses.T, is_given.T, strict=True):
            second = second + table[column] * has_one[:, None]
        return np.where(is_given.any(axis=1, keepdims=True), second, first), guesses[:, 0]

    def guarded(self, logits: Floats, guessed: Ints) -> Floats:
        """Logits in which the `guessed` class leads, unless another leads it by the `margin`."""
        return np.where(guessed[:, None] == NO_GUESS, logits, lifted(logits, guessed, self.margin))

    def _logits(self, x: Matrix) -> tuple[Floats, Ints]:
        halves = self.surrogate.logits(without_guesses(x, self.columns))
        return self.combined(halves, guesses_in(x, self.columns, self.class_codes))
