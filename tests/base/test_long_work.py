"""Progress, Ctrl-C, and the cache of compiled code."""

import os
import shutil
import signal
import subprocess
import sys
import threading
from pathlib import Path

import pytest
from method_cases import blobs, fit
from threadpoolctl import threadpool_info

import s4vm_formula
from s4vm_formula._method.committee import search as by_folds
from s4vm_formula._method.separators import annealing, sampling


@pytest.mark.parametrize(("progress", "shown"), [(True, True), (False, False), (None, False)])
def test_progress_shows_on_request_but_not_in_a_log(capsys, progress, shown):
    x, _, y = blobs(60)
    fit(x, y, n_starts=5, progress=progress)
    assert ("Separators" in capsys.readouterr().err) == shown


@pytest.mark.usefixtures("ctrl_c")
@pytest.mark.parametrize("module", [sampling, annealing, by_folds])
def test_ctrl_c_abandons_the_search_and_leaves_nothing_running(monkeypatch, module):
    search = "annealing" if module is annealing else "sampling"
    kernel = "same" if module is sampling else "learned"
    objective, calls, first = module.objective, [], threading.Lock()

    def interrupt_once(solution):
        calls.append(solution)
        if len(calls) > 10 and first.acquire(blocking=False):
            signal.raise_signal(signal.SIGINT)
        return objective(solution)

    monkeypatch.setattr(module, "objective", interrupt_once)
    x, _, y = blobs(600, spread=3)
    blas_before = [pool["num_threads"] for pool in threadpool_info()]
    with pytest.raises(KeyboardInterrupt):
        fit(x, y, search=search, search_kernel=kernel, n_starts=10_000, n_jobs=2)
    for thread in threading.enumerate():
        if thread.name.startswith("s4vm"):
            thread.join()
    assert len(calls) < 5000
    assert [pool["num_threads"] for pool in threadpool_info()] == blas_before


CACHE_HITS = """
import numpy as np
from s4vm_formula._method.separators.sorting import cheapest_labels
counts = np.int32([1, 1])
cheapest_labels(np.eye(2, dtype="f4"), counts, counts, np.zeros(2, "i4"))
print(sum(cheapest_labels.stats.cache_hits.values()))
"""


def test_compiled_code_is_cached_when_the_package_folder_cannot_be_written(tmp_path):
    package = tmp_path / "s4vm_formula"
    skipped = shutil.ignore_patterns("__pycache__")
    shutil.copytree(Path(s4vm_formula.__file__).parent, package, ignore=skipped)
    # Permissions do not bind root, but a file in the cache folder's place does.
    (package / "_method" / "separators" / "__pycache__").touch()
    home = {"HOME": str(tmp_path), "XDG_CACHE_HOME": str(tmp_path / "cache"), "NUMBA_CACHE_DIR": ""}
    command = [sys.executable, "-c", CACHE_HITS]
    hits = [subprocess.check_output(command, cwd=tmp_path, env=os.environ | home) for _ in range(2)]
    assert list(map(int, hits)) == [0, 1]
    assert list(tmp_path.rglob("sorting.cheapest_labels*.nbi"))


FIT_THEN_FORK = """
import multiprocessing, threading
from method_cases import blobs, fit

def labels(balance):
    x, _, y = blobs(80, spread=3)
    return fit(x, y, balance=balance, n_starts=30, n_separators=3, n_jobs=2).transduction.tolist()

for balance in [0.1, "auto"] * 25:
    here = labels(balance)
    assert threading.active_count() == 1
    with multiprocessing.get_context("fork").Pool(2) as pool:
        assert pool.map_async(labels, [balance] * 2).get(60) == [here, here]
"""


def test_a_forked_process_can_fit_after_its_parent_has():
    cases = Path(__file__).parents[1] / "cases"
    subprocess.run([sys.executable, "-c", FIT_THEN_FORK], cwd=cases, check=True)
