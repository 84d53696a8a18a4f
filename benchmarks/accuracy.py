"""The defaults beside the models that people would try instead, on two suites of data.

It needs the extra `benchmarks`, for CatBoost.
"""

from itertools import product
from unittest import mock

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd

from s4vm_formula._method import by_committee, constants
from s4vm_formula._method.committee import members

from .data import TABLES
from .draws import SCHEMES
from .parts import without_unlabeled_rows
from .protocol import SIZES, SUITES, UNTOUCHED, draw_case, fit
from .report import DOCS, publish
from .rivals import measure_catboost, measure_rivals, score
from .runs import accuracy, read_arguments, run_cases

N_DRAWS, N_DRAWS_OF_PARTS, N_DRAWS_OF_CATBOOST = 4, 2, 2
OURS, PLAIN, COSTLY, OURS_COSTLY = "**s4vm**", "SVM", "SVM, cost 10", "s4vm, cost 10"
RISKS = {"s4vm, `risk_aversion=1`": 1, "s4vm, `risk_aversion=10`": 10}
RIVALS = (
    *("Random forest", "Gradient boosting", "Logistic regression", COSTLY, "Self-training"),
    *("Label spreading", "SVM, scaled from labeled rows alone"),
)
PARTS = "Without the search", "Without the unlabeled rows"


def measure_ours(name: str, size: str, scheme: str, draw: int) -> dict[str, float]:
    rows, response = draw_case(name, size, scheme, draw)
    heard, hear_committee = [], by_committee.hear_committee

    def once(*given):
        """The committee depends on neither `cost` nor `risk_aversion`."""
        heard[:] = heard or [hear_committee(*given)]
        return heard[0]

    with mock.patch.object(by_committee, "hear_committee", once):
        models = {
            OURS: fit(rows.x, response, random_state=draw, probability=True),
            OURS_COSTLY: fit(rows.x, response, random_state=draw, probability=True, cost=10),
        }
        others = {
            m: fit(rows.x, response, random_state=draw, risk_aversion=n) for m, n in RISKS.items()
        }
    models |= {PLAIN: models[OURS].baseline, COSTLY: models[OURS_COSTLY].baseline}
    found, truth = {}, rows.y[np.isnan(response)]
    for title, model in models.items():
        answers = model.transduction, model.predict(rows.new_x), model.predict_proba(rows.new_x)
        found |= score(title, rows, response, *answers)
    return found | {title: accuracy(model.transduction, truth) for title, model in others.items()}


def measure_parts(name: str, size: str, scheme: str, draw: int) -> dict[str, float]:
    rows, response = draw_case(name, size, scheme, draw)
    with mock.patch.dict(constants.MEMBER_PRIORS, {members.SEARCH.name: 1e-300}):
        model = fit(rows.x, response, random_state=draw)
    both = model.transduction, without_unlabeled_rows(model._training.rows, model._fit.options)
    return {
        title: accuracy(labels, rows.y[np.isnan(response)])
        for title, labels in zip(PARTS, both, strict=True)
    }


