"""The benchmarks' own tools, on which the published figures rest."""

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import make_blobs

from benchmarks import runs
from benchmarks.draws import draw_labeled
from benchmarks.report import Comparison
from benchmarks.tsvm import tsvm_labels


@pytest.mark.parametrize(("scheme", "counts"), [("stratified", [7, 2, 1]), ("equal", [3, 3, 3])])
def test_draws_have_their_class_counts(scheme, counts):
    y = np.repeat([0, 1, 2], [73, 23, 4])
    rows = draw_labeled(y, 10, scheme, np.random.default_rng(0))
    assert np.bincount(y[np.unique(rows)]).tolist() == counts


def test_a_significant_loss_is_marked_and_noise_is_not():
    baseline = pd.Series([70.0, 80, 60, 75, 65])
    assert str(Comparison.of(baseline - [1, 1.2, 0.8, 1, 1], baseline)) == "**-1.0\\***"
    assert str(Comparison.of(baseline - [6, -4, 3, -2, 2], baseline)) == "-1.0"


def test_the_tsvm_finds_the_gap_that_two_labels_miss():
    x, truth = make_blobs(100, centers=[(-3, 0), (3, 0)], random_state=0)
    x = np.vstack([[[-1, 2.5], [1, -2.5]], x])
    labels = tsvm_labels(x @ x.T, np.r_[0, 1, np.full(100, np.nan)], 100, 0.1)
    assert ((x[2:] @ [1, -2.5] > 0) == truth).mean() < 0.9
    assert (labels == truth).all()


def test_an_interrupted_run_resumes_where_it_stopped(tmp_path, monkeypatch):
    monkeypatch.setattr(runs, "CACHE", tmp_path)
    monkeypatch.setattr(runs, "fetch", lambda: None)
    measured = []

    def square(n):
        measured.append(n)
        if measured == [0, 1, 2]:
            raise KeyboardInterrupt
        return {"square": n * n}

    cases = [{"n": n} for n in range(4)]
    with pytest.raises(KeyboardInterrupt):
        runs.run_cases(square, cases, n_jobs=1)
    assert runs.run_cases(square, cases, n_jobs=1)["square"].tolist() == [0, 1, 4, 9]
    assert measured == [0, 1, 2, 2, 3]
