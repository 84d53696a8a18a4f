"""Everything in the sheets that a person must correct, told in one error."""

import datetime
from typing import Any

from ..._base.messages import count, quoted
from ..._tables.response.spelling import text_of
from .reading import UNCALCULATED

_MOST_FAULTS = 200  # that an error lists
_NOT_UTF8 = "\ufffd"


class SheetFaults(ValueError):
    """The error that lists them."""


class FaultList(list[str]):
    def add(self, fault: str) -> None:
        self.append(fault)
        if len(self) > _MOST_FAULTS:
            self.refuse()

    def refuse(self) -> None:
        if shown := self[:_MOST_FAULTS]:
            number = f"{'over ' * (len(self) > len(shown))}{count(len(shown), 'fault')}"
            lines = "".join(f"\n- {fault}." for fault in shown)
            raise SheetFaults(
                f"The sheets have {number}. Correct and save them, then go on:{lines}"
            )


def how_spoiled(cell: Any) -> str | None:
    """Why a cell no longer holds what was typed, in words that follow its address."""
    if cell is UNCALCULATED:
        return (
            "the file has a formula but not its value; open it in a spreadsheet program, and save "
            "it again"
        )
    if isinstance(cell, datetime.date | datetime.time | datetime.timedelta):
        return (
            f"what was typed has become the date or time {cell}; format the cell as text, and "
            "type it again"
        )
    if _NOT_UTF8 in (text := text_of(cell)):
        return f"{quoted(text)} is not in UTF-8; save the sheet as .xlsx or CSV UTF-8"
    return None
