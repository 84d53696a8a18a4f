"""What a fit is given beside its labels: guesses of rows, and descriptions of classes."""

from dataclasses import dataclass

import numpy as np

from ..._base.arrays import Floats, Ints


@dataclass(frozen=True, eq=False)
class Guesses:
    class_codes: Ints  # rising: the response's codes that have a label, a guess or a description
    of_rows: Ints  # (rows, sources): a position in `class_codes`, or `NO_GUESS`
    descriptions: Floats | None  # (classes, columns of the design matrix)
    class_weights: Floats | None  # None if all classes are to weigh the same in total
    class_prior: Floats | None

    @property
    def n_classes(self) -> int:
        return len(self.class_codes)

    @property
    def n_sources(self) -> int:
        return int(self.of_rows.shape[1])

    def classes_of(self, codes: Ints) -> Ints:
        return np.searchsorted(self.class_codes, codes)
