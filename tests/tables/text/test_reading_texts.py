"""From a column of texts to its columns of the design matrix."""

import unicodedata

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from scipy import sparse
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.preprocessing import normalize
from text_cases import accuracy, tickets

from s4vm_formula import load, s4vm
from s4vm_formula._tables.training import read_training

DF, TRUTH = tickets()
LABELED = DF.assign(topic=TRUTH)


def matrix(formula, table=DF, **arguments):
    return read_training(formula, table, **arguments).rows.x


def test_rows_are_as_alike_as_by_scikit_learn_and_an_exact_svd():
    texts = DF["body"][:100]  # fewer texts than columns, so the SVD drops nothing
    shared = {"sublinear_tf": True, "min_df": 2}
    words = TfidfVectorizer(ngram_range=(1, 2), **shared).fit_transform(texts)
    runs = TfidfVectorizer(analyzer="char_wb", ngram_range=(3, 4), **shared).fit_transform(texts)
    rows = sparse.hstack([words, runs]).toarray()
    expected, x = normalize(rows - rows.mean(axis=0)), matrix("topic ~ text(body)", DF[:100])
    np.testing.assert_allclose(x @ x.T, expected @ expected.T, atol=0.005)


def test_new_rows_get_the_columns_of_the_training_rows():
    training = read_training("topic ~ hours + text(body) + channel", DF)
    np.testing.assert_allclose(training.design.encode(DF[::-1]).x, training.rows.x[::-1])
    kinds = [(v.kind, v.start, v.stop) for v in training.rows.variables]
    assert kinds == [("text", 1, 129), ("factor", 129, 131)]
    assert training.rows.scalable.tolist() == [True] + [False] * 130


def test_unlabeled_rows_teach_the_encoder_wherever_they_are_given():
    apart = matrix("topic ~ text(body)", DF[:12], unlabeled=DF[12:].drop(columns="topic"))
    np.testing.assert_array_equal(apart, matrix("topic ~ text(body)"))


def test_each_of_several_texts_has_its_encoder():
    table = DF.assign(title=tickets(seed=1)[0]["body"])
    alone = [matrix(f"topic ~ text({name})", table) for name in ("title", "body")]
    np.testing.assert_array_equal(
        matrix("topic ~ text(title) + text(body)", table), np.hstack(alone)
    )


@pytest.mark.parametrize("formula", ["topic ~ .", "topic ~ . + text(body)"])
def test_prose_under_a_dot_is_read_as_text(formula):
    expected = matrix("topic ~ text(body) + channel + hours")
    np.testing.assert_array_equal(matrix(formula), expected)


@pytest.mark.parametrize("show", [repr, lambda model: repr(model.summary())])
def test_the_printed_model_says_what_was_read_as_text(show):
    assert "body:  read as text" in show(s4vm("topic ~ .", LABELED))


def test_prose_in_a_frame_without_a_formula_is_read_as_text():
    model = s4vm(LABELED[["body", "hours"]], TRUTH)
    new, truth = tickets(seed=1)
    assert accuracy(model.predict(new), truth) > 0.9


def test_ids_and_prose_in_a_call_are_refused_with_an_offer():
    with pytest.raises(ValueError, match=r"looks like an ID.*text\(key\)"):
        matrix("topic ~ .", DF.assign(key=[f"T-{n:05x}" for n in range(len(DF))]))
    with pytest.raises(ValueError, match=r"text\(body\)"):
        matrix("topic ~ I(body)")


def test_a_factor_of_phrases_stays_a_factor():
    table = DF.assign(body=np.resize(DF["body"][:30], len(DF)))
    with pytest.warns(UserWarning, match=r"text\(body\)"):
        assert matrix("topic ~ . - hours - channel", table).shape[1] == 30


@pytest.mark.parametrize(
    "convert",
    [
        lambda table: table.astype({"body": object}),
        lambda table: table.astype({"body": "category"}),
        lambda table: table.astype({"body": "string[pyarrow]"}),
        lambda table: pl.from_pandas(table),
        lambda table: pa.Table.from_pandas(table, preserve_index=False),
    ],
)
def test_any_container_gives_the_same_columns(convert):
    formula = "topic ~ text(body)"
    np.testing.assert_array_equal(matrix(formula, convert(DF)), matrix(formula))


LANGUAGES = {
    "Turkish": ("ıslak İstanbul ışık", "ISLAK istanbul IŞIK"),  # noqa: RUF001
    "German": ("große Straße grün", "GROSSE STRASSE GRÜN"),
    "Greek": ("καλός δρόμος", "ΚΑΛΌΣ ΔΡΌΜΟΣ"),
    "accents": ("café déjà", unicodedata.normalize("NFD", "CAFÉ DÉJÀ")),
    "Chinese": ("快递很慢,退款", "快递很慢，退款"),  # noqa: RUF001
    "emoji": ("good 👍 ❤", "good👍❤️"),
    "spaces": ("don't wait", "  don’t\u00a0wa\u00adit\r\n"),  # noqa: RUF001
}


