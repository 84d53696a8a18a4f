"""Tables that were once read wrongly without a word, or refused for a wrong reason."""

import io
import re
import warnings

import dask.dataframe as dd
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import sklearn
from scipy import sparse

from s4vm_formula import S4VMClassifier, first_labels, s4vm

N = 120
RANDOM = np.random.default_rng(0)
SIDE = np.arange(N) % 2
TRUTH = np.where(SIDE, "q", "p")
X = RANDOM.normal(size=(N, 2)) + 8 * SIDE[:, None]
QUICK = {"n_starts": 2, "random_state": 0}
SENTENCE = "my card was late and the bank sent a new one but it does not work so please help"


def table(n_labeled=N, **columns):
    labels = np.where(np.arange(N) < n_labeled, TRUTH, None)
    return pd.DataFrame({"y": labels, "a": X[:, 0], **columns})


def sentences(n):
    random = np.random.default_rng(1)
    return [" ".join(random.choice(SENTENCE.split(), 6)) for _ in range(n)]


def fit_to(labels, **arguments):
    return s4vm(np.arange(len(labels)), labels, **QUICK, **arguments)


@pytest.mark.parametrize("container", [sparse.csr_array, np.asarray, list, pl.DataFrame])
def test_rows_with_no_index_take_that_of_their_labels(container):
    keys = np.random.default_rng(1).permutation(N)
    frame = table(10, truth=TRUTH).set_axis(keys)
    model = s4vm(container(X), frame["y"], **QUICK)
    joined = frame.join(model.transduction.rename("inferred"), how="inner")
    assert len(joined) == N - 10
    assert joined["inferred"].tolist() == joined["truth"].tolist()
    asked = model.next_labels(3)
    assert asked.index.tolist() == keys[asked["row"]].tolist()


def test_first_labels_says_what_blanks_cost():
    frame = table(b=np.where(np.arange(N) < 9, 1.0 + np.arange(N), np.nan))
    with pytest.warns(UserWarning, match="Left out|only 9 rows") as caught:
        assert len(first_labels("y ~ .", frame, n=40, na_action="omit")) == 9
    assert re.search(r"111 of the 120 rows.*'b'.*\"impute\"\.$", str(caught[0].message))
    assert len(first_labels("y ~ .", frame, n=40)) == 40


def test_first_labels_says_when_a_few_blanks_leave_too_few_rows():
    with pytest.warns(UserWarning, match="only 3 rows to choose from.*impute"):
        assert len(first_labels([[0, 0], [1, 1], [np.nan, 2], [3, 3]], n=4, na_action="omit")) == 3


def test_first_labels_says_when_the_dot_holds_the_labels():
    with pytest.warns(UserWarning, match="100 of the 120 rows.*'y'.*name it as the response"):
        first_labels("~ .", table(20), n=5, na_action="omit")
    assert first_labels("y ~ .", table(20), n=40)["row"].max() >= 20


@pytest.mark.parametrize("n_lost", [19, 20, 100])
def test_a_fit_names_the_column_that_costs_a_fifth_of_the_unlabeled_rows(n_lost):
    frame = table(20, b=np.where(np.arange(N) < N - n_lost, X[:, 1], np.nan))
    with warnings.catch_warnings(record=True, action="always") as caught:
        s4vm("y ~ .", frame, na_action="omit", **QUICK)
    told = " ".join(str(warning.message) for warning in caught)
    assert re.search(f"{n_lost} of the 100 unlabeled.*'b'.*impute" if n_lost > 19 else "^$", told)


@pytest.mark.parametrize("advice", ["audit_rows", "next_labels"])
def test_advice_says_when_blanks_kept_every_unlabeled_row_out_of_the_fit(advice):
    frame = table(20, b=np.where(np.arange(N) < 20, X[:, 1], np.nan))
    with pytest.warns(UserWarning, match="100 of the 100 unlabeled rows"):
        model = s4vm("y ~ .", frame, na_action="omit", **QUICK)
    with pytest.raises(ValueError, match=r"left out all 100 of them.*impute"):
        getattr(model, advice)()


UNITS = ["{} kg", "{} months", "EUR {}", "{} EUR", "{}.5 mg/dL", "{}°C", "{} mg / dL", "5 ft {} in"]
UNITS += ["usd {}", "{}.2 x10^9/L"]


@pytest.mark.parametrize("form", UNITS)
def test_numbers_with_units_are_named(form):
    amounts = 20 + np.arange(N) % 30
    with pytest.raises(ValueError, match=r"'w' looks like numbers with units.*to_numeric"):
        s4vm("y ~ .", table(w=list(map(form.format, amounts))))
    with pytest.raises(ValueError, match="'w' looks like numbers with units"):
        s4vm("y ~ .", table(w=list(map(form.format, range(N)))))


