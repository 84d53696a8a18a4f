"""Fits that start from guesses or descriptions, beside the guesses and fits without them.

Made guesses and class names need the extra `text` the first time. Real guesses come from files.
"""

import argparse
import time
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import joblib
import numpy as np
import pandas as pd
from sklearn.datasets import make_classification
from sklearn.linear_model import LogisticRegression

from s4vm_formula import S4VM, s4vm
from s4vm_formula._base.variables import Variable
from s4vm_formula._fitting.pipeline import fit_arrays
from s4vm_formula._fitting.rows.dataset import Dataset
from s4vm_formula._model.s4vm import prepare

from .guess_data import CLASS_NAMES, N_RULE_ROWS, TABLES, UNTOUCHED, load, nearest_names
from .report import publish
from .runs import accuracy, hidden, random_for
from .text_data import draw_case, sentence_vectors

FITTED_SHARE, BUDGETS, N_REVIEWED = 0.8, (0, 20, 100), 50
QUIET = {"n_jobs": 1, "progress": False}


def with_guesses(dataset: Dataset, guesses: np.ndarray) -> Dataset:
    """As a `guess()` term would give it, without reading the texts again."""
    width = len(dataset.columns)
    return replace(
        dataset,
        x=np.column_stack([dataset.x, np.nan_to_num(guesses + 1)]),
        scalable=np.append(dataset.scalable, False),
        columns=(*dataset.columns, "guess"),
        variables=(*dataset.variables, Variable("guess", width, width + 1)),
    )


def measure_guesses(name: str, n_draws: int) -> Iterator[dict]:
    """A row with no guess counts for the guesses as the fit without them labels it."""
    found = load(name)
    n_fitted, y = int(FITTED_SHARE * len(found.y)), found.y
    new = np.arange(n_fitted, len(y) - N_RULE_ROWS * (not found.is_real))
    table = found.x[:n_fitted].assign(y=pd.Categorical(y[:n_fitted], range(y.max() + 1)))
    training, dataset, options = prepare(found.formula, table, na_action="impute", **QUIET)
    new_x = training.design.encode(found.x.iloc[new]).x
    for budget in BUDGETS:
        for draw in range(n_draws if budget else 1):
            labeled = random_for(Path(name).name, budget, draw).permutation(n_fitted)[:budget]
            few = replace(dataset, y=hidden(y[:n_fitted], labeled))
            truth = y[few.unlabeled]
            alone = fit_arrays(few, options) if len(few.class_codes) > 1 else None
            for source, column in found.guesses.items():
                guessed = with_guesses(few, column[:n_fitted])
                if len(guessed.class_codes) < 2:  # rules may give every row one class
                    continue
                fit, guesses = fit_arrays(guessed, options), column[few.unlabeled]
                filled = np.where(np.isnan(guesses), (alone or fit).transduction, guesses)
                has_one = np.flatnonzero(~np.isnan(guesses))
                least_sure = has_one[np.argsort(fit.certainty[has_one])[:N_REVIEWED]]
                row = {"set": name, "source": source, "labels": budget, "real": found.is_real} | {
                    "ours": accuracy(fit.transduction, truth),
                    "guesses": accuracy(filled, truth),
                    "new": accuracy(fit.predict(np.c_[new_x, np.zeros(len(new))]), y[new]),
                    "wrong": np.mean((guesses != truth)[has_one]),
                    "wrong if unsure": np.mean((guesses != truth)[least_sure]),
                }
                if alone:
                    row["alone"] = accuracy(alone.transduction, truth)
                    row["new alone"] = accuracy(alone.predict(new_x), y[new])
                if budget == max(BUDGETS):
                    x = fit.x_scaling.apply(guessed.x)[:, :-1]
                    for rival, labels in logistic_rivals(x, few.y, column[:n_fitted]).items():
                        row[rival] = accuracy(labels[few.unlabeled], truth)
                yield row


def logistic_rivals(x: np.ndarray, y: np.ndarray, guesses: np.ndarray) -> dict[str, np.ndarray]:
    def fitted(x: np.ndarray, y: np.ndarray) -> np.ndarray:
        is_known = ~np.isnan(y)
        return LogisticRegression(C=10, max_iter=200).fit(x[is_known], y[is_known]).predict(x)

    return {
        "as a factor": fitted(np.column_stack([x, pd.get_dummies(guesses)]), y),
        "as labels": fitted(x, np.where(np.isnan(y), guesses, y)),
    }


def measure_names(name: str, n_draws: int) -> Iterator[dict]:
    """With MiniLM: from the classes' names alone, and beside 4 labels a class."""
    found = load(name)
    if found.is_real or not found.names:
        return
    classes, y = dict.fromkeys(found.names), found.y
    arguments = {"text_model": sentence_vectors, "classes": classes, **QUIET}
    _, dataset, options = prepare(found.formula, found.x.assign(y=np.nan), **arguments)
    gains = []
    for draw in range(n_draws):
        few = replace(dataset, y=hidden(y, draw_case(y, "few", 1000 + draw)))
        fits = (fit_arrays(each, options) for each in (few, replace(few, descriptions=None)))
        described, alone = (accuracy(fit.transduction, y[few.unlabeled]) for fit in fits)
        gains.append(described - alone)
    yield {
        "Data": Path(name).name.split(".")[0],
        "Nearest name": accuracy(nearest_names(found.x["text"].tolist(), found.names), y),
        "Ours, no label": accuracy(fit_arrays(dataset, options).transduction, y),
        "Gain beside 4 labels a class": np.mean(gains),
    }


