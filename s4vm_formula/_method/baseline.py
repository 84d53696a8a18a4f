"""Step 1: the kernel, and the plain SVM on the labeled rows."""

from dataclasses import replace

import numpy as np
from scipy import sparse

from .._base.arrays import Ints, Matrix, sampled, squared_lengths
from .._base.blocks import blocks
from .._base.options import Options
from .._base.variables import of_kind
from .._base.workers import Workers
from .partition import RowPartition
from .predictors.by_svm import SvmPredictor
from .predictors.interface import Baseline
from .scaled_rows import ScaledRows
from .svm.kernels import Kernel
from .svm.libsvm import fit_classifier, nu_limit

_MOST_ROWS_FOR_VARIANCE = 100_000


class PlainSvm(SvmPredictor, Baseline):
    """e1071's SVM, which learns from the labeled rows alone."""

    title = "the plain SVM"

    @classmethod
    def fit(
        cls, x: ScaledRows, partition: RowPartition, kernel: Kernel, options: Options
    ) -> "PlainSvm":
        svm = fit_classifier(x[partition.labeled], partition, kernel, options)
        return cls(svm.within(partition.labeled))

    def label_rows(self, x: ScaledRows, rows: Ints, workers: Workers) -> Ints:
        from .classify import classify_rows  # loads numba, which a plain fit does without

        return classify_rows(self.svm, x, rows, workers)[0]

    def refitted(self, x: ScaledRows, partition: RowPartition, options: Options) -> "PlainSvm":
        nu = min(options.nu, 0.99 * nu_limit(np.bincount(partition.classes, partition.weights)))
        return self.fit(x, partition, self.svm.kernel, replace(options, nu=nu))


def fit_baseline(
    x: ScaledRows, partition: RowPartition, options: Options, workers: Workers
) -> Baseline:
    shaping = np.concatenate([partition.labeled, partition.unlabeled[partition.unlabeled_sample]])
    return PlainSvm.fit(x, partition, choose_kernel(x, shaping, options, workers), options)


def choose_kernel(x: ScaledRows, rows: Ints, options: Options, workers: Workers) -> Kernel:
    """With `gamma` worked out, from these `rows` if it depends on the data."""
    with np.errstate(over="ignore", invalid="ignore"):
        norms = [squared_lengths(x[block]).max() for block in blocks(*x.shape, cached=True)]
    # A text's rows are as far apart as one standardized column's, so it counts as one.
    n_columns = x.shape[1] - sum(text.width - 1 for text in of_kind(x.variables, "text"))
    n_columns -= len(of_kind(x.variables, "guess"))
    gamma = 1 / n_columns if options.gamma is None else options.gamma
    if isinstance(gamma, str):
        Kernel("linear", 0, 0, 0).refuse_overflow(np.max(norms))
        if gamma == "scale":
            gamma = scale_gamma(x[rows[sampled(len(rows), _MOST_ROWS_FOR_VARIANCE)]])
        else:
            gamma = 1 / (x.mean_distance(rows, workers) or 1.0)
    kernel = Kernel(options.kernel, gamma, options.degree, options.coef0)
    kernel.refuse_overflow(np.max(norms))
    return kernel


def scale_gamma(x: Matrix) -> float:
    """scikit-learn's "scale": 1 / (the columns times the variance of all cells)."""
    variance = x.multiply(x).mean() - x.mean() ** 2 if sparse.issparse(x) else x.var()
    return float(1 / (x.shape[1] * variance)) if variance > 0 else 1.0
