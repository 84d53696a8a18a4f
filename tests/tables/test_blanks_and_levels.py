"""`na_action="impute"` and `unseen`."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from s4vm_formula import load, s4vm
from s4vm_formula._tables.training import read_training
from s4vm_formula.datasets import hide_labels

DF = pd.DataFrame(
    {
        "y": ["p", "q", "p", "q", None, None],
        "a": [1, None, 2, 4, 8, 16],
        "text": ["v", "u", " ", "v", "u", "u"],
        "kind": pd.Categorical(["l", None, "k", "k", "l", "l"], ["l", "k"]),
        "flag": [True, None, False, True, True, False],
        "whole": list("mnmnmn"),
        "rank": pd.Categorical(list("xyzxyz"), ordered=True),
    }
)


def coded(design, rows, unseen="error"):
    return design.apply(lambda x: x, rows, unseen)[0].tolist()


def test_blanks_become_the_median_of_all_rows_or_a_last_level():
    formula = "y ~ log2(a) + text + kind + flag"
    training = read_training(formula, DF[:5], unlabeled=DF[5:], na_action="impute")
    assert training.design.columns == (
        *("log2(a)", "textu", "textv", "text(missing)"),
        *("kindk", "kind(missing)", "flagTRUE", "flag(missing)"),
    )
    assert training.rows.x[1:3].tolist() == [[2, 1, 0, 0, 0, 1, 0, 1], [1, 0, 0, 1, 1, 0, 0, 0]]
    for row in range(6):
        assert coded(training.design, DF[row : row + 1]) == [training.rows.x[row].tolist()]


def test_a_call_on_truth_values_gets_the_commoner():
    training = read_training("y ~ ifelse(flag, 5, 7)", DF, na_action="impute")
    assert training.rows.x[:, 0].tolist() == [5, 5, 7, 5, 5, 7]


def test_new_blanks_are_filled_where_the_fit_had_none(tmp_path):
    s4vm("y ~ a + whole + rank", DF.fillna({"a": 3}), na_action="impute").save(tmp_path / "m")
    blank = pd.DataFrame({"a": [None], "whole": [None], "rank": [None]})
    assert coded(load(tmp_path / "m")._training.design, blank) == [[3.5, 0, 0, 0, 0]]


def test_arrays_are_filled_too(tmp_path):
    s4vm(DF[["a"]].to_numpy(), DF["y"], na_action="impute").save(tmp_path / "m")
    model = load(tmp_path / "m")
    expected = model.decision_function([[4.0]])
    for blank in [[np.nan]], sparse.csr_array([[np.nan]]):
        pd.testing.assert_frame_equal(model.decision_function(blank), expected)


def test_spacer_rows_are_not_filled():
    spaced = DF.reindex([0, 1, -1, 2, 3, 4, 5])
    clean, found = (
        read_training("y ~ scale(a) + whole", rows, na_action="impute") for rows in (DF, spaced)
    )
    assert (found.design, found.rows.x.tolist()) == (clean.design, clean.rows.x.tolist())


def test_what_cannot_be_filled_is_refused():
    with pytest.raises(ValueError, match="'a' has no value to fill"):
        s4vm("y ~ a + whole", DF.assign(a=np.nan), na_action="impute")
    with pytest.raises(ValueError, match="needs dense rows"):
        s4vm(sparse.eye_array(6), DF["y"], na_action="impute")


def test_only_a_lost_label_is_warned_of():
    with pytest.warns(UserWarning, match="1 labeled row: a value of 'a'.*na_action=\"impute\""):
        read_training("y ~ a", DF)
    assert len(read_training("y ~ a", DF.assign(a=[1, 2, 3, 4, None, 6], b=1)).rows.x) == 5


@pytest.mark.parametrize(("name", "least"), [("Soybean", 0.6), ("HouseVotes84", 0.85)])
def test_real_tables_with_blanks_get_a_prediction_for_every_row(mlbench, name, least):
    table = mlbench(name)
    few = hide_labels(table, "Class", len(table) // 10, random_state=0)
    model = s4vm("Class ~ .", few, na_action="impute", n_starts=5, random_state=0)
    for labels in model.predict(few), few["Class"].fillna(model.transduction):
        assert labels.notna().all()
        assert (labels == table["Class"]).mean() > least


def test_an_unseen_level_sets_none_of_its_factors_columns():
    design = read_training("y ~ whole + rank", DF).design
    new = pd.DataFrame({"whole": ["new", "n"], "rank": ["y", "new"]})
    expected = [[0, 0, 0, -np.sqrt(2 / 3)], [0, 1, 0, 0]]
    np.testing.assert_allclose(coded(design, new, "ignore"), expected)


@pytest.mark.parametrize("method", ["predict", "decision_function", "predict_proba"])
def test_an_unseen_level_costs_at_most_its_own_row(method):
    answer = getattr(s4vm("y ~ whole", DF[:4], probability=True, random_state=0), method)
    new = pd.DataFrame({"whole": ["m", "new", None, "n"]})
    with pytest.raises(ValueError, match=r"level 'new'.*`unseen` to 'ignore'"):
        answer(new)
    with pytest.raises(ValueError, match="`unseen` must be"):
        answer(new, unseen="drop")
    for unseen, answered in ("missing", [0, 3]), ("ignore", [0, 1, 3]):
        found = answer(new, unseen=unseen).dropna()
        assert found.index.tolist() == answered
        assert found.loc[[0, 3]].to_numpy().tolist() == answer(new.loc[[0, 3]]).to_numpy().tolist()
