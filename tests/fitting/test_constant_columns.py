"""A column that is constant up to rounding is not scaled by its noise."""

import numpy as np
import pytest
from sklearn.datasets import load_iris

from s4vm_formula import s4vm

X, TRUTH = load_iris(return_X_y=True)
Y = np.where(np.arange(150) % 10 == 0, TRUTH, np.nan)


def with_column(cells):
    return np.c_[X, np.resize(cells, len(X))]


def test_new_rows_may_be_rounded_otherwise():
    with pytest.warns(UserWarning, match="Constant columns.*'V5'"):
        model = s4vm(with_column([0.3, 0.1 + 0.2]), Y, random_state=0)
    assert (model.predict(with_column(np.float32(0.3))) == TRUTH).mean() > 0.85


def nearly_constant(random):
    value = random.choice([-1, 1]) * 10 ** random.uniform(-12, 3)
    shares = random.dirichlet(np.ones(20), len(X))
    return [
        np.full(len(X), value),
        value + random.integers(-3, 4, len(X)) * np.spacing(value),
        value * shares.sum(axis=1),
        random.choice([value, np.float32(value)], len(X)),
        shares.astype(np.float32).sum(axis=1),
    ]


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("scale", [True, "range"])
def test_an_added_constant_column_changes_no_label(seed, scale):
    random = np.random.default_rng(seed)
    settings = {"gamma": 0.25, "scale": scale, "n_starts": 5, "random_state": 0}
    plain = s4vm(X, Y, **settings)
    for cells in nearly_constant(random):
        with pytest.warns(UserWarning, match="Constant columns.*'V5'"):
            model = s4vm(with_column(cells), Y, **settings)
        assert model.transduction.equals(plain.transduction)
        assert model.predict(with_column(cells[::-1])).equals(plain.predict(X))


def test_tiny_values_and_small_steps_on_a_large_offset_are_scaled_as_in_r(r):
    steps = np.arange(150) % 3
    x = np.c_[
        1e-30 * X[:, 0], 1 + 1e-12 * steps, 1e6 + steps / 8, 1e15 + steps, 1.7e18 + 1e4 * steps
    ]
    model = s4vm(x, TRUTH)
    expected = r("svm(x, factor(y))$x.scale[[2]]", x=x, y=TRUTH)
    np.testing.assert_allclose(model.x_scale["scale"], expected, rtol=1e-2)
