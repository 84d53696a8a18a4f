"""`explain`, against rows that are edited by hand and given to `predict_proba`."""

import pickle
from html.parser import HTMLParser

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import sparse
from sklearn.metrics import pairwise_distances
from text_cases import TOPIC_WORDS, WordVectors, tickets

from s4vm_formula import DriftWarning, load, s4vm
from s4vm_formula._tables.text.alphabet import find_words


@pytest.fixture(scope="module")
def rows():
    return tickets()[0]


@pytest.fixture(scope="module")
def model(rows):
    return s4vm("topic ~ text(body) + channel + hours", rows)


def numbers(n_rows=300, n_columns=20, n_labeled=80):
    """The class is the sign of the sum of `x0` and `x1`."""
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(n_rows, n_columns))).add_prefix("x")
    classes = pd.Series(np.where(table["x0"] + table["x1"] > 0, "up", "down"))
    return table, classes.where(table.index < n_labeled)


def of_kind(why, kind):
    return why[why["kind"] == kind]


def first(why, kind):
    return of_kind(why, kind).groupby("row")["name"].first()


def falls_by_word(model, row):
    (text,), label = row["body"], model.predict(row).item()
    words = list(dict.fromkeys(text.split()))
    texts = [text, *(" ".join(w for w in text.split() if w != word) for word in words)]
    whole, *others = model.predict_proba(row.iloc[[0] * len(texts)].assign(body=texts))[label]
    return (whole - pd.Series(others, words)).sort_values(ascending=False)


@pytest.mark.parametrize(
    "options",
    [{}, {"predictor": "svm"}, {"kernel": "linear"}, {"text_model": WordVectors()}],
    ids=["committee", "svm", "linear", "sentences"],
)
def test_a_words_effect_is_the_fall_when_it_is_deleted(rows, options):
    model = s4vm("topic ~ text(body) + hours", rows, **options)
    some = rows.iloc[[40, 3, 77]].assign(hours=[2, None, 5])
    words = of_kind(model.explain(some), "word")
    for row in range(3):
        own, falls = words[words["row"] == row], falls_by_word(model, some.iloc[[row]])
        falls = falls[falls > 0]
        assert own["name"].tolist() == list(falls.index[:3])
        np.testing.assert_allclose(own["effect"], falls[:3], atol=1e-9)
        assert set(own["label"]) == {model.predict(some).iloc[row]}


@pytest.mark.parametrize("n_words", [23, 24, 25, 100, 2000])
def test_the_telling_word_is_found_among_any_number(rows, model, n_words):
    words = [f"{k}" for k in range(n_words - 1)]
    words.insert(n_words // 3, "parcel")
    row = rows.head(1).assign(body=" ".join(words))
    best = of_kind(model.explain(row), "word").iloc[0]
    without = row.assign(body=row["body"].str.replace("parcel", ""))
    fall = model.predict_proba(row) - model.predict_proba(without)
    assert best["name"] == "parcel"
    assert best["effect"] == pytest.approx(fall["delivery"].item())


def test_a_long_text_costs_a_sentence_model_few_trials(rows):
    vectors = WordVectors()
    model = s4vm("topic ~ text(body)", rows, text_model=vectors)
    vectors.asked.clear()
    why = model.explain(pd.DataFrame({"body": [" ".join(map(str, range(380))) + " parcel"]}))
    assert 24 < len(vectors.asked) < 80
    assert "variable" not in set(why["kind"])  # there is no other


def test_a_word_goes_from_every_text_in_every_case(rows):
    model = s4vm("topic ~ text(title) + text(body)", rows.assign(title=rows["body"].str[:20]))
    both = pd.DataFrame({"title": ["Parcel?", "?"], "body": ["my PARCEL, parcel", "my ,"]})
    best = of_kind(model.explain(both.head(1)), "word").iloc[0]
    assert best["name"] == "Parcel"
    assert best["effect"] == pytest.approx(-model.predict_proba(both)["delivery"].diff()[1])


def test_a_text_that_is_left_as_na_is_still_a_text(rows):
    model = s4vm("topic ~ text(body)", rows, na_action="omit")
    assert first(model.explain(pd.DataFrame({"body": ["NA parcel"]})), "word").item() == "parcel"


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Don\u2019t re-do 'it'", ["Don\u2019t", "re", "-", "do", "'", "it", "'"]),
        ("cafe\u0301 Stra\xdfe so\xadft", ["cafe\u0301", "Stra\xdfe", "so\xadft"]),
        ("हिन्दी भाषा", ["हिन्दी", "भाषा"]),
        ("很好ok❤️", ["很", "好", "ok", "❤️"]),
        (" \n", []),
    ],
)
def test_words_are_found_as_written(text, words):
    assert [text[start:stop] for start, stop, _ in find_words(text)] == words


