"""The saved models of every release open whole."""

import json
import zipfile
from functools import partial

import numpy as np
import pytest
from release_cases import FIXTURES, MODELS, PAPER, TEXT_MODELS, answers, saved_keys, spoilt

from s4vm_formula import load
from s4vm_formula._model.files.archive import read_archive

RELEASES = sorted(folder for folder in FIXTURES.glob("format*") if folder.is_dir())
SAVED = [path for folder in RELEASES for path in sorted(folder.glob("*.s4vm"))]


def test_the_published_settings_stay():
    assert dict(PAPER) == {
        "cost": 100,
        "cost_unlabeled": 0.1,
        "balance": 0.1,
        "scale": "range",
        "gamma": "distance",
    }


def leaves(tree):
    if isinstance(tree, dict | list):
        items = tree.values() if isinstance(tree, dict) else tree
        return [len(tree), *(leaf for item in items for leaf in leaves(item))]
    return [tree]


@pytest.mark.parametrize("path", SAVED, ids=lambda path: f"{path.parent.name}-{path.stem}")
def test_a_released_model_opens_whole_and_can_be_saved_again(path, tmp_path):
    expected = json.loads((path.parent / "answers.json").read_text())[path.stem]
    opened = partial(load, text_model=TEXT_MODELS.get(path.stem))
    opened(path).save(tmp_path / "again")
    # From format 5, answers go through a tuned text's single precision and the root of a squared
    # distance that is 0 but for rounding. Both depend on the processor in the seventh digit.
    tolerance = 1e-9 if int(path.parent.name.removeprefix("format")) < 5 else 1e-5
    for model in opened(path), opened(tmp_path / "again"):
        found = answers(path.stem, model)
        for key in expected:
            assert leaves(found[key]) == pytest.approx(leaves(expected[key]), abs=tolerance), key
        assert ("guess" if model._fit.has_guesses else "Support Vectors") in str(model.summary())
    # Also what no member shows, such as the weights and the wild rows.
    before, after = map(read_archive, (path, tmp_path / "again"))
    for saved in before, after:  # a file may leave the support vectors to its rows: see `model.SV`
        for svm in filter(None, (saved["fit"][side]["svm"] for side in ("model", "baseline"))):
            del svm["SV"]
    np.testing.assert_equal(after["fit"], before["fit"])
    by_row = "x", "y", "weights", "groups", "positions", "unlabeled_complete"
    for key in "design", "response", *by_row:
        np.testing.assert_equal(after["training"][key], before["training"][key], key)


def test_the_saved_keys_change_only_with_the_version(tmp_path):
    for name, fit in MODELS.items():
        fit().save(tmp_path / name, rows=name != "without_rows")
    version = json.loads(zipfile.Path(tmp_path / "cross", "s4vm.json").read_text())["version"]
    released = (FIXTURES / f"format{version}" / "keys.txt").read_text().split("\n")[:-1]
    assert saved_keys(tmp_path.iterdir()) == released


def test_a_row_whose_position_was_not_saved_stands_where_it_stood():
    table = load(FIXTURES / "format2" / "wild.s4vm").label_table()
    assert table.loc[20, "source"] == "left out"
    assert table.index.tolist() == spoilt().index.drop(16).tolist()
