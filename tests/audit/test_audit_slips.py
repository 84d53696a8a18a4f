"""Slips that once made the audit certify wrong labels."""

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from model_cases import QUICK, churn, keep_labels

from s4vm_formula import s4vm
from s4vm_formula.datasets import hide_labels, load_glass


@pytest.fixture(scope="module")
def glass():
    table = load_glass()
    few = hide_labels(table, "Type", keep=30, random_state=0)
    return s4vm("Type ~ .", few, **QUICK), table["Type"]


@pytest.fixture(scope="module")
def customers():
    table = churn(0, 3000, gap=2.0)
    return s4vm("kind ~ .", keep_labels(table, range(80)), **QUICK), table["kind"]


def in_words(audit):
    return " ".join(str(audit).split())


def test_a_table_of_advice_is_refused_while_one_of_its_columns_marks_it(glass):
    model, truth = glass
    inferred = model.label_table().query("source == 'inferred'")
    advice = {
        "next_labels": (model.next_labels(60), ["score"]),
        "suspect_labels": (model.suspect_labels(), ["suggested"]),
        "label_table": (inferred, ["source", "changed", "probability", "unfamiliar"]),
    }
    for name, (table, marks) in advice.items():
        slips = [table.assign(answer=truth), table.assign(label=truth), table.drop(columns="row")]
        for slip in [*slips, *(table[["row", "label", mark]] for mark in marks)]:
            with pytest.raises(ValueError, match=f"is a table of `{name}`"):
                model.audit(slip)


def test_columns_of_the_users_own_mark_no_advice():
    table = churn(0, 300, gap=2.0).rename(columns={"a": "score"})
    model = s4vm("kind ~ .", keep_labels(table, range(40)), **QUICK)
    checked = model.audit_rows(80, random_state=0).join(table).rename(columns={"kind": "label"})
    checked[["source", "from"]] = "Kim", "Oslo"
    assert str(model.audit(checked)) == str(model.audit(checked["label"]))
    with pytest.raises(ValueError, match="is a table of `next_labels`"):
        model.audit(model.next_labels())


@pytest.mark.parametrize("choice", ["next_labels", "surest", "least sure", "top of the table"])
def test_chosen_rows_are_called_not_random_and_accept_nothing(customers, choice):
    model, truth = customers
    sureness = model.label_table()["probability"].dropna()
    rows = {
        "next_labels": lambda: model.next_labels(30).index,
        "surest": lambda: sureness.nlargest(100).index,
        "least sure": lambda: sureness.nsmallest(30).index,
        "top of the table": lambda: sureness.index[:100],
    }[choice]()
    with pytest.warns(UserWarning, match="rows are not random"):
        audit = model.audit(truth[rows])
    assert not audit.is_random
    assert in_words(audit).startswith("The audited rows are not random")
    assert "random rows" not in in_words(audit)
    assert audit.accuracy[1:] == (0, 1)
    assert (audit.shares["high"] - audit.shares["low"] == 1).all()
    for by_class in (False, True):
        with pytest.warns(UserWarning, match="no row can be accepted"):
            assert not audit.accept(0.5, by_class=by_class).any()
    with pytest.warns(UserWarning, match="no row can be accepted"):
        assert not audit.label_table(0.5).query("source == 'inferred'")["accepted"].any()


@pytest.mark.parametrize("n", [5, 30, 200])
def test_next_labels_are_known_even_if_they_look_like_a_draw_by_class(n):
    table = churn(0, 3000, gap=2.0)
    model = s4vm("kind ~ .", keep_labels(table, range(80)), metric="balanced_accuracy", **QUICK)
    with pytest.warns(UserWarning, match="not random: they are those of `next_labels`"):
        model.audit(table["kind"][model.next_labels(n).index])


def test_a_users_own_random_sample_keeps_working(customers):
    model, truth = customers
    labels = model.transduction
    simple = [labels.sample(100, random_state=seed) for seed in range(30)]
    for sample in [*simple, labels.groupby(labels).sample(70, random_state=0), labels[::20]]:
        assert model.audit(truth[sample.index]).accept(0.7).any()


def test_a_sample_of_one_label_does_not_speak_for_the_other(customers):
    model, truth = customers
    labels = model.transduction
    audit = model.audit(truth[labels[labels == "yes"].sample(100, random_state=0).index])
    assert audit.accuracy.low < (labels == "yes").mean()
    assert "No row labeled 'no' was checked" in in_words(audit)
    assert set(labels[audit.accept(0.8, by_class=True)]) == {"yes"}


def test_the_gain_lies_within_the_share_of_changed_labels(customers):
    model, truth = customers
    bound = model.safety.n_changed / len(model.transduction)
    assert 0 < bound < 0.1
    for seed in range(40):
        rows = model.audit_rows(30, random_state=seed, by_class=seed % 2 == 1)
        estimate, low, high = model.audit(truth[rows.index]).gain
        assert -bound <= low <= estimate <= high <= bound


def test_the_verdict_is_in_the_models_metric():
    """Favouring the rare class costs accuracy, and gains balanced accuracy."""
    table = churn(1, 3000, gap=1.2)
    model = s4vm("kind ~ .", keep_labels(table, range(80)), metric="balanced_accuracy", **QUICK)
    truth = table["kind"][80:]
    ours, plain = (fit.transduction == truth for fit in (model, model.baseline))
    gain = ours.mean() - plain.mean()
    balanced_gain = (ours.astype(int) - plain).groupby(truth).mean().mean()
    assert gain * balanced_gain < 0

    audit = model.audit(truth)
    assert audit.accuracy.estimate == pytest.approx(ours.mean())
    assert audit.gain.estimate == pytest.approx(gain)
    assert audit.balanced_accuracy.estimate == pytest.approx(ours.groupby(truth).mean().mean())
    assert audit.balanced_gain.estimate == pytest.approx(balanced_gain)
    assert f"balanced accuracy over the plain SVM is {100 * balanced_gain:+.1f}" in in_words(audit)
    assert f"the changes {'helped' if balanced_gain > 0 else 'hurt'}" in in_words(audit)


def test_the_delivered_table_has_the_auditors_answers_and_keeps_the_rest(customers):
    model, truth = customers
    answers = truth[model.audit_rows(200, random_state=0).index].copy()
    blank, answered = answers.index[:5], answers.index[5:]
    answers[blank], answers[answered[0]] = None, "moved away"
    audit, before = model.audit(answers), model.label_table()
    table = audit.label_table(precision=0.87)
    assert (before.loc[answered, "label"] != answers[answered]).sum() > 3
    assert table.loc[answered, "label"].tolist() == answers[answered].tolist()
    assert table.index[table["source"] == "audited"].equals(answered.sort_values())
    assert set(table.loc[blank, "source"]) == {"inferred"}
    for name in ("label", "changed", "probability", "row"):
        assert table[name].drop(answered).equals(before[name].drop(answered))
    is_inferred = table["source"] == "inferred"
    assert table["accepted"][~is_inferred].all()
    assert table["accepted"][is_inferred].equals(audit.accept(0.87).drop(answered))
    assert 0 < table["accepted"][is_inferred].mean() < 1


@pytest.mark.parametrize("frame", [pl.DataFrame, pl.LazyFrame, pa.table, dict, pd.DataFrame])
def test_the_answers_may_come_in_any_frame(customers, frame):
    model, truth = customers
    rows = model.audit_rows(50, random_state=0)
    cells = {"row": rows["row"].tolist(), "label": [None, *truth[rows.index[1:]]]}
    expected = model.audit(pd.Series(np.array(cells["label"]), rows.index))
    assert str(model.audit(frame(cells))) == str(expected)
