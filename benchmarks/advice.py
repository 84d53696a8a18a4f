"""Advice on labels: which rows to label next, and which labels to check."""

from itertools import product

import numpy as np
import pandas as pd

from s4vm_formula import S4VM

from . import text_data
from .draws import draw_labeled
from .protocol import SETS, UNTOUCHED, Rows, draw_rows, fit
from .report import publish
from .runs import accuracy, hidden, random_for, read_arguments, run_cases
from .text_rivals import fit_ours

N_DRAWS, N_DRAWS_OF_TEXTS = 8, 3
ALL_UNTOUCHED = UNTOUCHED + text_data.UNTOUCHED
RANDOM_BUDGETS = (30, 45, 60)


def smallest_margins(model: S4VM, x: pd.DataFrame, n: int) -> pd.Index:
    """By the least decision value between a row's class and another."""
    values, own = model.decision_function(x), model.predict(x).astype(int).astype(str).to_numpy()
    pairs = np.array([name.split("/") for name in values.columns])
    involved = (own[:, None, None] == pairs).any(axis=2)
    return values.abs().where(involved).min(axis=1).nsmallest(n).index


def _draw_texts(name: str, draw: int) -> Rows:
    table = text_data.load(name).sample(frac=1, random_state=draw).reset_index(drop=True)
    x, y, n_new = table.drop(columns="y"), table["y"].to_numpy(), len(table) // 4
    return Rows(x[n_new:], y[n_new:], x[:n_new], y[:n_new])


def measure_asking(name: str, draw: int) -> dict[str, float]:
    draw_from = _draw_texts if name in text_data.NAMES else draw_rows
    rows, random = draw_from(name, draw), random_for(name, "asking", draw)
    x, y = rows.x.reset_index(drop=True), rows.y
    first = draw_labeled(y, max(10, 2 * (y.max() + 1)), "equal", random)

    def fitted(labeled: np.ndarray) -> S4VM:
        if name in text_data.NAMES:
            return fit_ours(x.assign(y=y), labeled, random_state=draw)
        return fit(x, hidden(y, labeled), random_state=draw)

    start, others = fitted(first), random.permutation(np.delete(np.arange(len(y)), first))
    models = {str(n): fitted(np.r_[first, others[:n]]) for n in RANDOM_BUDGETS}
    rules = {
        "next_labels": lambda model: model.next_labels(10).index,
        "smallest margin": lambda model: smallest_margins(
            model, x.loc[model.transduction.index], 10
        ),
    }
    for rule, ask in rules.items():
        labeled, models[rule] = first, start
        for _ in range(3):
            labeled = np.r_[labeled, ask(models[rule])]
            models[rule] = fitted(labeled)
    return {rule: accuracy(m.predict(rows.new_x), rows.new_y) for rule, m in models.items()}


def measure_checking(name: str, draw: int) -> dict[str, float]:
    rows, random = draw_rows(name, draw), random_for(name, "checking", draw)
    x, y = rows.x.reset_index(drop=True), rows.y
    labeled = draw_labeled(y, 60, "stratified", random)
    response, wrong, n_classes = hidden(y, labeled), labeled[:3], y.max() + 1
    clean = fit(x, response, random_state=draw)
    response[wrong] = (y[wrong] + random.integers(1, n_classes, 3)) % n_classes
    suspects = fit(x, response, random_state=draw).suspect_labels(5).index
    return {
        "found": 100 * np.isin(wrong, suspects).mean(),
        "accuracy": accuracy(clean.predict(rows.new_x), rows.new_y),
    }


def asking_table(results: pd.DataFrame) -> list[dict]:
    means, rows = results.drop(columns="draw").groupby("name").mean(), []
    curve = means[list(map(str, RANDOM_BUDGETS))].mean()
    for rule in ("next_labels", "smallest margin"):
        gains = means[rule] - means["30"]
        matched = np.interp(means[rule].mean(), curve, RANDOM_BUDGETS, np.nan, np.nan)
        rows.append(
            {"Rule": rule, "Mean gain": f"{gains.mean():+.1f}", "Median": f"{gains.median():+.1f}"}
            | {"Worst set": f"{gains.min():+.1f} ({gains.idxmin()})"}
            | {"Untouched third": f"{gains[gains.index.isin(ALL_UNTOUCHED)].mean():+.1f}"}
            | {
                "Random labels that match": "outside 30 to 60"
                if np.isnan(matched)
                else f"{matched:.0f}"
            }
        )
    return rows


def checking_table(results: pd.DataFrame) -> list[dict]:
    means = results.groupby("name").mean()
    groups = {
        "All": means["found"],
        "With accuracy over 85%": means["found"][means["accuracy"] > 85],
        "Untouched third": means["found"][means.index.isin(UNTOUCHED)],
    }
    return [
        {"Sets": f"{title} ({len(found)})", "Wrong labels in the top five": f"{found.mean():.0f}%"}
        | {"Median": f"{found.median():.0f}%", "Worst set": f"{found.min():.0f}%"}
        for title, found in groups.items()
    ]


def main() -> None:
    arguments = read_arguments(__doc__)
    names, n_draws = (SETS[:3], 2) if arguments.quick else (SETS, N_DRAWS)
    cases = [{"name": name, "draw": draw} for name, draw in product(names, range(n_draws))]
    texts = product(text_data.NAMES[: len(names)], range(min(n_draws, N_DRAWS_OF_TEXTS)))
    text_cases = [{"name": name, "draw": draw} for name, draw in texts]
    tables = {
        "asking": asking_table(run_cases(measure_asking, cases, arguments.jobs)),
        "asking of texts": asking_table(run_cases(measure_asking, text_cases, arguments.jobs)),
        "checking": checking_table(run_cases(measure_checking, cases, arguments.jobs)),
    }
    publish("benchmarks.md", tables, not arguments.quick)


if __name__ == "__main__":
    main()
