"""The one reader of labels, which responses, sheets and audits share."""

import pytest

from s4vm_formula._tables.response.classes import Classes, LabelError


@pytest.mark.parametrize(
    "cell", ["billing", " Billing", "BILLING.", "**billing**", '"Billing".', "`billing`"]
)
def test_case_spaces_and_outer_punctuation_are_spelling(cell):
    assert Classes(["billing", "refund"]).read(cell) == "billing"


@pytest.mark.parametrize("cell", [None, " ", "?", "NA", "n/a", "[]", "I cannot tell.", "unknown"])
def test_what_gives_no_answer(cell):
    assert Classes(["billing", "refund"]).read(cell) is None


@pytest.mark.parametrize(
    "line", ["C C++ C#", "A A- A*", "1.1 1.10", "10% 20%", "+ -", "NA EU", "<5 5", "R&D none"]
)
def test_classes_stay_as_they_are_typed(line):
    classes, names = Classes(is_open=True), line.split()
    assert sorted(classes.learn(names)) == sorted(names)
    assert list(map(classes.read, names)) == names


def test_a_new_class_has_its_commonest_spelling():
    assert Classes(["tax"]).learn(["refund", "Refund", "Refund ", "TAX", "NA"]) == ["Refund"]


def test_a_number_has_lost_its_spelling():
    classes = Classes(["1.1", "1.10", "10%", "007"])
    assert classes.learn([0.1, 7, "7"]) == []
    assert [classes.read(cell) for cell in (0.1, 7, "7.0")] == ["10%", "007", "007"]
    with pytest.raises(LabelError, match="may be any of"):
        classes.read(1.1)


@pytest.mark.parametrize(
    ("cell", "cause"),
    [('"', "ditto"), ("tax?", "doubt"), ("tax, refund", "one label"), ("unknown", "or no answer")],
)
def test_what_makes_no_new_class(cell, cause):
    classes = Classes(is_open=True)
    assert classes.learn(["tax", cell, cell]) == ["tax"]
    with pytest.raises(LabelError, match=cause):
        classes.read(cell)
