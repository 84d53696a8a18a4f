"""`save` and `load`."""

import datetime as dt
import json
import pickle
import random
import re
import subprocess
import sys
import warnings
import zipfile
from contextlib import suppress
from pathlib import Path
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from model_cases import QUICK, blobs, improved_model, iris, keep_labels
from scipy import sparse

from s4vm_formula import load, s4vm

FIXTURES = Path(__file__).parents[1] / "fixtures"
MEMBERS = [
    *("type", "kernel", "gamma", "cost", "SV", "index", "coefs", "rho", "labels", "levels", "nSV"),
    *("fitted", "residuals", "decision_values", "transduction", "safety", "x_scale", "y_scale"),
    *("accuracies", "tot_accuracy", "MSE", "tot_MSE", "scorrcoeff", "probA", "probB", "sigma"),
]
N_EDITS = 100
TRANSFORMS = "kind ~ poly(sl, 2) + scale(sw) + log(pl):size + I(pw^2)"


def iris_with_a_factor():
    table = iris().astype({"kind": "category"})
    return table.assign(size=pd.cut(table["sl"], 3, labels=["small", "middle", "large"]))


def with_transforms():
    few = keep_labels(iris_with_a_factor(), range(0, 150, 10))
    few.loc[1, "pw"] = np.nan
    return s4vm(TRANSFORMS, few, cross=3, probability=True, class_weights="inverse", **QUICK)


def with_sparse_rows():
    few = keep_labels(blobs(), range(6))
    return s4vm(sparse.csr_array(few[["a", "b"]].to_numpy()), few["kind"], scale="range", **QUICK)


MODELS = {
    "improved": lambda: improved_model(cross=2, probability=True),
    "baseline": lambda: improved_model(cross=2, probability=True).baseline,
    "transforms": with_transforms,
    "sparse": with_sparse_rows,
    "regression": lambda: s4vm("sl ~ .", iris(), cross=3, probability=True, scale=[True]),
    "no support vectors": lambda: s4vm("sl ~ pl", iris(), epsilon=100),
    "one class": lambda: s4vm(iris().iloc[:, :4].to_numpy(), cross=2),
}


@pytest.fixture
def path(tmp_path):
    return tmp_path / "model.s4vm"


def assert_same(found, expected):
    if isinstance(expected, pd.Series | pd.DataFrame):
        pd.testing.assert_frame_equal(pd.DataFrame(found), pd.DataFrame(expected), check_exact=True)
    elif sparse.issparse(expected):
        assert not (found != expected).nnz
    else:
        np.testing.assert_equal(found, expected)