def test_a_variables_effect_is_the_mean_fall_over_the_values_of_the_fits_rows(rows):
    few = rows.head(20).assign(place=list(np.random.default_rng(0).normal(size=(20, 4))))
    model = s4vm("topic ~ text(body) + channel + hours + I(hours^2) + place", few)
    n_found = 0
    for position in range(12, 16):
        row = few.iloc[[position]]
        shares = model.predict_proba(row).iloc[0]
        falls = {}
        for name in ("body", "channel", "hours", "place"):
            mixed = row.iloc[[0] * 20].assign(**{name: few[name].array})
            falls[name] = shares.max() - model.predict_proba(mixed)[shares.idxmax()].mean()
        found = of_kind(model.explain(row, n=4), "variable").set_index("name")["effect"]
        assert found.to_dict() == pytest.approx({k: v for k, v in falls.items() if v > 1e-9})
        n_found += len(found)
    assert n_found > 8


@pytest.mark.parametrize(
    ("convert", "n_columns", "names"),
    [
        (pd.DataFrame, 20, ["x0", "x1"]),
        (pd.DataFrame, 60, ["x0", "x1"]),
        (np.array, 20, ["V1", "V2"]),
        (sparse.csr_array, 20, ["V1", "V2"]),
    ],
)
def test_one_of_the_two_columns_that_matter_comes_first(convert, n_columns, names):
    table, y = numbers(n_columns=n_columns, n_labeled=150)
    why = s4vm(convert(table), y).explain(convert(table.tail(30)))
    assert first(why, "variable").isin(names).sum() >= 27


def test_sparse_rows_are_explained_as_dense_ones():
    table, y = numbers(n_rows=80, n_columns=40)
    x = table.where(table.abs() > 1, 0).to_numpy()
    found = [s4vm(m, y, scale=False).explain(m[:5]) for m in (x, sparse.csr_array(x))]
    pd.testing.assert_frame_equal(*map(pd.DataFrame, found), atol=1e-6)


def test_a_variable_that_others_predict_keeps_its_effect():
    """Left blank, `x0` would be filled from its twin, and nothing would move."""
    table, _ = numbers(n_columns=3)
    table["twin"] = table["x0"] + table.pop("x2") / 100
    model = s4vm(table, (table["x0"] > 0).where(table.index < 80))
    row = table[table["x0"].between(0.5, 0.8)].tail(1)
    when_blank = model.predict_proba(row) - model.predict_proba(row.assign(x0=np.nan))
    effects = of_kind(model.explain(row), "variable").set_index("name")["effect"]
    assert abs(when_blank[True].item()) < 0.01 < 0.1 < effects["x0"]


def test_a_term_of_two_variables_counts_as_one_of_its_own():
    table, _ = numbers(n_rows=150, n_columns=3)
    table["y"] = np.where(table["x0"] * table["x1"] > 0, "same", "other")
    why = s4vm("y ~ x0 * x1 + log(x2 + 9)", table, kernel="linear").explain(table.head(20))
    assert set(of_kind(why, "variable")["name"]) == {"x0", "x1", "x2", "x0:x1"}
    assert first(why, "variable").eq("x0:x1").mean() > 0.7


def test_without_probabilities_the_effect_is_on_the_margin():
    table, y = numbers(n_rows=20, n_columns=2)
    model = s4vm(table, y, kernel="linear")
    row = table.iloc[[table["x0"].argmax()]]
    values = model.decision_function(pd.concat([row, row.assign(x0=table["x0"].mean())]))
    why = model.explain(row)
    effects = of_kind(why, "variable").set_index("name")["effect"]
    assert effects["x0"] == pytest.approx(abs(values.diff().iloc[1, 0]))
    assert "margin" in repr(why)
    assert "probability" not in repr(why)


