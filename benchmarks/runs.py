"""Run many small experiments in parallel, and resume after an interruption."""

import argparse
import hashlib
import json
import zlib
from collections.abc import Callable
from itertools import product
from pathlib import Path

import joblib
import numpy as np
import pandas as pd
from tqdm import tqdm

import s4vm_formula

from .data import CACHE, fetch

Case = dict[str, str | int]


def read_arguments(description: str | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--quick", action="store_true", help="a small part, only printed")
    parser.add_argument("--jobs", type=int, default=-1, help="processes (default: all cores)")
    return parser.parse_args()


def grid(**choices) -> list[Case]:
    """A case for each combination of the `choices`."""
    return [dict(zip(choices, values, strict=True)) for values in product(*choices.values())]


def run_cases(
    measure: Callable[..., dict], cases: list[Case], n_jobs: int, uses_method: bool = True
) -> pd.DataFrame:
    """One row for each case, with what `measure(**case)` returns."""
    fetch()
    journal = CACHE / f"{measure.__name__}-{_code_version() if uses_method else 'any'}.jsonl"
    done = _read_journal(journal)
    missing = [case for case in cases if json.dumps(case) not in done]
    parallel = joblib.Parallel(n_jobs, return_as="generator")
    results = parallel(joblib.delayed(measure)(**case) for case in missing)
    progress = tqdm(results, total=len(cases), initial=len(cases) - len(missing), mininterval=2)
    with journal.open("a", buffering=1) as file:
        for result, case in zip(progress, missing, strict=True):
            done[json.dumps(case)] = result
            file.write("\n" + json.dumps([case, result]))
    return pd.DataFrame([case | done[json.dumps(case)] for case in cases])


def random_for(*case: str | int) -> np.random.Generator:
    return np.random.default_rng(zlib.crc32(repr(case).encode()))


def hidden(y: np.ndarray, labeled: np.ndarray) -> np.ndarray:
    """The response with all but the `labeled` rows missing."""
    return np.where(np.isin(np.arange(len(y)), labeled), y, np.nan)


def accuracy(labels: pd.Series, truth: np.ndarray) -> float:
    return 100 * float(np.mean(np.asarray(labels, dtype=int) == truth))


def _code_version() -> str:
    """Results are resumed only while the method that made them is unchanged."""
    sources = sorted((Path(s4vm_formula.__file__).parent / "_method").rglob("*.py"))
    return hashlib.sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()[:12]


def _read_journal(journal: Path) -> dict[str, dict]:
    lines = journal.read_text().splitlines() if journal.exists() else []
    entries = (json.loads(line) for line in lines if line.endswith("}]"))  # not those cut short
    return {json.dumps(case): result for case, result in entries}
