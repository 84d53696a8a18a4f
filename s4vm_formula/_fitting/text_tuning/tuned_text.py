"""What a tuning leaves: the way from any text to its columns of scores."""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import TypeAlias

import numpy as np

from ..._base.arrays import Floats, Singles, directions
from ..._base.workers import with_progress
from .network import Advance, HasNetwork, WeightChanges

LARGEST_SCORE = 2
_BATCH = 4096  # texts whose tuned vectors are held at once
_MOST_REMEMBERED = 50_000


@dataclass(frozen=True, eq=False)
class TunedText:
    """A text's scores are the `weight` times the tuned model's, less the frozen model's.

    So they are what the tuning changed. Added to the committee's scores, they leave in place what
    it learned from the words and from other columns. Scores have a column for each class code, and
    a head's last row is its intercept.
    """

    weight: float
    changes: WeightChanges
    center: Floats  # of the tuned vectors
    head: Floats  # (vector columns + 1, codes)
    frozen_head: Floats
    labeled: tuple[str, ...]  # the digests of the texts that it was tuned on
    left_out: Floats  # (labeled, codes): the same difference, by models that did not see the text
    # By digest, the tuned model's scores of texts that it has read.
    known: dict[str, Floats] = field(default_factory=dict)

    @property
    def width(self) -> int:
        return int(self.head.shape[1])

    def scores(self, texts: Sequence[str], frozen: Floats, model: HasNetwork) -> Floats:
        """(texts, codes). `frozen` has their sentence columns. An empty text has zeros."""
        digests = list(map(digest, texts))
        left_out = dict(zip(self.labeled, self.left_out, strict=True))
        tuned = self.read(texts, model)
        if len(self.known) < _MOST_REMEMBERED:
            self.known.update(tuned)
        scores = -apply_head(self.frozen_head, frozen)
        for row, key in enumerate(digests):
            if key in left_out:
                scores[row] = left_out[key]
            elif key in tuned:
                scores[row] += tuned[key]
            else:
                scores[row] = 0
        return np.asarray(self.weight * scores).clip(-LARGEST_SCORE, LARGEST_SCORE)

    def read(
        self, texts: Sequence[str], model: HasNetwork, advance: Advance | None = None
    ) -> dict[str, Floats]:
        """By digest, the tuned model's scores of the texts that are neither empty nor labeled."""
        wanted = {digest(text): text for text in texts if text.strip()}
        for key in self.labeled:
            wanted.pop(key, None)
        found = {key: self.known[key] for key in wanted if key in self.known}
        new = [key for key in wanted if key not in found]
        advance = advance or advancing(len(new), "Tuned model", None)
        for start in range(0, len(new), _BATCH):
            keys = new[start : start + _BATCH]
            vectors = model.network.vectors(self.changes, [wanted[key] for key in keys], advance)
            found.update(zip(keys, self.scores_of_vectors(vectors), strict=True))
        return found

    def scores_of_vectors(self, vectors: Singles) -> Floats:
        return apply_head(self.head, directions(vectors) - self.center)


# Given a text's place, a key for its labels, and the work: its result, perhaps from an earlier day.
Keeper: TypeAlias = Callable[[int, str, Callable[[], TunedText | None]], TunedText | None]


def digest(text: str) -> str:
    """By this a model knows a text again, without holding it."""
    return hashlib.blake2b(text.encode(errors="surrogatepass"), digest_size=8).hexdigest()


def apply_head(head: Floats, centered: Floats) -> Floats:
    return np.asarray(directions(centered) @ head[:-1] + head[-1])


def advancing(total: int, title: str, progress: bool | None) -> Advance:
    """One progress bar for work that several functions share."""
    ticks = iter(with_progress(range(total), total, title, progress and total > 0))

    def advance(n_done: int) -> None:
        next(islice(ticks, n_done, n_done), None)

    return advance
