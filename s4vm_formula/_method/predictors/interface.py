"""What a fitted model needs of the thing that predicts, and the method of its baseline."""

from abc import ABC, abstractmethod
from typing import ClassVar

import numpy as np

from ..._base.arrays import Floats, Ints, Matrix, class_type
from ..._base.blocks import blocks
from ..._base.options import Options
from ..._base.workers import Workers
from ..partition import RowPartition
from ..scaled_rows import ScaledRows
from ..svm.machine import Svm


class Predictor(ABC):
    """It takes scaled rows. A class is a position in its `class_codes`."""

    svm: Svm  # the one that e1071's elements describe

    @property
    def class_codes(self) -> Ints:
        """The response's code for each class. It is empty unless the model classifies."""
        return self.svm.labels

    @abstractmethod
    def classify(self, x: Matrix) -> Ints:
        """Each row's class."""

    @abstractmethod
    def decision_values(self, x: Matrix) -> Floats:
        """(rows, pairs of classes). A positive value favours the pair's first class."""

    @property
    def has_probabilities(self) -> bool:
        """If not, libsvm's sigmoids can still make them of the decision values."""
        return False

    def probabilities(self, x: Matrix) -> Floats:
        """(rows, classes)."""
        raise NotImplementedError

    def points_of(self, x: Matrix) -> Matrix:
        """The rows in the space where it measures how alike they are."""
        return x


class Baseline(Predictor):
    """A predictor whose labels the method protects: it changes one only where that is safe."""

    title: ClassVar[str]  # what a sentence calls it

    def label_rows(self, x: ScaledRows, rows: Ints, workers: Workers) -> Ints:
        """The classes of many `rows` of the fit, on all cores."""
        runs = blocks(len(rows), x.shape[1])
        classes = workers.map(lambda run: self.classify(x[rows[run]]), runs, "Labeling")
        return np.concatenate(classes).astype(class_type(len(self.class_codes)))

    def refitted(self, x: ScaledRows, partition: RowPartition, options: Options) -> "Baseline":
        """As it would be with the labels of another `partition`, if it learns from labels."""
        return self
