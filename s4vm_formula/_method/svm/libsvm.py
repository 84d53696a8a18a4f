"""Step 1: the supervised SVM, fitted by libsvm as e1071 fits it."""

from dataclasses import replace
from typing import Any

import numpy as np

from ..._base.arrays import NO_ROWS, Floats, Ints, Matrix, dense
from ..._base.options import Options
from ..._base.workers import interruptibly
from ..partition import RowPartition
from .kernels import Kernel, moved, offsets
from .machine import Svm

_KERNEL_NAMES = {"radial": "rbf", "polynomial": "poly"}
_MAX_ITERATIONS = 10_000_000  # libsvm's own limit, which scikit-learn lifts


class UnconvergedSvm(Svm):
    """What libsvm had when it reached its limit of iterations."""


def fit_classifier(x: Matrix, partition: RowPartition, kernel: Kernel, options: Options) -> Svm:
    """The plain SVM on `x`, the labeled rows. libsvm meets their classes in e1071's order."""
    from sklearn.svm import SVC, NuSVC  # slow to import, and a saved model does without

    classes, weights = partition.classes, partition.weights
    settings = _settings(kernel, options)
    if options.type == "nu-classification":
        _refuse_infeasible_nu(np.bincount(classes, weights), options.nu)
        machine = NuSVC(nu=options.nu, **settings)
    else:
        by_class = dict(enumerate(partition.class_weights))
        machine = SVC(C=options.label_cost, class_weight=by_class, **settings)
    origin = _origin(x, kernel)
    _fit_quietly(machine, *_padded(moved(x, origin), classes, weights))
    return _extract(machine, x, origin, kernel, partition.class_codes)


def fit_without_classes(
    x: Matrix, y: Floats | None, weights: Floats | None, kernel: Kernel, options: Options
) -> Svm:
    """A regression on `y`, or without `y` a one-class SVM."""
    from sklearn.svm import SVR, NuSVR, OneClassSVM

    settings = _settings(kernel, options)
    if y is None:
        if options.nu == 1:
            raise ValueError("`nu` must be below 1 in one-classification, or no row is inside.")
        machine = OneClassSVM(nu=options.nu, **settings)
    elif options.type == "nu-regression":
        machine = NuSVR(C=options.label_cost, nu=options.nu, **settings)
    else:
        machine = SVR(C=options.label_cost, epsilon=options.epsilon, **settings)
    # A linear one-class SVM measures from the true origin.
    origin = _origin(x, kernel) * (y is not None or kernel.name == "radial")
    _fit_quietly(machine, moved(x, origin), y, weights)
    return _extract(machine, x, origin, kernel, NO_ROWS)


def _origin(x: Matrix, kernel: Kernel) -> Floats:
    """What to subtract from the rows first.

    libsvm's kernels lose every digit to a large offset, which these two do not depend on.
    """
    return offsets(x) if kernel.name in ("linear", "radial") else np.zeros(x.shape[1])


def _settings(kernel: Kernel, options: Options) -> dict[str, Any]:
    return {
        "kernel": _KERNEL_NAMES.get(kernel.name, kernel.name),
        "gamma": kernel.gamma,
        "degree": kernel.degree,
        "coef0": kernel.coef0,
        "tol": options.tolerance,
        "shrinking": options.shrinking,
        "cache_size": options.cachesize,
        "max_iter": _MAX_ITERATIONS,
    }


def _padded(x: Matrix, classes: Ints, weights: Floats) -> tuple[Matrix, Ints, Floats]:
    """scikit-learn warns unless there are two rows for each class, so add rows of no weight."""
    n_rows, n_wanted = len(classes), 2 * (int(classes.max()) + 1)
    if n_rows >= n_wanted:
        return x, classes, weights
    places = np.arange(n_wanted)
    return x[places % n_rows], classes[places % n_rows], np.pad(weights, (0, n_wanted - n_rows))


def _fit_quietly(machine: Any, x: Matrix, y: Floats | Ints | None, weights: Floats | None) -> None:
    # A fit may be one fold of many, so `UnconvergedSvm` lets us warn once. A warning filter
    # would silence scikit-learn for all threads, so its warning is turned off on this machine.
    machine._warn_from_fit_status = lambda: None
    machine.random_state = 0  # or each fit draws from NumPy's global generator
    try:
        interruptibly(lambda: machine.fit(x, y, sample_weight=weights))
    except ValueError as error:
        if type(machine).__name__ == "NuSVC" and "not finite" in str(error):
            raise ValueError(
                "nu-classification finds no margin, as the kernel cannot tell two classes apart. "
                'Raise `nu`, change `gamma`, or use type="C-classification".'
            ) from None
        raise


def _extract(machine: Any, x: Matrix, origin: Floats, kernel: Kernel, labels: Ints) -> Svm:
    """The `machine`, which was fitted to `x` less `origin`, as an Svm for rows like `x`."""
    sign = -1 if len(labels) == 2 else 1  # with two classes, scikit-learn reverses libsvm's signs
    n_per_class = machine.n_support_[: len(labels)]
    coefs = dense(machine.dual_coef_)
    index = machine.support_.astype(np.intp)
    # A sparse fit with no support vectors comes back with one row, whatever the classes.
    coefs = coefs.reshape(max(len(labels) - 1, 1), len(index))
    rho = -sign * machine.intercept_
    kind = UnconvergedSvm if machine.fit_status_ else Svm
    svm = kind(kernel, x[index], index, sign * coefs.T, rho, labels, n_per_class.astype(np.intp))
    is_shifted = kernel.name == "linear" and origin.any()
    return replace(svm, rho=rho + origin @ svm.hyperplanes) if is_shifted else svm


def nu_limit(counts: Ints | Floats) -> float:
    """The bound on `nu` for classes of these sizes. At it, libsvm's intercept is infinite."""
    return float(2 * counts.min() / (counts.min() + counts.max()))


def _refuse_infeasible_nu(counts: Ints | Floats, nu: float) -> None:
    if nu >= (limit := nu_limit(counts)):
        raise ValueError(
            f"`nu` is infeasible: with {counts.min():g} labeled rows in one class and "
            f"{counts.max():g} in another, it must be below {np.floor(limit * 1e4) / 1e4:g}."
        )
