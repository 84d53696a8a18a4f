"""What a fit found, in plain words. Python and R print the same sentences."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from .._base.arrays import Floats
from .._base.messages import Fix, Message, count, listed
from .._fitting.cautions import unused_classes_note, wild_rows_note
from .._fitting.fit import Fit
from .._fitting.rows.dataset import Dataset
from .._fitting.scoring.scores import by_class, percent
from .._labels.unfamiliar import Familiarity
from .._method.reasons import GAINED, GUESSES_IMPROVED
from .guess_findings import agreements, for_new_rows, lack_of_labels

_MOVES_SHOWN = 5
_UNSEEN_SHOWN = 8
_NEARLY_ALL = 0.8  # of the unlabeled rows, in one or two of the plain SVM's classes
_FAR_FEWER = 0.25  # the share of all rows by which the result must give those classes less


class Findings(NamedTuple):
    """The prose of a summary, not wrapped."""

    to_check: list[str]  # what the user should act on, the most pressing first
    unlabeled_rows: str  # what became of them
    new_rows: str  # what answers `predict`; empty for an ordinary SVM
    guesses: list[str]  # for each source, how it agrees with the labels
    method: str  # how the labels were found; only this has the method's own terms

    @classmethod
    def of(cls, fit: Fit, dataset: Dataset) -> "Findings":
        to_check = [
            *_poor_scores(fit, dataset),
            *lack_of_labels(fit, dataset),
            *_unfamiliar_group(fit, dataset),
            *_unseen_levels(fit, dataset.level_names),
            *unused_classes_note(fit, dataset),
            *([wild_rows_note(fit, dataset)] if len(fit.wild) else []),
            *_usual_steps(fit),
        ]
        unlabeled_rows = [
            *_changes(fit, dataset.level_names),
            *_collapse(fit, dataset.level_names),
            *_cross_validation(fit),
        ]
        method = [
            *_reason(fit),
            *_guarantee(fit),
            *_committee(fit),
            *_structure(fit),
            *_sample(fit),
        ]
        new_rows = for_new_rows(fit, dataset) if fit.has_guesses else _predictor(fit)
        guesses = list(agreements(fit, dataset))
        prose = Message.of_sentences
        return cls(to_check, prose(unlabeled_rows), new_rows, guesses, prose(method))


def held_out_classes(fit: Fit, dataset: Dataset) -> tuple[dict[str, Any], str] | None:
    """After `cross`: each class's recall and precision, and what a constant answer would score."""
    if not (fit.options.classifies and fit.cross and (held_out := fit.cross.held_out)):
        return None
    true = dataset.y[held_out.rows]
    table = by_class(true, held_out.predicted)
    commonest, score = _commonest_class(fit, dataset, true)
    note = f'Always answering "{commonest}" would score {score:.1f}%'
    is_beaten = (fit.cross.tot_accuracy or 0) > score
    names = [dataset.level_names[int(code)] for code in table["class"]]
    return table | {"class": names}, note + ("." if is_beaten else ", so the model is no better.")


def _commonest_class(fit: Fit, dataset: Dataset, true: Floats) -> tuple[str, float]:
    """Its name, and the percent score of always answering it."""
    code = np.bincount(true.astype(np.intp)).argmax()
    return dataset.level_names[code], percent(fit.options.measure, true, np.full(len(true), code))


# ---- What to do next ----------------------------------------------------------------------------


def _poor_scores(fit: Fit, dataset: Dataset) -> Iterator[str]:
    if not (fit.options.classifies and fit.cross and (held_out := fit.cross.held_out)):
        return
    score = fit.cross.tot_accuracy or 0
    commonest, constant_score = _commonest_class(fit, dataset, dataset.y[held_out.rows])
    if score <= constant_score:
        yield (
            f'In cross-validation the model does no better than always answering "{commonest}". '
            "Label more rows, or look for predictors that tell the classes apart."
        )


def _unfamiliar_group(fit: Fit, dataset: Dataset) -> Iterator[str]:
    is_searched = fit.separators and len(dataset.labeled) and len(dataset.unlabeled)
    for group in Familiarity.of(dataset, fit).groups()[:1] if is_searched else ():
        size = int(float(f"{group.share * len(dataset.y):.2g}"))
        yield (
            f"About {count(size, 'unlabeled row')}, such as "
            f"{listed(dataset.names_of(group.rows[:3]))}, lie together and are unlike every "
            "labeled row. They may be a class with no label; `next_labels` asks about them."
        )


def _unseen_levels(fit: Fit, level_names: Sequence[str]) -> Iterator[str]:
    seen = set(fit.class_codes.tolist())
    unseen = [f'"{name}"' for code, name in enumerate(level_names) if code not in seen]
    if unseen and fit.options.classifies:
        subject = "it is" if len(unseen) == 1 else "they are"
        if len(unseen) > _UNSEEN_SHOWN:
            unseen[_UNSEEN_SHOWN:] = [count(len(unseen) - _UNSEEN_SHOWN, "other")]
        classes = " or ".join(unseen)
        row = "label or guess" if fit.has_guesses else "labeled row"
        yield f"No {row} in the fit has the class {classes}, so {subject} never predicted."


