"""`text()` beside logistic regression on TF-IDF and on sentence vectors.

The sentence model is tuned only beside SetFit; `text_tuning` measures that gain. By default this
measures accuracy and log loss on the 11 sets. The sentence vectors need the extra `text` the first
time, and are then read from the cache. Pairs are few / more labels.
"""

import argparse
from dataclasses import replace
from functools import partial

import joblib
import numpy as np
import pandas as pd
from sklearn.metrics import log_loss
from tqdm import tqdm

from s4vm_formula import S4VM
from s4vm_formula._base.arrays import dense

from . import text_speed
from .parts import without_unlabeled_rows
from .report import publish
from .runs import accuracy, grid, run_cases
from .text_data import (
    BUDGETS,
    NAMES,
    SHORT,
    TUNING,
    UNTOUCHED,
    draw_case,
    load_set,
    sentence_vectors,
    tunable_model,
)
from .text_rivals import fit_ours, logistic_probabilities, setfit_labels

SUITES = {"all": NAMES, "tuning": TUNING, "untouched": UNTOUCHED}
ENCODERS = {"words": None, "MiniLM": sentence_vectors}
RIVALS = {"words": "TF-IDF", "MiniLM": "MiniLM"}
NEW_SHARE = 0.2
CSV_LABELS = 400


def scores(name: str, encoder: str, labeled: np.ndarray, draw: int) -> dict[str, float]:
    """Ours and the rival's, on the unlabeled rows."""
    table = load_set(name)
    unlabeled, classes = table.drop(labeled), np.unique(table["y"])
    truth = unlabeled["y"].to_numpy()
    model = fit_ours(table, labeled, ENCODERS[encoder], random_state=draw, probability=True)
    rival = logistic_probabilities(table, labeled, ENCODERS[encoder])[unlabeled.index]
    return {
        "s4vm": accuracy(model.transduction, truth),
        "plain SVM": accuracy(model.baseline.transduction, truth),
        "rival": accuracy(rival.argmax(axis=1), truth),
        "log loss": log_loss(truth, model.predict_proba(unlabeled)[classes], labels=classes),
        "rival's log loss": log_loss(truth, rival, labels=classes),
    }


def measure(name: str, encoder: str, budget: str, draw: int, has_parts: bool) -> dict[str, float]:
    """With `has_parts`, two more fits: without some unlabeled rows, and without any."""
    table = load_set(name)
    labeled = draw_case(table["y"], budget, draw)
    found = scores(name, encoder, labeled, draw)
    if has_parts:
        fit = partial(fit_ours, labeled=labeled, text_model=ENCODERS[encoder], random_state=draw)
        unlabeled = table.drop(labeled)
        new = unlabeled.sample(frac=NEW_SHARE, random_state=draw)
        model, alone = fit(table.drop(new.index)), fit(table.loc[labeled])
        inferred = model.transduction
        found["new"] = accuracy(model.predict(new), new["y"].to_numpy())
        found["inferred"] = accuracy(inferred, table["y"][inferred.index].to_numpy())
        found["labeled alone"] = accuracy(_from_labels(alone, unlabeled), unlabeled["y"].to_numpy())
    return found


def _from_labels(alone: S4VM, unlabeled: pd.DataFrame) -> np.ndarray:
    """The labels by an encoder and a committee that have seen only the rows of `alone`."""
    rows, design = alone._training.rows, alone._training.design
    x = np.vstack([dense(rows.x), design.apply(dense, unlabeled, "ignore")[0]])
    both = replace(rows, x=x, y=np.r_[rows.y, np.full(len(unlabeled), np.nan)], index=None)
    return np.array(alone.levels)[without_unlabeled_rows(both, alone._fit.options)]


def measure_csv(name: str, encoder: str, draw: int) -> dict[str, float]:
    y = load_set(name)["y"].to_numpy()
    order = np.random.default_rng(draw).permutation(len(y))
    one_of_each = order[np.unique(y[order], return_index=True)[1]]
    labeled = pd.unique(np.r_[one_of_each, order])[:CSV_LABELS]
    return scores(name, encoder, labeled, draw)


def measure_setfit(name: str, budget: str, draw: int) -> dict[str, float]:
    """SetFit reads the text alone, so we are measured with and without the other columns."""
    table = load_set(name)
    labeled = draw_case(table["y"], budget, draw)
    truth = table["y"].drop(labeled).to_numpy()

    def ours(rows: pd.DataFrame) -> pd.Series:
        text_model = tunable_model(rows["text"].tolist())
        return fit_ours(rows, labeled, text_model, random_state=draw).transduction

    found = {"SetFit": accuracy(setfit_labels(table, labeled, draw), truth)}
    found["s4vm, text alone"] = found["s4vm"] = accuracy(ours(table[["text", "y"]]), truth)
    if table.shape[1] > 2:
        found["s4vm"] = accuracy(ours(table), truth)
    return found


