"""`tune`, `tune_s4vm` and `best_s4vm`: e1071's tune, tune.svm and best.svm."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any, cast

import numpy as np

from ..._base.messages import warn
from ..._base.options import Options
from ..._base.warning_classes import FitWarning
from ..._fitting.grouped_copies import with_copies_grouped
from ..._fitting.out_of_fold import plan_folds
from ..._fitting.rows.dataset import Dataset
from ..._model.model import S4VM
from ..._model.s4vm import fitted_model, prepare, s4vm
from .control import TuneControl
from .grid import list_settings, read_ranges, with_setting
from .performances import Scorer
from .pooled import check_measure, constant_answers, no_skill
from .result import Tuning
from .splits import describe_splits, draw_splits
from .trials import run_trials
from .validation import read_validation

# The arguments for which `tune_s4vm` takes a list of values.
_LISTS = (
    *("degree", "gamma", "coef0", "cost", "nu", "class_weights", "epsilon"),
    *("cost_unlabeled", "balance", "risk_aversion"),
)


def tune(
    method: Callable[..., S4VM] | str,
    x: Any = None,
    y: Any = None,
    *,
    ranges: Mapping[str, Any] | None = None,
    tunecontrol: TuneControl | None = None,
    validation_x: Any = None,
    validation_y: Any = None,
    **arguments: Any,
) -> Tuning:
    """Search a grid of settings: `tune(s4vm, "y ~ .", data, ranges={"cost": [1, 10]})`.

    All settings are scored on the same splits of the labeled rows. Unlabeled rows join every fit.
    Folds spread each class evenly, and keep a group or the copies of a row together. A class with
    one label counts as one error. The training rows of a fixed split or a bootstrap sample always
    have a row of every class.

    Args:
        method: `s4vm`.
        x: An R formula, or the predictors.
        y: The response; after a formula, the data.
        ranges: The values to try, by argument of `s4vm`. Without it, one setting is scored.
        tunecontrol: From `tune_control`. By default ten folds, or the validation set if given.
        validation_x: Rows to score in place of held-out ones; with a formula, with the response.
            `sampling` must then be "fix", which is the default, or "bootstrap".
        validation_y: Their response.
        arguments: For `s4vm`: `data`, `unlabeled`, `groups`, `random_state`, fixed settings. The
            error follows `metric`. `cross` and `probability` apply to the best model alone.

    Example:
        >>> from s4vm_formula.datasets import load_glass
        >>> tune(s4vm, "Type ~ .", load_glass(), ranges={"cost": [0.01, 10]}).best_parameters
        {'cost': 10}
    """
    if method is not s4vm and not (isinstance(method, str) and method == "s4vm"):
        raise TypeError("The first argument must be s4vm, as in tune(s4vm, 'y ~ .', data=df).")
    control = _read_control(tunecontrol, has_validation=validation_x is not None)
    grid = read_ranges(ranges, fixed=arguments)
    first_type = {"type": grid["type"][0]} if "type" in grid else {}
    training, dataset, options = prepare(x, y, **arguments, **first_type)
    _refuse_untunable(dataset, options)
    validation = read_validation(training, validation_x, validation_y)

    random = np.random.default_rng(options.random_state)
    grouped = with_copies_grouped(dataset, control.cross * (control.sampling == "cross"))
    splits = draw_splits(grouped, control, validation is not None, random)
    seeds = random.integers(2**32, size=control.nrepeat).tolist()
    settings = list_settings(grid, control.random, random)
    candidates = [with_setting(options, setting) for setting in settings]
    truths = [validation.y if validation else dataset.y[split.held_out] for split in splits]
    measure = options.measure if control.error_fun is None else control.error_fun
    check_measure(measure, options, truths)
    scorer = Scorer(truths, control, measure, training.response.decode)

    trials = run_trials(grouped, splits, validation, candidates, seeds)
    table = scorer.table(settings, trials)
    best = int(table["error"].argmin())
    least = float(table["error"].iloc[best])
    constants = scorer.of_constants(constant_answers(dataset, splits, truths, measure))
    if caution := no_skill(least, constants, candidates[best]):
        warn(caution, FitWarning)
    model = fitted_model(training, candidates[best]) if control.best_model else None
    return Tuning(
        best_parameters=settings[best],
        best_performance=least,
        best_model=model,
        performances=table if control.performances else None,
        sampling=describe_splits(splits, control),
        train_ind=[training.positions[split.train] for split in splits],
        n_omitted=training.n_omitted,
    )


def tune_s4vm(x: Any = None, y: Any = None, **arguments: Any) -> Tuning:
    """`tune` with the values to try as arguments: `tune_s4vm("y ~ .", data, cost=[1, 10])`.

    These take lists: `degree`, `gamma`, `coef0`, `cost`, `nu`, `class_weights`, `epsilon`,
    `cost_unlabeled`, `balance` and `risk_aversion`. The other arguments go to `tune`.

    Example:
        >>> from s4vm_formula.datasets import load_glass
        >>> tune_s4vm("Type ~ .", load_glass(), cost=[0.01, 10]).best_parameters
        {'cost': 10}
    """
    lists = {name: values for name, values in arguments.items() if name in _LISTS}
    others = {name: value for name, value in arguments.items() if name not in _LISTS}
    ranges = read_ranges(others.pop("ranges", None), fixed=lists) | lists
    return tune(s4vm, x, y, ranges=ranges, **others)


def best_s4vm(x: Any = None, y: Any = None, **arguments: Any) -> S4VM:
    """The best model of `tune_s4vm`, which takes the same arguments.

    Example:
        >>> from s4vm_formula.datasets import load_glass
        >>> best_s4vm("Type ~ .", load_glass(), cost=[0.01, 10]).cost
        10.0
    """
    has_validation = arguments.get("validation_x") is not None
    control = _read_control(arguments.pop("tunecontrol", None), has_validation)
    result = tune_s4vm(x, y, tunecontrol=replace(control, best_model=True), **arguments)
    return cast(S4VM, result.best_model)


def _read_control(control: TuneControl | None, has_validation: bool) -> TuneControl:
    if control is None:
        return TuneControl(sampling="fix" if has_validation else "cross")
    if not isinstance(control, TuneControl):
        raise TypeError("`tunecontrol` must come from tune_control(), as in tune_control(cross=5).")
    if has_validation and control.sampling == "cross":
        raise ValueError('A validation set needs `sampling` "fix" or "bootstrap" in tune_control.')
    return control


def _refuse_untunable(dataset: Dataset, options: Options) -> None:
    if not (options.classifies or options.regresses):
        raise ValueError("`tune` needs a response to score, and one-classification has none.")
    # So that the best model's `cross` cannot fail after the search.
    plan_folds(with_copies_grouped(dataset, options.cross), options)
