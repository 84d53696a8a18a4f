"""The container of a saved model: a zip of one JSON document and the arrays that it refers to.

In the document an array is {"$array": member, "dtype": "<f8", "shape": [...]}, and the member
holds its bytes in row order. Nothing is compressed, so reading needs no more memory than the
file's size. Later formats must keep to that and to the key "version", so that earlier releases
can tell that they are newer.
"""

import io
import json
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from ..._base.atomic import FilePath, replacing
from .migrations import VERSION, migrated

FORMAT = "s4vm model"
_DOCUMENT = "s4vm.json"
_DTYPES = ("|b1", "|i1", "<i2", "<i4", "<i8", "|u1", "<u2", "<u4", "<u8", "<f2", "<f4", "<f8")


def write_archive(content: dict[str, Any], path: FilePath) -> None:
    with replacing(path) as file, zipfile.ZipFile(file, "w") as archive:

        def store(value: Any) -> Any:
            if isinstance(value, np.generic):
                return value.item()
            array = np.ascontiguousarray(value, value.dtype.newbyteorder("<"))
            name = f"arrays/{len(archive.filelist)}"
            archive.writestr(zipfile.ZipInfo(name), array.ravel().view(np.uint8).data)
            return {"$array": name, "dtype": array.dtype.str, "shape": array.shape}

        document = json.dumps({"format": FORMAT, "version": VERSION, **content}, default=store)
        archive.writestr(zipfile.ZipInfo(_DOCUMENT), document)


def read_archive(path: FilePath) -> dict[str, Any]:
    with Path(path).expanduser().open("rb") as file:
        if file.read(4) != b"PK\x03\x04":
            raise _foreign(path)
        with blaming_the_file(path):
            members = _read_members(file)
    if _DOCUMENT not in members:
        raise _foreign(path)
    with blaming_the_file(path):
        version = int(json.loads(members[_DOCUMENT])["version"])
    if version > VERSION:
        raise ValueError(
            f"{str(path)!r} is in the newer format {version}: upgrade s4vm_formula to open it."
        )
    with blaming_the_file(path):
        return migrated(json.loads(members[_DOCUMENT], object_hook=lambda o: _resolve(o, members)))


@contextmanager
def blaming_the_file(path: FilePath) -> Iterator[None]:
    """Damage can surface as almost any exception, from zipfile, json, NumPy or pandas."""
    try:
        yield
    except Exception as error:
        raise ValueError(
            f"{str(path)!r} is damaged: restore it, or save the model again."
        ) from error


def _foreign(path: FilePath) -> ValueError:
    return ValueError(f"{str(path)!r} is not a model written by `save`.")


def _read_members(file: io.BufferedReader) -> dict[str, bytes]:
    size = file.seek(0, io.SEEK_END)
    with zipfile.ZipFile(file) as archive:
        if _DOCUMENT not in archive.namelist():
            return {}
        members = archive.infolist()
        if sum(max(member.file_size, member.compress_size) for member in members) > size:
            raise ValueError("The members claim to be larger than the file.")
        if any(member.compress_type != zipfile.ZIP_STORED for member in members):
            raise ValueError("The members must not be compressed.")
        return {member.filename: archive.read(member) for member in members}


def _resolve(entry: dict[str, Any], members: dict[str, bytes]) -> Any:
    if entry.keys() != {"$array", "dtype", "shape"}:
        return entry
    if entry["dtype"] not in _DTYPES:
        raise ValueError(f"An array must not have the type {entry['dtype']!r}.")
    # Each member is taken once, so that references cannot multiply it.
    array = np.frombuffer(members.pop(entry["$array"]), entry["dtype"])
    return array.reshape(entry["shape"]).astype(array.dtype.newbyteorder("="))