def measure_audits(name: str, n_draws: int) -> Iterator[dict]:
    """Whether the intervals of 100 audited rows hold, after a fit with 100 labels."""
    found = load(name)
    labeled = random_for(Path(name).name).permutation(len(found.y))[:100]
    for source in found.guesses if found.is_real else ("rules", "30% wrong"):
        guesses = pd.Series(found.guesses[source])
        table = found.x.assign(y=hidden(found.y, labeled), llm=guesses)
        classes = list(range(found.y.max() + 1))
        model: S4VM = s4vm(f"{found.formula} + guess(llm)", table, classes=classes, **QUIET)
        truth = pd.Series(found.y)[model.transduction.index]
        ours, theirs = ((m.transduction == truth).mean() for m in (model, model.baseline))
        guess_accuracy = (guesses[truth.index] == truth)[guesses.notna()].mean()
        true = {"accuracy": ours, "guess_accuracy": guess_accuracy, "gain": ours - theirs}
        for draw in range(n_draws):
            audit = model.audit(truth[model.audit_rows(100, random_state=draw).index])
            ends = {figure: getattr(audit, figure) for figure in true}
            holds = {f: ends[f].low - 1e-9 <= true[f] <= ends[f].high + 1e-9 for f in true}
            yield {"real": found.is_real} | holds


def measure_time(n_rows: int, repeats: int) -> dict:
    """The processor's time for a fit with a guess, as a multiple of that without."""
    x, y = make_classification(n_rows, 10, n_informative=6, n_classes=4, random_state=0)
    random = np.random.default_rng(0)
    names = np.array(["a", "b", "c", "d"], dtype=object)
    guesses = names[np.where(random.random(n_rows) < 0.3, random.integers(4, size=n_rows), y)]
    labels = np.where(np.arange(n_rows) < 100, names[y], None)
    table = pd.DataFrame(x).add_prefix("x").assign(y=labels, llm=guesses)

    def seconds(formula: str, rows: pd.DataFrame) -> float:
        start = time.process_time()
        s4vm(formula, rows, **QUIET)
        return time.process_time() - start

    formulas = "y ~ . - llm", "y ~ . + guess(llm)"
    for formula in formulas:
        seconds(formula, table[:500])
    without, beside = np.median([[seconds(f, table) for f in formulas] for _ in range(repeats)], 0)
    return {"Rows": f"{n_rows:,}", "Time with a guess": f"{beside / without:.2f} times"}


def tabulate(results: pd.DataFrame) -> list[dict]:
    """A row for each kind of guess. Each column of guesses counts once."""
    kinds = results["source"].where(~results["real"], "real")
    gains = results["ours"] - results["guesses"]
    results = results.assign(kind=kinds, gain=gains, loses=100.0 * (gains < -2))
    is_untouched = results["set"].isin(UNTOUCHED)
    groups = [*results.groupby("kind", sort=False), ("all made", results[~results["real"]])]
    rows = []
    for kind, part in *groups, ("made, untouched sets", results[is_untouched]):
        if not len(part):
            continue
        means = part.groupby(["labels", "set", "source"]).mean(numeric_only=True)
        most, by_budget = means.loc[max(BUDGETS)], means.groupby("labels").mean()
        lead = most["ours"] - most[["guesses", "alone"]].max(axis=1)
        rivals = [(most["ours"] - most[rival]).mean() for rival in ("as a factor", "as labels")]
        rows.append({
            "Guesses": f"{kind} ({len(most)})",
            "Right": f"{most['guesses'].mean():.1f}",
            "Gain, 20 / 100 labels": _pair(by_budget["gain"]),
            "Worst mean": _pair(means["gain"].groupby("labels").min()),
            "Fits that lose 2 (%)": _pair(by_budget["loses"], ""),
            "Lead (median, worst)": f"{lead.mean():+.1f} ({lead.median():+.1f}, {lead.min():+.1f})",
            "Over logistic": "{:+.1f} / {:+.1f}".format(*rivals),
            "New rows": _pair(by_budget["new"] - by_budget["new alone"]),
            "Review": f"{(most['wrong if unsure'] / most['wrong']).mean():.1f}",
        })  # fmt: skip
    return rows


def _pair(by_budget: pd.Series, sign: str = "+") -> str:
    return " / ".join(f"{by_budget[budget]:{sign}.1f}" for budget in BUDGETS[1:])


def run(measure, names: list[str], n_draws: int, n_jobs: int) -> pd.DataFrame:
    tasks = (joblib.delayed(lambda name: list(measure(name, n_draws)))(name) for name in names)
    return pd.DataFrame([row for rows in joblib.Parallel(n_jobs)(tasks) for row in rows])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=["guesses", "names", "audits", "time"])
    parser.add_argument("--sets", nargs="+", default=[*CLASS_NAMES, *TABLES], help="or files")
    parser.add_argument("--draws", type=int, default=4)
    parser.add_argument("--jobs", type=int, default=-1, help="processes (default: all cores)")
    given = parser.parse_args()
    cases = given.sets, given.draws, given.jobs
    if given.part == "guesses":
        rows = tabulate(run(measure_guesses, *cases))
    elif given.part == "names":
        table = run(measure_names, *cases).set_index("Data")
        table.loc["Mean"] = table.mean()
        rows = table.round(1).reset_index().to_dict("records")
    elif given.part == "audits":
        shares = 100 * run(measure_audits, *cases).groupby("real").mean()
        rows = shares.round(1).reset_index().to_dict("records")
    else:
        rows = [measure_time(1000, 9), measure_time(20_000, 3), measure_time(1_000_000, 1)]
    publish("guesses.md", {given.part: rows}, write=False)


if __name__ == "__main__":
    main()