def run(function, n_jobs: int, **choices) -> pd.DataFrame:
    """A row for each combination of the `choices`, with what `function` returns."""
    cases = grid(**choices)
    parallel = joblib.Parallel(n_jobs, return_as="generator")
    results = tqdm(parallel(joblib.delayed(function)(**c) for c in cases), total=len(cases))
    return pd.DataFrame([case | found for case, found in zip(cases, results, strict=True)])


def by_set(results: pd.DataFrame, column: str) -> pd.DataFrame:
    """Means: sets by budgets."""
    return results.pivot_table(column, "name", "budget")[list(BUDGETS)]


def pair(figures: pd.Series, form: str = ".1f") -> str:
    return " / ".join(format(figure, form) for figure in figures)


def tabulate(results: pd.DataFrame) -> dict[str, list[dict]]:
    overview, parts, sets = [], [], {}
    for encoder, rows in results.groupby("encoder", sort=False):
        means = partial(by_set, rows)
        leads = means("s4vm") - means("rival")
        for suite, names in SUITES.items():
            if set(names) <= set(leads.index):
                of_suite = partial(by_set, rows[rows["name"].isin(names)])
                overview.append({"Encoder": encoder, "Sets": suite} | _against_rival(of_suite))
        for name, lead in leads.iterrows():
            row = sets.setdefault(name, {"Data": name + " †" * (name in UNTOUCHED)})
            row[f"s4vm, {encoder} (%)"] = pair(means("s4vm").loc[name])
            row[f"Lead over {RIVALS[encoder]}"] = pair(lead, "+.1f")
        if "new" in rows:
            gains = {
                "What the unlabeled rows add": means("s4vm") - means("labeled alone"),
                "Over the plain SVM": means("s4vm") - means("plain SVM"),
                "New rows, over inferred labels": means("new") - means("inferred"),
            }
            parts.append(
                {"Encoder": encoder} | {k: pair(v.mean(), "+.1f") for k, v in gains.items()}
            )
    tables = {"text": overview, "text parts": parts, "text sets": list(sets.values())}
    return {title: rows for title, rows in tables.items() if rows}


def _against_rival(means) -> dict[str, str]:
    leads = means("s4vm") - means("rival")
    return {
        "s4vm (%)": pair(means("s4vm").mean()),
        "Logistic regression (%)": pair(means("rival").mean()),
        "Lead": pair(leads.mean(), "+.1f"),
        "Median": pair(leads.median(), "+.1f"),
        "Worst set": pair(leads.min(), "+.1f"),
        "Log loss": pair(means("log loss").mean(), ".2f"),
        "Its log loss": pair(means("rival's log loss").mean(), ".2f"),
    }


def read_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--sets", nargs="+", default=["all"], choices=[*SUITES, *NAMES], metavar="NAME")
    add("--encoders", nargs="+", default=list(ENCODERS), choices=ENCODERS)
    add("--draws", type=int, help="draws of labels (default: 4, and 1 for SetFit)")
    add("--no-parts", action="store_true", help="skip the fits with fewer unlabeled rows")
    add("--jobs", type=int, default=-1, help="processes (default: all cores)")
    add("--write", action="store_true", help="put the tables in docs/benchmarks.md")
    instead = parser.add_mutually_exclusive_group().add_argument
    instead("--csv", help=f"a file of texts and classes, of which {CSV_LABELS} get labels")
    instead("--setfit", action="store_true", help="SetFit on the short sets; needs setfit")
    instead("--speed", nargs="+", choices=text_speed.CASES, help="time and memory")
    return parser.parse_args()


def main() -> None:
    given = read_arguments()
    names = [name for chosen in given.sets for name in SUITES.get(chosen, [chosen])]
    draws = range(given.draws or (1 if given.setfit else 4))
    if given.speed:
        tables = {"text speed": [text_speed.CASES[case]() for case in given.speed]}
    elif given.setfit:
        short = [name for name in names if name in SHORT]
        # Each case takes minutes, so these resume after an interruption.
        cases = grid(name=short, budget=["more"], draw=draws)
        results = run_cases(measure_setfit, cases, given.jobs).drop(columns=["budget", "draw"])
        means = results.groupby("name", sort=False).mean()
        means.loc["Mean"] = means.mean()
        tables = {"setfit": means.round(1).reset_index(names="Data").to_dict("records")}
    else:
        for name in [given.csv] if given.csv else names:  # download once, before the workers start
            texts = load_set(name)["text"].tolist()
            if "MiniLM" in given.encoders:
                sentence_vectors(texts)
        cases = partial(run, n_jobs=given.jobs, encoder=given.encoders, draw=draws)
        if given.csv:
            results = cases(measure_csv, name=[given.csv]).drop(columns=["name", "draw"])
            means = results.groupby("encoder", sort=False, as_index=False).mean()
            tables = {"text file": means.round(2).to_dict("records")}
        else:
            parts = [not given.no_parts]
            tables = tabulate(cases(measure, name=names, budget=BUDGETS, has_parts=parts))
    publish("benchmarks.md", tables, given.write)


if __name__ == "__main__":
    main()
