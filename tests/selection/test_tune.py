import gc
import weakref
from unittest import mock

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.datasets import make_blobs

from s4vm_formula import best_s4vm, s4vm, tune, tune_control, tune_s4vm
from s4vm_formula._fitting import pipeline
from s4vm_formula._method.committee import consensus
from s4vm_formula.datasets import hide_labels, load_glass

QUICK = {"n_starts": 5, "random_state": 0}
THREE_FOLDS = tune_control(cross=3)


@pytest.fixture
def blobs():
    """Well separated, with 10 labeled and 90 unlabeled rows."""
    x, y = make_blobs([50, 50], centers=[[-5, -5], [5, 5]], shuffle=False, random_state=0)
    kind = pd.Series(np.array(["low", "high"])[y]).where(np.arange(100) % 10 == 0)
    return pd.DataFrame({"a": x[:, 0], "b": x[:, 1], "kind": kind})


@pytest.fixture
def few():
    return hide_labels(load_glass(), "Type", keep=40, random_state=0)


@pytest.fixture
def fits(monkeypatch):
    """The rows and options of every fit that the search makes."""
    calls, fit_part = [], pipeline.fit_part

    def record(dataset, options):
        calls.append((dataset, options))
        return fit_part(dataset, options)

    monkeypatch.setattr(pipeline, "fit_part", record)
    return calls


def test_separated_data_has_no_errors_at_any_n_jobs(blobs):
    one, two = (
        tune(s4vm, "kind ~ .", data=blobs, ranges={"cost": [1, 10]}, random_state=0, n_jobs=n)
        for n in (1, 2)
    )
    assert list(one.performances) == ["cost", "error", "dispersion", "baseline_error"]
    assert not one.performances.drop(columns="cost").to_numpy().any()
    pd.testing.assert_frame_equal(one.performances, two.performances)
    assert "2 settings tie" in str(one)


def test_one_seed_gives_one_table_on_hard_data(few):
    one, two, other = (
        tune_s4vm("Type ~ .", few, cost=[1, 100], tunecontrol=THREE_FOLDS, n_starts=5, **how)
        for how in (
            {"random_state": 0, "n_jobs": 1},
            {"random_state": 0, "n_jobs": 2},
            {"random_state": 1},
        )
    )
    pd.testing.assert_frame_equal(one.performances, two.performances)
    assert not one.performances.equals(other.performances)


def test_errors_are_those_of_plain_fits_on_the_same_splits():
    glass = load_glass()
    result = tune_s4vm("Type ~ .", glass, gamma=[0.1, 1], cost=[1, 10], tunecontrol=THREE_FOLDS)

    table = result.performances
    assert list(table["gamma"]) == [0.1, 1, 0.1, 1]
    for row in table.itertuples():
        errors = []
        for rows in result.train_ind:
            model = s4vm("Type ~ .", glass.iloc[rows], gamma=row.gamma, cost=row.cost)
            rest = glass.drop(rows)
            errors.append((model.predict(rest) != rest["Type"]).mean())
        assert row.error == pytest.approx(np.mean(errors))
        assert row.dispersion == pytest.approx(np.std(errors, ddof=1))
    best = table.loc[table["error"].idxmin()]
    assert result.best_performance == best["error"]
    assert result.best_parameters == {"gamma": best["gamma"], "cost": best["cost"]}
    assert (result.best_model.gamma, result.best_model.cost) == (best["gamma"], best["cost"])


def test_the_errors_come_from_the_model_and_its_baseline(few, fits):
    glass = load_glass()
    result = tune(s4vm, "Type ~ .", few, validation_x=glass, n_separators=1, **QUICK)

    model = s4vm("Type ~ .", few, n_separators=1, n_starts=5, random_state=fits[0][1].random_state)
    expected = [(m.predict(glass) != glass["Type"]).mean() for m in (model, model.baseline)]
    assert expected[0] != expected[1]
    assert list(result.performances.loc[0, ["error", "baseline_error"]]) == pytest.approx(expected)


def test_settings_share_each_fold_and_unlabeled_rows_join_all(blobs, fits):
    tune_s4vm("kind ~ .", blobs, cost=[1, 2, 3], tunecontrol=tune_control(cross=5), n_jobs=2)

    assert len(fits) == 15
    assert len({id(fold) for fold, _ in fits}) == 5
    assert {(len(fold.labeled), len(fold.unlabeled)) for fold, _ in fits} == {(8, 90)}
    assert {options.n_jobs for _, options in fits} == {1}


def test_finished_folds_are_freed(blobs, monkeypatch):
    alive, counts, fit_part = weakref.WeakSet(), [], pipeline.fit_part

    def count(dataset, options):
        alive.add(dataset)
        gc.collect(1)
        counts.append(len(alive))
        return fit_part(dataset, options)

    monkeypatch.setattr(pipeline, "fit_part", count)
    tune_s4vm("kind ~ .", blobs, cost=[1, 2, 3, 4], n_jobs=2, **QUICK)
    assert len(counts) == 40
    assert max(counts) <= 4


