"""The models of the text benchmarks. Each takes a table of `text_data`, and its labeled rows."""

import tempfile
import warnings

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import FeatureUnion, make_union
from sklearn.preprocessing import scale

from s4vm_formula import S4VM, s4vm

from .text_data import SENTENCE_MODEL

# SetFit's paper draws 20 pairs of each kind for a text, in one epoch of batches of 16.
SETFIT_ITERATIONS = 20


def fit_ours(table: pd.DataFrame, labeled: np.ndarray, text_model=None, **arguments) -> S4VM:
    y = table["y"].astype("category").where(table.index.isin(labeled))
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        arguments = {"text_model": text_model, "n_jobs": 1, "progress": False} | arguments
        return s4vm("y ~ text(text) + .", table.assign(y=y), **arguments)


def logistic_probabilities(table: pd.DataFrame, labeled: np.ndarray, text_model=None) -> np.ndarray:
    """(rows, classes), from the vectors of `text_model` or else TF-IDF, and the other columns."""
    texts = table["text"].tolist()
    x = text_model(texts) if text_model else tf_idf().fit_transform(texts)
    if (others := table.drop(columns=["text", "y"])).shape[1]:
        x = sparse.hstack([sparse.csr_array(x), sparse.csr_array(_coded(others))], format="csr")
    model = LogisticRegression(C=30, max_iter=1000).fit(x[labeled], table["y"].iloc[labeled])
    return model.predict_proba(x)


def setfit_labels(table: pd.DataFrame, labeled: np.ndarray, seed: int) -> np.ndarray:
    """For the unlabeled rows, from their text alone."""
    from datasets import Dataset
    from setfit import SetFitModel, Trainer, TrainingArguments

    known = table.loc[labeled]
    examples = Dataset.from_dict({"text": known["text"].tolist(), "label": known["y"].tolist()})
    model = SetFitModel.from_pretrained(SENTENCE_MODEL)
    with tempfile.TemporaryDirectory() as folder:
        quiet = {"save_strategy": "no", "report_to": "none", "show_progress_bar": False}
        settings = TrainingArguments(folder, num_iterations=SETFIT_ITERATIONS, seed=seed, **quiet)
        Trainer(model, settings, train_dataset=examples).train()
    return np.asarray(model.predict(table["text"].drop(labeled).tolist()))


def tf_idf() -> FeatureUnion:
    """Words and their pairs, and runs of characters, learned from all rows as ours are."""
    kinds = {"ngram_range": (1, 2)}, {"analyzer": "char_wb", "ngram_range": (3, 4)}
    return make_union(*(TfidfVectorizer(sublinear_tf=True, min_df=2, **kind) for kind in kinds))


def _coded(others: pd.DataFrame) -> np.ndarray:
    """Standardized or one-hot, and shrunk so that they do not drown the text."""
    numbers = others.select_dtypes("number").columns
    coded = pd.get_dummies(others.assign(**{n: scale(others[n].astype(float)) for n in numbers}))
    return coded.to_numpy(float) * 0.5 / others.shape[1] ** 0.25
