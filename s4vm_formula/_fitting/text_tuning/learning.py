"""Tunes a sentence model for each text of a dataset, if left-out labels show that it pays.

1. For each of three folds, tune on the other labels, and score the fold with and without tuning.
2. The weight is the share of that difference which best mends the committee's left-out scores.
3. Only if there is a weight, tune on all labels, and read the table with that model.
"""

import hashlib
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import linalg

from ..._base.arrays import Floats, Ints, dense, directions, sampled
from ..._base.copies import joined_groups
from ..._base.options import Options
from ..._base.variables import Variable, of_kind
from ..._base.workers import one_blas_thread, start_workers
from ..._method import constants
from ..._method.baseline import choose_kernel
from ..._method.committee.committee import fit_committee
from ..._method.committee.embeddings import smoothed_among
from ..._method.committee.labeled import LabeledSet
from ..._method.partition import MAX_CLASSES
from ..rows.dataset import Dataset
from .columns import with_tuned
from .lessons import plan_batches, share_of_tuning
from .network import WORK_TO_LEARN, Advance, Lesson, RowTexts, WeightChanges
from .tuned_text import Keeper, TunedText, advancing, apply_head, digest


def tune_texts(dataset: Dataset, options: Options, keeper: Keeper | None) -> list[TunedText | None]:
    """For each of the dataset's `texts` its tuned model, or None if that would have no weight."""
    models: list[TunedText | None] = [None] * len(dataset.texts)
    if not options.classifies or not 1 < len(set(dataset.y[dataset.labeled])) <= MAX_CLASSES:
        return models
    # One tuning serves all the settings that `tune` tries.
    options = Options(
        type="C-classification",
        metric=options.metric,
        random_state=options.random_state,
        n_jobs=options.n_jobs,
        progress=options.progress,
    )
    for place, texts in enumerate(dataset.texts):
        dataset = with_tuned(dataset, models)  # a later text must add to the earlier ones
        tuning = _Tuning(dataset, of_kind(dataset.variables, "text")[place], texts, options)
        if tuning.share:
            models[place] = keeper(place, tuning.key, tuning.run) if keeper else tuning.run()
    return models


class _Taught(NamedTuple):
    """The labeled rows whose text is not empty. Their classes are codes."""

    rows: Ints
    labeled: LabeledSet
    texts: list[str]
    frozen: Floats  # their sentence columns


