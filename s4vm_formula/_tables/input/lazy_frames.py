"""Frames that are only a query until they are collected: polars', DuckDB's and Dask's."""

import re
from typing import Any

import narwhals.stable.v2 as nw
import pandas as pd
from narwhals.dependencies import is_duckdb_relation

from ..._base.messages import warn

# Steps of a query plan, as polars and DuckDB print them.
_STEP_THAT_ORDERS = re.compile(
    r"(?P<sort>SORT BY|ORDER[_ ]BY|Order By|TOP_N|Top N)"
    r"|(?:\bAGGREGATE\b|\bUNIQUE\b|JOIN\b|Join\b|GROUP_BY|Group By)(?!\[maintain_order: true)"
)
_QUOTED = re.compile(r'"[^"\n]*"')
_UNORDERED = (
    "A lazy frame comes from a query that groups, joins or drops duplicates, so its rows may come "
    "in another order each time it is run."
)
_FIX = "collect it once and pass the result, or end the query with a sort."


def collected(rows: Any) -> Any:
    """The rows of a lazy frame, in its library's eager form. Anything else stays as it is."""
    if hasattr(rows, "__dask_graph__"):  # narwhals would need a further package for Dask
        return rows.compute()
    if isinstance(rows, pd.DataFrame) or nw.dependencies.is_pyarrow_table(rows):
        return rows  # these may have repeated names, which narwhals refuses
    frame = nw.from_native(rows, pass_through=True)
    if not isinstance(frame, nw.LazyFrame):
        return rows
    _warn_if_unordered(frame.to_native())
    return frame.collect().to_native()


def collected_together(*arguments: Any) -> list[Any]:
    """The arguments with each lazy frame collected, and all of polars' in one run.

    A step that they share, such as a `group_by`, then runs once and gives all of them one order.
    """
    is_query = nw.dependencies.is_polars_lazyframe
    frames = []
    by_row = [given for given in arguments if not isinstance(given, str | None)]
    if (
        len(by_row) > 1
        and not all(map(is_query, by_row))
        and not all(map(_has_fixed_order, by_row))
    ):
        raise ValueError(
            f"{_UNORDERED} Values that are given apart would meet the wrong rows; {_FIX}"
        )
    if queries := list(filter(is_query, arguments)):
        _warn_if_unordered(*queries)
        frames = nw.dependencies.get_polars().collect_all(queries)
    return [frames.pop(0) if is_query(given) else collected(given) for given in arguments]


def _warn_if_unordered(*queries: Any) -> None:
    if not all(map(_has_fixed_order, queries)):
        warn(f"{_UNORDERED} Results count rows in an order that you have not seen; {_FIX}")


def _has_fixed_order(query: Any) -> bool:
    """A plan lists its last step first, so the first step that bears on the order decides it."""
    if nw.dependencies.is_polars_lazyframe(query):
        plan = query.explain(optimized=False)
    elif is_duckdb_relation(query):
        plan = query.explain()
    else:
        return True  # its plan cannot be read
    step = _STEP_THAT_ORDERS.search(_QUOTED.sub("", plan))
    return step is None or step["sort"] is not None