def test_mixed_units_and_a_response_with_units_are_named():
    cells = [f"{n % 30} {('g', 'kg', 'lb', 'oz')[n % 4]}" for n in range(N)]
    with pytest.raises(ValueError, match="bring them to one unit"):
        s4vm("y ~ .", table(w=cells))
    with pytest.raises(ValueError, match="'y' looks like numbers with units"):
        fit_to([f"{n % 8} kg" for n in range(40)])


@pytest.mark.parametrize(
    "levels",
    [
        ["36 months", "60 months"],
        ["5 mg", "10 mg", "20 mg"],
        ["1st", "2nd", "3rd", "4th", "5th", "6th"],
        [f"{row}{seat}" for row in range(1, 11) for seat in "ABCD"],
        ["0-9 years", "10-19 years", "20-39 years", "40-59 years", "60+ years"],
        ["(1, 2]", "(2, 1]", "[1, 2)"],
    ],
)
def test_sound_factors_with_numbers_pass_quietly(levels):
    assert len(s4vm("y ~ w", table(w=np.resize(levels, N))).SV.columns) == len(levels)


@pytest.mark.parametrize(
    "twins",
    [
        ('["a","b"]', '["b","a"]'),
        ("['a', 'b']", '["a","b"]'),
        ("['a' 'b']", "['b' 'a']"),
        ("{a,b}", "{b,a}"),
        ("red|blue", "blue|red"),
        ("red, blue", "blue,red"),
        ("[1, 2]", "[2, 1]"),
    ],
)
def test_lists_with_the_same_items_are_named(twins):
    with pytest.raises(ValueError, match="lists written as text that hold the same items"):
        fit_to([*twins, "other"] * 4)
    with pytest.warns(UserWarning, match="'tags' has lists written as text"):
        s4vm("y ~ .", table(tags=np.resize(twins, N)))


def test_an_unlabeled_label_that_matches_nothing_is_named():
    frame = table().replace({"y": {"q": "Other"}})
    with pytest.warns(UserWarning, match="`unlabeled_label` is 'othr'.*did you mean 'Other'"):
        s4vm("factor(y) ~ .", frame, unlabeled_label="othr")
    with pytest.warns(UserWarning, match="`unlabeled_label` is '-1'.*values are '0', '1'"):
        s4vm(X, SIDE, type="C-classification", unlabeled_label=-1)
    with pytest.warns(UserWarning, match="`unlabeled_label` is '9'"):
        S4VMClassifier(unlabeled_label=9).fit(X, SIDE)


@pytest.mark.parametrize("marker", [np.nan, pd.NA, "", "NA"])
def test_a_marker_that_is_missing_anyway_passes_quietly(marker):
    assert len(fit_to(["p", "p", None, "q", "q"], unlabeled_label=marker).transduction) == 1


def grouped():
    rows = pl.LazyFrame({"id": [f"id{n}" for n in range(N)], "a": X[:, 0], "y": TRUTH})
    return pl.concat([rows, rows]).group_by("id").agg(pl.col("a").mean(), pl.col("y").first())


def test_two_lazy_frames_of_one_query_are_paired_rightly():
    query = grouped()
    with pytest.warns(UserWarning, match="order that you have not seen.*collect it once"):
        model = s4vm(query.select("a"), query.select("y"))
    assert model.predict(table()).tolist() == TRUTH.tolist()


def test_labels_apart_from_a_lazy_frame_with_no_fixed_order_are_refused():
    with pytest.raises(ValueError, match=r"meet the wrong rows.*collect it once"):
        s4vm(grouped().select("a"), TRUTH)


def test_only_a_lazy_frame_with_no_fixed_order_gets_a_warning():
    with pytest.warns(UserWarning, match="order that you have not seen"):
        first_labels("~ a", grouped(), n=2)
    plain = pl.from_pandas(table()).lazy().rename({"a": "JOIN"}).filter(pl.col("JOIN") < 99)
    in_order = plain.group_by("JOIN", maintain_order=True).len()
    for query in grouped().sort("id").select("a"), plain.select("JOIN"), in_order:
        chosen = first_labels(query, n=2, random_state=0)
        assert chosen.equals(first_labels(query.collect(), n=2, random_state=0))


