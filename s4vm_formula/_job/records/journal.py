"""A folder of numbered JSON files, to which steps add and in which none changes a file.

So all that was said stays on record, and neither two processes nor a sync client can overwrite what
another has added.
"""

import re
import uuid
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

from .storage import damage_to, read_json, write_json

_FILE = re.compile(r"([0-9]{1,9})-[0-9a-f]{32}\.json")

Entry = TypeVar("Entry")


def read_journal(folder: Path, read_entry: Callable[[Any], Entry]) -> list[Entry]:
    """Oldest first. Any error of `read_entry` counts as damage to its file."""
    entries = []
    for _, path in _files(folder):
        with damage_to(path, path):
            entries.append(read_entry(read_json(path)))
    return entries


def add_to_journal(folder: Path, fields: dict[str, Any]) -> None:
    number = max((number for number, _ in _files(folder)), default=0) + 1
    folder.mkdir(exist_ok=True)
    write_json(folder / f"{number}-{uuid.uuid4().hex}.json", fields)


def _files(folder: Path) -> list[tuple[int, Path]]:
    numbered = ((_FILE.fullmatch(path.name), path) for path in folder.glob("*.json"))
    return sorted((int(number[1]), path) for number, path in numbered if number)
