"""The classification in e1071's vignette. With every row labeled, s4vm() is e1071's svm()."""

import pandas as pd

from s4vm_formula import class_agreement, s4vm
from s4vm_formula.datasets import load_glass

glass = load_glass()
test = glass.sample(len(glass) // 3, random_state=0)
train = glass.drop(test.index)

model = s4vm("Type ~ .", data=train, cost=100, gamma=1)

confusion = pd.crosstab(model.predict(test), test["Type"], rownames=["pred"], colnames=["true"])
print(confusion)
print(class_agreement(confusion, match_names=True))
