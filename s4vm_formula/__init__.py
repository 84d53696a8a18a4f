"""Safe semi-supervised support vector machines with the interface of e1071."""

from ._core.options import PAPER
from ._entry.estimator import S4VMClassifier
from ._entry.evaluate import evaluate
from ._entry.first_labels import first_labels
from ._entry.fit import s4vm
from ._entry.labeling import Labeling
from ._entry.splitter import LabeledKFold
from ._entry.tuning.tune import best_s4vm, tune, tune_s4vm
from ._fitting.resampling.control import tune_control
from ._results.agreement import class_agreement
from ._results.model import S4VM, load

__all__ = [
    "PAPER",
    "S4VM",
    "LabeledKFold",
    "Labeling",
    "S4VMClassifier",
    "best_s4vm",
    "class_agreement",
    "evaluate",
    "first_labels",
    "load",
    "s4vm",
    "tune",
    "tune_control",
    "tune_s4vm",
]
