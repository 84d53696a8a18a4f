"""Two moons with three labels each. Writes moons.png.

One draw of labels, chosen to show the idea; in others the gain is small, none, or a loss.
"""

import matplotlib.pyplot as plt
import pandas as pd
from sklearn.datasets import make_moons

from s4vm_formula import s4vm

points, moon = make_moons(200, noise=0.07, random_state=0)
moons = pd.DataFrame(points, columns=["x", "y"])
moons["moon"] = pd.Categorical.from_codes(moon, ["upper moon", "lower moon"])
labeled = moons.groupby("moon", observed=True).sample(3, random_state=4)
rest = moons.drop(labeled.index)

model = s4vm(
    "moon ~ x + y",
    data=labeled,
    unlabeled=rest,
    gamma=2,
    cost=10,
    search="annealing",
    random_state=0,
)

print(f"SVM:  {(model.baseline.transduction == rest['moon']).mean():.1%} of the unlabeled rows")
print(f"S4VM: {(model.transduction == rest['moon']).mean():.1%}")

figure, ax = plt.subplots(figsize=(8, 4), layout="constrained")
model.plot(ax=ax)
figure.savefig("moons.png")
