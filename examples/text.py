"""Sort texts by topic from twelve labels, and see which words mark each topic.

So that nothing is downloaded, the texts are the openings of three libraries' docstrings.
"""

import inspect

import pandas as pd
from matplotlib.axes import Axes
from scipy import linalg, stats

from s4vm_formula import s4vm
from s4vm_formula.datasets import hide_labels

SOURCES = {"plotting": Axes, "linear algebra": linalg, "statistics": stats}
texts = pd.DataFrame(
    {"topic": topic, "body": " ".join(inspect.getdoc(member).split()[:80])}
    for topic, source in SOURCES.items()
    for name, member in inspect.getmembers(source, inspect.isfunction)
    if not name.startswith("_") and inspect.getdoc(member)
)

few = hide_labels(texts, "topic", keep=12, random_state=0)
# With the extra `text`, add text_model="sentence-transformers/all-MiniLM-L6-v2".
model = s4vm("topic ~ text(body)", few)

truth = texts["topic"][few["topic"].isna()]
svm, safe = ((m.transduction == truth).mean() for m in (model.baseline, model))
print(f"{len(texts)} texts, 12 labels: SVM {svm:.1%}, S4VM {safe:.1%}\n")
print(model.keywords(n=8), end="\n\n")

new = pd.DataFrame({"body": ["Factor a triangular matrix.", "Test whether two samples differ."]})
print(new.assign(topic=model.predict(new)))
