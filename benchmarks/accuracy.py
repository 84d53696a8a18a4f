"""The defaults beside the models that people would try instead, on 46 data sets."""

import warnings
from itertools import product
from unittest import mock

import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.semi_supervised import LabelSpreading, SelfTrainingClassifier

from s4vm_formula._core.committee import mixture

from .draws import SCHEMES
from .protocol import SETS, SIZES, UNTOUCHED, Rows, draw_case, fit, scaled
from .report import publish
from .runs import accuracy, read_arguments, run_cases

N_DRAWS = 12
OURS, PLAIN, COSTLY = "**s4vm, defaults**", "SVM", "SVM, cost 10"
OURS_COSTLY, BLIND = "s4vm, cost 10", "s4vm, kernels that ignore unlabeled rows"
BLIND_KERNELS = ("linear", "radial", "narrow radial", "steps", "steps radial")


def _scores(method: str, rows: Rows, response: np.ndarray, given, new) -> dict[str, float]:
    return {
        method: accuracy(given, rows.y[np.isnan(response)]),
        f"{method}, new": accuracy(new, rows.new_y),
    }


def measure_ours(name: str, size: str, scheme: str, draw: int) -> dict[str, float]:
    rows, response = draw_case(name, size, scheme, draw)
    models = {
        OURS: fit(rows.x, response, random_state=draw),
        OURS_COSTLY: fit(rows.x, response, random_state=draw, cost=10),
    }
    every = mixture.unsupervised_candidates
    with mock.patch.object(
        mixture,
        "unsupervised_candidates",
        lambda *given: (own for own in every(*given) if own.name in BLIND_KERNELS),
    ):
        models[BLIND] = fit(rows.x, response, random_state=draw)
    models |= {PLAIN: models[OURS].baseline, COSTLY: models[OURS_COSTLY].baseline}
    found = {}
    for method, model in models.items():
        found |= _scores(method, rows, response, model.transduction, model.predict(rows.new_x))
    return found


def measure_rivals(name: str, size: str, scheme: str, draw: int) -> dict[str, float]:
    """scikit-learn's models get the same columns, scaled in the same way."""
    rows, response = draw_case(name, size, scheme, draw)
    (x, new), known = scaled(rows), ~np.isnan(response)
    marked = np.where(known, rows.y, -1)
    with warnings.catch_warnings(action="ignore"):
        models = {
            "Logistic regression": LogisticRegression(max_iter=1000).fit(x[known], marked[known]),
            "Random forest": RandomForestClassifier(random_state=0).fit(x[known], marked[known]),
            # On an SVM's probabilities, it does far worse with few labels.
            "Self-training": SelfTrainingClassifier(LogisticRegression(max_iter=1000)).fit(
                x, marked
            ),
            "Label spreading": LabelSpreading("knn").fit(x, marked),
        }
        answers = {name: (m.predict(x[~known]), m.predict(new)) for name, m in models.items()}
    alone = fit(rows.x[known], response[known])
    answers["SVM, scaled from labeled rows alone"] = map(
        alone.predict, (rows.x[~known], rows.new_x)
    )
    found = {}
    for method, both in answers.items():
        found |= _scores(method, rows, response, *both)
    return found


def by_set(results: pd.DataFrame, method: str, baseline: str, suffix: str = "") -> pd.DataFrame:
    """Mean gains: sets by sizes."""
    gains = results[method + suffix] - results[baseline + suffix]
    return gains.groupby([results["name"], results["size"]]).mean().unstack()[list(SIZES)]


def _both(figures: pd.Series) -> str:
    return " / ".join(f"{figure:+.1f}" for figure in figures)


def overview(results: pd.DataFrame, method: str, baseline: str = PLAIN) -> dict[str, str]:
    gains = by_set(results, method, baseline)
    return {
        "Method": method if baseline == PLAIN else f"{method}, over the {baseline}",
        "Mean": _both(gains.mean()),
        "Median": _both(gains.median()),
        "Worst set": _both(gains.min()),
        "Fits losing over 5": f"{(results[method] - results[baseline] < -5).mean():.1%}",
        "New rows": _both(by_set(results, method, baseline, ", new").mean()),
        "Untouched third": _both(gains[gains.index.isin(UNTOUCHED)].mean()),
    }


def details(results: pd.DataFrame) -> list[dict]:
    plain = results.pivot_table(PLAIN, "name", "size")[list(SIZES)]
    columns = {
        "s4vm": by_set(results, OURS, PLAIN),
        "s4vm, new rows": by_set(results, OURS, PLAIN, ", new"),
        "s4vm over the SVM, both at cost 10": by_set(results, OURS_COSTLY, COSTLY),
    } | {m: by_set(results, m, PLAIN) for m in (COSTLY, "Logistic regression", "Random forest")}
    return [
        {"Data": name + " †" * (name in UNTOUCHED), "SVM (%)": _both(own).replace("+", "")}
        | {title: _both(gains.loc[name]) for title, gains in columns.items()}
        for name, own in plain.iterrows()
    ]


def main() -> None:
    arguments = read_arguments(__doc__)
    names, n_draws = (SETS[:3], 2) if arguments.quick else (SETS, N_DRAWS)
    cases = [
        {"name": name, "size": size, "scheme": scheme, "draw": draw}
        for draw, name, size, scheme in product(range(n_draws), names, SIZES, SCHEMES)
    ]
    rivals = run_cases(measure_rivals, cases, arguments.jobs, uses_method=False)
    results = run_cases(measure_ours, cases, arguments.jobs).merge(rivals)
    others = [name for name in rivals.columns[len(cases[0]) :] if not name.endswith(", new")]
    rows = [overview(results, method) for method in (OURS, BLIND, COSTLY, *others)]
    rows.append(overview(results, OURS_COSTLY, COSTLY))
    publish("results/accuracy.md", {"sets": details(results)}, not arguments.quick)
    publish("benchmarks.md", {"accuracy": rows}, not arguments.quick)


if __name__ == "__main__":
    main()
