"""Columns that would mislead a fit: dates, running numbers, units, prose, and later edits."""

from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest

from s4vm_formula import S4VMClassifier, first_labels, load, s4vm
from s4vm_formula._tables.design import numeric

TICKETS = pd.read_csv(Path(__file__).parents[2] / "examples/tickets.csv")[:150]
RANDOM = np.random.default_rng(0)
CLASSES = RANDOM.integers(2, size=400)
ORDERS = pd.DataFrame({"y": np.array(["p", "q"])[CLASSES], "a": RANDOM.normal(3 * CLASSES)})
RUNNING = {
    "day": pd.date_range("2026-01-01", periods=400, freq="2h").date,
    "time": pd.date_range("2026-01-01", periods=400, freq="2h", tz="UTC"),
    "customer": 70_000 + np.arange(400),
    "shuffled": np.r_[RANDOM.permutation(200), 200 + RANDOM.permutation(200)],
    "order_id": np.cumsum(RANDOM.integers(1, 1000, 400)),
}


def first_month(table):
    return table[:200].assign(y=table["y"].where(table.index % 7 == 0))


@pytest.fixture(scope="module")
def without_it():
    return s4vm("y ~ a", first_month(ORDERS)).predict(ORDERS[200:]).tolist()


@pytest.mark.parametrize("name", RUNNING)
def test_a_date_or_a_running_number_does_not_spoil_later_rows(name, without_it):
    table = ORDERS.assign(**{name: RUNNING[name]})
    few = first_month(table)
    for arguments in ("y ~ .", few), (few[["a", name]], few["y"]), ("y ~ .^2", pl.from_pandas(few)):
        with pytest.warns(UserWarning, match=f"Left out '{name}'"):
            assert s4vm(*arguments).predict(table[200:]).tolist() == without_it


def test_first_labels_leaves_it_out_too():
    with pytest.warns(UserWarning, match="Left out 'customer'"):
        found = first_labels("y ~ .", ORDERS.assign(customer=RUNNING["customer"]))
    assert found.equals(first_labels("y ~ .", ORDERS))


def test_it_stays_if_the_formula_names_it_or_the_fit_is_that_of_e1071():
    table = ORDERS.assign(customer=RUNNING["customer"])
    assert list(s4vm("y ~ . + customer", first_month(table)).SV) == ["a", "customer"]
    assert list(s4vm("y ~ .", table).SV) == ["a", "customer"]


def test_amounts_that_never_repeat_are_no_running_numbers():
    table = ORDERS.assign(price=RANDOM.choice(1_000_000, 400, replace=False))
    assert list(s4vm("y ~ .", first_month(table.sort_values("price", ignore_index=True))).SV) == [
        "a",
        "price",
    ]


def test_numbers_with_units_are_refused_however_often_they_repeat():
    table = ORDERS.assign(a=[f"{180 + round(a)} mm" for a in ORDERS["a"]])
    with pytest.raises(ValueError, match=r"'a' looks like numbers with units.*to_numeric"):
        s4vm("y ~ .", first_month(table))


def test_a_named_column_of_prose_is_read_by_its_words():
    few = TICKETS.assign(topic=TICKETS["topic"].where(TICKETS.index < 30))
    found, expected = (s4vm(f"topic ~ {term} + channel", few) for term in ("body", "text(body)"))
    assert found.decision_function(TICKETS).equals(expected.decision_function(TICKETS))


@pytest.fixture
def rows():
    return RANDOM.normal(3 * (np.arange(3000) % 2)[:, None], size=(3000, 2))


def test_the_estimator_keeps_the_rows_that_it_was_fitted_to(rows, tmp_path):
    x = rows[:100]
    model = S4VMClassifier().fit(x, np.r_[[0, 1] * 5, [-1] * 90]).model_
    expected = model.importance().table
    x[:] = 0
    model.save(tmp_path / "m")
    assert load(tmp_path / "m").importance().table.equals(expected)


def test_one_edited_cell_of_a_table_that_is_used_in_place_is_an_error(rows, monkeypatch, tmp_path):
    monkeypatch.setattr(numeric, "MOST_CELLS_COPIED", rows.size - 1)
    fitted = S4VMClassifier(search_rows=50).fit(rows, np.r_[[0, 1] * 5, [-1] * 2990])
    fitted.model_.save(tmp_path / "m")
    rows[1000, 1] += 1e-9
    with pytest.raises(ValueError, match="edited after the fit"):
        fitted.model_.save(tmp_path / "m")
    assert fitted.predict(rows[:4]).tolist() == [0, 1, 0, 1]
