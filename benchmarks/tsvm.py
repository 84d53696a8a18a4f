"""A transductive SVM (Joachims, ICML 1999), for comparison. It has no safety check."""

import numpy as np
from sklearn.svm import SVC

_MAX_ROUNDS = 20  # of swaps, at each value of C2


def tsvm_labels(
    kernel: np.ndarray, y: np.ndarray, cost: float, cost_unlabeled: float
) -> np.ndarray:
    """Labels for the rows where `y` is NaN, with the labeled rows' share of classes 0 and 1."""
    unlabeled, labeled = np.flatnonzero(np.isnan(y)), np.flatnonzero(~np.isnan(y))
    signs = 2 * y - 1
    first = SVC(kernel="precomputed", C=cost).fit(kernel[np.ix_(labeled, labeled)], y[labeled])
    ranked = unlabeled[np.argsort(-first.decision_function(kernel[np.ix_(unlabeled, labeled)]))]
    signs[ranked] = np.where(np.arange(len(ranked)) < round(np.nanmean(y) * len(ranked)), 1, -1)
    for rising in cost_unlabeled / 2.0 ** np.arange(10, -1, -1):
        costs = np.where(np.isnan(y), rising, cost)
        for _ in range(_MAX_ROUNDS):
            svc = SVC(kernel="precomputed").fit(kernel, signs, sample_weight=costs)
            slack = 1 - signs * (kernel[:, svc.support_] @ svc.dual_coef_[0] + svc.intercept_)
            if not _swap(signs, slack, unlabeled):
                break
    return (signs[unlabeled] > 0).astype(int)


def _swap(signs: np.ndarray, slack: np.ndarray, unlabeled: np.ndarray) -> bool:
    """Swap each pair of opposite labels that both have slack, more than 2 in all."""
    ranked = unlabeled[np.argsort(-slack[unlabeled])]
    pairs = zip(ranked[signs[ranked] > 0], ranked[signs[ranked] < 0], strict=False)
    rows = [[a, b] for a, b in pairs if min(slack[a], slack[b]) > 0 and slack[a] + slack[b] > 2.001]
    signs[np.array(rows, dtype=int)] *= -1
    return bool(rows)
