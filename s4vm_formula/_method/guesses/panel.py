"""The panel: every opinion of a row's class, and the labels' blends of them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import softmax

from ..._base.arrays import NO_ROWS, Floats, Ints, Singles
from ..._base.options import Options
from ..._base.variables import NO_GUESS
from ..._base.workers import Workers
from .. import constants
from ..committee.asking import Belief
from ..committee.calibration import shift_to_shares
from ..committee.columns import learn_columns
from ..committee.committee import Committee, fit_committee
from ..committee.experts import fixed_kernels
from ..committee.graph import Graph
from ..committee.kernels import ViewKernel
from ..committee.labeled import LabeledSet
from ..committee.members import Learns, MemberKind
from ..committee.selection import select_columns
from ..committee.views import Block
from ..partition import RowPartition
from ..scaled_rows import ScaledRows
from ..svm.kernels import Kernel
from .blend import Blend, Prior, SampleLabels, fit_blend
from .descriptions import of_descriptions
from .given import Guesses
from .opinions import (
    Opinion,
    PanelSample,
    Source,
    features_of,
    guess_scores,
    ideal_scores,
    of_labels,
    of_other_guesses,
    usual_temperature,
)


@dataclass(frozen=True, eq=False)
class Panel:
    """A row with a guess has the logits of `with_guess`, and any other those of `without_guess`.

    An array of opinions is (opinions, rows, classes). It has one for each source of guesses, and
    then the `learned` ones, of which the descriptions' is the last.
    """

    guesses: Guesses
    sample: PanelSample
    labels: SampleLabels
    learned: list[Opinion]
    sample_opinions: Singles  # left out
    with_guess: Blend | None  # None if there are only descriptions
    without_guess: Blend
    committee: Committee | None  # None unless two classes have a label
    kernels: list[ViewKernel]  # in which the guesses were learned
    columns: Ints  # the numbers and indicators that those look at

    @cached_property
    def left_out(self) -> Singles:
        """The sample's logits, (rows, classes). A labeled row's are from the other labels."""
        logits = self.without_guess.logits(self.without_guess.left_out)
        if self.with_guess is None:
            return logits
        has_guess = (self.guesses.of_rows[self.sample.rows] != NO_GUESS).any(axis=1, keepdims=True)
        return np.where(has_guess, self.with_guess.logits(self.with_guess.left_out), logits)

    @cached_property
    def shift(self) -> Floats:
        """What is added to the logits, for the classes to have the shares of `class_prior`."""
        if (prior := self.guesses.class_prior) is None:
            return np.zeros(self.guesses.n_classes)
        return shift_to_shares(self.left_out.T, prior)[:, 0]

    @cached_property
    def tilt(self) -> Floats:
        """What is added beside that to choose a class, but not for its probability."""
        weights = self.guesses.class_weights
        if weights is None:
            weights = 1 / softmax(self.left_out + self.shift, axis=1).mean(axis=0).clip(1e-6)
        return np.asarray(np.log(weights) - np.log(weights.max()))

    @property
    def belief(self) -> Belief:
        """Rows with the same guess are alike in what a label teaches of its errors."""
        guesses, n_classes, committee = self.guesses, self.guesses.n_classes, self.committee
        mixture = [(1 / len(self.kernels), kernel) for kernel in self.kernels]
        if guesses.n_sources:
            alike = ViewKernel(
                lambda block: ideal_scores(guesses.of_rows[block.rows, 0], n_classes)
            )
            mixture.append((constants.ASKING_SAME_GUESS, alike))
        return Belief(
            self.sample.block,
            committee.labeled.weights if committee else self.labels.weights,
            np.bincount(self.labels.classes, minlength=n_classes),
            mixture,
            self.left_out[len(self.labels.rows) :] / usual_temperature(n_classes),
        )


def fit_panel(
    x: ScaledRows,
    partition: RowPartition,
    guesses: Guesses,
    kernel: Kernel,
    options: Options,
    workers: Workers,
) -> Panel:
    """On the partition's sample. `kernel` is the model's."""
    rows, n_classes = partition.sample_rows, guesses.n_classes
    given, labeled_classes = guesses.of_rows[rows], guesses.classes_of(partition.class_codes)
    labels = _sample_labels(partition, labeled_classes)

    committee, learned = None, []
    if len(labeled_classes) > 1:
        committee = fit_committee(x, partition, kernel, options, workers)
        block, kernels, columns = committee.sample, committee.kernels, committee.columns
        places = np.r_[committee.merged_into, len(committee.labeled) : len(block.rows)]
        sample = PanelSample(block, places, rows)
        learned.append(of_labels(committee, sample, labeled_classes, n_classes))
    else:
        sample = PanelSample(Block(x, rows), np.arange(len(rows)), rows)
        kernels, columns = _kernels_without_labels(sample.block, kernel)

    views = {kind: features_of(kernels[kind], sample.block) for kind in kernels if kind.learns}
    for place, column in enumerate(given.T):
        learned.append(
            of_other_guesses(sample, [*views.values()], column, n_classes, _trust(place))
        )
    if guesses.descriptions is not None:
        (texts,) = (view for kind, view in views.items() if Learns.DESCRIPTIONS in kind.learns)
        learned.append(of_descriptions(sample, texts, guesses.descriptions))

    opinions = stacked_opinions(given, [opinion.left_out for opinion in learned], n_classes)
    sources = [(Source.GUESS, _trust(place)) for place in range(guesses.n_sources)]
    sources += [(opinion.source, opinion.trust) for opinion in learned]

    def blend(usual: dict[str, tuple[float, float]], labels: SampleLabels) -> Blend:
        priors = []
        for source, trust in *sources, (Source.CORRECTION, 1):
            mean, deviation = usual.get(source.name, (0, 0))
            priors.append(Prior(trust * mean, deviation))
        may_err = [source is not Source.LABELS for source, _ in sources]
        return fit_blend(opinions, priors, may_err, labels)

    if guesses.n_sources:
        has_guess = (given[labels.rows] != NO_GUESS).any(axis=1)
        guessed = SampleLabels(*(part[has_guess] for part in labels))
        with_guess = blend(constants.WITH_GUESS_PRIORS, guessed)
        without_guess = blend(constants.WITHOUT_GUESS_PRIORS, labels)
    else:
        with_guess, without_guess = None, blend(constants.DESCRIBED_PRIORS, labels)
    return Panel(
        guesses=guesses,
        sample=sample,
        labels=labels,
        learned=learned,
        sample_opinions=opinions,
        with_guess=with_guess,
        without_guess=without_guess,
        committee=committee,
        kernels=[kernels[kind] for kind in views],
        columns=columns,
    )


def _trust(place: int) -> float:
    """Sources often err together, so one after the first adds less."""
    return constants.LATER_GUESS_TRUST if place else 1.0


def stacked_opinions(guesses: Ints, learned: Sequence[Singles | Floats], n_classes: int) -> Singles:
    given = [guess_scores(column, n_classes) for column in guesses.T]
    return np.array([*given, *learned], dtype=np.float32)


def _sample_labels(partition: RowPartition, labeled_classes: Ints) -> SampleLabels:
    """Their weights have a mean of 1."""
    sampled = partition.labeled_sample
    weights = (partition.weights[sampled] / partition.weights.max(initial=0)).clip(1e-12)
    weights *= len(weights) / max(weights.sum(), 1e-12)
    classes = labeled_classes[partition.classes[sampled]]
    return SampleLabels(np.arange(len(sampled)), classes, weights)


def _kernels_without_labels(
    sample: Block, kernel: Kernel
) -> tuple[dict[MemberKind, ViewKernel], Ints]:
    """Those that a committee would have, and the columns that they look at."""
    kept = select_columns(sample, LabeledSet(NO_ROWS, np.empty(0), NO_ROWS, 2)).kept
    columns = learn_columns(sample, kept) if len(kept) else None
    nodes = np.arange(min(len(sample.rows), constants.N_LANDMARKS))  # no graph learns guesses
    return dict(fixed_kernels(sample, columns, Graph(nodes, constants.GRAPH_AXES), kernel)), kept
