"""A text as coordinates of its words: TF-IDF, then a truncated SVD (Deerwester et al. 1990)."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, pairwise
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse

from ..._base.arrays import Floats, Ints, Matrix, Singles
from .alphabet import Alphabet, runs_of
from .svd import right_vectors

N_COLUMNS = 128  # of the SVD; fewer if the texts span fewer
FEWEST_TEXTS = 2  # that must have a word, a pair or a run, for it to enter the vocabulary
MOST_WORDS_AND_PAIRS = 24_000  # the commonest are kept, which bounds a saved file
MOST_RUNS = 24_000
MAX_TERMS = 1_000_000  # in the vocabulary of a file that is opened
LONGEST_WORD = 40  # a longer one counts by its runs alone

# The vocabulary and the SVD are learned from the openings of a sample of the texts.
SAMPLE_TEXTS = 20_000
SAMPLE_CHARACTERS = 5_000_000
OPENING_CHARACTERS = 2_000

_BLOCK_TEXTS, _BLOCK_CHARACTERS = 16_384, 1_000_000
_NOISE = 1e-3  # of a singular value or a row's length: the components are kept to three digits


@dataclass(frozen=True, eq=False)
class Vocabulary:
    """The terms that are counted: `words`, then `pairs` of words in a row, then `runs`."""

    alphabet: Alphabet
    words: tuple[str, ...]
    pairs: Ints  # (pairs, 2), positions in `words`
    runs: tuple[str, ...]

    @classmethod
    def fit(cls, texts: Sequence[str]) -> Self:
        alphabet = Alphabet.of(texts)
        cut = _CutTexts.of(texts, alphabet)
        rows, firsts, seconds = cut.neighbours(np.arange(len(cut.words)), _are_short(cut.words))
        pair_codes, pairs = pd.factorize(firsts * len(cut.words) + seconds)
        pair_counts = _counts(rows, pair_codes, (len(texts), len(pairs)))
        word_frequencies = _n_texts_with(cut.counts) * _are_short(cut.words)
        # A pair is never commoner than its words, and they come first, so they are kept with it.
        frequencies = np.r_[word_frequencies, _n_texts_with(pair_counts)]
        kept = _commonest(frequencies, MOST_WORDS_AND_PAIRS)
        kept_words = kept[kept < len(cut.words)]
        kept_pairs = pairs[kept[len(kept_words) :] - len(cut.words)]

        word_rows, runs_in_turn = _flattened([runs_of(word) for word in cut.words])
        run_codes, runs = pd.factorize(runs_in_turn)
        run_counts = cut.counts @ _counts(word_rows, run_codes, (len(cut.words), len(runs)))
        pair_words: Ints = np.column_stack(np.divmod(kept_pairs, max(len(cut.words), 1)))
        return cls(
            alphabet,
            tuple(cut.words[kept_words]),
            np.searchsorted(kept_words, pair_words),
            tuple(runs[_commonest(_n_texts_with(run_counts), MOST_RUNS)]),
        )

    @property
    def n_words_and_pairs(self) -> int:
        return len(self.words) + len(self.pairs)

    def __len__(self) -> int:
        return self.n_words_and_pairs + len(self.runs)

    def count(self, texts: Sequence[str]) -> tuple[Matrix, Matrix]:
        """Sparse counts in each text: (texts, words and pairs), and (texts, runs)."""
        cut = _CutTexts.of(texts, self.alphabet)
        word_index, pair_index, run_index = self._indexes
        places = word_index.get_indexer(pd.Index(cut.words, dtype=object))
        words = _counts(cut.rows, places[cut.codes], (len(texts), len(self.words)))

        rows, firsts, seconds = cut.neighbours(places, places >= 0)
        pair_places = pair_index.get_indexer(firsts * len(self.words) + seconds)
        pairs = _counts(rows, pair_places, (len(texts), len(self.pairs)))

        # Runs depend on the word alone, so each distinct word is cut once.
        word_rows, runs = _flattened([runs_of(word) for word in cut.words])
        run_places = run_index.get_indexer(pd.Index(runs, dtype=object))
        runs_in_words = _counts(word_rows, run_places, (len(cut.words), len(self.runs)))
        return sparse.hstack([words, pairs], format="csr"), cut.counts @ runs_in_words

    @cached_property
    def _indexes(self) -> tuple[Any, Any, Any]:
        pair_codes = self.pairs[:, 0].astype(np.int64) * len(self.words) + self.pairs[:, 1]
        words, runs = (pd.Index(terms, dtype=object) for terms in (self.words, self.runs))
        return words, pd.Index(pair_codes), runs


@dataclass(frozen=True, eq=False)
class WordEncoder:
    """Gives each text a centered row of length 1, or of zeros if it has no known term.

    The columns are not standardized, since their spreads say how much each one matters.
    """

    vocabulary: Vocabulary
    idf: Singles  # (terms,)
    components: NDArray[np.float16]  # (terms, columns)
    center: Floats  # (columns,)

    @classmethod
    def fit(cls, texts: Sequence[str], n_jobs: int | None = None) -> Self:
        """No labels are needed. The same texts always give the same encoder."""
        sample = _sample(texts)
        vocabulary = Vocabulary.fit(sample)
        counts = vocabulary.count(sample)
        frequencies = np.concatenate([_n_texts_with(part) for part in counts])
        idf = (1 + np.log((1 + len(sample)) / (1 + frequencies))).astype(np.float32)
        rows = _tf_idf(counts, idf)
        components = _components(rows, n_jobs)
        total = rows.sum(axis=0, dtype=float) @ components.astype(float)
        return cls(vocabulary, idf, components, total / max(_has_terms(rows).sum(), 1))

    @property
    def width(self) -> int:
        return len(self.center)

    @property
    def names(self) -> tuple[str, ...]:
        """The suffix of each column's name."""
        return tuple(str(k + 1) for k in range(self.width))

    def transform(self, texts: Sequence[str]) -> Floats:
        """(texts, columns)."""
        result = np.empty((len(texts), self.width))
        components = self.components.astype(float)
        for block in text_blocks(texts):
            rows = _tf_idf(self.vocabulary.count(texts[block]), self.idf.astype(float))
            result[block] = unit_rows((rows @ components - self.center) * _has_terms(rows)[:, None])
        return result