def members_of(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def write_zip(path, members, compression=zipfile.ZIP_STORED):
    with zipfile.ZipFile(path, "w", compression) as archive:
        for name, content in members.items():
            archive.writestr(name, content)


def edit(path, change):
    members = members_of(path)
    document = json.loads(members["s4vm.json"])
    change(document)
    write_zip(path, members | {"s4vm.json": json.dumps(document)})


@pytest.mark.parametrize("name", MODELS)
def test_a_model_opens_whole(name, path):
    model = MODELS[name]()
    model.save(path)
    opened = load(path)
    for found, expected in (opened, model), (opened.baseline, model.baseline):
        assert str(found.summary()) == str(expected.summary())
        for member in MEMBERS:
            assert_same(getattr(found, member), getattr(expected, member))
    for member in ("labels", "objective", "weight") if model.separators else ():
        assert_same(getattr(opened.separators, member), getattr(model.separators, member))
    assert_same(opened._training.variables, model._training.variables)


def test_a_new_process_predicts_identically(path, tmp_path):
    model, new = with_transforms(), iris_with_a_factor()[::7]
    model.save(path)
    new.to_pickle(tmp_path / "new")
    code = (
        "import pandas as pd, s4vm_formula as s; m, new = s.load('model.s4vm'), "
        "pd.read_pickle('new'); pd.to_pickle([m.predict(new), m.predict_proba(new)], 'answers')"
    )
    subprocess.run([sys.executable, "-c", code], cwd=tmp_path, check=True)
    predicted, probabilities = pd.read_pickle(tmp_path / "answers")
    assert_same(predicted, model.predict(new))
    assert_same(probabilities, model.predict_proba(new))


def test_a_file_in_format_1_still_opens():
    """The files are `with_transforms()` as the first release saved it. Never regenerate them."""
    model, stored = load(FIXTURES / "format1.s4vm"), pd.read_csv(FIXTURES / "format1.csv")
    new = iris_with_a_factor().loc[stored["row"]]
    assert model.predict(new).tolist() == stored["predicted"].tolist()
    assert model.transduction[new.index].tolist() == stored["transduction"].tolist()
    assert model.separators.labels.loc[new.index, 0].tolist() == stored["separator"].tolist()
    np.testing.assert_allclose(model.predict_proba(new), stored[model.levels], atol=1e-9)
    np.testing.assert_allclose(model.baseline.decision_function(new).iloc[:, 0], stored["baseline"])
    assert "3-fold cross-validation" in str(model.summary())


@pytest.mark.parametrize(
    "index",
    [
        pd.Index([5, 5, 2**63, 1], dtype="uint64", name="id"),
        pd.Index([0.5, np.nan, 1, 2]),
        pd.Index([1, "a", None, (2, "b")], tupleize_cols=False),
        pd.Index([1, None, 3, 4], dtype="Int64"),
        pd.date_range("2020-03-28", periods=4, tz="Europe/Vienna", unit="s"),
        pd.date_range("2020-03-28", periods=4, tz=ZoneInfo("Europe/Vienna")),
        pd.DatetimeIndex(["2020-01-01", None, "2021-01-01", "1900-01-01"]),
        pd.to_timedelta(range(4), "h"),
        pd.date_range("2020-03-28T00:00+05:30", periods=4),
        pd.Index([dt.date(2020, 1, day) for day in range(1, 5)]),
        pd.Index([dt.time(1), pd.Timestamp(1, tz="Asia/Tokyo"), dt.timedelta(-1, 5), dt.date.max]),
        *(
            pd.Index(pa.array([1, 2, None, 4], "int32").cast(kind), dtype=pd.ArrowDtype(kind))
            for kind in (pa.int64(), pa.string(), pa.date32(), pa.time32("s"), pa.float64())
        ),
        pd.Index(range(4), dtype=pd.ArrowDtype(pa.timestamp("ms", "Europe/Vienna"))),
        pd.Index(range(4), dtype=pd.ArrowDtype(pa.duration("s"))),
        pd.CategoricalIndex(["b", "a", None, "b"], ["b", "a"], ordered=True),
        pd.MultiIndex.from_product([["x", "y"], [1, 2]], names=["site", None]),
    ],
    ids=lambda index: str(index.dtype),
)
def test_row_labels_come_back(index, path):
    s4vm("kind ~ .", keep_labels(blobs(n_rows=4), [0, 3]).set_axis(index), **QUICK).save(path)
    pd.testing.assert_index_equal(load(path).transduction.index, index[[1, 2]])
    pd.testing.assert_index_equal(load(path).fitted.index, index[[0, 3]])


@pytest.mark.parametrize("name", MODELS)
def test_a_model_without_its_rows_predicts_the_same(name, path):
    model = MODELS[name]()
    model.save(path, rows=False)
    opened, new = load(path), iris_with_a_factor()[::7].assign(a=0.3, b=np.linspace(-1, 1, 22))
    new = {"sparse": new[["a", "b"]], "one class": new.iloc[:, :4]}.get(name, new)
    for method in ["predict", "decision_function"] + ["predict_proba"] * (model.probA is not None):
        assert_same(getattr(opened, method)(new), getattr(model, method)(new))
    assert "Only the support vectors were saved" in str(opened.summary())
    for member in "transduction", "baseline":
        with pytest.raises(ValueError, match="saved with `rows=False`"):
            getattr(opened, member)


def test_a_file_without_rows_has_no_trace_of_the_others(path):
    table = iris_with_a_factor().rename(index="row-{}".format)
    table["sw"] += np.random.default_rng(0).random(150) / 100
    model = s4vm("kind ~ sw + pl + size", table)
    for rows, expected in (True, range(150)), (False, sorted(model.index)):
        model.save(path, rows=rows)
        content = path.read_bytes()
        found = [i for i, value in enumerate(table["sw"].to_numpy()) if value.tobytes() in content]
        assert (found, b"row-" in content) == (list(expected), rows)


def test_other_row_labels_come_back_as_text(path):
    months = pd.period_range("2020-01", periods=4, freq="M")
    s4vm("kind ~ .", blobs(n_rows=4).set_axis(months)).save(path)
    assert load(path).fitted.index[0] == "2020-01"


def test_a_failed_save_leaves_the_old_file(path, monkeypatch):
    def fill_the_disk(*_):
        raise OSError("No space left")

    path.write_text("old")
    monkeypatch.setattr("os.fsync", fill_the_disk)
    with pytest.raises(OSError, match="No space left"):
        s4vm("kind ~ .", iris()).save(path)
    assert [file.read_text() for file in path.parent.iterdir()] == ["old"]


def test_other_files_are_named_as_such(path):
    for content in b"", b"a,b\n1,2\n", pickle.dumps([1]):
        path.write_bytes(content)
        with pytest.raises(ValueError, match="is not a model"):
            load(path)
    write_zip(path, {"sheet.xml": "<xml/>"}, zipfile.ZIP_DEFLATED)
    with pytest.raises(ValueError, match="is not a model"):
        load(path)
    with pytest.raises(FileNotFoundError):
        load(path.with_name("absent"))


def test_a_newer_format_asks_for_an_upgrade(path):
    write_zip(path, {"s4vm.json": '{"format": "s4vm model", "version": 99}'})
    with pytest.raises(ValueError, match="newer format 99: upgrade"):
        load(path)


@pytest.mark.parametrize(
    "change",
    [
        lambda saved: saved["training"]["x"].update(shape=[10**9, 10**9]),
        lambda saved: saved["training"]["x"].update(dtype="|O"),
        lambda saved: saved["training"].update(x=saved["fit"]["baseline"]["svm"]["SV"]),
        lambda saved: saved["fit"]["baseline"]["svm"]["coefs"].update(shape=[1, -1]),
        lambda saved: saved["fit"]["arguments"].update(type="eps-regression"),
        lambda saved: saved["training"]["response"].update(expression="__import__('os').abort()"),
    ],
)
def test_a_file_that_contradicts_itself_is_refused(change, path):
    path.write_bytes((FIXTURES / "format1.s4vm").read_bytes())
    edit(path, change)
    with pytest.raises(ValueError, match="is damaged"):
        load(path)


@pytest.mark.parametrize("member", ["s4vm.json", "arrays/0"])
def test_a_file_that_would_swell_is_refused(member, path):
    members = members_of(FIXTURES / "format1.s4vm")
    write_zip(path, members | {member: members[member] + b" " * 10**7}, zipfile.ZIP_DEFLATED)
    with pytest.raises(ValueError, match="is damaged") as caught:
        load(path)
    assert "larger than the file" in str(caught.value.__cause__)


def test_damaged_bytes_never_change_an_answer(path):
    original, chance = (FIXTURES / "format1.s4vm").read_bytes(), random.Random(0)
    new = iris_with_a_factor()[::30]
    expected, refusals = load(FIXTURES / "format1.s4vm").predict_proba(new), []
    for _ in range(200):
        at = chance.randrange(len(original))
        rest = chance.choice([b"", original[at:], original[at + 1 :]])
        path.write_bytes(original[:at] + chance.randbytes(1) + rest)
        try:
            assert_same(load(path).predict_proba(new), expected)
        except ValueError as error:
            refusals.append(str(error))
    assert len(refusals) > 150
    assert all("is damaged" in text or "is not a model" in text for text in refusals)


def places_in(tree):
    for key in tree if isinstance(tree, dict) else range(len(tree)):
        yield tree, key
        if isinstance(tree[key], dict | list):
            yield from places_in(tree[key])


@pytest.mark.parametrize("name", ["improved", "transforms", "sparse", "regression"])
def test_an_edited_document_gives_a_model_or_a_clear_error(name, path):
    chance, n_opened, in_structure = random.Random(0), 0, []
    MODELS[name]().save(path)
    original, new = path.read_bytes(), iris_with_a_factor()[:3].assign(a=0.0, b=1.0)
    oddities = [None, -1, 0, 2, 10**30, 1e308, float("nan"), True, "", "x", [], [[]], {}, [0, 1]]

    def spoil(document):
        tree, key = chance.choice(list(places_in(document)))
        in_structure.append(not re.fullmatch(r"r\d+", str(tree[key])))  # a row may have any label
        tree[key] = chance.choice(oddities)

    for _ in range(N_EDITS):
        path.write_bytes(original)
        edit(path, spoil)
        with suppress(ValueError), warnings.catch_warnings(action="ignore"):
            model = load(path)
            n_opened += in_structure[-1]
            repr([model.summary(), model.baseline, *(getattr(model, m) is None for m in MEMBERS)])
            model.predict(new[["a", "b"]] if name == "sparse" else new)
    assert 0 < n_opened < sum(in_structure) / 2
