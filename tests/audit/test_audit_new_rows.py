"""The label table and the audit for a table that the model was not fitted to."""

import numpy as np
import polars as pl
import pytest
from model_cases import QUICK, churn, keep_labels
from scipy import sparse
from sklearn.metrics import roc_auc_score

from s4vm_formula import load, s4vm

COLUMNS = ["label", "source", "changed", "probability", "unfamiliar", "row"]


def fitted(**arguments):
    return s4vm("kind ~ .", keep_labels(churn(0, 500, 2.0), range(80)), **QUICK, **arguments)


@pytest.fixture(scope="module")
def model():
    return fitted(na_action="omit")


@pytest.fixture
def new():
    table = churn(1, 800, 2.0).rename("n{}".format)
    table.loc["n3", "a"] = np.nan
    return table


def test_the_table_has_predicts_labels_and_does_not_read_the_response(model, new):
    table, predicted = model.label_table(new), model.predict(new)
    assert list(table) == COLUMNS
    assert table["label"].equals(predicted)
    assert table["source"].tolist() == ["inferred"] * 3 + ["left out"] + ["inferred"] * 796
    assert table.equals(model.label_table(new.drop(columns="kind")))
    table = table.drop("n3")
    assert table["changed"].equals((predicted != model.baseline.predict(new)).drop("n3"))
    assert table["changed"].any()
    assert roc_auc_score((predicted == new["kind"]).drop("n3"), table["probability"]) > 0.75
    assert list(model.label_table(new[:0])) == COLUMNS


@pytest.mark.parametrize("arguments", [{"probability": True, "predictor": "svm"}, {}])
def test_the_probability_is_that_of_predict_proba_if_the_model_has_it(new, arguments):
    model, new = fitted(**arguments), new.dropna()
    table, shares = model.label_table(new), model.predict_proba(new)
    expected = np.where(table["label"] == "yes", shares["yes"], shares["no"])
    np.testing.assert_allclose(table["probability"], expected, rtol=1e-6)


def test_a_new_kind_of_row_is_unfamiliar(model, new):
    new.iloc[-150:, 2:4] += 6
    with pytest.warns(UserWarning, match="beyond the range"):
        scores = model.label_table(new)["unfamiliar"]
    assert scores[-150:].mean() > 0.8 > 0.5 > scores[:-150].mean()


@pytest.mark.parametrize("rows", [True, False])
def test_an_audit_measures_predict_also_from_a_file(model, new, rows, tmp_path):
    model.save(tmp_path / "model", rows=rows)
    model = load(tmp_path / "model")
    checked = model.audit_rows(300, newdata=new, random_state=0)
    assert checked.index.equals(new.index[checked["row"]])
    audit = model.audit(new["kind"][checked.index], newdata=new)
    is_right = model.predict(new) == new["kind"]
    assert audit.accuracy.estimate == pytest.approx(is_right[checked.index].mean())
    assert (audit.gain is not None) == rows == ("plain SVM" in " ".join(str(audit).split()))
    table = audit.label_table(0.9)
    inferred = table[table["source"] == "inferred"]
    assert inferred["accepted"].mean() > 0.5
    assert is_right[inferred.index[inferred["accepted"]]].mean() >= 0.9
    for name in ("changed", "unfamiliar"):
        assert set(inferred[name].notna()) == {rows}
    assert inferred["probability"].notna().all()
    with pytest.raises(ValueError, match="same `newdata`" if rows else "rows=False"):
        model.audit(new["kind"][checked.index])


def test_without_probabilities_the_surest_rows_are_those_far_from_the_boundary(new, tmp_path):
    s4vm("kind ~ .", churn(0, 300, 2.0)).save(tmp_path / "model", rows=False)
    model, new = load(tmp_path / "model"), new.dropna()
    assert model.label_table(new)["probability"].isna().all()
    is_right = model.predict(new) == new["kind"]
    flags = model.audit(new["kind"], newdata=new).accept(0.98)[is_right]
    distances = model.decision_function(new).squeeze().abs()[is_right]
    assert distances[flags].min() >= distances[~flags].max()


def test_a_level_that_is_new_is_treated_as_in_predict():
    table = churn(0, 200, 2.0).assign(plan=["basic", "plus"] * 100)
    model = s4vm("kind ~ .", keep_labels(table, range(60)), **QUICK)
    new = table[:4].assign(plan=["basic", "gold", "plus", "plus"])
    with pytest.raises(ValueError, match="gold"):
        model.label_table(new)
    assert model.label_table(new, unseen="missing")["source"][1] == "left out"
    assert sorted(model.audit_rows(newdata=new, unseen="missing").index) == [0, 2, 3]


def test_new_rows_come_in_any_container(model, new):
    new = new.dropna().reset_index(drop=True)
    assert model.label_table(pl.from_pandas(new)).equals(model.label_table(new))
    x, y = sparse.csr_array(new.iloc[:, :5]), new["kind"].where(new.index < 80)
    of_matrix = s4vm(x[:300], y[:300], **QUICK)
    for rows in (x[300:], x[300:].toarray()):
        assert of_matrix.label_table(rows)["label"].equals(of_matrix.predict(rows))
