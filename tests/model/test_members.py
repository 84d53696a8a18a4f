"""What a fitted model offers."""

import pickle
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from model_cases import QUICK, blobs, improved_model, iris, keep_labels, moons

from s4vm_formula import S4VM, s4vm
from s4vm_formula._method import outcome
from s4vm_formula._model.separators import Separators


def words(summary):
    return " ".join(str(summary).split())


@pytest.fixture(scope="module")
def model():
    return improved_model()


def test_answers_keep_the_callers_rows_and_mark_the_incomplete_ones():
    model = improved_model(na_action="omit")
    new = pd.DataFrame({"b": [1.0, np.nan, -0.5], "a": [0.0, 0.0, 1.0]}, index=[7, 7, 2])
    predicted, values = model.predict(new), model.decision_function(new)
    assert predicted.index.tolist() == values.index.tolist() == [7, 7, 2]
    assert predicted.fillna("?").tolist() == ["upper", "?", "lower"]
    assert np.sign(values["upper/lower"]).fillna(0).tolist() == [1, 0, -1]


@pytest.mark.parametrize("formula", ["kind ~ .", "sl ~ .", "~ ."])
def test_no_rows_get_no_answers(formula):
    model = s4vm(formula, iris())
    assert model.predict(iris()[:0]).empty
    assert model.decision_function(iris()[:0]).empty


def test_transduction_has_the_datas_rows_first_and_a_gap_for_an_incomplete_one():
    table = blobs()
    more = table[50:53].assign(a=[np.nan, *table["a"][51:53]], kind="never read")
    few = keep_labels(table[:6], range(4))
    model = s4vm("kind ~ .", few, unlabeled=more, na_action="omit", **QUICK)
    assert model.transduction.fillna("?").to_dict() == {4: "A", 5: "B", 50: "?", 51: "B", 52: "A"}
    assert model.separators.labels.index.equals(model.transduction.index)
    assert model.separators.labels.loc[50].isna().all()
    assert model.fitted.index.tolist() == [0, 1, 2, 3]
    assert "missing predictor: 1 unlabeled row." in words(model.summary())


def test_the_baseline_is_the_svm_on_the_labeled_rows_with_the_same_scaling(model):
    table, few = moons()
    scaled = (few[["a", "b"]] - model.x_scale["center"]) / model.x_scale["scale"]
    labeled = few["kind"].notna()
    plain = s4vm(scaled[labeled], few["kind"][labeled], scale=False, gamma=4, cost=10)
    assert isinstance(model.baseline, S4VM)
    np.testing.assert_allclose(
        model.baseline.decision_function(table), plain.decision_function(scaled), atol=1e-9
    )
    assert model.baseline.transduction.equals(plain.predict(scaled[~labeled]))
    assert (model.transduction != model.baseline.transduction).sum() == model.safety.n_changed


def test_the_elements_are_the_whole_svm(model):
    table = moons()[0][["a", "b"]]
    scaled = ((table - model.x_scale["center"]) / model.x_scale["scale"]).to_numpy()
    np.testing.assert_allclose(model.SV, scaled[model.index])
    assert model.SV.index.equals(table.index[model.index])
    assert model.nSV.sum() == model.tot_nSV > 4
    kernel = np.exp(-model.gamma * ((scaled[:, None] - model.SV.to_numpy()) ** 2).sum(axis=2))
    np.testing.assert_allclose(kernel @ model.coefs - model.rho, model.decision_function(table))
    with pytest.raises(ValueError, match="read-only"):
        model.rho[0] = 0


def test_coef_has_a_column_for_each_pair():
    table = iris()
    model = s4vm("kind ~ .", table, kernel="linear", scale=False)
    by_hand = table.iloc[:, :4].assign(**{"(Intercept)": 1}) @ model.coef()
    pd.testing.assert_frame_equal(by_hand, model.decision_function(table))
    with pytest.raises(ValueError, match="linear kernel"):
        s4vm("kind ~ .", table).coef()


def test_fitted_can_be_turned_off():
    model = s4vm("sl ~ .", iris(), fitted=False)
    assert model.fitted is model.residuals is model.decision_values is None


def test_one_classification_takes_no_unlabeled_row_for_an_inlier():
    table = iris().iloc[:, :4]
    with pytest.raises(ValueError, match="the 50 unlabeled rows for inliers"):
        s4vm(table[:100], unlabeled=table[100:])
    model = s4vm(table)
    assert model.fitted.dtype == bool
    assert len(model.fitted) == 150


def test_the_papers_other_labelings(model):
    labels = np.array([[0, 1, 1], [1, 1, 1], [2, 1, 0], [1, 1, 0]])
    found = outcome.Labelings(labels, np.arange(3.0), np.ones(3) / 3, 4)
    zeros = np.zeros(4, dtype=int)
    fit = replace(model._fit, plain=None, transduction=zeros)
    separators = Separators(found, fit, ("a", "b", "c"), pd.Series)
    assert separators.best().tolist() == [0, 1, 2, 1]
    assert separators.vote().tolist() == [1, 1, 2, 1]
    assert separators.weighted([1, 1, 1]).tolist() == [0, 1, 0, 0]
    assert separators.weighted([1, 8, 1]).tolist() == [1, 1, 1, 1]
    for prior in ([1, 1], [0, 0, 0], [2, -1, 1], [1, np.nan, 1]):
        with pytest.raises(ValueError, match="`prior` must be 3 weights"):
            separators.weighted(prior)


