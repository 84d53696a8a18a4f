"""The audit of each class, against the truth about made-up labels."""

import warnings

import numpy as np
import pandas as pd
import pytest
from model_cases import QUICK, churn, keep_labels
from scipy import stats
from sklearn.metrics import precision_score, recall_score

from s4vm_formula import s4vm
from s4vm_formula._audit.audit import read_audit
from s4vm_formula._audit.sampling import Draw, draw_audit
from s4vm_formula._labels.label_table import Inferred, LabeledRows
from s4vm_formula._tables.input.columns import Column
from s4vm_formula._tables.input.given_rows import GivenRows
from s4vm_formula._tables.response.response import Response

N_ROWS = 4000


@pytest.fixture(scope="module")
def customers():
    table = churn(0, 3000, gap=1.6)
    return s4vm("kind ~ .", keep_labels(table, range(80)), **QUICK), table["kind"][80:]


def audit_of_arrays(inferred, levels, places, answers, metric, draw=None):
    y = np.full(len(inferred.labels), np.nan)
    given, response = GivenRows.all_in_x(pd.RangeIndex(len(y)), y), Response(None, "class", levels)
    rows = LabeledRows(given, y, response, inferred)
    return read_audit(rows, places, Column(answers.astype(float)), metric, draw=draw)


def audits_of(labels, plain, truth, n, by_class, n_audits):
    """Many audits of labels whose errors no fit would be sure to make. Surer rows come first."""
    inferred = Inferred(labels, plain, np.linspace(1, 0.5, len(labels), dtype=np.float32))
    levels = tuple(range(max(labels.max(), truth.max()) + 1))
    for seed in range(n_audits):
        places = draw_audit(labels, n, seed, by_class)
        with warnings.catch_warnings(action="ignore"):
            yield audit_of_arrays(inferred, levels, places, truth[places], "accuracy")


def test_precision_and_recall_of_a_simple_sample_are_exact_binomial(customers):
    model, truth = customers
    answers = truth[model.audit_rows(200, random_state=1).index]
    labels, found = model.transduction[answers.index], model.audit(answers).by_class
    assert list(found) == [
        *("precision", "precision_low", "precision_high", "recall", "recall_low", "recall_high")
    ]
    for name in ("no", "yes"):
        n_right, expected = int(((labels == name) & (answers == name)).sum()), []
        for among in (labels, answers):
            test = stats.binomtest(n_right, int((among == name).sum()))
            expected += [test.statistic, *test.proportion_ci()]
        assert found.loc[name].tolist() == pytest.approx(expected)


def test_a_draw_by_class_is_even_and_is_weighted_without_being_told(customers):
    model, truth = customers
    rows, labels = model.audit_rows(200, by_class=True, random_state=0), model.transduction
    drawn = labels[rows.index]
    assert drawn.value_counts().tolist() == [100, 100]
    assert drawn[:20].nunique() == 2  # the order does not give the labels away
    answers = truth[rows.index]
    weights = drawn.map(labels.value_counts())
    audit = model.audit(answers)
    assert audit.accuracy.estimate == pytest.approx(np.average(drawn == answers, weights=weights))
    recalls = recall_score(answers, drawn, average=None, sample_weight=weights)
    assert audit.by_class["recall"].tolist() == pytest.approx(recalls)
    share = np.average(answers == "yes", weights=weights)
    assert audit.shares.loc["yes", "estimate"] == pytest.approx(share)


@pytest.mark.parametrize("by_class", [False, True])
def test_intervals_hold_also_for_a_class_that_is_never_predicted(by_class):
    random = np.random.default_rng(0)
    truth = random.choice(3, N_ROWS, p=[0.85, 0.1, 0.05])
    labels, plain = (
        np.where((random.random(N_ROWS) < errors) | (truth == 2), truth != 1, truth)
        for errors in (0.04, 0.1)
    )
    recalls, plain_recalls = (recall_score(truth, y, average=None) for y in (labels, plain))
    precisions = precision_score(truth, labels, labels=[0, 1], average=None)
    held = []
    for audit in audits_of(labels, plain, truth, 80, by_class, 150):
        table = audit.by_class.to_numpy()
        ends = [audit.accuracy, audit.gain, audit.balanced_accuracy, audit.balanced_gain]
        _, low, high = np.vstack([*ends, audit.shares, table[:2, :3], table[:, 3:]]).T
        true = np.r_[
            np.mean(labels == truth),
            np.mean(labels == truth) - np.mean(plain == truth),
            recalls.mean(),
            (recalls - plain_recalls).mean(),
            np.bincount(truth) / N_ROWS,
            precisions,
            recalls,
        ]
        held.append((low <= true) & (true <= high))
    assert np.mean(held, axis=0).min() >= 0.94
    assert "The model misses '2'" in " ".join(str(audit).split())