def _usual_steps(fit: Fit) -> Iterator[str]:
    if not len(fit.transduction):
        return
    yield (
        "To improve the labels, label the rows of `next_labels` and fit again. In a job, call "
        "`ask`."
    )
    yield (
        "To learn how many labels are right, which the fit cannot tell, label the random rows of "
        "`audit_rows` and pass your answers to `audit`. In a job, call `ask_audit`."
    )
    yield "To get every row with its label, call `label_table`. In a job, call `table`."


# ---- What became of the unlabeled rows ----------------------------------------------------------


def _changes(fit: Fit, level_names: Sequence[str]) -> Iterator[str]:
    if fit.separators is None:
        yield fit.safety.reason
        return
    rows, n_changed = count(len(fit.transduction), "unlabeled row"), fit.safety.n_changed
    if fit.has_guesses:
        if n_changed:
            moves = _moves(fit, level_names)
            yield f"Of {rows}, {n_changed:,} got another label than their guess: {moves}."
        elif len(fit.transduction):
            yield f"Of {rows}, none got another label than its guess."
    elif n_changed:
        yield (
            f"Of {rows}, {n_changed:,} got a different label than a plain SVM on the labeled "
            f"rows gives: {_moves(fit, level_names)}."
        )
    else:
        yield f"The {rows} changed nothing, so this is the plain SVM on the labeled rows."
    if n_changed:
        yield "Only an audit can tell whether that is a gain."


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


def _collapse(fit: Fit, level_names: Sequence[str]) -> Iterator[str]:
    """A plain SVM that hardly tells the classes apart makes any gain over it look large."""
    if fit.separators is None or fit.has_guesses or not fit.safety.n_changed:
        return
    plain = fit.baseline.transduction
    commonest = np.argsort(-np.bincount(plain.astype(np.intp)), kind="stable")
    for codes in commonest[:1], commonest[:2]:
        before, after = np.isin(plain, codes).mean(), np.isin(fit.transduction, codes).mean()
        if before >= _NEARLY_ALL and before - after >= _FAR_FEWER:
            classes = " or ".join(f'"{level_names[code]}"' for code in codes)
            yield (
                f"The plain SVM labels {before:.0%} of these rows {classes}, and this model "
                f"{after:.0%}. So a large gain over that SVM may only show that it is poor, as it "
                "often is at too low a `cost`."
            )
            return


def _cross_validation(fit: Fit) -> Iterator[str]:
    if fit.separators and fit.cross and fit.baseline.cross:
        yield (
            f"Cross-validated {fit.options.measure.replace('_', ' ')} is "
            f"{fit.cross.tot_accuracy:.1f}%, against "
            f"{fit.baseline.cross.tot_accuracy:.1f}% for {fit.baseline_title} on the same folds."
        )
    if fit.cross and len(fit.transduction):
        yield (
            "Cross-validation assumes labels drawn at random, unlike those of `first_labels` or "
            "`next_labels`."
        )


# ---- What answers for new rows ------------------------------------------------------------------


def _predictor(fit: Fit) -> str:
    if not fit.safety.n_changed:
        return "They are predicted by the plain SVM on the labeled rows." * fit.safety.fell_back
    if not (fit.predicts_by_svm or fit.safety.fell_back):
        return "They are predicted as the unlabeled rows were."
    if fit.options.uses_committee and fit.options.predictor == "auto" and fit.predicts_by_svm:
        return "They are predicted by the linear SVM that gave the inferred labels."
    svm = "one SVM that was fitted to imitate the inferred labels, and may be less accurate."
    if fit.safety.fell_back:
        svm = "the plain SVM on the labeled rows, which does not follow the inferred labels."
    if not (fit.options.uses_committee and fit.predicts_by_svm):
        return f"They are predicted by {svm}"
    return Message(
        f"They are predicted by {svm} For the method that gave those labels, set `predictor` to ",
        Fix("value", "committee"),
        ".",
    )


# ---- How the labels were found -------------------------------------------------------------------


def _reason(fit: Fit) -> Iterator[str]:
    is_told = fit.safety.reason in (GAINED, GUESSES_IMPROVED)  # by `_guarantee`
    if fit.separators is not None and not is_told:
        yield fit.safety.reason


def _guarantee(fit: Fit) -> Iterator[str]:
    """Without `worst_case_gain`, as readers take any figure here for a measured one."""
    if fit.separators is None or not fit.safety.n_changed:
        return
    labelings, condition = 'one plausible labeling of these rows (a "separator")', "it"
    if (n_separators := len(fit.separators.objective)) > 1:
        labelings = f'{n_separators:,} plausible labelings of these rows (the "separators")'
        condition = "one of them"
    rarity = ", where a row counts by the rarity of its class" * fit.options.is_balanced
    yield (
        f"The changes were checked against {labelings}, and not against true labels. If "
        f"{condition} is the truth, they put at least as many rows right as they make "
        f"wrong{rarity}. If not, they may do harm."
    )


def _committee(fit: Fit) -> Iterator[str]:
    is_plain = fit.predicts_by_svm or fit.safety.fell_back
    if fit.safety.n_changed and not (is_plain or fit.has_guesses):
        yield (
            "The labels come from the committee, a group of learners that see the unlabeled rows "
            "too. The parameters and support vectors shown are those of the plain SVM."
        )


def _structure(fit: Fit) -> Iterator[str]:
    if fit.separators and (kinds := fit.separators.structures):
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
