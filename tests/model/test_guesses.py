"""What a fit makes of guesses and of descriptions."""

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import make_blobs

from s4vm_formula import evaluate, load, s4vm

FORMULA, NAMES = "y ~ a + b + guess(llm)", np.array(["ant", "bee", "cow"])
X, CODES = make_blobs(450, centers=[[0, 0], [5, 0], [0, 5]], cluster_std=1.2, random_state=0)
TRUTH = pd.Series(NAMES[CODES])


def table(n_labels, wrong=0.3):
    """That share of the guesses is of the next class."""
    is_wrong = np.random.default_rng(0).random(len(X)) < wrong
    guesses, labels = NAMES[(CODES + is_wrong) % 3], TRUTH.where(TRUTH.index < n_labels)
    return pd.DataFrame({"a": X[:, 0], "b": X[:, 1], "llm": guesses, "y": labels})


def accuracy(labels):
    return (labels == TRUTH[labels.index]).mean()


@pytest.fixture(scope="module")
def model():
    return s4vm(FORMULA, table(60))


def test_labels_put_guesses_right(model):
    assert list(model.baseline.transduction) == list(table(60)["llm"][60:])
    assert accuracy(model.transduction) > 0.93
    assert model.safety.n_changed == (model.transduction != model.baseline.transduction).sum()
    assert list(model.predict(table(60)[60:])) == list(model.transduction)
    assert "most often says" in " ".join(str(model.summary()).split())


def test_with_no_label_the_guesses_stand_and_teach():
    rows = table(0)
    rows["llm"] = rows["llm"].mask(rows.index < 100)
    model = s4vm(FORMULA, rows)
    assert list(model.transduction[100:]) == list(rows["llm"][100:])
    assert accuracy(model.transduction[:100]) > 0.85
    assert accuracy(model.predict(rows[["a", "b"]])) > 0.85
    assert len(model.next_labels(10)) == 10
    with pytest.raises(ValueError, match="label"):
        model.predict_proba(rows)


@pytest.mark.parametrize("n_labels", [1, 5, 20, 100])
def test_guesses_that_know_more_than_the_columns_are_kept(n_labels):
    noise = np.random.default_rng(n_labels).normal(size=(2, len(X)))
    model = s4vm(FORMULA, table(n_labels, wrong=0.1).assign(a=noise[0], b=noise[1]))
    assert accuracy(model.transduction) > accuracy(model.baseline.transduction) - 0.01


def test_useless_guesses_give_way_to_the_labels():
    guesses = np.random.default_rng(1).choice(NAMES, len(X))
    assert accuracy(s4vm(FORMULA, table(60).assign(llm=guesses)).transduction) > 0.9


def test_a_second_source_helps_and_is_not_the_baseline():
    rows = table(100, wrong=0.4).assign(a=X[::-1, 0], b=X[::-1, 1], other=TRUTH)
    model = s4vm(FORMULA + " + guess(other)", rows)
    assert list(model.baseline.transduction) == list(rows["llm"][100:])
    assert accuracy(model.transduction) > 0.95


def test_rows_beyond_the_sample_get_the_labels_that_predict_gives():
    model = s4vm(FORMULA, table(60), search_rows=150)
    assert list(model.predict(table(60)[60:])) == list(model.transduction)
    assert accuracy(model.transduction) > 0.9


def test_the_least_sure_guesses_are_the_wrong_ones():
    rows = table(5, wrong=0.1)
    least_sure = s4vm(FORMULA, rows).label_table()["probability"].nsmallest(30).index
    assert accuracy(rows["llm"][least_sure]) < 0.5


def test_an_audit_measures_the_guesses_too(model):
    audit = model.audit(TRUTH[model.audit_rows(150).index])
    of_guesses = accuracy(model.baseline.transduction)
    assert audit.guess_accuracy.low < of_guesses < audit.guess_accuracy.high
    assert 0 < audit.gain.low < accuracy(model.transduction) - of_guesses < audit.gain.high


def test_folds_are_scored_against_the_guesses():
    assert s4vm(FORMULA, table(60), cross=3).tot_accuracy > 85
    result = evaluate(FORMULA, table(450), n_labeled=60, repeats=2)
    assert result.table["svm"].item() == pytest.approx(100 * accuracy(table(0)["llm"]), abs=3)


@pytest.mark.parametrize("rows", [True, False])
def test_a_saved_model_answers_alike(model, rows, tmp_path):
    model.save(tmp_path / "model.s4vm", rows=rows)
    loaded, new = load(tmp_path / "model.s4vm"), table(0)
    for other in new, new[["a", "b"]]:
        np.testing.assert_allclose(loaded.predict_proba(other), model.predict_proba(other), 1e-6)


WORDS = {
    "ant": "colony mound tiny queen worker",
    "bee": "honey hive sting flower nectar",
    "cow": "milk grass calf pasture horn",
}


@pytest.fixture(scope="module")
def texts():
    random = np.random.default_rng(0)
    bodies = [" ".join(random.choice(f"{WORDS[n]} the a saw".split(), 6)) for n in TRUTH[:150]]
    return pd.DataFrame({"body": bodies})


def test_descriptions_stand_in_for_labels(texts):
    classes = {"cow": "gives milk", "ant": "lives in a colony", "bee": "makes honey"}
    model = s4vm("y ~ text(body)", texts, classes=classes)
    assert list(model.levels) == list(classes)
    assert accuracy(model.transduction) > 0.9
    assert model.predict(pd.DataFrame({"body": ["a calf"]})).item() == "cow"


def test_labels_outweigh_wrong_descriptions(texts):
    classes = {"ant": "gives milk", "bee": "lives in a colony", "cow": "makes honey"}
    model = s4vm("y ~ text(body)", texts.assign(y=TRUTH[:18]), classes=classes)
    assert accuracy(model.transduction) > 0.9
