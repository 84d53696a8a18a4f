"""Sort texts by topic from twelve labels, on TF-IDF rows.

So that nothing is downloaded, the texts are the first paragraphs of three libraries' docstrings.
"""

import inspect

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from scipy import linalg, stats
from sklearn.feature_extraction.text import TfidfVectorizer

from s4vm_formula import s4vm
from s4vm_formula.datasets import hide_labels

SOURCES = {"plotting": Axes, "linear algebra": linalg, "statistics": stats}
texts = pd.DataFrame(
    {"topic": topic, "text": " ".join(inspect.getdoc(member).split()[:80])}
    for topic, source in SOURCES.items()
    for name, member in inspect.getmembers(source, inspect.isfunction)
    if not name.startswith("_") and inspect.getdoc(member)
)
rows = TfidfVectorizer(stop_words="english", min_df=2, sublinear_tf=True).fit_transform(
    texts["text"]
)

accuracies = []
for draw in range(5):
    topics = hide_labels(texts, "topic", keep=12, random_state=draw)["topic"]
    truth = texts["topic"][topics.isna()]
    # Rows of unit length need a linear kernel, or gamma="scale".
    model = s4vm(rows, topics, kernel="linear", random_state=draw)
    accuracies.append(
        [np.mean(m.transduction.to_numpy() == truth) for m in (model.baseline, model)]
    )

svm, safe = 100 * np.mean(accuracies, axis=0)
print(f"{len(texts)} texts, 12 labels, five draws: SVM {svm:.1f}%, S4VM {safe:.1f}%")