@pytest.mark.filterwarnings("ignore:The best setting")
def test_ten_folds_cope_with_three_labels_and_a_class_of_one(blobs):
    blobs.loc[[10, 20, 30, 40, 70, 80, 90], "kind"] = None
    result = tune(s4vm, "kind ~ .", blobs, cost=100, **QUICK)

    assert result.sampling == "leave-one-out"
    assert result.best_performance == pytest.approx(1 / 3)
    assert str(result).startswith("Error estimation of 's4vm' using leave-one-out")


@pytest.mark.parametrize("sampling", ["fix", "boot"])
def test_fixed_and_bootstrap_samples_keep_every_class(few, sampling):
    control = tune_control(sampling=sampling, nboot=4, fix=0.25, boot_size=0.5)
    result = tune(s4vm, "Type ~ .", few, tunecontrol=control, **QUICK)

    assert [len(rows) for rows in result.train_ind] == ([10] if sampling == "fix" else [20] * 4)
    assert {few["Type"].iloc[rows].nunique() for rows in result.train_ind} == {6}
    assert any(len(set(rows)) < len(rows) for rows in result.train_ind) == (sampling == "boot")
    assert np.isnan(result.performances.loc[0, "dispersion"]) == (sampling == "fix")


def test_train_ind_counts_the_rows_that_were_left_out(blobs):
    blobs.loc[0, "a"] = np.nan
    rows = {"subset": np.arange(100) != 10, "na_action": "omit"}
    with pytest.warns(UserWarning, match="Left out 1 labeled row"):
        result = tune(s4vm, "kind ~ .", blobs, ranges={"cost": 1}, **rows, **QUICK)
    assert "left out for a missing predictor: 1" in str(result)
    assert set(np.concatenate(result.train_ind)) == set(range(20, 100, 10))


def test_a_failing_setting_loses_no_others(few):
    result = tune_s4vm("Type ~ .", few, type="nu-class", nu=[0.99, 0.05], **QUICK)

    assert list(result.performances["error"].isna()) == [True, False]
    assert list(result.performances["failure"].isna()) == [False, True]
    assert result.best_parameters == {"nu": 0.05}
    assert "1 of 2 settings failed" in str(result.summary())
    with pytest.raises(ValueError, match=r"Every setting failed.*nu"):
        tune_s4vm("Type ~ .", few, type="nu-class", nu=[0.98, 0.99], **QUICK)


def test_any_argument_can_be_tuned(blobs, fits):
    ranges = {
        "type": ["C-classification", "nu-classification"],
        "class_weights": [None, {"low": 2}],
        "scale": "range",
        "gamma": ["distance", 0.5],
    }
    control = tune_control(sampling="fix")
    result = tune(s4vm, "kind ~ .", blobs, ranges=ranges, tunecontrol=control, **QUICK)

    assert len({(o.type, str(o.class_weights), o.scale, o.gamma) for _, o in fits}) == 8
    assert result.best_parameters["class_weights"] is None
    assert "{'low': 2}" in str(result.summary())


def test_random_search_draws_distinct_settings_from_a_huge_grid(blobs):
    ranges = dict.fromkeys(["cost", "gamma", "coef0", "risk_aversion"], range(1, 501))
    control = tune_control(random=4, sampling="fix")
    result = tune(s4vm, "kind ~ .", blobs, ranges=ranges, tunecontrol=control, **QUICK)
    assert result.performances["risk_aversion"].nunique() == 4


@pytest.mark.filterwarnings("ignore:The best setting")
def test_repeats_aggregates_and_a_custom_error(blobs, fits):
    def lows(true, predicted):
        return (predicted == "low").sum() + (true != predicted).sum()

    control = tune_control(
        cross=5,
        nrepeat=3,
        repeat_aggregate=sum,
        sampling_aggregate=sum,
        sampling_dispersion=len,
        error_fun=lows,
    )
    result = tune(s4vm, "kind ~ .", blobs, tunecontrol=control, **QUICK)

    assert list(result.performances.loc[0]) == [15, 5, 15]
    assert len({options.random_state for _, options in fits}) == 3


def test_rounding_does_not_break_a_tie(blobs):
    totals = iter([0.1 + 0.2, 0, 0.3, 0])  # each setting's error, then its baseline's
    control = tune_control(cross=2, sampling_aggregate=lambda errors: next(totals))
    result = tune_s4vm("kind ~ .", blobs, cost=[1, 10], tunecontrol=control, **QUICK)
    assert result.best_parameters == {"cost": 1}


