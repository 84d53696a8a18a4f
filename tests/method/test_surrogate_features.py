"""The ranks that the surrogate works in, against their definition cell by cell."""

import numpy as np

from s4vm_formula._method.predictors.surrogate import Features


def test_a_rank_is_the_sum_of_its_ramps_whether_or_not_the_column_is_an_indicator():
    random = np.random.default_rng(0)
    x = random.normal(size=(50, 5))
    x[:, 1], x[:, 2], x[:, 3] = x[:, 1] > 0, 0, x[:, 3] > 1
    x[7, 3] = 2  # all but an indicator
    middles, slopes = random.normal(size=(6, 4)), random.uniform(0.2, 3, (6, 4))
    weights = random.uniform(size=5)

    expected = x.copy()
    for row, column in np.ndindex(50, 4):
        ramps = (x[row, column] - middles[:, column]) * slopes[:, column]
        expected[row, column] = ramps.clip(-1, 1).sum()
    found = Features(np.arange(5), middles, slopes, weights).of(x)
    np.testing.assert_allclose(found, expected * weights, atol=1e-12)
