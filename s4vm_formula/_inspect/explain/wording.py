"""An explanation in sentences, and as HTML in which the words are marked. R shows both too."""

import textwrap
from collections.abc import Iterator, Sequence
from html import escape
from typing import NamedTuple

import numpy as np

from ..._base.arrays import Flags
from ..._base.messages import count, quoted
from ..._fitting.rows.dataset import Dataset
from .reasons import Kind, PredictedRows, Reason
from .words import CutText, RowWords

_SHOWN_ROWS = 5
_WORTH_SAYING = 0.1  # of the effect of the strongest reason of its kind
_CONTEXT, _MOST_MARKS = 200, 30  # a long text is cut down to so many characters around its marks
_NOUNS: dict[Kind, tuple[str, str]] = {
    "word": ("the word", "the words"),
    "variable": ("the whole variable", "the whole variables"),
    "guess": ("the guess in", "the guesses in"),
}
_QUOTE_STYLE = "margin: 0 0 1em 1em; padding-left: 0.7em; border-left: 3px solid #8886"


class Wording(NamedTuple):
    text: str
    html: str


def put_in_words(
    rows: PredictedRows,
    reasons: Sequence[Sequence[Reason]],
    keys: Sequence[str],
    has_label: Flags,
    known: Dataset,
) -> Wording:
    """`keys` and `has_label` have an entry for every row, and the others for those with a label."""
    level_names = known.level_names
    measure = "probability" if rows.fit.has_probabilities else "margin"
    paragraphs: list[tuple[str, str]] = []  # sentences, and the HTML of any texts
    places = np.cumsum(has_label) - 1
    for key, is_labeled, place in zip(keys[:_SHOWN_ROWS], has_label, places, strict=False):
        if not is_labeled:
            paragraphs.append((f"Row {key} gets no label: a predictor is missing or unseen.", ""))
            continue
        label, support = quoted(level_names[rows.labels[place]]), rows.support[place]
        opening = f"Row {key} gets the label {label}, with a {measure} of {support:.2f}."
        sentences = [opening, _causes(reasons[place])]
        if len(known.labeled):
            sentences.append(_likes(reasons[place], level_names))
        paragraphs.append((" ".join(sentences), _marked_texts(rows.words[place], reasons[place])))

    closing = f"A number in brackets is how far the {measure} falls without it."
    if not len(known.y):
        closing += " Without the rows of the fit, no variable and no labeled row can be named."
    if len(keys) > _SHOWN_ROWS:
        closing += f" The table explains {count(len(keys) - _SHOWN_ROWS, 'more row')}."
    paragraphs.append((closing if len(keys) else "There are no rows to explain.", ""))
    body = "".join(f"<p>{escape(sentences)}</p>{texts}" for sentences, texts in paragraphs)
    return Wording(
        "\n\n".join(textwrap.fill(sentences, 88) for sentences, _ in paragraphs),
        # Or a notebook would take what stands between two dollar signs for a formula.
        f'<div class="tex2jax_ignore mathjax_ignore">{body}</div>',
    )


def _causes(reasons: Sequence[Reason]) -> str:
    phrases = []
    for kind, nouns in _NOUNS.items():
        of_kind = [reason for reason in reasons if reason.kind == kind]
        named = [
            f"{quoted(reason.name)} ({_figure(reason.effect)})"
            for reason in of_kind
            if reason.effect >= _WORTH_SAYING * of_kind[0].effect
        ]
        if named:
            phrases.append(f"{nouns[len(named) > 1]} {_joined(named)}")
    if not phrases:
        return "No single part of it was found to speak for that label."
    return f"That rests on {', and on '.join(phrases)}."


def _likes(reasons: Sequence[Reason], level_names: Sequence[str]) -> str:
    alike = [
        f"{reason.name} ({quoted(level_names[reason.label])}, {reason.effect:.0%} alike)"
        for reason in reasons
        if reason.kind == "labeled row"
    ]
    if not alike:
        return "It is like no labeled row."
    return f"It is most like the labeled {'rows' if len(alike) > 1 else 'row'} {_joined(alike)}."


def _figure(effect: float) -> str:
    return f"{effect:.2f}" if effect >= 0.005 else "under 0.01"


def _joined(phrases: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(phrases[:-1]), phrases[-1]]))


def _marked_texts(words: RowWords, reasons: Sequence[Reason]) -> str:
    effects = {words.spellings.index(r.name): r.effect for r in reasons if r.kind == "word"}
    return "".join(
        f'<div style="{_QUOTE_STYLE}"><small>{escape(column)}:</small> '
        f"{''.join(_marked(text, effects))}</div>"
        for column, text in words.texts.items()
    )


def _marked(cut: CutText, effects: dict[int, float]) -> Iterator[str]:
    """The stronger a word, the darker its mark."""
    done = 0
    for place in np.flatnonzero(np.isin(cut.codes, list(effects)))[:_MOST_MARKS]:
        effect, (start, stop) = effects[cut.codes[place]], cut.spans[place]
        opacity = 0.25 + 0.45 * effect / max(effects.values())
        yield _shortened(cut.text[done:start])
        yield (
            f'<mark title="{_figure(effect)}" style="color: inherit; background: '
            f'rgba(255, 190, 0, {opacity:.2f})">{_shortened(cut.text[start:stop])}</mark>'
        )
        done = stop
    yield _shortened(cut.text[done:])


def _shortened(text: str) -> str:
    if len(text) > 3 * _CONTEXT:
        text = f"{text[:_CONTEXT]} [\N{HORIZONTAL ELLIPSIS}] {text[-_CONTEXT:]}"
    return escape(text.encode(errors="replace").decode())  # a notebook takes no lone surrogate