def test_the_model_and_the_table_can_be_left_out(blobs):
    control = tune_control(cross=2, best_model=False, performances=False)
    result = tune_s4vm("kind ~ .", blobs, cost=[1, 10], tunecontrol=control, **QUICK)

    assert (result.best_model, result.performances) == (None, None)
    assert "cost=1" in str(result.summary())
    assert best_s4vm("kind ~ .", blobs, cost=[3, 10], tunecontrol=control, **QUICK).cost == 3


@pytest.mark.parametrize("as_matrix", [np.asarray, sparse.csr_array])
def test_matrices_with_a_validation_set(blobs, as_matrix):
    known, rest = blobs.dropna(), blobs[blobs["kind"].isna()]
    result = tune(
        s4vm,
        as_matrix(known[["a", "b"]].to_numpy()),
        known["kind"],
        unlabeled=as_matrix(rest[["a", "b"]].to_numpy()),
        validation_x=as_matrix(np.array([[-5.0, -5], [5, 5], [5, 5], [5, 5], [5, 5]])),
        validation_y=["low", "high", "high", "low", None],
        **QUICK,
    )
    assert result.best_performance == 0.25
    assert len(result.best_model.transduction) == 90


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"ranges": {"cots": [1]}}, "Did you mean `cost`"),
        ({"ranges": {"cost": [1, -1]}}, "`cost` must be a positive number"),
        ({"ranges": {"cost": []}}, "at least one value"),
        ({"ranges": [1, 10]}, "must map arguments"),
        ({"ranges": {"cost": [1]}, "cost": 2}, "give it once"),
        ({"ranges": {"subset": [[0, 1]]}}, "same rows"),
        ({"ranges": {"type": ["C-class", "eps-reg"]}}, "all classify"),
        ({"type": "one-classification", "subset": range(0, 100, 10)}, "needs a response"),
        ({"tunecontrol": {"cross": 3}}, "tune_control"),
        ({"tunecontrol": tune_control(sampling="fix", fix=1)}, "No labeled row is left"),
        ({"tunecontrol": tune_control(error_fun=lambda a, b: a != b)}, "one number"),
        ({"tunecontrol": THREE_FOLDS, "validation_x": pd.DataFrame()}, '"fix" or "bootstrap"'),
        ({"validation_y": ["low"]}, "validation_x"),
        ({"validation_x": pd.DataFrame({"a": [1], "b": [1]})}, "kind"),
        ({"validation_x": pd.DataFrame({"a": [1], "b": [1], "kind": [None]})}, "no complete"),
    ],
)
def test_mistakes_are_named_before_any_fit(blobs, fits, arguments, message):
    with pytest.raises((ValueError, TypeError), match=message):
        tune(s4vm, "kind ~ .", blobs, **arguments)
    assert not fits


def test_only_s4vm_is_tuned(blobs):
    with pytest.raises(TypeError, match=r"tune\(s4vm, "):
        tune("kind ~ .", blobs)


@pytest.mark.parametrize(
    "option",
    [
        {"sampling": "jackknife"},
        {"cross": 1},
        {"fix": 1.5},
        {"random": True},
        {"nrepeat": 0},
        {"error_fun": "mse"},
    ],
)
def test_tune_control_names_a_bad_option(option):
    with pytest.raises(ValueError, match=f"`{next(iter(option))}` must be"):
        tune_control(**option)


def test_a_series_of_weights_and_a_bare_array_are_one_value_each():
    ranges = {"class_weights": pd.Series({"a": 2.0}), "cost": np.array(3.0)}
    result = tune(s4vm, [0, 1, 8, 9], list("aabb"), ranges=ranges)
    assert result.best_parameters == {"class_weights": {"a": 2.0}, "cost": 3.0}


@pytest.mark.filterwarnings("ignore:The best setting")
def test_a_validation_response_in_another_order_is_refused():
    x, y = pd.DataFrame({"a": [0, 1, 8, 9]}), pd.Series(list("aabb"))
    with pytest.raises(ValueError, match="validation_y has the index"):
        tune(s4vm, x, y, validation_x=x, validation_y=y[::-1])


@pytest.mark.parametrize(
    ("fixed", "n_committees"), [({}, 2), ({"search_kernel": "learned", "cost_unlabeled": 0.1}, 4)]
)
def test_settings_share_a_committee_only_where_it_changes_no_score(
    few, monkeypatch, fixed, n_committees
):
    def errors(**ranges):
        control = tune_control(cross=3, best_model=False)
        return tune(s4vm, "Type ~ .", few, ranges=ranges, tunecontrol=control, **fixed).performances

    fit_committee = mock.Mock(wraps=consensus.fit_committee)
    monkeypatch.setattr(consensus, "fit_committee", fit_committee)
    together = errors(cost=[0.3, 30], gamma=[0.01, 1], risk_aversion=[1, 20])
    assert fit_committee.call_count == 3 * n_committees
    assert together["error"].nunique() > 1
    for _, row in together.iterrows():
        alone = errors(**{name: [row[name]] for name in ("cost", "gamma", "risk_aversion")})
        assert alone["error"].item() == row["error"]
