"""The effect of a word: the row's texts are written again without it, and predicted."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ..._base.arrays import Flags, Floats, Ints
from ..._tables.text.alphabet import find_words
from .search import Trial, strongest_parts

# From the positions of some rows, and new texts for them in each column, to their labels' support.
Rewritten: TypeAlias = Callable[[Ints, dict[str, list[str]]], Floats]


class CutText(NamedTuple):
    """The `pieces` are gaps and words in turn. `codes` number the words among those of the row."""

    pieces: NDArray[np.object_]
    codes: Ints

    def without(self, is_deleted: Flags) -> str:
        pieces = self.pieces.copy()
        pieces[1::2][is_deleted[self.codes]] = " "
        return "".join(pieces.tolist())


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
            pieces, codes, done = [], [], 0
            for start, stop, word in find_words(text):
                if word not in known:
                    known[word] = len(known)
                    self.spellings.append(text[start:stop])
                pieces += text[done:start], text[start:stop]
                codes.append(known[word])
                done = stop
            cells = np.array([*pieces, text[done:]], dtype=object)
            self.texts[column] = CutText(cells, np.array(codes, dtype=np.intp))

    @classmethod
    def of_rows(cls, texts: dict[str, list[str]], n_rows: int) -> "list[RowWords]":
        return [cls({name: cells[row] for name, cells in texts.items()}) for row in range(n_rows)]

    def without(self, words: Ints, column: str) -> str:
        is_deleted = np.zeros(len(self.spellings), dtype=bool)
        is_deleted[words] = True
        return self.texts[column].without(is_deleted)


def strongest_words(
    rows: Sequence[RowWords], support: Floats, rewritten: Rewritten, n: int
) -> list[list[tuple[str, float]]]:
    """For each row, up to `n` words, with how far its label's `support` falls without each."""

    def effects_of(trials: list[Trial]) -> Floats:
        places = np.array([trial.row for trial in trials])
        texts = {
            column: [rows[row].without(words, column) for row, words in trials]
            for column in rows[0].texts
        }
        return support[places] - rewritten(places, texts)

    found = strongest_parts([np.arange(len(row.spellings)) for row in rows], effects_of, n)
    return [
        [(row.spellings[word], effect) for word, effect in best]
        for row, best in zip(rows, found, strict=True)
    ]
