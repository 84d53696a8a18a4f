"""The method with a part taken out, to see what that part adds."""

from dataclasses import replace

import numpy as np

from s4vm_formula._base.options import Options
from s4vm_formula._base.workers import start_workers
from s4vm_formula._fitting.rows.dataset import Dataset
from s4vm_formula._method.baseline import fit_baseline
from s4vm_formula._method.committee.committee import fit_committee
from s4vm_formula._method.committee.consensus import n_separators
from s4vm_formula._method.committee.views import Block
from s4vm_formula._method.safe.gain import Gain
from s4vm_formula._method.safe.guard import guarded_labels, least_lead


def without_unlabeled_rows(dataset: Dataset, options: Options) -> np.ndarray:
    """The guarded labels of a committee whose views and graphs saw the labeled rows alone.

    The members answer for themselves, as a surrogate would need unlabeled rows to follow them.
    """
    x, partition = dataset.partitioned(options)
    partition = replace(partition, unlabeled_sample=partition.unlabeled_sample[:0])
    with start_workers(1, progress=False) as workers:
        baseline = fit_baseline(x, partition, options, workers)
        present = baseline.label_rows(x, partition.unlabeled, workers)
        committee = fit_committee(x, partition, baseline.svm.kernel, options, workers)
        by_member = committee.member_scores(Block(x, partition.unlabeled))
    scores, separators = committee.average(by_member), by_member[: n_separators(committee)]
    gain = Gain(present, separators.argmax(axis=1).T, options.risk_aversion)
    lead = scores.max(axis=0) - scores[present, np.arange(len(present))]
    margin = least_lead(committee.uncertainty, options.risk_aversion)
    return partition.class_codes[guarded_labels(gain, scores.argmax(axis=0), lead, margin)]
