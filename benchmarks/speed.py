"""The speed of some parts: the paper's search, two threads, many classes, compiling, Ctrl-C."""

import os
import subprocess
import sys
import tempfile
from functools import partial
from itertools import product

import numpy as np
from sklearn.datasets import make_blobs, make_classification
from sklearn.preprocessing import minmax_scale, scale
from sklearn.svm import SVC
from threadpoolctl import threadpool_limits
from tqdm import tqdm

from s4vm_formula import PAPER, s4vm
from s4vm_formula._method.separators.balance import Balance
from s4vm_formula._method.separators.sampling import draw_starts

from .cold_search import cold_descent
from .data import fetch, load
from .draws import draw_labeled
from .report import publish
from .runs import hidden, random_for, read_arguments
from .timing import median_seconds, seconds

CASES = ("heart", "wdbc", "australian", "diabetes", "digit1")
FIRST_FIT = """
import time
from s4vm_formula import s4vm
from s4vm_formula.datasets import hide_labels, load_glass
glass = hide_labels(load_glass(), "Type", keep=24, random_state=0)
for _ in range(2):
    start = time.perf_counter()
    s4vm("Type ~ .", data=glass, random_state=0)
    print(time.perf_counter() - start)
"""
LONG_FIT = """
import os, signal, threading, time
from benchmarks.scale import gaussians
from s4vm_formula import s4vm
x, y = gaussians(12_000)
y = y.astype(float)
y[4000:] = None
timer = threading.Timer({delay}, os.kill, [os.getpid(), signal.SIGINT])
start = time.perf_counter()
timer.start()
try:
    s4vm(x, y, search_rows=8000, n_starts=10_000, progress=False)
except KeyboardInterrupt:
    print(time.perf_counter() - start - {delay})
"""


def ten_labels(name: str, draw: int) -> tuple[np.ndarray, np.ndarray]:
    """Scaled rows, the labeled ones first, and their response."""
    x, y = load(name)
    labeled = draw_labeled(y, 10, "stratified", random_for(name, 10, draw))
    order = np.r_[labeled, np.delete(np.arange(len(y)), labeled)]
    return minmax_scale(x)[order], hidden(y, labeled)[order]


def time_search(name: str, kernel: str, draw: int) -> tuple[float, float]:
    """Seconds for one whole fit, and for the cold search alone, scaled from five starts."""
    x, y = ten_labels(name, draw)
    fit = partial(s4vm, x, y, kernel=kernel, n_jobs=1, random_state=draw, progress=False, **PAPER)
    model, known, random = fit(), y[:10].astype(int), np.random.default_rng(draw)
    starts = draw_starts(model.baseline.predict(x[10:]).to_numpy(dtype=int), 2, 100, random)
    balance = Balance.around(np.bincount(known) / 10, PAPER["balance"], len(x) - 10)
    svc = SVC(kernel="rbf" if kernel == "radial" else kernel, gamma=model.gamma)
    costs, timed = (PAPER["cost"], PAPER["cost_unlabeled"]), starts[10:100:20]
    cold = seconds(lambda: [cold_descent(svc, x, known, s, costs, balance, random) for s in timed])
    return median_seconds(fit, repeats=5)[0], cold * len(starts) / len(timed)


def against_cold_search(names: tuple[str, ...]) -> str:
    with threadpool_limits(1):
        cases = tqdm(list(product(names, ("linear", "radial"))))
        ours, cold = np.transpose([time_search(name, kernel, 0) for name, kernel in cases])
    ratios = cold / ours
    return f"{np.exp(np.log(ratios).mean()):.0f} times as fast; at least {ratios.min():.0f}"


def thread_ratio(kernel: str) -> str:
    fit = partial(s4vm, *ten_labels("digit1", 0), kernel=kernel, random_state=0, **PAPER)
    one, two = median_seconds(partial(fit, n_jobs=1), partial(fit, n_jobs=2), repeats=21)
    return f"{one / two:.2f} times as fast ({one:.2f} s, {two:.2f} s)"


def past_search_rows() -> str:
    x, y = make_classification(2900, 30, n_informative=15, n_classes=30, random_state=0)
    response = hidden(y, np.arange(300))
    fit = partial(s4vm, type="C-classification", progress=False)
    within, past = median_seconds(*(partial(fit, x[:n], response[:n]) for n in (2800, 2900)))
    return f"{past / within:.2f} times as long ({past:.2f} s, {within:.2f} s)"


def many_classes(n_classes: int) -> str:
    x, y = make_blobs(12_000, 20, centers=n_classes, cluster_std=5, random_state=0)
    x, new, y = scale(x)[:2000], scale(x)[2000:], y[:2000]
    model, svc = s4vm(x, y, type="C-classification"), SVC(gamma="auto").fit(x, y)
    with threadpool_limits(1):
        ours, bare = median_seconds(
            partial(model.predict, new), partial(svc.predict, new), repeats=1
        )
    return f"{bare / ours:.1f}"


def unscaled_linear() -> str:
    random = np.random.default_rng(0)
    x = random.uniform(0, 200, (400, 5))
    y = hidden(x[:, 0] + random.normal(0, 60, 400) > 100, np.arange(40))
    fit = partial(s4vm, x, y, kernel="linear", n_jobs=1, random_state=0)
    large, usual = median_seconds(partial(fit, scale=False), fit)
    return f"{large / usual:.1f} times as long ({large:.2f} s, {usual:.2f} s)"


def first_fit_delays() -> list[float]:
    """What the first fit takes beyond the second, in two processes that share an empty cache."""
    with tempfile.TemporaryDirectory() as cache:
        environment = os.environ | {"NUMBA_CACHE_DIR": cache}
        run = partial(subprocess.check_output, [sys.executable, "-c", FIRST_FIT], env=environment)
        return [float(first) - float(second) for first, second in (run().split(), run().split())]


def interrupt_delay() -> float:
    """The longest wait after Ctrl-C, pressed at several stages of a long fit."""
    scripts = (LONG_FIT.format(delay=delay) for delay in (0.1, 0.5, 1, 2, 4))
    return max(float(subprocess.check_output([sys.executable, "-c", s])) for s in scripts)


def main() -> None:
    quick = read_arguments(__doc__).quick
    fetch()
    compiling, loading = first_fit_delays()
    others = {
        "With 30 classes, 2,600 unlabeled rows against 2,500": past_search_rows(),
        "`PAPER` against the cold search": against_cold_search(CASES[: 2 if quick else None]),
        "Two threads against one, `PAPER` on digit1, linear": thread_ratio("linear"),
        "Two threads against one, `PAPER` on digit1, radial": thread_ratio("radial"),
        "`predict` against `SVC.predict` on one thread, with 3, 10, 30 and 100 classes": (
            ", ".join(map(many_classes, (3, 10, 30, 100))) + " times as fast"
        ),
        "A linear fit on unscaled columns of 0 to 200, against the scaled one": unscaled_linear(),
        "Compiling, in the first fit after install": f"{compiling:.1f} s",
        "Loading the compiled code, in a later process": f"{loading:.1f} s",
        "Stopping after Ctrl-C, at the slowest of five stages": f"{interrupt_delay():.2f} s",
    }
    rows = [{"Measure": measure, "Result": result} for measure, result in others.items()]
    publish("benchmarks.md", {"other speeds": rows}, not quick)


if __name__ == "__main__":
    main()