def text_blocks(texts: Sequence[str]) -> Iterator[slice]:
    """Runs of texts that are few and short enough to count at once."""
    shares = np.maximum(_lengths(texts) / _BLOCK_CHARACTERS, 1 / _BLOCK_TEXTS)
    starts = np.unique(np.floor(np.cumsum(shares) - shares), return_index=True)[1]
    return (slice(start, stop) for start, stop in pairwise([*starts.tolist(), len(texts)]))


def unit_rows(x: Floats) -> Floats:
    """Give each row length 1, in place, unless it is all but 0."""
    x /= np.maximum(np.sqrt(np.einsum("ij,ij->i", x, x)), _NOISE)[:, None]
    return x


@dataclass(frozen=True)
class _CutTexts:
    """The distinct `words` of some texts. For each word as it stands, its text and which it is."""

    n_texts: int
    words: NDArray[np.object_]
    rows: Ints
    codes: Ints

    @classmethod
    def of(cls, texts: Sequence[str], alphabet: Alphabet) -> Self:
        rows, in_turn = _flattened([alphabet.words(text) for text in texts])
        codes, words = pd.factorize(in_turn)
        return cls(len(texts), words, rows, codes)

    @cached_property
    def counts(self) -> Matrix:
        return _counts(self.rows, self.codes, (self.n_texts, len(self.words)))

    def neighbours(self, places: Ints, is_wanted: Any) -> tuple[Ints, Ints, Ints]:
        """For each two wanted words in a row: their text, and the `places` of both."""
        wanted, placed = is_wanted[self.codes], places[self.codes].astype(np.int64)
        is_pair = (self.rows[:-1] == self.rows[1:]) & wanted[:-1] & wanted[1:]
        return self.rows[1:][is_pair], placed[:-1][is_pair], placed[1:][is_pair]


def _lengths(items: Any) -> Ints:
    return np.fromiter(map(len, items), np.intp, len(items))


def _are_short(words: NDArray[np.object_]) -> Any:
    return _lengths(words) <= LONGEST_WORD


def _flattened(lists: list[list[str]]) -> tuple[Ints, NDArray[np.object_]]:
    """The number of each item's list, and the items."""
    rows = np.repeat(np.arange(len(lists)), _lengths(lists))
    return rows, np.fromiter(chain.from_iterable(lists), object, len(rows))


def _counts(rows: Ints, columns: Ints, shape: tuple[int, int]) -> Matrix:
    """How often each cell is named. A column of -1 is an unknown term."""
    known = columns >= 0
    cells = rows[known].astype(np.int32), columns[known].astype(np.int32)
    return sparse.csr_array((np.ones(known.sum(), np.float32), cells), shape)


def _n_texts_with(counts: Matrix) -> Ints:
    return np.bincount(counts.indices, minlength=counts.shape[1])


def _has_terms(rows: Matrix) -> Any:
    return np.diff(rows.indptr) > 0


def _commonest(frequencies: Ints, most: int) -> Ints:
    """Their positions, in order. Of equally common terms the earlier are kept."""
    ranked = np.argsort(-frequencies, kind="stable")[:most]
    return np.sort(ranked[frequencies[ranked] >= FEWEST_TEXTS])


def _sample(texts: Sequence[str]) -> list[str]:
    drawn = np.random.default_rng(0).permutation(len(texts))[:SAMPLE_TEXTS]
    openings = [texts[row][:OPENING_CHARACTERS] for row in drawn]
    return openings[: np.searchsorted(np.cumsum(_lengths(openings)), SAMPLE_CHARACTERS)]


def _tf_idf(counts: tuple[Matrix, Matrix], idf: Any) -> Matrix:
    """(1 + log count) * idf, in the type of `idf`. Each of the two parts of a row has length 1."""
    parts = []
    for part, part_idf in zip(counts, np.split(idf, [counts[0].shape[1]]), strict=True):
        weights = (1 + np.log(part.data, dtype=idf.dtype)) * part_idf[part.indices]
        rows = np.repeat(np.arange(part.shape[0]), np.diff(part.indptr))
        weights /= np.sqrt(np.bincount(rows, weights**2))[rows]
        parts.append(sparse.csr_array((weights, part.indices, part.indptr), part.shape))
    return sparse.hstack(parts, format="csr")


def _components(rows: Matrix, n_jobs: int | None) -> NDArray[np.float16]:
    """The leading right singular vectors, (terms, columns)."""
    if not rows.nnz:
        return np.zeros((rows.shape[1], 1), np.float16)
    values, vectors = right_vectors(rows, min(N_COLUMNS, *rows.shape), n_jobs)
    return np.ascontiguousarray(vectors[:, : np.sum(values > _NOISE * values[0])], np.float16)
