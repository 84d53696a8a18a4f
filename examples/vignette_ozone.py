"""The regression in e1071's vignette: Los Angeles' daily ozone maximum (V4) in 1976.

ozone.csv is `Ozone` from the R package mlbench (Leisch and Dimitriadou), which cites Breiman and
Friedman (1985), "Estimating Optimal Transformations for Multiple Regression and Correlation",
Journal of the American Statistical Association 80(391), 580-598.
"""

from pathlib import Path

import pandas as pd

from s4vm_formula import s4vm

ozone = pd.read_csv(Path(__file__).with_name("ozone.csv"))
ozone = ozone.astype({"V1": "category", "V2": "category"})  # the month and its day
ozone = ozone.drop(columns="V3").dropna()
test = ozone.sample(len(ozone) // 3, random_state=0)
train = ozone.drop(test.index)

model = s4vm("V4 ~ .", data=train, cost=1000, gamma=0.0001)
print(model)

# The vignette's figure is lower: it divides by the test rows before incomplete ones are dropped.
print(f"Mean squared error: {((model.predict(test) - test['V4']) ** 2).mean():.2f}")
print(f"Variance of V4: {test['V4'].var():.2f}")
