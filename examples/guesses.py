"""Start from keyword rules, put them right with 60 labels, and classify tickets that they miss."""

from pathlib import Path

import pandas as pd

from s4vm_formula import s4vm

KEYWORDS = {
    "cancel": "cancel|close",
    "billing": "invoice|charge|refund",
    "bug": "crash|error|app",
    "delivery": "parcel|order|courier",
}
FORMULA = "topic ~ text(body) + channel + guess(rule)"

tickets = pd.read_csv(Path(__file__).with_name("tickets.csv"))
truth = tickets.pop("topic")  # stands in for the person who labels
tickets["rule"] = None
for topic, words in KEYWORDS.items():
    tickets.loc[tickets["body"].str.contains(words, case=False), "rule"] = topic
right, blank = (tickets["rule"] == truth).mean(), tickets["rule"].isna().mean()
print(f"The rules get {right:.0%} of the tickets right, and have no guess for {blank:.0%}.")

model = s4vm(FORMULA, tickets)  # with no label, it keeps the guesses and fills their blanks
for n_labels in 20, 40, 60:
    asked = model.next_labels(20).index
    tickets.loc[asked, "topic"] = truth[asked]
    model = s4vm(FORMULA, tickets)
    inferred = model.transduction
    print(f"With {n_labels} labels: {(inferred == truth[inferred.index]).mean():.1%}")

print(model.summary(), end="\n\n")
print(model.audit(truth[model.audit_rows(200).index]), end="\n\n")

new = pd.DataFrame({"body": ["The tracking page says it was left outside."], "channel": ["chat"]})
print(new.assign(topic=model.predict(new)))
