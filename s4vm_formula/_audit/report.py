"""An audit in plain words."""

import textwrap
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from .._base.messages import count, listed, quoted
from .._fitting.fit import baseline_title
from .figures import AuditFigures
from .intervals import Interval

_WIDTH = 88
_USUAL_PRECISION = 0.95
_MISSED = 0.5  # the recall below which a class is named
_MOST_NAMED = 5
_TOO_GOOD = 10  # errors that the probabilities promise, where an audit found none


@dataclass(frozen=True, eq=False)
class Report:
    """The print of an audit, and the sentences that its warnings share with it."""

    evidence: AuditFigures
    names: tuple[str, ...]  # of the model's `n_known` classes, then of those only the answers have
    n_known: int
    is_balanced: bool  # whether the model's metric is balanced accuracy

    def __str__(self) -> str:
        paragraphs = [
            self.on_choice(),
            " ".join([*self._on_accuracy(), *self._on_gain(), *self._on_answers()]),
            " ".join(self._on_blanks()),
            " ".join(self._on_missed_classes()),
            " ".join(self._on_delivery()),
        ]
        filled = [textwrap.fill(text, _WIDTH) for text in paragraphs if text]
        if self.evidence.sign_of_choice:
            return "\n\n".join(filled)
        heading = "Each class's true share, precision and recall, with 95% intervals:"
        return "\n\n".join([*filled, heading, self._table()])

    def on_choice(self) -> str:
        """The caution for a sample that is not random; empty for any other."""
        if not (sign := self.evidence.sign_of_choice):
            return ""
        return (
            f"The audited rows are not random: {sign}. Their figures say nothing of the other "
            "rows, and no row can be accepted. Draw the rows with `audit_rows`, and answer all of "
            "them."
        )

    def on_accepting_none(self, precision: float, by_class: bool) -> str:
        return self.on_choice() or (
            f"No row can be accepted {_aim(precision)}{self._remedy(precision, by_class)}"
        )

    def _on_accuracy(self) -> Iterator[str]:
        evidence = self.evidence
        n_audited, (estimate, low, high) = len(evidence.answered.places), evidence.accuracy
        if evidence.sign_of_choice:
            right = evidence.answered.is_right.mean()
            yield f"Of these {count(n_audited, 'row')}, {right:.1%} are right."
            return
        weighted = ", weighted by label" if evidence.sample.by_class else ""
        yield (
            f"By an audit of {count(n_audited, 'random row')}{weighted}, {estimate:.1%} of the "
            f"{len(evidence.inferred.labels):,} inferred labels are right (95% interval {low:.1%} "
            f"to {high:.1%})."
        )
        if unchecked := np.flatnonzero(evidence.answered.sample.is_unchecked).tolist():
            names = listed([self.names[code] for code in unchecked])
            yield f"No row labeled {names} was checked, so the estimate leaves those out."
        if self.is_balanced:
            yield f"Their balanced accuracy is {_percent(evidence.balanced_accuracy)}."

    def _on_gain(self) -> Iterator[str]:
        evidence = self.evidence
        if evidence.changes is None or evidence.sign_of_choice:
            return
        gain = evidence.balanced_gain if self.is_balanced else evidence.gain
        has_guesses = evidence.guess_accuracy is not None
        yield from self._on_guesses()
        if gain is None or not evidence.changes.any():
            same = "No guess was changed" if has_guesses else "They are the plain SVM's labels"
            yield f"{same}, so the gain is 0."
            return
        metric = " in balanced accuracy" if self.is_balanced else ""
        score = evidence.balanced_accuracy if self.is_balanced else evidence.accuracy
        # As a difference, so that the printed figures add up.
        plain = np.clip(score.estimate - gain.estimate, 0, 1)
        if not has_guesses:
            yield f"The plain SVM's {'balanced ' * self.is_balanced}accuracy is about {plain:.0%}."
        points = "{:+.1f} points ({:+.1f} to {:+.1f})".format(*(100 * end for end in gain))
        verdict = "helped" if gain.low > 0 else "hurt" if gain.high < 0 else "may or may not help"
        baseline = baseline_title(has_guesses)
        yield f"The gain{metric} over {baseline} is {points}, so the changes {verdict}."
        if (is_guessed := evidence.inferred.is_guessed) is not None and not is_guessed.all():
            yield "It is spread over all the rows, and one with no guess counts as no gain."

    def _on_guesses(self) -> Iterator[str]:
        accuracy, is_guessed = self.evidence.guess_accuracy, self.evidence.inferred.is_guessed
        if accuracy is not None and is_guessed is not None:
            rows = "" if is_guessed.all() else f", in the {is_guessed.sum():,} rows that have one,"
            yield f"The accuracy of the guesses{rows} is {_percent(accuracy)}."

    def _on_answers(self) -> Iterator[str]:
        evidence, inferred = self.evidence.answered, self.evidence.inferred
        if new := self.names[self.n_known :]:
            rows = count(int(np.sum(evidence.true >= self.n_known)), "row")
            yield f"The model has no class {listed(new)}, which makes {rows} wrong."
        promised = np.sum(1 - inferred.certainty[evidence.places]) if inferred.is_probability else 0
        if evidence.is_right.all() and promised >= _TOO_GOOD:
            yield (
                f"No label was found wrong, where the model expected about {promised:.0f}: make "
                "sure that the answers are not the model's own labels."
            )

    def _on_blanks(self) -> Iterator[str]:
        """What the rows without an answer cost."""
        evidence, answered = self.evidence, self.evidence.answered
        if evidence.sign_of_choice:
            return
        if n_unaskable := int(np.sum(~evidence.is_askable)):
            rows = count(n_unaskable, "row")
            yield f"The audit cannot accept the {rows} that had been asked before it."
        if not (n_blank := int(evidence.sample.is_blank.sum())):
            return
        _, low, high = answered.accuracy
        yield (
            f"The sample has {count(n_blank, 'blank answer')}. Blanks may be the hard rows, so "
            "they count as wrong for the intervals' lower ends and in accepting, and as right for "
            f"the upper ends. The answered rows alone would give {low:.1%} to {high:.1%}."
        )
        n_with, n_without = (
            int(np.delete(each.accepted(_USUAL_PRECISION, False), evidence.places).sum())
            for each in (evidence, answered)
        )
        if n_without > n_with:
            labels = count(n_without - n_with, "accepted label")
            yield f"{_aim(_USUAL_PRECISION).capitalize()}, the blanks cost up to {labels}."
        yield "Get answers for them to narrow it down."

    def _on_missed_classes(self) -> Iterator[str]:
        evidence, names = self.evidence, self.names[: self.n_known]
        sizes, recalls = evidence.sample.sizes, evidence.recalls
        if never := [name for code, name in enumerate(names) if not sizes[code]]:
            yield f"The model misses {listed(never)}: no row got such a label."
        if evidence.sign_of_choice:
            return
        missed = [c for c in range(self.n_known) if sizes[c] and recalls[c].estimate < _MISSED]
        missed.sort(key=lambda code: recalls[code].high)
        for code in missed[:_MOST_NAMED]:
            verb = "misses" if recalls[code].high < _MISSED else "may miss"
            rows = count(int(evidence.n_answers[code]), "audited row")
            yield (
                f"The model {verb} most rows of {quoted(names[code])}: by {rows} of that class, it "
                f"finds {_percent(recalls[code])}."
            )
        if others := missed[_MOST_NAMED:]:
            rows = count(int(evidence.n_answers[others].sum()), "audited row")
            classes = listed([names[code] for code in others])
            yield f"By {rows} in all, it may also miss most rows of {classes}."

    def _on_delivery(self) -> Iterator[str]:
        """What the table with the auditor's answers will show."""
        evidence = self.evidence.answered
        if self.evidence.sign_of_choice:
            return
        if not evidence.is_right.all():
            yield "These figures are from before the auditor's corrections, which the table has."
        if len(evidence.places) == len(evidence.inferred.labels):
            yield "The audit took every row, so the table has no label that nobody checked."
        else:
            yield self._on_accepting()

    def _on_accepting(self) -> str:
        evidence, aim = self.evidence, _aim(_USUAL_PRECISION)
        checked = evidence.answered.places
        labels = np.delete(evidence.inferred.labels, checked)
        for by_class in False, True:
            flags = np.delete(evidence.accepted(_USUAL_PRECISION, by_class), checked)
            if flags.any():
                break
        else:
            remedy = self._remedy(_USUAL_PRECISION, False)
            return f"The audit vouches for no row {aim} (the default){remedy}"
        offer = (
            f"{aim.capitalize()}{' and with `by_class`' * by_class}, the table accepts "
            f"{flags.sum():,} of the {count(len(flags), 'label')} that nobody checked "
            f"({flags.mean():.0%})."
        )
        if len(unaccepted := np.setdiff1d(labels, labels[flags])):
            offer += f" It accepts none that is {listed([self.names[c] for c in unaccepted])}."
        return offer

    def _remedy(self, precision: float, by_class: bool) -> str:
        """The end of a sentence which says that no row is accepted."""
        evidence = self.evidence
        if evidence.answered.accepted(precision, by_class).any():
            return "; answers for the blank rows might do."
        if more := evidence.ranking.n_more_needed(precision, by_class):
            return f"; about {count(more, 'more audited row')} might do."
        if evidence.sample.is_blank.any() and evidence.answered.ranking.n_more_needed(
            precision, by_class
        ):
            return "; answers for the blank rows, and more audited rows, might do."
        return (
            ", and more audited rows are unlikely to change that. Lower `precision`, or label more "
            "rows and fit again."
        )

    def _table(self) -> str:
        evidence = self.evidence
        figures = {
            "share": evidence.shares,
            "precision": evidence.precisions,
            "recall": evidence.recalls,
        }
        cells = {heading: list(map(_percent, column)) for heading, column in figures.items()}
        return pd.DataFrame(cells, list(self.names)).to_string()


def _aim(precision: float) -> str:
    return f"at a precision of {100 * precision:g}%"


def _percent(figure: Interval) -> str:
    if np.isnan(figure.estimate):
        return "unknown"
    return "{:.1%} ({:.1%} to {:.1%})".format(*figure)
