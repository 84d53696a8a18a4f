"""The yardstick for speed: the same search with a cold `sklearn.svm.SVC` fit in every round."""

import numpy as np
from sklearn.svm import SVC

from s4vm_formula._method.separators.balance import Balance
from s4vm_formula._method.separators.descent import MAX_ROUNDS, SHARE_APPLIED


def cold_descent(
    svc: SVC,
    x: np.ndarray,
    known: np.ndarray,
    start: np.ndarray,
    costs: tuple[float, float],
    balance: Balance,
    random: np.random.Generator,
) -> int:
    """Descend from one start, for two classes with the labeled rows first. Returns the rounds."""
    labels = start.copy()
    row_costs = np.repeat(costs, [len(known), len(start)])
    for rounds in range(1, MAX_ROUNDS + 1):
        svc.fit(x, np.concatenate([known, labels]), sample_weight=row_costs)
        values = svc.decision_function(x[len(known) :])
        n_positive = np.clip((values > 0).sum(), balance.fewest[1], balance.most[1])
        proposal = np.zeros_like(labels)
        proposal[np.argsort(-values, kind="stable")[:n_positive]] = 1
        if (proposal == labels).all():
            return rounds
        labels = np.where(random.random(len(labels)) < SHARE_APPLIED, proposal, labels)
    return MAX_ROUNDS
