"""Answers that are blank, unsure or spelled in another way."""

import numpy as np
import pandas as pd
import pytest
from model_cases import QUICK, churn, iris, keep_labels
from sklearn.metrics import precision_score, recall_score

from s4vm_formula import s4vm


@pytest.fixture(scope="module")
def customers():
    table = churn(0, 3000, gap=1.2)
    return s4vm("kind ~ .", keep_labels(table, range(80)), **QUICK), table["kind"][80:]


def in_words(audit):
    return " ".join(str(audit).split())


@pytest.mark.parametrize("by_class", [False, True])
@pytest.mark.parametrize("skipped", ["wrong", "right"])
def test_every_interval_holds_whichever_rows_are_blank(customers, skipped, by_class):
    model, truth = customers
    labels, plain = model.transduction, model.baseline.transduction
    is_right = labels == truth
    recalls, plain_recalls = (recall_score(truth, y, average=None) for y in (labels, plain))
    true = np.r_[
        is_right.mean(),
        is_right.mean() - np.mean(plain == truth),
        recalls.mean(),
        (recalls - plain_recalls).mean(),
        truth.value_counts(normalize=True).sort_index(),
        precision_score(truth, labels, average=None),
        recalls,
    ]
    is_skipped = (is_right == (skipped == "right")) & (np.arange(len(truth)) % 4 > 0)
    held = []
    for seed in range(10):
        rows = model.audit_rows(600, random_state=seed, by_class=by_class).index
        audit = model.audit(truth.mask(is_skipped)[rows])
        table = audit.by_class.to_numpy()
        ends = [audit.accuracy, audit.gain, audit.balanced_accuracy, audit.balanced_gain]
        _, low, high = np.vstack([*ends, audit.shares, table[:, :3], table[:, 3:]]).T
        held.append((low <= true) & (true <= high))
    assert np.sum(held, axis=0).min() >= 9


def test_accept_takes_a_blank_for_a_wrong_label_and_the_print_says_what_that_costs(customers):
    model, truth = customers
    labels = model.transduction[model.audit_rows(1000, random_state=0).index]
    is_wrong = labels != truth[labels.index]
    skipping, answering = model.audit(labels.mask(is_wrong)), model.audit(truth[labels.index])
    assert skipping.accept(0.9).equals(answering.accept(0.9))
    assert 0 < skipping.accept(0.9).mean() < 0.99
    assert skipping.accuracy == pytest.approx((1, answering.accuracy.low, 1))
    assert f"The sample has {is_wrong.sum()} blank answers" in in_words(skipping)
    assert "The answered rows alone would give 99.6% to 100.0%" in in_words(skipping)
    assert "the blanks cost up to" in in_words(skipping)
    assert "blank" not in in_words(answering)


def test_answers_are_read_in_any_spelling_and_a_doubt_is_a_blank(customers):
    model, truth = customers
    clean = truth[model.audit_rows(200, random_state=0).index].copy()
    typed = pd.concat([clean[:100].str.title(), clean[100:].str.upper() + " "])
    clean.iloc[:4], typed.iloc[:4] = None, ["?", "not sure", "n/a", "Skip"]
    audit, expected = model.audit(typed), model.audit(clean)
    assert str(audit) == str(expected)
    assert audit.label_table(0.8).equals(expected.label_table(0.8))


@pytest.mark.parametrize(
    ("answer", "cause"), [('"', "ditto mark"), ("yes?", "a doubt"), ("yes, no", "a list")]
)
def test_an_answer_that_is_no_class_is_refused(customers, answer, cause):
    model, truth = customers
    answers = truth[model.audit_rows(50, random_state=0).index].copy()
    answers.iloc[7] = answer
    with pytest.raises(ValueError, match=cause):
        model.audit(answers)


def test_a_misspelled_class_is_refused_unless_the_answers_declare_it():
    table = iris()
    model = s4vm("kind ~ .", keep_labels(table, range(0, 150, 10)), **QUICK)
    answers = table["kind"][model.audit_rows(40, random_state=0).index].copy()
    answers.iloc[7] = "setsoa"
    with pytest.raises(ValueError, match="respell it if 'setosa' is meant"):
        model.audit(answers)
    assert "setsoa" in model.audit(answers.astype("category")).shares.index
