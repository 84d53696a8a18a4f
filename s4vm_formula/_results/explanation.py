"""What the unlabeled rows did, in plain words. Python and R print the same text."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from .._core.committee.members import describe
from .._core.messages import Message, count
from .._fitting.cautions import unused_classes_note, wild_rows_note
from .._fitting.fit import Fit
from .._fitting.rows.dataset import Dataset
from .._fitting.scoring.scores import by_class, percent
from .advice.unfamiliar import Familiarity

_MOVES_SHOWN = 5


def explain(fit: Fit, dataset: Dataset) -> str:
    """One paragraph, not wrapped."""
    level_names = dataset.level_names
    sentences = [
        *_changes(fit, level_names),
        fit.safety.reason,
        *_guarantee(fit),
        *_structure(fit),
        *_sample(fit),
        *([wild_rows_note(fit, dataset)] if len(fit.wild) else []),
        *_unseen_levels(fit, level_names),
        *unused_classes_note(fit, dataset),
        *(Familiarity.of(dataset, fit).remark() if fit.separators else ()),
        *_cross_validation(fit),
    ]
    return Message.of_sentences(sentences)


def held_out_classes(fit: Fit, dataset: Dataset) -> tuple[dict[str, Any], str] | None:
    """After `cross`: each class's recall and precision, and what a constant answer would score."""
    if not (fit.options.classifies and fit.cross and (held_out := fit.cross.held_out)):
        return None
    true = dataset.y[held_out.rows]
    table = by_class(true, held_out.predicted)
    commonest = table["class"][table["rows"].argmax()]
    score = percent(fit.options.measure, true, np.full(len(true), commonest))
    note = f'Always answering "{dataset.level_names[int(commonest)]}" would score {score:.1f}%'
    is_beaten = (fit.cross.tot_accuracy or 0) > score
    names = [dataset.level_names[int(code)] for code in table["class"]]
    return table | {"class": names}, note + ("." if is_beaten else ", so the model is no better.")


def _changes(fit: Fit, level_names: Sequence[str]) -> Iterator[str]:
    if fit.separators is None:
        return
    rows, n_changed = count(len(fit.transduction), "unlabeled row"), fit.safety.n_changed
    if n_changed:
        yield (
            f"Of {rows}, {n_changed:,} got a different label than a plain SVM on the labeled "
            f"rows gives: {_moves(fit, level_names)}."
        )
    else:
        yield f"The {rows} changed nothing, so this is the plain SVM on the labeled rows."


def _moves(fit: Fit, level_names: Sequence[str]) -> str:
    """The commonest changes of class."""
    labels = np.column_stack([fit.baseline.transduction, fit.transduction])
    moves, sizes = np.unique(labels[labels[:, 0] != labels[:, 1]], axis=0, return_counts=True)
    shown = np.argsort(-sizes, kind="stable")[:_MOVES_SHOWN]
    phrases = [
        f'{size:,} from "{level_names[old]}" to "{level_names[new]}"'
        for (old, new), size in zip(moves[shown], sizes[shown], strict=True)
    ]
    if others := int(sizes.sum() - sizes[shown].sum()):
        phrases.append(f"and {others:,} more")
    return ", ".join(phrases)


def _guarantee(fit: Fit) -> Iterator[str]:
    safety, separators = fit.safety, fit.separators
    rarity = ", where a row counts by the rarity of its class" * fit.options.is_balanced
    if separators is not None and safety.n_changed:
        yield (
            f"The worst-case gain over {count(len(separators.objective), 'separator')} is "
            f"{safety.worst_case_gain:,.7g} (rows put right, less {fit.options.risk_aversion:g} "
            f"for each row made wrong{rarity}); if no separator is near the truth, there is no "
            "guarantee."
        )


def _structure(fit: Fit) -> Iterator[str]:
    if fit.separators and fit.separators.kernel_weights:
        kinds: defaultdict[str, float] = defaultdict(float)
        for name, weight in fit.separators.kernel_weights.items():
            kinds[describe(name)] += weight
        kind = max(kinds, key=kinds.__getitem__)
        opening = "The classes are best told apart by"
        if kinds[kind] < 0.5:
            opening = "No one kind of structure stands out; the likeliest is"
        yield f"{opening} {kind} ({kinds[kind]:.0%} of the committee's weight)."


def _sample(fit: Fit) -> Iterator[str]:
    if fit.separators and fit.separators.n_searched < len(fit.transduction):
        yield (
            f"The search used a random sample of {fit.separators.n_searched:,} unlabeled "
            "rows; all of them were labeled and checked."
        )


def _unseen_levels(fit: Fit, level_names: Sequence[str]) -> Iterator[str]:
    seen = fit.baseline.svm.labels
    unseen = [f'"{name}"' for code, name in enumerate(level_names) if code not in seen]
    if unseen and fit.options.classifies:
        subject = "it is" if len(unseen) == 1 else "they are"
        classes = " or ".join(unseen)
        yield f"No labeled row in the fit has the class {classes}, so {subject} never predicted."


def _cross_validation(fit: Fit) -> Iterator[str]:
    if fit.separators and fit.cross and fit.baseline.cross:
        yield (
            f"Cross-validated {fit.options.measure.replace('_', ' ')} is "
            f"{fit.cross.tot_accuracy:.1f}%, against "
            f"{fit.baseline.cross.tot_accuracy:.1f}% for the plain SVM on the same folds."
        )
    if fit.cross and len(fit.transduction):
        yield (
            "Cross-validation assumes labels drawn at random, unlike those of `first_labels` or "
            "`next_labels`. For the accuracy of the inferred labels, use `audit`."
        )
