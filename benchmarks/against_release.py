"""Default fits on one thread, against the defaults of the first release. Needs git."""

import io
import os
import pickle
import subprocess
import sys
import tarfile

import numpy as np
import pandas as pd

from .data import CACHE, install_apart, load
from .draws import draw_labeled
from .report import DOCS
from .runs import hidden, random_for

RELEASE = "3f80744"
ONLY_THE_RELEASE_NEEDS = ("formulaic>=1.2.1,<1.3", "interface_meta", "narwhals", "wrapt")
# The rows of each set.
CASES = {
    **{"liver": 345, "ionosphere": 351, "vehicle4": 846, "coil6": 1500, "digit1": 1500},
    **{"phoneme": 2500, "segment": 2310, "vowel": 990, "optdigits10": 2500, "letter": 2500},
}
TIMER = """
import pickle, sys, time, warnings
from s4vm_formula import s4vm
warnings.simplefilter("ignore")
x, responses = pickle.load(sys.stdin.buffer)
for y in responses[:1] + responses:
    start = time.perf_counter()
    s4vm(x, y, type="C-classification", random_state=0, n_jobs=1, progress=False)
    print(time.perf_counter() - start)
"""


def released_code() -> str:
    folder = CACHE / RELEASE
    install_apart(folder, *ONLY_THE_RELEASE_NEEDS)
    if not (folder / "s4vm_formula").exists():
        archive = subprocess.check_output(
            ["git", "archive", RELEASE, "s4vm_formula"], cwd=DOCS.parent
        )
        with tarfile.open(fileobj=io.BytesIO(archive)) as files:
            files.extractall(folder, filter="data")
    return str(folder)


def _seconds(code: str, job: bytes) -> float:
    """The mean over the draws, after one fit to warm up."""
    command, alone = [sys.executable, "-c", TIMER], os.environ | {"OMP_NUM_THREADS": "1"}
    printed = subprocess.check_output(command, input=job, cwd=code, env=alone)
    return float(np.mean([float(line) for line in printed.split()[1:]]))


def default_fits(names: list[str]) -> list[dict]:
    rows, ratios = [], []
    for name in names:
        (x, y), random = load(name), random_for(name, "speed")
        kept = random.permutation(len(y))[: CASES[name]]
        x, y, n_classes = pd.DataFrame(x).iloc[kept], y[kept], y.max() + 1
        sizes = [max(10, 4 * n_classes), max(100, 4 * n_classes)] * 2
        job = pickle.dumps(
            (x, [hidden(y, draw_labeled(y, n, "stratified", random)) for n in sizes])
        )
        old, new = (_seconds(code, job) for code in (released_code(), str(DOCS.parent)))
        ratios.append(new / old)
        rows.append(
            {"Data": name, "Rows": len(y), "Columns": x.shape[1], "Classes": n_classes}
            | {"First release": f"{old:.2f} s", "Now": f"{new:.2f} s", "Ratio": f"{new / old:.2f}"}
        )
    return [*rows, {"Data": "geometric mean", "Ratio": f"{np.exp(np.log(ratios).mean()):.2f}"}]
