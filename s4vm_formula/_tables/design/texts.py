"""The predictors that are texts: finding them, and learning their encoders."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from ..._base.arrays import Floats
from ..._base.messages import quoted, warn
from ..formula.expressions import Expression, Name
from ..formula.terms import Terms
from ..input.columns import Column
from ..input.faults import for_each
from ..input.rows import MAX_CELLS, ChosenRows
from ..input.text_kinds import is_prose
from ..text.cells import has_strings, texts_of_any_length, within_limit
from ..text.encoder import TextColumn, TextEncoder
from ..text.sentences import SentenceModel
from ..text.words import N_COLUMNS
from .predictors import FormulaVariable


@dataclass(frozen=True)
class TextPredictor(FormulaVariable):
    """What it learned is too much for its expression to hold, so it has an encoder."""

    encoder: TextEncoder

    @classmethod
    def with_encoder(cls, expression: Expression, encoder: TextEncoder) -> "TextPredictor":
        return cls(str(expression), expression, "text", encoder.names, encoder)

    @property
    def n_features(self) -> int:
        """Blanks are filled before any tuning, and from no label."""
        return len(self.levels) - self.encoder.n_score_columns

    def values(self, column: Column, unseen: str = "error", imputes: bool = False) -> TextColumn:
        return TextColumn.of(column, self.encoder.model)

    def block(self, values: Any, contrasts: bool) -> Floats:
        return self.encoder.transform(values)


def learn_text(
    expression: Expression,
    column: Column,
    model: SentenceModel | None,
    progress: bool | None,
    n_jobs: int | None,
) -> tuple[TextPredictor, TextColumn]:
    """From the labeled and unlabeled rows alike."""
    _check_size(expression, len(column.values), model)
    texts = TextColumn.of(column, model, progress)
    encoder = TextEncoder.fit(texts, model, n_jobs)
    if len(texts) and not (model or len(encoder.words.vocabulary)):
        warn(f"No word is in two of the texts of {quoted(str(expression))}, so it tells nothing.")
    return TextPredictor.with_encoder(expression, encoder), texts


def _check_size(expression: Expression, n_rows: int, model: SentenceModel | None) -> None:
    """Before the texts are encoded, which can take a sentence model hours."""
    width = N_COLUMNS + (model.width if model else 0)
    if n_rows * width > MAX_CELLS:
        raise ValueError(
            f"{quoted(str(expression))} would have {n_rows:,} rows and {width:,} columns, and the "
            f"limit is {MAX_CELLS:,} cells; fit to a sample of the rows, and predict the others."
        )


def find_texts(rows: ChosenRows, terms: Terms) -> dict[str, Column]:
    """The columns within `text()`, and those of prose that are predictors as they stand."""
    table = rows.parts[0][0]

    def read(name: str) -> Column:
        return texts_of_any_length([part.series(name) for part, _ in rows.parts], name)

    def read_declared(name: str) -> Column:
        if table.has_number_dtype(name) and table.series(name).notna().any():
            raise ValueError(f"Column {quoted(name)} holds numbers, but text() needs texts.")
        return read(name)

    texts = for_each(read_declared, terms.texts)
    for name in (p.name for p in terms.predictors if isinstance(p, Name)):
        with suppress(ValueError, TypeError):  # reading it as a factor names the fault
            may_be_prose = not table.has_number_dtype(name) and has_strings(table.series(name))
            if may_be_prose and is_prose(column := read(name)):
                texts[name] = column
    return for_each(lambda name: within_limit(texts[name], name), texts)
