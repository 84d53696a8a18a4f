"""Everything that a model offers, when it has a text."""

import pickle

import dask.dataframe as dd
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.model_selection import cross_val_score
from text_cases import TOPIC_WORDS, WordVectors, accuracy, tickets

from s4vm_formula import (
    LabeledKFold,
    S4VMClassifier,
    evaluate,
    first_labels,
    load,
    s4vm,
    tune_control,
    tune_s4vm,
)

DF, TRUTH = tickets()
NEW, NEW_TRUTH = tickets(60, seed=1)
FORMULA = "topic ~ text(body) + channel"


@pytest.fixture(scope="module")
def model():
    return s4vm(FORMULA, DF, probability=True, random_state=0)


def test_unlabeled_and_new_rows_get_their_topics(model):
    assert model.transduction.index.equals(DF.index[12:])
    assert accuracy(model.transduction, TRUTH) > 0.9
    assert accuracy(model.predict(NEW), NEW_TRUTH) > 0.9


def test_probabilities_favour_the_true_topic(model):
    probabilities = model.predict_proba(NEW)
    np.testing.assert_allclose(probabilities.sum(axis=1), 1)
    assert accuracy(probabilities.idxmax(axis=1), NEW_TRUTH) > 0.9


@pytest.mark.parametrize("predictor", ["svm", "committee"])
def test_either_predictor_labels_new_rows(predictor):
    model = s4vm("topic ~ text(body)", DF, predictor=predictor, random_state=0)
    assert accuracy(model.predict(NEW), NEW_TRUTH) > 0.9


def test_keywords_are_each_topic_s_words(model):
    table = model.keywords(n=5)
    assert table.shape == (5, 3)
    for topic, words in TOPIC_WORDS.items():
        assert set(table[topic]) <= set(words.split())


def test_keywords_come_from_each_text_and_are_spelled_as_written():
    titles = {"billing": "ΚΑΛΌΣ", "delivery": "Café", "login": "密码"}
    table = DF.assign(topic=TRUTH, title=TRUTH.map(titles))
    found = s4vm("topic ~ hours + text(body) + text(title)", table).keywords(6)
    for topic, word in {"billing": "καλός", "delivery": "café", "login": "密码"}.items():
        assert word in found[topic].tolist()
        assert set(found[topic]) & set(TOPIC_WORDS[topic].split())


def test_keywords_need_a_text_and_a_count(model):
    with pytest.raises(ValueError, match="`n`"):
        model.keywords(0)
    with pytest.raises(ValueError, match="needs a model with a text"):
        s4vm("topic ~ hours", DF[:12]).keywords()


@pytest.mark.parametrize("text_model", [None, WordVectors()])
def test_first_labels_cover_the_topics(text_model):
    chosen = first_labels("~ text(body)", DF, n=9, random_state=0, text_model=text_model)
    assert set(TRUTH[chosen.index]) == set(TOPIC_WORDS)


def test_a_topic_with_no_label_is_unfamiliar_and_asked_about():
    table = tickets(n_labeled=30)[0]
    table["topic"] = table["topic"].mask(TRUTH == "login")
    model = s4vm("topic ~ text(body)", table, random_state=0)
    assert "login" in TRUTH[model.next_labels(3).index].tolist()
    unfamiliar = model.label_table()["unfamiliar"].groupby(TRUTH).mean()
    assert unfamiliar.idxmax() == "login"


def test_a_wrong_label_is_suspected():
    table = tickets(n_labeled=30)[0]
    table.loc[1000, "topic"] = "login"
    suspects = s4vm(FORMULA, table, random_state=0).suspect_labels(1)
    assert suspects["suggested"].to_dict() == {1000: "billing"}


def test_an_audit_of_all_rows_finds_the_accuracy(model):
    rows = model.audit_rows(len(model.transduction), random_state=0)
    audit = model.audit(TRUTH[rows.index])
    assert audit.accuracy.estimate == pytest.approx(accuracy(model.transduction, TRUTH))


@pytest.mark.parametrize("formula", [FORMULA, "topic ~ text(body) + channel * hours"])
@pytest.mark.parametrize("data", [None, NEW.assign(topic=NEW_TRUTH)], ids=["training", "new"])
def test_importance_counts_a_text_once(formula, data):
    table = s4vm(formula, DF.assign(topic=TRUTH)).importance(data).table["importance"]
    assert set(table.index) == {"body", "channel"} | ({"hours"} if "hours" in formula else set())
    assert table["body"] > 40
    assert table.drop("body").abs().max() < 10


def test_plot_projects_a_text(model):
    plt.switch_backend("agg")
    assert "principal component 1" in model.plot(grid=20).get_xlabel()
    with pytest.raises(ValueError, match="body"):
        model.plot("body ~ channel")
    plt.close("all")


def test_cross_tune_and_evaluate_score_texts():
    table, formula = tickets(n_labeled=30)[0], "topic ~ text(body)"
    assert s4vm(formula, table, cross=3, random_state=0).tot_accuracy > 80
    control = tune_control(cross=3, best_model=False)
    tuned = tune_s4vm(formula, table, cost=[1, 10], tunecontrol=control, random_state=0)
    assert tuned.best_performance < 0.2
    result = evaluate(formula, DF.assign(topic=TRUTH), n_labeled=9, repeats=2, random_state=0)
    assert result.draws["s4vm"].min() > 80