def test_the_labeled_rows_are_the_nearest_with_their_own_labels():
    table, y = numbers(n_rows=60, n_columns=4, n_labeled=30)
    table.index = y.index = [f"r{k}" for k in range(60)]
    why = s4vm(table, y, scale=False, predictor="svm").explain(table.iloc[[50, 7]])
    alike = of_kind(why, "labeled row")
    nearest = pairwise_distances(table.iloc[[50, 7]], table[:30]).argsort()[:, :3]
    assert alike["name"].tolist() == list(table.index[nearest.ravel()])
    assert alike["label"].tolist() == y[alike["name"]].tolist()
    assert alike["effect"].iloc[3] == 1 > alike["effect"].iloc[0] > alike["effect"].iloc[2] > 0


def test_a_row_far_from_all_is_like_none_and_is_warned_of_once(rows):
    model = s4vm("topic ~ text(body) + hours", rows.head(12))
    with pytest.warns(DriftWarning) as caught:
        why = model.explain(rows.head(20).assign(hours=np.linspace(30, 40, 20)))
    assert len(caught) == 1
    assert of_kind(why, "labeled row").empty
    assert "like no labeled row" in " ".join(repr(why).split())


def test_a_saved_model_explains_alike(rows, model, tmp_path):
    why = model.explain(rows.tail(4))
    model.save(tmp_path / "all")
    pd.testing.assert_frame_equal(load(tmp_path / "all").explain(rows.tail(4)), why)
    model.save(tmp_path / "small", rows=False)
    small = load(tmp_path / "small").explain(rows.tail(4))
    pd.testing.assert_frame_equal(of_kind(small, "word").reset_index(drop=True),
                                  of_kind(why, "word").reset_index(drop=True))  # fmt: skip
    assert set(first(small, "variable")) == {"body"}
    alike = of_kind(small, "labeled row")
    assert alike["label"].tolist() == rows["topic"].iloc[alike["name"].astype(int)].tolist()


@pytest.fixture(scope="module")
def guessed(rows):
    """`llm` is right in four rows of five, and `rule` has a guess for few."""
    truth = tickets()[1]
    llm = truth.where(np.arange(len(truth)) % 5 > 0, np.roll(truth, 1))
    return rows.assign(llm=llm, rule=truth.where(rows["body"].str.contains("parcel")))


def test_a_guesss_effect_is_the_fall_when_it_is_left_blank(guessed):
    model = s4vm("topic ~ text(body) + hours + guess(llm) + guess(rule)", guessed)
    some = guessed.iloc[20:50].assign(body=lambda rows: rows["body"].str[:12])
    why, shares = model.explain(some), model.predict_proba(some)
    chosen = np.arange(30), shares.to_numpy().argmax(axis=1)
    guesses = of_kind(why, "guess")
    for name in ("llm", "rule"):
        falls = (shares - model.predict_proba(some.assign(**{name: None}))).to_numpy()[chosen]
        own = guesses[guesses["name"] == name]
        assert own["row"].tolist() == np.flatnonzero(falls > 1e-9).tolist() != []
        np.testing.assert_allclose(own["effect"], falls[own["row"]])
    assert set(of_kind(why, "variable")["name"]) == {"body", "hours"}
    assert "the guess in 'llm'" in " ".join(repr(why).split())

    for row in guessed.tail(1), guessed.tail(1).drop(columns=["llm", "rule"]):
        why = model.explain(row)
        assert first(why, "word").item() == falls_by_word(model, row).index[0]
        assert of_kind(why, "word")["effect"].max() == pytest.approx(
            falls_by_word(model, row).max()
        )
        assert of_kind(why, "labeled row")["label"].iloc[0] == "login"
    assert of_kind(why, "guess").empty


def test_guesses_beside_plain_numbers_with_no_label_and_without_rows(tmp_path):
    table, y = numbers(n_columns=4, n_labeled=300)
    model = s4vm("y ~ . + guess(old)", table.assign(old=y))
    row = pd.DataFrame({"x0": [2], "x1": 0, "x2": 0, "x3": 0, "old": ["up"]})
    why = model.explain(row)
    assert first(why, "variable").item() == "x0"
    assert "labeled row" not in " ".join(repr(why).split())
    model.save(tmp_path / "small", rows=False)
    small = load(tmp_path / "small").explain(row.assign(old="down"))
    assert small[["kind", "name", "label"]].to_numpy().tolist() == [["guess", "old", "down"]]
    assert "Without the rows of the fit" in " ".join(repr(small).split())


