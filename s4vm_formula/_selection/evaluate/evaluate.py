"""`evaluate`: does the S4VM beat the plain SVM on these data?"""

from collections.abc import Iterable
from typing import Any

from ..._model.s4vm import prepare
from .draws import score_draws
from .result import Evaluation


def evaluate(
    x: Any = None,
    y: Any = None,
    *,
    n_labeled: int | Iterable[int] | None = None,
    repeats: int = 30,
    **arguments: Any,
) -> Evaluation:
    """Hide labels at random, and score the SVM and the S4VM on them: `evaluate("y ~ .", data)`.

    With guesses, those take the SVM's place.
    Rows that have no label join every fit and are never scored. The paired test is over draws of
    labels from this one data set; it says nothing certain about other data. The gain is that of
    the whole method, so it may come from other kernels as well as from the unlabeled rows.

    Args:
        x: An R formula, or the predictors.
        y: The response; after a formula, the data.
        n_labeled: How many labels to keep, with at least one of each class: a number or several.
            By default 4, 10 and 25 for each class, up to two thirds of the labeled rows.
        repeats: The number of draws for each `n_labeled`.
        arguments: For `s4vm`: `data`, `unlabeled`, `groups`, `random_state`, the settings. The
            scores follow `metric`.

    Example:
        >>> from s4vm_formula.datasets import load_glass
        >>> result = evaluate("Type ~ .", load_glass(), n_labeled=24, repeats=3)
        >>> result.draws.columns.tolist()
        ['n_labeled', 'draw', 'svm', 's4vm']
    """
    if arguments.get("na_action", "auto") == "auto":  # each draw will have unlabeled rows
        arguments["na_action"] = "impute"
    training, dataset, options = prepare(x, y, **arguments)
    draws = score_draws(dataset, options, n_labeled, repeats)
    return Evaluation(draws, training.n_omitted, options.metric, dataset.has_guesses)
