"""One seed gives one model from Python, from R, and through rpy2 in both directions."""

import numpy as np
import pytest

from s4vm_formula import PAPER, s4vm
from s4vm_formula.rbridge import from_r

# With a single separator nothing holds the changes back, so the model is not the baseline.
SETTINGS = {"cost": 100, "cost_unlabeled": 1, "balance": 0.1, "n_separators": 1, "random_state": 5}
FIT = "model <- s4vm(band ~ ., plants, {})".format(
    ", ".join(f"{name.replace('_', '.')} = {value}" for name, value in SETTINGS.items())
)


@pytest.fixture
def expected(plants):
    model = s4vm("band ~ .", plants[0], **SETTINGS)
    assert model.safety.n_changed > 0
    assert model.transduction.notna().all()
    return model


def labels(model):
    return model.transduction.tolist()


@pytest.mark.usefixtures("with_r_package")
def test_r_through_reticulate(r, plants, expected):
    frame, read = plants
    result = r(f"""
        library(s4vm)
        {read}
        {FIT}
        values <- attr(predict(model, plants, decision.values = TRUE), "decision.values")
        list(labels = as.character(model$transduction), values = values, paper = PAPER)
    """)
    assert result["labels"] == labels(expected)
    np.testing.assert_allclose(
        np.array(result["values"], dtype=float), expected.decision_function(frame), atol=1e-6
    )
    assert {name.replace(".", "_"): value for name, value in result["paper"].items()} == PAPER


def test_r_served_by_this_process(embedded, plants, expected):
    frame, read = plants
    model = from_r(embedded(f"{read}\n{FIT}"))
    given = embedded("paste(model$transduction)")
    assert list(given) == labels(expected)
    np.testing.assert_allclose(
        model.decision_function(frame), expected.decision_function(frame), atol=1e-6
    )
    assert not embedded('isNamespaceLoaded("reticulate")')[0]


def test_python_given_r_objects(embedded, plants, expected):
    frame, read = plants
    rows = embedded(f"{read}\nplants")
    model = s4vm(embedded("band ~ ."), rows, **SETTINGS)
    assert labels(model) == labels(expected)
    np.testing.assert_array_equal(model.decision_function(rows), expected.decision_function(frame))
