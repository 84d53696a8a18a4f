import numpy as np
import pandas as pd
import pytest
from scipy import stats

from s4vm_formula import evaluate
from s4vm_formula._selection.evaluate import draws as drawing
from s4vm_formula._selection.evaluate.result import Evaluation
from s4vm_formula.datasets import hide_labels, load_glass

QUICK = {"n_starts": 5, "n_separators": 1, "random_state": 0}


@pytest.fixture
def fits(monkeypatch):
    """The rows and the outcome of every fit."""
    calls, fit_part = [], drawing.fit_part

    def record(dataset, options):
        calls.append((dataset, fit := fit_part(dataset, options)))
        return fit

    monkeypatch.setattr(drawing, "fit_part", record)
    return calls


def with_gains(gains_by_size):
    rows = [
        {"n_labeled": size, "draw": draw, "svm": 60.0 + draw, "s4vm": 60.0 + draw + gain}
        for size, gains in gains_by_size.items()
        for draw, gain in enumerate(gains)
    ]
    return Evaluation(pd.DataFrame(rows))


def test_only_hidden_labels_are_scored(fits):
    data = hide_labels(load_glass(), "Type", keep=100, random_state=0)
    result = evaluate("Type ~ .", data, n_labeled=12, repeats=3, n_jobs=1, **QUICK)

    assert (result.draws["svm"] != result.draws["s4vm"]).any()
    for (dataset, fit), draw in zip(fits, result.draws.itertuples(), strict=True):
        assert (len(dataset.labeled), len(dataset.unlabeled)) == (12, 202)
        assert len(set(dataset.y[dataset.labeled])) == 6
        truth = data["Type"].iloc[dataset.unlabeled].to_numpy(dtype=float, na_value=np.nan)
        levels = np.array(dataset.level_names, dtype=float)
        right = levels[[fit.baseline.transduction, fit.transduction]] == truth
        assert [draw.svm, draw.s4vm] == pytest.approx(100 * right.sum(axis=1) / 88)
    assert len({tuple(dataset.labeled) for dataset, _ in fits}) == 3


def test_one_seed_gives_one_result_from_formulas_and_arrays_at_any_n_jobs():
    glass, common = load_glass(), {"n_labeled": [30, 12], "repeats": 3, **QUICK}
    one = evaluate("Type ~ .", glass, n_jobs=1, **common)
    two = evaluate(glass.drop(columns="Type").to_numpy(), glass["Type"], n_jobs=2, **common)

    pd.testing.assert_frame_equal(one.draws, two.draws)
    assert list(one.table["n_labeled"]) == [12, 30]


def test_default_sizes_leave_a_third_to_score():
    data = hide_labels(load_glass(), "Type", keep=60, random_state=0)
    assert list(evaluate("Type ~ .", data, repeats=2, **QUICK).table["n_labeled"]) == [24, 40]


def test_labels_lost_to_missing_predictors_are_counted():
    glass = load_glass()
    glass.loc[:6, "Na"] = np.nan
    with pytest.warns(UserWarning, match="Left out 7 labeled row"):
        result = evaluate("Type ~ .", glass, n_labeled=12, repeats=2, na_action="omit", **QUICK)
    assert "left out for a missing predictor: 7." in str(result)
    assert "left out" not in str(evaluate("Type ~ .", glass, n_labeled=12, repeats=2, **QUICK))


def test_the_test_is_paired():
    result = with_gains({10: [1, 2, 0, 3, -0.5, 2]})
    expected = stats.ttest_rel(result.draws["s4vm"], result.draws["svm"])

    row = result.table.iloc[0]
    assert row["p_value"] == pytest.approx(expected.pvalue)
    assert (row["low"], row["high"]) == pytest.approx(tuple(expected.confidence_interval()))
    assert list(row[["gain", "wins", "ties", "losses"]]) == [1.25, 4, 1, 1]


def test_the_verdict_words_every_finding():
    result = with_gains(
        {5: [2, 2, 2], 10: [1, 1.1, 0.9], 20: [-1, -1.1, -0.9], 40: [3, -1, 0], 80: [0, 0, 0]}
    )
    assert list(result.table["effect"]) == ["helps", "helps", "hurts", "unclear", "none"]
    assert list(result.table["p_value"].iloc[[0, -1]]) == [0, 1]
    assert result.verdict.startswith(
        "With 5 and 10 labels, the S4VM beats the plain SVM: accuracy rises by 2.00 and 1.00 "
        "points. With 20 labels, the S4VM loses to the plain SVM: accuracy falls by 1.00 points"
    )
    assert "unlabeled" not in result.verdict  # the committee's other kernels may be the cause
    assert "this one data set" in " ".join(str(result.summary()).split())


@pytest.mark.parametrize(
    ("formula", "arguments", "message"),
    [
        ("Type ~ .", {"n_labeled": 5}, "from 6 .* to 213"),
        ("Type ~ .", {"n_labeled": [24, 214]}, "from 6 .* to 213"),
        ("Type ~ .", {"n_labeled": 0.5}, "whole numbers"),
        ("Type ~ .", {"n_labeled": []}, "whole numbers"),
        ("Type ~ .", {"repeats": 1}, "at least 2"),
        ("Type ~ .", {"cots": 1}, "Did you mean `cost`"),
        ("RI ~ .", {}, "needs a classification"),
    ],
)
def test_mistakes_are_named_before_any_fit(fits, formula, arguments, message):
    with pytest.raises((ValueError, TypeError), match=message):
        evaluate(formula, load_glass(), **arguments)
    assert not fits


def test_nu_is_lowered_for_a_lopsided_draw_but_not_for_lopsided_data():
    settings = {"type": "nu-c", "n_labeled": 5, "repeats": 2, "n_starts": 2, "random_state": 0}
    x = [0, 1, 2, 3, 10, 11, 12, 13]
    assert len(evaluate(x, list("aaaabbbb"), nu=0.9, **settings).draws) == 2
    with pytest.raises(ValueError, match="`nu` is infeasible"):
        evaluate(x, list("aaaaaabb"), nu=0.9, **settings)
