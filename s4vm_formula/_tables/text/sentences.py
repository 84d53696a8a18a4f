"""`text_model`: a sentence model, which gives each text a vector."""

import os
import sys
import threading
from collections.abc import Callable, Sequence
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

from ..._base.arrays import Singles
from ..._base.messages import quoted, require
from ..._base.workers import with_progress
from ..._fitting.text_tuning.network import Network
from .model_calls import LONG_PROBE, PROBE, encode_with, is_same_vector, on_new_thread

MAX_SENTENCE_COLUMNS = 8192

_BATCH = 256  # texts in one call of the model
_MOST_REMEMBERED = 50_000

Encode: TypeAlias = Callable[[list[str]], Any]


class SentenceModel:
    """A model's `name` or folder, or a function. It is loaded when a text first needs it.

    `probe` and `long_probe` are its vectors of two fixed texts, which show whether it is still the
    same model. Older files have no `long_probe`.

    It remembers the vectors of recent texts, so that they are not computed again.
    """

    def __init__(
        self,
        name: str | None,
        function: Encode | None = None,
        probe: Singles | None = None,
        may_download: bool = False,
        long_probe: Singles | None = None,
    ) -> None:
        self.name, self.probe, self.long_probe = name, probe, long_probe
        self._function, self._may_download = function, may_download
        self._loaded: Encode | None = None
        self._is_checked = False
        self._known: dict[str, Singles] = {}
        self._forgets = True
        self._lock = threading.Lock()  # tokenizers cannot serve two threads at once

    @classmethod
    def of(
        cls, given: Any, known: dict[str, Singles] | None = None, may_download: bool = True
    ) -> "SentenceModel":
        """From the argument `text_model`. Vectors are taken from `known`, and added to it."""
        if isinstance(given, SentenceModel):
            return given
        if isinstance(given, str | os.PathLike) and (name := os.fspath(given)):
            folder = Path(name).expanduser()
            name = str(folder.resolve()) if folder.is_dir() else name
            model = cls(name, may_download=may_download)
        else:
            wording = "a model's name or folder, or a function from a list of texts to a matrix"
            # A loaded SentenceTransformer can be called, but not with texts.
            has_encode = callable(getattr(given, "encode", None)) and not isinstance(given, str)
            require(has_encode or callable(given), "text_model", wording, given)
            model = cls(None, _as_function(given) if has_encode else given)
        if known is not None:
            model._known, model._forgets = known, False
            model.probe, model.long_probe = known.get(PROBE), known.get(LONG_PROBE)
        return model

    def __reduce__(self) -> tuple[Any, ...]:
        """Another process loads its own copy of the weights."""
        arguments = self.name, self._function, self.probe, self._may_download, self.long_probe
        return SentenceModel, arguments

    @property
    def width(self) -> int:
        """The length of its vectors. The first time, this loads the model."""
        return int(self.vectors([], progress=False).shape[1])

    @property
    def can_be_tuned(self) -> bool:
        with self._lock:
            return isinstance(self._load(), Network)

    @property
    def network(self) -> Network:
        if not self.can_be_tuned:
            raise ValueError(
                "The fit tuned its sentence model, which a function cannot stand in for; pass the "
                "model itself, its name or its folder as `text_model`."
            )
        assert isinstance(self._loaded, Network)
        return self._loaded

    def vectors(self, texts: Sequence[str], progress: bool | None = None) -> Singles:
        """(texts, columns), for distinct texts. An empty text has zeros."""
        with self._lock:
            new = [i for i, text in enumerate(texts) if text not in self._known and text.strip()]
            if self.probe is None or (new and not self._is_checked):
                self._check()
            assert self.probe is not None
            result = np.zeros((len(texts), len(self.probe)), np.float32)
            for row, text in enumerate(texts):
                if text in self._known:
                    result[row] = self._known[text]
            new.sort(key=lambda row: len(texts[row]))  # a batch is padded to its longest text
            starts = range(0, len(new), _BATCH)
            for start in with_progress(starts, len(starts), "Sentence model", progress):
                batch = [texts[row] for row in new[start : start + _BATCH]]
                result[new[start : start + _BATCH]] = vectors = self._encode(batch)
                self._remember(batch, vectors)
            return result

    def check_again(self) -> None:
        """Compare the probe before the next new text."""
        self._is_checked = False

    def replace_with(self, given: Any) -> None:
        """For a saved model: take the caller's `text_model`, if it gives the fit's vectors."""
        other = SentenceModel.of(given)
        self.name, self._function = other.name or self.name, other._function
        self._may_download, self._loaded = other._may_download, None
        self._check()

    def _check(self) -> None:
        if self.probe is None:
            self.probe = self._call([PROBE])[0]
            self.long_probe = self._encode([LONG_PROBE])[0]
            self._remember([PROBE, LONG_PROBE], np.array([self.probe, self.long_probe]))
        elif not (self._gives(self.probe, PROBE) and self._gives(self.long_probe, LONG_PROBE)):
            raise ValueError(
                "`text_model` gives other vectors than it did at the fit, so the predictions would "
                "be wrong; use the sentence model of the fit, or fit again."
            )
        self._is_checked = True

    def _gives(self, vector: Singles | None, text: str) -> bool:
        return vector is None or is_same_vector(self._call([text])[0], vector)

    def _encode(self, texts: list[str]) -> Singles:
        vectors = self._call(texts)
        if self.probe is not None and vectors.shape[1] != len(self.probe):
            raise ValueError(
                f"`text_model` must give all texts vectors of one length, but gave "
                f"{len(self.probe):,} numbers and then {vectors.shape[1]:,}."
            )
        return vectors

    def _call(self, texts: list[str]) -> Singles:
        return _as_vectors(self._load()(list(texts)), len(texts))

    def _load(self) -> Encode:
        if self._loaded is None:
            self._loaded = self._function or _load(self.name, self._may_download)
        return self._loaded

    def _remember(self, texts: list[str], vectors: Singles) -> None:
        self._known.update(zip(texts, vectors, strict=True))
        excess = len(self._known) - _MOST_REMEMBERED if self._forgets else 0
        for oldest in list(islice(self._known, max(excess, 0))):
            del self._known[oldest]


