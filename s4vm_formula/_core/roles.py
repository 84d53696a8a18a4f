"""Which rows play which part, and the classes in e1071's order."""

from dataclasses import dataclass

import numpy as np

from .arrays import Floats, Ints
from .options import Options
from .svm.smo import MAX_ROWS

MAX_CLASSES = 100
MAX_COST = 1e15  # the search holds costs and their sums in float32


@dataclass(frozen=True, eq=False)
class Roles:
    """`known` has the classes of the `labeled` rows, as positions in `labels`.

    `class_weights` and `class_prior` follow `labels` too. `searched` are positions in `unlabeled`.
    """

    labeled: Ints
    unlabeled: Ints
    searched: Ints
    known: Ints
    labels: Ints
    class_weights: Floats
    class_prior: Floats | None
    seed: int

    @classmethod
    def read(cls, y: Floats, level_names: tuple[str, ...], options: Options) -> "Roles":
        labeled, unlabeled = np.flatnonzero(~np.isnan(y)), np.flatnonzero(np.isnan(y))
        codes, firsts, classes = np.unique(y[labeled], return_index=True, return_inverse=True)
        if len(codes) < 2:
            raise ValueError(f"The labeled rows must have two classes or more, not {len(codes)}.")
        by_appearance = np.argsort(firsts)
        labels, known = codes[by_appearance].astype(np.intp), np.argsort(by_appearance)[classes]
        weights = _class_weights(options.class_weights, known, labels, level_names)
        if len(unlabeled):
            _refuse_large_costs(options, float(weights.max()))
            _refuse_large_search(len(labeled), min(len(unlabeled), options.search_rows), labels)
        random = np.random.default_rng(options.random_state)
        searched = np.arange(len(unlabeled))
        if len(unlabeled) > options.search_rows:
            searched = np.sort(random.choice(searched, options.search_rows, replace=False))
        return cls(
            labeled=labeled,
            unlabeled=unlabeled,
            searched=searched,
            known=known,
            labels=labels,
            class_weights=weights,
            class_prior=_class_prior(options.class_prior, labels, level_names),
            seed=int(random.integers(2**63)),
        )

    @property
    def in_search(self) -> Ints:
        """The labeled rows, then the searched ones."""
        return np.concatenate([self.labeled, self.unlabeled[self.searched]])


def _refuse_large_search(n_labeled: int, n_searched: int, labels: Ints) -> None:
    if n_labeled + n_searched > MAX_ROWS:
        raise ValueError(
            f"The search's kernel is limited to {MAX_ROWS} rows, but there are {n_labeled} labeled "
            f"and {n_searched} searched ones. Lower `search_rows`, or leave out the unlabeled rows."
        )
    if len(labels) > MAX_CLASSES:
        raise ValueError(
            f"Unlabeled rows can be used with at most {MAX_CLASSES} classes, not {len(labels)}."
        )


def _refuse_large_costs(options: Options, weight: float) -> None:
    for name, cost in {"cost": options.cost, "cost_unlabeled": options.cost_unlabeled}.items():
        if not isinstance(cost, str) and max(cost, cost * weight, weight) > MAX_COST:
            raise ValueError(
                f"With unlabeled rows, `{name}`, each class weight and their product must be at "
                f"most {MAX_COST:g}."
            )


def _class_weights(
    given: dict[str, float] | str | None, known: Ints, labels: Ints, level_names: tuple[str, ...]
) -> Floats:
    if isinstance(given, str):
        return 1 / np.bincount(known)
    _refuse_unknown_classes("class_weights", given or {}, level_names)
    return np.array([(given or {}).get(level_names[code], 1.0) for code in labels])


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
