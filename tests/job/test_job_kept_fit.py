"""A step that changes no label takes the last fit's labels from the folder."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from job_cases import ANSWERED, FORMULA, another_class, fill, ids_of, open_job, with_labels

from s4vm_formula._job import labeling

DATA = with_labels().assign(
    channel=lambda data: data["channel"].astype("category"),
    words="about " + ANSWERED["topic"],
    trust=1.0,
)
ARGUMENTS = {"formula": f"{FORMULA} + text(words)", "weights": "trust"}


@pytest.fixture
def fits(monkeypatch):
    made, fit = [], labeling.fitted_model
    monkeypatch.setattr(labeling, "fitted_model", lambda *given: made.append(1) or fit(*given))
    return made


@pytest.mark.parametrize("convert", [pd.DataFrame, pl.from_pandas])
def test_a_new_job_object_gives_the_same_table_and_audit_with_no_fit(tmp_path, fits, convert):
    def job(folder="job", data=DATA):
        return open_job(tmp_path / folder, convert(data.copy()), **ARGUMENTS)

    expected = job().table()
    assert job().table().equals(expected)
    assert list(job(data=DATA.assign(body="unused")).table()["topic"]) == list(expected["topic"])
    drawn = ids_of(job().ask_audit(20))
    assert len(fits) == 1
    assert drawn == ids_of(job("fresh").ask_audit(20))


def with_cell(name, value):
    data = DATA.copy()
    data.loc[5, name] = value
    return {"data": data}


CHANGES = {
    "the last digit": with_cell("size", np.nextafter(DATA["size"][5], 9)),
    "a space": with_cell("words", DATA["words"][5] + " "),
    "a weight": with_cell("trust", 2.0),
    "a label": with_cell("topic", another_class("00005")),
    "an ID": with_cell("ticket", "5"),
    "the levels": {"data": DATA.assign(channel=DATA["channel"].cat.as_ordered())},
    "an argument": {"cost": 3},
    "the formula": {"formula": "topic ~ size + text(words)"},
    "the classes": {"classes": ["other", "bug", "billing"]},
}


@pytest.mark.parametrize("change", [*CHANGES, "an answer", "damage"])
def test_any_change_fits_again(tmp_path, fits, change):
    (job := open_job(tmp_path, DATA, **ARGUMENTS)).table()
    if change == "an answer":
        fill(job.ask(1))
    elif change == "damage":
        (tmp_path / "records" / "last-fit.npz").write_bytes(b"half")
    open_job(tmp_path, **{"data": DATA} | ARGUMENTS | CHANGES.get(change, {})).table()
    assert len(fits) == 2


@pytest.mark.parametrize(
    "arguments",
    [{"weights": DATA["trust"]}, {"text_model": lambda texts: np.ones((len(texts), 2))}],
)
def test_nothing_is_kept_beside_an_argument_that_is_an_object(tmp_path, arguments):
    open_job(tmp_path, DATA, **ARGUMENTS | arguments).table()
    assert not (tmp_path / "records" / "last-fit.npz").exists()


def test_a_fit_that_warns_does_so_on_every_day(tmp_path):
    data = DATA[["ticket", "topic", "size", "age"]].assign(number=DATA.index)
    for _ in range(2):
        with pytest.warns(UserWarning, match="Left out 'number'"):
            open_job(tmp_path, data, "topic ~ .").table()