def _as_vectors(answer: Any, n_texts: int) -> Singles:
    wanted = "`text_model` must give a dense matrix with a row of numbers for each text"
    try:
        with np.errstate(over="ignore"):
            vectors = np.asarray(answer).astype(np.float32)
    except (TypeError, ValueError):
        raise ValueError(f"{wanted}, not this {type(answer).__name__}.") from None
    if vectors.ndim != 2 or len(vectors) != n_texts:
        raise ValueError(f"{wanted}, but for a list of {n_texts} its shape is {vectors.shape}.")
    if not 0 < vectors.shape[1] <= MAX_SENTENCE_COLUMNS:
        raise ValueError(
            f"`text_model` must give from 1 to {MAX_SENTENCE_COLUMNS:,} numbers for a text, not "
            f"{vectors.shape[1]:,}."
        )
    if not np.isfinite(vectors).all():
        raise ValueError("`text_model` must give finite numbers, but some are missing or infinite.")
    return vectors


def _load(name: str | None, may_download: bool) -> Encode:
    if name is None:
        raise ValueError(
            "The fit's `text_model` was a function, which a file cannot hold; pass it again, as in "
            "load(path, text_model=...)."
        )
    try:
        from sentence_transformers import SentenceTransformer
    except ImportError as error:
        raise ImportError(
            f"The sentence model {quoted(name)} needs sentence-transformers: "
            "pip install 's4vm_formula[text]'."
        ) from error
    try:
        model = on_new_thread(SentenceTransformer, name, local_files_only=not may_download)
    except Exception as error:  # each format of weights has its own errors for a damaged file
        if may_download or not isinstance(error, OSError | ValueError):
            raise ValueError(
                f"Cannot load the `text_model` {quoted(name)}: {str(error).rstrip('.')}. If its "
                "files were copied or downloaded only in part, get them again."
            ) from error
        raise ValueError(
            f"The fit's sentence model {quoted(name)} is not on this machine, and a saved file "
            "starts no download; name it or its folder, as in load(path, text_model=...)."
        ) from error
    return _as_function(model, show_progress_bar=False)


def _as_function(model: Any, **settings: Any) -> Encode:
    """A `Network` if it is a SentenceTransformer whose first part is a transformer in torch."""
    library = sys.modules.get("sentence_transformers")
    if library and "torch" in sys.modules and library.SentenceTransformer in type(model).__mro__:
        from .torch_network import TorchNetwork, can_be_tuned

        if can_be_tuned(model):
            return TorchNetwork(model)
    return partial(encode_with, model, **settings)
