"""Hundreds of classes: the same answers as with few, in output and memory that stay small."""

import tracemalloc

import matplotlib.pyplot as plt
import numpy as np
import pytest
from sklearn.datasets import make_blobs
from sklearn.metrics import roc_auc_score
from sklearn.svm import SVC

from s4vm_formula import s4vm, tune, tune_control


def blobs(n_classes, n_columns=4):
    """Three rows of each class to fit, in the classes' order, and 300 new rows."""
    x, y = make_blobs(
        6 * n_classes + 300, n_columns, centers=n_classes, cluster_std=2, random_state=0
    )
    rows = np.concatenate([np.flatnonzero(y == code)[:3] for code in range(n_classes)])
    names = np.array([f"c{code:03}" for code in y], dtype=object)
    return x[rows], names[rows], x[-300:], names[-300:]


@pytest.mark.parametrize(
    ("n_classes", "n_columns", "kernel"),
    [(63, 4, "radial"), (64, 4, "radial"), (64, 4, "linear"), (130, 500, "linear")],
)
def test_the_vote_is_libsvms(n_classes, n_columns, kernel):
    x, y, new, _ = blobs(n_classes, n_columns)
    new = np.vstack([new, (new[:100] + new[100:200]) / 2, 50 * new[:5]])  # in between, and far off
    theirs = SVC(kernel={"radial": "rbf"}.get(kernel, kernel), gamma=0.02).fit(x, y)
    model = s4vm(x, y, kernel=kernel, gamma=0.02, scale=False)
    assert model.predict(new).tolist() == theirs.predict(new).tolist()


def test_the_auc_is_the_mean_of_scikit_learns_over_the_pairs():
    x, y, _, _ = blobs(70)
    new, true = x[-18:], np.random.default_rng(0).permutation(y[-18:])
    control = tune_control(error_fun="auc", sampling="fix")
    result = tune(s4vm, x, y, validation_x=new, validation_y=true, tunecontrol=control)
    values, areas = result.best_model.decision_function(new), []
    for pair in values:
        first, second = pair.split("/")
        if first in true and second in true:
            rows = np.isin(true, [first, second])
            areas.append(roc_auc_score(true[rows] == first, values[pair][rows]))
    assert len(areas) == 15
    assert 0 < result.best_performance == pytest.approx(1 - np.mean(areas))


def test_calibration_does_not_hold_every_pair_for_every_row():
    x, y, new, true = blobs(300, 10)
    tracemalloc.start()
    model = s4vm(x, y, cost=10, probability=True, n_jobs=1, random_state=0)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 8 * len(x) * len(model.rho)
    shares = model.predict_proba(new[:40])
    np.testing.assert_allclose(shares.sum(axis=1), 1)
    assert (shares.idxmax(axis=1) == true[:40]).mean() > 0.7


def test_the_summary_and_the_legend_stay_short():
    x, y, _, _ = blobs(120)
    model = s4vm(x, y, cost=10, cross=3, random_state=0)
    text = str(model.summary())
    assert len(text.splitlines()) < 100
    assert "c029 and 90 more" in " ".join(text.split())
    recalls = model.out_of_fold.eval("true == predicted").groupby(y).mean()
    shown = [name for name in recalls.index if f"{name}:  recall" in text]
    assert len(shown) == 30
    assert recalls[shown].max() <= recalls.drop(shown).min()
    plt.switch_backend("agg")
    names = [entry.get_text() for entry in model.plot(grid=20).get_legend().get_texts()]
    plt.close("all")
    assert names[35:] == ["c035", "and 84 more", "labeled"]
