"""Small tables that the model's tests share."""

import numpy as np
import pandas as pd
from sklearn.datasets import load_iris, make_blobs, make_moons

from s4vm_formula import s4vm

QUICK = {"n_starts": 10, "random_state": 0}


def iris():
    data = load_iris()
    table = pd.DataFrame(data.data, columns=["sl", "sw", "pl", "pw"])
    return table.assign(kind=data.target_names[data.target].tolist())


def keep_labels(table, rows, response="kind"):
    is_kept = np.isin(np.arange(len(table)), rows)
    return table.assign(**{response: table[response].where(is_kept)})


def blobs(n_classes=2, n_rows=100):
    """Well separated classes that take turns, so the first rows hold every class."""
    angles = 2 * np.pi * np.arange(n_classes) / n_classes
    centers = 20 * np.column_stack([np.cos(angles + 0.8), np.sin(angles + 0.8)])
    codes = np.arange(n_rows) % n_classes
    noise, _ = make_blobs(n_rows, centers=[[0, 0]], cluster_std=0.3, random_state=0)
    table = pd.DataFrame(centers[codes] + noise, columns=["a", "b"])
    return table.assign(kind=[chr(ord("A") + code) for code in codes])


def moons():
    """All rows labeled, and the same with four labels, from which a plain SVM does badly."""
    x, y = make_moons(120, noise=0.04, shuffle=False, random_state=0)
    table = pd.DataFrame(x, columns=["a", "b"], index=[f"r{i}" for i in range(120)])
    table["kind"] = np.where(y == 0, "upper", "lower")
    return table, keep_labels(table, [25, 35, 85, 95])


def improved_model(**arguments):
    """A fit whose unlabeled rows change some labels: with one separator, it is followed."""
    settings = {"gamma": 4, "cost": 10, "n_separators": 1, "balance": 0.1, "random_state": 0}
    model = s4vm("kind ~ .", moons()[1], **settings | arguments)
    assert model.safety.n_changed
    assert not model.safety.fell_back
    return model


def churn(seed=0, n_rows=400, gap=1.0):
    """All rows labeled; 14% of them are "yes", and two columns of five say something of it."""
    random = np.random.default_rng(seed)
    is_rare, x = random.random(n_rows) < 0.14, random.normal(size=(n_rows, 5))
    x[:, :2] += gap * is_rare[:, None]
    return pd.DataFrame(x, columns=list("abcde")).assign(kind=np.where(is_rare, "yes", "no"))


def patients(seed=0):
    """30 patients of 5 nearly equal rows. Each has a random class, so nothing can be learned."""
    random = np.random.default_rng(seed)
    x = random.normal(size=(30, 6)).repeat(5, axis=0) + random.normal(0, 0.01, (150, 6))
    kinds = random.permutation(["ill", "well"] * 15).repeat(5)
    names = [f"p{row // 5}" for row in range(150)]
    return pd.DataFrame(x, columns=list("abcdef")).assign(kind=kinds, patient=names)


def notes(seed=0):
    """Only the words of `note` tell the `kind`."""
    random = np.random.default_rng(seed)
    words = {"bank": ["loan", "card", "fee", "cash"], "shop": ["box", "size", "post", "shoe"]}
    kinds = ["bank", "shop"] * 40
    texts = [" ".join(["about", "my", *random.choice(words[kind], 3)]) for kind in kinds]
    a, b = random.normal(size=(2, len(kinds)))
    return pd.DataFrame({"note": texts, "a": a, "b": b, "kind": kinds})