def test_the_worst_case_gain_can_be_recomputed_from_the_separators(model):
    new, old, labels = model.transduction, model.baseline.transduction, model.separators.labels
    changed = new != old
    gains = labels.eq(new, axis=0)[changed].sum() - 3 * labels.eq(old, axis=0)[changed].sum()
    assert gains.min() == model.safety.worst_case_gain
    assert model.separators.weight.sum() == pytest.approx(1)


def test_a_used_model_pickles(model):
    labels, table = model.separators.labels, moons()[0]
    copy = pickle.loads(pickle.dumps(model))
    assert copy.separators.labels.equals(labels)
    assert copy.baseline.predict(table).equals(model.baseline.predict(table))
    assert copy.decision_function(table).equals(model.decision_function(table))


def test_the_summary_says_what_changed(model):
    moves = pd.crosstab(model.baseline.transduction, model.transduction)
    for text in (words(model), words(model.summary())):
        assert f"Of 116 unlabeled rows, {model.safety.n_changed} got a different label" in text
        assert f'{moves.loc["upper", "lower"]} from "upper" to "lower"' in text
        assert "Only an audit can tell whether that is a gain." in text
        assert "Method: The changes were checked against one plausible" in text
        assert "worst-case gain" not in text


def test_the_summary_says_why_nothing_changed_and_what_was_left_out():
    table = keep_labels(blobs(), range(6))
    table["kind"] = pd.Categorical(table["kind"], ["A", "B", "Z"])
    table.loc[0, "a"] = np.nan
    with pytest.warns(UserWarning, match="Left out 1 labeled row"):
        model = s4vm("kind ~ .", table, search_rows=40, na_action="omit", **QUICK)
    text = words(model.summary())
    assert "The 94 unlabeled rows changed nothing" in text
    assert model.safety.reason in text
    assert "random sample of 40 unlabeled rows" in text
    assert 'No labeled row in the fit has the class "Z"' in text
    assert "missing predictor: 1 labeled row." in text


def test_the_summary_leads_with_what_to_act_on():
    table = keep_labels(blobs(), range(6))
    table.loc[50, "a"], table.loc[60, "b"] = np.nan, 1e6
    with pytest.warns(UserWarning, match="Far from all the others"):
        model = s4vm("kind ~ .", table, na_action="omit", **QUICK)
    for shown in model, model.summary():
        first, second, *_ = str(shown).split("\n\n")
        title, left_out, wild, improve, measure, take = map(words, first.split("\n - "))
        assert title == "What to do next:"
        assert 'predictor: 1 unlabeled row. To fill the blanks, pass na_action="impute"' in left_out
        assert "'60'" in wild
        assert "`next_labels`" in improve
        assert "`audit`" in measure
        assert "`label_table`" in take
        assert second.startswith("Unlabeled rows:")
    assert "What to do next" not in str(s4vm("kind ~ .", iris()).summary())


def test_a_model_that_is_no_better_than_one_answer_says_so_first():
    x, y = np.random.default_rng(0).normal(size=(60, 2)), np.where(np.arange(60) % 6, "no", "yes")
    text = words(s4vm(x, y, cost=0.01, cross=3, random_state=0).summary())
    assert text.startswith("What to do next: - In cross-validation the model does no better than")


@pytest.mark.parametrize("gamma", [0.5, 50])
def test_the_method_s_terms_come_after_what_the_user_needs(gamma):
    x = np.random.default_rng(1).normal(size=(300, 2))
    y = np.where(np.arange(300) < 60, x[:, 0] * x[:, 1] > 0, np.nan)
    for_the_user, method = words(s4vm(x, y, gamma=gamma).summary()).split("Method: ")
    assert for_the_user.startswith("What to do next: - To improve the labels")
    assert "committee" not in for_the_user
    assert "separator" not in for_the_user
    assert "committee" in method


def test_the_summary_says_what_predicts_new_rows(model):
    assert "New rows: They are predicted by one SVM that was fitted to imitate" in words(model)
    assert "New rows" not in words(model.baseline)
    unchanged = s4vm("kind ~ .", keep_labels(blobs(), range(6)), **QUICK)
    assert unchanged.safety.n_changed == 0
    assert "New rows: They are predicted by the plain SVM on the labeled rows." in words(unchanged)


def test_the_summary_has_e1071s_layout():
    text = words(s4vm("kind ~ .", iris()).summary())
    assert "SVM-Type: C-classification SVM-Kernel: radial cost: 1 gamma: 0.25" in text
    assert "Number of Support Vectors: 51 ( 8 22 21 )" in text
    assert "Number of Classes: 3 Levels: setosa, versicolor, virginica" in text
    assert "taken as classes" in words(s4vm("round(pw) ~ sl", iris()).summary())


def test_the_notebook_view_shows_users_text_as_text():
    table = keep_labels(blobs(), range(6)).rename(columns={"a": "<img src=x>"})
    table["kind"] = table["kind"].map({"A": "<script>", "B": "$1 & $2"})
    page = s4vm("kind ~ `<img src=x>` + b", table, **QUICK)._repr_html_()
    assert "<script" not in page
    assert "<img" not in page
    assert "&lt;script&gt;" in page
    assert "<span>$</span>1 &amp; <span>$</span>2" in page
