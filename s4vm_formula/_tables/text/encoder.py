"""The columns of one `text()` term: those of its words, of a sentence model, and of its tuning."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray

from ..._base.arrays import Flags, Floats, Ints, Singles, directions, sampled
from ..._base.messages import count, quoted
from ..._fitting.text_tuning.columns import score_suffixes
from ..._fitting.text_tuning.tuned_text import TunedText
from ..input.columns import Column
from .sentences import SentenceModel
from .words import SAMPLE_TEXTS, WordEncoder, unit_rows

WORD_SHARE = 1 / 3  # of a row's squared length, beside a sentence model


@dataclass(frozen=True, eq=False)
class TextColumn:
    """Some rows of a column of texts. Row i has the text `distinct[codes[i]]`."""

    codes: Ints
    distinct: NDArray[np.object_]
    vectors: Singles | None  # the sentence model's, (distinct, columns)

    @classmethod
    def of(cls, column: Column, model: SentenceModel | None, progress: bool | None = None) -> Self:
        """The `column` has no missing cell. This is where the sentence model does its work."""
        used, codes = np.unique(column.values.astype(np.intp), return_inverse=True)
        distinct = np.fromiter(column.levels, object, len(column.levels))[used]
        return cls(codes, distinct, model.vectors(distinct.tolist(), progress) if model else None)

    def __len__(self) -> int:
        return len(self.codes)

    def __getitem__(self, rows: slice | Flags) -> Self:
        return replace(self, codes=self.codes[rows])


@dataclass(frozen=True, eq=False)
class TextEncoder:
    """Gives each text a row of length 1, or less where its words are unknown or it is empty."""

    words: WordEncoder
    model: SentenceModel | None = None
    sentence_center: Floats | None = None  # the mean of the model's vectors, each of length 1
    tuned: TunedText | None = None

    @classmethod
    def fit(cls, texts: TextColumn, model: SentenceModel | None, n_jobs: int | None = None) -> Self:
        words = WordEncoder.fit(texts.distinct[texts.codes].tolist(), n_jobs)
        if texts.vectors is None:
            return cls(words)
        sample = directions(texts.vectors[texts.codes[sampled(len(texts), SAMPLE_TEXTS)]])
        return cls(words, model, sample.sum(axis=0) / max(sample.any(axis=1).sum(), 1))

    @property
    def n_sentence_columns(self) -> int:
        return 0 if self.sentence_center is None else len(self.sentence_center)

    @property
    def n_score_columns(self) -> int:
        return self.tuned.width if self.tuned else 0

    @property
    def names(self) -> tuple[str, ...]:
        """The suffix of each column's name."""
        sentences = (f"s{k + 1}" for k in range(self.n_sentence_columns))
        return (*self.words.names, *sentences, *score_suffixes(self.n_score_columns))

    def transform(self, texts: TextColumn) -> Floats:
        """(rows, columns)."""
        used, codes = np.unique(texts.codes, return_inverse=True)
        x = self.words.transform(texts.distinct[used].tolist())
        if texts.vectors is not None and self.sentence_center is not None:
            vectors = directions(texts.vectors[used])
            sentences = unit_rows(
                (vectors - self.sentence_center) * vectors.any(axis=1, keepdims=True)
            )
            x = np.hstack([np.sqrt(WORD_SHARE) * x, np.sqrt(1 - WORD_SHARE) * sentences])
            if self.tuned and self.model:
                scores = self.tuned.scores(texts.distinct[used].tolist(), sentences, self.model)
                x = np.hstack([x, scores])
        return x[codes]


def describe_texts(encoders: Mapping[str, TextEncoder]) -> dict[str, str]:
    """For a summary, by column: that it is read as text, and how."""
    return {name: _described(encoder) for name, encoder in encoders.items()}


def _described(encoder: TextEncoder) -> str:
    words = f"read as text, with {count(len(encoder.words.vocabulary.words), 'word')}"
    if encoder.model is None:
        return words
    name = encoder.model.name
    model = f"the sentence model {quoted(name)}" if name else "a sentence model"
    tuned = f", tuned on the labels (weight {encoder.tuned.weight:.2f})" if encoder.tuned else ""
    return f"{words} and {model}{tuned}"
