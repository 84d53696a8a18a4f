"""Threads, progress and Ctrl-C."""

import sys
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, replace
from functools import cache
from importlib import import_module
from typing import Any, TypeVar

import joblib
import numpy as np
from threadpoolctl import ThreadpoolController
from tqdm import tqdm

from .arrays import Flags

Item = TypeVar("Item")
Key = TypeVar("Key")
Result = TypeVar("Result")

# Modules whose import loads the BLAS and the OpenMP that we limit.
_BLAS_USER, _OPENMP_USER = "scipy.linalg", "sklearn.cluster"

# Ctrl-C reaches the main thread alone. A fit on another thread gives up once this event is set.
abandoned: ContextVar[threading.Event | None] = ContextVar("abandoned", default=None)


@dataclass(frozen=True)
class Workers:
    """The threads of one fit.

    `stop` is a one-element array that compiled loops watch, since they cannot see signals.
    """

    pool: ThreadPoolExecutor
    progress: bool | None
    stop: Flags
    n_jobs: int

    def map(
        self, work: Callable[[Item], Result], items: Sequence[Item], title: str
    ) -> list[Result]:
        """The results, in order. `title` heads the progress bar."""
        # Ctrl-C in the middle of `submit` would break the pool's locks.
        futures = interruptibly(lambda: [self.pool.submit(work, item) for item in items])
        return [_result(f) for f in with_progress(futures, len(futures), title, self.progress)]

    def map_values(
        self, work: Callable[[Item], Result], items: dict[Key, Item]
    ) -> dict[Key, Result]:
        """For steps too short to need a progress bar."""
        quiet = replace(self, progress=False)
        return dict(zip(items, quiet.map(work, list(items.values()), ""), strict=True))

    def beside(self, work: Callable[[], Result]) -> Callable[[], Result]:
        """Start short `work` on a spare core. The function returned waits for its result."""
        if self.n_jobs == 1:
            return work
        future = interruptibly(lambda: self.pool.submit(work))
        return lambda: _result(future)

    def in_turn(self, work: Callable[[Item], object], items: Sequence[Item], title: str) -> None:
        """For steps that each depend on the one before."""
        for item in with_progress(items, len(items), title, self.progress):
            _result(self.pool.submit(work, item))


@contextmanager
def start_workers(n_jobs: int | None, progress: bool | None) -> Iterator[Workers]:
    """Threads that run BLAS on one thread each, and that all end with the block."""
    n_jobs = count_jobs(n_jobs)
    pool = ThreadPoolExecutor(n_jobs, "s4vm", initializer=_limit_blas)
    workers = Workers(pool, progress, np.zeros(1, dtype=bool), n_jobs)
    with one_blas_thread():
        try:
            yield workers
        finally:
            workers.stop[0] = True
            pool.shutdown(cancel_futures=True)  # waits: a thread left running can hang a fork


def count_jobs(n_jobs: int | None) -> int:
    """All cores by default; -2 is all but one, as in joblib."""
    if n_jobs is not None and n_jobs > 0:
        return n_jobs
    return max(int(joblib.cpu_count()) + 1 + (n_jobs or -1), 1)


def with_progress(
    items: Iterable[Item], total: int, title: str, progress: bool | None
) -> Iterable[Item]:
    """By default a bar appears once work has taken two seconds, if someone is watching."""
    watched = "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())
    if progress or (progress is None and watched):
        bar: Iterable[Item] = tqdm(items, title, total, leave=False, delay=0 if progress else 2)
        return bar
    return items


def interruptibly(work: Callable[[], Result]) -> Result:
    """Wait for library code that ignores Ctrl-C. If interrupted, it ends in the background."""
    future: Future[Result] = Future()

    def run() -> None:
        try:
            future.set_result(work())
        except BaseException as error:
            future.set_exception(error)

    thread = threading.Thread(target=run, name="s4vm", daemon=True)
    thread.start()
    try:
        return _result(future)
    finally:
        if future.done():
            thread.join()


def _result(future: Future[Result]) -> Result:
    # An endless wait would miss interrupts on Windows and inside R.
    while not ((event := abandoned.get()) and event.is_set()):
        if wait([future], timeout=0.1).done:
            return future.result()
    raise CancelledError


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """Hold BLAS to one thread, so that rounding never depends on `n_jobs`.

    Some builds of BLAS have one limit for the process, and others one for each thread that calls
    them. So both are set.
    """
    with _PROCESS_LIMIT, _limit_blas():
        yield


class _ProcessLimit:
    """The process's limit on BLAS, held from the first of overlapping fits until the last ends.

    Those two may run on different threads, but threadpoolctl lets only the thread that set the
    limit lift it. So a thread that does nothing else sets it and lifts it.
    """

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._n_fits = 0

    def __enter__(self) -> None:
        with self._lock:
            if not self._n_fits:
                self._start_holder()
            self._n_fits += 1

    def __exit__(self, *error: object) -> None:
        with self._lock:
            self._n_fits -= 1
            if not self._n_fits:
                self._release.set()
                self._holder.join()

    def _start_holder(self) -> None:
        is_set, release = threading.Event(), threading.Event()
        _thread_pools()  # any error in finding the libraries is raised on the caller's thread

        def hold() -> None:
            with _limit_blas():
                is_set.set()
                release.wait()

        self._release, self._holder = release, threading.Thread(target=hold, daemon=True)
        try:
            self._holder.start()
            is_set.wait()
        except BaseException:  # Ctrl-C
            release.set()
            raise


def _limit_blas() -> Any:
    """Set the limit from this thread. As a context, the result lifts it again."""
    return _thread_pools().limit(limits=1, user_api="blas")


def without_openmp() -> Any:
    """Once OpenMP has started its threads, a forked process hangs when it needs them."""
    return _thread_pools(_OPENMP_USER).limit(limits=1, user_api="openmp")


@cache
def _thread_pools(user: str = _BLAS_USER) -> Any:
    """A controller knows only the libraries that are loaded, so their `user` is imported first."""
    import_module(user)
    return ThreadpoolController()


_PROCESS_LIMIT = _ProcessLimit()
