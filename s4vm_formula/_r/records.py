"""Saved records as R's lists, and back, by the tables of `_model/files/schema.py`.

A record is a named list whose names have dots for underscores. Every number is a double in R, and
positions still count from 0. What comes back gets its type again, and the checks that a file gets.
"""

from typing import Any, TypeAlias

import numpy as np
from scipy import sparse

from .._base.arrays import Matrix
from .._model.files import schema
from .._model.files.schema import Kind, Known, Saved, Table

RList: TypeAlias = dict[str, Any]


def table_to_r(table: Table, values: dict[str, Any]) -> RList:
    return {dotted(key): to_r(kind, values[key]) for key, kind in table.items()}


def table_from_r(table: Table, sent: RList, known: Known) -> dict[str, Any]:
    return schema.read_table(table, _table_as_saved(table, sent), known)


def to_r(kind: Kind, value: Any) -> Any:
    """The `value` in the types that `wire.encode` takes."""
    match kind:
        case schema.Scalar() | schema.Array() | schema.Positions() | schema.Texts():
            return kind.write(value)
        case schema.Bytes():
            return value
        case schema.DenseOrSparse():
            return describe_matrix(value)
        case schema.Maybe():
            return None if value is None else to_r(kind.kind, value)
        case schema.Several():  # the wire has only named lists
            return {str(place): to_r(kind.kind, item) for place, item in enumerate(value)}
        case schema.ByName():
            return {name: to_r(kind.kind, item) for name, item in value.items()}
        case schema.Record():
            return table_to_r(kind.table, kind.values_of(value))
        case schema.OneOf():
            name = kind.name_of(value)
            return {"class": name, **to_r(kind.records[name], value)}
        case schema.Converted():
            return to_r(kind.kind, kind.to_saved(value))
    raise NotImplementedError(f"{type(kind).__name__} has no form in R.")


def from_r(kind: Kind, sent: Any, known: Known | None = None) -> Any:
    """The value that `to_r` described, from what `wire.decode` gives."""
    return kind.read(_as_saved(kind, sent), dict(known or {}))


def _as_saved(kind: Kind, sent: Any) -> Any:
    match kind:
        case schema.Scalar():
            (value,) = sent
            return kind.type(value)
        case schema.Array():
            return sent.astype(kind.dtype, copy=False)
        case schema.Positions():
            return sent.astype(np.intp)
        case schema.Texts():
            return sent
        case schema.Bytes():
            return kind.write(sent)
        case schema.DenseOrSparse():
            return kind.write(read_matrix(sent))
        case schema.Maybe():
            return None if sent is None else _as_saved(kind.kind, sent)
        case schema.Several():
            return [_as_saved(kind.kind, item) for item in sent.values()]
        case schema.ByName():
            return [(name, _as_saved(kind.kind, item)) for name, item in sent.items()]
        case schema.Record():
            return _table_as_saved(kind.table, sent)
        case schema.OneOf():
            (name,) = sent["class"]
            return {"class": name, **_as_saved(kind.records[name], sent)}
        case schema.Converted():
            return _as_saved(kind.kind, sent)
    raise NotImplementedError(f"{type(kind).__name__} has no form in R.")


def _table_as_saved(table: Table, sent: RList) -> Saved:
    """R drops an entry that is set to NULL, so an absent one is None."""
    return {key: _as_saved(kind, sent.get(dotted(key))) for key, kind in table.items()}


def dotted(name: str) -> str:
    return name.replace("_", ".")


def describe_matrix(x: Matrix) -> Any:
    """A sparse matrix is a list of its cells, with rows and columns counted from 0."""
    if not sparse.issparse(x):
        return x
    cells = x.tocoo()
    return {"i": cells.row, "j": cells.col, "x": cells.data, "dim": np.array(x.shape)}


def read_matrix(sent: Any) -> Matrix:
    if not isinstance(sent, dict):
        return sent
    rows, columns, shape = (sent[name].astype(np.int32) for name in ("i", "j", "dim"))
    return sparse.csr_array((sent["x"], (rows, columns)), shape=tuple(shape.tolist()))