@dataclass(frozen=True, eq=False)
class _Tuning:
    dataset: Dataset
    variable: Variable
    texts: RowTexts
    options: Options

    @cached_property
    def taught(self) -> _Taught:
        partition = self.dataset.partitioned(self.options)[1]
        cells = self.texts.cells[partition.labeled]
        kept = np.flatnonzero([bool(text.strip()) for text in cells])
        rows, texts = partition.labeled[kept], cells[kept].tolist()
        # Equal texts are left out together, even where their other columns differ.
        groups: Ints = pd.factorize(np.array(list(map(digest, texts))))[0]
        if partition.groups is not None and len(kept):
            groups = joined_groups(groups, partition.groups[kept])
        weights = (partition.weights * partition.class_weights[partition.classes])[kept]
        codes, n_codes = self.dataset.y[rows].astype(np.intp), len(self.dataset.level_names)
        frozen = dense(self.dataset.x[rows][:, self.variable.sentence_columns])
        return _Taught(rows, LabeledSet(codes, weights, groups, n_codes), texts, frozen)

    @cached_property
    def folds(self) -> list[Ints]:
        """Dealt in turn whatever the number of classes, so that the folds are of one size."""
        return replace(self.taught.labeled, n_classes=2).folds(constants.TUNING_FOLDS)

    @cached_property
    def share(self) -> float:
        n_texts, n_classes = len(set(self.taught.texts)), len(set(self.taught.labeled.classes))
        share = share_of_tuning(n_texts, n_classes) if n_classes > 1 else 0.0
        return share if share and len(self.folds) > 1 else 0.0

    @property
    def key(self) -> str:
        """It leaves out the unlabeled rows, so that a few more of them call for no new tuning."""
        labeled, dataset = self.taught.labeled, self.dataset
        arrays = (part.tolist() for part in (labeled.classes, labeled.weights, *self.folds))
        parts = self.taught.texts, dataset.columns, dataset.level_names, self.options.random_state
        return hashlib.sha256(ascii((*parts, *arrays)).encode()).hexdigest()

    def run(self) -> TunedText | None:
        everyone = np.arange(len(self.taught.rows))
        random = np.random.default_rng(self.options.random_state)
        parts = [np.delete(everyone, fold) for fold in self.folds]
        *lessons, last = (self._lesson(part, random) for part in (*parts, everyone))
        n_steps = sum(len(batch) for lesson in (*lessons, last) for batch in lesson.batches)
        work = WORK_TO_LEARN * n_steps + len(lessons) * len(everyone) + len(set(self.texts.cells))
        advance = advancing(work, "Tuning the sentence model", self.options.progress)

        left_out = np.zeros_like(self.taught.labeled.targets)
        for lesson, part, fold in zip(lessons, parts, self.folds, strict=True):
            left_out[fold] = self._difference(lesson, part, fold, advance)
        if not (weight := self.share * self._earned_weight(left_out)):
            return None
        changes = self.texts.model.network.learn(last, advance)
        return self._tuned_text(weight, changes, left_out, advance)

    def _lesson(self, part: Ints, random: np.random.Generator) -> Lesson:
        labeled, texts = self.taught.labeled.take(part), [self.taught.texts[i] for i in part]
        heads = directions(_fit_head(self.taught.frozen[part], labeled)[:-1].T)
        batches, seed = plan_batches(texts, random), int(random.integers(2**31))
        return Lesson(
            texts, labeled.classes, labeled.weights, self.texts.center, heads, batches, seed
        )

    def _difference(self, lesson: Lesson, part: Ints, fold: Ints, advance: Advance) -> Floats:
        """What tuning on the `part` of the labels changes in the scores of the `fold`."""
        network, labeled = self.texts.model.network, self.taught.labeled.take(part)
        changes = network.learn(lesson, advance)
        vectors = directions(network.vectors(changes, self.taught.texts, advance))
        tuned, frozen = (
            apply_head(_fit_head(x[part], labeled), x[fold])
            for x in (vectors - vectors.mean(axis=0), self.taught.frozen)
        )
        return tuned - frozen

    def _earned_weight(self, left_out: Floats) -> float:
        """The least-squares slope of the committee's errors on these scores, from 0 to 1.

        A slight one is not worth reading the table for, so it tapers off to 0. So does one that
        leaves the committee no better than a constant, since it has only undone some noise.
        """
        x, partition = self.dataset.partitioned(self.options)
        with start_workers(self.options.n_jobs, progress=False) as workers:
            kernel = choose_kernel(x, partition.sample_rows, self.options, workers)
            committee = fit_committee(x, partition, kernel, self.options, workers)
        labeled = committee.labeled
        by_row = np.zeros((len(self.dataset.y), left_out.shape[1]))
        by_row[self.taught.rows] = left_out
        scores = by_row[committee.sample.rows[: len(labeled)]][:, partition.class_codes]
        mended = labeled.weights @ (scores * (labeled.targets - committee.left_out)).sum(axis=1)
        size = labeled.weights @ (scores**2).sum(axis=1)
        slope = mended / max(size, 1e-30)
        weight = np.clip(min(slope, 2 * (slope - constants.LEAST_TUNED_WEIGHT)), 0, 1)
        skill = 1 - labeled.error(committee.left_out + weight * scores)
        return float(weight * np.clip(skill / constants.SKILL_FOR_TUNING, 0, 1))

    def _tuned_text(
        self, weight: float, changes: WeightChanges, left_out: Floats, advance: Advance
    ) -> TunedText:
        taught, model = self.taught, self.texts.model
        unlabeled = self.texts.cells[self.dataset.unlabeled]
        others = [text for text in dict.fromkeys(unlabeled) if text.strip()]
        others = [others[i] for i in sampled(len(others), self.options.search_rows)]
        some = sampled(len(taught.texts), constants.MOST_TUNING_LABELS_IN_HEAD)
        sample = [*(taught.texts[i] for i in some), *others]
        vectors = model.network.vectors(changes, sample, advance)
        center = directions(vectors).mean(axis=0)

        by_digest = dict(zip(map(digest, taught.texts), left_out, strict=True))
        tuned = TunedText(
            weight=weight,
            changes=changes,
            center=center,
            head=_smoothed_head(directions(vectors) - center, taught.labeled.take(some)),
            frozen_head=_fit_head(taught.frozen, taught.labeled.take(np.arange(len(left_out)))),
            labeled=tuple(by_digest),
            left_out=np.array(list(by_digest.values())),
        )
        of_others = tuned.scores_of_vectors(vectors[len(some) :])
        tuned.known.update(zip(map(digest, others), of_others, strict=True))
        tuned.known.update(tuned.read(unlabeled.tolist(), model, advance))
        return tuned


def _fit_head(centered: Floats, labeled: LabeledSet) -> Floats:
    """A ridge regression on the rows' directions, for `apply_head`."""
    return _ridge(centered, labeled.targets, labeled.weights, constants.TUNING_NOISE)


def _smoothed_head(centered: Floats, labeled: LabeledSet) -> Floats:
    """A head that follows the smoothed expert, as far as the rows after the `labeled` allow.

    That expert needs the sample's vectors, and the head spares a saved model from holding them.
    """
    n_labeled = len(labeled)
    with one_blas_thread():
        smoothed = smoothed_among(centered).astype(float)
    scores = apply_head(_fit_head(smoothed[:n_labeled], labeled), smoothed)
    following = _ridge(centered, scores, np.ones(len(scores)), constants.TUNING_FOLLOWING_NOISE)
    share = n_labeled / len(centered)
    return share * _fit_head(centered[:n_labeled], labeled) + (1 - share) * following


def _ridge(centered: Floats, targets: Floats, weights: Floats, noise: float) -> Floats:
    x = np.c_[directions(centered), np.ones(len(centered))]
    weighted = x.T * weights
    with one_blas_thread():
        products = weighted @ x + noise * np.eye(x.shape[1])
        return np.asarray(linalg.solve(products, weighted @ targets, assume_a="pos"))
