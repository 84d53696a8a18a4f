"""R's requests for `explain`. Rows and classes count from 0."""

from collections.abc import Callable

import numpy as np

from .._base.arrays import Floats, Ints
from .._fitting.rows.dataset import Dataset
from .._inspect.explain.explanation import as_columns
from .._inspect.explain.reasons import PredictedRows, check_size, find_reasons
from .._inspect.explain.wording import put_in_words
from .._inspect.explain.words import RowWords, strongest_words
from .importing import read_svm, support_rows
from .values import RList, as_python, read_matrix, read_variables


class _UnansweredError(Exception):
    """R has yet to predict these rewritten rows."""


def explainable(n: Floats, n_rows: Floats, n_characters: Floats) -> None:
    check_size(as_python(n), as_python(n_rows), as_python(n_characters))


def explain_words(texts: RList, support: Floats, answers: RList, n: Floats) -> RList:
    """The words that were found, or else the `rows` and `texts` that R must predict first.

    Only R can evaluate its formula, and Python cannot call it. So R asks again with one more of
    the `answers`, and the search is replayed up to there.
    """
    answered = iter(answers.values())

    def rewritten(rows: Ints, new_texts: dict[str, list[str]]) -> Floats:
        if (answer := next(answered, None)) is None:
            raise _UnansweredError({"rows": rows, "texts": new_texts})
        return np.asarray(answer)

    words = RowWords.of_rows(texts, len(support))
    try:
        found = strongest_words(words, support, rewritten, as_python(n))
    except _UnansweredError as unanswered:
        return dict(unanswered.args[0])
    return {"found": {str(row): dict(best) for row, best in enumerate(found)}}


def explain(svm: RList, rows: RList, known: RList, columns: RList, n: Floats) -> RList:
    """`known` has the `levels`, the `keys` of the fit's rows, and any `x` and `y` of them.

    Without those two, the support vectors are its rows.
    """
    fit, has_label, sources = read_svm(svm), rows["has.label"], columns["sources"]
    x, y = support_rows(fit) if known["x"] is None else (read_matrix(known["x"]), known["y"])
    dataset = Dataset(
        x,
        np.where(known["is.inferred"], np.nan, y),
        fit.x_scaling.scaled,
        tuple(sources),
        tuple(known["levels"]),
        index=known["keys"],
        variables=read_variables(columns["variables"]),
    )
    words = RowWords.of_rows(rows["texts"], int(has_label.sum()))
    predicted = PredictedRows(fit, read_matrix(rows["x"]), words)
    strongest = [[(word, e.item()) for word, e in best.items()] for best in rows["found"].values()]
    reasons = find_reasons(predicted, strongest, dataset, sources, as_python(n))
    wording = put_in_words(predicted, reasons, rows["keys"], has_label, dataset)
    return {"table": as_columns(reasons, has_label), "wording": wording._asdict()}


TASKS: dict[str, Callable[..., RList | None]] = {
    "explainable": explainable,
    "explain_words": explain_words,
    "explain": explain,
}
