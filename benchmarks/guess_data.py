"""Sets with guesses: made ones for the text sets and some tables, and real ones from files."""

from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import RidgeClassifier
from sklearn.model_selection import cross_val_predict
from sklearn.tree import DecisionTreeClassifier

from . import data, text_data
from .runs import random_for

TABLES = (
    *("modeldata/credit_data", "modeldata/hpc_data", "modeldata/cells", "modeldata/parabolic"),
    *("ISLR/OJ", "AER/CreditCard", "dslabs/gapminder", "DAAG/spam7", "carData/Chile"),
    *("ggplot2/diamonds", "Ecdat/Fishing", "mosaicData/SaratogaHouses"),
)
# Fixed before anything was tuned. Choose nothing by their results.
UNTOUCHED = (*text_data.UNTOUCHED, *TABLES[2::3])

# Each text set's classes in plain words, in the order of their codes.
CLASS_NAMES = {
    "newsgroups": "atheism|computer graphics|Microsoft Windows|PC hardware|Mac hardware"
    "|X Window System|for sale|cars|motorcycles|baseball|hockey|cryptography|electronics|medicine"
    "|space|Christianity|guns|Middle East|politics|religion",
    "reuters": "acquisitions|crude oil|earnings|interest rates|foreign exchange|shipping|trade",
    "bbc": "business|entertainment|politics|sports|tech",
    "tweets": "negative|neutral|positive",
    "reviews_zh": "negative|positive",
    "fine_foods": "great|not great",
    "courses": "Chemistry and Biochemistry|Economics|English|Ethnomusicology|Film and Television"
    "|History|Law|Management|Mathematics|Music|Psychology|Theater",
    "companies": "Banking|Business services & supplies|Capital goods|Chemicals|Conglomerates"
    "|Construction|Consumer durables|Diversified financials|Drugs & biotechnology"
    "|Food drink & tobacco|Food markets|Health care equipment & services"
    "|Hotels restaurants & leisure|Household & personal products|Insurance|Materials|Media"
    "|Oil & gas operations|Retailing|Software & services|Technology hardware & equipment"
    "|Telecommunications services|Trading companies|Transportation|Utilities",
    "job_titles": "low income|middle income|high income",
    "colleges": "certificate|associate degree|bachelor's degree",
    "devices": "Twitter Web Client|Twitter for Android|Twitter for iPhone",
}

N_RULE_ROWS = 100  # the last rows of a set, from which its rules are made, and no fit sees
_ROWS, _REAL_ROWS, _KEYWORDS = 1000, 1500, 5


class GuessSet(NamedTuple):
    """Classes are 0, 1, ..., and a missing guess is NaN."""

    x: pd.DataFrame
    y: np.ndarray
    guesses: dict[str, np.ndarray]
    names: list[str]  # of the classes; none for a table
    is_real: bool = False

    @property
    def formula(self) -> str:
        return "y ~ . + text(text)" if "text" in self.x else "y ~ ."


@cache
def load(name: str) -> GuessSet:
    """A text set, a table, or a file with the columns `y`, `text` and any that begin "guess"."""
    if name in TABLES:
        x, y = data.load(name)
        rows = np.random.default_rng(0).permutation(len(y))[:_ROWS]
        x, y = x.iloc[rows].reset_index(drop=True), np.unique(y[rows], return_inverse=True)[1]
        return GuessSet(x, y, _noisy(name, y) | _by_trees(x, y), [])
    if name in CLASS_NAMES:
        table, names = text_data.load(name), CLASS_NAMES[name].split("|")
    else:
        table = pd.read_csv(Path(name), keep_default_na=False)
        names = sorted(set(table["y"]))
        coded = ["y", *table.filter(regex="^guess")]
        codes = {column: pd.Categorical(table[column], names).codes for column in coded}
        table = table[["text"]].assign(**codes)
    table = table.sample(min(len(table), _REAL_ROWS), random_state=1).reset_index(drop=True)
    real = {column: table.pop(column) for column in list(table.filter(regex="^guess"))}
    y = table.pop("y").to_numpy().astype(int)
    if real:
        guesses = {column: np.where(codes < 0, np.nan, codes) for column, codes in real.items()}
        return GuessSet(table, y, guesses, names, is_real=True)
    made = _noisy(Path(name).name, y) | _of_texts(table["text"].tolist(), y, names)
    return GuessSet(table, y, made, names)


def nearest_names(texts: list[str], names: list[str]) -> np.ndarray:
    """The usual way to classify with no label: by the cosine between sentence vectors."""
    return (text_data.sentence_vectors(texts) @ text_data.sentence_vectors(names).T).argmax(axis=1)


def _noisy(name: str, y: np.ndarray) -> dict[str, np.ndarray]:
    random, n_classes = random_for("guesses", name), y.max() + 1

    def wrong_in(share: float) -> np.ndarray:
        others = (y + random.integers(1, n_classes, len(y))) % n_classes
        return np.where(random.random(len(y)) < share, others, y)

    guesses = {f"{share:.0%} wrong": wrong_in(share) for share in (0.1, 0.3, 0.6)}
    return guesses | {"half blank": np.where(random.random(len(y)) < 0.5, np.nan, wrong_in(0.2))}


def _by_trees(table: pd.DataFrame, y: np.ndarray) -> dict[str, np.ndarray]:
    x, own = pd.get_dummies(table).to_numpy(float), slice(-N_RULE_ROWS, None)
    tree = DecisionTreeClassifier(max_leaf_nodes=y.max() + 2, random_state=0).fit(x[own], y[own])
    forest = ExtraTreesClassifier(30, min_samples_leaf=2, random_state=0)
    return {"rules": tree.predict(x), "strong model": cross_val_predict(forest, x, y, cv=3)}


def _of_texts(texts: list[str], y: np.ndarray, names: list[str]) -> dict[str, np.ndarray]:
    """A text that has no class's keywords gets no guess from the rules."""
    counter = CountVectorizer(binary=True, min_df=3, token_pattern=r"[\u4e00-\u9fff]|[a-z]{2,}")
    words, own = counter.fit_transform(texts).toarray(), slice(-N_RULE_ROWS, None)
    members = np.eye(len(names))[y[own]]
    marks = words[own].T @ (members - members.mean(axis=0))
    marks /= np.sqrt(words[own].sum(axis=0) + 2)[:, None]
    hits = words[:, np.argsort(-marks, axis=0)[:_KEYWORDS]].sum(axis=1)
    vectors = text_data.sentence_vectors(texts)
    return {
        "rules": np.where(hits.any(axis=1), hits.argmax(axis=1), np.nan),
        "nearest name": nearest_names(texts, names),
        "strong model": cross_val_predict(RidgeClassifier(), vectors, y, cv=3),
    }
