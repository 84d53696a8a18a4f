"""Which rows play which part, and the classes in e1071's order."""

from dataclasses import dataclass

import numpy as np

from .._base.arrays import Floats, Ints, sampled, with_every_class
from .._base.options import Options
from .scaled_rows import MAX_ROWS

MAX_CLASSES = 300
MAX_SEARCHED_CLASSES = 100  # the search holds an SVM for each pair of classes, for every start
MOST_SAMPLED_LABELS = 2500
MAX_COST = 1e15  # the search holds costs and their sums in float32


@dataclass(frozen=True, eq=False)
class RowPartition:
    """The labeled and the unlabeled rows, and the sample of each that the method learns from."""

    labeled: Ints  # rows of the dataset
    unlabeled: Ints  # rows of the dataset
    labeled_sample: Ints  # positions in `labeled`
    unlabeled_sample: Ints  # positions in `unlabeled`, never of a wild row
    classes: Ints  # of each labeled row, as a position in `class_codes`
    weights: Floats  # of each labeled row
    groups: Floats | None  # of each labeled row
    class_codes: Ints  # the response's code for each class, in order of first appearance
    class_weights: Floats  # of each class
    class_prior: Floats | None  # of each class
    seed: int

    @classmethod
    def read(
        cls,
        y: Floats,
        row_weights: Floats | None,
        groups: Floats | None,
        wild: Ints,
        level_names: tuple[str, ...],
        options: Options,
    ) -> "RowPartition":
        labeled, unlabeled = np.flatnonzero(~np.isnan(y)), np.flatnonzero(np.isnan(y))
        codes, firsts, coded = np.unique(y[labeled], return_index=True, return_inverse=True)
        by_appearance = np.argsort(firsts)
        class_codes, classes = (
            codes[by_appearance].astype(np.intp),
            np.argsort(by_appearance)[coded],
        )
        weights = np.ones(len(classes)) if row_weights is None else row_weights[labeled]
        class_weights = read_class_weights(options, classes, class_codes, level_names)
        random = np.random.default_rng(options.random_state)
        unlabeled_sample = sampled(len(unlabeled), options.search_rows, random)
        unlabeled_sample = unlabeled_sample[~np.isin(unlabeled[unlabeled_sample], wild)]
        seed = int(random.integers(2**63))
        # The published method keeps every labeled row as long as its kernel has room.
        has_room = not options.uses_committee and len(classes) + len(unlabeled_sample) <= MAX_ROWS
        labeled_sample = sampled(
            len(classes), len(classes) if has_room else MOST_SAMPLED_LABELS, random
        )
        labeled_sample = with_every_class(labeled_sample, classes)
        if len(unlabeled):
            _refuse_large_costs(options, class_weights.max(initial=0) * weights.max(initial=0))
            _refuse_large_search(len(labeled_sample), len(unlabeled_sample))
            refuse_many_classes(len(class_codes), options)
        prior = read_class_prior(options.class_prior, class_codes, level_names)
        return cls(
            labeled,
            unlabeled,
            labeled_sample,
            unlabeled_sample,
            classes,
            weights,
            None if groups is None else groups[labeled],
            class_codes,
            class_weights,
            prior,
            seed,
        )

    @property
    def sample_rows(self) -> Ints:
        """The dataset's rows in the two samples, the labeled ones first."""
        return np.concatenate(
            [self.labeled[self.labeled_sample], self.unlabeled[self.unlabeled_sample]]
        )

    @property
    def sample_weights(self) -> Floats:
        """Each sampled label's weight times its class's."""
        return (self.weights * self.class_weights[self.classes])[self.labeled_sample]

    def n_searched(self, options: Options) -> int:
        """The unlabeled rows that a summary says the search saw."""
        is_sample = len(self.unlabeled) > options.search_rows
        return len(self.unlabeled_sample if is_sample else self.unlabeled)

    @property
    def is_tilted(self) -> bool:
        """Whether weights or a prior move the boundary away from even odds."""
        weights = self.weights * self.class_weights[self.classes]
        return self.class_prior is not None or bool(np.ptp(weights) > 0)


def _refuse_large_search(n_labeled: int, n_searched: int) -> None:
    if n_labeled + n_searched > MAX_ROWS:
        raise ValueError(
            f"The search's kernel is limited to {MAX_ROWS} rows, but would have {n_labeled} "
            f"labeled and {n_searched} unlabeled ones. Lower `search_rows`."
        )


def refuse_many_classes(n_classes: int, options: Options) -> None:
    most = MAX_CLASSES if options.uses_committee else MAX_SEARCHED_CLASSES
    if n_classes > most:
        method = "" if options.uses_committee else " by the published method"
        raise ValueError(
            f"Unlabeled rows can be used{method} with at most {most} classes, not {n_classes}."
        )


def _refuse_large_costs(options: Options, weight: float) -> None:
    for name, cost in {
        "cost": options.label_cost,
        "cost_unlabeled": options.cost_unlabeled,
    }.items():
        if not isinstance(cost, str) and max(cost, cost * weight, weight) > MAX_COST:
            raise ValueError(
                f"With unlabeled rows, `{name}`, each weight and their product must be at "
                f"most {MAX_COST:g}."
            )


def read_class_weights(
    options: Options, classes: Ints, class_codes: Ints, level_names: tuple[str, ...]
) -> Floats:
    given = options.class_weights or ("balanced" if options.is_balanced else {})
    if given == "inverse":
        return 1 / np.bincount(classes)
    if isinstance(given, str):
        sizes = np.bincount(classes)
        return np.asarray(len(classes) / (len(sizes) * sizes))
    _refuse_unknown_classes("class_weights", given, level_names)
    return np.array([given.get(level_names[code], 1.0) for code in class_codes])


def read_class_prior(
    given: dict[str, float] | None, class_codes: Ints, level_names: tuple[str, ...]
) -> Floats | None:
    if given is None:
        return None
    _refuse_unknown_classes("class_prior", given, level_names)
    for name in (level_names[code] for code in class_codes if level_names[code] not in given):
        raise ValueError(f"`class_prior` must give a share for every class, but lacks {name!r}.")
    shares = np.array([given[level_names[code]] for code in class_codes])
    shares /= shares.max(initial=0)  # so that the sum cannot overflow
    return np.asarray(shares / shares.sum())


def _refuse_unknown_classes(
    argument: str, given: dict[str, float], level_names: tuple[str, ...]
) -> None:
    for name in (name for name in given if name not in level_names):
        raise ValueError(f"`{argument}` names {name!r}, which is not a class of the response.")
