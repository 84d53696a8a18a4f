"""R's requests to learn how predictors are read: texts, blanks and levels."""

from collections.abc import Callable

import numpy as np

from .._base.arrays import Flags, Floats
from .._base.messages import quoted, warn
from .._base.variables import of_kind
from .._inspect.keywords import find_keywords
from .._model.files.saved_design import IMPUTER
from .._model.files.saved_text import TEXT_ENCODER, WORD_ENCODER
from .._tables.design import imputing, running
from .._tables.text.encoder import TextColumn, TextEncoder
from .records import RList, from_r, to_r
from .values import as_python, read_variables


def learn_text(
    label: list[str], distinct: list[str], codes: Floats, vectors: Floats | None
) -> RList:
    """The encoder of the rows whose texts are `distinct[codes]`, and `x` for all of `distinct`.

    `vectors` has a sentence model's for each distinct text. R keeps that model itself.
    """
    texts = np.array(distinct, dtype=object)
    singles = None if vectors is None else vectors.astype(np.float32)
    encoder = TextEncoder.fit(TextColumn(codes.astype(np.intp), texts, singles), None)
    if len(codes) and vectors is None and not len(encoder.words.vocabulary):
        warn(f"No word is in two of the texts of {quoted(label[0])}, so it tells nothing.")
    return {
        "encoder": to_r(TEXT_ENCODER, encoder),
        "x": encoder.transform(TextColumn(np.arange(len(texts)), texts, singles)),
    }


def keywords(contrasts: Floats, variables: RList, encoders: RList, n: Floats) -> RList:
    texts = of_kind(read_variables(variables), "text")
    words = [from_r(WORD_ENCODER, encoder) for encoder in encoders.values()]
    found = find_keywords(contrasts, texts, words, as_python(n))
    return {str(code): ranked for code, ranked in enumerate(found)}


def blanks_tell(is_blank: Floats, y: Floats) -> RList:
    """`is_blank` has a column for each factor."""
    return {"tell": np.array([imputing.blanks_tell(cells > 0, y) for cells in is_blank.T])}


def plan_imputer(
    widths: Floats, is_factor: Flags, is_number: Flags, has_blanks: Flags, y: Floats
) -> RList:
    rows = imputing.sampled_rows(y)
    plan = imputing.plan_imputer(
        widths.astype(np.intp), is_factor, is_number, has_blanks, len(rows)
    )
    return {"inputs": plan[0], "n.targets": plan[1], "rows": rows}


def learn_imputer(inputs: Floats, widths: Floats, n_targets: Floats, features: Floats) -> RList:
    plan = inputs.astype(np.intp), widths.astype(np.intp), int(n_targets[0])
    return {"imputer": to_r(IMPUTER, imputing.Imputer.fit(*plan, features))}


def running_numbers(columns: RList) -> RList:
    return {name: running.is_running_number(name, values) for name, values in columns.items()}


def warn_of_left_out(names: list[str]) -> None:
    running.warn_of_left_out(names)


TASKS: dict[str, Callable[..., RList | None]] = {
    "learn_text": learn_text,
    "keywords": keywords,
    "blanks_tell": blanks_tell,
    "plan_imputer": plan_imputer,
    "learn_imputer": learn_imputer,
    "running_numbers": running_numbers,
    "warn_of_left_out": warn_of_left_out,
}
