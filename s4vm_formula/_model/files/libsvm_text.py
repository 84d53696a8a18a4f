"""A model in libsvm's text format, with the scale files of e1071's write.svm."""

from collections.abc import Iterable, Iterator

import numpy as np
from scipy import sparse

from ..._base.atomic import FilePath, replacing
from ..._base.options import TYPES
from ..._fitting.fit import Fit
from ..._fitting.rows.scaling import Scaling
from ..._method.svm.machine import Svm

_TYPES = dict(zip(TYPES, ("c_svc", "nu_svc", "one_class", "epsilon_svr", "nu_svr"), strict=True))


def write_model(predictor: Fit, type: str, path: FilePath) -> None:
    _write_lines(path, _header(predictor, type), ["SV"], _support_vectors(predictor.svm))


def write_scaling(scaling: Scaling, path: FilePath) -> None:
    """The center and the spread of every column, so that line j is about column j."""
    _write_lines(path, map(_numbers, zip(scaling.center, scaling.spread, strict=True)))


def _header(predictor: Fit, type: str) -> Iterator[str]:
    svm, kernel, calibration = predictor.svm, predictor.svm.kernel, predictor.calibration
    yield f"svm_type {_TYPES[type]}"
    yield f"kernel_type {'rbf' if kernel.name == 'radial' else kernel.name}"
    if kernel.name == "polynomial":
        yield f"degree {kernel.degree}"
    if kernel.name != "linear":
        yield f"gamma {_numbers([kernel.gamma])}"
    if kernel.name in ("polynomial", "sigmoid"):
        yield f"coef0 {_numbers([kernel.coef0])}"
    yield f"nr_class {len(svm.labels) or 2}"
    yield f"total_sv {len(svm.coefs)}"
    yield f"rho {_numbers(svm.rho)}"
    if len(svm.labels):
        yield f"label {_numbers(svm.labels + 1)}"  # counted from 1, as e1071 writes them
        yield f"nr_sv {_numbers(svm.n_per_class)}"
    if calibration and calibration.sigma is not None:
        yield f"probA {_numbers([calibration.sigma])}"
    elif calibration:
        yield f"probA {_numbers(calibration.probA)}"
        yield f"probB {_numbers(calibration.probB)}"


def _support_vectors(svm: Svm) -> Iterator[str]:
    vectors = sparse.csr_array(svm.support_vectors).sorted_indices()
    for row, coefs in enumerate(svm.coefs):
        cells = slice(*vectors.indptr[row : row + 2])
        features = zip(vectors.indices[cells] + 1, vectors.data[cells], strict=True)
        yield " ".join([_numbers(coefs), *(f"{j}:{value:.17g}" for j, value in features)])


def _numbers(values: Iterable[float | np.number]) -> str:
    return " ".join(f"{value:.17g}" for value in values)


def _write_lines(path: FilePath, *parts: Iterable[str]) -> None:
    with replacing(path) as file:
        for lines in parts:
            file.writelines(f"{line}\n".encode() for line in lines)
