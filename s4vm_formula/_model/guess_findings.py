"""What a fit with guesses or descriptions found, in plain words."""

from collections.abc import Iterator

import numpy as np

from .._base.arrays import Ints
from .._base.messages import count, listed
from .._base.variables import NO_GUESS, guess_columns, guesses_in
from .._fitting.fit import Fit
from .._fitting.rows.dataset import Dataset

_CONFUSIONS_SHOWN = 3
_FEW_LABELS = 20  # with fewer, the weights of the opinions are mostly their priors


def agreements(fit: Fit, dataset: Dataset) -> Iterator[str]:
    """For each source, how often it agrees with the labels, and which classes it confuses."""
    if not (fit.has_guesses and len(dataset.y)):
        return
    columns, labeled = guess_columns(dataset.variables), dataset.labeled
    labels = dataset.y[labeled].astype(np.intp)
    guesses = guesses_in(dataset.x, columns, np.arange(len(dataset.level_names)))
    for column, guessed in zip(columns, guesses.T, strict=True):
        n_guessed = int(np.sum(guessed != NO_GUESS))
        yield (
            f"{dataset.columns[column]} has a class for {n_guessed:,} of the "
            f"{count(len(guessed), 'row')}. {_agreement(guessed[labeled], labels, dataset)}"
        )
    if not len(columns):
        described = fit.baseline.predict(dataset.x[labeled]).astype(np.intp)
        yield f"The classes' descriptions made a guess. {_agreement(described, labels, dataset)}"


def _agreement(guesses: Ints, labels: Ints, dataset: Dataset) -> str:
    pairs = np.column_stack([guesses, labels])[guesses != NO_GUESS]
    if not len(pairs):
        return "No label tells yet how often it is right."
    wrong, sizes = np.unique(pairs[pairs[:, 0] != pairs[:, 1]], axis=0, return_counts=True)
    n_right, names = len(pairs) - int(sizes.sum()), dataset.level_names
    said = (
        f"It agrees with {n_right:,} of {count(len(pairs), 'label')} ({n_right / len(pairs):.0%})"
    )
    confusions = [
        f'"{names[wrong[at, 0]]}" for "{names[wrong[at, 1]]}" ({sizes[at]:,})'
        for at in np.argsort(-sizes, kind="stable")[:_CONFUSIONS_SHOWN]
    ]
    return f"{said}, and most often says {', '.join(confusions)}." if confusions else f"{said}."


def lack_of_labels(fit: Fit, dataset: Dataset) -> Iterator[str]:
    """What the user should know, and do, while the labels are few."""
    if not (fit.has_guesses and len(dataset.y)):
        return
    if not (n_labels := len(dataset.labeled)):
        yield (
            f"Label {_FEW_LABELS} rows or more. No row has a label, so nothing tells how far to "
            "trust the guesses, and there are no probabilities."
        )
    elif n_labels < _FEW_LABELS:
        yield (
            f"Label more rows. With only {count(n_labels, 'label')}, the probabilities are "
            "assumed more than measured."
        )
    elif len(unlabeled := np.setdiff1d(fit.class_codes, dataset.y[dataset.labeled])):
        yield (
            f"No label has the class {listed([dataset.level_names[code] for code in unlabeled])}. "
            "If that is no class, list the true ones in `classes`."
        )


def for_new_rows(fit: Fit, dataset: Dataset) -> str:
    if not len(guess_columns(dataset.variables)):
        return "They are predicted as the unlabeled rows were."
    with_guess = (
        "keeps it" if fit.safety.fell_back else "keeps it unless another class clearly leads"
    )
    return (
        f"One that comes with a guess {with_guess}. One without is predicted from its other "
        "columns, by what all the guesses and labels taught."
    )
