"""The audit, against counting by hand."""

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from model_cases import QUICK, blobs, improved_model, keep_labels, moons
from scipy import stats

from s4vm_formula import load, s4vm


@pytest.fixture(scope="module")
def easy():
    """A model that labels every row rightly, and the truth. One row lacks a predictor."""
    table = blobs(2, 400).rename("r{}".format)
    few = keep_labels(table, range(6))
    few.loc["r7", "a"] = np.nan
    return s4vm("kind ~ .", few, na_action="omit", **QUICK), table["kind"]


def test_the_figures_are_those_counted_by_hand():
    model, truth = improved_model(), moons()[0]["kind"]
    rows = model.audit_rows(60, random_state=1)
    answers = truth[rows.index].copy()
    answers.iloc[:5] = [None, " ", "comet", "comet", "comet"]
    audit, given = model.audit(answers), answers[2:]
    ours, plain = (m.transduction[given.index] == given for m in (model, model.baseline))
    k = ours.sum()
    ends = stats.beta.ppf([0.025, 0.975], [k, k + 3], [61 - k, 58 - k])  # two blanks either way
    assert audit.accuracy == pytest.approx((k / 58, *ends))
    is_changed = model.transduction != model.baseline.transduction
    net_wins = (ours.astype(int) - plain)[is_changed[given.index]].mean()
    assert audit.gain.estimate == pytest.approx(is_changed.mean() * net_wins)
    assert audit.gain.low < audit.gain.estimate <= audit.gain.high == is_changed.mean()
    rates = pd.crosstab(model.transduction[given.index], given, normalize="index")
    shares = model.transduction.value_counts(normalize=True) @ rates
    assert audit.shares["estimate"].to_dict() == pytest.approx(shares.to_dict())
    assert (audit.n_audited, audit.n_blank) == (58, 2)
    text = " ".join(str(audit.summary()).split())
    for part in f"{k / 58:.1%} of the 116", "no class 'comet', which makes 3", "2 blank answers":
        assert part in text
    assert str(model.audit(rows.assign(label=answers).reset_index())) == str(audit)


def test_audit_rows_are_unlabeled_and_hide_the_label(easy):
    model, truth = easy
    rows = model.audit_rows(1000, random_state=0)
    assert list(rows) == ["row"]
    assert sorted(rows["row"]) == [6, *range(8, 400)]
    assert rows.index.equals(truth.index[rows["row"]])
    assert model.audit_rows(9, random_state=0).equals(rows[:9])
    assert not model.audit_rows(9, random_state=1).equals(rows[:9])


def test_accept_takes_the_surest_rows_but_none_that_was_found_wrong(easy, tmp_path):
    model, truth = easy
    model.save(tmp_path / "model")
    model = load(tmp_path / "model")
    sureness = model.label_table()["probability"].dropna()
    sureness = sureness.sort_values(ascending=False, kind="stable")[::-1]
    answers = truth[model.audit_rows(250, random_state=0).index].copy()
    assert model.audit(answers).accept().to_dict() == model.transduction.notna().to_dict()

    ranked = sureness.index[sureness.index.isin(answers.index)]
    wrong = [*ranked[:60], ranked[-80]]
    answers[wrong] = answers[wrong].map({"A": "B", "B": "A"})
    audit = model.audit(answers)
    flags = audit.accept(0.9)[sureness.index]
    assert 0.7 < flags.mean() < 0.85
    assert not flags[wrong].any()
    assert sureness[flags].min() >= sureness[~flags].drop(wrong).max()
    ax = audit.plot(0.9, ax=Figure().subplots())
    assert ax.lines[0].get_ydata()[-1] == pytest.approx(audit.accuracy.estimate)
    assert ax.patches[0].get_width() == flags.mean()


def test_where_no_row_is_accepted_it_says_what_would_help(easy):
    model, truth = easy
    answers = truth[model.audit_rows(400, random_state=0).index]
    with pytest.warns(UserWarning, match=r"about \d+ more audited rows") as caught:
        assert not model.audit(answers[:20]).accept().any()
    more = int(str(caught[0].message).split("about ")[1].split()[0])
    assert more < 60
    assert model.audit(answers[: 20 + more]).accept().any()
    with pytest.warns(UserWarning, match="unlikely to change that"):
        model.audit(answers.map({"A": "B", "B": "A"})).accept()


def test_answers_that_cannot_be_used_say_why(easy):
    model, truth = easy
    for rows, cause in [
        (["r9", "r2"], "not one of the unlabeled rows.*'r2'"),
        (["r7"], "not one of the unlabeled rows.*'r7'"),
        (["r9", "r9"], "twice: 'r9'"),
        ([], "has none"),
    ]:
        with pytest.raises(ValueError, match=cause):
            model.audit(truth[rows])
    with pytest.raises(ValueError, match="table of `next_labels`, whose rows are not random"):
        model.audit(model.next_labels())
    with pytest.raises(TypeError, match="must be the table of `audit_rows`"):
        model.audit(["A", "B"])
    with pytest.raises(ValueError, match="`precision` must be a number between 0 and 1"):
        model.audit(truth[8:]).accept(95)
    codes = pd.Series({"r8": 0, "r209": 1})
    with pytest.raises(ValueError, match="none of the model's classes"):
        model.audit(codes)
    assert model.audit(codes.astype("category")).accuracy.estimate == 0
