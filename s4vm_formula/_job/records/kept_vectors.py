"""Sentence vectors that are kept in a job's folder, so that no step encodes a text again.

A step adds one file with the texts that were new. The file also has the sentence model's `probes`,
its vectors of two fixed texts, so that another model's vectors are never taken.
"""

import uuid
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from ..._base.arrays import Singles
from ..._fitting.text_tuning.tuned_text import Keeper
from ..._tables.text.model_calls import LONG_PROBE, PROBE
from ..._tables.text.sentences import SentenceModel
from .kept_tunings import kept_tuning
from .storage import DamagedFile, reading_arrays, write_arrays

_TOLERANCE = 0.001  # of the probe's length; other hardware rounds otherwise


class KeptVectors:
    """The argument `text_model`, with the vectors that `folder` has."""

    def __init__(self, text_model: Any, folder: Path) -> None:
        self._known: dict[str, Singles] = {}
        self._model, self._folder = SentenceModel.of(text_model, self._known), folder

    @property
    def keeper(self) -> Keeper:
        """Of the model's tunings, which lie beside its vectors."""
        return partial(kept_tuning, self._folder, self._model)

    @property
    def name(self) -> str | None:
        """The model's, or None for a function or a loaded one."""
        return self._model.name

    @property
    def probes(self) -> Singles:
        return self._model.vectors([PROBE, LONG_PROBE], progress=False)

    @contextmanager
    def in_use(self) -> Iterator[SentenceModel]:
        """What the block encodes is added to the folder, also if it is interrupted."""
        probes = self.probes
        self._known.update(read_vectors(self._folder, probes))
        n_kept = len(self._known)
        try:
            yield self._model
        finally:
            add_vectors(self._folder, probes, dict(islice(self._known.items(), n_kept, None)))


def add_vectors(folder: Path, probes: Singles, vectors: Mapping[str, Singles]) -> None:
    if vectors:
        folder.mkdir(exist_ok=True)
        matrix = np.array(list(vectors.values()), dtype=np.float32)
        path, (probe, long_probe) = folder / f"{uuid.uuid4().hex}.npz", probes
        write_arrays(path, list(vectors), probe=probe, long_probe=long_probe, vectors=matrix)


def read_vectors(folder: Path, probes: Singles) -> dict[str, Singles]:
    """A damaged file is passed over, since its texts can be encoded again."""
    known: dict[str, Singles] = {}
    for path in sorted(folder.glob("*.npz")):
        with suppress(DamagedFile), reading_arrays(path, path) as (texts, arrays):
            stored = arrays["probe"], arrays.get("long_probe", probes[1])  # version 1 has none
            if not all(map(_is_near, stored, probes)):
                continue
            vectors = arrays["vectors"]
            is_whole = vectors.shape == (len(texts), probes.shape[1]) and set(map(type, texts)) == {
                str
            }
            if is_whole and vectors.dtype == np.float32 and np.isfinite(vectors).all():
                known.update(zip(texts, vectors, strict=True))
    return known


def _is_near(found: Singles, probe: Singles) -> bool:
    allowed = _TOLERANCE * np.linalg.norm(probe)
    return found.shape == probe.shape and bool(np.abs(found - probe).max() <= allowed)
