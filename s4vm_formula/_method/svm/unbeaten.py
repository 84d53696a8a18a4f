"""A short cut through the one-against-one vote, for many classes.

A class that wins all of its own pairs wins the vote, whatever happens in the others. With k
classes, checking one candidate takes k - 1 decision values, where the vote takes k (k - 1) / 2.
"""

import numpy as np
from scipy import sparse

from ..._base.arrays import Floats, Ints

NOT_FOUND = -1
_MOST_CANDIDATES = 8  # for one row; classes that beat each other in a circle would go on for ever
_ROUNDING = 1e-9  # a lead under this share of its largest terms is left to the full vote


class UnbeatenSearch:
    """For an SVM with these `coefs`, `rho` and `n_per_class`, in libsvm's layout."""

    def __init__(self, coefs: Floats, rho: Floats, n_per_class: Ints) -> None:
        n_classes = len(n_per_class)
        self._class_of = np.repeat(np.arange(n_classes), n_per_class)  # each support vector's
        is_member = self._class_of[:, None] == np.arange(n_classes)
        self._members = sparse.csr_array(is_member, dtype=np.float64)
        # (vectors, classes): a vector's weight in its class's lead over each other class.
        self._weights = np.zeros(is_member.shape)
        self._weights[~is_member] = coefs.ravel()
        self._weights[self._class_of[:, None] > np.arange(n_classes)] *= -1
        upper = np.zeros((n_classes, n_classes))
        upper[np.triu_indices(n_classes, 1)] = rho
        self._rho = upper - upper.T
        self._largest_weight, self._largest_rho = abs(coefs).max(), abs(rho).max()

    def find(self, kernel: Floats) -> Ints:
        """Each row's unbeaten class, or `NOT_FOUND`. `kernel` is (rows, support vectors)."""
        found, rows = np.full(len(kernel), NOT_FOUND), np.arange(len(kernel))
        rounding = _ROUNDING * (abs(kernel).sum(axis=1) * self._largest_weight + self._largest_rho)
        candidates = self._class_of[kernel.argmax(axis=1)]
        for _ in range(_MOST_CANDIDATES):
            leads = self._leads(kernel[rows], candidates)
            is_unbeaten = leads.min(axis=1) > rounding[rows]
            found[rows[is_unbeaten]] = candidates[is_unbeaten]
            # The next candidate is the class that beat this one by most.
            rows, candidates = rows[~is_unbeaten], leads.argmin(axis=1)[~is_unbeaten]
            if not len(rows):
                break
        return found

    def _leads(self, kernel: Floats, candidates: Ints) -> Floats:
        """The decision values of each row's candidate against each class: (rows, classes)."""
        places = np.nonzero(candidates[:, None] == self._class_of)
        in_favour = sparse.csr_array((kernel[places], places), kernel.shape) @ self._weights
        against = (kernel * self._weights.T[candidates]) @ self._members
        leads = in_favour - against - self._rho[candidates]
        leads[np.arange(len(leads)), candidates] = np.inf
        return np.asarray(leads)
