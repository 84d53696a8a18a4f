"""What a release promises: its public surface, and what its saved models give.

`python tests/release/release_cases.py N` writes the fixtures of format N, once, at its release.
"""

import inspect
import json
import sys
import warnings
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.datasets import load_iris

import s4vm_formula
from s4vm_formula import PAPER, S4VMClassifier, datasets, evaluate, rbridge, s4vm, tune_s4vm

FIXTURES = Path(__file__).parents[1] / "fixtures"
QUICK = {"n_starts": 10, "random_state": 0}
BOLD = QUICK | {"n_separators": 2, "risk_aversion": 1, "cost": 0.2}  # so that labels change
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


def dated(table):
    """With a zoned time, blanks, and dates for row labels."""
    when = pd.to_datetime(table["pw"].round(1) * 1e7, unit="s", utc=True)
    gaps = {name: table[name].where(table.index % 20 != 0) for name in ("sw", "wide")}
    days = pd.date_range("2020-01-01", periods=len(table)).date
    return table.assign(when=when, **gaps).set_axis(days)


def thin(table):
    return sparse.csr_array(table[["sl", "sw", "pl", "pw"]].to_numpy())


PLAIN = "kind ~ sl + sw + pl + pw"
MODELS = {
    "c_classification": lambda: s4vm(PLAIN, few(), kernel="linear", **PAPER, **QUICK),
    "nu_classification": lambda: s4vm(PLAIN, few(), type="nu-class", nu=0.3, **QUICK),
    "one_classification": lambda: s4vm("~ sl + pl", flowers(), nu=0.2),
    "eps_regression": lambda: s4vm("sl ~ pl + size", flowers(), cross=3, probability=True, **QUICK),
    "nu_regression": lambda: s4vm("sl ~ pl + pw", flowers(), type="nu-reg", kernel="polynomial"),
    "sparse": lambda: s4vm(thin(few()), few()["kind"], scale="range", **QUICK),
    "formula": lambda: s4vm("kind ~ poly(pl, 2) + scale(sw) + size + wide", few(), **BOLD),
    "cross": lambda: s4vm(PLAIN, few(), cross=3, probability=True, **BOLD),
    "annealing": lambda: s4vm(PLAIN, few(), search="annealing", **BOLD),
    "sampled": lambda: s4vm(PLAIN, few(), search_rows=15, class_weights={"setosa": 2}, **BOLD),
    "imputed": lambda: s4vm("kind ~ sw + wide + when", dated(few()), na_action="impute", **BOLD),
    "without_rows": lambda: s4vm(PLAIN, few(), probability=True, **BOLD),
}


def plain(value):
    if isinstance(value, pd.Series | pd.DataFrame):
        table = pd.DataFrame(value)
        cells = table.astype(object).where(table.notna(), None).to_numpy().tolist()
        rows = [label if isinstance(label, int | str) else repr(label) for label in table.index]
        return {"rows": rows, "columns": list(map(str, table)), "cells": cells}
    if sparse.issparse(value):
        value = value.toarray()
    return value.tolist() if isinstance(value, np.ndarray | np.generic) else value


def answers(name, model):
    """Everything that a program can read from a model, flattened to JSON's types."""
    new = {"sparse": thin, "imputed": dated}.get(name, pd.DataFrame)(flowers()[::5])
    found, has_rows = {}, name != "without_rows"
    members = [member for member in MEMBERS if has_rows or member != "transduction"]
    for side, own in (
        {"model": model} | ({"baseline": model.baseline} if has_rows else {})
    ).items():
        found |= {f"{side}.{member}": getattr(own, member) for member in members}
        found[f"{side}.predict"] = own.predict(new)
        found[f"{side}.decision_function"] = own.decision_function(new)
        if own.probA is not None:
            found[f"{side}.predict_proba"] = own.predict_proba(new)
    for member in ("n_changed", "worst_case_gain", "fell_back", "reason"):
        found[f"safety.{member}"] = getattr(model.safety, member)
    found["search_kernel"] = model.search_kernel
    for member in ("labels", "objective", "weight") if model.separators else ():
        found[f"separators.{member}"] = getattr(model.separators, member)
    return {key: plain(value) for key, value in found.items()}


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


def signature(function):
    """Each parameter, marked as in Python: * before those that must be named, = if optional."""
    marks = {"KEYWORD_ONLY": "*", "VAR_POSITIONAL": "*...", "VAR_KEYWORD": "**"}
    return [
        marks.get(p.kind.name, "") + p.name + "=" * (p.default is not p.empty)
        for p in inspect.signature(function).parameters.values()
    ]


def surface():
    """Each public name, with its parameters if it can be called."""
    model = s4vm(PLAIN, few(), **QUICK)
    codes = few()["kind"].astype("category").cat.codes
    results = {
        "model": model,
        "model.separators": model.separators,
        "model.safety": model.safety,
        "tune_control()": s4vm_formula.tune_control(),
        "tuning": tune_s4vm(PLAIN, flowers(), cost=[1], **QUICK),
        "evaluation": evaluate(PLAIN, flowers(), n_labeled=6, repeats=2, **QUICK),
        "estimator": S4VMClassifier(probability=True, **QUICK).fit(thin(few()), codes),
    }
    found = {
        f"{module.__name__}.{name}": getattr(module, name)
        for module in (s4vm_formula, datasets, rbridge)
        for name in module.__all__
    }
    inherited = {name for base in S4VMClassifier.__bases__ for name in dir(base)} - {"score"}
    for owner, result in results.items():
        for name in set(dir(result)) - (inherited if owner == "estimator" else set()):
            # Methods only: scikit-learn and NumPy own the signatures of the others.
            if not name.startswith(("_", "set_")) and hasattr(result, name):
                member = getattr(result, name)
                found[f"{owner}.{name}"] = member if inspect.ismethod(member) else None
    found["s4vm_formula.S4VM"] = None  # made by s4vm() and load(), never called
    names = {name: signature(value) if callable(value) else [] for name, value in found.items()}
    tables = {
        "tuning.performances": results["tuning"].performances,
        "evaluation.table": results["evaluation"].table,
        "evaluation.draws": results["evaluation"].draws,
    }
    names |= {f"{name}[]": [f"*{column}=" for column in table] for name, table in tables.items()}
    return dict(sorted(names.items()))


def write_lines(path, entries):
    lines = (f"{json.dumps(key)}: {json.dumps(value)}" for key, value in entries.items())
    path.write_text("{\n" + ",\n".join(lines) + "\n}\n")


def write_fixtures(folder):
    folder.mkdir(exist_ok=True)
    expected = {}
    for name, fit in MODELS.items():
        model, path = fit(), folder / f"{name}.s4vm"
        model.save(path, rows=name != "without_rows")
        expected[name] = answers(name, s4vm_formula.load(path) if name == "without_rows" else model)
    write_lines(folder / "answers.json", expected)
    write_lines(folder / "surface.json", surface())
    (folder / "keys.txt").write_text("\n".join(saved_keys(folder.glob("*.s4vm"))) + "\n")


if __name__ == "__main__":
    warnings.simplefilter("error")
    write_fixtures(FIXTURES / f"format{sys.argv[1]}")
