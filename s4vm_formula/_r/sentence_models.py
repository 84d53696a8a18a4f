"""R's requests about a named sentence model, which Python runs and tunes."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import numpy as np

from .._base.arrays import Floats, dense
from .._base.messages import quoted
from .._base.variables import of_kind
from .._fitting.rows.dataset import Dataset
from .._fitting.text_tuning.network import RowTexts
from .._fitting.text_tuning.tuned_text import Keeper, TunedText
from .._job.records.folder import Folder
from .._job.records.kept_tunings import kept_tuning
from .._model.files.saved_text import TUNED_TEXT
from .._tables.text.sentences import SentenceModel
from .records import RList, from_r, to_r

_MOST_TUNED = 4
_loaded: dict[str, SentenceModel] = {}  # the last that R used, by its name there
_tuned: list[TunedText] = []  # the last that R used, which remember the texts that they have read


def load_sentence_model(name: list[str]) -> None:
    """R's caller has named it, so it may be downloaded. A folder's weights may be new, too."""
    _load(name[0], may_download=True)


def sentence_vectors(name: list[str], texts: list[str]) -> RList:
    return {"vectors": _model_named(name[0]).vectors(texts, progress=False)}


def tuned_scores(name: list[str], tuned: RList, texts: list[str], frozen: Floats) -> RList:
    sent = from_r(TUNED_TEXT, tuned)
    model = next((known for known in _tuned if _are_alike(known, sent)), None) or _remembered(sent)
    return {"scores": model.scores(texts, frozen, _model_named(name[0]))}


def read_row_texts(sent: RList | None) -> tuple[RowTexts, ...]:
    """From the sentence model's `name`, and the `cells` and the `center` of each of the `texts`."""
    if not sent or not (model := _model_named(sent["name"][0])).can_be_tuned:
        return ()
    texts = sent["texts"].values()
    return tuple(RowTexts(np.array(text["cells"], object), model, text["center"]) for text in texts)


def keeper_of(sent: RList | None) -> Keeper | None:
    """If the texts of `read_row_texts` are a `job`'s: the names of its folder, ID and response."""
    if not sent or not sent.get("job"):
        return None
    folder = Folder(Path(sent["job"][0]), *sent["job"][1:])
    return partial(kept_tuning, folder.vectors, _model_named(sent["name"][0]))


def describe_tuned(models: Sequence[TunedText | None], rows: Dataset) -> RList:
    """For each tuned text by its number: the `model`, its `scores`, and the column before them."""
    return {
        str(number): {
            "model": to_r(TUNED_TEXT, _remembered(model)),
            "scores": dense(rows.x[:, text.score_columns]),
            "after": text.score_columns.start,
        }
        for number, (model, text) in enumerate(
            zip(models, of_kind(rows.variables, "text"), strict=False), start=1
        )
        if model
    }


def _are_alike(one: TunedText, other: TunedText) -> bool:
    is_one_network = one.changes.multiples == other.changes.multiples
    return is_one_network and one.weight == other.weight and np.array_equal(one.head, other.head)


def _remembered(model: TunedText) -> TunedText:
    _tuned[:] = model, *_tuned[: _MOST_TUNED - 1]
    return model


def _model_named(name: str) -> SentenceModel:
    if name not in _loaded:
        try:
            _load(name, may_download=False)
        except ValueError:
            raise ValueError(
                f"The fit's sentence model {quoted(name)} is not on this machine, and a saved "
                "model starts no download; name it or its folder in use.text.model()."
            ) from None
    return _loaded[name]


def _load(name: str, may_download: bool) -> None:
    _loaded.clear()
    model = SentenceModel.of(name, may_download=may_download)
    model.vectors([], progress=False)  # it loads its weights when first asked
    _loaded[name] = model


TASKS: dict[str, Callable[..., RList | None]] = {
    "load_sentence_model": load_sentence_model,
    "sentence_vectors": sentence_vectors,
    "tuned_scores": tuned_scores,
}
