"""Steps of a job in processes that are killed, or that run at once. `test_job_folder` runs this.

They are forked from this one, which has loaded everything, as a new process takes seconds.
"""

import itertools
import multiprocessing
import os
import shutil
import signal
import sys
from pathlib import Path

from job_cases import open_job

FORK = multiprocessing.get_context("fork")


def killed(folder, step, n_operations):
    """Die just before the step's `n_operations`-th change to the folder."""
    counter = itertools.count(1)

    def watch(event, arguments):
        writes = event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR)
        changes = writes or event in ("os.rename", "os.mkdir", "os.remove", "shutil.rmtree")
        if changes and str(folder) in str(arguments[0]) and next(counter) == n_operations:
            os.kill(os.getpid(), signal.SIGKILL)

    sys.addaudithook(watch)
    getattr(open_job(folder), step)(10)


def kill_everywhere(folder, step):
    """Leaves a copy of the folder for each moment, of which the last is the whole step."""
    for n_operations in itertools.count(1):
        copy = shutil.copytree(folder, folder.with_name(f"killed-{n_operations:02d}"))
        (process := FORK.Process(target=killed, args=(copy, step, n_operations))).start()
        process.join()
        if process.exitcode != -signal.SIGKILL:
            break
    return process.exitcode


def at_once(folder, step):
    barrier = FORK.Barrier(3)

    def run():
        barrier.wait()
        print(getattr(open_job(folder), step)(10).name, flush=True)

    processes = [FORK.Process(target=run) for _ in range(barrier.parties)]
    for action in "start", "join":
        for process in processes:
            getattr(process, action)()
    return any(process.exitcode for process in processes)


if __name__ == "__main__":
    how, step, folder = sys.argv[1], sys.argv[2], Path(sys.argv[3])
    getattr(open_job(shutil.copytree(folder, folder.with_name("warm-up"))), step)(10)
    sys.exit({"killed": kill_everywhere, "at once": at_once}[how](folder, step))