def measure_awkward(name: str, size: str) -> dict[str, float]:
    rows, response = draw_case(name, size, "equal", 0)
    known, hidden = np.flatnonzero(~np.isnan(response)), np.flatnonzero(np.isnan(response))
    is_common = rows.y[hidden] == np.bincount(rows.y[hidden]).argmax()
    skewed = np.r_[hidden[is_common], hidden[~is_common][: is_common.sum() // 9]]

    def fitted(*parts: np.ndarray, **arguments) -> tuple[float, float]:
        taken = np.concatenate(parts)
        model = fit(rows.x.iloc[taken], response[taken], random_state=0, **arguments)
        return tuple(accuracy(m.transduction, rows.y[parts[-1]]) for m in (model, model.baseline))

    twice, once = (
        fitted(known, known, hidden),
        fitted(known, hidden, weights=np.full(len(response), 2)),
    )
    return {
        "Nine unlabeled rows in ten of one class, over the plain SVM": np.subtract(
            *fitted(known, skewed)
        ),
        "Each labeled row entered twice, over once at weight 2": twice[0] - once[0],
    }


def by_set(results: pd.DataFrame, values: pd.Series) -> pd.DataFrame:
    """Means: sets by sizes."""
    return values.groupby([results["name"], results["size"]]).mean().unstack()[list(SIZES)]


def _both(figures: pd.Series, form: str = "+.1f") -> str:
    return " / ".join(format(figure, form) for figure in figures)


def overview(results: pd.DataFrame, title: str, baseline: str = PLAIN) -> dict[str, str]:
    each = results[title] - results[baseline]
    gains = by_set(results, each)
    row = {
        "Method": title if baseline == PLAIN else f"{title}, over the {baseline}",
        "Mean": _both(gains.mean()),
        "Median": _both(gains.median()),
        "Worst set": _both(gains.min()),
        "Fits losing over 5": f"{(each < -5).mean():.1%}",
        "Untouched third": _both(gains[gains.index.isin(UNTOUCHED)].mean()),
    }
    if f"{title}, new" in results:
        new = results[f"{title}, new"] - results[f"{baseline}, new"]
        row["New rows"] = _both(by_set(results, new).mean())
    return row


def spread(title: str, results: pd.DataFrame, gains: pd.Series) -> dict[str, str]:
    means = by_set(results, gains)
    by_suite = {suite: _both(means[means.index.isin(own)].mean()) for suite, own in SUITES.items()}
    return {"": title, **by_suite, "Median": _both(means.median()), "Worst set": _both(means.min())}


def probabilities(suites: dict[str, pd.DataFrame], title: str) -> dict[str, str]:
    return {"Method": title} | {
        f"{figure}, {suite}": _both(by_set(own, own[f"{title}, {figure}"]).mean(), ".3f")
        for figure in ("AUC", "log loss", "calibration error")
        for suite, own in suites.items()
    }


def details(results: pd.DataFrame) -> list[dict]:
    columns = {
        title.strip("*"): by_set(results, results[title] - results[PLAIN])
        for title in (OURS, *RIVALS[:4])
    }
    return [
        {"Data": name + " †" * (name in UNTOUCHED), "SVM (%)": _both(own, ".1f")}
        | {title: _both(gains.loc[name]) for title, gains in columns.items()}
        for name, own in by_set(results, results[PLAIN]).iterrows()
    ]


def draw_trade(results: pd.DataFrame) -> None:
    gains = results[[OURS, *RISKS, *RIVALS[:6]]].sub(results[PLAIN], axis=0)
    points = pd.DataFrame({"losses": 100 * (gains < -5).mean(), "gain": gains.mean()})
    ours = points.iloc[[2, 0, 1]].set_axis(["10", "s4vm", "risk_aversion=1"])
    figure, ax = plt.subplots(figsize=(7, 3.6), layout="constrained")
    ax.axhline(0, color="0.8", linewidth=1)
    ax.plot(ours["losses"], ours["gain"], "o-", color="C0")
    ax.plot(points["losses"][3:], points["gain"][3:], "o", color="0.4")
    for title, point in pd.concat([ours, points[3:]]).iterrows():
        style = {"weight": "bold"} if title == "s4vm" else {"size": "small"}
        offset, style["ha"] = ((-7, -3), "right") if title == COSTLY else ((7, -4), "left")
        ax.annotate(title, tuple(point), offset, textcoords="offset points", **style)
    ax.set(xlabel="Fits that lose over 5 points (%)", ylabel="Points gained over the plain SVM")
    ax.set_xlim(0, 1.25 * points["losses"].max())
    ax.margins(y=0.1)
    ax.spines[["top", "right"]].set_visible(False)
    figure.savefig(DOCS / "images" / "gains.png", dpi=110)


def main() -> None:
    arguments = read_arguments(__doc__)
    write, jobs = not arguments.quick, arguments.jobs
    names = [name for own in SUITES.values() for name in own[: None if write else 3]]
    cases = [
        {"name": name, "size": size, "scheme": scheme, "draw": draw}
        for draw, name, size, scheme in product(
            range(N_DRAWS if write else 1), names, SIZES, SCHEMES
        )
    ]
    results = run_cases(measure_ours, cases, jobs)
    results = results.merge(run_cases(measure_rivals, cases, jobs, uses_method=False))
    first = [case for case in cases if case["draw"] < N_DRAWS_OF_PARTS]
    parts = results.merge(run_cases(measure_parts, first, jobs))
    slow = [case for case in cases if case["draw"] < N_DRAWS_OF_CATBOOST and case["name"] in TABLES]
    with_catboost = results.merge(run_cases(measure_catboost, slow, jobs, uses_method=False))
    awkward = run_cases(
        measure_awkward, [{"name": n, "size": s} for n in names for s in SIZES], jobs
    )

    suites = {suite: results[results["name"].isin(own)] for suite, own in SUITES.items()}
    tables = {
        suite: [overview(own, title) for title in (OURS, *RISKS, *RIVALS)]
        + [overview(own, OURS_COSTLY, COSTLY)]
        for suite, own in suites.items()
    }
    tables["catboost"] = [overview(with_catboost, title) for title in (OURS, "CatBoost", RIVALS[0])]
    tables["probabilities"] = [probabilities(suites, title) for title in (OURS, *RIVALS[:6], PLAIN)]
    tables["parts"] = [
        *(spread(title, parts, parts[title] - parts[PLAIN]) for title in (OURS, *PARTS)),
        *(spread(title, awkward, awkward[title]) for title in awkward.columns[2:]),
    ]
    publish("results/accuracy.md", {"sets": details(results)}, write)
    publish("benchmarks.md", tables, write)
    if write:
        draw_trade(results)


if __name__ == "__main__":
    main()
