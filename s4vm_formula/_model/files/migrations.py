"""Documents of older formats, brought to the present one. Readers know the present one alone."""

from collections import defaultdict
from collections.abc import Callable
from itertools import count
from typing import Any

import numpy as np

from ..._base.arrays import NO_ROWS
from .saved_index import read_index, write_index

Document = dict[str, Any]


def _from_1(document: Document) -> None:
    """Format 2 only adds keys."""
    document["training"]["has_all_rows"] = True
    document["training"]["design"] |= {"units": [], "fills": []}
    document["training"]["weights"] = None
    fit = document["fit"]
    fit["arguments"] |= {"search_kernel": "same", "metric": "accuracy"}
    fit["wild"] = NO_ROWS
    for cross in filter(None, (fit[side]["cross"] for side in ("model", "baseline"))):
        cross["held_out"] = None
    if fit["separators"] is not None:
        fit["separators"]["kernel_weights"] = []


def _from_2(document: Document) -> None:
    document["training"] |= {"left_out": None, "groups": None}
    document["training"]["response"]["marker"] = None
    document["fit"] |= {"certainty": None, "surrogate": None}


def _from_3(document: Document) -> None:
    """Give each key that format 4 adds the value that means what format 3 did without it."""
    document["training"]["design"] |= {"texts": [], "sentence_model": None}
    fit = document["fit"]
    fit["arguments"]["predictor"] = "auto"
    fit["seen"] = None
    if fit["surrogate"] is not None:
        fit["surrogate"] |= {"features": None, "margin": None}


# Up to format 4, a summary found a member's phrase by the first of these that is in its name.
_PHRASES_OF_4 = {
    "embeddings and columns": "texts or vectors together with the other columns",
    "all embeddings": "all that the texts or vectors hold together",
    "words": "the words of a text",
    "sentences": "the sentence model's view of a text",
    "vector": "a column of vectors",
    "whitened linear": "a flat boundary",
    "first axes": "the directions in which the rows spread most",
    "whitened radial": "a curved boundary",
    "city block": "a curved boundary",
    "shells": "the distance from the center",
    "steps": "thresholds on single columns",
    "graph": "chains of close neighbours",
    "weighted columns": "a weighting of the columns",
    "chosen columns": "a few of the columns",
    "mixed columns": "combinations of the columns",
    "low-density search": "a gap in which few rows lie",
    "model's kernel": "the model's own kernel",
}


def _incomplete_unlabeled_rows(training: Document) -> Document | None:
    """Formats 1 and 2 kept their keys, but not their positions: each gets the next free one."""
    is_complete, taken = training["unlabeled_complete"] != 0, training["positions"]
    if is_complete.all():
        return None
    n_lost = int((~is_complete).sum())
    of_unlabeled = np.r_[-1, taken[np.isnan(training["y"])]]
    earlier = of_unlabeled[np.cumsum(is_complete)[~is_complete]]
    rows, used = np.empty(n_lost, dtype=np.intp), set(taken.tolist())
    position = -1
    for place, after in enumerate(earlier.tolist()):
        position = rows[place] = next(p for p in count(max(after, position) + 1) if p not in used)
    keys = read_index(training["unlabeled_index"], len(is_complete))[~is_complete]
    return {"index": write_index(keys), "row": rows, "y": np.full(n_lost, np.nan)}


def _from_4(document: Document) -> None:
    # Not in `_from_2`, since a file that was saved again in format 3 or 4 may lack it too.
    if document["training"]["left_out"] is None:
        document["training"]["left_out"] = _incomplete_unlabeled_rows(document["training"])
    if sentence_model := document["training"]["design"]["sentence_model"]:
        sentence_model["long_probe"] = None
    for _, encoder in document["training"]["design"]["texts"]:
        encoder["tuned"] = None
    document["training"]["design"] |= {"sees_blanks": False, "imputer": None}
    document["training"]["design"] |= {"guesses": None, "descriptions": None}
    fit = document["fit"]
    fit["guessing"] = None
    if fit["surrogate"] is not None:
        fit["surrogate"]["untilt"] = None
    if fit["seen"] is not None:
        fit["seen"]["sizes"] = None
    if fit["separators"] is not None:
        structures: defaultdict[str, float] = defaultdict(float)
        for name, weight in fit["separators"]["kernel_weights"]:
            phrases = (phrase for part, phrase in _PHRASES_OF_4.items() if part in name)
            structures[next(phrases, f'the kernel "{name}"')] += weight
        fit["separators"]["structures"] = list(structures.items())


# The step from each version to the next, which changes the document in place.
_STEPS: list[Callable[[Document], None]] = [_from_1, _from_2, _from_3, _from_4]
VERSION = len(_STEPS) + 1


def migrated(document: Document) -> Document:
    if document["version"] not in range(1, VERSION + 1):
        raise ValueError("Expected a version of the format.")
    for step in _STEPS[document["version"] - 1 :]:
        step(document)
    return document
