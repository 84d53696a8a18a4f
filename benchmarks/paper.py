"""The protocol of Li and Zhou (ICML 2011), beside the figures of their Table 3."""

from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd

from s4vm_formula import PAPER, s4vm

from .data import BINARY, BOOK, load, official_splits
from .draws import draw_labeled
from .geometry import unit_geometry, validated_gamma
from .report import Comparison, mean_and_deviation, publish, wins_ties_losses
from .runs import accuracy, hidden, random_for, read_arguments, run_cases
from .tsvm import tsvm_labels

TABLE_3 = Path(__file__).parent / "li_zhou_2011_table3.csv"
METHODS = ("S4VM", "Annealing", "Min", "Vote", "TSVM")


def measure_paper(name: str, kernel: str, n_labeled: int, draw: int) -> dict[str, float]:
    x, y = load(name)
    if name in BOOK:
        labeled = official_splits(name, n_labeled)[draw]
    else:
        labeled = draw_labeled(y, n_labeled, "stratified", random_for(name, n_labeled, draw))
    response, truth = hidden(y, labeled), np.delete(y, labeled)
    products, squared, delta = unit_geometry(name)
    gamma = 1 / delta
    if kernel == "radial" and n_labeled == 100:
        gamma = validated_gamma(squared[np.ix_(labeled, labeled)], y[labeled], delta, draw)
    settings = PAPER | {"kernel": kernel, "gamma": gamma, "random_state": draw, "n_jobs": 1}

    model = s4vm(x, response, progress=False, **settings)
    gram = products if kernel == "linear" else np.exp(-gamma * squared)
    labels = {
        "SVM": model.baseline.predict(x).to_numpy()[np.isnan(response)],
        "S4VM": model.transduction,
        "Min": model.separators.best(),
        "Vote": model.separators.vote(),
        "TSVM": tsvm_labels(gram, response, PAPER["cost"], PAPER["cost_unlabeled"]),
    }
    if name not in BOOK and kernel == "radial":
        annealed = s4vm(x, response, search="annealing", progress=False, **settings)
        labels["Annealing"] = annealed.transduction
    return {method: accuracy(labels[method], truth) for method in labels}


def compare(runs: pd.DataFrame) -> dict[str, Comparison]:
    return {m: Comparison.of(runs[m], runs["SVM"]) for m in METHODS if runs[m].notna().all()}


def details(results: pd.DataFrame) -> list[dict]:
    published = pd.read_csv(TABLE_3, index_col=["dataset", "labeled"])
    rows = []
    for (n_labeled, kernel, name), runs in results.groupby(["n_labeled", "kernel", "name"]):
        row = {"Labels": n_labeled, "Kernel": kernel, "Data": name}
        for method in ("SVM", "S4VM"):
            column = f"{method.lower()}_{'rbf' if kernel == 'radial' else kernel}"
            row[method] = mean_and_deviation(runs[method])
            row[f"Paper's {method}"] = published[column].get((name, n_labeled))
        rows.append(row | {f"Δ {method}": str(gain) for method, gain in compare(runs).items()})
    return rows


def overview(results: pd.DataFrame) -> list[dict]:
    source = results["name"].isin(BOOK).map({True: "book", False: "UCI"})
    rows = []
    for (sets, n_labeled, kernel), runs in results.groupby([source, "n_labeled", "kernel"]):
        cells = [compare(cell) for _, cell in runs.groupby("name")]
        row = {"Sets": sets, "Labels": n_labeled, "Kernel": kernel}
        row["SVM"] = f"{runs.groupby('name')['SVM'].mean().mean():.1f}"
        for method in cells[0]:
            gains = [cell[method] for cell in cells]
            row[method] = f"{np.mean([g.gain for g in gains]):+.2f} ({wins_ties_losses(gains)})"
        rows.append(row)
    return rows


def main() -> None:
    arguments = read_arguments(__doc__)
    names = ("bci", "heart") if arguments.quick else (*BOOK, *BINARY)
    cases = [
        {"name": name, "kernel": kernel, "n_labeled": n_labeled, "draw": draw}
        for name, kernel, n_labeled in product(names, ("linear", "radial"), (10, 100))
        for draw in range(3 if arguments.quick else 12 if name in BOOK else 30)
    ]
    results = run_cases(measure_paper, cases, arguments.jobs)
    publish("results/paper.md", {"cells": details(results)}, not arguments.quick)
    publish("benchmarks.md", {"paper": overview(results)}, not arguments.quick)


if __name__ == "__main__":
    main()
