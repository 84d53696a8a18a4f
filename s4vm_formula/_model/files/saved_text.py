"""What a `text()` term learned. These tables also take it to R and back."""

import numpy as np

from ..._base.arrays import Matrix
from ..._fitting.text_tuning.network import WeightChanges
from ..._fitting.text_tuning.tuned_text import TunedText
from ..._tables.text.alphabet import Alphabet
from ..._tables.text.encoder import TextEncoder
from ..._tables.text.sentences import MAX_SENTENCE_COLUMNS, SentenceModel
from ..._tables.text.words import LONGEST_WORD, MAX_TERMS, Vocabulary, WordEncoder
from .checks import expect
from .schema import Array, ByName, Bytes, Converted, Maybe, Positions, Record, Scalar, Texts

# These bound the work that a text can cause. Unicode spells no character with more than 18 others,
# or with more than 6 in one word.
_LONGEST_ENTRY, _LONGEST_IN_ONE_WORD = 24, 8
_LARGEST_COORDINATE = 2  # of a row of length 1, or of the words' two such rows side by side
_LARGEST_IN_HEAD = 1e6


def _read_alphabet(entries: dict[str, str]) -> Alphabet:
    expect(all(len(entry) <= _LONGEST_ENTRY for entry in entries.values()), "an alphabet")
    words = " ".join(entries.values()).split()
    expect(all(len(word) <= _LONGEST_IN_ONE_WORD for word in words), "an alphabet")
    return Alphabet((ord(character), entry) for character, entry in entries.items())


def _check_vocabulary(vocabulary: Vocabulary) -> None:
    expect(len(vocabulary) <= MAX_TERMS, f"a vocabulary of at most {MAX_TERMS:,} terms")
    expect(all(len(word) <= LONGEST_WORD for word in vocabulary.words), "short words")
    expect(len(np.unique(vocabulary.pairs, axis=0)) == len(vocabulary.pairs), "distinct pairs")


def _check_words(encoder: WordEncoder) -> None:
    expect(len(encoder.idf) == len(encoder.vocabulary), "a weight for each term")
    expect((encoder.idf > 0).all() and encoder.width, "positive weights, and a column")
    expect_coordinates(encoder.center)


def _check_encoder(encoder: TextEncoder) -> None:
    probe = None if encoder.model is None else encoder.model.probe
    expect(encoder.n_sentence_columns == (0 if probe is None else len(probe)), "a sentence model")
    expect((probe is None) == (encoder.sentence_center is None), "a sentence model")
    expect(probe is None or 0 < len(probe) <= MAX_SENTENCE_COLUMNS, "a sentence model's vector")
    if encoder.sentence_center is not None:
        expect_coordinates(encoder.sentence_center)
    is_tuned_alike = not encoder.tuned or len(encoder.tuned.center) == encoder.n_sentence_columns
    expect(is_tuned_alike, "a tuning of its sentence model")


def _check_changes(changes: WeightChanges) -> None:
    expect(sum(changes.sizes.tolist()) == len(changes.multiples), "a change for each weight")


def _check_tuned(tuned: TunedText) -> None:
    expect(0 < tuned.weight <= 1, "a weight of at most 1")
    expect(len(tuned.head) == len(tuned.center) + 1 and tuned.width, "a head with an intercept")
    expect_coordinates(tuned.center)
    heads = np.vstack([tuned.head, tuned.frozen_head, tuned.left_out])
    expect(abs(heads).max() <= _LARGEST_IN_HEAD, "scores of a usual size")


def expect_coordinates(cells: Matrix) -> None:
    largest = max(cells.max(), -cells.min()) if cells.size else 0
    expect(largest <= _LARGEST_COORDINATE, "the coordinates of a text")


_VOCABULARY = Record(
    Vocabulary,
    alphabet=Converted(
        ByName(Scalar(str)),
        lambda alphabet: {chr(code_point): entry for code_point, entry in alphabet.items()},
        _read_alphabet,
    ),
    words=Texts("words"),
    pairs=Positions(None, 2, below="words"),
    runs=Texts(),
).checked_by(_check_vocabulary)

WORD_ENCODER = Record(
    WordEncoder,
    vocabulary=_VOCABULARY,
    idf=Array("terms", dtype=np.float32),
    components=Array("terms", "word columns", dtype=np.float16),
    center=Array("word columns"),
).checked_by(_check_words)

# All texts of a model share one, which their reader is given. A function has no name.
SENTENCE_MODEL = Maybe(
    Record(
        SentenceModel,
        name=Maybe(Scalar(str)),
        probe=Array(None, dtype=np.float32),
        long_probe=Maybe(Array(None, dtype=np.float32)),
    )
)

TUNED_TEXT = Record(
    TunedText,
    weight=Scalar(float),
    center=Array("vector"),
    changes=Record(
        WeightChanges,
        sizes=Positions("tensors"),
        units=Array("tensors"),
        multiples=Bytes(),
        probe=Array("vector", dtype=np.float32),
    ).checked_by(_check_changes),
    head=Array("head", "codes"),
    frozen_head=Array("head", "codes"),
    labeled=Texts("labeled texts"),
    left_out=Array("labeled texts", "codes"),
).checked_by(_check_tuned)

TEXT_ENCODER = (
    Record(
        TextEncoder, words=WORD_ENCODER, sentence_center=Maybe(Array(None)), tuned=Maybe(TUNED_TEXT)
    )
    .given("model")
    .checked_by(_check_encoder)
)
