"""The two suites on which the defaults are judged, and how their rows and labels are drawn."""

import warnings
from typing import NamedTuple

import numpy as np
import pandas as pd

from s4vm_formula import S4VM, s4vm

from .data import TABLES, load
from .draws import draw_labeled
from .runs import hidden, random_for

SETS = (
    *("australian", "banana", "bands", "bci", "breast", "breastw", "chess", "coil", "coil6"),
    *("contraceptive", "crx", "diabetes", "digit1", "g241c", "g241n", "german", "hayes-roth"),
    *("heart", "house", "ionosphere", "iris", "led7digit", "liver", "magic", "mammographic"),
    *("marketing", "monk-2", "mushroom", "optdigits10", "penbased", "phoneme", "ring", "saheart"),
    *("satimage", "segment", "sonar", "spambase", "splice", "texture", "tic-tac-toe", "twonorm"),
    *("usps", "vehicle4", "vowel", "wdbc", "wine"),
)
SUITES = {"46 sets": SETS, "32 tables": tuple(TABLES)}
UNTOUCHED = (*SETS[2::3], *list(TABLES)[2::3])  # no default may be tuned on these
SIZES = ("few", "more")
MAX_ROWS = 800
_LEAST_CLASS, _LEAST_IN_TABLE = 12, 20  # rows; a smaller class is dropped


class Rows(NamedTuple):
    """The rows given to a fit, and a quarter held out as new ones."""

    x: pd.DataFrame
    y: np.ndarray
    new_x: pd.DataFrame
    new_y: np.ndarray


def draw_rows(name: str, draw: int, most: int = MAX_ROWS) -> Rows:
    x, y = load(name)
    rows = random_for(name, draw).permutation(len(y))[:most]
    least = _LEAST_IN_TABLE if name in TABLES else _LEAST_CLASS
    rows = rows[np.bincount(y[rows])[y[rows]] >= least]
    x, y = pd.DataFrame(x).iloc[rows], np.unique(y[rows], return_inverse=True)[1]
    x, n_new = x.reset_index(drop=True).rename(columns=str), len(y) // 4
    return Rows(x[n_new:], y[n_new:], x[:n_new], y[:n_new])


def draw_case(name: str, size: str, scheme: str, draw: int) -> tuple[Rows, np.ndarray]:
    """Few labels are 4 a class and at least 10. More are 100, or a third of the rows."""
    rows, random = draw_rows(name, draw), random_for(name, size, scheme, draw)
    y = rows.y
    n_labeled = max(10, 4 * (y.max() + 1)) if size == "few" else min(100, len(y) // 3)
    return rows, hidden(y, draw_labeled(y, n_labeled, scheme, random))


def fit(x: pd.DataFrame, response: np.ndarray, **arguments) -> S4VM:
    """Quietly, on one thread. The codes of very many classes would be read as numbers."""
    with warnings.catch_warnings(action="ignore"):
        return s4vm(x, response, type="C-classification", n_jobs=1, progress=False, **arguments)


def scaled(rows: Rows) -> tuple[np.ndarray, np.ndarray]:
    """The given and the new rows: numbers standardized, and a column for each level of a factor."""
    numbers = rows.x.select_dtypes("number")
    center, spread = numbers.mean(), numbers.std().replace(0, 1)
    given, new = (
        pd.get_dummies(x.assign(**(x[numbers.columns] - center) / spread)).to_numpy(float)
        for x in (rows.x, rows.new_x)
    )
    return given, new
