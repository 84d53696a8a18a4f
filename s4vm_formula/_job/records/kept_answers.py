"""The answers that steps have read, kept so that they outlast their sheets.

A step that finds news adds one file with it, and changes none. So earlier answers stay on record,
and neither two processes nor a sync client can overwrite what another has kept.
"""

import re
import uuid
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple, TypeAlias

from ..._base.messages import warn
from ..._base.warning_classes import SheetWarning
from .storage import check_texts, check_types, damage_to, read_json, write_json

_FILE = re.compile(r"([0-9]{1,9})-[0-9a-f]{32}\.json")

Question: TypeAlias = tuple[str, str]  # a sheet that we wrote, or "" for none, and a row's ID


class KeptAnswer(NamedTuple):
    sheet: str
    id: str
    label: str  # a class, or "" for a row that was marked as skipped
    cells: dict[str, str]  # the cell that gave it, by file; empty once it is withdrawn


def read_kept(folder: Path) -> dict[Question, KeptAnswer]:
    """The last word on each question."""
    kept = {}
    for _, path in _files(folder):
        with damage_to(path, path):
            for fields in read_json(path)["answers"]:
                check_types(fields, {"sheet": str, "id": str, "label": str, "cells": dict})
                check_texts(list(fields["cells"].values()))
                answer = KeptAnswer(**fields)
                kept[answer.sheet, answer.id] = answer
    return {question: answer for question, answer in kept.items() if answer.cells}


def keep(folder: Path, news: Iterable[KeptAnswer]) -> None:
    if not (answers := [answer._asdict() for answer in news]):
        return
    number = max((number for number, _ in _files(folder)), default=0) + 1
    try:
        folder.mkdir(exist_ok=True)
        write_json(folder / f"{number}-{uuid.uuid4().hex}.json", {"answers": answers})
    except OSError as error:  # the job can still be looked at
        warn(
            f"The new answers cannot be kept ({error}), so leave their sheets in the folder.",
            SheetWarning,
        )


def _files(folder: Path) -> list[tuple[int, Path]]:
    numbered = ((_FILE.fullmatch(path.name), path) for path in folder.glob("*.json"))
    return sorted((int(number[1]), path) for number, path in numbered if number)
