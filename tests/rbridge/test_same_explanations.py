"""One model gives the same reasons in Python and in R, whichever fitted it."""

import numpy as np
import pandas as pd
from text_cases import tickets

from s4vm_formula import load, s4vm
from s4vm_formula.rbridge import from_r, to_r

FORMULA = "topic ~ text(body) + channel * hours"


def table_from(embedded, code):
    embedded(f"why <- {code}")
    columns = {name: list(embedded(f"paste(why${name})")) for name in ("kind", "name", "label")}
    numbers = {"row": np.array(embedded("why$row - 1")), "effect": np.array(embedded("why$effect"))}
    return pd.DataFrame(columns | numbers)


def assert_same(found, expected):
    pd.testing.assert_frame_equal(
        found[list(expected)], expected.astype({"label": str}), check_dtype=False, atol=1e-6
    )


def test_reasons_and_sentences(embedded):
    rows = tickets()[0].set_axis(range(1, 151)).round(2)
    rows.loc[150, "body"] += "".join(f" é{k}" for k in range(120))
    rows.loc[149, "hours"] = None
    rows.to_csv("rows.csv", index=False, na_rep="NA")
    model = s4vm(FORMULA, rows, random_state=1)
    embedded("rows <- read.csv('rows.csv', encoding = 'UTF-8')", sent=to_r(model))
    own = embedded(f"own <- s4vm({FORMULA}, rows, random.state = 1)")
    why = model.explain(rows.tail(3))
    for name in ("own", "sent"):
        assert_same(table_from(embedded, f"explain({name}, tail(rows, 3), data = rows)"), why)
        assert "\n".join(embedded("capture.output(why)")) == repr(why)

    # Python names a row of a model from R by its position.
    without_data = table_from(embedded, "explain(own, tail(rows, 3))")
    is_row = without_data["kind"] == "labeled row"
    without_data.loc[is_row, "name"] = [str(int(key) - 1) for key in without_data["name"][is_row]]
    assert_same(without_data, from_r(own).explain(rows.tail(3)))


def test_a_model_saved_without_its_rows_names_them_by_position(embedded, tmp_path):
    rows = tickets()[0].sample(frac=1, random_state=0)
    rows.to_csv("rows.csv", index=False, na_rep="NA")
    s4vm(FORMULA, rows).save(tmp_path / "small", rows=False)
    embedded("rows <- read.csv('rows.csv')", small=to_r(load(tmp_path / "small")))
    alike = table_from(embedded, "explain(small, head(rows, 9))").query("kind == 'labeled row'")
    assert len(alike) > 9
    assert alike["label"].tolist() == rows["topic"].iloc[alike["name"].astype(int) - 1].tolist()


def test_guesses(embedded):
    rows, truth = (part.set_axis(range(1, 151)) for part in tickets())
    rows["llm"] = truth.where(rows.index % 5 > 0, np.roll(truth, 1))
    rows.to_csv("rows.csv", index=False, na_rep="NA")
    model = s4vm("topic ~ text(body) + hours + guess(llm)", rows)
    embedded("rows <- read.csv('rows.csv')", sent=to_r(model))
    why = model.explain(rows.tail(6))
    assert set(why["kind"]) == {"word", "variable", "guess", "labeled row"}
    assert_same(table_from(embedded, "explain(sent, tail(rows), data = rows)"), why)
    own_parts = why[why["kind"].isin(["word", "guess"])].reset_index(drop=True)
    assert_same(table_from(embedded, "explain(sent, tail(rows))"), own_parts)