def test_a_regression_reads_a_text():
    target = TRUTH.map({"billing": 1.0, "delivery": 5.0, "login": 9.0})
    model = s4vm("days ~ text(body)", DF.assign(days=target))
    assert np.corrcoef(model.predict(NEW), target[NEW.index])[0, 1] > 0.9


@pytest.mark.parametrize("rows", [True, False])
def test_a_saved_model_predicts_alike_and_holds_no_whole_text(model, rows, tmp_path):
    model.save(path := tmp_path / "model", rows=rows)
    opened = load(path)
    pd.testing.assert_frame_equal(opened.predict_proba(NEW), model.predict_proba(NEW))
    pd.testing.assert_series_equal(opened.predict(NEW), model.predict(NEW))
    assert b"invoice" in path.read_bytes()
    assert DF["body"].iloc[0].encode() not in path.read_bytes()
    if rows:
        pd.testing.assert_frame_equal(opened.keywords(), model.keywords())
        pd.testing.assert_frame_equal(opened.next_labels(), model.next_labels())


def test_a_text_beside_a_factor_of_very_many_levels():
    table, truth = tickets(1200, 1200)
    table["shop"] = pd.Categorical(np.arange(1200) // 2)
    model = s4vm("topic ~ shop + text(body) + channel:hours", table)
    assert accuracy(model.predict(table[:60]), truth) > 0.9
    assert model.keywords(1)["login"].item() in TOPIC_WORDS["login"].split()
    assert model.importance(table[:60]).table.index[0] == "body"


def test_dask_s_partitions_get_the_same_labels(model):
    copy = pickle.loads(pickle.dumps(model))
    parts = dd.from_pandas(NEW, npartitions=3)
    labels = parts.map_partitions(copy.predict, meta=model.predict(NEW[:1])).compute()
    assert labels.tolist() == model.predict(NEW).tolist()


@pytest.mark.parametrize(
    "columns",
    [lambda t: t["body"].tolist(), lambda t: t["body"], lambda t: t[["body", "channel"]]],
    ids=["list", "series", "frame"],
)
def test_the_estimator_takes_texts(columns):
    estimator = S4VMClassifier(random_state=0).fit(columns(DF), DF["topic"])
    assert np.mean(estimator.transduction_ == TRUTH) > 0.9
    assert estimator.score(columns(NEW), NEW_TRUTH) > 0.9
    apart = clone(estimator).fit(columns(DF[:12]), TRUTH[:12], unlabeled=columns(DF[12:]))
    scores = [fitted.decision_function(columns(NEW)) for fitted in (estimator, apart)]
    np.testing.assert_allclose(*scores)


def test_the_estimator_offers_what_its_predictor_has():
    by_committee = S4VMClassifier(kernel="linear", random_state=0).fit(DF["body"], DF["topic"])
    predicted = by_committee.predict(NEW["body"])
    for answer in (by_committee.predict_proba, by_committee.decision_function):
        assert np.mean(by_committee.classes_[answer(NEW["body"]).argmax(axis=1)] == predicted) > 0.9
    assert not hasattr(by_committee, "coef_")
    by_svm = clone(by_committee).set_params(predictor="svm").fit(DF["body"], DF["topic"])
    assert by_svm.coef_.shape == (3, 128)


def test_the_estimator_cross_validates_with_a_sentence_model():
    estimator = S4VMClassifier(text_model=WordVectors(), random_state=0)
    table = tickets(n_labeled=30)[0]
    assert cross_val_score(estimator, table["body"], table["topic"], cv=LabeledKFold(2)).min() > 0.8


def test_the_estimator_refuses_a_missing_text_and_a_needless_model():
    texts = DF["body"].tolist()
    with pytest.raises(ValueError, match="Row 1 has a missing value"):
        S4VMClassifier().fit([texts[0], None, *texts[2:]], TRUTH)
    with pytest.raises(ValueError, match="Row 1 has a missing value"):
        S4VMClassifier().fit(texts, TRUTH).predict([texts[0], None])
    with pytest.raises(ValueError, match="`text_model` needs"):
        S4VMClassifier(text_model=WordVectors()).fit(DF[["hours"]], TRUTH)


@pytest.mark.parametrize(("cost", "collapses"), [(0.1, True), (100, False)])
def test_the_summary_says_when_the_plain_svm_gives_nearly_all_rows_one_class(cost, collapses):
    commonest = TRUTH.iloc[0]
    uneven = DF.assign(topic=DF["topic"].fillna(TRUTH[commonest == TRUTH][-3:]))
    fitted = s4vm(FORMULA, uneven, cost=cost, random_state=0)
    share = (fitted.baseline.transduction == commonest).mean()
    assert (share > 0.9) == collapses
    note = f'The plain SVM labels {share:.0%} of these rows "{commonest}"'
    text = " ".join(str(fitted.summary()).split())
    assert (note in text) == ("The plain SVM labels" in text) == collapses
