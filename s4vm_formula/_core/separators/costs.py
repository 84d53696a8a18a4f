"""C1 and C2 of Eq. 1, as given or as `cost_unlabeled="auto"` sets them."""

import numpy as np

from ..arrays import Singles
from ..options import Options
from ..partition import RowPartition

_LEAST_LABELED_COST = 120  # of all labeled rows together, for a kernel of unit variance
_UNLABELED_PER_LABELED = 0.4  # the ratio of the two groups' total costs


def search_costs(kernel: Singles, partition: RowPartition, options: Options) -> tuple[float, float]:
    cost, given, n_searched = options.cost, options.cost_unlabeled, len(partition.unlabeled_sample)
    if not isinstance(given, str):
        # In a sample of the unlabeled rows, each row stands for several.
        return cost, min(given * len(partition.unlabeled) / n_searched, max(given, cost))
    variance = kernel_variance(kernel)
    # With a softer C1, the cheapest separator gives up on the few labeled rows.
    firm = _LEAST_LABELED_COST / (partition.sample_weights.sum() * variance)
    # If C2 kept rising with `cost`, any labeling would fit, and the separators would be noise.
    moderate = max(firm, min(cost, 1 / variance))
    n_labeled = partition.weights[partition.labeled_sample].sum()
    return max(cost, firm), moderate * min(_UNLABELED_PER_LABELED * n_labeled / n_searched, 1)


def kernel_variance(kernel: Singles) -> float:
    """The rows' variance in the kernel's feature space, which sets the scale of every cost."""
    step = 1 + len(kernel) // 256
    sample = kernel[::step, ::step].astype(np.float64)
    return max(float(sample.diagonal().mean() - sample.mean()), 1e-3)
