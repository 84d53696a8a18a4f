"""What a release promises: what its saved models give.

`tests/release/write-fixtures` runs this file, which adds the fixtures of the present format that
are missing. It never changes one that is there.
"""

import datetime as dt
import json
import warnings
import zipfile
from decimal import Decimal
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.datasets import load_iris

import s4vm_formula
from s4vm_formula import PAPER, s4vm
from s4vm_formula._fitting.text_tuning.network import Network, WeightChanges
from s4vm_formula._model.files.migrations import VERSION

FIXTURES = Path(__file__).parents[1] / "fixtures"
QUICK = {"n_starts": 10, "random_state": 0}
BOLD = QUICK | {"n_separators": 2, "risk_aversion": 1, "cost": 0.2}  # so that labels change
PETALS = {"setosa": "tiny", "versicolor": "middling", "virginica": "long"}
MEMBERS = [
    *("type", "kernel", "cost", "degree", "gamma", "coef0", "nu", "epsilon", "SV", "index"),
    *("coefs", "rho", "labels", "levels", "nSV", "tot_nSV", "nclasses", "scaled", "x_scale"),
    *("y_scale", "fitted", "residuals", "decision_values", "transduction", "accuracies"),
    *("tot_accuracy", "MSE", "tot_MSE", "scorrcoeff", "probA", "probB", "sigma"),
]


def flowers():
    data = load_iris()
    table = pd.DataFrame(data.data, columns=["sl", "sw", "pl", "pw"])
    size = pd.cut(table["sl"], 3, labels=["small", "middle", "large"])
    wide = np.where(table["sw"] > 3, "wide", "narrow").tolist()
    return table.assign(size=size, wide=wide, kind=data.target_names[data.target].tolist())[::4]


def few():
    table = flowers()
    return table.assign(kind=table["kind"].where(np.arange(len(table)) % 4 == 0))


def most():
    table = flowers()
    return table.assign(kind=table["kind"].where(table.index % 3 > 0))


def dated(table):
    """With a zoned time, blanks, and dates for row labels."""
    when = pd.to_datetime(table["pw"].round(1) * 1e7, unit="s", utc=True)
    gaps = {name: table[name].where(table.index % 20 != 0) for name in ("sw", "wide")}
    days = pd.date_range("2020-01-01", periods=len(table)).date
    return table.assign(when=when, **gaps).set_axis(days)


def thin(table):
    return sparse.csr_array(table[["sl", "sw", "pl", "pw"]].to_numpy())


def dense(table):
    return thin(table).toarray()


def embedded(table):
    """With a column of vectors, one of which is missing."""
    return table.assign(sizes=[None, *dense(table)[1:]])


def guessed(table):
    """With a rule's guess of most flowers."""
    rule = pd.cut(table["sl"], [0, 5.4, 6.3, 7], labels=list(PETALS))
    return table.assign(rule=rule.astype(object))


def described(table):
    """With a text about each flower."""
    petals = np.where(table["pl"] > 5, "long", np.where(table["pl"] > 2.5, "middling", "tiny"))
    return table.assign(
        note=[f"{a} Blüte, {b} petals" for a, b in zip(table["size"], petals, strict=True)]
    )


def vowels(texts):
    """A stand-in for a sentence model."""
    return np.array([[1 + text.count(letter) for letter in "aeiou"] for text in texts], dtype=float)


class Vowels(Network):
    """A stand-in that can be tuned, whereupon it also sees how long a text is."""

    def __call__(self, texts):
        return vowels(texts)

    def learn(self, lesson, advance):
        return WeightChanges(np.array([5]), np.ones(1), bytes(range(5)), np.ones(5, np.float32))

    def vectors(self, changes, texts, advance):
        waves = np.outer(list(map(len, texts)), list(changes.multiples))
        return (vowels(texts) + 3 * np.sin(waves)).astype(np.float32)