def test_a_dask_frame_is_read_as_its_pandas_frame():
    frame = table(10).set_axis(np.arange(N) + 1000)
    lazy = dd.from_pandas(frame, npartitions=2)
    expected = s4vm("y ~ .", frame, **QUICK).transduction
    for model in s4vm("y ~ .", lazy, **QUICK), s4vm(lazy[["a"]].values, lazy["y"], **QUICK):
        assert model.transduction.to_dict() == expected.to_dict()
    assert model.predict(lazy[["a"]]).tolist() == TRUTH.tolist()


def assert_same_fit(found, expected):
    """Unscaled, so that other units would show."""
    models = [s4vm("y ~ .", frame, scale=False, gamma=1e-14) for frame in (found, expected)]
    assert list(models[0].SV.columns) == list(models[1].SV.columns)
    np.testing.assert_array_equal(*(model.SV for model in models))


def test_an_arrow_interval_is_one_duration():
    spans = [pa.MonthDayNano([n % 3, n, 10**9]) for n in range(N)]
    seconds = [(30 * (n % 3) + n) * 86_400 + 1 for n in range(N)]
    found = pa.table({"y": TRUTH, "wait": pa.array(spans, pa.month_day_nano_interval())})
    expected = pd.DataFrame({"y": TRUTH, "wait": pd.to_timedelta(seconds, unit="s")})
    assert_same_fit(found, expected)
    assert_same_fit(found.to_pandas(types_mapper=pd.ArrowDtype), expected)


THROUGH_ARROW = {
    "table": pa.table,
    "no metadata": lambda frame: pa.table(frame).replace_schema_metadata(),
    "batch": pa.RecordBatch.from_pandas,
    "in pandas": lambda frame: pa.table(frame).to_pandas(types_mapper=pd.ArrowDtype),
}


@pytest.mark.parametrize("convert", THROUGH_ARROW.values(), ids=THROUGH_ARROW)
def test_periods_and_bins_survive_arrow(convert):
    periods = table(month=pd.period_range("2001-01", periods=N, freq="M"))
    assert_same_fit(convert(periods), periods)
    bins = table(bin=pd.cut(X[:, 1], 4))
    assert_same_fit(convert(bins), bins)


def test_text_that_repeats_is_a_factor():
    firms = [f"Firm {n % 101} Ltd" for n in range(2000)]
    frame = pd.DataFrame({"firm": firms, "y": [("p", "q")[n % 101 % 2] for n in range(2000)]})
    model = s4vm("y ~ .", frame, kernel="linear")
    assert len(model.SV.columns) == 101
    assert model.predict(frame).tolist() == frame["y"].tolist()


@pytest.mark.parametrize("as_cell", [np.ndarray.tolist, np.asarray, tuple])
def test_vectors_from_a_csv_file_are_named_with_a_fix_that_works(as_cell):
    frame = pd.read_csv(io.StringIO(table(emb=list(map(as_cell, X))).to_csv(index=False)))
    with pytest.raises(ValueError, match="'emb' holds vectors as text") as error:
        s4vm("y ~ emb", frame)
    fix = eval(str(error.value).partition("each cell with ")[2].removesuffix("."), {"re": re})
    np.testing.assert_allclose(frame["emb"].map(fix).tolist(), X, atol=1e-7)


def test_a_few_vectors_as_text_are_refused_but_ranges_are_not():
    with pytest.raises(ValueError, match="'emb' holds vectors as text"):
        s4vm("y ~ emb", table(emb=[f"[0.5, {n % 6}.5, 1.0]" for n in range(N)]))
    assert s4vm("y ~ w", table(w=[f"[0.5, {n % 6}.5]" for n in range(N)])).SV.shape[1] == 6


def test_the_error_on_an_id_offers_text():
    with pytest.raises(ValueError, match=r"looks like an ID.*write text\(`the id`\) in a formula"):
        s4vm("y ~ .", table(**{"the id": [f"x{n}" for n in range(N)]}))


def test_a_factor_of_many_phrases_gets_a_warning():
    with pytest.warns(UserWarning, match=r"40 different texts.*text\(note\)"):
        assert len(s4vm("y ~ note", table(note=np.resize(sentences(40), N))).SV.columns) == 40
    with pytest.warns(UserWarning, match=r"is a factor with 120 different texts.*text\(note\)"):
        s4vm("y ~ note", table(note=pd.Categorical(sentences(N))))
    assert len(s4vm("y ~ note", table(note=np.resize(sentences(29), N))).SV.columns) == 29


@pytest.mark.parametrize("output", ["pandas", "polars"])
def test_first_labels_ignores_the_output_that_transformers_are_set_to(output):
    expected = first_labels(X, n=5, random_state=0)
    with sklearn.config_context(transform_output=output):
        assert first_labels(X, n=5, random_state=0).equals(expected)
