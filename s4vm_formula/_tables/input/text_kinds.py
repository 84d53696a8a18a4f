"""What a column of text is: categories, prose, vectors that were written out, or IDs.

The thresholds are rules of thumb. None was tuned on data.
"""

import re
from collections import Counter
from typing import Literal, TypeAlias

import numpy as np

from ..._base.arrays import spaced
from .columns import Column, level_name

TextKind: TypeAlias = Literal["categories", "prose", "vectors", "IDs"]

MAX_TEXT_LEVELS = 100  # more are categories only if they repeat
NEARLY_ALL = 0.8
_FEWEST_IDS = 10
_ROWS_OF_A_CATEGORY = 5  # on average
_WORDS_OF_A_TITLE = 2.5  # on average; people and places have names of two
_WORDS_OF_A_SENTENCE = 7
_SAMPLED_TEXTS, _SAMPLED_CHARACTERS = 500, 300

# Some scripts put no space between words. About so many of their characters make one.
_HAN_AND_KANA = "\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff\uff66-\uff9f\U00020000-\U0003134f"
_THAI_AND_KIN = "\u0e00-\u0fff\u1000-\u109f\u1780-\u17ff"  # Lao, Tibetan, Burmese and Khmer
_TOKEN = re.compile(
    rf"[{_HAN_AND_KANA}]{{1,2}}|[{_THAI_AND_KIN}]{{1,5}}"
    rf"|[^\s,;|\u3000-\u303f\uff0c{_HAN_AND_KANA}{_THAI_AND_KIN}]+"
)
# A token with a digit is a code, and one with any of the signs is an address or a path.
_WORD = re.compile(r"\W*([^\W\d_][^\d@/\\_=]*?)[.:!?\"')\]]*")
_IN_A_DATE = re.compile(
    r"(mon|tues?|wed(nes)?|thu(rs)?|fri|sat(ur)?|sun)(day)?|jan(uary)?|feb(ruary)?|mar(ch)?|apr(il)?"
    r"|may|june?|july?|aug(ust)?|sept?(ember)?|oct(ober)?|nov(ember)?|dec(ember)?|[ap]m|utc|gmt",
    re.IGNORECASE,
)
_DECIMAL = r"[-+]?(?:\d+(?:\.\d*)?|\.\d+|nan)(?:e[-+]?\d+)?"
_REAL = rf"(?:{_DECIMAL}|np\.\w+\({_DECIMAL}\))"
_NUMBER_IN_VECTOR = re.compile(_REAL, re.IGNORECASE)
_SEPARATOR = r"[\s,;|]+(?:\.\.\.[\s,]+)?"  # NumPy leaves out the middle of a long array
# As Python, NumPy, torch, R and databases write one. Only its opening is read.
_VECTOR = re.compile(
    rf"(?:(?:array|tensor|c|list)?[\[({{]+\s*{_REAL}{_SEPARATOR}{_REAL}"
    rf"|(?=-?\d*\.)(?:{_REAL}{_SEPARATOR}){{2}}{_REAL})(?:[\s,;|\])}}]|\Z)",
    re.IGNORECASE,
)


def kind_of_text(column: Column) -> TextKind:
    """For a column whose `kind` is "text". A few different texts are categories, however long."""
    if not has_many_texts(column):
        return "categories"
    if has_vectors(column):
        return "vectors"
    texts = _sample(column)
    if repeats(column):
        return "prose" if _are_phrases(texts, _WORDS_OF_A_SENTENCE) else "categories"
    return "prose" if _are_phrases(texts, _WORDS_OF_A_TITLE) else "IDs"


def is_prose(column: Column) -> bool:
    """Whether a column of any kind is one to read by its words, as `text()` does."""
    return column.kind == "text" and kind_of_text(column) == "prose"


def has_many_texts(column: Column) -> bool:
    """Whether there are over 100 different texts, or nearly every row has another."""
    n_texts = len(column.levels)
    n_filled = (~column.missing).sum()
    return bool(n_texts > MAX_TEXT_LEVELS or n_texts >= max(_FEWEST_IDS, NEARLY_ALL * n_filled))


def has_vectors(column: Column, n_numbers: int = 2) -> bool:
    """Whether nearly all of the different texts are vectors of at least `n_numbers`."""
    are_vectors = [
        bool(_VECTOR.match(text)) and len(_NUMBER_IN_VECTOR.findall(text)) >= n_numbers
        for text in _sample(column)
    ]
    return bool(np.mean(are_vectors) >= NEARLY_ALL)


def has_phrases(column: Column, n_words: float) -> bool:
    """Whether the different texts are made of words, on average at least `n_words`."""
    return _are_phrases(_sample(column), n_words)


def _sample(column: Column) -> list[str]:
    chosen = spaced(len(column.levels), _SAMPLED_TEXTS)
    return [level_name(column.levels[at]).strip()[:_SAMPLED_CHARACTERS] for at in chosen]


def repeats(column: Column) -> bool:
    """Whether texts come in several rows each. One stock answer beside unique texts does not."""
    counts = column.counts
    return bool(counts.mean() >= _ROWS_OF_A_CATEGORY and (counts == 1).mean() <= 2 / 3)


def _are_phrases(texts: list[str], n_words: float) -> bool:
    tokens = [_TOKEN.findall(text) for text in texts]
    phrases = [_words_among(found) for found in tokens]
    words = [word for phrase in phrases for word in phrase]
    if not words:
        return False
    # Names have capitals, so text in lower case needs less length to be told from them.
    is_lower_case = np.mean([word[0].islower() for word in words]) > 0.4
    is_long = len(words) / len(texts) >= n_words - 0.7 * is_lower_case
    is_mostly_words = len(words) >= 0.4 * sum(map(len, tokens))
    # In "order number 17", only the number varies.
    words_vary = len(set(phrases)) >= min(_FEWEST_IDS, len(texts) / 2)
    # Random letters never come again.
    uses = Counter(word for phrase in phrases for word in set(map(str.casefold, phrase)))
    words_recur = sum(n for n in uses.values() if n > 1) >= 0.1 * uses.total()
    return bool(is_long and is_mostly_words and words_vary and words_recur)


def _words_among(tokens: list[str]) -> tuple[str, ...]:
    words = (match[1] for match in map(_WORD.fullmatch, tokens) if match)
    return tuple(word for word in words if not _IN_A_DATE.fullmatch(word))
