"""The quicker stand-ins for library calls, against those calls."""

import numpy as np
import pytest
from scipy import linalg, sparse

from s4vm_formula._base import cholesky
from s4vm_formula._base.arrays import medians_of
from s4vm_formula._tables.text.svd import right_vectors


@pytest.mark.parametrize("order", ["C", "F"])
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("n", [1, 70])
def test_a_cholesky_factor_solves_as_scipys_does(n, dtype, order):
    points, values = np.random.default_rng(0).normal(size=(2, n, 3))
    matrix = points @ points.T + np.eye(n)
    lower = cholesky.factor(np.array(matrix, dtype, order=order))
    root, close = linalg.inv(linalg.cholesky(matrix, lower=True)), 1e3 * np.finfo(dtype).eps
    np.testing.assert_allclose(cholesky.inverse(lower), root, atol=close)
    np.testing.assert_allclose(cholesky.whiten(lower, values), root @ values, atol=close)
    np.testing.assert_allclose(cholesky.solve(lower, values), root.T @ root @ values, atol=close)


def test_a_matrix_that_is_not_positive_definite_has_no_factor():
    assert cholesky.factor(np.array([[1.0, 2.0], [2.0, 1.0]])) is None


@pytest.mark.parametrize("n_rows", [1, 2, 7, 10])
def test_medians_are_numpys(n_rows):
    x = np.random.default_rng(0).normal(size=(n_rows, 4))
    x[0, 1], x[0, 2] = np.nan, np.inf
    np.testing.assert_array_equal(medians_of(x), np.median(x, axis=0))


@pytest.mark.parametrize(("shape", "rank"), [((60, 300), 60), ((300, 60), 60), ((200, 300), 5)])
def test_the_truncated_svd_is_numpys_on_any_number_of_cores(shape, rank):
    random = np.random.default_rng(0)
    left, right = (linalg.orth(random.normal(size=(n, rank))) for n in shape)
    x = ((left * 0.8 ** np.arange(rank)) @ right.T).astype(np.float32)
    (values, vectors), (_, on_three) = (right_vectors(sparse.csr_array(x), 12, n) for n in (1, 3))
    n_real = min(rank, 12)
    np.testing.assert_allclose(values[:n_real], np.linalg.svd(x)[1][:n_real], rtol=1e-4)
    np.testing.assert_allclose(abs(right.T @ vectors).diagonal()[:n_real], 1, atol=1e-4)
    assert (values[n_real:] < 1e-3).all()
    np.testing.assert_array_equal(vectors, on_three)
