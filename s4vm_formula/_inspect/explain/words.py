"""The effect of a word: the row's texts are written again without it, and predicted."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeAlias

import numpy as np

from ..._base.arrays import Floats, Ints
from ..._tables.input.columns import NA
from ..._tables.text.alphabet import find_words
from .search import Removal, strongest_parts

# From the positions of some rows, and new texts for them in each column, to their labels' support.
Rewritten: TypeAlias = Callable[[Ints, dict[str, list[str]]], Floats]


class CutText(NamedTuple):
    """A text with the start and stop of each word, and its number among the words of the row."""

    text: str
    spans: Ints  # (words, 2)
    codes: Ints

    def without(self, words: Ints) -> str:
        """One space is left where words stood, as a sentence model may read spaces too."""
        deleted = self.spans[np.isin(self.codes, words)]
        if not len(deleted):
            return self.text
        kept = np.r_[0, deleted.ravel(), len(self.text)].reshape(-1, 2).tolist()
        rest = " ".join(filter(None, (self.text[start:stop].strip() for start, stop in kept)))
        return f"{rest} " if rest == NA else rest  # which would be read as a blank


class RowWords:
    """The words of one row's texts. A word is one however often, and in whatever case, it stands.

    Attributes:
        spellings: Each word as it is first written.
    """

    def __init__(self, texts: dict[str, str]) -> None:
        self.spellings: list[str] = []
        self.texts: dict[str, CutText] = {}
        known: dict[str, int] = {}
        for column, text in texts.items():
            spans, codes = [], []
            for start, stop, word in find_words(text):
                if word not in known:
                    known[word] = len(known)
                    self.spellings.append(text[start:stop])
                spans.append((start, stop))
                codes.append(known[word])
            self.texts[column] = CutText(text, np.array(spans), np.array(codes))

    @classmethod
    def of_rows(cls, texts: dict[str, list[str]], n_rows: int) -> "list[RowWords]":
        return [cls({name: cells[row] for name, cells in texts.items()}) for row in range(n_rows)]


def strongest_words(
    rows: Sequence[RowWords], support: Floats, rewritten: Rewritten, n: int
) -> list[list[tuple[str, float]]]:
    """For each row, up to `n` words, with how far its label's `support` falls without each."""

    def effects_of(removals: list[Removal]) -> Floats:
        places = np.array([removal.row for removal in removals])
        texts = {
            column: [rows[row].texts[column].without(words) for row, words in removals]
            for column in rows[0].texts
        }
        return np.asarray(support[places] - rewritten(places, texts))

    found = strongest_parts([np.arange(len(row.spellings)) for row in rows], effects_of, n)
    return [
        [(row.spellings[word], effect) for word, effect in best]
        for row, best in zip(rows, found, strict=True)
    ]
