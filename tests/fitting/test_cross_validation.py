"""`cross=k`."""

import numpy as np
import pandas as pd
import pytest
from model_cases import QUICK, blobs, improved_model, iris, keep_labels

from s4vm_formula import s4vm
from s4vm_formula._fitting import pipeline
from s4vm_formula._fitting.folds import draw_folds
from s4vm_formula._fitting.rows.dataset import Dataset


def test_well_separated_classes_have_no_errors():
    model = s4vm("kind ~ .", keep_labels(blobs(), range(10)), cross=5, random_state=0)
    for fitted in (model, model.baseline):
        assert fitted.accuracies.tolist() == [100] * 5
        assert fitted.tot_accuracy == 100
    assert "is 100.0%, against 100.0% for the plain SVM" in " ".join(str(model.summary()).split())


def test_folds_split_the_labeled_rows_and_spread_each_class():
    y = np.r_[np.zeros(10), np.full(7, np.nan), np.ones(5), 2]
    dataset = Dataset(np.zeros((len(y), 1)), y, np.ones(1, bool), ("x",), ("a", "b", "c"))
    folds = draw_folds(dataset, 5, np.random.default_rng(0))
    assert sorted(np.concatenate(folds)) == dataset.labeled.tolist()
    assert [((y[fold] == 0).sum(), (y[fold] == 1).sum()) for fold in folds] == [(2, 1)] * 5


def test_a_fold_sees_every_unlabeled_row_and_no_held_out_one(monkeypatch):
    seen, fit_part = [], pipeline.fit_part

    def spy(dataset, options):
        fit = fit_part(dataset, options)
        seen.append((len(dataset.labeled), len(dataset.unlabeled)))
        np.testing.assert_allclose(fit.x_scaling.center, dataset.x.mean(axis=0))
        return fit

    monkeypatch.setattr(pipeline, "fit_part", spy)
    s4vm("kind ~ .", keep_labels(blobs(), range(10)), cross=5, **QUICK)
    assert seen == [(8, 90)] * 5


def test_leave_one_out_equals_fits_made_by_hand():
    table = iris().iloc[::10, :4]
    model = s4vm("sl ~ .", table, cross=15)
    predicted = pd.concat(
        s4vm("sl ~ .", table.drop(index=row)).predict(table.loc[[row]]) for row in table.index
    )
    squares = (predicted - table["sl"]) ** 2
    np.testing.assert_allclose(np.sort(model.MSE), np.sort(squares))
    assert model.tot_MSE == pytest.approx(squares.mean())
    assert model.scorrcoeff == pytest.approx(predicted.corr(table["sl"]) ** 2)
    assert model.accuracies is None


def test_the_baseline_has_its_own_figures():
    model = improved_model(cross=4, gamma=4)
    assert len(model.accuracies) == len(model.baseline.accuracies) == 4
    assert model.accuracies is not model.baseline.accuracies


@pytest.mark.parametrize("type", ["C", "nu-c"])
def test_a_class_with_one_label_is_missed_and_nothing_more(type):
    table = keep_labels(blobs(3), [0, 3, 6, 1, 4, 7, 2])
    model = s4vm("kind ~ .", table, cross=7, type=type, nu=0.45, probability=True, **QUICK)
    assert model.tot_accuracy == pytest.approx(600 / 7)


def test_a_fold_left_with_one_class_predicts_it():
    model = s4vm("kind ~ .", keep_labels(blobs(), [0, 2, 4, 1]), cross=4, **QUICK)
    assert sorted(model.accuracies) == [0, 100, 100, 100]


def test_nu_that_is_feasible_on_all_rows_works_in_every_fold():
    table = blobs().iloc[[0, 2, 4, 6, 1, 3]]
    assert len(s4vm("kind ~ .", table, type="nu-c", nu=0.6, cross=6).accuracies) == 6


def test_one_classification_scores_the_share_inside():
    model = s4vm("~ .", iris().iloc[:, :4], nu=0.2, cross=5, random_state=0)
    assert 65 < model.tot_accuracy < 85


def test_one_seed_gives_one_result_at_any_n_jobs():
    table = keep_labels(iris(), range(0, 150, 8))
    one, two = (
        s4vm("kind ~ .", table, cross=3, probability=True, n_jobs=n_jobs, **QUICK)
        for n_jobs in (1, 2)
    )
    assert one.accuracies.tolist() == two.accuracies.tolist()
    assert one.predict_proba(table).equals(two.predict_proba(table))


def test_more_folds_than_labels_is_refused():
    with pytest.raises(ValueError, match="at most the 4 labeled rows"):
        s4vm("kind ~ .", keep_labels(blobs(), range(4)), cross=5)
