"""Dates, times and durations as R's numbers: days for dates, and seconds for the others."""

import datetime as dt
from typing import Any, Literal, TypeAlias

import numpy as np
import pandas as pd

from ..._base.arrays import Floats
from ..._base.messages import quoted

# What a column's numbers stand for, in the words of messages. Times with no zone count as UTC.
# A model from R also takes R's own numbers for them.
Unit: TypeAlias = Literal[
    "numbers",
    "dates",
    "times",
    "zoned times",
    "durations",
    "dates or numbers",
    "times or numbers",
    "durations or numbers",
]

TIME_TYPES = (dt.date, dt.time, dt.timedelta, np.datetime64, np.timedelta64, pd.Period)
SECONDS_IN_A_DAY = 86_400
_EPOCH = dt.date(1970, 1, 1)


def read_time_dtype(cells: "pd.Series[Any]") -> tuple[Floats, Unit]:
    """The seconds in a column of datetime64 or timedelta64."""
    times: Any = cells.array
    # Whole seconds apart from the rest, so that every resolution rounds alike.
    ticks_in_a_second = int(np.timedelta64(1, "s") / np.timedelta64(1, times.unit))
    seconds, ticks = np.divmod(times.asi8, ticks_in_a_second)
    values = np.where(times.isna(), np.nan, seconds + ticks / ticks_in_a_second)
    if cells.dtype.kind == "m":
        return values, "durations"
    return values, "times" if times.tz is None else "zoned times"


def read_time_objects(cells: list[Any], name: str) -> tuple[Floats, Unit]:
    """The days or seconds in cells of `TIME_TYPES`, none of which is missing."""
    units = set(map(_unit, cells))
    if units == {"dates"}:
        return np.array([(cell - _EPOCH).days for cell in cells], dtype=float), "dates"
    if len(units) > 1 and units != {"dates", "times"}:
        raise ValueError(
            f"Column {quoted(name)} mixes {' and '.join(sorted(units))}; give it one kind of value."
        )
    plain = pd.Series(list(map(_plain, cells)), dtype=object)
    if units == {"durations"}:
        return read_time_dtype(pd.to_timedelta(plain))
    return read_time_dtype(pd.to_datetime(plain, utc=units == {"zoned times"}))


def _unit(cell: Any) -> str:
    if isinstance(cell, dt.time | dt.timedelta | np.timedelta64):
        return "durations"
    if isinstance(cell, dt.datetime | np.datetime64 | pd.Period):
        return "zoned times" if getattr(cell, "tzinfo", None) else "times"
    return "dates" if isinstance(cell, dt.date) else f"{type(cell).__name__} values"


def _plain(cell: Any) -> Any:
    """A time of day is the duration since midnight, and a period is its start."""
    if isinstance(cell, dt.time):
        return dt.datetime.combine(dt.date.min, cell, None) - dt.datetime.min
    return cell.start_time if isinstance(cell, pd.Period) else cell


def converted(values: Floats, unit: Unit, wanted: Unit, name: str) -> Floats:
    """Values in `unit` as they are in the `wanted` one. Only dates and times can be converted."""
    taken = wanted.split(" or ")
    if unit in taken or np.isnan(values).all():
        return values
    if {unit, taken[0]} == {"dates", "times"}:
        return values * SECONDS_IN_A_DAY if unit == "dates" else values / SECONDS_IN_A_DAY
    raise unlike_training(name, wanted, unit)


def unlike_training(name: str, wanted: str, found: str) -> ValueError:
    return ValueError(
        f"Column {quoted(name)} must hold {wanted}, as it does in the training data, not {found}."
    )
