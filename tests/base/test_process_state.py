"""A fit leaves the process as it found it: BLAS's threads, and the warning filters."""

import threading
import warnings
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import numpy as np
import pytest
from sklearn.svm import SVC
from threadpoolctl import ThreadpoolController, threadpool_limits

from s4vm_formula import s4vm
from s4vm_formula._base import workers
from s4vm_formula._method.svm.machine import Svm

X = np.random.default_rng(0).normal(size=(60, 3))
Y = np.where(X[:, 0] > 0, "a", "b")
FEW = np.where(np.arange(len(Y)) < 12, Y, None)
BLAS = ThreadpoolController().select(user_api="blas")


def limits_of(controller):
    return {library["num_threads"] for library in controller.info()}


@pytest.fixture
def two_blas_threads():
    """Set from a thread that ends, so that no thread keeps the sole right to change it."""
    before = max(limits_of(BLAS))
    with ThreadPoolExecutor(1) as pool:
        pool.submit(BLAS.limit, limits=2).result()
    yield
    with ThreadPoolExecutor(1) as pool:
        pool.submit(BLAS.limit, limits=before).result()


@pytest.mark.usefixtures("two_blas_threads")
def test_blas_gets_its_threads_back_after_folds_on_threads():
    for _ in range(10):
        s4vm(X, Y, cross=6, n_jobs=2)
        assert limits_of(BLAS) == {2}


@pytest.mark.usefixtures("two_blas_threads")
def test_blas_is_limited_until_the_last_of_two_overlapping_fits_ends(monkeypatch):
    started, may_end = threading.Semaphore(0), {1: threading.Event(), 2: threading.Event()}
    fit = SVC.fit

    def fit_on_cue(machine, *arguments, **named):
        started.release()
        may_end[machine.C].wait(30)
        return fit(machine, *arguments, **named)

    monkeypatch.setattr(SVC, "fit", fit_on_cue)
    with ThreadPoolExecutor(2) as pool:
        fits = {}
        for cost in may_end:
            fits[cost] = pool.submit(s4vm, X, Y, cost=cost)
            started.acquire(timeout=30)
        seen = []
        for cost, event in may_end.items():
            event.set()
            fits[cost].result()
            seen.append(limits_of(BLAS))
    assert seen == [{1}, {2}]


def limits_while_labeling(monkeypatch, controller):
    """The limits that a fit's worker threads and its folds' threads see."""
    seen, decide = set(), Svm._decide

    def watched(svm, x):
        seen.update(limits_of(controller))
        return decide(svm, x)

    monkeypatch.setattr(Svm, "_decide", watched)
    s4vm(X, FEW, cross=2, n_jobs=2, fitted=False)
    return seen


def test_a_fit_overrides_the_callers_limit_and_gives_it_back(monkeypatch):
    with threadpool_limits(2, "blas"):
        assert limits_while_labeling(monkeypatch, BLAS) == {1}
        assert limits_of(BLAS) == {2}


def test_every_thread_is_limited_where_each_has_its_limit(monkeypatch):
    """As with MKL, or OpenBLAS built on OpenMP. This stands in for such a library."""

    class PerThread(threading.local):
        n_threads = 2

        def info(self):
            return [{"num_threads": self.n_threads}]

        def limit(self, limits, user_api):
            restore = ExitStack()
            restore.callback(setattr, self, "n_threads", self.n_threads)
            self.n_threads = limits
            return restore

    library = PerThread()
    monkeypatch.setattr(workers, "_thread_pools", lambda: library)
    assert limits_while_labeling(monkeypatch, library) == {1}
    assert library.n_threads == 2


@pytest.mark.parametrize("folds", [{}, {"cross": 6, "n_jobs": 2}])
def test_a_fit_leaves_no_warning_filter_behind(folds):
    s4vm(X, FEW)  # libraries may add filters as they are first imported
    warnings.resetwarnings()
    for y in [FEW, *[Y] * 5]:
        s4vm(X, y, **folds)
        assert warnings.filters == []
