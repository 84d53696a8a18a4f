"""Hide all but 24 of the Glass labels, compare the SVM with the S4VM, and audit."""

from s4vm_formula import evaluate, s4vm
from s4vm_formula.datasets import hide_labels, load_glass

glass = load_glass()

few_labels = hide_labels(glass, "Type", keep=24, random_state=0)
model = s4vm("Type ~ .", data=few_labels)
print(model.summary())

# One draw of labels can be lucky or unlucky, so judge by many.
print()
print(evaluate("Type ~ .", glass, n_labeled=24, repeats=30))

print("\nLabel these rows next:")
print(model.next_labels(5).round(3))

# In real work, a person supplies the true labels of these random rows.
checked = model.audit_rows(100, random_state=0)
print()
print(model.audit(glass["Type"][checked.index]))
