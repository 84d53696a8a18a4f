"""Running independent fits through joblib."""

import _thread
import os
import threading

import joblib
import pytest

from s4vm_formula._base.workers import interruptibly
from s4vm_formula._fitting.parallel import jobs_per_task, run_tasks


def test_results_keep_the_order_of_the_tasks():
    second_is_done = threading.Event()

    def square(number):
        second_is_done.set() if number == 2 else second_is_done.wait(30)
        return number**2

    assert run_tasks(square, [1, 2, 3], 2, False, "") == [1, 4, 9]


def test_threads_are_the_default_and_joblibs_configuration_wins():
    def places():
        return set(run_tasks(lambda _: (os.getpid(), threading.get_ident()), "ab", 2, False, ""))

    here = os.getpid(), threading.get_ident()
    assert all(process == here[0] and thread != here[1] for process, thread in places())
    with joblib.parallel_config(backend="sequential"):
        assert places() == {here}


@pytest.mark.usefixtures("ctrl_c")
def test_ctrl_c_also_stops_the_tasks_under_way():
    both_started, never = threading.Barrier(2), threading.Event()
    stopped = [threading.Event(), threading.Event()]

    def endless(task):
        try:
            both_started.wait(30)
            if task == 0:
                never.wait(0.2)  # let joblib finish dispatching
                _thread.interrupt_main()
            interruptibly(never.wait)
        finally:
            stopped[task].set()

    with pytest.raises(KeyboardInterrupt):
        run_tasks(endless, [0, 1], 2, False, "")
    all_stopped = all(event.wait(30) for event in stopped)
    never.set()
    assert all_stopped


def test_progress_shows_its_title(capsys):
    run_tasks(abs, [1, 2], 1, True, "Folds")
    assert "Folds" in capsys.readouterr().err


def test_cores_are_shared_among_the_tasks():
    assert [jobs_per_task(n_tasks, 8) for n_tasks in (1, 3, 8, 20)] == [8, 2, 1, 1]
