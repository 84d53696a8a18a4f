"""The decision regions in a plane, with the rows on top: e1071's plot.svm."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from scipy.ndimage import gaussian_filter

from ..._core.arrays import Flags, Ints
from .plane import Dimension
from .style import GREY, class_colours, class_shape, plain, side_legend, symbol, tick_at

_MODEL_LINE: dict[str, Any] = {"color": "black", "linewidth": 1.2, "linestyle": "solid"}
_BASELINE_LINE: dict[str, Any] = {"color": GREY, "linewidth": 1.2, "linestyle": "dashed"}
_LABELED: dict[str, Any] = {"markersize": 8, "markeredgecolor": "black", "zorder": 5}
_UNLABELED: dict[str, Any] = {"markersize": 4, "markeredgewidth": 0, "zorder": 3}
_SUPPORT: dict[str, Any] = {
    "marker": "x",
    "markersize": 4,
    "markeredgewidth": 0.7,
    "color": "black",
    "zorder": 6,
}
_CHANGED: dict[str, Any] = {
    "marker": "o",
    "markersize": 8,
    "markeredgewidth": 0.7,
    "fillstyle": "none",
    "color": "black",
    "zorder": 4,
}


@dataclass(frozen=True, eq=False)
class Rows:
    """The part that each row plays. Classes are positions in the scene's `class_names`."""

    classes: Ints
    labeled: Flags
    support: Flags
    changed: Flags


@dataclass(frozen=True, eq=False)
class Scene:
    """`regions` has a class for each grid point, y by x; so has `baseline`, if it differs."""

    x: Dimension
    y: Dimension
    rows: Rows
    class_names: list[str]
    regions: Ints
    baseline: Ints | None
    notes: list[str]


def draw_scene(ax: Axes, scene: Scene, fill: bool) -> None:
    if fill:
        _fill_regions(ax, scene)
    entries = _draw_classes(ax, scene) + _draw_roles(ax, scene) + _draw_boundaries(ax, scene)
    side_legend(ax, entries)
    for which, dimension in (("x", scene.x), ("y", scene.y)):
        ax.set(**{f"{which}label": plain(dimension.name), f"{which}lim": dimension.grid[[0, -1]]})
        if dimension.levels is not None:
            tick_at(ax, which, np.arange(len(dimension.levels), dtype=float), dimension.levels)
    ax.set_title("\n".join(scene.notes), loc="left", fontsize="small", color=GREY)


def _fill_regions(ax: Axes, scene: Scene) -> None:
    tints = 1 - 0.22 * (1 - class_colours(len(scene.class_names)))
    tints = np.vstack([tints, np.ones(3)])  # white for -1, where there is no class
    (left, right), (bottom, top) = scene.x.grid[[0, -1]], scene.y.grid[[0, -1]]
    ax.imshow(
        tints[scene.regions],
        extent=(left, right, bottom, top),
        origin="lower",
        aspect="auto",
        interpolation="bilinear",
    )


def _draw_classes(ax: Axes, scene: Scene) -> list[tuple[Artist, object]]:
    entries: list[tuple[Artist, object]] = []
    for code, colour in enumerate(class_colours(len(scene.class_names))):
        look = {"marker": class_shape(code), "color": colour}
        members = scene.rows.classes == code
        _draw_rows(ax, scene, members & scene.rows.labeled, look | _LABELED)
        _draw_rows(ax, scene, members & ~scene.rows.labeled, look | _UNLABELED)
        if members.any() or code in scene.regions:
            entries.append((symbol(**look, markersize=8), scene.class_names[code]))
    return entries


def _draw_roles(ax: Axes, scene: Scene) -> list[tuple[Artist, object]]:
    rows, neutral = scene.rows, {"marker": "o", "color": "darkgrey"}
    _draw_rows(ax, scene, rows.support, _SUPPORT | {"gid": "support"})
    _draw_rows(ax, scene, rows.changed, _CHANGED | {"gid": "changed"})
    roles = [
        (rows.labeled, neutral | _LABELED, "labeled"),
        (~rows.labeled, neutral | _UNLABELED, "unlabeled"),
        (rows.changed, _CHANGED, "changed from plain SVM"),
        (rows.support, _SUPPORT, "support vector"),
    ]
    return [(symbol(**look), text) for members, look, text in roles if members.any()]


def _draw_rows(ax: Axes, scene: Scene, which: Flags, look: dict[str, Any]) -> None:
    ax.plot(scene.x.rows[which], scene.y.rows[which], linestyle="none", **look)


def _draw_boundaries(ax: Axes, scene: Scene) -> list[tuple[Artist, object]]:
    _outline(ax, scene, scene.regions, _MODEL_LINE)
    if scene.baseline is None:
        return []
    _outline(ax, scene, scene.baseline, _BASELINE_LINE)
    return [(symbol(**_MODEL_LINE), "S4VM"), (symbol(**_BASELINE_LINE), "plain SVM")]


def _outline(ax: Axes, scene: Scene, regions: Ints, line: dict[str, Any]) -> None:
    """Each border is drawn once, by the earlier of its classes, or dashes would fill each other."""
    for code in np.unique(regions)[:-1]:
        # A slight blur takes the grid's stair steps out of the line.
        inside = gaussian_filter((regions == code).astype(float), sigma=1.2, mode="nearest")
        ax.contour(
            scene.x.grid,
            scene.y.grid,
            np.ma.masked_array(inside, regions < code),
            levels=[0.5],
            **{f"{name}s": value for name, value in line.items()},
        )
