"""Independent fits, run through joblib: on threads here, or on the backend that the user chose."""

import ctypes
import threading
import uuid
from collections.abc import Callable, Sequence
from concurrent.futures import CancelledError
from typing import TypeVar

from joblib import Parallel, delayed

from .._core.workers import count_jobs, with_progress

Task = TypeVar("Task")
Result = TypeVar("Result")

# For each call of `run_tasks` under way in this process, the threads that are busy with its tasks.
_busy_threads: dict[uuid.UUID, set[int]] = {}


def run_tasks(
    function: Callable[[Task], Result],
    tasks: Sequence[Task],
    n_jobs: int | None,
    progress: bool | None,
    title: str,
) -> list[Result]:
    """The results, in order. Each task must carry its own seed, and pickle."""
    run = uuid.uuid4()
    _busy_threads[run] = set()
    n_workers = min(count_jobs(n_jobs), max(len(tasks), 1))
    parallel = Parallel(n_workers, prefer="threads", return_as="generator", batch_size=1)
    try:
        results = parallel(delayed(_run_task)(run, function, task) for task in tasks)
        return list(with_progress(results, len(tasks), title, progress))
    finally:
        for thread in _busy_threads.pop(run).copy():
            _cancel(thread)


def jobs_per_task(n_tasks: int, n_jobs: int | None) -> int:
    """The `n_jobs` for the fits inside tasks: 1 when the tasks fill the cores."""
    return max(count_jobs(n_jobs) // max(n_tasks, 1), 1)


def _run_task(run: uuid.UUID, function: Callable[[Task], Result], task: Task) -> Result:
    busy, thread = _busy_threads.get(run, set()), threading.get_ident()
    busy.add(thread)
    try:
        return function(task)
    finally:
        busy.discard(thread)


def _cancel(thread: int) -> None:
    """Ctrl-C reaches the main thread alone, and joblib would leave the others computing."""
    ctypes.pythonapi.PyThreadState_SetAsyncExc(
        ctypes.c_ulong(thread), ctypes.py_object(CancelledError)
    )
