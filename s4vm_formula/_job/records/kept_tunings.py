"""The last tuning of each text, kept in a job's folder so that no step repeats it."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from ..._fitting.text_tuning.tuned_text import TunedText
from ..._model.files.saved_text import TUNED_TEXT
from ..._tables.text.model_calls import is_same_vector
from ..._tables.text.sentences import SentenceModel
from .storage import DamagedFile, check_written, reading_arrays, write_arrays


def kept_tuning(
    vectors_folder: Path,
    model: SentenceModel,
    place: int,
    key: str,
    tune: Callable[[], TunedText | None],
) -> TunedText | None:
    """With its first two arguments, a `Keeper`. Any other file than the right one is replaced."""
    assert model.probe is not None
    path = vectors_folder / "tuned" / f"text-{place + 1}.npz"
    with suppress(DamagedFile), reading_arrays(path, path) as ([kept_key, saved, read], arrays):
        if kept_key == key and is_same_vector(model.probe, arrays["probe"]):
            return saved and _read(saved, read, arrays)

    tuned, arrays = tune(), {"probe": model.probe}
    saved = tuned and _without_arrays(TUNED_TEXT.write(tuned), arrays)
    known = tuned.known if tuned else {}
    path.parent.mkdir(parents=True, exist_ok=True)
    write_arrays(path, [key, saved, list(known)], scores=np.array(list(known.values())), **arrays)
    return tuned


def _read(saved: dict[str, Any], read: list[str], arrays: Any) -> TunedText:
    tuned: TunedText = TUNED_TEXT.read(_with_arrays(saved, arrays), {})
    scores = arrays["scores"].reshape(len(read), tuned.width)
    check_written(np.isfinite(scores).all())
    tuned.known.update(zip(read, scores, strict=True))
    return tuned


def _without_arrays(saved: Any, arrays: dict[str, Any]) -> Any:
    """Each array moves to `arrays`, and leaves its name."""
    if isinstance(saved, np.ndarray):
        arrays[name := f"array {len(arrays)}"] = saved
        return name
    if isinstance(saved, dict):
        return {key: _without_arrays(value, arrays) for key, value in saved.items()}
    return saved


def _with_arrays(saved: Any, arrays: Any) -> Any:
    if isinstance(saved, dict):
        return {key: _with_arrays(value, arrays) for key, value in saved.items()}
    return arrays[saved] if isinstance(saved, str) else saved
