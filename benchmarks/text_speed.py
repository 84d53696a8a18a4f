"""Time and memory with many short texts: `python -m benchmarks.text --speed time memory model`."""

import multiprocessing
import resource
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd

from s4vm_formula._tables.text.sentences import SentenceModel

from .text_data import SENTENCE_MODEL, draw_case, load, made_texts
from .text_rivals import fit_ours, logistic_probabilities, setfit_labels
from .timing import median_seconds, seconds

LABELED = np.arange(100)
N_WORDS = 12


def short_texts(n_rows: int) -> pd.DataFrame:
    y = np.arange(n_rows) % load("reuters")["y"].nunique()
    return pd.DataFrame({"text": made_texts(y, N_WORDS, np.random.default_rng(0)), "y": y})


def fit(table: pd.DataFrame, text_model=None):
    return fit_ours(table, LABELED, text_model, random_state=0, n_jobs=None)


def measure_time(n_rows: int = 100_000) -> dict[str, str]:
    table = short_texts(n_rows)
    works = lambda: fit(table).transduction, lambda: logistic_probabilities(table, LABELED)
    ours, rival = median_seconds(*works, repeats=3)
    with tempfile.TemporaryDirectory() as folder:
        fit(table).save(path := Path(folder) / "model", rows=False)
        size = path.stat().st_size / 1e6
    return {
        "Case": f"{n_rows:,} texts",
        "Result": f"{ours:.1f} s, {ours / rival:.2f} times TF-IDF and logistic regression; "
        f"{size:.1f} MB with `rows=False`",
    }


def measure_memory(n_rows: int = 1_000_000) -> dict[str, str]:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as fresh:
        duration, peak = fresh.submit(_seconds_and_bytes, n_rows).result()
    result = f"{duration:.0f} s, {peak / 2**30:.2f} GiB beyond the input"
    return {"Case": f"{n_rows:,} texts", "Result": result}


def _seconds_and_bytes(n_rows: int) -> tuple[float, int]:
    """On Linux. The peak is counted from the memory in use just before the fit."""
    fit(short_texts(500))  # loads the libraries
    table = short_texts(n_rows)
    before = int(Path("/proc/self/statm").read_text().split()[1]) * resource.getpagesize()
    duration = seconds(lambda: fit(table).transduction)
    return duration, 1024 * resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before


def measure_model(n_rows: int = 10_000) -> dict[str, str]:
    from sentence_transformers import SentenceTransformer

    model, table, spent = SentenceTransformer(SENTENCE_MODEL), short_texts(n_rows), []

    def encode(texts: list[str]) -> np.ndarray:
        start = time.perf_counter()
        vectors = model.encode(texts)
        spent.append(time.perf_counter() - start)
        return vectors

    fit(table[:500], model.encode)
    whole = seconds(lambda: fit(table, encode).transduction)
    result = f"{whole:.0f} s, {whole / sum(spent):.2f} times the encoding"
    return {"Case": f"{n_rows:,} texts with all-MiniLM-L6-v2", "Result": result}


def measure_tuning(n_rows: int = 20_000) -> dict[str, str]:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as fresh:
        result = fresh.submit(_cost_of_tuning, n_rows).result()
    return {"Case": f"{n_rows:,} texts, with that model tuned", "Result": result}


def _cost_of_tuning(n_rows: int) -> str:
    """By the processor's time. The frozen vectors are computed first, and handed to the fit."""
    from sentence_transformers import SentenceTransformer

    table, known, learning = short_texts(n_rows), {}, []
    model = SentenceModel.of(SentenceTransformer(SENTENCE_MODEL), known)
    fit(table[:500])  # loads the libraries
    learn = model.network.learn

    def timed(*arguments):
        start = time.process_time()
        changes = learn(*arguments)
        learning.append(time.process_time() - start)
        return changes

    model.network.learn, start = timed, time.process_time()
    model.vectors(table["text"].unique().tolist())
    encoding = time.process_time() - start
    tuned = fit(table, model)
    rest = time.process_time() - start - sum(learning)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
    is_tuned = tuned._training.design.texts["text"].tuned is not None
    return (
        f"{rest / encoding:.2f} times one encoding, and {sum(learning) / encoding:.2f} times to "
        f"tune; {peak:.1f} GiB in all" + ("" if is_tuned else "; the tuning earned no weight")
    )


def measure_setfit(name: str = "courses") -> dict[str, str]:
    """Each loads the model, learns from 100 labels, and labels the other rows. Needs setfit."""
    import setfit  # noqa: F401  (before the clock starts)

    table = load(name)
    labeled = draw_case(table["y"], "more", 0)
    fit(table[:500])  # loads the libraries
    ours = seconds(lambda: fit_ours(table, labeled, SENTENCE_MODEL, n_jobs=None).transduction)
    rival = seconds(lambda: setfit_labels(table, labeled, 0))
    result = f"{ours:.0f} s, {ours / rival:.2f} times SetFit"
    return {"Case": f"{len(table):,} texts of `{name}`, with that model tuned", "Result": result}


CASES = {
    "time": measure_time,
    "memory": measure_memory,
    "model": measure_model,
    "tuning": measure_tuning,
    "setfit": measure_setfit,
}
