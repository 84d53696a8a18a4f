"""R's own code answers new rows as Python's does, whichever predictor a model has."""

import re

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.datasets import make_blobs

from s4vm_formula import s4vm
from s4vm_formula.rbridge import from_r, to_r


def table(n_classes, seed):
    """Overlapping classes, with a skewed column and a factor; four labels of each class."""
    x, codes = make_blobs(60 * n_classes, 4, centers=n_classes, cluster_std=4, random_state=seed)
    frame = pd.DataFrame(x, columns=list("abcd"))
    frame = frame.assign(d=np.exp(frame["d"] / 3), site=np.where(x[:, 0] > 0, "north", "south"))
    classes = pd.Series([f"k{code}" for code in codes])
    return frame.assign(y=classes.where(classes.groupby(classes).cumcount() < 4))


def sent(embedded, frame):
    frame.to_csv("rows.csv", index=False)
    embedded('rows <- read.csv("rows.csv")')


def assert_answers_alike(embedded, model, rows):
    """R has `model` and `rows` of its own."""
    embedded("predicted <- predict(model, rows, decision.values = TRUE, probability = TRUE)")
    assert list(embedded("as.character(predicted)")) == list(model.predict(rows))
    values, shares = (
        np.array(embedded(f"as.vector(t({matrix}))"))
        for matrix in ('attr(predicted, "decision.values")', 'predict(model, rows, type = "prob")')
    )
    np.testing.assert_allclose(values, np.ravel(model.decision_function(rows)), atol=1e-5)
    np.testing.assert_allclose(shares, np.ravel(model.predict_proba(rows)), atol=1e-5)


@pytest.mark.parametrize(
    ("n_classes", "predictor"), [(2, "committee"), (5, "committee"), (5, "svm")]
)
def test_a_fit_in_r_and_models_that_travel(embedded, n_classes, predictor):
    rows, probability = table(n_classes, seed=4), predictor == "svm"
    model = s4vm("y ~ .", rows, predictor=predictor, probability=probability, random_state=0)
    new = rows.assign(a=rows["a"].to_numpy()[::-1])
    assert (model.predict(new) != model.baseline.predict(new)).any()

    sent(embedded, rows)
    fitted = embedded(f"""model <- s4vm(
        y ~ ., rows, predictor = "{predictor}", probability = {str(probability).upper()},
        random.state = 0
    )""")
    sent(embedded, new)
    assert_answers_alike(embedded, model, new)
    assert_answers_alike(embedded, from_r(fitted), new)
    embedded("NULL", model=to_r(model))
    assert_answers_alike(embedded, model, new)


@pytest.mark.parametrize("kernel", ["radial", "linear"])
def test_a_prior_tilts_the_classes_alike_and_not_the_probabilities(embedded, kernel):
    rows = table(3, seed=4)
    model = s4vm("y ~ .", rows, kernel=kernel, class_prior={"k0": 0.7, "k1": 0.2, "k2": 0.1})
    assert (model.predict(rows) != model.predict_proba(rows).idxmax(axis=1)).any()
    sent(embedded, rows)
    embedded("NULL", model=to_r(model))
    assert_answers_alike(embedded, model, rows)


def test_a_sparse_committee(embedded):
    rows = table(3, seed=4)
    x = sparse.csr_array(rows[list("abcd")].clip(lower=0).to_numpy())
    model = s4vm(x, rows["y"], predictor="committee", random_state=0)
    sent(embedded, pd.DataFrame(x.toarray()))
    embedded("rows <- Matrix::Matrix(as.matrix(rows), sparse = TRUE); NULL", model=to_r(model))
    assert_answers_alike(embedded, model, x)


def test_both_warn_alike_of_rows_beyond_the_range(embedded):
    rows = table(2, seed=4)
    model = s4vm("y ~ .", rows, predictor="committee", random_state=0)
    embedded("NULL", model=to_r(model))
    said = "tryCatch({ predict(model, rows); '' }, warning = conditionMessage)"

    sent(embedded, moved := rows.assign(b=rows["b"] + 15, c=rows["c"] - 90))
    with pytest.warns(UserWarning, match=f"^{re.escape(embedded(said)[0])}$"):
        model.predict(moved)

    sent(embedded, in_cents := rows.assign(d=rows["d"] * 100))
    assert "about 100 times" in embedded(said)[0]
    with pytest.warns(UserWarning, match=f"^{re.escape(embedded(said)[0])}$"):
        model.predict(in_cents)

    # Five rows of five are more than chance allows, and five of twenty are not.
    few = rows[:20].assign(c=np.r_[np.full(5, 99), rows["c"][5:20]])
    sent(embedded, few[:5])
    with pytest.warns(UserWarning, match=f"^{re.escape(embedded(said)[0])}$"):
        model.predict(few[:5])
    sent(embedded, few)
    model.predict(few)
    assert embedded(said)[0] == ""
