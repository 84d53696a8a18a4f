"""Models and data between Python and an embedded R. docs/rpy2.md says what to install."""

from rpy2 import robjects

from s4vm_formula import s4vm
from s4vm_formula.rbridge import from_r, register, to_r

r = robjects.r
iris = r("iris")
few = r("few <- within(iris, Species[-c(1:3, 51:53, 101:103)] <- NA); few")

# Fit in Python to R's own formula and data frame, and hand the model to R.
model = s4vm(robjects.Formula("Species ~ ."), data=few, random_state=1)
robjects.globalenv["model"] = to_r(model)
r("print(summary(model))")

# Fit in R, served by this process, and bring the model back.
register()
twin = from_r(r("s4vm(Species ~ ., data = few, random.state = 1)"))
print(f"The two models agree on {(twin.predict(iris) == model.predict(iris)).mean():.0%} of rows.")