@pytest.mark.parametrize("language", LANGUAGES)
def test_other_ways_to_write_a_text_give_its_row(language):
    seen, other = LANGUAGES[language]
    table = DF.assign(body=[seen, seen, *DF["body"][2:]])
    training = read_training("topic ~ text(body)", table)
    row = training.design.encode(pd.DataFrame({"body": [other]})).x[0]
    assert np.linalg.norm(row) == pytest.approx(1)
    np.testing.assert_allclose(row, training.rows.x[0])


def test_odd_cells_are_read_and_saved(tmp_path):
    odd = ["a\0b", "a\0b", "\ud83d broken", 404, 404.0, "x" * 5000, "=1+1", '"\\']
    table = LABELED.assign(body=pd.Series([*odd, *DF["body"][8:]], DF.index, object))
    model = s4vm("topic ~ text(body)", table)
    model.save(tmp_path / "model")
    values = load(tmp_path / "model").decision_function(table)
    pd.testing.assert_frame_equal(values, model.decision_function(table))
    np.testing.assert_array_equal(values.iloc[3], values.iloc[4])


@pytest.mark.parametrize("text", ["", "   ", "ฟฟฟ"])
def test_a_text_with_no_known_word_is_labeled_by_the_other_columns(text):
    table = DF.assign(team=TRUTH.str[0])
    table.loc[table.index[-3:], "body"] = [text, "", ""]
    model = s4vm("topic ~ text(body) + team", table, random_state=0)
    assert model.transduction.iloc[-3:].tolist() == TRUTH.iloc[-3:].tolist()
    assert model.predict(table[:3].assign(body=text)).tolist() == TRUTH.iloc[:3].tolist()


def test_a_missing_text_follows_na_action():
    table = LABELED.assign(body=DF["body"].mask(DF.index == 1005))
    with pytest.warns(UserWarning, match="Left out 1 labeled row.*body"):
        model = s4vm("topic ~ text(body) + hours", table, na_action="omit")
    assert model.predict(table).isna().tolist() == (DF.index == 1005).tolist()
    with pytest.raises(ValueError, match="'body' is missing in row 1005"):
        s4vm("topic ~ text(body) + hours", table, na_action="fail")
    imputed = s4vm("topic ~ text(body) + hours", table)
    as_empty = imputed.decision_function(table.fillna({"body": ""}))
    pd.testing.assert_frame_equal(imputed.decision_function(table), as_empty)


def test_texts_that_share_nothing_are_warned_of():
    table = DF[:12].assign(body=list("abcdefghijkl"))
    with pytest.warns(UserWarning, match="No word is in two"):
        matrix("topic ~ text(body) + hours", table)


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("topic ~ text(hours)", "holds numbers"),
        ("topic ~ text(body):channel", "a term of its own"),
        ("topic ~ .^2", "a term of its own"),
        ("topic ~ text(body) + factor(body)", "a term of its own"),
        ("topic ~ log(text(body))", "predictor of its own"),
        ("topic ~ text(body, channel)", "one column"),
        ("topic ~ text(bodi)", "bodi"),
        ("topic ~ text(tokens)", "needs a text in each cell"),
        ("topic ~ text(raw)", "bytes"),
        ("topic ~ text(long)", "limit is 1,000,000"),
    ],
)
def test_what_cannot_be_a_text_is_refused(formula, message):
    extra = {
        "tokens": DF["body"].str.split(),
        "raw": DF["body"].map(str.encode),
        "long": ["a " * 500_001, *DF["body"][1:]],
    }
    table = DF.assign(**{name: cells for name, cells in extra.items() if name in formula})
    with pytest.raises((ValueError, TypeError), match=message):
        s4vm(formula, table)


def test_a_huge_vocabulary_still_makes_a_small_file(tmp_path):
    random = np.random.default_rng(0)
    words = ["".join(word) for word in random.choice(list("abcdefghijklmnop"), (30_000, 7))]
    texts = [" ".join(row) for row in random.permutation(words * 2).reshape(300, -1)]
    model = s4vm("y ~ text(body)", pd.DataFrame({"y": ["a", "b"] * 150, "body": texts}))
    assert len(model._training.design.texts["body"].words.vocabulary) == 48_000
    model.save(tmp_path / "model", rows=False)
    assert (tmp_path / "model").stat().st_size < 15e6
