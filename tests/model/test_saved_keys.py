"""A record that is declared once is saved, checked and sent to R and back."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pytest
from scipy import sparse

from s4vm_formula._model.files import schema
from s4vm_formula._model.files.archive import read_archive, write_archive
from s4vm_formula._r.records import from_r, to_r
from s4vm_formula._r.wire import decode, encode


@dataclass
class Words:
    words: Any
    axes: Any
    rows: Any
    word_order: Any
    center: Any
    shares: Any
    n_seen: Any


@dataclass
class Sentences:
    model: str


ENCODERS = schema.Several(
    schema.OneOf(
        words=schema.Record(
            Words,
            words=schema.Texts("words"),
            axes=schema.Array("words", "axes", dtype=np.float16),
            rows=schema.DenseOrSparse(None, "columns", dtype=np.float32),
            word_order=schema.Positions("words", below="words"),
            center=schema.Maybe(schema.Array("axes")),
            shares=schema.ByName(schema.Scalar(float)),
            count=schema.Scalar(int),
        ).renaming(count="n_seen"),
        sentences=schema.Record(Sentences, model=schema.Scalar(str, ("small", "large"))),
    )
)
THREE_WORDS = Words(
    words=("a", "é", "NA"),
    axes=np.arange(6, dtype=np.float16).reshape(3, 2) / 3,
    rows=sparse.csr_array(np.eye(2, 4, dtype=np.float32) / 3),
    word_order=np.array([2, 0, 1]),
    center=np.array([0.1, 0.2]),
    shares={"a_b": 1.0},
    n_seen=7,
)
ONE_WORD = Words(
    ("a",), np.ones((1, 1), np.float16), np.ones((1, 4), np.float32), np.array([0]), None, {}, 0
)


def through_a_file(value, folder):
    write_archive({"value": ENCODERS.write(value)}, folder / "file")
    return ENCODERS.read(read_archive(folder / "file")["value"], {"columns": 4})


def through_the_wire(value, folder):
    return from_r(ENCODERS, decode(encode(to_r(ENCODERS, value))), {"columns": 4})


@pytest.mark.parametrize("travel", [through_a_file, through_the_wire])
def test_records_come_back_with_their_values_and_types(travel, tmp_path):
    sent = THREE_WORDS, Sentences("small"), ONE_WORD
    for found, expected in zip(travel(sent, tmp_path), sent, strict=True):
        assert type(found) is type(expected)
        for name, value in vars(expected).items():
            back = getattr(found, name)
            assert type(back) is type(value)
            assert getattr(back, "dtype", None) == getattr(value, "dtype", None)
            if sparse.issparse(value):
                back, value = back.toarray(), value.toarray()
            np.testing.assert_equal(back, value)


@pytest.mark.parametrize("travel", [through_a_file, through_the_wire])
@pytest.mark.parametrize(
    "damaged",
    [
        replace(THREE_WORDS, words=("a", "b")),
        replace(THREE_WORDS, words=("a", "b", "a")),
        replace(THREE_WORDS, axes=np.full((3, 2), np.nan)),
        replace(THREE_WORDS, axes=np.ones(3)),
        replace(THREE_WORDS, rows=sparse.csr_array(np.eye(2, 5))),
        replace(THREE_WORDS, word_order=np.array([0, 1, 3])),
        replace(THREE_WORDS, center=np.zeros(3)),
        Sentences("other"),
    ],
)
def test_a_record_that_contradicts_its_table_is_refused(damaged, travel, tmp_path):
    with pytest.raises(ValueError, match="Expected"):
        travel([damaged], tmp_path)
