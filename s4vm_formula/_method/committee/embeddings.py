"""The experts for texts and vectors, whose many columns are one point in a space.

Such columns are not standardized one by one, since their spreads are the signal. It is a row's
direction that counts, and its neighbours among the unlabeled rows steady that direction.
"""

from collections.abc import Iterator
from operator import itemgetter
from typing import NamedTuple

import numpy as np
from sklearn.utils.extmath import row_norms

from ..._base.arrays import NO_ROWS, Floats, Ints, Matrix, Singles, dense
from ..._base.variables import Variable, of_kind
from .. import constants
from ..scaled_rows import ScaledRows
from .graph import Graph, as_links, graph_features, nearest_points
from .kernels import ViewKernel, laplace, radial_kernel
from .members import Learns, MemberKind, Reads
from .views import Block, View, normalized, principal_axes, unscaled, whitened

_WORDS = MemberKind("words", Reads.EMBEDDINGS, "the words of a text")
_SENTENCES = MemberKind("sentences", Reads.EMBEDDINGS, "the sentence model's view of a text")
_VECTOR = MemberKind("vector", Reads.EMBEDDINGS, "a column of vectors")
_ALL = MemberKind("all embeddings", Reads.EMBEDDINGS, "all that the texts or vectors hold together")
_WITH_COLUMNS = MemberKind(
    "embeddings and columns", Reads.EMBEDDINGS, "texts or vectors together with the other columns"
)


def _variant(kind: MemberKind, before: str = "", after: str = "") -> MemberKind:
    """A member that looks at the same thing in another way, or at another of its sort."""
    return kind._replace(name=f"{before}{kind.name}{after}")


class _Part(NamedTuple):
    """Two views of an embedding with rows of length 1, or 0 for an empty text."""

    kind: MemberKind
    share: float  # of its variable's variance, when all parts are joined
    plain: View  # in which neighbours are found
    sharpened: View  # with its widest axes stretched


def embedding_kernels(
    sample: Block, ranks: View | None, graph: Graph, is_linear: bool
) -> Iterator[tuple[MemberKind, ViewKernel]]:
    """The kernels of the experts for each embedding, and for all of them together.

    `ranks` is the view of the table's other columns, if it has any.
    """
    embeddings = of_kind(sample.x.variables, "text", "vector")
    parts = []
    for place, variable in enumerate(embeddings):
        number = f" {place + 1}" if len(embeddings) > 1 else ""
        parts += _parts_of(variable, number, sample)
        if variable.kind == "vector":
            yield from _kernels_with_length(variable, number, sample, graph, is_linear)
    if not parts:
        return
    if len(parts) > 1:
        parts.append(_joined(parts))

    for part in parts:
        best = sharpened = normalized(itemgetter(part.sharpened), sample)
        # Guesses are learned in the last part, which holds all, and descriptions in its best view.
        learns = Learns.GUESSES if part is parts[-1] else Learns.NOTHING
        if_best = learns | Learns.DESCRIPTIONS if learns else learns
        yield part.kind._replace(learns=if_best if is_linear else learns), ViewKernel(sharpened)
        if not is_linear:
            best = _smoothed(part, sample)
            yield _variant(part.kind, "smoothed ")._replace(learns=if_best), ViewKernel(best)
            radial = radial_kernel(sharpened, constants.EMBEDDING_GAMMA, sample)
            yield _variant(part.kind, "radial "), radial
    if ranks is not None:
        learning = _WITH_COLUMNS._replace(learns=Learns.GUESSES)
        kind = learning if is_linear else _WITH_COLUMNS
        yield kind, _with_columns(sharpened, ranks, sample, is_linear)
        if not is_linear:
            smoothed = _with_columns(best, ranks, sample, is_linear)
            yield _variant(learning, "smoothed "), smoothed


def _parts_of(variable: Variable, number: str, sample: Block) -> list[_Part]:
    def part(kind: MemberKind, share: float, columns: slice, power: float) -> _Part:
        return _part(_variant(kind, after=number), share, columns, power, sample)

    if variable.kind == "vector":
        return [part(_VECTOR, 1, variable.columns, constants.VECTOR_POWER)]
    sentences, share = variable.sentence_columns, constants.WORDS_SHARE
    words = slice(variable.start, sentences.start)
    if not variable.n_sentence_columns:
        return [part(_WORDS, 1, words, constants.WORDS_POWER)]
    return [
        part(_WORDS, share, words, constants.WORDS_POWER),
        part(_SENTENCES, 1 - share, sentences, constants.VECTOR_POWER),
    ]


def _part(kind: MemberKind, share: float, columns: slice, power: float, sample: Block) -> _Part:
    """The spreads of the embedding's principal axes are raised to the `power`."""
    centered = _centered(columns, sample)
    components, spreads = principal_axes(centered, sample)
    stretch = spreads ** (power - 1)
    return _Part(
        kind,
        share,
        plain=lambda block: _unit_rows(block[components]),
        sharpened=lambda block: _unit_rows(block[components] * stretch),
    )


