"""The job's own JSON and array files: written whole or not at all, and checked when read."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from zipfile import ZIP_STORED

import numpy as np
from numpy.lib.npyio import NpzFile

from ..._base.atomic import replacing


class DamagedFile(ValueError):
    """One of the job's own files is not as it was written."""


def write_json(path: Path, fields: dict[str, Any]) -> None:
    with replacing(path) as file:
        file.write(json.dumps(fields).encode() + b"\n")


def read_json(path: Path) -> Any:
    check_written(path.is_file())
    return json.loads(path.read_bytes())


def write_arrays(path: Path, texts: list[Any], **arrays: Any) -> None:
    """An .npz file. The texts go as JSON, since NumPy would pad each to the longest."""
    with replacing(path) as file:
        np.savez(file, texts=np.frombuffer(json.dumps(texts).encode(), np.uint8), **arrays)


@contextmanager
def reading_arrays(path: Path, removable: Path) -> Iterator[tuple[Any, Any]]:
    """The texts and the arrays of `write_arrays`. Any error in the block counts as damage."""
    with damage_to(path, removable):
        check_written(path.is_file())
        with path.open("rb") as file, NpzFile(file) as arrays:
            # Nothing is compressed, so nothing is larger than the file.
            assert arrays.zip is not None
            check_written(all(part.compress_type == ZIP_STORED for part in arrays.zip.infolist()))
            yield json.loads(arrays["texts"].tobytes()), arrays


def check_written(holds: object) -> None:
    if not holds:
        raise ValueError("it is not as it was written")


def check_types(fields: Mapping[str, Any], types: Mapping[str, type]) -> None:
    check_written(all(type(fields[name]) is expected for name, expected in types.items()))


def check_texts(texts: Any) -> None:
    check_written(type(texts) is list and set(map(type, texts)) <= {str})


@contextmanager
def damage_to(path: Path, removable: Path) -> Iterator[None]:
    """`removable` is the least that must go for the job to go on without the file."""
    try:
        yield
    except Exception as error:  # json, zipfile and NumPy raise a dozen kinds on a damaged file
        raise DamagedFile(
            f"The job's file {str(path)!r} is not all there yet, or is damaged ({error!s:.100}). "
            "If the folder is being synced or copied, wait until that is done. Else restore the "
            f"file from a copy. If there is none, put all sheets back in the folder and remove "
            f"only {str(removable)!r}: the sheets keep their answers."
        ) from None
