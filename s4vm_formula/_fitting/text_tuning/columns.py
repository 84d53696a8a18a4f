"""Puts tuned models' scores into a dataset, as the last columns of their texts."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy import sparse

from ..._base.arrays import Floats, dense
from ..._base.blocks import blocks
from ..._base.variables import Variable, of_kind
from ..rows.dataset import Dataset
from .network import RowTexts
from .tuned_text import TunedText


def with_tuned(dataset: Dataset, models: Sequence[TunedText | None]) -> Dataset:
    """The scores of the `models`, one for each of the dataset's `texts`, replace any others."""
    for place, (texts, model) in enumerate(zip(dataset.texts, models, strict=True)):
        variable = of_kind(dataset.variables, "text")[place]
        if model:
            dataset = _with_scores(dataset, variable, _scores(dataset, variable, texts, model))
        elif variable.n_score_columns:
            dataset = _with_scores(dataset, variable, np.empty((len(dataset.y), 0)))
    return dataset


def _scores(dataset: Dataset, variable: Variable, texts: RowTexts, model: TunedText) -> Floats:
    def of_block(rows: slice) -> Floats:
        frozen = dense(dataset.x[rows][:, variable.sentence_columns])
        return model.scores(texts.cells[rows].tolist(), frozen, texts.model)

    return np.vstack([of_block(rows) for rows in blocks(len(dataset.y), variable.width)])


def _with_scores(dataset: Dataset, text: Variable, scores: Floats) -> Dataset:
    before, after = slice(text.score_columns.start), slice(text.stop, None)
    width = scores.shape[1]
    shift = width - text.n_score_columns

    def moved(variable: Variable) -> Variable:
        if variable == text:
            return text._replace(stop=text.stop + shift, n_score_columns=width)
        if variable.start < text.start:
            return variable
        return variable._replace(start=variable.start + shift, stop=variable.stop + shift)

    parts = [dataset.x[:, before], scores, dataset.x[:, after]]
    if is_sparse := sparse.issparse(dataset.x):
        parts[1] = sparse.csr_array(scores)
    if (described := dataset.descriptions) is not None:  # they speak without any label
        zeros = np.zeros((len(described), width))
        described = np.hstack([described[:, before], zeros, described[:, after]])
    label = dataset.columns[text.sentence_columns.start].removesuffix("s1")
    names = (label + suffix for suffix in score_suffixes(width))
    return replace(
        dataset,
        x=sparse.hstack(parts, format="csr") if is_sparse else np.hstack(parts),
        scalable=np.r_[dataset.scalable[before], np.zeros(width, bool), dataset.scalable[after]],
        columns=(*dataset.columns[before], *names, *dataset.columns[after]),
        variables=tuple(map(moved, dataset.variables)),
        descriptions=described,
    )


def score_suffixes(width: int) -> list[str]:
    return [f"t{code + 1}" for code in range(width)]
