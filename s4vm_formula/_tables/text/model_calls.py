"""Calling a loaded sentence model, and knowing it again by its vectors of two fixed texts."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

from ..._base.arrays import Singles
from ..._base.workers import interruptibly

# Saved models hold the vectors of these two, so they must never change.
PROBE = "A sentence model must give this text the same vector every time."
# Its subject changes every 50 tokens or so, so its vector shows how much of a text a model reads.
_SUBJECTS = "music banks rain football illness trains cooking law stars horses war love"
LONG_PROBE = " ".join(f"This part is about {subject}. " * 8 for subject in _SUBJECTS.split())

_PROBE_TOLERANCE = 0.02  # of the vector's length; other hardware rounds otherwise
_CHARACTERS_PER_TOKEN = 100  # far more than any text has on average


def is_same_vector(found: Singles, kept: Singles) -> bool:
    allowed = _PROBE_TOLERANCE * math.hypot(*kept)
    return found.shape == kept.shape and math.dist(found, kept) <= allowed


def encode_with(model: Any, texts: list[str], **settings: Any) -> Any:
    return on_new_thread(model.encode, readable(model, texts), **settings)


def readable(model: Any, texts: list[str]) -> list[str]:
    """A tokenizer takes no lone surrogate, and splits a whole text before it drops the end."""
    n_tokens = getattr(model, "max_seq_length", None)
    longest = n_tokens * _CHARACTERS_PER_TOKEN if isinstance(n_tokens, int) else None
    return [text[:longest].encode(errors="replace").decode() for text in texts]


def on_new_thread(work: Callable[..., Any], *arguments: Any, **keywords: Any) -> Any:
    """torch's OpenMP threads end with the thread that started them.

    If they lived on, a process forked after the fit would hang as soon as it needed them.
    """
    return interruptibly(partial(work, *arguments, **keywords))