def test_descriptions_are_explained_by_words(rows):
    model = s4vm("topic ~ text(body)", rows.drop(columns="topic"), classes=TOPIC_WORDS)
    why = model.explain(pd.DataFrame({"body": ["hello we courier today"]}), n=1)
    assert why[["kind", "name", "label"]].to_numpy().tolist() == [["word", "courier", "delivery"]]


def test_a_row_with_no_label_keeps_the_others_positions(rows, model):
    some = rows.iloc[20:24].assign(channel=["mail", "fax", "mail", "mail"])
    some.iloc[2, some.columns.get_loc("body")] = None
    with pytest.raises(ValueError, match="`unseen`"):
        model.explain(some)
    why = model.explain(some, unseen="missing")
    assert of_kind(why, "word")["row"].unique().tolist() == [0, 3]
    assert first(why, "word")[3] == falls_by_word(model, some.tail(1)).index[0]
    assert "Row 1021 gets no label" in repr(why)
    assert 1 in first(model.explain(some, unseen="ignore"), "word")
    assert model.explain(some.iloc[[1]], unseen="missing").empty
    assert list(model.explain(some.head(0))) == ["row", "kind", "name", "effect", "label"]


def test_it_prints_as_sentences_and_filters_as_a_table(rows, model):
    why = model.explain(rows.iloc[20:27])
    printed = " ".join(str(why).split())
    assert printed.startswith("Row 1020 gets the label 'login', with a probability of ")
    assert f"rests on the words {why['name'][0]!r} ({why['effect'][0]:.2f})" in printed
    assert "The table explains 2 more rows." in printed
    assert why["name"][0] in TOPIC_WORDS["login"].split()
    assert repr(pickle.loads(pickle.dumps(why))) == repr(why)
    for part in why.query("kind == 'word'"), why.head(), why.sort_values("effect"), why[["row"]]:
        assert type(part) is pd.DataFrame
    as_polars = pl.DataFrame(rows.iloc[20:27, 1:].to_dict("list"))
    pd.testing.assert_frame_equal(model.explain(as_polars), why)
    why["effect"] *= 100
    assert repr(why) == repr(pd.DataFrame(why))
    assert "<table" in why._repr_html_()


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.marked, self.text = [], [], ""
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        self.tags.append(tag)

    def handle_endtag(self, tag):
        self.tags.append(f"/{tag}")

    def handle_data(self, data):
        self.text += data
        self.marked += [data] * (self.tags[-1] == "mark")


def test_a_notebook_marks_the_words_and_runs_nothing(rows):
    odd = rows.replace({"topic": {"delivery": "<i>"}}).rename(columns={"body": "<b>"})
    text = "<script>x</script> &amp; Parcel <img src=x> my parcel"
    new = pd.DataFrame({"<b>": [text, "parcel" + " 1" * 5000]}, ["<u>", "long"])
    page = Page(s4vm("topic ~ text(`<b>`)", odd).explain(new, n=1)._repr_html_())
    assert page.marked == ["Parcel", "parcel", "parcel"]
    assert {tag.strip("/") for tag in page.tags} == {"div", "p", "small", "mark"}
    assert f"<b>: {text}" in page.text
    assert "Row <u> gets the label '<i>'" in page.text
    assert len(page.text) < 1500


def test_what_it_refuses(rows, model):
    for n in 0, 21, 1.5, "3":
        with pytest.raises(ValueError, match="`n` must be"):
            model.explain(rows.head(1), n)
    with pytest.raises(ValueError, match="1,001 rows"):
        model.explain(rows.iloc[[0] * 1001])
    with pytest.raises(ValueError, match="1,200,000 characters"):
        model.explain(rows.head(2).assign(body="a " * 300_000))
    with pytest.raises(ValueError, match="body"):
        model.explain(rows.drop(columns="body"))
    with pytest.raises(ValueError, match="needs classes"):
        s4vm("hours ~ channel", rows).explain(rows)
