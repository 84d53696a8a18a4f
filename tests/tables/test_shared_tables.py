"""The small tables that R's tests read too. Their file describes its fields."""

import email
import io
import re
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from s4vm_formula._tables.training import read_training

TEXT = (Path(__file__).parents[2] / "r-bridge/tests/testthat/tables.dcf").read_text("utf-8")
CASES = [dict(email.message_from_string(record)) for record in TEXT.split("\n\n")[1:]]


def read_csv(text, types=""):
    lines = io.StringIO(re.sub(r"\n +", "\n", text))
    table = pd.read_csv(lines, keep_default_na=False, na_values=[""])
    for name, kind, *levels in map(str.split, filter(None, types.split(";"))):
        if kind == "date":
            table[name] = pd.to_datetime(table[name]).dt.date
        elif kind == "vector":
            table[name] = table[name].map(lambda cell: [*map(float, cell.split())], "ignore")
        else:
            table[name] = pd.Categorical(table[name], levels, kind == "ordered")
    return table.set_axis(table.index + 1)


def outcome(case):
    training = read_training(
        case.get("Formula", "y ~ ."),
        read_csv(case["Table"], case.get("Types", "")),
        unlabeled=read_csv(case["Unlabeled"]) if "Unlabeled" in case else None,
        na_action=case.get("Blanks", "omit"),
    )
    x = training.design.encode(read_csv(case["New"])).x if "New" in case else training.rows.x
    names = training.response.level_names
    return {
        "Matrix": pd.DataFrame(x, columns=training.design.columns),
        "Classes": " ".join(names),
        "Labels": " ".join("." if np.isnan(code) else names[int(code)] for code in training.rows.y),
        "Note": training.response.note,
    }


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["Case"])
def test_a_table_gives_its_matrix_or_its_message(case):
    assert ("Differs" in case) == any(field.startswith("R-") for field in case)
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        try:
            found = outcome(case)
        except ValueError as error:
            found = {"Error": str(error)}
    found["Warning"] = " ".join(str(warning.message) for warning in caught)
    for field in "Error", "Warning", "Note":
        assert re.search(case.get(field, "^$"), found.get(field) or "", re.DOTALL), found
    for field in case.keys() & {"Classes", "Labels"}:
        assert found[field] == case[field]
    if "Matrix" in case:
        expected = read_csv(case["Matrix"])
        assert list(found["Matrix"]) == list(expected)
        np.testing.assert_allclose(found["Matrix"], expected, atol=1e-8)
