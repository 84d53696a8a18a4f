"""What a surrogate says of every unlabeled row, in time and memory that grow linearly.

The same surrogate then answers for new rows, so a row has one label however it is asked for.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..._base.arrays import NO_ROWS, Flags, Floats, Ints, Matrix, Singles, class_type, top_leads
from ..._base.blocks import blocks_for_threads
from ..._base.workers import Workers
from ..predictors.surrogate import Surrogate, probabilities
from ..scaled_rows import ScaledRows


class Reading(NamedTuple):
    """What the surrogate's outputs mean for some rows."""

    logits: Floats  # (rows, classes): the highest is the proposed class
    untilt: Floats  # (classes,): what to add to them for true odds
    baseline: Ints
    separators: Ints  # (rows, separators)
    baseline_lead: Floats | float = np.inf  # if the outputs choose that class, by how much


class Verdicts(NamedTuple):
    """Each array has an entry for each row."""

    baseline: Ints
    best: Ints  # the class with the highest logit
    lead: Singles  # its logit, less that of the baseline's class
    certainty: Singles  # (2, rows): the probabilities of the baseline's class, and of the best
    separators: Ints  # (rows, separators)
    is_tied: Flags  # whether rounding may have chosen one of the two classes


@dataclass(frozen=True, eq=False)
class Judge:
    """Of these `rows` of `x`. `read` takes places among them, and the surrogate's outputs there."""

    surrogate: Surrogate
    read: Callable[[Ints, Floats], Reading]
    x: ScaledRows
    rows: Ints
    workers: Workers

    def verdicts(self) -> Verdicts:
        """In single precision. A wild row keeps the baseline's class."""
        n_rows = len(self.rows)
        # A reading of no rows still shows how many classes and separators there are.
        shapes = self.read(NO_ROWS, np.empty((0, len(self.surrogate.biases))))
        classes = class_type(shapes.logits.shape[1])
        verdicts = Verdicts(
            baseline=np.empty(n_rows, classes),
            best=np.empty(n_rows, classes),
            lead=np.empty(n_rows, np.float32),
            certainty=np.empty((2, n_rows), np.float32),
            separators=np.empty((shapes.separators.shape[1], n_rows), classes).T,
            is_tied=np.empty(n_rows, bool),
        )
        self._fill(verdicts, np.arange(n_rows), self.surrogate.rough_logits)
        return verdicts

    def settle(self, verdicts: Verdicts, margin: float) -> None:
        """Redo in double precision the rows whose label rounding could change, at this `margin`."""
        if roughness := self.surrogate.roughness:
            is_close = (verdicts.lead > 0) & (abs(verdicts.lead - margin) <= roughness)
            self._fill(verdicts, np.flatnonzero(is_close | verdicts.is_tied), self.surrogate.logits)

    def _fill(self, verdicts: Verdicts, places: Ints, outputs: Callable[[Matrix], Floats]) -> None:
        def fill(run: slice) -> None:
            some, rows = places[run], self.rows[places[run]]
            reading = self.read(some, outputs(self.x[rows]))
            self._record(verdicts, some, reading, np.isin(rows, self.x.wild))

        width = max(len(self.surrogate.biases), self.x.shape[1])
        self.workers.map(fill, blocks_for_threads(len(places), width), "Labeling")

    def _record(self, verdicts: Verdicts, places: Ints, reading: Reading, is_wild: Flags) -> None:
        logits, baseline = reading.logits, reading.baseline
        best = np.where(is_wild, baseline, logits.argmax(axis=1))
        cells = np.array([baseline, best]), np.arange(len(places))
        of_baseline, of_best = logits.T[cells]
        odds = np.add(logits.T, reading.untilt[:, None], order="C")
        odds[:, is_wild] = 0  # nothing is known of them
        closest = np.minimum(top_leads(logits), reading.baseline_lead)

        verdicts.baseline[places], verdicts.best[places] = baseline, best
        verdicts.lead[places] = of_best - of_baseline
        verdicts.certainty[:, places] = probabilities(odds)[cells]
        verdicts.separators[places] = np.where(is_wild, baseline, reading.separators.T).T
        verdicts.is_tied[places] = closest <= self.surrogate.roughness
