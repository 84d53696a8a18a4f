"""The classes' shares, in all rows and by group, against the truth."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from matplotlib.figure import Figure
from model_cases import QUICK, blobs, keep_labels
from scipy import stats

from s4vm_formula import s4vm

MONTHS = ["March", "April", "May"]


@pytest.fixture(scope="module")
def months():
    """The model is 95% right. All of its errors are in May, and are of a class that it lacks."""
    table = blobs(3, 6000).rename("r{}".format)
    model = s4vm("kind ~ .", keep_labels(table, range(9)), **QUICK)
    table["month"] = pd.Categorical(np.repeat(MONTHS, 2000), MONTHS)
    table.loc[table.index[4200::6], "kind"] = "D"
    return model, table


def audit_of(model, table, n=200, seed=0, by_class=False):
    rows = model.audit_rows(n, random_state=seed, by_class=by_class)
    return model.audit(table["kind"][rows.index])


def test_the_labels_of_all_rows_narrow_the_shares(months):
    model, table = months
    answers = table["kind"][model.audit_rows(200, random_state=0).index]
    shares = model.audit(answers).shares
    assert shares["estimate"].sum() == pytest.approx(1)
    ends = [stats.binomtest(n, 200).proportion_ci() for n in answers.value_counts()]
    assert (shares["high"] - shares["low"]).sum() < 0.6 * np.diff(ends).sum()


@pytest.mark.parametrize("by_class", [False, True])
def test_intervals_hold_in_each_group_though_the_errors_differ(months, by_class):
    model, table = months
    true = pd.crosstab(table["month"][9:], table["kind"][9:], normalize="index").to_numpy().ravel()
    held = []
    for seed in range(40):
        found = audit_of(model, table, seed=seed, by_class=by_class).shares_by(table["month"])
        held.append((found["low"] <= true + 1e-12) & (true - 1e-12 <= found["high"]))
    assert np.mean(held, axis=0).min() >= 0.94
    assert found["low"].iloc[-1] > 0


def test_an_audit_of_every_row_gives_the_counted_shares(months):
    model, table = months
    table = table[9:]
    found = model.audit(table["kind"]).shares_by(table["month"])
    assert list(found) == ["group", "class", "estimate", "low", "high", "n_rows", "n_audited"]
    assert found["group"].tolist() == np.repeat(MONTHS, 4).tolist()
    assert found["class"].tolist() == list("ABCD") * 3
    assert found["n_rows"].tolist() == found["n_audited"].tolist() == [1991] * 4 + [2000] * 8
    true = pd.crosstab(table["month"], table["kind"], normalize="index").to_numpy().ravel()
    for name in ("estimate", "low", "high"):
        np.testing.assert_allclose(found[name], true, atol=1e-12)


def test_groups_are_paired_by_their_index_or_else_by_position(months):
    model, table = months
    audit, groups = audit_of(model, table), table["month"].astype(str)
    expected = audit.shares_by(groups)
    for alike in groups[::-1], groups[9:], groups.to_numpy(), list(groups), pl.Series(list(groups)):
        assert audit.shares_by(alike).to_dict() == expected.to_dict()
    for unlike, cause in [
        (groups.reset_index(drop=True), "index of `groups` must name each row"),
        (groups[9:].to_numpy(), "each of the 6,000 rows"),
        (table["a"], "at most 1,000"),
    ]:
        with pytest.raises(ValueError, match=cause):
            audit.shares_by(unlike)
    with pytest.raises(TypeError, match="must be a column"):
        audit.shares_by("month")


def test_rows_without_a_group_come_last_and_an_unchecked_group_is_unknown(months):
    model, table = months
    audit = audit_of(model, table)
    groups = table["month"].copy()
    groups[audit.label_table(0.8).query("source == 'inferred'").index[:5]] = None
    found = audit.shares_by(groups)
    last = found[-4:]
    assert last["group"].isna().all()
    assert last[["low", "high", "n_rows", "n_audited"]].to_numpy().tolist() == [[0, 1, 5, 0]] * 4

    ax = found.plot(ax=Figure().subplots())
    assert [tick.get_text() for tick in ax.get_xticklabels()] == [*MONTHS, "missing"]
    of_last_class = found[found["class"] == "D"]
    assert ax.lines[3].get_ydata().tolist() == of_last_class["estimate"].tolist()
    ends = np.array(ax.collections[3].get_segments())[:, :, 1]
    np.testing.assert_allclose(ends, of_last_class[["low", "high"]])
