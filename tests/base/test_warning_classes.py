"""Users filter warnings by their class."""

import warnings

import pytest
from model_cases import iris, keep_labels

from s4vm_formula import AuditWarning, DataWarning, DriftWarning, FitWarning, S4VMWarning, s4vm

FEW = keep_labels(iris(), range(0, 150, 10))


def accept_on_one_answer():
    model = s4vm("kind ~ .", FEW)
    model.audit(iris()["kind"][model.audit_rows(1, random_state=0).index]).accept()


@pytest.mark.parametrize(
    ("category", "call"),
    [
        (DataWarning, lambda: s4vm("kind ~ .", FEW.assign(same=1.0))),
        (DriftWarning, lambda: s4vm("kind ~ .", FEW).predict(FEW.assign(pw=100 * FEW["pw"]))),
        (FitWarning, lambda: s4vm("kind ~ .", iris(), predictor="committee")),
        (AuditWarning, accept_on_one_answer),
    ],
)
def test_a_warning_has_the_class_of_its_kind(category, call):
    with warnings.catch_warnings(record=True, action="always") as caught:
        call()
    assert {warning.category for warning in caught} == {category}
    assert issubclass(category, S4VMWarning)
