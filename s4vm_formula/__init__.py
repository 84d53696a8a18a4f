"""Safe semi-supervised support vector machines with the interface of e1071."""

from ._base.options import PAPER
from ._base.warning_classes import (
    AuditWarning,
    DataWarning,
    DriftWarning,
    FitWarning,
    S4VMWarning,
    SheetWarning,
)
from ._inspect.class_agreement import class_agreement
from ._job.labeling import Labeling
from ._labels.first_labels import first_labels
from ._model.model import S4VM, load
from ._model.s4vm import s4vm
from ._selection.evaluate.evaluate import evaluate
from ._selection.tune.control import tune_control
from ._selection.tune.tune import best_s4vm, tune, tune_s4vm
from ._sklearn.estimator import S4VMClassifier
from ._sklearn.splitter import LabeledKFold

__all__ = [
    "PAPER",
    "S4VM",
    "AuditWarning",
    "DataWarning",
    "DriftWarning",
    "FitWarning",
    "LabeledKFold",
    "Labeling",
    "S4VMClassifier",
    "S4VMWarning",
    "SheetWarning",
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
