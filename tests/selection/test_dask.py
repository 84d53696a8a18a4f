"""Tuning, `cross=` and evaluation on a real cluster of worker processes."""

import os
import signal

import distributed
import joblib
import numpy as np
import pytest

from s4vm_formula import evaluate, s4vm, tune_control, tune_s4vm
from s4vm_formula.datasets import hide_labels, load_glass

QUICK = {"n_starts": 5, "random_state": 0}
FEW = hide_labels(load_glass(), "Type", keep=40, random_state=0)


def tuned(n_jobs=2):
    control = tune_control(cross=4, best_model=False)
    result = tune_s4vm(  # costs would share a committee, and so a task
        "Type ~ .", FEW, gamma=[0.03, 0.1, 0.3], tunecontrol=control, n_jobs=n_jobs, **QUICK
    )
    return result.performances.to_numpy()


def crossed(n_jobs=2):
    model = s4vm("Type ~ .", FEW, cross=4, n_jobs=n_jobs, **QUICK)
    return [model.accuracies, model.baseline.accuracies]


def evaluated(n_jobs=2):
    result = evaluate("Type ~ .", FEW, n_labeled=[12, 20], repeats=3, n_jobs=n_jobs, **QUICK)
    return result.draws.to_numpy()


@pytest.fixture(scope="module")
def client():
    with distributed.Client(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0"
    ) as client:
        yield client


def on_cluster(client, job):
    """The job's result, and how many tasks the workers finished for it."""
    with distributed.get_task_stream(client) as stream, joblib.parallel_config(backend="dask"):
        result = job()
    return result, sum(task["status"] == "OK" for task in stream.data)


@pytest.mark.parametrize(("job", "n_fits"), [(tuned, 12), (crossed, 4), (evaluated, 6)])
def test_workers_give_what_one_job_gives_at_home(client, job, n_fits):
    result, n_tasks = on_cluster(client, job)

    assert os.getpid() not in client.run(os.getpid).values()
    assert n_tasks == n_fits
    at_home, n_tasks = on_cluster(client, lambda: job(n_jobs=1))
    assert n_tasks == 0
    np.testing.assert_array_equal(result, at_home)


def test_a_worker_killed_midway_loses_nothing(client, tmp_path):
    grave = tmp_path / "killed"

    class DieOnce(distributed.WorkerPlugin):
        """The first worker to begin a third task is killed, with that task in hand."""

        started = 0

        def transition(self, key, start, finish, **details):
            self.started += finish == "executing"
            if self.started == 3 and not grave.exists():
                grave.write_text(str(os.getpid()))
                os.kill(os.getpid(), getattr(signal, "SIGKILL", signal.SIGTERM))

    client.register_plugin(DieOnce(), name="die")
    result, n_tasks = on_cluster(client, tuned)
    client.unregister_worker_plugin("die")

    assert int(grave.read_text()) not in client.run(os.getpid).values()
    assert n_tasks >= 12
    np.testing.assert_array_equal(result, tuned())
