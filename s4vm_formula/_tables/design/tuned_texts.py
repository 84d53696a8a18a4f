"""What the tuning of a sentence model needs of a table, and what it adds to a design."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..._base.arrays import Ints
from ..._fitting.text_tuning.network import RowTexts
from ..._fitting.text_tuning.tuned_text import TunedText
from ..formula.terms import text_in
from ..input.table import Table
from ..text.cells import blanks_as_empty, texts_of_any_length
from .design import Design
from .predictors import FormulaVariable
from .texts import TextPredictor


def tunable_texts(design: Design, tables: Sequence[Table], rows: Ints) -> tuple[RowTexts, ...]:
    """The texts of these `rows` of the stacked `tables`, or none if no model can be tuned."""
    model, found = design.sentence_model, []
    for name, encoder in design.texts.items() if model and model.can_be_tuned else ():
        assert model is not None
        assert encoder.sentence_center is not None
        column = blanks_as_empty(texts_of_any_length([part.series(name) for part in tables], name))
        distinct = np.fromiter(column.levels, object, len(column.levels))
        cells = distinct[column.values[rows].astype(np.intp)]
        found.append(RowTexts(cells, model, encoder.sentence_center))
    return tuple(found)


def with_tuned_texts(design: Design, models: Sequence[TunedText | None]) -> Design:
    """`models` has an entry for each of the design's `texts`."""
    assert design.coding is not None
    by_name = dict(zip(design.texts, models, strict=True))

    def tuned(predictor: FormulaVariable) -> FormulaVariable:
        if not isinstance(predictor, TextPredictor):
            return predictor
        encoder = replace(predictor.encoder, tuned=by_name[str(text_in(predictor.expression))])
        return TextPredictor.with_encoder(predictor.expression, encoder)

    predictors = tuple(map(tuned, design.coding.predictors))
    return replace(design, coding=replace(design.coding, predictors=predictors))
