"""The numerical parts of a fit with guesses, against the slow ways to the same numbers."""

import numpy as np
from scipy.special import softmax
from sklearn.linear_model import Ridge
from sklearn.model_selection import LeaveOneOut, cross_val_predict

from s4vm_formula._method.guesses.blend import Prior, SampleLabels, fit_blend
from s4vm_formula._method.guesses.smoother import Smoother

PRIORS = [Prior(0.5, 1), Prior(0.5, 1), Prior(0.5, 0.4)]


def test_left_out_fits_are_those_of_refitting():
    random = np.random.default_rng(0)
    x, targets = random.normal(size=(30, 5)), random.normal(size=(30, 3))
    fit, ridge = Smoother(x).fit(targets, noise=2), Ridge(2, fit_intercept=False)
    np.testing.assert_allclose(fit.planes, ridge.fit(x, targets).coef_.T, atol=1e-5)
    refitted = cross_val_predict(ridge, x, targets, cv=LeaveOneOut())
    np.testing.assert_allclose(fit.left_out, refitted, atol=1e-5)


def blend_of(n_labels):
    """The first opinion is the true log odds, and the second is noise."""
    random = np.random.default_rng(0)
    opinions = random.normal(size=(2, 2000, 3)).astype(np.float32)
    opinions -= opinions.mean(axis=2, keepdims=True)
    classes = random.multinomial(1, softmax(opinions[0].astype(float), axis=1)).argmax(axis=1)
    labels = SampleLabels(np.arange(n_labels), classes[:n_labels], np.ones(n_labels))
    return fit_blend(opinions, PRIORS, [True, True], labels)


def test_the_weights_go_from_their_priors_to_the_truth():
    unlabeled, labeled = blend_of(0), blend_of(2000)
    np.testing.assert_allclose(unlabeled.weights, 0.5)
    np.testing.assert_allclose(np.diag(unlabeled.covariance), [1, 1, 0.16])
    np.testing.assert_allclose(labeled.weights[:2], [1, 0], atol=0.1)
    assert np.diag(labeled.covariance)[:2].max() < 0.01
