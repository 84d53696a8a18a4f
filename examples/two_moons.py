"""Two moons with three labels each, over ten draws. Writes moons.png of a typical one."""

import matplotlib.pyplot as plt
import pandas as pd
from sklearn.datasets import make_moons

from s4vm_formula import s4vm

points, moon = make_moons(200, noise=0.07, random_state=0)
moons = pd.DataFrame(points, columns=["x", "y"])
moons["moon"] = pd.Categorical.from_codes(moon, ["upper moon", "lower moon"])

accuracies, fits = [], []
for draw in range(10):
    labeled = moons.groupby("moon", observed=True).sample(3, random_state=draw)
    rest = moons.drop(labeled.index)
    fits.append(s4vm("moon ~ x + y", labeled, unlabeled=rest, random_state=draw))
    models = {"SVM": fits[-1].baseline, "S4VM": fits[-1]}
    accuracies.append({name: (m.transduction == rest["moon"]).mean() for name, m in models.items()})

table = 100 * pd.DataFrame(accuracies)
print("Accuracy (%) on the unlabeled rows")
print(table.agg(["median", "min", "max"]).round(1))

median_draw = (table["S4VM"] - table["SVM"]).sort_values().index[len(table) // 2]
figure, ax = plt.subplots(figsize=(8, 4), layout="constrained")
fits[median_draw].plot(ax=ax)
figure.savefig("moons.png")
