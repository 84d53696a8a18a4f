"""The pieces that errors and warnings about tables are made of."""

import difflib
import inspect
import warnings
from collections.abc import Iterable, Sequence
from pathlib import Path

_PACKAGE = str(Path(__file__).parents[1])


def warn(message: str) -> None:
    """Warn at the user's own line, however deep in the package the cause was found."""
    frame, level = inspect.currentframe(), 1
    while frame is not None and frame.f_code.co_filename.startswith(_PACKAGE):
        frame, level = frame.f_back, level + 1
    warnings.warn(message, UserWarning, stacklevel=level)


def quoted(text: str) -> str:
    return repr(text if len(text) <= 60 else text[:57] + "...")


def listed(texts: Sequence[str], most: int = 8) -> str:
    shown = ", ".join(quoted(text) for text in texts[:most])
    return shown if len(texts) <= most else f"{shown} and {len(texts) - most:,} more"


def closest(text: str, choices: Iterable[str]) -> str | None:
    """The choice that was probably meant, if there is one."""
    by_key = {choice.strip().casefold(): choice for choice in choices}
    matches = difflib.get_close_matches(text[:200].strip().casefold(), by_key, n=1, cutoff=0.7)
    return by_key[matches[0]] if matches else None
