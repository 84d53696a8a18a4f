"""Fit, ask which rows to label, label them, and fit again. Writes labeling.png."""

import matplotlib.pyplot as plt
import pandas as pd
from sklearn.datasets import load_digits

from s4vm_formula import s4vm

digits = load_digits(as_frame=True).frame.sample(900, random_state=0)
pool, new = digits[:600], digits[600:]
pixels = pool.drop(columns="target").loc[:, lambda table: table.nunique() > 1] / 16
new_pixels = new[pixels.columns] / 16

CHOICES = {
    "next_labels": lambda model, draw: model.next_labels(10).index,
    "at random": lambda model, draw: model.transduction.sample(10, random_state=draw).index,
}

runs = []
for draw in range(3):
    for name, choose in CHOICES.items():
        labeled = pool.groupby("target").sample(2, random_state=draw).index
        for _ in range(5):
            # In real work, a person supplies the labels of the chosen rows.
            labels = pool["target"].where(pool.index.isin(labeled))
            model = s4vm(pixels, labels, scale=False, gamma="scale", random_state=draw)
            accuracy = 100 * (model.predict(new_pixels) == new["target"]).mean()
            runs.append({"choice": name, "labels": len(labeled), "accuracy": accuracy})
            labeled = labeled.union(choose(model, draw))

curves = pd.DataFrame(runs).pivot_table("accuracy", "labels", "choice")[list(CHOICES)]
print("Accuracy (%) on new digits, by labels spent")
print(curves.round(1))

figure, ax = plt.subplots(figsize=(7, 4), layout="constrained")
curves.plot(ax=ax, marker="o", xticks=curves.index)
ax.set(xlabel="labels spent", ylabel="accuracy on new digits (%), mean of three draws")
figure.savefig("labeling.png")
