"""First labels, unfamiliar rows and the audit, on both suites; or timed, on a million rows.

`large_audits.py` measures the audit on large tables.
"""

import sys
import tempfile
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.datasets import load_digits
from sklearn.metrics import roc_auc_score

from s4vm_formula import first_labels, load, s4vm
from s4vm_formula._entry.fit import prepare
from s4vm_formula._results.advice.unfamiliar import Familiarity

from .draws import SCHEMES
from .protocol import SIZES, SUITES, UNTOUCHED, draw_case, draw_rows, fit
from .report import publish
from .runs import accuracy, grid, hidden, random_for, read_arguments, run_cases
from .scale import _gibibytes, gaussians
from .timing import seconds

N_FIRST, N_DRAWS = 20, 4
N_AUDITED, N_AUDITS = 200, 10


def measure_first(name: str, draw: int) -> dict[str, float]:
    rows = draw_rows(name, draw)

    def score(labeled: np.ndarray) -> float:
        if len(classes := np.unique(rows.y[labeled])) == 1:
            return 100 * np.mean(rows.new_y == classes[0])
        model = fit(rows.x, hidden(rows.y, labeled), random_state=draw)
        return accuracy(model.predict(rows.new_x), rows.new_y)

    chosen = first_labels(rows.x, n=N_FIRST, random_state=draw)["row"].to_numpy()
    at_random = random_for(name, "first", draw).choice(len(rows.y), N_FIRST, replace=False)
    return {"gain": score(chosen) - score(at_random)}


def measure_unfamiliar(name: str, size: str, scheme: str) -> dict[str, float]:
    """With all labels, and then without those of each class in turn. It needs no fit."""
    rows, response = draw_case(name, size, scheme, 0)

    def familiarity(response: np.ndarray) -> Familiarity:
        _, dataset, options = prepare(rows.x, response, type="C-classification")
        return Familiarity(dataset, dataset.scaled(options.scale)[1])

    withheld = []
    for code in np.unique(rows.y) if rows.y.max() >= 3 else ():
        rest = np.where(rows.y == code, np.nan, response)
        found, is_withheld = familiarity(rest), rows.y[np.isnan(rest)] == code
        withheld.append([roc_auc_score(is_withheld, found.scores()), bool(found.groups())])
    auc, noticed = np.mean(withheld, axis=0) if withheld else (np.nan, np.nan)
    return {"auc": auc, "noticed": noticed, "false": float(bool(familiarity(response).groups()))}


def measure_audits(name: str, size: str) -> dict[str, float]:
    """How often the intervals and `accept` hold, over a few audits of one fit."""
    rows, response = draw_case(name, size, "stratified", 0)
    model, truth = fit(rows.x, response, random_state=0), pd.Series(rows.y, rows.x.index)
    truth = truth[np.isnan(response)]
    if len(truth) < 1.5 * N_AUDITED:
        return {"audits": 0}
    is_right, shares = model.transduction == truth, truth.value_counts(normalize=True)
    # The true gain can be an interval's very end, which rounding may pass.
    gain = (is_right.sum() - np.sum(model.baseline.transduction == truth)) / len(truth)
    found = []
    for seed in random_for(name, size, "audits").integers(2**32, size=N_AUDITS):
        with warnings.catch_warnings(action="ignore"):
            audit = model.audit(truth[model.audit_rows(N_AUDITED, random_state=seed).index])
            flags = audit.accept(0.95)
        ends = audit.shares.loc[shares.index]
        found.append(
            {
                "accuracy": audit.accuracy.low <= is_right.mean() <= audit.accuracy.high,
                "gain": audit.gain.low - 1e-12 <= gain <= audit.gain.high + 1e-12,
                "shares": shares.between(ends["low"], ends["high"]).mean(),
                "missed": is_right[flags].sum() < 0.95 * flags.sum(),
                "accepted": flags.mean(),
            }
        )
    return {"audits": N_AUDITS, "true": is_right.mean(), **pd.DataFrame(found).mean()}


