"""`s4vm()`, and the reading of its arguments, which `tune` and `evaluate` share."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from .._base.options import ROW_ARGUMENTS, Options
from .._fitting.pipeline import fit_and_warn
from .._fitting.rows.dataset import Dataset
from .._fitting.text_tuning.for_fits import tuned_on_all
from .._fitting.text_tuning.tuned_text import Keeper
from .._tables.arguments import read_options
from .._tables.design.tuned_texts import with_tuned_texts
from .._tables.formula.spellings import from_formulaic
from .._tables.input.r_objects import from_rpy2
from .._tables.training import Training, read_training
from .model import S4VM


def s4vm(
    x: Any = None,
    y: Any = None,
    *,
    formula: Any = None,
    data: Any = None,
    unlabeled: Any = None,
    subset: Any = None,
    na_action: str = "auto",
    weights: Any = None,
    groups: Any = None,
    unlabeled_label: Any = None,
    text_model: Any = None,
    text_tuning: bool = True,
    guesses: str | Sequence[str] | None = None,
    classes: Mapping[Any, str | None] | Sequence[Any] | None = None,
    type: str | None = None,
    kernel: str = "radial",
    degree: int = 3,
    gamma: float | str | None = None,
    coef0: float = 0.0,
    cost: float | None = None,
    nu: float = 0.5,
    epsilon: float = 0.1,
    tolerance: float = 0.001,
    shrinking: bool = True,
    cachesize: float = 40.0,
    scale: bool | str | Sequence[bool] = True,
    class_weights: Mapping[Any, float] | str | None = None,
    cross: int = 0,
    probability: bool = False,
    fitted: bool = True,
    cost_unlabeled: float | str = "auto",
    balance: float | str = "auto",
    class_prior: Mapping[Any, float] | None = None,
    risk_aversion: float = 3.0,
    search: str = "sampling",
    search_kernel: str = "auto",
    predictor: str = "auto",
    metric: str = "accuracy",
    n_starts: int | None = None,
    n_separators: int | None = None,
    search_rows: int = 2500,
    random_state: int | np.random.Generator | np.random.RandomState | None = 0,
    n_jobs: int | None = None,
    progress: bool | None = None,
    **misspelled: object,
) -> S4VM:
    """Fit a safe semi-supervised SVM: `s4vm("y ~ .", data)` or `s4vm(x, y)`.

    Rows with a missing response are unlabeled. Without any, this is R's `e1071::svm()`.

    A term such as `guess(llm)` names a column of labels that may be wrong. Those are then changed
    only where the true labels show a gain, and the fit needs no label at all.

    Args:
        x: A formula, as text or formulaic's; or an array, a data frame or a sparse matrix.
        y: The response; after a formula, the data.
        formula: The formula, by name.
        data: The formula's data frame, by name.
        unlabeled: More unlabeled rows. A response column in them is never read.
        subset: The rows of `data` or `x` to use: 0-based positions, or a flag for each row.
        na_action: For rows with a missing predictor: "impute" fills the blanks, "omit" leaves the
            rows out, and "fail" refuses them. "auto" fills if there are unlabeled rows or a text,
            and else omits, as e1071 does.
        weights: Factors on `cost` for the labeled rows: a column's name, or a value for each
            row. A weight of 0 drops the label. A named column is no predictor.
        groups: Rows that no fold may separate, such as one patient's; given as `weights` are.
        unlabeled_label: A value of the response, such as 0 or "?", that marks an unlabeled row.
        text_model: A sentence model for the formula's `text()` terms, beside their words: a name or
            folder for sentence-transformers, or a function from a list of texts to a matrix.
        text_tuning: Whether to tune a copy of the sentence model on the labels, from about 20 of
            them. That takes about as long as encoding a few thousand texts, and the table is then
            encoded once more. A function is never tuned.
        guesses: The names of columns of guesses, where there is no formula. The first is the one
            to protect. A cell that names no class is no guess.
        classes: All the classes, as a list. Or a dict with a description of each, which lets a
            model of a text start with no label; an empty description leaves it to the name.
        type: "C-classification", "nu-classification", "one-classification", "eps-regression"
            or "nu-regression", or a unique prefix. By default it follows the response.
        kernel: "linear", "polynomial", "radial" (or "rbf") or "sigmoid", or a unique prefix.
        degree: The power of the polynomial kernel.
        gamma: The kernel's factor; by default 1 / the number of columns. "distance" is 1 / the
            mean distance between rows, and "scale" is scikit-learn's.
        coef0: The constant in the polynomial and sigmoid kernels.
        cost: The cost of an error on a labeled row, the paper's C1: 1, or 10 with a text.
        nu: For the nu types and one-classification.
        epsilon: The error that eps-regression ignores, in units of the scaled response.
        tolerance: libsvm's stopping rule.
        shrinking: Whether libsvm uses its shrinking heuristic.
        cachesize: libsvm's cache, in MB.
        scale: True (mean 0, deviation 1), False, a flag for each column, or "range" (0 to 1).
        class_weights: Factors on `cost` by class; "balanced", so that all classes weigh the same;
            or e1071's "inverse" of each class's labeled rows, which also lowers the cost.
        cross: The number of folds in a cross-validation on the labeled rows, or 0 for none.
        probability: Whether to calibrate libsvm's probabilities. A committee has its own, so only
            a fit without unlabeled rows, or by the published method, needs this.
        fitted: Whether the model offers `fitted`, `residuals` and `decision_values`.
        cost_unlabeled: The paper's C2. "auto" follows `cost` and the numbers of rows.
        balance: The paper's beta: how far a separator's class shares may stray from the
            labeled rows'. "auto" allows for labeled shares that mislead.
        class_prior: The class shares of the unlabeled rows, by class, if they are known.
        risk_aversion: The paper's lambda: how many labels put right outweigh one made wrong.
        search: How separators are found: "sampling" or "annealing".
        search_kernel: "learned": a committee of experts, of which the search is one. "same": the
            search alone, in the model's kernel. "auto" is "same" if `balance` or `cost_unlabeled`
            is a number.
        predictor: What labels new rows: the "committee", or one "svm" that imitates it. "auto" is
            the committee, but for a linear kernel without a text, whose SVM has `coef`.
        metric: What the guarantee and all scores are about: "accuracy", or "balanced_accuracy"
            for rare classes.
        n_starts: The search's starting points, the paper's N: 100 on its own, and in the committee
            10 (5 with more than two classes, 30 for annealing).
        n_separators: The most separators to keep, the paper's T: 10, or 3 for annealing. The
            committee keeps every member whose weight is near the largest.
        search_rows: With more unlabeled rows than this, the search uses a sample of this size.
        random_state: One seed gives one result, at any `n_jobs`. None draws a new seed.
        n_jobs: The number of threads; by default all cores.
        progress: Whether to show a bar; by default for long work that someone is watching.
        misspelled: Refused, with the name that was probably meant.

    Example:
        >>> from s4vm_formula.datasets import hide_labels, load_glass
        >>> df = hide_labels(load_glass(), "Type", keep=24, random_state=0)
        >>> model = s4vm("Type ~ .", data=df)
        >>> len(model.transduction)
        190
    """
    arguments = dict(locals())
    arguments.update(arguments.pop("misspelled"))
    training, _, options = prepare(**arguments)
    return fitted_model(training, options)


def fitted_model(training: Training, options: Options, keeper: Keeper | None = None) -> S4VM:
    """Tune any sentence model, and fit. The model keeps none of the texts."""
    rows, tuned = tuned_on_all(training.rows, options, keeper)
    if tuned:
        design = replace(with_tuned_texts(training.design, tuned), descriptions=rows.descriptions)
        training = replace(training, design=design, rows=replace(rows, texts=()))
    return S4VM(training, fit_and_warn(rows, options))


def prepare(
    x: Any = None, y: Any = None, *, formula: Any = None, **arguments: Any
) -> tuple[Training, Dataset, Options]:
    """Check the arguments of `s4vm` and read its rows. The options have their type resolved."""
    on_rows = {name: arguments.pop(name) for name in ROW_ARGUMENTS if name in arguments}
    options = read_options(arguments)
    x, y, formula = (from_formulaic(from_rpy2(given)) for given in (x, y, formula))
    if (x is None) == (formula is None) or not isinstance(formula, str | None):
        raise TypeError("Give one formula or one matrix, as in s4vm('y ~ .', df) or s4vm(x, y).")
    given = x if formula is None else formula
    training = read_training(
        given, y, type=options.type, progress=options.progress, n_jobs=options.n_jobs, **on_rows
    )
    return training, training.rows, replace(options, type=training.type)
