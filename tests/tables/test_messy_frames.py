import io
import json
import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import sparse

from s4vm_formula import s4vm
from s4vm_formula._model.files.archive import blaming_the_file
from s4vm_formula._model.files.saved_design import (
    read_design,
    read_response,
    write_design,
    write_response,
)
from s4vm_formula._tables.training import read_training
from s4vm_formula.datasets import hide_labels, load_glass

pytestmark = pytest.mark.filterwarnings("ignore:Left out . labeled row")

GLASS = hide_labels(load_glass(), "Type", 24, random_state=0)
CSV = GLASS.to_csv(index=False)
DF = pd.DataFrame(
    {
        "y": [1, 2, None, 1, 2, None],
        "a": [1.5, 2, 3, 4, None, None],
        "n": [3, 1, 4, 1, 5, 9],
        "flag": [True, False] * 3,
        "f": list("uvwuvu"),
    },
    index=[9, 9, 7, 3, 3, 1],
)


def as_json(value):
    return json.loads(json.dumps(value, allow_nan=False))


def assert_same(left, right):
    np.testing.assert_array_equal(left.rows.x, right.rows.x)
    np.testing.assert_array_equal(left.rows.y, right.rows.y)
    assert (left.design, left.response) == (right.design, right.response)
    assert left.unlabeled_complete.tolist() == right.unlabeled_complete.tolist()


def test_rows_are_accounted_for_by_position():
    before = DF.copy()
    more = DF[:1].assign(f="t", y="never read").set_axis([20])
    training = read_training("y ~ a + f", DF, unlabeled=more, na_action="omit")
    assert training.design.columns == ("a", "ft", "fu", "fv", "fw")
    assert training.rows.index.tolist() == [9, 9, 7, 3, 20]
    assert training.positions.tolist() == [0, 1, 2, 3, 6]
    assert training.unlabeled_index.tolist() == [7, 1, 20]
    assert (training.unlabeled_complete.tolist(), training.n_omitted) == ([True, False, True], 1)
    assert training.variables["f"].tolist() == list("uvwut")
    assert read_training("y ~ n", DF, subset=DF.n > 2).positions.tolist() == [0, 2, 4, 5]
    assert read_training("y ~ n", DF, subset=[1, 0, 1]).positions.tolist() == [1, 0, 1]
    pd.testing.assert_frame_equal(DF, before)


@pytest.mark.parametrize("formula", ["y ~ .", "y ~ a + n"])
@pytest.mark.parametrize(
    "convert",
    [
        lambda df: df.convert_dtypes(),
        lambda df: df.convert_dtypes(dtype_backend="pyarrow"),
        lambda df: df.astype(object),
        lambda df: df.astype({"n": "int8", "f": "string"}),
        lambda df: df.reset_index(drop=True).reindex([0, 1, -1, 2, 3, 4, 5, -2]),
        pl.from_pandas,
    ],
)
def test_dtypes_and_empty_rows_change_nothing(convert, formula):
    assert_same(read_training(formula, convert(DF)), read_training(formula, DF))


@pytest.mark.parametrize(
    ("y", "type", "names"),
    [
        ([2.0, 1.0, np.nan, -1.0], "C-classification", ("-1", "1", "2")),
        (["b", "NA", "NA", "a"], "C-classification", ("a", "b")),
        ([True, None, pd.NA, False], "C-classification", ("FALSE", "TRUE")),
        (pd.Categorical(["a", "b", None, "a"], list("bza")), "C-classification", tuple("bza")),
        (list(range(20)) * 3, "C-classification", tuple(map(str, range(20)))),
        (list(range(21)), "eps-regression", ()),
        ([0.5, 1, None, 2], "eps-regression", ()),
    ],
)
def test_the_response_chooses_the_type_and_comes_back(y, type, names):
    training = read_training(np.arange(len(y)), y)
    assert (training.type, training.response.level_names) == (type, names)
    response = read_response(as_json(write_response(training.response)))
    labeled = ~np.isnan(training.rows.y)
    decoded = response.decode(training.rows.y, training.rows.index)
    assert decoded[labeled].tolist() == pd.Series(y)[labeled].tolist()
    assert decoded[~labeled].isna().all()
    np.testing.assert_array_equal(response.read(y), training.rows.y)


def test_the_summary_counts_text_that_says_na_and_a_declared_level_is_a_class():
    y = pd.Series(["EU", "NA", "AS", None, "NA"])
    assert 'The text "NA" marks 1 row' in str(s4vm(range(3), ["p", "NA", "q"]).summary())
    assert 'The text "NA" marks 1 row' in read_training(range(3), [1, "NA", 2]).response.note
    enum = pl.from_pandas(y).cast(pl.Enum(["AS", "EU", "NA"]))
    for declared in y.astype("category"), enum, enum.to_arrow():
        training = read_training(range(5), declared, groups=y.fillna("EU").astype("category"))
        assert training.response.levels == ("AS", "EU", "NA")
        np.testing.assert_array_equal(training.response.read(y), [1, 2, 0, np.nan, 2])


