"""From no labels to a labeled table: first labels, rounds of labeling, and the table."""

import numpy as np
import pandas as pd
import pytest
from model_cases import QUICK, blobs, improved_model, keep_labels
from scipy import sparse
from sklearn.datasets import load_digits
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from s4vm_formula import S4VMClassifier, evaluate, first_labels, load, s4vm, tune_s4vm


def test_twenty_first_labels_cover_the_ten_digits():
    x, y = load_digits(return_X_y=True)
    assert len(set(y[first_labels(x, random_state=0)["row"]])) == 10


def test_first_labels_read_tables_as_a_fit_does():
    table = blobs(4, 80).rename("r{}".format)
    table.loc[::9, "a"] = np.nan
    rows = first_labels("~ a + b", table, 4, random_state=0)
    assert sorted(table["kind"][rows.index]) == list("ABCD")
    assert rows.index.equals(table.index[rows["row"]])
    for labeled in [], [1, 2]:
        assert first_labels("kind ~ .", keep_labels(table, labeled), 4, random_state=0).equals(rows)
    assert len(first_labels("~ a + b", table, 99)) == 80
    copies = sparse.csr_array(np.eye(2)[np.arange(12) % 2])
    assert first_labels(copies, n=5)["row"].nunique() == 5
    with pytest.raises(ValueError, match="`n` must be a whole number from 1 to 1000"):
        first_labels("~ a + b", table, 0)


def test_a_class_with_no_label_is_noticed_and_asked_about():
    table = blobs(3, 150).rename("r{}".format)
    is_hidden = table["kind"] == "C"
    model = s4vm("kind ~ .", keep_labels(table, np.flatnonzero(~is_hidden)[:12]), **QUICK)
    unfamiliar = model.label_table()["unfamiliar"]
    assert unfamiliar[is_hidden].min() > unfamiliar[~is_hidden].max()
    assert "About 50 unlabeled rows" in " ".join(str(model.summary()).split())
    first = model.next_labels(1).index
    second = model.next_labels(1, exclude=first).index
    assert is_hidden[first.union(second)].tolist() == [True, True]
    assert "unlike" not in str(s4vm("kind ~ .", keep_labels(table, range(12)), **QUICK).summary())


def test_excluded_rows_are_never_asked_about():
    model = improved_model()
    asked = model.next_labels(4)
    rest = model.next_labels(200, exclude=asked.index)
    assert set(rest.index) == set(model.transduction.index) - set(asked.index)
    assert model.next_labels(200, exclude=asked).equals(rest)
    assert asked.index[0] not in model.next_labels(200, exclude=asked.index[0]).index
    with pytest.raises(ValueError, match="not in the index: '3'"):
        model.next_labels(exclude=[3])
    with pytest.raises(ValueError, match="`exclude` must be values of the index"):
        model.next_labels(exclude=model.transduction == "upper")


def test_row_tells_apart_rows_that_share_an_index():
    table = blobs(2, 40)
    more = table[20:].reset_index(drop=True)
    model = s4vm("kind ~ .", keep_labels(table[:20], range(6)), unlabeled=more, **QUICK)
    asks = model.next_labels, model.suspect_labels, model.label_table, model.audit_rows
    for ask in asks:
        with pytest.warns(UserWarning, match="index is not unique"):
            found = ask()
        assert (found.index == found["row"] % 20).all()
    found["label"] = table["kind"].to_numpy()[found["row"]]
    assert model.audit(found).accuracy.estimate == 1
    with pytest.raises(ValueError, match="Several unlabeled rows are called"):
        model.audit(found["label"])


def test_a_pipeline_keeps_the_index():
    table = keep_labels(blobs(2, 30), range(6)).rename("r{}".format)
    pipeline = make_pipeline(StandardScaler(), S4VMClassifier(**QUICK))
    asked = pipeline.fit(table[["a", "b"]], table["kind"])[-1].model_.next_labels(3)
    assert asked.index.equals(table.index[asked["row"]])


def test_the_label_table_has_the_transduction_and_what_changed():
    model = improved_model(cross=2)
    table = model.label_table()
    inferred = table[table["source"] == "inferred"]
    assert inferred["label"].equals(model.transduction)
    assert inferred["changed"].equals(model.transduction != model.baseline.transduction)
    assert inferred[["probability", "unfamiliar"]].stack().between(0, 1).all()
    assert table["label"][table["source"] == "given"].tolist() == ["upper"] * 2 + ["lower"] * 2
    assert "assumes labels drawn at random" in " ".join(str(model.summary()).split())


def test_the_label_table_has_the_rows_that_the_fit_left_out(tmp_path):
    table = keep_labels(blobs(2, 12), range(6)).rename("r{}".format)
    table.loc[["r1", "r8"], "a"] = table.loc["r10"] = np.nan
    with pytest.warns(UserWarning, match="Left out 1 labeled row"):
        model = s4vm("kind ~ .", table[:9], unlabeled=table[9:], na_action="omit", **QUICK)
    model.save(tmp_path / "model")
    found = load(tmp_path / "model").label_table()
    assert found.equals(model.label_table())
    assert (found.index.tolist(), found["row"].tolist()) == (table.index.tolist(), [*range(12)])
    assert "".join(found["label"].fillna("-")) == "ABABABAB-B-B"
    assert "".join(source[0] for source in found["source"]) == "ggggggiilili"


@pytest.mark.parametrize(
    ("formula", "marker", "written"),
    [
        ("kind ~ .", 0, lambda codes: codes),
        ("factor(kind) ~ .", 0, lambda codes: codes.astype("category")),
        ("kind ~ .", 0, lambda codes: codes.map({0: "0.0", 1: "a", 2: "b"})),
        ("kind ~ .", "?", lambda codes: codes.map({0: "?", 1: "a", 2: "b"})),
        ("I(kind > 1) ~ .", 0, lambda codes: codes),
    ],
)
def test_a_marker_is_read_as_a_missing_label(formula, marker, written, tmp_path):
    codes = pd.Series(np.arange(30) % 2 + 1).where(np.arange(30) < 8, 0)
    table = blobs(2, 30).assign(kind=written(codes))
    s4vm(formula, table, unlabeled_label=marker, **QUICK).save(tmp_path / "model")
    model = load(tmp_path / "model")
    assert model.transduction.to_dict() == {row: model.levels[row % 2] for row in range(8, 30)}
    assert len(model.levels) == 2
    assert "8 rows" in model.importance(table).measure


def test_tune_and_evaluate_take_the_marker():
    x, y = blobs(2, 30)[["a", "b"]], np.where(np.arange(30) < 8, np.arange(30) % 2, 9)
    settings = {"unlabeled_label": 9, **QUICK}
    assert tune_s4vm(x, y, validation_x=x, validation_y=y, **settings).best_performance == 0
    assert (evaluate(x, y, n_labeled=4, repeats=2, **settings).draws["s4vm"] == 100).all()


def test_without_unlabeled_rows_or_classes_there_is_nothing_to_audit():
    model = s4vm("kind ~ .", blobs())
    assert (model.label_table()["source"] == "given").all()
    for ask in model.audit_rows, lambda: model.audit(pd.Series({0: "A"})):
        with pytest.raises(ValueError, match="unlabeled rows"):
            ask()
    with pytest.raises(ValueError, match="`label_table` needs classes"):
        s4vm("a ~ b", blobs()).label_table()
