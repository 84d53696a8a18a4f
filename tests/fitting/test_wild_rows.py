"""Unlabeled rows must not hurt through the scaling."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from s4vm_formula import PAPER, load, s4vm

SPOILERS = {
    "9999": lambda x: (1, [9999, *x[-1, 1:]]),
    "-999": lambda x: (3, [-999, *x[-1, 1:]]),
    "totals": lambda x: (1, x[:-1].sum(axis=0)),
    "another unit": lambda x: (3, 100 * x[-3:]),
}


def clouds(seed):
    truth = np.arange(320) % 2
    x = 5 + np.random.default_rng(seed).normal(size=(320, 5))
    x[:, 0] += 3 * truth
    return x, truth, np.where(np.arange(320) < 20, truth, np.nan)


@pytest.mark.parametrize("arguments", [{}, PAPER | {"n_starts": 10}], ids=["defaults", "paper"])
@pytest.mark.parametrize("kind", SPOILERS)
def test_a_few_wild_rows_cost_at_most_a_point(kind, arguments):
    losses = []
    for seed in range(6):
        x, truth, y = clouds(seed)
        clean = s4vm(x, y, random_state=0, **arguments)
        n_wild, x[-n_wild:] = SPOILERS[kind](x)
        with pytest.warns(UserWarning, match=f"{n_wild} unlabeled rows? took no part.*'319'"):
            model = s4vm(x, y, random_state=0, **arguments)
        assert model.gamma == pytest.approx(clean.gamma, rel=0.1)
        assert model.transduction[-n_wild:].equals(model.baseline.transduction[-n_wild:])
        losses.append([(m.transduction == truth[20:]).mean() for m in (clean, model)])
    clean, spoilt = np.mean(losses, axis=0)
    assert spoilt > clean - 0.01 > 0.85


def test_wild_rows_are_named_in_the_summary_and_never_asked_for(tmp_path):
    x, _, y = clouds(0)
    table = pd.DataFrame(x).add_prefix("x").assign(y=y).rename("row {}".format)
    table.loc["row 77", "x0"] = 9999
    with pytest.warns(UserWarning, match="'row 77'"):
        s4vm("y ~ .", table, search_rows=200).save(tmp_path / "model")
    model = load(tmp_path / "model")
    assert "'row 77'" in " ".join(str(model.summary()).split())
    assert set(model.next_labels(400).index) == set(table.index[20:]) - {"row 77"}
    np.testing.assert_allclose(model.x_scale["scale"], table.drop("row 77").std()[:5])


def test_a_sparse_row_is_judged_by_its_length():
    x, _, y = clouds(0)
    x[100] *= 1000
    with pytest.warns(UserWarning, match="'100'"):
        s4vm(sparse.csr_array(x), y)


@pytest.mark.parametrize("tail", ["lognormal", "exponential"])
def test_honest_heavy_tails_keep_every_row(tail):
    for seed in range(10):
        x = getattr(np.random.default_rng(seed), tail)(size=(320, 5))
        model = s4vm(x, clouds(0)[2], n_starts=1)
        np.testing.assert_allclose(model.x_scale["scale"], x.std(axis=0, ddof=1))


@pytest.mark.parametrize("n_labeled", [20, 320])
def test_a_far_labeled_row_is_scaled_as_in_e1071_and_vouches_for_its_like(n_labeled):
    x, truth, _ = clouds(0)
    x[[0, 319], 1] = 9999
    model = s4vm(x, np.where(np.arange(320) < n_labeled, truth, np.nan))
    np.testing.assert_allclose(model.x_scale["scale"], x.std(axis=0, ddof=1))


def test_with_only_wild_unlabeled_rows_it_is_the_plain_svm():
    x, truth, _ = clouds(0)
    with pytest.warns(UserWarning, match="took no part"):
        model = s4vm(x, truth, unlabeled=[[9999] * 5])
    np.testing.assert_allclose(model.decision_function(x), s4vm(x, truth).decision_function(x))
    assert len(model.transduction) == 1


def test_a_wide_table_of_heavy_tails_keeps_every_row():
    x = np.random.default_rng(0).lognormal(sigma=2.5, size=(320, 500))
    model = s4vm(x, clouds(0)[2], n_starts=1)
    np.testing.assert_allclose(model.x_scale["scale"], x.std(axis=0, ddof=1))


@pytest.mark.parametrize("n_coded", [21, 64, 106])
def test_a_code_in_up_to_a_third_of_the_rows_does_not_hurt_the_others(n_coded):
    x, truth, y = clouds(0)
    without = s4vm(x[:-n_coded], y[:-n_coded], random_state=0).transduction
    x[-n_coded:, 0] = -999
    with pytest.warns(UserWarning, match=f"{n_coded} unlabeled rows took no part"):
        model = s4vm(x, y, random_state=0)
    np.testing.assert_allclose(model.x_scale["scale"], x[:-n_coded].std(axis=0, ddof=1))
    right = [(own == truth[20:-n_coded]).mean() for own in (without, model.transduction[:-n_coded])]
    assert right[1] > right[0] - 0.01 > 0.85


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
def test_codes_are_found_in_several_columns_and_among_few_values(form):
    x, _, y = clouds(0)
    x[:, 2] = np.arange(320) % 5
    x[100:112, 0], x[112:124, 1], x[124:136, 1], x[136:148, 2] = -999, 9998, 9999, 99
    with pytest.warns(UserWarning, match="48 unlabeled rows took no part"):
        s4vm(form(x), y, gamma=0.2, n_starts=1)


@pytest.mark.parametrize("rows", [slice(200, None), slice(15, 60)], ids=["many", "labeled"])
def test_a_code_that_cannot_be_left_out_is_named(rows):
    x, _, y = clouds(0)
    x[rows, 1] = -999
    with pytest.warns(UserWarning, match=f"-999 is in {len(x[rows])} rows.*'V2'"):
        model = s4vm(x, y, n_starts=1)
    np.testing.assert_allclose(model.x_scale["scale"], x.std(axis=0, ddof=1))


HONEST = {
    "a far cluster": lambda cells: cells + 1000,
    "a far cluster of whole numbers": lambda cells: cells.round() + 1000,
    "zeros": lambda cells: -100,
}


@pytest.mark.parametrize("kind", HONEST)
def test_many_far_rows_that_are_no_code_are_kept(kind):
    x, _, y = clouds(0)
    x[-64:, 1] = HONEST[kind](x[-64:, 1])
    x[:, 1] += 100
    x[:, 2] = 10.0 ** (np.arange(320) % 4)  # doses
    x[:, 3] = np.exp(x[:, 3]).round() * (x[:, 4] > 5.5)  # zero-inflated, with a heavy tail
    np.testing.assert_allclose(s4vm(x, y, n_starts=1).x_scale["scale"], x.std(axis=0, ddof=1))