def test_many_faults_are_cut_short():
    table = pd.DataFrame("1,5", range(2), [f"c{n}" for n in range(500)])
    with pytest.raises(ValueError, match="have over 20 faults") as caught:
        read_training(table, ["p", "q"])
    assert str(caught.value).count("\n- Column 'c") == 20


def test_the_type_can_be_overridden():
    assert read_training("~ n", DF).type == "one-classification"
    assert read_training("y ~ n", DF, type="nu-regression").response.levels == ()
    assert read_training("factor(a) ~ n", DF).response.levels == (1.5, 2, 3, 4)
    assert "2 distinct whole numbers" in read_training("y ~ n", DF).response.note


def test_new_data_is_aligned_or_refused():
    training = read_training("y ~ a + f", DF, na_action="omit")
    design = pickle.loads(pickle.dumps(training.design))
    new = DF.iloc[[4, 1], ::-1].assign(f=pd.Categorical(["v", "v"], ["z", "v"]))
    encoded = design.encode(new)
    assert (encoded.x.tolist(), encoded.complete.tolist()) == ([[2, 0, 1, 0]], [False, True])
    assert design.encode(DF[:0]).x.shape == (0, 4)
    assert design.encode(DF.iloc[1]).x.tolist() == [[2, 0, 1, 0]]
    with pytest.raises(ValueError, match="no column 'f'"):
        design.encode(DF[["a"]])
    with pytest.raises(ValueError, match="'f' has the level 'z'"):
        design.encode(DF.assign(f="z"))


def test_sparse_input_stays_sparse():
    x = sparse.coo_matrix([[1, 0], [0, 2], [np.nan, 0]])
    training = read_training(x, [1, 2, 1], unlabeled=[[3, 0]], na_action="omit")
    assert (training.rows.x.format, training.rows.x.indices.dtype) == ("csr", np.int32)
    assert training.rows.x.toarray().tolist() == [[1, 0], [0, 2], [3, 0]]
    assert training.design.encode(x).complete.tolist() == [True, True, False]


@pytest.mark.parametrize(
    ("df", "options", "message"),
    [
        (GLASS.assign(K=[f"s{i}" for i in range(214)]), {}, "'K' looks like an ID"),
        (GLASS.assign(Type=pd.Timestamp("2020-01-02")), {}, "classes or numbers, not times"),
        (GLASS.assign(K="2020-01-02"), {}, "'K' holds dates"),
        (GLASS.assign(K="1,5"), {}, "'1,5'.*decimal"),
        (GLASS.assign(K=[*GLASS.K[1:], "?"]), {}, r"'K'.*'\?'.*na_values"),
        (GLASS.assign(K=["(0.5)", "1.5-"] * 107), {}, "'K' looks like numbers"),
        (GLASS.assign(K=np.inf), {}, "'K' is infinite"),
        (GLASS.assign(K=np.nan), {}, "'K' has no values"),
        (GLASS.rename(columns={"K": "Na"}), {}, "duplicate: 'Na'"),
        (GLASS.assign(Type=1), {}, "only one class, '1'; label a few rows that are not"),
        (GLASS.assign(Type=None), {}, "no labeled row"),
        (GLASS.assign(K=GLASS.K.shift()), {"na_action": "fail"}, "'K' is missing in row 0"),
        (GLASS, {"na_action": "drop"}, "`na_action` must"),
        (GLASS, {"subset": [True]}, "one flag for each"),
    ],
)
def test_errors_name_the_cause(df, options, message):
    with pytest.raises(ValueError, match=message):
        read_training("Type ~ .", df, **options)


@pytest.mark.parametrize(
    "twin",
    [
        *["Ä b ", "ä b.", "ä  b", "ä\xa0b", "ä\tb", "a\u0308 b", "ä b\0", "\u200bä b"],
        *["\x1b[32mä b\x1b[0m", "<b>ä b</b>&nbsp;", "**ä b**"],
    ],
)
def test_labels_that_nearly_agree_are_one_class(twin):
    assert read_training(range(4), ["ä b", "ä b", twin, "c"]).response.levels == ("ä b", "c")


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("labels", [["**", "***", "*****"], ["<low>", "<mid>", "<high>"]])
def test_labels_made_of_marks_are_no_twins(labels):
    read_training([1, 2, 3], labels)


