"""The method with a part taken out, to see what that part adds."""

from dataclasses import replace

import numpy as np

from s4vm_formula._core.baseline import fit_baseline
from s4vm_formula._core.by_committee import guard_margin
from s4vm_formula._core.committee.calibration import ScoreCalibration
from s4vm_formula._core.committee.committee import fit_committee
from s4vm_formula._core.committee.scoring import score_unlabeled
from s4vm_formula._core.options import Options
from s4vm_formula._core.safe.gain import Gain
from s4vm_formula._core.safe.guard import guarded_labels
from s4vm_formula._core.workers import start_workers
from s4vm_formula._fitting.rows.dataset import Dataset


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
