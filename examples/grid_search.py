"""Choose `cost` and `gamma` by cross-validation on the labeled rows. Writes tuning.png."""

from s4vm_formula import s4vm, tune, tune_control
from s4vm_formula.datasets import hide_labels, load_glass

glass = hide_labels(load_glass(), "Type", keep=60, random_state=0)

result = tune(
    s4vm,
    "Type ~ .",
    data=glass,
    ranges={"cost": [1, 10, 100], "gamma": [0.01, 0.1, 1]},
    tunecontrol=tune_control(cross=5),
    n_starts=20,  # a shorter search for each of the 45 fits
    random_state=0,
)
print(result.summary())
print(result.best_model)
result.plot().figure.savefig("tuning.png")
