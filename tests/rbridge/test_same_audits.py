"""An audit gives the same tables in Python and in R."""

import warnings

import numpy as np
import pandas as pd
import pytest

from s4vm_formula import load, s4vm
from s4vm_formula.rbridge import to_r

CLASSES = np.array(["clay", "loam", "sand"])


def soils(seed, n_rows):
    """Sand is rare, and one row lacks a predictor. Rows are numbered from 1, as in R."""
    random = np.random.default_rng(seed)
    codes = random.choice(3, n_rows, p=[0.55, 0.35, 0.1])
    x = random.normal(size=(n_rows, 2)) + 3 * np.eye(3)[codes, :2]
    table = pd.DataFrame(x.round(3), np.arange(1, n_rows + 1), ["a", "b"])
    table.loc[70, "a"] = np.nan
    return table.assign(truth=CLASSES[codes])


def assert_same(embedded, code, expected):
    embedded(f"write.csv({code}, 'from_r.csv')")
    expected = expected.assign(**{name: expected[name] + 1 for name in {"row"} & set(expected)})
    expected.rename(columns=lambda name: name.replace("_", ".")).to_csv("from_python.csv")
    found, expected = (pd.read_csv(f"from_{side}.csv", index_col=0) for side in ("r", "python"))
    pd.testing.assert_frame_equal(found, expected, check_like=True, check_dtype=False, atol=1e-5)


@pytest.mark.parametrize(
    ("case", "by_class"),
    [
        ("fitted", False),
        ("fitted", True),
        ("new", True),
        ("probable", False),
        ("committee", True),
        ("slim", True),
    ],
)
def test_every_table_of_an_audit(embedded, case, by_class):
    rows, new = soils(0, 400), soils(1, 300)
    rows["y"] = rows["truth"].where(rows.index <= 40)
    rows.to_csv("rows.csv", index=False)
    new.to_csv("new.csv", index=False)
    embedded("rows <- read.csv('rows.csv'); new <- read.csv('new.csv')")
    settings = {"metric": "balanced_accuracy", "probability": case == "probable"}
    settings["predictor"] = "committee" if case == "committee" else "svm"
    model = s4vm("y ~ a + b", rows, n_starts=10, random_state=0, **settings)
    if case == "slim":
        model.save("slim.s4vm", rows=False)
        model = load("slim.s4vm")
    embedded("model <- sent", sent=to_r(model))
    newdata, truth = (None, rows["truth"]) if case == "fitted" else (new, new["truth"])
    about = {"fitted": "rows", "slim": "newdata = new"}.get(case, "rows, newdata = new")
    by = f"by.class = {str(by_class).upper()}"
    assert_same(embedded, f"label.table(model, {about})", model.label_table(newdata))

    checked = model.audit_rows(120, random_state=2, by_class=by_class, newdata=newdata)
    embedded(f"checked <- audit.rows(model, {about}, n = 120, random.state = 2, {by})")
    assert_same(embedded, "checked", checked)
    answers = ["", "peat", *truth[checked.index[2:]]]
    with warnings.catch_warnings(action="error"):
        audit = model.audit(checked.assign(label=answers), newdata=newdata)
    pd.DataFrame({"label": answers, "n": 1}).to_csv("answers.csv")
    embedded(f"result <- audit(model, {about}, labels = cbind(checked, read.csv('answers.csv')))")

    assert embedded("result$report")[0] == str(audit)
    assert_same(embedded, "result$by.class", audit.by_class)
    assert_same(embedded, "result$shares", audit.shares)
    table, in_r = (rows, "rows") if newdata is None else (new, "new")
    by_side = audit.shares_by(table["b"] > 1).rename(lambda row: row + 1)
    assert_same(embedded, f"shares.by(result, {in_r}$b > 1)", by_side)
    for name in ("accuracy", "gain", "balanced_accuracy", "balanced_gain"):
        found = embedded(f"as.numeric(unlist(result[['{name.replace('_', '.')}']]))")
        np.testing.assert_allclose(np.array(found), getattr(audit, name) or [])
    delivered = audit.label_table(0.8, by_class=by_class)
    assert delivered.query("source == 'inferred'")["accepted"].any()
    in_r = f"label.table(model, {about}, audit = result, precision = 0.8, {by})"
    assert_same(embedded, in_r, delivered)
