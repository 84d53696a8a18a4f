"""The safety grid: do the defaults ever lose to the plain SVM, however the labels were drawn?"""

from itertools import product

import numpy as np
import pandas as pd

from s4vm_formula import s4vm

from .data import BINARY, MULTICLASS, load
from .draws import SCHEMES, draw_labeled
from .report import Comparison, mean_and_deviation, publish, wins_ties_losses
from .runs import accuracy, hidden, random_for, read_arguments, run_cases

# No default was tuned on these.
UNSEEN_BINARY = ("bands", "chess", "magic", "mushroom", "ring", "tic-tac-toe", "titanic")
UNSEEN_MULTICLASS = (
    *("contraceptive", "led7digit", "letter", "marketing", "movement_libras"),
    *("penbased", "satimage", "splice", "texture"),
)
MAX_UNSEEN_ROWS = 1000

# A group's data sets, its number of labels (0 is 4 per class), and whether shares are known.
GROUPS = {
    "10 labels": (BINARY, 10, False),
    "100 labels": (BINARY, 100, False),
    "multi-class": (MULTICLASS, 0, False),
    "unseen, 10 labels": (UNSEEN_BINARY, 10, False),
    "unseen, 100 labels": (UNSEEN_BINARY, 100, False),
    "unseen, multi-class": (UNSEEN_MULTICLASS, 0, False),
    "10 labels, class_prior": (BINARY, 10, True),
    "100 labels, class_prior": (BINARY, 100, True),
    "multi-class, class_prior": (MULTICLASS, 0, True),
}
SCORED = {"unlabeled": "", "held-out": "_new"}


def measure_safety(group: str, name: str, scheme: str, draw: int) -> dict[str, float]:
    _, n_labeled, knows_shares = GROUPS[group]
    x, y = load(name)
    random = random_for(name, n_labeled, scheme, draw)
    rows = random.permutation(len(y))
    if name in UNSEEN_BINARY + UNSEEN_MULTICLASS:
        rows = rows[:MAX_UNSEEN_ROWS]
    new, given = np.split(rows, [len(rows) // 4])
    labeled = draw_labeled(y[given], n_labeled or 4 * (y.max() + 1), scheme, random)
    unlabeled = np.delete(given, labeled)
    model = s4vm(
        x.iloc[given],
        hidden(y[given], labeled),
        type="C-classification",  # the codes of very many classes would be read as numbers
        class_prior=dict(enumerate(np.bincount(y))) if knows_shares else None,
        random_state=draw,
        n_jobs=1,
        progress=False,
    )
    return {
        "svm": accuracy(model.baseline.predict(x.iloc[unlabeled]), y[unlabeled]),
        "s4vm": accuracy(model.transduction, y[unlabeled]),
        "svm_new": accuracy(model.baseline.predict(x.iloc[new]), y[new]),
        "s4vm_new": accuracy(model.predict(x.iloc[new]), y[new]),
    }


def compare(cell: pd.DataFrame, suffix: str) -> Comparison:
    return Comparison.of(cell["s4vm" + suffix], cell["svm" + suffix])


def overview(results: pd.DataFrame) -> list[dict]:
    rows = []
    for (group, runs), scored in product(results.groupby("group", sort=False), SCORED):
        cells = {key: compare(c, SCORED[scored]) for key, c in runs.groupby(["name", "scheme"])}
        worst = min(cells, key=cells.__getitem__)
        gains = runs["s4vm" + SCORED[scored]] - runs["svm" + SCORED[scored]]
        rows.append(
            {
                "Group": group,
                "Rows": scored,
                "Mean gain": f"{np.mean([cell.gain for cell in cells.values()]):+.2f}",
                "Wins/ties/losses": wins_ties_losses(list(cells.values())),
                "Worst cell": f"{cells[worst]} ({', '.join(worst)})",
                "Fits gaining/losing over 5": f"{(gains > 5).mean():.1%}/{(gains < -5).mean():.1%}",
                "Worst fit": f"{gains.min():+.1f}",
            }
        )
    return rows


def details(results: pd.DataFrame) -> list[dict]:
    return [
        {"Group": group, "Data": name}
        | {method.upper(): mean_and_deviation(runs[method]) for method in ("svm", "s4vm")}
        | {
            scheme.capitalize(): " / ".join(str(compare(cell, s)) for s in SCORED.values())
            for scheme, cell in runs.groupby("scheme", sort=False)
        }
        for (group, name), runs in results.groupby(["group", "name"], sort=False)
    ]


def main() -> None:
    arguments = read_arguments(__doc__)
    n_sets, n_draws = (2, 3) if arguments.quick else (None, 30)
    cases = [
        {"group": group, "name": name, "scheme": scheme, "draw": draw}
        for group, (names, _, _) in GROUPS.items()
        for name, scheme, draw in product(names[:n_sets], SCHEMES, range(n_draws))
    ]
    results = run_cases(measure_safety, cases, arguments.jobs)
    publish("results/safety.md", {"cells": details(results)}, not arguments.quick)
    publish("benchmarks.md", {"safety": overview(results)}, not arguments.quick)


if __name__ == "__main__":
    main()