def by_length(table):
    """With texts whose length shows the class."""
    notes = (
        f"no {row:03} {'eau'[row % 3] * (row % 5)}".ljust(12 + row // 50 * 2) for row in table.index
    )
    return table.assign(note=list(notes))


def spoilt():
    """With a wild row, and a labeled and an unlabeled row that are incomplete."""
    table = few()
    table.loc[4, "sl"], table.loc[[16, 20], "sw"] = 9999, np.nan
    return table


def with_towns(table):
    """A factor with levels enough to be coded sparsely."""
    return table.assign(town=pd.Categorical(table.index % 7, range(520)))


def timed(table):
    days = (table["pl"] * 10).round().astype(int)
    return table.assign(
        day=[dt.date(2020, 1, 1) + dt.timedelta(n) for n in days],
        time=pd.to_datetime((table["pw"] * 10).round(), unit="h"),
        span=pd.to_timedelta((table["sw"] * 10).round(), unit="m"),
        long=table["sl"] > 6,
    )


def indexed():
    """With a level of row labels of each kind that the format knows."""
    table = few()
    n = np.arange(len(table))
    times = pd.date_range("2020-03-28", periods=len(n), tz="Europe/Paris", unit="s")
    offset = dt.timezone(dt.timedelta(hours=2))
    odd = [times[0], dt.datetime(2020, 1, 2), dt.time(3), pd.Timedelta(4), Decimal("0.5"), (1, "a")]
    levels = [
        *(times, times.tz_localize(None), times.tz_convert(offset), times - times[0], n / 2),
        *(pd.Categorical(n % 3, [2, 1, 0], ordered=True), pd.array(n, "Int32")),
        *(pd.array(n, "int64[pyarrow]"), pd.Index([odd[i % 6] for i in n], dtype=object)),
    ]
    return table.set_axis(pd.MultiIndex.from_arrays(levels, names=list("abcdefghi")))


def banded():
    table = few()
    return table.assign(
        band=pd.cut(table["pl"], [-np.inf, 2.5, np.inf]).where(table["kind"].notna())
    )


MEASURES = "kind ~ sl + sw + pl + pw"
CALLS = 'factor(pw > 1) ~ log(pl, 2):wide + ifelse(wide %in% c("wide"), sl, -1) + factor(round(sw))'
RARE = {"metric": "balanced_accuracy", "cross": 3, "probability": True}
PRIOR = {"setosa": 0.3, "versicolor": 0.3, "virginica": 0.4}
MODELS = {
    "c_classification": lambda: s4vm(MEASURES, few(), kernel="linear", **PAPER, **QUICK),
    "nu_classification": lambda: s4vm(MEASURES, few(), type="nu-class", nu=0.3, **QUICK),
    "one_classification": lambda: s4vm("~ sl + pl", flowers(), nu=0.2),
    "eps_regression": lambda: s4vm("sl ~ pl + size", flowers(), cross=3, probability=True, **QUICK),
    "nu_regression": lambda: s4vm("sl ~ pl + pw", flowers(), type="nu-reg", kernel="polynomial"),
    "sparse": lambda: s4vm(thin(few()), few()["kind"], scale="range", **QUICK),
    "formula": lambda: s4vm("kind ~ poly(pl, 2) + scale(sw) + size + wide", few(), **BOLD),
    "cross": lambda: s4vm(MEASURES, few(), cross=3, probability=True, **BOLD),
    "annealing": lambda: s4vm(MEASURES, few(), search="annealing", **BOLD),
    "sampled": lambda: s4vm(MEASURES, few(), search_rows=15, class_weights={"setosa": 2}, **BOLD),
    "imputed": lambda: s4vm("kind ~ sw + wide + when", dated(few()), na_action="impute", **BOLD),
    "without_rows": lambda: s4vm(MEASURES, few(), probability=True, **BOLD),
    "weighted": lambda: s4vm(MEASURES, few(), weights=few()["sw"], kernel="linear", **BOLD),
    "grouped": lambda: s4vm(MEASURES, few(), groups=np.arange(38) // 2 % 5, **RARE, **BOLD),
    "prior": lambda: s4vm(MEASURES, few(), class_prior=PRIOR, class_weights="inverse", **BOLD),
    "wild": lambda: warned(lambda: s4vm(MEASURES, spoilt(), na_action="omit", **BOLD)),
    "sparse_factor": lambda: s4vm("kind ~ pl + town", with_towns(few()), gamma=1, **BOLD),
    "times": lambda: s4vm("kind ~ day + time + span + long", timed(few()), **BOLD),
    "indexed": lambda: s4vm(MEASURES, indexed(), **BOLD),
    "intervals": lambda: s4vm("band ~ pl + pw", banded(), kernel="sigmoid", **BOLD),
    "calls": lambda: s4vm(CALLS, flowers(), fitted=False),
    "array": lambda: s4vm(dense(few())[::4], [1, 2] * 5, unlabeled=dense(few())[1::4], **BOLD),
    "frame": lambda: s4vm(few()[["pl", "wide"]], few()["kind"], subset=range(30), **BOLD),
}
MODELS |= {
    "marked": lambda: s4vm(MEASURES, few().fillna({"kind": "?"}), unlabeled_label="?", **BOLD),
    "splines": lambda: s4vm("kind ~ bs(pl, df=4) + cr(sw, df=3) + C(wide)", few(), **BOLD),
    "vectors": lambda: s4vm("kind ~ sizes", embedded(few()), na_action="impute", **BOLD),
    "linear_odds": lambda: s4vm(MEASURES, few(), kernel="linear", probability=True, **BOLD),
    "sparse_odds": lambda: s4vm(thin(few()), few()["kind"], probability=True, **BOLD),
}
MODELS |= {
    "by_svm": lambda: s4vm(MEASURES, few(), predictor="svm", **BOLD),
    "text": lambda: s4vm("kind ~ text(note) + sw", described(few()), probability=True, **BOLD),
    "sentences": lambda: s4vm("kind ~ text(note)", described(few()), text_model=vowels, **BOLD),
    "tuned": lambda: s4vm("kind ~ text(note) + sw", by_length(most()), text_model=Vowels(), **BOLD),
    "guesses": lambda: s4vm("kind ~ pl + sw + guess(rule)", guessed(few()), **QUICK),
    "descriptions": lambda: s4vm("kind ~ text(note)", described(few()), classes=PETALS, **QUICK),
}
TEXT_MODELS = {"tuned": Vowels(), "sentences": vowels}
NEW_ROWS = {
    "text": described,
    "sentences": described,
    "tuned": by_length,
    "guesses": guessed,
    "descriptions": described,
    "vectors": embedded,
    "sparse_odds": thin,
    "sparse": thin,
    "imputed": dated,
    "sparse_factor": with_towns,
    "times": timed,
    "array": dense,
}


def warned(fit):
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        return fit()


def as_json(value):
    if isinstance(value, pd.Series | pd.DataFrame):
        table = pd.DataFrame(value)
        cells = as_json(table.astype(object).where(table.notna(), None).to_numpy().tolist())
        rows = [label if isinstance(label, int | str) else repr(label) for label in table.index]
        return {"rows": rows, "columns": list(map(str, table)), "cells": cells}
    if isinstance(value, list):
        return [str(item) if isinstance(item, pd.Interval) else as_json(item) for item in value]
    if sparse.issparse(value):
        value = value.toarray()
    return value.tolist() if isinstance(value, np.ndarray | np.generic) else value


def answers(name, model):
    """Everything that a program can read from a model, flattened to JSON's types."""
    new = NEW_ROWS.get(name, pd.DataFrame)(flowers()[::5])
    found, has_rows = {}, name != "without_rows"
    members = [member for member in MEMBERS if has_rows or member != "transduction"]
    for side, fitted in (
        {"model": model} | ({"baseline": model.baseline} if has_rows else {})
    ).items():
        found |= {f"{side}.{member}": getattr(fitted, member) for member in members}
        found[f"{side}.predict"] = fitted.predict(new)
        found[f"{side}.decision_function"] = fitted.decision_function(new)
        if fitted.probA is not None or fitted._fit.has_probabilities:
            found[f"{side}.predict_proba"] = fitted.predict_proba(new)
    for member in ("n_changed", "worst_case_gain", "fell_back", "reason"):
        found[f"safety.{member}"] = getattr(model.safety, member)
    found["search_kernel"] = model.search_kernel
    for member in ("labels", "objective", "weight") if model.separators else ():
        found[f"separators.{member}"] = getattr(model.separators, member)
    if name in ("marked", "wild") and model._fit.certainty is not None:
        found["label_table"] = model.label_table().drop(columns="unfamiliar")
    if name == "grouped":
        found["out_of_fold"] = model.out_of_fold
    if name == "text":
        found["keywords"] = model.keywords(2)
    if name == "weighted":
        found["coef"] = model.coef()
    if name in ("weighted", "sparse_factor", "times", "calls"):
        found["importance"] = model.importance().table.sort_index()
    return {key: as_json(value) for key, value in found.items()}


def saved_keys(paths):
    """Every key in the documents of the saved models, with the keys that lead to it."""

    def walk(tree, trail):
        if isinstance(tree, list):
            for item in tree:
                yield from walk(item, trail)
        elif isinstance(tree, dict) and "$array" not in tree:
            for key, item in tree.items():
                yield f"{trail}/{key}"
                yield from walk(item, f"{trail}/{key}")

    documents = [json.loads(zipfile.Path(path, "s4vm.json").read_text()) for path in paths]
    return sorted(set(walk(documents, "")))


def add_lines(path, entries):
    old = json.loads(path.read_text()) if path.exists() else {}
    entries = old | {key: value for key, value in entries.items() if key not in old}
    lines = (f"{json.dumps(key)}: {json.dumps(value)}" for key, value in entries.items())
    path.write_text("{\n" + ",\n".join(lines) + "\n}\n")


def write_fixtures(folder):
    folder.mkdir(exist_ok=True)
    expected = {}
    for name, fit in MODELS.items():
        if (path := folder / f"{name}.s4vm").exists():
            continue
        model = fit()
        model.save(path, rows=name != "without_rows")
        expected[name] = answers(name, s4vm_formula.load(path) if name == "without_rows" else model)
    add_lines(folder / "answers.json", expected)
    (folder / "keys.txt").write_text("\n".join(saved_keys(folder.glob("*.s4vm"))) + "\n")


if __name__ == "__main__":
    warnings.simplefilter("error")
    write_fixtures(FIXTURES / f"format{VERSION}")
