"""Large data with the defaults: time, peak memory and accuracy. Needs Linux."""

import resource
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import numpy as np
from tqdm import tqdm

from s4vm_formula import s4vm

from .data import fetch, load, official_splits
from .draws import draw_labeled
from .report import publish
from .runs import accuracy, hidden, random_for, read_arguments

CAP = 4 * 2**30  # of address space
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
    cap = CAP + (x.nbytes if n_unlabeled > 1e6 else 0)
    resource.setrlimit(resource.RLIMIT_AS, (cap, cap))
    Path("/proc/self/clear_refs").write_text("5")  # forget the peak so far
    before, start = _gibibytes("VmRSS"), time.perf_counter()
    model = s4vm(x, response, kernel=kernel, random_state=0, progress=False)
    elapsed, peak = time.perf_counter() - start, _gibibytes("VmHWM")
    new, new_truth = gaussians(20_000, 1) if name == "gaussians" else (x, y)
    return {
        "Data": name,
        "Kernel": kernel,
        "Labeled": f"{n_labeled:,}",
        "Unlabeled": f"{len(truth):,}",
        "Columns": f"{x.shape[1]:,}",
        "Time": f"{elapsed:.1f} s",
        "Peak GiB (the fit's own)": f"{peak:.2f} ({peak - before:.2f})",
        "SVM": f"{accuracy(model.baseline.transduction, truth):.1f}",
        "S4VM": f"{accuracy(model.transduction, truth):.1f}",
        "Gain of `predict`": "{:+.1f}".format(
            accuracy(model.predict(new), new_truth)
            - accuracy(model.baseline.predict(new), new_truth)
        ),
    }


def _gibibytes(field: str) -> float:
    status = dict(line.split(":") for line in Path("/proc/self/status").read_text().splitlines())
    return int(status[field].split()[0]) / 2**20


def _warm_up() -> tuple[np.ndarray, np.ndarray]:
    x, y = gaussians(100)
    return x, hidden(y, np.arange(20))


def compare_paths(name: str, n_labeled: int, n_draws: int) -> float:
    """On 5,000 rows, what learning from a sample of them gains on learning from all."""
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
        runs.append(accuracy(sampled.transduction, truth) - accuracy(full.transduction, truth))
    return float(np.mean(runs))


def main() -> None:
    quick = read_arguments(__doc__).quick
    fetch()
    cases = [
        ("gaussians", 100, 100_000, "radial"),
        ("gaussians", 100, 1_000_000, "radial"),
        ("gaussians", 100, 10_000_000, "radial"),
        ("gaussians", 5000, 100_000, "radial"),
        ("gaussians", 15_000, 5000, "radial"),
        ("gaussians", 20_000, 1, "radial"),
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
    paths = [compare_paths(name, n, 2 if quick else 10) for name, n in tqdm(pairs)]
    spread = {"Mean": np.mean, "Median": np.median, "Worst": np.min}
    sample = [{name: f"{figure(paths):+.1f}" for name, figure in spread.items()}]
    publish("benchmarks.md", {"large data": large, "both paths": sample}, not quick)


if __name__ == "__main__":
    main()
