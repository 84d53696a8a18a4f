"""The pieces that errors and warnings are made of.

R words a message from its parts. A name in backticks is an argument, and any other code is a `Fix`.
"""

import difflib
import inspect
import warnings
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple, Self

from .warning_classes import DataWarning, S4VMWarning

_PACKAGE = str(Path(__file__).parents[1])

# r-bridge/R/python-wording.R has the same kinds.
PYTHON_WORDING: dict[str, Callable[[Any], str]] = {
    "value": lambda value: f"{value!r:.80}",
    "member": lambda name: f"`model.{name}`",
    "missing_marker": lambda text: f"read_csv(..., na_values=[{text!r}])",
    "decimal_commas": lambda _: "read_csv(..., decimal=',') for decimal commas, or thousands=','",
    "as_factor": lambda _: ".astype('category')",
    "as_numbers": lambda _: "pandas.to_numeric",
    "as_text": lambda name: f"text({name if name.isidentifier() else f'`{name}`'})",
    "as_vectors": lambda _: (
        r"lambda text: [float(n) for n in re.findall(r'(?<![\w.])-?\.?\d[\d.eE+-]*|nan', text)]"
    ),
}


class Fix(NamedTuple):
    """Code in a message, which each language spells in its own way."""

    kind: str
    value: Any = None

    def __str__(self) -> str:
        return PYTHON_WORDING[self.kind](self.value)


class Message(str):
    """Python's wording of some text and fixes, which it keeps as its `parts`."""

    parts: tuple[str | Fix, ...]

    def __new__(cls, *parts: str | Fix) -> Self:
        message = super().__new__(cls, "".join(map(str, parts)))
        message.parts = tuple(leaf for part in parts for leaf in getattr(part, "parts", [part]))
        return message

    @classmethod
    def of_sentences(cls, sentences: Iterable[str]) -> Self:
        return cls(*[part for sentence in sentences for part in (" ", sentence)][1:])


def require(holds: object, argument: str, wording: str, value: Any) -> None:
    if not holds:
        raise ValueError(
            Message(f"`{argument}` must be ", wording, ", not ", Fix("value", value), ".")
        )


def only_one_class(level: str) -> ValueError:
    return ValueError(
        f"The labeled rows hold only one class, {quoted(level)}; label a few rows that are not "
        f"{quoted(level)} too."
    )


def warn(message: str, category: type[S4VMWarning] = DataWarning) -> None:
    """Warn at the user's own line, however deep in the package the cause was found."""
    frame, level = inspect.currentframe(), 1
    while frame is not None and frame.f_code.co_filename.startswith(_PACKAGE):
        frame, level = frame.f_back, level + 1
    warnings.warn(message, category, stacklevel=level)


def count(n: int, noun: str) -> str:
    return f"{n:,} {noun}{'' if n == 1 else 's'}"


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
