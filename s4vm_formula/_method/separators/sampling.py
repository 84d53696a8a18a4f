"""Algorithm 3: find separators (Eq. 9) by representative sampling."""

import numpy as np

from ..._base.arrays import Floats, Ints
from ..._base.workers import Workers, without_openmp
from ..svm.s3vm import Problem, Solution, objective
from .balance import Balance
from .descent import descend, draw_seeds

_SHARE_NEAR_BASELINE = 0.2  # of the starts
_SHARE_FLIPPED = 0.2  # of the labels, in those starts
_STARTS_PER_TASK = 3


def draw_starts(baseline: Ints, n_classes: int, n_starts: int, random: np.random.Generator) -> Ints:
    """Line 1, as the authors draw them: random labels, the baseline disturbed, the baseline.

    The result is (starts, unlabeled rows).
    """
    starts = random.integers(n_classes, size=(n_starts, len(baseline)), dtype=np.int32)
    for start in starts[: round(_SHARE_NEAR_BASELINE * n_starts)]:
        flipped = random.random(len(baseline)) < _SHARE_FLIPPED
        start[:] = (baseline + flipped * random.integers(1, n_classes, len(baseline))) % n_classes
    if baseline.min() == baseline.max():
        return starts
    return np.vstack([starts, baseline], dtype=np.int32)


def local_minima(
    problems: list[Problem],
    known: Ints,
    starts: Ints,
    balance: Balance,
    random: np.random.Generator,
    workers: Workers,
) -> tuple[Ints, Floats]:
    """Lines 2 to 7: the labeling that each start descends to, and its objective.

    The starts take the `problems` in turn.
    """
    n_starts = len(starts)
    labelings = np.hstack([np.tile(known, (n_starts, 1)), starts], dtype=np.int32)
    seeds, objectives = draw_seeds(n_starts, random), np.empty(n_starts)

    def run(first: int) -> None:
        for n in range(first, min(first + _STARTS_PER_TASK, n_starts)):
            problem = problems[n % len(problems)]
            solution = Solution.blank(problem)
            descend(problem, solution, labelings[n], balance, seeds[n])
            objectives[n] = objective(solution)

    workers.map(run, range(0, n_starts, _STARTS_PER_TASK), "Separators")
    return labelings[:, len(known) :], objectives


def representatives(
    labelings: Ints, objectives: Floats, n_separators: int, random: np.random.Generator
) -> list[int]:
    """Lines 8 and 9: cluster the labelings, and pick the least objective of each cluster.

    Returns positions in `labelings`, which is (starts, unlabeled rows).
    """
    from sklearn.cluster import KMeans  # slow to import

    ranked = np.argsort(objectives, kind="stable")
    copies: dict[bytes, list[int]] = {}
    for n in ranked:
        copies.setdefault(labelings[n].tobytes(), []).append(int(n))
    distinct = [group[0] for group in copies.values()]
    if len(distinct) <= n_separators:
        return distinct
    points, n_classes = labelings[distinct], labelings.max() + 1
    if n_classes > 2:
        points = np.hstack([points == c for c in range(n_classes)])
    sizes = [len(group) for group in copies.values()]
    with without_openmp():
        clusters = KMeans(n_separators, n_init=1, random_state=random.integers(2**31))
        clusters.fit(points.astype(np.float64), sample_weight=sizes)
    firsts = np.unique(clusters.labels_, return_index=True)[1]
    return [distinct[n] for n in sorted(firsts)]
