import pandas as pd
import pytest

from s4vm_formula.datasets import hide_labels, load_glass


def test_glass_is_that_of_mlbench(mlbench):
    pd.testing.assert_frame_equal(load_glass(), mlbench("Glass").astype({"Type": "int64"}))


@pytest.mark.parametrize("keep", [6, 24, 214])
def test_hiding_keeps_every_class_and_changes_nothing_else(keep):
    glass = load_glass()
    hidden = hide_labels(glass, "Type", keep, random_state=0)
    assert (hidden.Type.count(), hidden.Type.nunique()) == (keep, 6)
    assert (hidden.Type.fillna(glass.Type) == glass.Type).all()
    assert glass.equals(load_glass())
    assert hidden.equals(hide_labels(glass, "Type", keep, random_state=0))


@pytest.mark.parametrize("keep", [5, 215])
def test_an_impossible_count_is_refused(keep):
    with pytest.raises(ValueError, match=r"from 6 .* to 214"):
        hide_labels(load_glass(), "Type", keep)
