"""The paper's scaling and kernel widths, computed apart from the package."""

from functools import lru_cache

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.metrics import euclidean_distances
from sklearn.model_selection import StratifiedKFold, cross_val_score
from sklearn.preprocessing import maxabs_scale, minmax_scale
from sklearn.svm import SVC

from s4vm_formula import PAPER

from .data import load

WIDTHS = (1, 0.5, 2, 0.25, 4)  # times the mean distance; a tie goes to the earlier


@lru_cache(1)
def unit_geometry(name: str) -> tuple[np.ndarray, np.ndarray, float]:
    """Inner products, squared distances and the mean distance, on columns scaled to [0, 1]."""
    x, _ = load(name)
    if isinstance(x, pd.DataFrame):
        text = x.select_dtypes(exclude="number").columns
        x = pd.get_dummies(pd.get_dummies(x, columns=text[:1]), drop_first=True).astype(float)
    x = maxabs_scale(x).toarray() if sparse.issparse(x) else minmax_scale(x)
    squared = euclidean_distances(x, squared=True)
    return x @ x.T, squared, np.sqrt(squared).sum() / (len(x) * (len(x) - 1))


def validated_gamma(squared: np.ndarray, y: np.ndarray, delta: float, seed: int) -> float:
    folds = StratifiedKFold(5, shuffle=True, random_state=seed)
    svc = SVC(kernel="precomputed", C=PAPER["cost"])
    return max(
        (1 / (width * delta) for width in WIDTHS),
        key=lambda gamma: cross_val_score(svc, np.exp(-gamma * squared), y, cv=folds).mean(),
    )
