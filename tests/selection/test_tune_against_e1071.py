"""With no unlabeled rows and one validation set, tune() gives e1071's table."""

import numpy as np
import pytest

from s4vm_formula import s4vm, tune

TUNE = """
set.seed(1)
result <- tune(svm, as.formula(model), data = train, validation.x = validation,
               ranges = list(gamma = c(0.01, 0.1, 1), cost = c(1, 100)),
               tunecontrol = tune.control(sampling = "fix"))
list(table = result$performances[1:3], best = as.list(result$best.parameters),
     order = result$train.ind[[1]] - 1)
"""


@pytest.mark.parametrize(("name", "formula"), [("Glass", "Type ~ ."), ("Ozone", "V4 ~ .")])
def test_the_table_and_the_winner_are_e1071s(r, mlbench, name, formula):
    data = mlbench(name).dropna()
    train, validation = data[np.arange(len(data)) % 3 > 0], data[::3]
    expected = r(TUNE, model=formula, train=train, validation=validation)

    # e1071 shuffles the training rows, and their order decides ties in the classes' vote.
    train = train.iloc[expected["order"]]
    ranges = {"gamma": [0.01, 0.1, 1], "cost": [1, 100]}
    result = tune(s4vm, formula, train, validation_x=validation, ranges=ranges)

    assert len(set(expected["table"]["error"])) > 3
    for column, values in expected["table"].items():
        assert list(result.performances[column]) == pytest.approx(values, rel=2e-3)
    assert result.best_parameters == expected["best"]
