"""From no labels to a labeled table whose accuracy is known. Writes digits.csv."""

from sklearn.datasets import load_digits

from s4vm_formula import first_labels, s4vm

pixels = load_digits(as_frame=True).frame[:900]
truth = pixels.pop("target")  # in real work, a person supplies these labels
SETTINGS = {"scale": False, "gamma": "scale"}  # the pixels share a unit

first = first_labels(pixels, n=30, scale=False)
labels = truth[first.index].reindex(pixels.index)
model = s4vm(pixels, labels, **SETTINGS)

for _ in range(3):
    asked = model.next_labels(10)
    labels[asked.index] = truth[asked.index]
    model = s4vm(pixels, labels, **SETTINGS)

print("Check these labels:", model.suspect_labels(3).round(2), sep="\n", end="\n\n")

checked = model.audit_rows(200, random_state=0)
audit = model.audit(truth[checked.index])
print(audit)

audit.label_table(precision=0.9).to_csv("digits.csv")
