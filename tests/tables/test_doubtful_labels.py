"""Responses as people leave them: each is read in the one sensible way, or refused."""

import numpy as np
import pandas as pd
import pytest

from s4vm_formula import S4VMClassifier, s4vm, tune

AGES = [*range(20, 39), *range(20, 39), 20, 21]
N = 60
SIDE = np.arange(N) % 3
X = pd.DataFrame(np.random.default_rng(0).normal(size=(N, 2)) + 9 * SIDE[:, None], columns=[*"ab"])
TOPICS = np.array(["billing", "refund", "tax"], dtype=object)[SIDE]
IS_LABELED = np.arange(N) < 18


def fit_to(y, **arguments):
    return s4vm(np.arange(len(y)), y, n_starts=2, **arguments)


def by_formula(y):
    return s4vm("y ~ .", X.assign(y=y), n_starts=2).predict(X).tolist()


def by_arrays(y):
    return s4vm(X, y, n_starts=2).predict(X).tolist()


def by_estimator(y):
    return S4VMClassifier(n_starts=2).fit(X, y).predict(X).tolist()


every_entry = pytest.mark.parametrize("labels_from", [by_formula, by_arrays, by_estimator])


def partly(labels, others=None):
    return np.where(IS_LABELED, labels, others)


@every_entry
def test_spellings_are_one_class_in_the_commonest(labels_from):
    y = partly(TOPICS)
    y[:7] = ["Billing", "REFUND", " tax", "billing.", "**refund**", "Tax", "billing\u200b"]
    assert labels_from(y) == TOPICS.tolist()


def test_other_rows_may_spell_a_class_in_any_way():
    shouted = partly([topic.upper() for topic in TOPICS], "not sure")
    arguments = {"ranges": {"cost": [1]}, "validation_x": X.assign(y=shouted)}
    found = tune(s4vm, "y ~ .", data=X.assign(y=TOPICS), **arguments)
    assert found.best_performance == 0
    assert S4VMClassifier().fit(X, TOPICS).score(X, shouted) == 1


def test_a_categorical_says_what_the_classes_are():
    y = ["tax", "Tax", "?"] * 3
    with pytest.warns(UserWarning, match="differ only by case|is a factor"):
        assert set(fit_to(pd.Categorical(y)).levels) == set(y)
    assert "unknown" in fit_to(pd.Categorical([*"ppqq", "unknown", None])).levels


@every_entry
@pytest.mark.parametrize("word", ["not sure", "?", "[]", "n/a", "nan", "Can\u2019t tell."])
def test_a_label_that_gives_no_answer_is_unlabeled(labels_from, word):
    assert labels_from(partly(TOPICS, word)) == TOPICS.tolist()


def test_numbers_beside_such_labels_stay_numbers():
    assert by_formula(partly(SIDE.astype(float).astype(str), "?")) == SIDE.tolist()


def test_the_summary_says_how_labels_were_read():
    summary = " ".join(str(fit_to(["p", "p", "P", "q", "q", "?", "?"]).summary()).split())
    assert "'?' marks 2 rows as unlabeled" in summary
    assert "'P' is read as another spelling" in summary


@every_entry
@pytest.mark.parametrize("word", ["unknown", "None"])
def test_a_word_that_may_be_a_class_is_refused(labels_from, word):
    with pytest.raises(ValueError, match=f"'{word}' in 42 rows.*`unlabeled_label`"):
        labels_from(partly(TOPICS, word))


def test_a_marker_is_found_in_any_spelling():
    assert len(fit_to([*"ppqq", "Unknown", "unknown"], unlabeled_label="unknown").transduction) == 2


@every_entry
def test_na_is_a_class_beside_regions_and_real_blanks(labels_from):
    regions = np.array(["NA", "EU", "APAC"], dtype=object)[SIDE]
    assert labels_from(partly(regions)) == regions.tolist()
    assert labels_from(partly(TOPICS, "NA")) == TOPICS.tolist()


CODES = [*range(1, 31)] * 2


@pytest.mark.parametrize(
    ("y", "message"),
    [
        (AGES, "19 different whole numbers.*type="),
        ([*AGES, None], "19 different whole numbers.*type="),
        ([*CODES, None], "whole numbers beside 1 unlabeled row.*type="),
        ([*(100 + 7 * n for n in CODES), *[None] * 60], "beside 60 unlabeled rows.*type="),
        ([*range(1, 8), *[-1] * 8], "-1 in 8 rows.*`unlabeled_label`.*If it is a class"),
        ([*CODES, *[-1] * 61], "-1 in 61 rows.*`unlabeled_label`"),
        ([0, 1, -1, -1, -1], "-1 in 3 rows.*category"),
        (["cat", "dog", -1], "-1 in 1 row"),
        (["cat", "dog", "cat", "dog", "Total"], "one row labeled 'Total'"),
        (["AA", "Aa", "aa"] * 2, "differ only by case"),
        (["pass", "fail", "skip", None], "'skip' in 1 row"),
        (["NA", "EU", "APAC"], "'NA' in 1 row"),
        (["cat", "dog", "NA", None], "'NA' in 1 row"),
        (['["a","b"]', '["b","a"]', "c"], "hold the same items"),
        *[
            (["setosa", "setosa", "other", slip], f"'{slip}' in 1 row.* if 'setosa' is meant")
            for slip in ("setsoa", "setos", "ssetosa")
        ],
    ],
)
def test_labels_with_two_readings_are_refused(y, message):
    with pytest.raises(ValueError, match=message):
        fit_to(y)


