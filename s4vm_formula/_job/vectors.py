"""Sentence vectors that are kept in a job's folder, so that no step encodes a text again.

A step adds one file with the texts that were new. The file also has the sentence model's `probe`,
its vector of one fixed sentence, so that another model's vectors are never taken.
"""

import uuid
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from .._core.arrays import Singles
from .._tables.text.sentences import PROBE, SentenceModel
from .storage import DamagedFile, reading_arrays, write_arrays

_TOLERANCE = 0.001  # of the probe's length; other hardware rounds otherwise


class KeptVectors:
    """The argument `text_model`, with the vectors that `folder` has."""

    def __init__(self, text_model: Any, folder: Path) -> None:
        self._known: dict[str, Singles] = {}
        self._model, self._folder = SentenceModel.of(text_model, self._known), folder

    @contextmanager
    def in_use(self) -> Iterator[SentenceModel]:
        """What the block encodes is added to the folder, also if it is interrupted."""
        probe = self._model.vectors([PROBE], progress=False)[0]
        self._known.update(read_vectors(self._folder, probe))
        n_kept = len(self._known)
        try:
            yield self._model
        finally:
            add_vectors(self._folder, probe, dict(islice(self._known.items(), n_kept, None)))


def add_vectors(folder: Path, probe: Singles, vectors: Mapping[str, Singles]) -> None:
    if vectors:
        folder.mkdir(exist_ok=True)
        matrix = np.array(list(vectors.values()), dtype=np.float32)
        write_arrays(folder / f"{uuid.uuid4().hex}.npz", list(vectors), probe=probe, vectors=matrix)


def read_vectors(folder: Path, probe: Singles) -> dict[str, Singles]:
    """A damaged file is passed over, since its texts can be encoded again."""
    known: dict[str, Singles] = {}
    for path in sorted(folder.glob("*.npz")):
        with suppress(DamagedFile), reading_arrays(path, path) as (texts, arrays):
            if not _is_near(arrays["probe"], probe):
                continue
            vectors = arrays["vectors"]
            is_whole = vectors.shape == (len(texts), len(probe)) and set(map(type, texts)) == {str}
            if is_whole and vectors.dtype == np.float32 and np.isfinite(vectors).all():
                known.update(zip(texts, vectors, strict=True))
    return known


def _is_near(found: Singles, probe: Singles) -> bool:
    allowed = _TOLERANCE * np.linalg.norm(probe)
    return found.shape == probe.shape and bool(np.abs(found - probe).max() <= allowed)
