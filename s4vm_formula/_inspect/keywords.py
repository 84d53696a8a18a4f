"""The words that mark each class."""

import re
import unicodedata
from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy import sparse

from .._base.arrays import Floats, Ints, Matrix, dense
from .._base.messages import require
from .._base.options import is_count
from .._base.variables import Variable, of_kind
from .._fitting.fit import Fit
from .._tables.text.alphabet import RUN_LENGTHS, is_ideograph
from .._tables.text.words import Vocabulary, WordEncoder
from .._tables.training import Training

_SIGMA_AT_END = re.compile("(?<=.)\N{GREEK SMALL LETTER SIGMA}$")
_SCRIPTS_WITHOUT_SPACES = "THAI", "LAO", "KHMER", "MYANMAR", "HIRAGANA", "KATAKANA"
# They tell a reader nothing, however well they go with a class: English glue, and parts of links.
_FILLERS = {
    *("an", "the", "am", "is", "are", "was", "were", "be", "been", "has", "have", "had", "it"),
    *("its", "this", "that", "and", "or", "of", "to", "in", "on", "at", "by", "for", "with", "as"),
    *("ll", "re", "ve", "http", "https", "www", "com"),
}


def keywords(training: Training, fit: Fit, n: int) -> pd.DataFrame:
    classes, levels = training.rows.y.copy(), list(training.response.levels)
    classes[np.isnan(classes)] = fit.transduction
    encoders = [encoder.words for encoder in training.design.texts.values()]
    texts = of_kind(training.rows.variables, "text")
    contrasts = against_the_rest(training.rows.x, classes.astype(np.intp), len(levels))
    found = find_keywords(contrasts, texts, encoders, n)
    columns = [pd.Series(words, dtype=object) for words in found]  # a class may have fewer than n
    table = pd.concat(columns, axis=1).set_axis(pd.Index(levels), axis=1)
    table = table.where(table.notna(), None)
    return table.set_axis(pd.RangeIndex(1, len(table) + 1, name="rank"))


def find_keywords(
    contrasts: Floats, texts: Sequence[Variable], encoders: Sequence[WordEncoder], n: int
) -> list[list[str]]:
    """Up to `n` words for each class, best first. R calls this too.

    A word's score is its mean TF-IDF weight in the class's rows, less that in all other rows. The
    texts themselves are not kept, so the weights are those that the SVD's coordinates imply.

    Args:
        contrasts: `against_the_rest` of the unscaled design matrix, (classes, columns).
        texts: Where each text is in that matrix, in the order of its `encoders`.
    """
    require(is_count(n, 1), "n", "a whole number of at least 1", n)
    if not encoders:
        raise ValueError("`keywords` needs a model with a text, as in y ~ text(body).")
    words: list[str] = []
    scores = []
    for text, encoder in zip(texts, encoders, strict=True):
        shown = _shown_terms(encoder.vocabulary)
        columns = contrasts[:, text.start : text.start + encoder.width]
        scores.append(columns @ encoder.components[list(shown)].T.astype(float))
        words += shown.values()
    return [_best(words, row, n) for row in np.hstack(scores)]


def against_the_rest(x: Matrix, classes: Ints, n_classes: int) -> Floats:
    """(classes, columns): the mean of a class's rows, less that of the others; 0 with no row."""
    cells = classes, np.arange(len(classes))
    sums = dense(sparse.csr_array((np.ones(len(classes)), cells), (n_classes, len(classes))) @ x)
    sizes = np.bincount(classes, minlength=n_classes)[:, None]
    with np.errstate(over="ignore", invalid="ignore"):  # only a text's columns are read
        rest = (sums.sum(axis=0) - sums) / np.maximum(len(classes) - sizes, 1)
        return np.asarray((sums / np.maximum(sizes, 1) - rest) * (sizes > 0))


def _shown_terms(vocabulary: Vocabulary) -> dict[int, str]:
    """By position: words and emoji. A script without spaces has only pieces of words to show."""
    words = vocabulary.words
    shown = {i: _as_written(word) for i, word in enumerate(words) if _is_word(word)}
    for i, (first, second) in enumerate(vocabulary.pairs.tolist(), len(words)):
        if all(map(is_ideograph, pair := words[first] + words[second])):
            shown[i] = pair
    for i, run in enumerate(vocabulary.runs, vocabulary.n_words_and_pairs):
        if len(run) == max(RUN_LENGTHS) and all(map(_is_written_without_spaces, run)):
            shown[i] = _as_written(run)
    return shown


def _is_word(word: str) -> bool:
    if word in _FILLERS or (len(word) == 1 and word.isascii()):
        return False
    return any(c.isalnum() or unicodedata.category(c) == "So" for c in word)


def _is_written_without_spaces(character: str) -> bool:
    return unicodedata.name(character, "").startswith(_SCRIPTS_WITHOUT_SPACES)


def _as_written(word: str) -> str:
    composed = unicodedata.normalize("NFC", word)
    return _SIGMA_AT_END.sub("\N{GREEK SMALL LETTER FINAL SIGMA}", composed)


def _best(words: list[str], scores: Floats, n: int) -> list[str]:
    ranked = np.argsort(-scores, kind="stable")
    return list(dict.fromkeys(words[i] for i in ranked[scores[ranked] > 0]))[:n]
