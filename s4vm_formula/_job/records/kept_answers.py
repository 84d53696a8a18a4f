"""The answers that steps have read, kept so that they outlast their sheets."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

from ..._base.messages import warn
from ..._base.warning_classes import SheetWarning
from .journal import add_to_journal, read_journal
from .storage import check_texts, check_types

Question: TypeAlias = tuple[str, str]  # a sheet that we wrote, or "" for none, and a row's ID


class Answer(NamedTuple):
    """One reply to a question. People who disagree give it several."""

    sheet: str
    id: str
    label: str  # a class by the name that was typed, or "" for a row that was marked as skipped


Sources: TypeAlias = dict[str, str]  # the cell that gives an answer, by file


def read_kept(folder: Path) -> dict[Answer, Sources]:
    """Those that have not been withdrawn."""
    kept: dict[Answer, Sources] = {}
    for news in read_journal(folder, _read_news):
        kept |= news
    return {answer: sources for answer, sources in kept.items() if sources}


def keep(folder: Path, news: Iterable[tuple[Answer, Sources]]) -> None:
    """An answer with no sources is withdrawn."""
    if not (answers := [answer._asdict() | {"cells": sources} for answer, sources in news]):
        return
    try:
        add_to_journal(folder, {"answers": answers})
    except OSError as error:  # the job can still be looked at
        warn(
            f"The new answers cannot be kept ({error}), so leave their sheets in the folder.",
            SheetWarning,
        )


def _read_news(entry: Any) -> dict[Answer, Sources]:
    news = {}
    for fields in entry["answers"]:
        check_types(fields, {"sheet": str, "id": str, "label": str, "cells": dict})
        check_texts(list(fields["cells"].values()))
        news[Answer(fields["sheet"], fields["id"], fields["label"])] = fields["cells"]
    return news
