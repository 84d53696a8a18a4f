"""What the fits call. A dataset with no `texts` to tune passes through as it is."""

from dataclasses import replace

from ..._base.options import Options
from ..rows.dataset import Dataset
from .columns import with_tuned
from .tuned_text import Keeper, TunedText


def retuned(part: Dataset, options: Options, *held_out: Dataset) -> list[Dataset]:
    """`part` and any `held_out` rows, with the scores of models tuned on the labels of `part`."""
    models = tune_part(part, options)
    return [with_tuned(rows, models) for rows in (part, *held_out)]


def tuned_on_all(
    dataset: Dataset, options: Options, keeper: Keeper | None
) -> tuple[Dataset, list[TunedText | None]]:
    """For the fit that the user gets: the dataset with its scores, and the models behind them."""
    models = _tune(dataset, options, keeper)
    return with_tuned(dataset, models), models


def tune_part(part: Dataset, options: Options) -> list[TunedText | None]:
    """For a fit that is only there to be scored."""
    return _tune(part, replace(options, progress=False), None)


def _tune(dataset: Dataset, options: Options, keeper: Keeper | None) -> list[TunedText | None]:
    if not dataset.texts:
        return []
    from .learning import tune_texts  # loads numba, which other fits do without

    return tune_texts(dataset, options, keeper)
