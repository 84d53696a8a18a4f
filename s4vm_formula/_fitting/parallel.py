"""Independent fits, run through joblib: on threads here, or on the backend that the user chose."""

import threading
import uuid
import warnings
from collections.abc import Callable, Sequence
from typing import TypeVar

from joblib import Parallel, delayed
from joblib.parallel import get_active_backend

from .._base.workers import abandoned, count_jobs, one_blas_thread, with_progress

Task = TypeVar("Task")
Result = TypeVar("Result")

# The calls under way in this process. Tasks carry a key, since an event cannot be pickled.
_runs: dict[uuid.UUID, threading.Event] = {}


def run_tasks(
    function: Callable[[Task], Result],
    tasks: Sequence[Task],
    n_jobs: int | None,
    progress: bool | None,
    title: str,
) -> list[Result]:
    """`function` of each task, in order. Each task must carry its own seed, and pickle."""
    run = uuid.uuid4()
    _runs[run] = threading.Event()
    n_workers = min(count_jobs(n_jobs), max(len(tasks), 1))
    backend, _ = get_active_backend(prefer="threads")
    parallel = Parallel(
        n_workers,
        backend="sequential" if n_jobs == 1 else None,  # Dask's sends even one job's rows away
        prefer="threads",
        return_as="generator" if backend.supports_return_generator else "list",
        batch_size=1,
    )
    try:
        # scikit-learn saves and restores the warning filters as it checks its input. When threads
        # do that at once, one restores another's, so the caller's are put back here.
        with warnings.catch_warnings(), one_blas_thread():
            results = parallel(delayed(_run_task)(run, function, task) for task in tasks)
            return list(with_progress(results, len(tasks), title, progress))
    finally:
        _runs.pop(run).set()  # after an error or Ctrl-C, joblib would leave its threads computing


def jobs_per_task(n_tasks: int, n_jobs: int | None) -> int:
    """The `n_jobs` for the fits inside tasks: 1 when the tasks fill the cores."""
    return max(count_jobs(n_jobs) // max(n_tasks, 1), 1)


def _run_task(run: uuid.UUID, function: Callable[[Task], Result], task: Task) -> Result:
    token = abandoned.set(_runs.get(run))
    try:
        with one_blas_thread():
            return function(task)
    finally:
        abandoned.reset(token)
