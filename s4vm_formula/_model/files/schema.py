"""Tables of saved keys: each key has a `Kind`, which gives its type and its shape.

One table writes a value, reads it back with checks against a damaged file, and takes it to R and
back (`_r/records.py`). A class is saved by a `Record` of its attributes:

    PROJECTION = Record(
        Projection,
        words=Texts("words"),
        axes=Array("words", "axes", dtype=np.float16),
        center=Maybe(Array("axes")),
    )

A length in a shape is a number, None for any, or a name. A name that the reader was not given is
set by the first key that uses it, and holds for the rest of that record and the records inside it.
So above, `axes` must have a row for each word. Other relations go in `Record.checked_by`.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from copy import copy
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import DTypeLike
from scipy import sparse

from .checks import expect, one

Length: TypeAlias = int | str | None
Known: TypeAlias = dict[str, Any]  # named lengths, and the values that `Record.given` asks for
Saved: TypeAlias = dict[str, Any]  # of JSON's types and NumPy arrays
Table: TypeAlias = Mapping[str, "Kind"]


class Kind(ABC):
    def write(self, value: Any) -> Any:
        return value

    @abstractmethod
    def read(self, saved: Any, known: Known) -> Any:
        """The value, or an exception if `saved` is not of this kind. It may add to `known`."""


def write_table(table: Table, values: Mapping[str, Any]) -> Saved:
    return {key: kind.write(values[key]) for key, kind in table.items()}


def read_table(table: Table, saved: Saved, known: Known) -> dict[str, Any]:
    """Read the keys in the table's order. The lengths that they set do not reach the caller."""
    known = dict(known)
    return {key: kind.read(saved[key], known) for key, kind in table.items()}


@dataclass(frozen=True)
class Scalar(Kind):
    """One bool, int, float or str; if there are `choices`, one of those."""

    type: type
    choices: tuple[Any, ...] = ()

    def read(self, saved: Any, known: Known) -> Any:
        value: Any = one(self.type, saved)
        expect(not self.choices or value in self.choices, f"one of {self.choices}")
        return value


class Array(Kind):
    """An array of floats or of bools, which is read as `dtype`."""

    def __init__(self, *shape: Length, dtype: DTypeLike = np.float64, finite: bool = True) -> None:
        self.shape, self.dtype, self.finite = shape, np.dtype(dtype), finite

    def read(self, saved: Any, known: Known) -> Any:
        expect(one(np.ndarray, saved).dtype.kind == self.dtype.kind, f"an array of {self.dtype}")
        _match_shape(self.shape, saved.shape, known)
        if self.dtype == bool:
            return saved != 0  # a damaged byte may be neither 0 nor 1
        with np.errstate(over="ignore"):
            array = saved.astype(self.dtype, copy=False)
        expect(not self.finite or np.isfinite(array).all(), "finite numbers")
        return array


class Positions(Kind):
    """An array of whole numbers from 0 to under `below`: rows, class codes or counts."""

    def __init__(self, *shape: Length, below: int | str = 2**62) -> None:
        self.shape, self.below = shape, below

    def read(self, saved: Any, known: Known) -> Any:
        expect(one(np.ndarray, saved).dtype.kind == "i", "an array of whole numbers")
        _match_shape(self.shape, saved.shape, known)
        below = known[self.below] if isinstance(self.below, str) else self.below
        expect(((saved >= 0) & (saved < below)).all(), f"whole numbers below {below}")
        return saved


@dataclass(frozen=True)
class DenseOrSparse(Kind):
    """A finite matrix, as a NumPy array or a `csr_array`."""

    n_rows: Length
    n_columns: Length
    dtype: DTypeLike = np.float64

    def write(self, value: Any) -> Any:
        if not sparse.issparse(value):
            return value
        parts = {name: getattr(value, name) for name in ("data", "indices", "indptr")}
        return {"n_columns": value.shape[1], **parts}

    def read(self, saved: Any, known: Known) -> Any:
        if not isinstance(saved, dict):
            return Array(self.n_rows, self.n_columns, dtype=self.dtype).read(saved, known)
        n_columns = one(int, saved["n_columns"])
        data = Array(None, dtype=self.dtype).read(saved["data"], known)
        indices = Positions(len(data), below=n_columns).read(saved["indices"], known)
        indptr = Positions(None, below=len(data) + 1).read(saved["indptr"], known)
        expect((np.diff(indptr) >= 0).all(), "rows in order")
        shape = len(indptr) - 1, n_columns
        _match_shape((self.n_rows, self.n_columns), shape, known)
        return sparse.csr_array((data, indices, indptr), shape=shape)


