"""New rows with 100 to 1,000 labels on the larger tables, beside a forest and boosted trees.

It needs the extra `benchmarks`, for CatBoost.
"""

from itertools import product

import numpy as np
import pandas as pd
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from threadpoolctl import threadpool_limits

from .data import TABLES, fetch, load
from .draws import draw_labeled
from .protocol import UNTOUCHED, Rows, draw_rows, fit, scaled
from .report import publish
from .rivals import fit_catboost
from .runs import accuracy, hidden, random_for, read_arguments, run_cases

BUDGETS, N_DRAWS = (100, 300, 1000), 2
FEWEST_ROWS, MOST_ROWS, MOST_COLUMNS = 2400, 5000, 100
INFERRED, COMMITTEE, SVM = "Inferred labels", "`predict`", '`predictor="svm"`'
PLAIN, RIVALS = "Plain SVM", ("Random forest", "Gradient boosting", "CatBoost")


def larger_tables() -> list[str]:
    shapes = {name: load(name)[0].shape for name in TABLES}
    return [name for name, (n, d) in shapes.items() if n >= FEWEST_ROWS and d <= MOST_COLUMNS]


def draw_many(name: str, n_labeled: int, draw: int) -> tuple[Rows, np.ndarray]:
    rows, random = draw_rows(name, draw, MOST_ROWS), random_for(name, n_labeled, draw)
    return rows, hidden(rows.y, draw_labeled(rows.y, n_labeled, "stratified", random))


def measure_predictors(name: str, n_labeled: int, draw: int) -> dict[str, float]:
    """The inferred labels are those that the new rows get as unlabeled rows of a second fit."""
    rows, response = draw_many(name, n_labeled, draw)
    by_svm = fit(rows.x, response, random_state=draw, predictor="svm")
    by_committee = fit(rows.x, response, random_state=draw)
    with_new = fit(rows.x, response, random_state=draw, unlabeled=rows.new_x)
    labels = {
        INFERRED: with_new.transduction[-len(rows.new_y) :],
        COMMITTEE: by_committee.predict(rows.new_x),
        SVM: by_svm.predict(rows.new_x),
        PLAIN: by_svm.baseline.predict(rows.new_x),
    }
    return {title: accuracy(given, rows.new_y) for title, given in labels.items()}


def measure_trees(name: str, n_labeled: int, draw: int) -> dict[str, float]:
    rows, response = draw_many(name, n_labeled, draw)
    (x, new), known = scaled(rows), ~np.isnan(response)
    models = RandomForestClassifier(random_state=0), HistGradientBoostingClassifier(random_state=0)
    with threadpool_limits(1):
        labels = [model.fit(x[known], rows.y[known]).predict(new) for model in models]
    labels.append(fit_catboost(rows.x[known], rows.y[known]).predict(rows.new_x).ravel())
    return {title: accuracy(given, rows.new_y) for title, given in zip(RIVALS, labels, strict=True)}


def tabulate(results: pd.DataFrame) -> dict[str, list[dict]]:
    means = results.drop(columns="draw").groupby(["n_labeled", "name"]).mean()
    overall = means.groupby("n_labeled").mean()

    def by_budget(title: str, figures: pd.Series, form: str) -> dict[str, str]:
        return {"": title} | {f"{n:,} labels": format(figures[n], form) for n in BUDGETS}

    titles = INFERRED, COMMITTEE, SVM, PLAIN, *RIVALS
    best = overall[list(RIVALS)].idxmax(axis=1)
    lead = means[COMMITTEE] - [row[best[n]] for (n, _), row in means.iterrows()]
    gap, is_untouched = means[COMMITTEE] - means[INFERRED], means.index.isin(UNTOUCHED, "name")
    differences = {
        "Less the inferred labels: mean": gap.groupby("n_labeled").mean(),
        "... its worst table": gap.groupby("n_labeled").min(),
        "Less the rival with the best mean: mean": lead.groupby("n_labeled").mean(),
        "... median": lead.groupby("n_labeled").median(),
        "... worst table": lead.groupby("n_labeled").min(),
        "... untouched tables": lead[is_untouched].groupby("n_labeled").mean(),
    }
    return {
        "many labels": [by_budget(title, overall[title], ".1f") for title in titles],
        "committee's lead": [by_budget(t, figures, "+.1f") for t, figures in differences.items()],
    }


def main() -> None:
    arguments = read_arguments(__doc__)
    fetch()
    names, n_draws = (larger_tables()[:1], 1) if arguments.quick else (larger_tables(), N_DRAWS)
    cases = [
        {"name": name, "n_labeled": n_labeled, "draw": draw}
        for draw, name, n_labeled in product(range(n_draws), names, BUDGETS)
    ]
    trees = run_cases(measure_trees, cases, arguments.jobs, uses_method=False)
    results = trees.merge(run_cases(measure_predictors, cases, arguments.jobs))
    publish("benchmarks.md", tabulate(results), not arguments.quick)


if __name__ == "__main__":
    main()