def first_row(found: pd.DataFrame) -> dict:
    gains = found.groupby("name")["gain"].mean()
    return {
        "`first_labels`: mean gain": f"{gains.mean():+.1f}",
        "... median; worst set": f"{gains.median():+.1f}; {gains.min():+.1f} ({gains.idxmin()})",
    }


def unfamiliar_row(found: pd.DataFrame) -> dict:
    aucs, noticed = found.groupby("name")["auc"].mean(), found.groupby("size")["noticed"].mean()
    return {
        "`unfamiliar`: mean AUC (sets)": f"{aucs.mean():.2f} ({aucs.count()})",
        "... its median; worst set": f"{aucs.median():.2f}; {aucs.min():.2f} ({aucs.idxmin()})",
        "Summary warns of the withheld class": " / ".join(f"{noticed[size]:.0%}" for size in SIZES),
        "... with no class withheld": f"{found['false'].mean():.1%}",
    }


def audits_row(found: pd.DataFrame) -> dict:
    found = found[found["audits"] > 0]
    accurate = found["accepted"][found["true"] > 0.97]
    held = " / ".join(f"{found[kind].mean():.1%}" for kind in ("accuracy", "gain", "shares"))
    return {
        "Audits": f"{found['audits'].sum():,}",
        "Intervals that hold: accuracy / gain / shares": held,
        "`accept` misses": f"{found['missed'].mean():.1%}",
        "... rows accepted": f"{found['accepted'].mean():.0%}",
        "... where over 97% is right (fits)": f"{accurate.mean():.0%} ({len(accurate)})"
        if len(accurate)
        else "no such fit",
    }


def digits_covered() -> int:
    x, y = load_digits(return_X_y=True)
    return sum(len(set(y[first_labels(x, random_state=seed)["row"]])) == 10 for seed in range(10))


def measure_million() -> list[dict]:
    """On a model that was saved and loaded. Needs Linux."""
    x, y = gaussians(1_000_100)
    with tempfile.TemporaryDirectory() as folder:
        s4vm(x, hidden(y, np.arange(100)), random_state=0).save(Path(folder, "model"))
        model = load(Path(folder, "model"))
    answers = pd.Series(y)[model.audit_rows(random_state=0).index]
    works = {
        "`first_labels`": lambda: first_labels(x),
        "`summary`": model.summary,
        "`next_labels`": model.next_labels,
        "`label_table`": model.label_table,
        "`audit_rows`": model.audit_rows,
        "`audit`, printed, and `accept`": lambda: (str(a := model.audit(answers)), a.accept()),
    }
    cells = {}
    for name, work in works.items():
        Path("/proc/self/clear_refs").write_text("5")  # forget the peak so far
        before, elapsed = _gibibytes("VmRSS"), seconds(work)
        cells[name] = f"{elapsed:.1f} s, {_gibibytes('VmHWM') - before:.2f} GiB"
    return [cells]


def main() -> None:
    if sys.argv[1:] == ["million"]:
        publish("benchmarks.md", {"million": measure_million()}, write=True)
        return
    arguments = read_arguments(__doc__)
    names = [name for suite in SUITES.values() for name in suite]
    groups = SUITES | {"Both": names, "Untouched third": UNTOUCHED}
    if arguments.quick:
        groups = {"Three sets": (names := ["german", "mushroom", "segment"])}
    parts = [
        (measure_first, {"draw": range(N_DRAWS)}, first_row),
        (measure_unfamiliar, {"size": SIZES, "scheme": SCHEMES}, unfamiliar_row),
        (measure_audits, {"size": SIZES}, audits_row),
    ]
    columns = {title: {} for title in groups}
    for measure, ways, row in parts:
        found = run_cases(measure, grid(name=names, **ways), arguments.jobs)
        for title, members in groups.items():
            columns[title] |= row(found[found["name"].isin(members)])
    digits = {"": f"All ten digits are among the first 20 rows in {digits_covered()} draws of 10"}
    table = pd.DataFrame(columns).reset_index(names="").to_dict("records")
    publish("benchmarks.md", {"audit": [*table, digits]}, not arguments.quick)


if __name__ == "__main__":
    main()
