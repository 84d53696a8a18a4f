"""Responses that are probably not what the caller meant."""

import numpy as np
import pytest

from s4vm_formula._tables.training import read_training

AGES = [*range(20, 39), *range(20, 39), 20, 21]


def read(y, **arguments):
    return read_training(np.arange(len(y)), y, **arguments)


@pytest.mark.parametrize(
    ("y", "message"),
    [
        (AGES, "19 classes, most with one or two rows"),
        ([*AGES, None], "19 classes, most with one or two rows"),
        (["cat", "dog", "cat", "dog", "Total"], "one row labeled 'Total'"),
        (["cat", "dog", -1], "label -1 in 1 row"),
        (["cat", "dog", "-1", "-1"], "label -1 in 2 rows"),
        (["cat", "dog", *["-1"] * 20], "label -1 in 20 rows"),
        ([0, 1, -1, -1], "label -1 in 2 rows"),
        *[
            (["setosa", "setosa", "other", slip], f"'{slip}' in 1 row.* if 'setosa' is meant")
            for slip in ("setsoa", "setos", "ssetosa", "Setisa")
        ],
        (["not spam", "not spam", "yes", "not sapm"], "if 'not spam' is meant"),
    ],
)
def test_doubtful_classes_are_kept_with_a_warning(y, message):
    with pytest.warns(UserWarning, match=message):
        assert len(read(y).response.levels) == len(set(y) - {None})


@pytest.mark.parametrize(
    "y",
    [[-1, -1, 1], [-1, 0, 0, 1], [1, 2, 3, 5, 6, 7, None], ["total", "total", "partial"]]
    + [
        [rare, *[common] * 9]
        for common, rare in [
            *[
                ("A1", "A2"),
                ("cat", "car"),
                ("class10", "class11"),
                ("typeA", "typeB"),
                ("AB", "BA"),
            ],
            *[("stage II", "stage III"), ("male", "female"), ("grade A", "grade A+")],
        ]
    ],
)
def test_ordinary_classes_pass_quietly(y):
    assert read(y).type == "C-classification"


@pytest.mark.parametrize("type", ["eps-regression", "C-classification"])
def test_a_given_type_settles_the_doubt(type):
    assert read(AGES, type=type).type == type


def test_one_classification_says_that_unlabeled_rows_count_as_members():
    with pytest.warns(UserWarning, match="counts the 2 unlabeled rows as members"):
        read(["yes", None, None], type="one-classification")
    with pytest.warns(UserWarning, match="counts the 1 unlabeled row as members"):
        read_training([[1], [2]], unlabeled=[[3]])
    assert len(read(["yes", "yes"], type="one-classification").rows.x) == 2
