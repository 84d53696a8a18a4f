"""Which rows to label next, and which labels to check."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from method_cases import blobs, committee_of
from sklearn.preprocessing import KernelCenterer

from s4vm_formula import load, s4vm
from s4vm_formula._base.workers import start_workers
from s4vm_formula._labels import adviser as on_rows
from s4vm_formula._method import constants
from s4vm_formula._method.committee import asking

FORMAT_1 = Path(__file__).parents[1] / "fixtures" / "format1"


def table_of(x, y):
    kinds = pd.Series(y).map({0: "a", 1: "b", 2: "c"})
    return pd.DataFrame(x).add_prefix("x").assign(kind=kinds).rename("r{}".format)


@pytest.fixture
def workers():
    with start_workers(2, progress=False) as workers:
        yield workers


def test_the_covariance_of_many_rows_is_the_centered_sum_of_the_kernels(workers):
    x, _, y = blobs(900, 3, spread=2)
    belief, rows = asking.Belief.of(committee_of(x, y)), np.arange(900)
    parts = [share * kernel.between(belief.sample, rows, rows) for share, kernel in belief.mixture]
    expected = KernelCenterer().fit_transform(np.sum(parts, axis=0, dtype=float))
    found = asking.prior_covariance(belief, workers)
    np.testing.assert_allclose(found, expected / expected.diagonal().mean(), atol=0.01)


def test_each_pick_lowers_the_doubt_most_by_brute_force(workers):
    x, truth, _ = blobs(40, spread=3)
    committee = committee_of(x, np.r_[truth[:8], np.full(32, np.nan)])
    belief = asking.Belief.of(committee)
    kernel, noise = asking.prior_covariance(belief, workers), constants.ASKING_NOISE
    scores = committee.average(committee.member_scores(committee.sample)).T
    doubt = asking.row_worth(scores[8:], rarity=np.zeros(2))

    def left(known):
        noisy = kernel[np.ix_(known, known)] + noise * np.eye(len(known))
        explained = kernel[:, known] @ np.linalg.solve(noisy, kernel[known])
        return doubt @ (kernel - explained).diagonal()[8:]

    known = list(range(8))
    for pick in 8 + asking.most_informative(belief, 4, False, workers)[0]:
        assert pick == min(set(range(40)) - set(known), key=lambda row: left([*known, row]))
        known.append(pick)


def test_next_labels_are_unlabeled_rows_with_their_present_label_and_no_twins():
    x, _, y = blobs(60, 3, spread=2)
    near_copies = np.vstack([x + 1e-3 * copy for copy in range(3)])
    model = s4vm("kind ~ .", table_of(near_copies, np.r_[y, np.full(120, np.nan)]))
    asked = model.next_labels(20)
    assert asked["label"].tolist() == model.transduction[asked.index].tolist()
    assert asked["score"].is_monotonic_decreasing
    originals = {int(name[1:]) % 60 for name in asked.index}
    assert len(originals) == 20
    assert np.isnan(y[list(originals)]).all()


def test_balanced_accuracy_asks_for_more_of_the_rare_class():
    counts = dict.fromkeys(["accuracy", "balanced_accuracy"], 0)
    for seed in range(5):
        random = np.random.default_rng(seed)
        truth = np.r_[[0] * 17, [1] * 3, random.random(380) < 0.08].astype(int)
        x = random.normal(size=(400, 4)) + 1.3 * truth[:, None]
        y = np.where(np.arange(400) < 20, truth, np.nan)
        for metric in counts:
            model = s4vm(x, y, metric=metric, class_weights="balanced", random_state=0)
            counts[metric] += truth[model.next_labels(15).index].sum()
    assert counts["balanced_accuracy"] > 2 * counts["accuracy"]


@pytest.mark.parametrize(("n_labeled", "at_once"), [(45, 2500), (150, 2500), (150, 60)])
def test_wrong_labels_come_first_with_the_right_one_suggested(n_labeled, at_once, monkeypatch):
    monkeypatch.setattr(on_rows, "MOST_SAMPLED_LABELS", at_once)
    x, truth, _ = blobs(150, 3)
    y = np.where(np.arange(150) < n_labeled, truth, np.nan)
    y[[4, 30]] = (y[[4, 30]] + 1) % 3
    table = table_of(x, y)
    suspects = s4vm("kind ~ .", table).suspect_labels(3)
    assert set(suspects.index[:2]) == {"r4", "r30"}
    assert suspects["label"].tolist() == table["kind"][suspects.index].tolist()
    assert suspects["suggested"].tolist() == table_of(x, truth)["kind"][suspects.index].tolist()
    assert (suspects["score"] > 0).tolist() == [True, True, False]


@pytest.mark.parametrize("name", ["c_classification", "formula", "sparse", "sampled"])
def test_a_model_in_format_1_gives_advice(name):
    model = load(FORMAT_1 / f"{name}.s4vm")
    assert model.next_labels(3).index.isin(model.transduction.index).tolist() == [True] * 3
    assert model.suspect_labels(2).index.isin(model.fitted.index).tolist() == [True] * 2


def test_advice_that_cannot_be_given_says_why():
    x, truth, _ = blobs(60)
    with pytest.raises(ValueError, match="unlabeled rows, but there are none"):
        s4vm(x, truth).next_labels()
    for n in 0, 1.5, 1001:
        with pytest.raises(ValueError, match="`n` must be a whole number from 1 to 1000"):
            s4vm(x, truth).next_labels(n)
    for method in "next_labels", "suspect_labels":
        with pytest.raises(ValueError, match="needs classes, and eps-regression has none"):
            getattr(load(FORMAT_1 / "eps_regression.s4vm"), method)()
