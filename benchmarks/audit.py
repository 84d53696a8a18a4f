"""First labels, unfamiliar rows and the audit, on both suites; or timed, on a million rows.

`large_audits.py` measures the audit on large tables.
"""

import sys
import tempfile
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.stats import binomtest
from sklearn.datasets import load_digits
from sklearn.metrics import roc_auc_score

from s4vm_formula import first_labels, load, s4vm
from s4vm_formula._labels.unfamiliar import Familiarity
from s4vm_formula._model.s4vm import prepare

from .draws import SCHEMES
from .protocol import SIZES, SUITES, UNTOUCHED, draw_case, draw_rows, fit
from .report import publish
from .runs import accuracy, grid, hidden, random_for, read_arguments, run_cases
from .scale import _gibibytes, gaussians
from .timing import seconds

N_FIRST, N_DRAWS = 20, 4
N_AUDITED, N_AUDITS, N_GROUPS = 200, 10, 4
ROUNDING = 1e-12  # a true figure can be an interval's very end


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
        return Familiarity.before_a_fit(dataset, options)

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
    labels, plain = model.transduction, model.baseline.transduction
    is_right, random = labels == truth, random_for(name, size, "auditors")
    gain = is_right.mean() - np.mean(plain == truth)
    skipping = truth.mask(~is_right & (random.random(len(truth)) < 0.5))
    # The groups differ in their errors, and only the last has the class that the model never gives.
    ranks = rows.x.loc[truth.index].iloc[:, 0].rank(method="first")
    groups = pd.qcut(ranks, N_GROUPS, labels=False)
    new_class = truth.max() + 1
    with_new = truth.mask((groups == N_GROUPS - 1) & (random.random(len(truth)) < 0.2), new_class)

    def figures(answers: pd.Series) -> dict[str, float]:
        audit = model.audit(answers)
        flags = audit.accept(0.95)
        return {
            "accuracy": holds(audit.accuracy, is_right.mean()),
            "gain": holds(audit.gain, gain),
            "shares": shares_hold(audit.shares, truth).mean(),
            "groups": group_shares_hold(audit.shares_by(groups), truth, groups),
            "missed": is_right[flags].sum() < 0.95 * flags.sum(),
            "accepted": flags.mean(),
            "width": (audit.shares["high"] - audit.shares["low"]).sum(),
        }

    found = []
    for seed in random_for(name, size, "audits").integers(2**32, size=N_AUDITS):
        drawn = model.audit_rows(N_AUDITED, random_state=seed).index
        counts = truth[drawn].value_counts().reindex(truth.unique(), fill_value=0)
        with warnings.catch_warnings(action="ignore"):
            of_new = model.audit(with_new[drawn].astype("category")).shares
            found.append(
                figures(truth[drawn])
                | {f"skipping {key}": value for key, value in figures(skipping[drawn]).items()}
                | {"new class": shares_hold(of_new, with_new).get(new_class, False)}
                | {
                    "plain width": np.diff(
                        [binomtest(n, N_AUDITED).proportion_ci() for n in counts]
                    ).sum()
                }
            )
    return {"audits": N_AUDITS, "true": is_right.mean(), **pd.DataFrame(found).mean()}


def holds(interval, true):
    return (interval.low - ROUNDING <= true) & (true <= interval.high + ROUNDING)


def shares_hold(shares: pd.DataFrame, truth: pd.Series) -> pd.Series:
    """For each class that the audit names."""
    return holds(shares, truth.value_counts(normalize=True).reindex(shares.index, fill_value=0))


def group_shares_hold(table: pd.DataFrame, truth: pd.Series, groups: pd.Series) -> float:
    parts = table.set_index("class").groupby("group")
    return np.mean([shares_hold(part, truth[groups == group]) for group, part in parts])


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
    widths = found["width"] / found["plain width"]

    def held(*kinds: str) -> str:
        return " / ".join(f"{found[kind].mean():.1%}" for kind in kinds)

    def width_cell(ratios: pd.Series) -> str:
        if ratios.empty:
            return "no such fit"
        return f"{ratios.median():.2f}; {ratios.max():.2f} ({len(ratios)})"

    return {
        "Audits": f"{found['audits'].sum():,}",
        "Intervals that hold: accuracy / gain / shares": held("accuracy", "gain", "shares"),
        "... shares by group / of a class never given": held("groups", "new class"),
        "Width of the shares' intervals: median; worst (fits)": width_cell(widths),
        "... where 95% or more is right": width_cell(widths[found["true"] >= 0.95]),
        "`accept` misses": held("missed"),
        "... rows accepted": f"{found['accepted'].mean():.0%}",
        "... where over 97% is right (fits)": f"{accurate.mean():.0%} ({len(accurate)})"
        if len(accurate)
        else "no such fit",
        "With skipped rows, intervals that hold: accuracy / gain / shares / by group": held(
            "skipping accuracy", "skipping gain", "skipping shares", "skipping groups"
        ),
        "... `accept` misses": held("skipping missed"),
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
    table = pd.DataFrame(columns).reset_index(names="").to_dict("records")
    publish("benchmarks.md", {"audit": table}, not arguments.quick)
    print(f"All ten digits are among the first 20 rows in {digits_covered()} draws of 10.")


if __name__ == "__main__":
    main()