def test_a_series_in_another_order_than_the_rows_is_refused():
    x, y = GLASS[["RI"]], GLASS["Type"]
    with pytest.raises(ValueError, match="y has the index of the rows in another order"):
        read_training(x, y[::-1])
    with pytest.raises(ValueError, match="subset has the index of the rows in another order"):
        read_training(x, y, subset=(x["RI"] > 0)[::-1])
    for unrelated in (x.to_numpy(), x.set_axis(x.index + 1), x[::-1]):
        read_training(unrelated, y[::-1])


def test_a_formula_after_the_data_is_sent_to_the_front():
    with pytest.raises(TypeError, match=r"use s4vm\('y ~ a', data=df\)"):
        read_training(DF, "y ~ a")


def test_lengths_must_match():
    with pytest.raises(ValueError, match="x has 3 rows and y has 2"):
        read_training([1, 2, 3], ["a", "b"])
    with pytest.raises(ValueError, match="each of the 3 rows, not 2"):
        read_training([1, 2, 3], ["a", "b", "a"], subset=[True, True])
    with pytest.raises(ValueError, match="the 2 columns of the training data, not 3"):
        read_training(np.eye(2), ["a", "b"], unlabeled=np.eye(3))


def test_a_matrix_with_too_many_cells_is_refused():
    wide = pd.DataFrame({"y": [1, 2] * 12_500, "f": pd.Categorical(range(25_000)), "a": 1.0})
    with pytest.raises(ValueError, match="500,000,000"):
        read_training("y ~ f:a", wide)
    with pytest.raises(ValueError, match="500,000,000 cells; make x sparse"):
        read_training(np.eye(2, 1000), [1, 2], unlabeled=sparse.csr_array((500_001, 1000)))


def test_sparse_unlabeled_rows_follow_dense_data():
    x, y, more = DF[["a", "flag"]], DF["y"], np.eye(2)
    as_sparse = read_training(x, y, unlabeled=sparse.coo_array(more))
    assert_same(as_sparse, read_training(x, y, unlabeled=more))


@pytest.mark.parametrize(
    "text",
    [CSV + ",,,,,,,,,\n\n", CSV.replace("\n", ",,\n"), GLASS.to_csv(index=False, na_rep=" ")],
)
def test_harmless_csv_habits_give_the_clean_result(text):
    frames = (pd.read_csv(io.StringIO(source)) for source in (text, CSV))
    messy, clean = (read_training("Type ~ .", frame) for frame in frames)
    assert_same(messy, clean)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (GLASS.to_csv(index=False, sep=";"), "semicolons"),
        (GLASS.round(1).to_csv(index=False, sep=";", decimal=",", na_rep="0,0"), "semicolons"),
        (GLASS.to_csv(index=False, sep="\t"), "tabs"),
        (GLASS.to_csv(index=False, decimal=","), "decimal"),
        (GLASS.to_csv(), "row index"),
        ("Glass data\n" + CSV, "title row"),
        ("Glass data,,,,,,,,,\n" + CSV, "title row"),
        (GLASS.to_csv(index=False, na_rep="x"), "na_values"),
    ],
    ids=lambda text: text[:12],
)
def test_other_csv_habits_are_named(text, message):
    with pytest.raises(ValueError, match=message):
        read_training("Type ~ .", pd.read_csv(io.StringIO(text)))


@pytest.mark.parametrize("damage", [None, [], 3, "open('f')", [[9]]])
def test_a_damaged_design_is_refused(damage):
    for key in ("terms", "predictors", "expression", "kind", "levels"):
        stored = as_json(write_design(read_training("y ~ scale(a)", DF).design))
        read_design(stored)
        coding = stored["coding"]
        (coding if key in coding else coding["predictors"][0])[key] = damage
        with pytest.raises(ValueError, match="damaged"), blaming_the_file("f"):
            read_design(stored)


@pytest.mark.parametrize("bins", [[0, 2, 9], [-np.inf, 1e-7, 2.5, np.inf]])
def test_classes_made_by_cut_are_stored_as_intervals(bins):
    response = read_training(DF[["n"]], pd.cut(DF["n"], bins)).response
    stored = read_response(as_json(write_response(response)))
    assert (stored, stored.level_names) == (response, response.level_names)


@pytest.mark.parametrize(
    "damage",
    [
        {"form": "other"},
        {"name": 3},
        {"note": []},
        {"levels": None},
        {"levels": [1]},
        {"levels": [1, 1]},
        {"levels": [1, [2]]},
        {"levels": [1, np.nan]},
        {"levels": [1, {"left": "2", "right": "1", "closed": "left"}]},
        {"levels": [1, {"left": "nan", "right": "1", "closed": "left"}]},
        {"form": "number"},
        {"expression": "open('f')"},
    ],
)
def test_a_damaged_response_is_refused(damage):
    stored = write_response(read_training("y ~ a", DF).response)
    read_response(stored)
    with pytest.raises(ValueError, match="damaged"), blaming_the_file("f"):
        read_response(stored | damage)
