"""Which rows play which part, and the classes in e1071's order."""

from dataclasses import dataclass

import numpy as np

from .arrays import Floats, Ints, sampled, with_every_class
from .messages import only_one_class
from .options import Options
from .scaled_rows import MAX_ROWS

MAX_CLASSES = 100
MOST_SAMPLED_LABELS = 2500
MAX_COST = 1e15  # the search holds costs and their sums in float32


@dataclass(frozen=True, eq=False)
class RowPartition:
    """`known` has the classes of the `labeled` rows, as positions in `labels`.

    `weights` and `groups` follow `labeled`; `class_weights` and `class_prior` follow `labels`.
    The search sees the `anchors`, positions in `labeled`, and the `searched` ones in `unlabeled`.
    """

    labeled: Ints
    unlabeled: Ints
    labeled_sample: Ints
    unlabeled_sample: Ints
    classes: Ints
    weights: Floats
    groups: Floats | None
    class_codes: Ints
    class_weights: Floats
    class_prior: Floats | None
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
        codes, firsts, classes = np.unique(y[labeled], return_index=True, return_inverse=True)
        if len(codes) == 1:
            raise only_one_class(level_names[int(codes[0])])
        if not len(codes):
            raise ValueError("The labeled rows must have two classes or more, not 0.")
        by_appearance = np.argsort(firsts)
        labels, known = codes[by_appearance].astype(np.intp), np.argsort(by_appearance)[classes]
        weights = np.ones(len(known)) if row_weights is None else row_weights[labeled]
        class_weights = _class_weights(options, known, labels, level_names)
        random = np.random.default_rng(options.random_state)
        searched = sampled(len(unlabeled), options.search_rows, random)
        searched = searched[~np.isin(unlabeled[searched], wild)]
        seed = int(random.integers(2**63))
        # The published method keeps every labeled row as long as its kernel has room.
        has_room = not options.uses_committee and len(known) + len(searched) <= MAX_ROWS
        anchors = sampled(len(known), len(known) if has_room else MOST_SAMPLED_LABELS, random)
        anchors = with_every_class(anchors, known)
        if len(unlabeled):
            _refuse_large_costs(options, float(class_weights.max() * weights.max()))
            _refuse_large_search(len(anchors), len(searched), labels)
        prior = _class_prior(options.class_prior, labels, level_names)
        return cls(
            labeled,
            unlabeled,
            anchors,
            searched,
            known,
            weights,
            None if groups is None else groups[labeled],
            labels,
            class_weights,
            prior,
            seed,
        )

    @property
    def sample_rows(self) -> Ints:
        """The rows of the anchors, then the searched ones."""
        return np.concatenate(
            [self.labeled[self.labeled_sample], self.unlabeled[self.unlabeled_sample]]
        )

    @property
    def sample_weights(self) -> Floats:
        """Each anchor's own weight times its class's."""
        return (self.weights * self.class_weights[self.classes])[self.labeled_sample]

    @property
    def is_tilted(self) -> bool:
        """Whether weights or a prior move the boundary away from even odds."""
        weights = self.weights * self.class_weights[self.classes]
        return self.class_prior is not None or bool(np.ptp(weights) > 0)


def _refuse_large_search(n_anchors: int, n_searched: int, labels: Ints) -> None:
    if n_anchors + n_searched > MAX_ROWS:
        raise ValueError(
            f"The search's kernel is limited to {MAX_ROWS} rows, but would have {n_anchors} "
            f"labeled and {n_searched} unlabeled ones. Lower `search_rows`."
        )
    if len(labels) > MAX_CLASSES:
        raise ValueError(
            f"Unlabeled rows can be used with at most {MAX_CLASSES} classes, not {len(labels)}."
        )


def _refuse_large_costs(options: Options, weight: float) -> None:
    for name, cost in {"cost": options.cost, "cost_unlabeled": options.cost_unlabeled}.items():
        if not isinstance(cost, str) and max(cost, cost * weight, weight) > MAX_COST:
            raise ValueError(
                f"With unlabeled rows, `{name}`, each weight and their product must be at "
                f"most {MAX_COST:g}."
            )


def _class_weights(
    options: Options, known: Ints, labels: Ints, level_names: tuple[str, ...]
) -> Floats:
    given = options.class_weights or ("balanced" if options.is_balanced else {})
    if given == "inverse":
        return 1 / np.bincount(known)
    if isinstance(given, str):
        sizes = np.bincount(known)
        return np.asarray(sizes.mean() / sizes)
    _refuse_unknown_classes("class_weights", given, level_names)
    return np.array([given.get(level_names[code], 1.0) for code in labels])


def _class_prior(
    given: dict[str, float] | None, labels: Ints, level_names: tuple[str, ...]
) -> Floats | None:
    if given is None:
        return None
    _refuse_unknown_classes("class_prior", given, level_names)
    for name in (level_names[code] for code in labels if level_names[code] not in given):
        raise ValueError(f"`class_prior` must give a share for every class, but lacks {name!r}.")
    shares = np.array([given[level_names[code]] for code in labels])
    shares /= shares.max()  # so that the sum cannot overflow
    return np.asarray(shares / shares.sum())


def _refuse_unknown_classes(
    argument: str, given: dict[str, float], level_names: tuple[str, ...]
) -> None:
    for name in (name for name in given if name not in level_names):
        raise ValueError(f"`{argument}` names {name!r}, which is not a class of the response.")
