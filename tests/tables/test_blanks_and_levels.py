"""Blanks among the predictors, and levels that a fit has not seen."""

import numpy as np
import pandas as pd
import pytest
from model_cases import iris, keep_labels
from scipy import sparse
from sklearn.linear_model import Ridge, RidgeClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from s4vm_formula import first_labels, load, s4vm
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


def survey(n=400, seed=0):
    """Four classes that `a` and `b` tell apart in part, and a `queue` that is mostly the class."""
    random = np.random.default_rng(seed)
    codes = random.choice(4, n, p=[0.1, 0.2, 0.3, 0.4])
    queue = np.where(random.random(n) < 0.85, codes, random.integers(4, size=n))
    return pd.DataFrame(
        {
            "y": np.array(list("pqrs"), dtype=object)[codes],
            "a": random.normal(codes % 2, 0.6),
            "b": random.normal(codes // 2, 0.6),
            "shop": random.choice(["east", "west"], n),
            "queue": np.array(list("klmn"), dtype=object)[queue],
        }
    )


def few_labels(table, n=50):
    return table.assign(y=table["y"].where(table.index < n))


def accuracy(labels, table):
    return (labels == table["y"][labels.index]).mean()


def test_with_unlabeled_rows_every_row_gets_a_label():
    table = survey()
    table.loc[::7, "a"], table.loc[::9, "queue"] = np.nan, None
    model = s4vm("y ~ .", few_labels(table))
    assert model.transduction.notna().all()
    assert model.predict(table).notna().all()
    assert len(model.fitted) == 50
    assert len(first_labels("y ~ .", table[:20], n=20)) == 20


def test_with_no_unlabeled_row_blanks_are_left_out():
    table = survey(60)
    table.loc[::7, "a"] = np.nan
    with pytest.warns(UserWarning, match="Left out 9 labeled rows"):
        model = s4vm("y ~ .", table)
    assert model.decision_values.equals(s4vm("y ~ .", table.dropna()).decision_values)


def test_the_formula_sees_the_blanks(tmp_path):
    table = survey().assign(y=lambda rows: np.where(rows.index % 2, "withheld", "told"))
    table.loc[1::2, "a"] = np.nan
    s4vm("y ~ is.na(a) + b", few_labels(table), na_action="impute").save(tmp_path / "m")
    model = load(tmp_path / "m")
    assert accuracy(model.transduction, table) > 0.98
    assert accuracy(model.predict(table), table) > 0.98


@pytest.mark.parametrize("cell", [None, "new"])
def test_a_blank_or_unseen_level_costs_no_more_than_its_column(cell, tmp_path):
    few, new = few_labels(survey()), survey(seed=1).assign(queue=cell)
    s4vm("y ~ .", few, na_action="impute").save(tmp_path / "m")
    found = accuracy(load(tmp_path / "m").predict(new, unseen="ignore"), new)
    assert found > accuracy(s4vm("y ~ . - queue", few).predict(new), new) - 0.03


def test_so_does_a_level_that_only_unlabeled_rows_lack():
    table = survey()
    table.loc[250:, "queue"] = None
    found, without = (
        accuracy(s4vm(formula, few_labels(table), na_action="impute").transduction.loc[250:], table)
        for formula in ("y ~ .", "y ~ . - queue")
    )
    assert found > without - 0.03


@pytest.mark.parametrize("formula", ["y ~ a + b + score", "y ~ a + b + shop + I(score / 2)"])
def test_so_does_a_number_that_only_labeled_rows_have(formula, tmp_path):
    table = survey().assign(y=lambda rows: np.where(rows["a"] + rows["b"] > 1.2, "p", "q"))
    table["score"] = (8.0 * (table["y"] == "p") + table["a"]).where(table.index < 50)
    s4vm(formula, few_labels(table), na_action="impute").save(tmp_path / "m")
    model, without = load(tmp_path / "m"), s4vm("y ~ a + b", few_labels(table))
    for labels in model.transduction, model.predict(table[50:]):
        assert accuracy(labels, table) > accuracy(without.transduction, table) - 0.08


def test_blanks_that_go_with_a_class_still_tell_it():
    table = survey().assign(y=lambda rows: np.where(rows.index % 2, "smokes", "does not"))
    table.loc[::2, "queue"] = None
    assert accuracy(s4vm("y ~ .", few_labels(table)).transduction, table) > 0.98


def test_a_guess_is_that_of_a_ridge_regression_on_the_other_predictors():
    table, new = survey(), survey(seed=1)
    design = read_training("y ~ queue + a + b", table).design
    found = np.argmax(np.array(coded(design, new.assign(queue="new"), "ignore"))[:, :4], axis=1)
    ridge = make_pipeline(StandardScaler(), RidgeClassifier(alpha=3))
    expected = ridge.fit(table[["a", "b"]], table["queue"]).predict(new[["a", "b"]])
    assert np.array(list("klmn"))[found].tolist() == expected.tolist()


def test_so_is_the_guess_of_a_number():
    table, new = survey(), survey(seed=1).assign(a=np.nan)
    found = np.array(coded(read_training("y ~ a + b", few_labels(table)).design, new))[:, 0]
    ridge = make_pipeline(StandardScaler(), Ridge(alpha=3)).fit(table[["b"]], table["a"])
    np.testing.assert_allclose(found, ridge.predict(new[["b"]]))


def test_in_a_few_rows_blanks_become_the_median_or_a_known_level():
    formula = "y ~ log2(a) + text + kind + flag"
    training = read_training(formula, DF[:5], unlabeled=DF[5:])
    assert training.design.columns == ("log2(a)", "textu", "textv", "kindk", "flagTRUE")
    assert training.rows.x[:, 0].tolist() == [0, 2, 1, 2, 3, 4]
    assert training.rows.x[:, 1:3].sum(axis=1).tolist() == [1] * 6
    for row in range(6):
        assert coded(training.design, DF[row : row + 1]) == [training.rows.x[row].tolist()]


def test_a_call_on_truth_values_gets_the_commoner():
    training = read_training("y ~ ifelse(flag, 5, 7)", DF, na_action="impute")
    assert training.rows.x[:, 0].tolist() == [5, 5, 7, 5, 5, 7]


def test_new_blanks_are_filled_where_the_fit_had_none(tmp_path):
    table = DF.fillna({"a": 3}).assign(whole=list("mmnmmm"))
    s4vm("y ~ a + whole", table).save(tmp_path / "m")
    model, blank = load(tmp_path / "m"), pd.DataFrame({"a": [None], "whole": [None]})
    expected = model.decision_function(pd.DataFrame({"a": [3.5], "whole": ["m"]}))
    assert model.decision_function(blank).equals(expected)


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


def test_a_sparse_matrix_is_filled_too():
    x = np.array([[1, 0], [np.nan, 0], [2, np.nan], [4, 0], [8, 3], [16, 0]])
    found = read_training(sparse.csr_array(x), DF["y"]).rows.x.toarray()
    assert found.tolist() == np.where(np.isnan(x), [4, 0], x).tolist()


@pytest.mark.parametrize("n_rows", [10_000, 10_001])
def test_a_long_column_is_filled_with_its_median(n_rows):
    x = np.c_[np.r_[np.nan, 1:n_rows]]
    assert read_training(x, ["p", "q", *[None] * (n_rows - 2)]).rows.x[0] == np.nanmedian(x)


def test_an_empty_column_is_refused():
    with pytest.raises(ValueError, match="'a' has no values"):
        s4vm("y ~ a + whole", DF.assign(a=np.nan))


def test_only_a_lost_label_is_warned_of():
    with pytest.warns(UserWarning, match="1 labeled row: a value of 'a'.*na_action=\"impute\""):
        read_training("y ~ a", DF, na_action="omit")
    table = DF.assign(a=[1, 2, 3, 4, None, 6])
    assert len(read_training("y ~ a", table, na_action="omit").rows.x) == 5


@pytest.mark.parametrize(("name", "least"), [("Soybean", 0.6), ("HouseVotes84", 0.85)])
def test_real_tables_with_blanks_get_a_prediction_for_every_row(mlbench, name, least):
    table = mlbench(name)
    few = hide_labels(table, "Class", len(table) // 10, random_state=0)
    model = s4vm("Class ~ .", few, n_starts=5, random_state=0)
    for labels in model.predict(few), few["Class"].fillna(model.transduction):
        assert labels.notna().all()
        assert (labels == table["Class"]).mean() > least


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


@pytest.mark.filterwarnings("ignore:Far from all the others, 1 unlabeled row")
def test_a_code_for_missing_does_not_spoil_the_fill_of_a_blank():
    table = keep_labels(iris(), range(1, 150, 10))
    table.loc[[20, 40], "sw"] = np.nan, 9999
    assert s4vm("kind ~ .", table).label_table().loc[20, "probability"] > 0.6