def test_balanced_accuracy_is_covered_with_two_answers_a_class():
    """Most wrong rows get one of a few labels, where a draw by class seldom finds them."""
    random = np.random.default_rng(0)
    truth = random.integers(25, size=N_ROWS)
    labels = np.where(random.random(N_ROWS) < 0.3, random.integers(8, size=N_ROWS), truth)
    true = recall_score(truth, labels, average="macro")
    found = [audit.balanced_accuracy for audit in audits_of(labels, None, truth, 50, True, 60)]
    assert np.mean([low <= true <= high for _, low, high in found]) >= 0.94


@pytest.mark.parametrize("drawn_by_class", [False, True])
def test_accept_misses_in_at_most_one_audit_of_twenty(drawn_by_class):
    """Just too many rows of each label are wrong, wherever the line is drawn."""
    labels = (np.arange(N_ROWS) % 5 == 0).astype(int)
    is_wrong = np.arange(N_ROWS) % 9 == 0
    missed = []
    for audit in audits_of(labels, None, labels + is_wrong, 130, drawn_by_class, 150):
        # The flags of `accept`, without the slow search for a remedy that its warning needs.
        together, apart = (audit._evidence.accepted(0.9, each) for each in (False, True))
        parts = together, apart & (labels == 0), apart & (labels == 1)
        short = [is_wrong[part].sum() > 0.1 * part.sum() for part in parts]
        missed.append([short[0], any(short[1:])])
    assert np.mean(missed, axis=0).max() <= 0.05


def test_accepting_by_class_keeps_a_poor_label_from_hiding_behind_a_good_one():
    labels = (np.arange(N_ROWS) % 20 == 0).astype(int)
    truth = np.where(np.arange(N_ROWS) % 40 == 0, 0, labels)  # half of label 1 is wrong
    for audit in audits_of(labels, None, truth, 300, True, 1):
        assert set(labels[audit.accept(0.9)]) == {0, 1}
        assert audit.accept(0.9, by_class=True).tolist() == (labels == 0).tolist()


def test_rows_that_were_asked_before_are_not_accepted_and_cost_the_others_nothing():
    truth = np.arange(N_ROWS) % 2
    unaskable = np.arange(0, N_ROWS, 5)
    labels = np.where(np.isin(np.arange(N_ROWS), unaskable), 1 - truth, truth)
    inferred = Inferred(labels, None, np.linspace(1, 0.5, N_ROWS, dtype=np.float32))
    places = draw_audit(labels, 200, 0)
    answers = np.where(labels == truth, truth, np.nan)[places]
    audit = audit_of_arrays(inferred, (0, 1), places, answers, "accuracy", Draw(False, unaskable))
    assert audit.accept(0.95).tolist() == (labels == truth).tolist()
    assert audit.accuracy.low < 0.8
    assert "cannot accept the 800 rows that had been asked" in print_of(audit)


def print_of(audit):
    return " ".join(str(audit).split())


def test_the_print_names_a_missed_class_and_counts_what_the_table_accepts(customers):
    model, truth = customers
    few, many = (truth[model.audit_rows(n, random_state=0).index] for n in (20, 1500))
    assert "the table accepts" not in print_of(model.audit(few))
    audit = model.audit(many)
    accepted = audit.label_table().query("source == 'inferred'")["accepted"]
    assert f"accepts {accepted.sum():,} of the 1,420 labels that nobody checked" in print_of(audit)
    assert "before the auditor's corrections" in print_of(audit)
    assert (model.transduction[truth == "yes"] == "yes").mean() < 0.45
    assert f"misses most rows of 'yes': by {sum(many == 'yes')} audited rows" in print_of(audit)


@pytest.mark.parametrize(
    ("metric", "score"), [("accuracy", "accuracy is about 80%"), ("balanced_accuracy", "about 50%")]
)
def test_the_print_of_a_whole_audit_says_so_and_scores_the_plain_svm(metric, score):
    truth = (np.arange(100) % 5 == 0).astype(int)
    inferred = Inferred(truth, 0 * truth, np.ones(100, dtype=np.float32))
    text = print_of(audit_of_arrays(inferred, (0, 1), np.arange(100), truth, metric))
    assert f"{score}. The gain" in text
    assert "The audit took every row" in text
    assert "accepts" not in text
