"""Large data with the defaults: time, peak memory and accuracy. Needs Linux or macOS."""

import resource
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import numpy as np
from tqdm import tqdm

from s4vm_formula import s4vm

from .data import fetch, load, official_splits
from .draws import draw_labeled
from .report import Comparison, publish
from .runs import accuracy, hidden, random_for, read_arguments

BOTH_PATHS = ("gaussians", "twonorm", "spambase", "phoneme", "satimage")


def gaussians(n_rows: int, seed: int = 0) -> tuple[np.ndarray, np.ndarray]:
    """Two overlapping clouds in 20 columns; the best possible accuracy is 96%."""
    random = np.random.default_rng(seed)
    x, y = random.normal(size=(n_rows, 20)), random.integers(2, size=n_rows)
    x[:, :12] += y[:, None]
    return x, y


def measure_large(name: str, n_labeled: int, n_unlabeled: int, kernel: str) -> dict:
    if name == "gaussians":
        (x, y), labeled = gaussians(n_labeled + n_unlabeled), np.arange(n_labeled)
    else:
        (x, y), labeled = load(name), official_splits(name, n_labeled)[0]
    response, truth = hidden(y, labeled), np.delete(y, labeled)
    s4vm(*_warm_up(), progress=False)
    start = time.perf_counter()
    model = s4vm(x, response, kernel=kernel, random_state=0, progress=False)
    elapsed = time.perf_counter() - start
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return {
        "Data": name,
        "Kernel": kernel,
        "Labeled": f"{n_labeled:,}",
        "Unlabeled": f"{len(truth):,}",
        "Columns": f"{x.shape[1]:,}",
        "Time": f"{elapsed:.1f} s",
        "Peak memory": f"{peak / (2**30 if sys.platform == 'darwin' else 2**20):.2f} GiB",
        "SVM": f"{accuracy(model.baseline.predict(x)[np.isnan(response)], truth):.1f}",
        "S4VM": f"{accuracy(model.transduction, truth):.1f}",
    }


def _warm_up() -> tuple[np.ndarray, np.ndarray]:
    x, y = gaussians(100)
    return x, hidden(y, np.arange(20))


def compare_paths(name: str, n_labeled: int, n_draws: int) -> dict:
    """On 5,000 rows, the search on all of them against the search on a sample."""
    runs = []
    for draw in range(n_draws):
        x, y = gaussians(5000, draw) if name == "gaussians" else load(name)
        random = random_for(name, n_labeled, draw)
        rows = random.permutation(len(y))[:5000]
        x, y = np.asarray(x)[rows], y[rows]
        labeled = draw_labeled(y, n_labeled, "random", random)
        response, truth = hidden(y, labeled), np.delete(y, labeled)
        full = s4vm(x, response, random_state=draw, progress=False, search_rows=5000)
        sampled = s4vm(x, response, random_state=draw, progress=False)
        labels = full.baseline.predict(x)[np.isnan(response)], full.transduction
        runs.append([accuracy(each, truth) for each in (*labels, sampled.transduction)])
    svm, full, sampled = np.transpose(runs)
    return {
        "Data": name,
        "Labeled": n_labeled,
        "SVM": f"{svm.mean():.2f}",
        "All rows searched": f"{full.mean():.2f}",
        "Sample searched": f"{sampled.mean():.2f}",
        "Difference": str(Comparison.of(sampled, full)),
    }


def main() -> None:
    quick = read_arguments(__doc__).quick
    fetch()
    cases = [
        ("gaussians", 100, 100_000, "radial"),
        ("gaussians", 100, 1_000_000, "radial"),
        ("gaussians", 5000, 100_000, "radial"),
        ("secstr", 100, 0, "radial"),
        ("secstr", 1000, 0, "radial"),
        ("text", 100, 0, "linear"),
    ]
    # A new process for each case, since peak memory is the process's.
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
        large = [
            pool.submit(measure_large, *c).result() for c in tqdm(cases[: 1 if quick else None])
        ]
    pairs = [(name, n) for name in BOTH_PATHS[: 1 if quick else None] for n in (20, 100)]
    paths = [compare_paths(name, n, 2 if quick else 20) for name, n in tqdm(pairs)]
    publish("benchmarks.md", {"large data": large, "both paths": paths}, not quick)


if __name__ == "__main__":
    main()
