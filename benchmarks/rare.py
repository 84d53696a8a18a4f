"""Rare classes: balanced accuracy beside class-weighted rivals, with 30 and 60 random labels."""

from itertools import product

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import balanced_accuracy_score

from .draws import draw_labeled
from .protocol import draw_rows, fit, scaled
from .report import publish
from .runs import hidden, random_for, read_arguments, run_cases

TUNED = (
    *("segment0", "vehicle0", "vehicle3", "vowel0", "glass6", "abalone9-18", "yeast3", "ecoli3"),
    *("page-blocks0", "new-thyroid1", "haberman", "led7digit-0-2-4-5-6-7-8-9_vs_1"),
)
UNTOUCHED = ("ecoli2", "glass0", "vehicle2", "yeast1", "yeast-2_vs_4", "car-good")
N_DRAWS = 40


def measure_rare(name: str, n_labeled: int, draw: int) -> dict[str, float]:
    rows = draw_rows(name, draw)
    labeled = draw_labeled(rows.y, n_labeled, "random", random_for(name, n_labeled, draw))
    response, x = hidden(rows.y, labeled), scaled(rows)[0]
    model = fit(rows.x, response, metric="balanced_accuracy", random_state=draw)
    logistic = LogisticRegression(class_weight="balanced").fit(x[labeled], rows.y[labeled])
    unlabeled = np.isnan(response)
    labels = {
        "Weighted SVM": model.baseline.transduction,
        "Weighted logistic": logistic.predict(x[unlabeled]),
        "s4vm": model.transduction,
    }
    return {
        method: 100 * balanced_accuracy_score(rows.y[unlabeled], np.asarray(own, dtype=int))
        for method, own in labels.items()
    }


def overview(results: pd.DataFrame) -> list[dict]:
    groups = results["name"].isin(TUNED).map({True: "12 tuned on", False: "6 untouched"})
    rows = []
    for (sets, n_labeled), runs in results.groupby([groups, "n_labeled"]):
        means = runs.drop(columns=["n_labeled", "draw"]).groupby("name").mean()
        gains = means["s4vm"] - means["Weighted SVM"]
        rows.append(
            {"Sets": sets, "Labels": n_labeled}
            | {method: f"{mean:.1f}" for method, mean in means.mean().items()}
            | {"Mean gain": f"{gains.mean():+.1f}", "Median": f"{gains.median():+.1f}"}
            | {"Worst set": f"{gains.min():+.1f} ({gains.idxmin()[:12]})"}
        )
    return rows


def main() -> None:
    arguments = read_arguments(__doc__)
    names, n_draws = (TUNED[:2], 3) if arguments.quick else (TUNED + UNTOUCHED, N_DRAWS)
    cases = [
        {"name": name, "n_labeled": n_labeled, "draw": draw}
        for name, n_labeled, draw in product(names, (30, 60), range(n_draws))
    ]
    results = run_cases(measure_rare, cases, arguments.jobs)
    publish("benchmarks.md", {"rare": overview(results)}, not arguments.quick)


if __name__ == "__main__":
    main()
