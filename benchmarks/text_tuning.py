"""What tuning the sentence model gains over `text_tuning=False`. It needs the extra `text`.

A set is one of `text_data`'s, or a CSV file with the columns `text` and `y`. One fit takes up to
some minutes of a core.
"""

import argparse
import time
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import log_loss

from . import text_data
from .report import publish
from .runs import accuracy, grid, run_cases
from .text_data import (
    BUDGETS,
    NAMES,
    UNTOUCHED,
    UNTOUCHED_FILES,
    draw_case,
    load_set,
    tunable_model,
)
from .text_rivals import fit_ours

ROWS_PER_LABEL = 3  # at least, so that 1,000 labels get a larger sample of their set


def measure_tuning(name: str, labels: str, draw: int) -> dict[str, float]:
    """`labels` is one of the `BUDGETS`, or a number. Times leave out the frozen encoding."""
    n_rows = text_data.ROWS if labels in BUDGETS else ROWS_PER_LABEL * int(labels)
    table = load_set(name, max(n_rows, text_data.ROWS))
    labeled = draw_case(table["y"], labels, draw)
    unlabeled, classes = table.drop(labeled), np.unique(table["y"])
    truth, found = unlabeled["y"].to_numpy(), {}
    for kind, tunes in {"frozen": False, "tuned": True}.items():
        text_model, start = tunable_model(table["text"].tolist()), time.process_time()
        model = fit_ours(table, labeled, text_model, text_tuning=tunes, random_state=draw)
        found[f"{kind} seconds"] = time.process_time() - start
        found[kind] = accuracy(model.transduction, truth)
        shares = model.predict_proba(unlabeled)[classes]
        found[f"{kind} log loss"] = log_loss(truth, shares, labels=classes)
    tuned = model._training.design.texts["text"].tuned
    return found | {"weight": tuned.weight if tuned else 0.0}


def tabulate(results: pd.DataFrame) -> dict[str, list[dict]]:
    results = results.assign(gain=results["tuned"] - results["frozen"])
    overview, sets, untouched = [], {}, UNTOUCHED + UNTOUCHED_FILES
    for labels, rows in results.groupby("labels", sort=False):
        means = rows.groupby("name").mean(numeric_only=True)
        suites = {
            "all": means,
            "files": means[~means.index.isin(NAMES)],
            "untouched": means[[_short(name) in untouched for name in means.index]],
        }
        for suite, of_suite in suites.items():
            if len(of_suite):
                overview.append({"Labels": labels, "Sets": f"{suite} ({len(of_suite)})"})
                overview[-1] |= _summed_up(of_suite)
        for name, mean in means.iterrows():
            row = sets.setdefault(name, {"Data": _short(name)})
            row[labels] = f"{mean['tuned']:.1f} ({mean['gain']:+.1f})"
    return {"text tuning": overview, "text tuning sets": list(sets.values())}


def _short(name: str) -> str:
    return Path(name).name.partition(".")[0]


def _summed_up(means: pd.DataFrame) -> dict[str, str]:
    gains, losses = means["gain"], means[["frozen log loss", "tuned log loss"]].mean()
    return {
        "Frozen (%)": f"{means['frozen'].mean():.1f}",
        "Gain": f"{gains.mean():+.1f}",
        "Median": f"{gains.median():+.1f}",
        "Worst set": f"{gains.min():+.1f}",
        "Log loss, frozen / tuned": " / ".join(f"{loss:.2f}" for loss in losses),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--sets", nargs="*", default=NAMES, choices=NAMES, metavar="NAME")
    add("--csv", nargs="*", default=[], help="more sets, such as those of tones")
    add("--labels", nargs="+", default=["few", "more", "300"], help='"few", "more" or numbers')
    add("--draws", type=int, default=2)
    add("--jobs", type=int, default=1, help="processes; torch uses all cores in each")
    add("--write", action="store_true", help="put the tables in docs/benchmarks.md")
    given = parser.parse_args()
    cases = grid(labels=given.labels, name=[*given.sets, *given.csv], draw=range(given.draws))
    publish("benchmarks.md", tabulate(run_cases(measure_tuning, cases, given.jobs)), given.write)


if __name__ == "__main__":
    main()