def _centered(columns: slice, sample: Block) -> View:
    """Rows of zeros, such as empty texts, stay zeros, so that they favour no class."""
    x = dense(sample[unscaled][:, columns])
    unit = max(float(abs(x).max()), 1e-300)  # for single precision
    center = (x / unit).sum(axis=0) / max(x.any(axis=1).sum(), 1)

    def centered(block: Block) -> Singles:
        cells = dense(block[unscaled][:, columns])
        with np.errstate(over="ignore"):
            moved = np.clip(cells / unit - center, -1e4, 1e4, dtype=np.float32)
        moved[~cells.any(axis=1)] = 0
        return np.asarray(moved)

    return centered


def _joined(parts: list[_Part]) -> _Part:
    sizes = [np.float32(part.share**0.5) for part in parts]

    def side_by_side(views: list[View]) -> View:
        pairs = list(zip(sizes, views, strict=True))
        return lambda block: _unit_rows(np.hstack([size * block[view] for size, view in pairs]))

    plain, sharpened = [part.plain for part in parts], [part.sharpened for part in parts]
    return _Part(_ALL, 1, side_by_side(plain), side_by_side(sharpened))


def _smoothed(part: _Part, sample: Block) -> View:
    """Each row, drawn toward its nearest rows in the sample, and those toward theirs.

    This is the diffusion of Zhou et al. (NIPS 2003), on features in place of labels. A row outside
    the sample takes the last step alone.
    """
    points, start = sample[part.plain], sample[part.sharpened]
    is_directed = row_norms(points) > 0
    n_nearest = min(constants.SMOOTHING_NEIGHBOURS + 1, len(points))  # a point is its own nearest
    pull = np.float32(constants.SMOOTHING_PULL)

    def links(block: Block) -> Matrix:
        """(rows, points), weighted by the cosine."""
        neighbours, squared = nearest_points(block[part.plain], points, n_nearest)
        has_direction = block[part.plain].any(axis=1)[:, None] & is_directed[neighbours]
        return as_links(neighbours, (1 - squared / 2).clip(0) * has_direction, len(points))

    def step(rows: Singles, weights: Matrix, reached: Singles) -> Singles:
        totals = weights.sum(axis=1)[:, None] + np.float32(1e-6)
        return np.asarray((1 - pull) * rows + pull * (weights @ reached) / totals)

    both_ways, reached = sample[links].maximum(sample[links].T), start
    for _ in range(constants.SMOOTHING_STEPS - 1):
        reached = step(start, both_ways, reached)
    center = reached.mean(axis=0)

    def smoothed(block: Block) -> Singles:
        features = step(block[part.sharpened], block[links], reached)
        return _unit_rows((features - center) * features.any(axis=1, keepdims=True))

    return normalized(smoothed, sample)


def smoothed_among(vectors: Floats) -> Singles:
    """The smoothed expert's features, for vectors that are a sample of their own."""
    x = ScaledRows(vectors, np.zeros(vectors.shape[1], dtype=bool), np.asarray, NO_ROWS)
    sample = Block(x, np.arange(len(vectors)))
    part = _part(_VECTOR, 1, slice(None), constants.VECTOR_POWER, sample)
    return np.asarray(sample[_smoothed(part, sample)])


def tuned_scores(sample: Block, class_codes: Ints) -> View | None:
    """What tuned sentence models add to the scores (rows, classes), if there are any."""
    texts = [variable for variable in sample.x.variables if variable.n_score_columns]
    columns = [text.score_columns.start + class_codes for text in texts]

    def scores(block: Block) -> Singles:
        parts = [dense(block[unscaled][:, of_text]) for of_text in columns]
        return np.asarray(np.sum(parts, axis=0), dtype=np.float32)

    return scores if texts else None


def _with_columns(embedding: View, ranks: View, sample: Block, is_linear: bool) -> ViewKernel:
    """Half the embedding's kernel and half the columns', which is half linear and half Laplace."""
    width, linear_share = sample[embedding].shape[1], 1.0 if is_linear else 0.5
    sizes = np.sqrt([0.5, 0.5 * linear_share], dtype=np.float32)

    def both(block: Block) -> Singles:
        return np.hstack([sizes[0] * block[embedding], sizes[1] * block[ranks]])

    def function(a: Singles, b: Singles) -> Singles:
        curved = laplace(a[:, width:] / sizes[1], b[:, width:] / sizes[1])
        return np.asarray(a @ b.T + 0.5 * (1 - linear_share) * curved)

    return ViewKernel(both, None if is_linear else function)


def _kernels_with_length(
    variable: Variable, number: str, sample: Block, graph: Graph, is_linear: bool
) -> Iterator[tuple[MemberKind, ViewKernel]]:
    """For vectors that are measurements, such as positions or spectra, whose length matters too."""
    vectors = normalized(_centered(variable.columns, sample), sample)
    white = whitened(*principal_axes(vectors, sample), sample)
    yield _variant(_VECTOR, "whitened ", number), ViewKernel(white)
    if not is_linear:
        yield _variant(_VECTOR, after=f" distance{number}"), ViewKernel(vectors, laplace)
        chains = graph_features(vectors, sample, graph)
        yield _variant(_VECTOR, after=f" graph{number}"), ViewKernel(chains)


def _unit_rows(x: Singles) -> Singles:
    return np.asarray(x / np.maximum(row_norms(x), np.float32(1e-20))[:, None])
