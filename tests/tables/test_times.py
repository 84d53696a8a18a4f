"""Dates, times and durations are R's numbers, however they are stored."""

import datetime as dt

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from s4vm_formula import load, s4vm
from s4vm_formula._tables.training import read_training

DAYS = [18262, 18444, -1]  # 1 January and 1 July 2020, and the last day of 1969
SECONDS = [day * 86400 for day in DAYS]
TIMES = pd.Series(pd.to_datetime(["2020-01-01", "2020-07-01", "1969-12-31", None]))
ZONED = TIMES.dt.tz_localize("UTC").dt.tz_convert("America/New_York")
SPANS = pd.Series(pd.to_timedelta([1.5, 60, -3, None], unit="s"))
Y = ["p", "q", "p", None]


def frame(cells):
    return pd.DataFrame({"y": Y, "t": cells, "id": range(4)})


@pytest.mark.parametrize(
    "convert", [pd.DataFrame, pl.from_pandas, pa.table, lambda df: df.astype(object)]
)
@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (TIMES.dt.as_unit("s"), SECONDS),
        (TIMES.dt.as_unit("ns"), SECONDS),
        (ZONED, SECONDS),
        (TIMES.dt.date, DAYS),
        (SPANS, [1.5, 60, -3]),
        ([dt.time(0, 1), dt.time(1), dt.time(), None], [60, 3600, 0]),
    ],
)
def test_the_numbers_are_those_of_r(cells, expected, convert):
    training = read_training("y ~ t", convert(frame(cells)), na_action="omit")
    assert training.rows.x[:, 0].tolist() == expected
    assert training.unlabeled_complete.tolist() == [False]


@pytest.mark.parametrize(
    ("fitted", "same", "refused"),
    [
        (TIMES, [TIMES.dt.date, TIMES.dt.as_unit("ms")], [ZONED, SPANS, 1.0, "2020-01-01"]),
        (TIMES.dt.date, [TIMES, TIMES.dt.to_period("D")], [ZONED, 18262]),
        (ZONED, [ZONED.dt.tz_convert("Asia/Tokyo")], [TIMES, TIMES.dt.date]),
        (SPANS, [SPANS.dt.as_unit("ms")], [TIMES, 1.5]),
        ([1, 2, 3, None], [], [TIMES, SPANS]),
    ],
)
def test_new_data_gives_the_same_result_or_an_error(fitted, same, refused, tmp_path):
    model = s4vm("y ~ t", frame(fitted))
    model.save(tmp_path / "m")
    expected, opened = model.decision_function(frame(fitted)), load(tmp_path / "m")
    rows = read_training("y ~ t", frame(fitted), unlabeled=frame(fitted)).rows.x
    for cells in same:
        pd.testing.assert_frame_equal(opened.decision_function(frame(cells)), expected)
        assert (read_training("y ~ t", frame(fitted), unlabeled=frame(cells)).rows.x == rows).all()
    for cells in refused:
        with pytest.raises(ValueError, match=r"'t' must hold .* in the training data"):
            opened.predict(frame(cells))
        with pytest.raises(ValueError, match=r"'t' must hold .* in the training data"):
            read_training("y ~ t", frame(fitted), unlabeled=frame(cells))


def test_days_and_seconds_are_never_mixed():
    table = frame(TIMES).assign(day=TIMES.dt.date, later=TIMES + SPANS)
    np.testing.assert_array_equal(
        read_training("y ~ I(later - t)", table).rows.x[:3, 0], [1.5, 60, -3]
    )
    with pytest.raises(ValueError, match="mixes dates and times"):
        read_training("y ~ I(t - day)", table)
    with pytest.raises(ValueError, match="mixes times and zoned times"):
        read_training("y ~ t", frame([*TIMES[:2], *ZONED[2:]]))
