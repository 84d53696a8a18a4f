"""The decision regions in a plane, with the rows on top: e1071's plot.svm."""

from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from scipy.ndimage import gaussian_filter

from ..._base.arrays import Flags, Floats, Ints
from ..._base.plot_style import (
    GREY,
    Entry,
    as_label,
    class_colours,
    class_shape,
    side_legend,
    symbol,
    tick_at,
)
from .plane import Dimension

_MODEL_LINE: dict[str, Any] = {"color": "black", "linewidth": 1.2, "linestyle": "solid"}
_BASELINE_LINE: dict[str, Any] = {"color": GREY, "linewidth": 1.2, "linestyle": "dashed"}
_LABELED: dict[str, Any] = {"ms": 8, "markeredgecolor": "black", "zorder": 5}
_UNLABELED: dict[str, Any] = {"markersize": 4, "markeredgewidth": 0, "zorder": 3}
_SUPPORT: dict[str, Any] = {"marker": "x", "ms": 3, "mew": 0.6, "color": "black", "zorder": 6}
_CHANGED: dict[str, Any] = {"marker": "o", "ms": 9, "mew": 0.8, "mfc": "white", "zorder": 3.5}
_CROWD = 100  # labeled rows; more are drawn small
_LAYERS = 8  # in which the classes take turns, so that the last does not bury the others


@dataclass(frozen=True, eq=False)
class Rows:
    """The part that each row plays. Classes are positions in the scene's `class_names`."""

    classes: Ints
    labeled: Flags
    support: Flags
    changed: Flags


@dataclass(frozen=True, eq=False)
class Scene:
    """`regions` has a class for each grid point, (y, x); so has `baseline`, if it differs.

    A projection has a `strength` for each point's colour, and no boundaries or support vectors.
    """

    x: Dimension
    y: Dimension
    rows: Rows
    class_names: list[str]
    regions: Ints
    baseline: Ints | None
    strength: Floats | None


def draw_scene(ax: Axes, scene: Scene, fill: bool) -> None:
    if fill:
        _fill_regions(ax, scene)
    classes = _draw_classes(ax, scene)
    boundaries = _draw_boundaries(ax, scene) if scene.strength is None else []
    side_legend(ax, classes, _name_roles(scene.rows) + boundaries)
    for which, dimension in (("x", scene.x), ("y", scene.y)):
        ax.set(
            **{f"{which}label": as_label(dimension.name), f"{which}lim": dimension.grid[[0, -1]]}
        )
        if dimension.levels is not None:
            tick_at(ax, which, np.arange(len(dimension.levels), dtype=float), dimension.levels)


def _fill_regions(ax: Axes, scene: Scene) -> None:
    # The last is white, for -1, where there is no class.
    colours = np.vstack([class_colours(len(scene.class_names)), np.ones(3)])
    depth = 0.22 if scene.strength is None else 0.3 * scene.strength[..., None]
    (left, right), (bottom, top) = scene.x.grid[[0, -1]], scene.y.grid[[0, -1]]
    image, extent = 1 - depth * (1 - colours[scene.regions]), (left, right, bottom, top)
    ax.imshow(image, extent=extent, origin="lower", aspect="auto", interpolation="bilinear")


def _draw_classes(ax: Axes, scene: Scene) -> list[Entry]:
    """Draw the rows, and return the legend's entry for each class that is in the picture."""
    entries: list[Entry] = []
    rows, layers = scene.rows, np.arange(len(scene.rows.classes)) % _LAYERS
    labeled = _LABELED | ({"ms": 4.5, "mew": 0.4} if rows.labeled.sum() > _CROWD else {})
    unchanged, ringed = ~rows.labeled & ~rows.changed, _UNLABELED | {"zorder": 4}
    roles = (rows.labeled, labeled), (unchanged, _UNLABELED), (rows.changed, ringed)
    for code, colour in enumerate(class_colours(len(scene.class_names))):
        look = {"marker": class_shape(code), "color": colour}
        members = rows.classes == code
        for layer, (which, role) in product(range(_LAYERS), roles):
            height = {"zorder": role["zorder"] + layer / 100}
            _draw_rows(ax, scene, members & which & (layers == layer), look | role | height)
        _draw_rows(ax, scene, members & rows.changed, look | _CHANGED | {"gid": "changed"})
        if members.any() or code in scene.regions:
            entries.append((symbol(**look, markersize=8), scene.class_names[code]))
    return entries


def _name_roles(rows: Rows) -> list[Entry]:
    roles = [(rows.labeled, _LABELED, "labeled"), (~rows.labeled, _UNLABELED, "unlabeled")]
    roles.append((rows.changed, _CHANGED, "changed"))
    neutral = {"marker": "o", "color": "grey"}
    return [(symbol(**neutral | look), text) for members, look, text in roles if members.any()]


def _draw_rows(ax: Axes, scene: Scene, which: Flags, look: dict[str, Any]) -> None:
    if which.any():
        ax.plot(scene.x.rows[which], scene.y.rows[which], linestyle="none", **look)


def _draw_boundaries(ax: Axes, scene: Scene) -> list[Entry]:
    _draw_rows(ax, scene, scene.rows.support, _SUPPORT | {"gid": "support"})
    _outline(ax, scene, scene.regions, _MODEL_LINE)
    looks = {"support vector": _SUPPORT} if scene.rows.support.any() else {}
    if scene.baseline is not None:
        _outline(ax, scene, scene.baseline, _BASELINE_LINE)
        looks |= {"S4VM": _MODEL_LINE, "plain SVM": _BASELINE_LINE}
    return [(symbol(**look), text) for text, look in looks.items()]


def _outline(ax: Axes, scene: Scene, regions: Ints, line: dict[str, Any]) -> None:
    """Each border is drawn once, by the earlier of its classes, or dashes would fill each other."""
    for code in np.unique(regions)[:-1]:
        # A slight blur takes the grid's stair steps out of the line.
        inside = gaussian_filter((regions == code).astype(float), sigma=1.2, mode="nearest")
        known = np.ma.masked_array(inside, regions < code)
        look = {f"{name}s": value for name, value in line.items()}
        ax.contour(scene.x.grid, scene.y.grid, known, levels=[0.5], **look)