@pytest.mark.parametrize(
    ("y", "message"),
    [
        ([0, 1, -1, -1], "label -1 in 2 rows"),
        (pd.Categorical([0, 1, -1, -1, -1]), "label -1 in 3 rows"),
        (["Iran", "Iran", "Iraq"], "if 'Iran' is meant"),
        ([*"ppqq", "unknown"], "every row has a label"),
    ],
)
def test_likely_classes_are_kept_with_a_warning(y, message):
    with pytest.warns(UserWarning, match=message):
        assert set(fit_to(y).levels) == set(y)


@pytest.mark.parametrize(
    "y",
    [[-1, -1, 1], [-1, 0, 0, 1], [1, 2, 3, 5, 6, 7, None], ["total", "total", "partial"]]
    + [["none", "mild", None], ["+", "-", None], ["*", "**"], ["C", "C++", "C#"]]
    + [
        [rare, *[common] * 9]
        for common, rare in [
            *[("A1", "A2"), ("cat", "car"), ("class10", "class11"), ("typeA", "typeB")],
            *[("AB", "BA"), ("stage II", "stage III"), ("male", "female"), ("grade A", "grade A+")],
        ]
    ],
)
def test_ordinary_classes_pass_quietly(y):
    assert set(fit_to(y).levels) == set(y) - {None}


@pytest.mark.parametrize("y", [[*range(40, 100), None], [*range(900, 9000, 300), *[None] * 40]])
def test_a_whole_quantity_with_blanks_is_a_regression(y):
    with pytest.warns(UserWarning, match="fitted to the labeled rows alone"):
        assert fit_to(y).type == "eps-regression"


def test_a_given_type_settles_the_doubt():
    assert fit_to(AGES, type="eps-regression").type == "eps-regression"
    assert len(fit_to(AGES, type="C-classification").levels) == 19
    assert len(fit_to([*CODES, None], type="C-classification").levels) == 30


@pytest.mark.parametrize("dtype", [bool, int])
def test_a_sum_of_tags_is_refused(dtype):
    frame = X.assign(urgent=(SIDE > 0).astype(dtype), paid=(SIDE > 1).astype(dtype))
    with pytest.raises(ValueError, match=r"a row takes one label.*model for each tag"):
        s4vm("urgent + paid ~ a", frame)
    assert s4vm("I(urgent + paid) ~ a", frame).predict(X).tolist() == SIDE.tolist()


@pytest.mark.parametrize("source", ["source", "y_source"])
def test_inferred_labels_do_not_count_as_given(source):
    frame = X.assign(y=TOPICS, **{source: partly("given", "inferred")})
    with pytest.raises(ValueError, match="42 labels that a model inferred"):
        s4vm("y ~ a + b", frame)
    with pytest.raises(ValueError, match="42 labels that a model inferred"):
        s4vm(frame.drop(columns="y"), frame["y"])
    assert len(s4vm("y ~ a + b", frame, subset=IS_LABELED).fitted) == 18


def test_labels_in_another_order_are_refused():
    y = pd.Series(TOPICS).sample(frac=1, random_state=0)
    for labels_from in by_arrays, by_estimator:
        with pytest.raises(ValueError, match=r"another order.*reindex"):
            labels_from(y)
        assert labels_from(y.reindex(X.index)) == TOPICS.tolist()
    with pytest.raises(ValueError, match="another order"):
        s4vm(X, TOPICS, weights=pd.Series(1.0 + SIDE)[::-1])


@pytest.mark.parametrize("y", [pd.Series(partly(SIDE), name="side"), SIDE])
def test_a_response_that_is_left_in_x_is_refused(y):
    with pytest.raises(ValueError, match="also the column 'side'"):
        s4vm(X.assign(side=SIDE), y)
    with pytest.raises(ValueError, match="also the column 'side'"):
        S4VMClassifier().fit(X.assign(side=SIDE), y)


def test_an_index_as_subset_names_rows():
    frame = X.assign(y=TOPICS)[::-1]
    wanted = frame.index[frame["y"] != "tax"]
    model = s4vm("y ~ .", frame, subset=wanted)
    assert model.fitted.to_dict() == frame.loc[wanted, "y"].to_dict()
    with pytest.raises(ValueError, match="must name one row"):
        s4vm("y ~ .", frame, subset=wanted + 1000)


def test_a_predictor_that_is_split_by_spelling_is_refused():
    frame = X.assign(y=TOPICS, channel=np.resize(["web", "Web", "phone", "phone"], N))
    with pytest.raises(ValueError, match="'channel' has labels that differ only by case"):
        s4vm("y ~ .", frame)


def test_one_classification_refuses_unlabeled_rows():
    with pytest.raises(ValueError, match="the 2 unlabeled rows for inliers"):
        fit_to(["yes", None, None], type="one-classification")
    with pytest.raises(ValueError, match="the 1 unlabeled row for inliers"):
        s4vm([[1], [2]], unlabeled=[[3]])
