"""A fit whose rows come with guesses, or whose classes come with descriptions."""

import numpy as np

from .._base.arrays import Floats, Ints
from .._base.messages import Fix, Message, quoted
from .._base.options import Options
from .._base.variables import guess_columns, guesses_in
from .._base.workers import start_workers
from .._method.guesses.given import Guesses
from .._method.partition import read_class_prior, read_class_weights, refuse_many_classes
from .._method.predictors.by_guesses import GuessPredictor
from .fit import Fit
from .rows.dataset import Dataset


def fit_guessed(dataset: Dataset, options: Options) -> Fit:
    from .._method.guesses.steps import improve_guesses  # loads numba

    _refuse_settings(options)
    guesses = read_guesses(dataset, options)
    x_scaling, (x, partition) = dataset.scaled(options.scale)[0], dataset.partitioned(options)
    with start_workers(options.n_jobs, options.progress) as workers:
        outcome = improve_guesses(x, partition, guesses, options, workers)
    assert isinstance(outcome.predictor, GuessPredictor)
    baseline = outcome.predictor.keeping_guesses
    return Fit(options, baseline, x_scaling, None, outcome.safety, wild=x.wild).improved(outcome)


def read_guesses(dataset: Dataset, options: Options) -> Guesses:
    codes, names = dataset.class_codes, dataset.level_names
    if len(codes) < 2:
        found = f"only the class {quoted(names[codes[0]])}" if len(codes) else "no class"
        raise ValueError(f"The labels and the guesses hold {found}; label a few rows of others.")
    refuse_many_classes(len(codes), options)
    return Guesses(
        codes,
        guesses_in(dataset.x, guess_columns(dataset.variables), codes),
        dataset.descriptions,
        _class_weights(options, codes, names),
        read_class_prior(options.class_prior, codes, names),
    )


def _class_weights(options: Options, codes: Ints, names: tuple[str, ...]) -> Floats | None:
    given = options.class_weights or ("balanced" if options.is_balanced else {})
    if isinstance(given, str):  # the labels may be too few to count the classes by
        return None
    return read_class_weights(options, np.arange(len(codes)), codes, names)


def _refuse_settings(options: Options) -> None:
    subject = "Guesses and descriptions need the committee"
    if not options.uses_committee:
        fix = ", so set `search_kernel` to ", Fix("value", "learned"), "."
        raise ValueError(Message(subject, *fix))
    if options.predictor == "svm":
        raise ValueError(f"{subject}, as no SVM can read them; leave out `predictor`.")
