"""The method with a part taken out, to see what that part adds."""

from dataclasses import replace

import numpy as np

from s4vm_formula._base.options import Options
from s4vm_formula._base.workers import start_workers
from s4vm_formula._fitting.rows.dataset import Dataset
from s4vm_formula._method.baseline import fit_baseline
from s4vm_formula._method.by_committee import guard_margin
from s4vm_formula._method.committee.calibration import ScoreCalibration
from s4vm_formula._method.committee.committee import fit_committee
from s4vm_formula._method.committee.scoring import score_unlabeled
from s4vm_formula._method.safe.gain import Gain
from s4vm_formula._method.safe.guard import guarded_labels


def without_unlabeled_rows(dataset: Dataset, options: Options) -> np.ndarray:
    """The guarded labels of a committee whose views and graphs saw the labeled rows alone."""
    x, partition = dataset.partitioned(options)
    partition = replace(partition, unlabeled_sample=partition.unlabeled_sample[:0])
    with start_workers(1, progress=False) as workers:
        baseline = fit_baseline(x, partition, options, workers)
        present = baseline.label_rows(x, partition.unlabeled, workers)
        committee = fit_committee(x, partition, baseline.svm.kernel, options, workers)
        said = score_unlabeled(committee, ScoreCalibration(0, 1, 0), partition, present, workers)
    gain = Gain(present, said.separators, options.risk_aversion)
    margin = guard_margin(committee, options)
    return partition.class_codes[guarded_labels(gain, said.best, said.lead, margin)]