@dataclass(frozen=True)
class Texts(Kind):
    """A tuple of distinct texts, such as a vocabulary."""

    length: Length = None

    def write(self, value: Any) -> Any:
        return list(value)

    def read(self, saved: Any, known: Known) -> Any:
        texts = tuple(one(str, text) for text in one(list, saved))
        expect(len(set(texts)) == len(texts), "distinct texts")
        _match_shape((self.length,), (len(texts),), known)
        return texts


class Bytes(Kind):
    """Very many small numbers, which R too holds in a byte each."""

    def write(self, value: Any) -> Any:
        return np.frombuffer(value, np.uint8)

    def read(self, saved: Any, known: Known) -> Any:
        expect(one(np.ndarray, saved).dtype == np.uint8, "an array of bytes")
        return saved.tobytes()


@dataclass(frozen=True)
class Maybe(Kind):
    """A value of `kind`, or None."""

    kind: Kind

    def write(self, value: Any) -> Any:
        return None if value is None else self.kind.write(value)

    def read(self, saved: Any, known: Known) -> Any:
        return None if saved is None else self.kind.read(saved, known)


@dataclass(frozen=True)
class Several(Kind):
    """A tuple of values of one `kind`."""

    kind: Kind
    length: Length = None

    def write(self, value: Any) -> Any:
        return [self.kind.write(item) for item in value]

    def read(self, saved: Any, known: Known) -> Any:
        _match_shape((self.length,), (len(one(list, saved)),), known)
        return tuple(self.kind.read(item, known) for item in saved)


@dataclass(frozen=True)
class ByName(Kind):
    """A dict from texts to values of one `kind`. It is saved as pairs, so names are never keys."""

    kind: Kind

    def write(self, value: Any) -> Any:
        return [(name, self.kind.write(item)) for name, item in value.items()]

    def read(self, saved: Any, known: Known) -> Any:
        return {one(str, name): self.kind.read(item, known) for name, item in one(list, saved)}


class Record(Kind):
    """An instance of `cls`, whose arguments and attributes are the keys of the table."""

    def __init__(self, cls: type, /, **table: Kind) -> None:
        self.cls, self.table = cls, table
        self._attributes = {key: key for key in table}
        self._given: tuple[str, ...] = ()
        self._check: Callable[[Any], None] | None = None

    def renaming(self, **attributes: str) -> "Record":
        """With `key="attribute"` where the two differ. A released key never changes; code may."""
        record = copy(self)
        record._attributes = self._attributes | attributes
        return record

    def given(self, *attributes: str) -> "Record":
        """With attributes that are saved elsewhere, and that the reader is given in `known`."""
        record = copy(self)
        record._given = attributes
        return record

    def checked_by(self, check: Callable[[Any], None]) -> "Record":
        """With a function that `expect`s of a read instance what types and shapes cannot say."""
        record = copy(self)
        record._check = check
        return record

    def values_of(self, instance: Any) -> dict[str, Any]:
        return {key: getattr(instance, name) for key, name in self._attributes.items()}

    def write(self, value: Any) -> Any:
        return write_table(self.table, self.values_of(value))

    def read(self, saved: Any, known: Known) -> Any:
        values = read_table(self.table, one(dict, saved), known)
        arguments = {name: values[key] for key, name in self._attributes.items()}
        instance = self.cls(**arguments, **{name: known[name] for name in self._given})
        if self._check:
            self._check(instance)
        return instance


class OneOf(Kind):
    """An instance of one of several classes. The key "class" has the name of its record here."""

    def __init__(self, **records: Record) -> None:
        self.records = records

    def name_of(self, instance: Any) -> str:
        return {record.cls: name for name, record in self.records.items()}[type(instance)]

    def write(self, value: Any) -> Any:
        name = self.name_of(value)
        return {"class": name, **self.records[name].write(value)}

    def read(self, saved: Any, known: Known) -> Any:
        return self.records[one(str, saved["class"])].read(saved, known)


@dataclass(frozen=True)
class Converted(Kind):
    """A value that is saved as another `kind`, such as an expression as its text."""

    kind: Kind
    to_saved: Callable[[Any], Any]
    from_saved: Callable[[Any], Any]

    def write(self, value: Any) -> Any:
        return self.kind.write(self.to_saved(value))

    def read(self, saved: Any, known: Known) -> Any:
        return self.from_saved(self.kind.read(saved, known))


def _match_shape(shape: tuple[Length, ...], found: tuple[int, ...], known: Known) -> None:
    expect(len(shape) == len(found), f"the shape {shape}")
    for length, actual in zip(shape, found, strict=True):
        wanted = known.setdefault(length, actual) if isinstance(length, str) else length
        expect(wanted in (None, actual), f"the shape {shape}")
