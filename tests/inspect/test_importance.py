"""`importance`, on tables in which the variables that matter are known."""

from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from model_cases import QUICK, iris, keep_labels, notes
from scipy import sparse
from sklearn.inspection import permutation_importance
from sklearn.svm import SVC

from s4vm_formula import load, s4vm


def ten_columns(seed=0):
    table = pd.DataFrame(
        np.random.default_rng(seed).normal(size=(200, 10)), columns=[*"abcdefghij"]
    )
    return table.assign(kind=np.where(table["c"] + table["h"] > 0, "up", "down"))


def first_two(result):
    assert result.table["importance"].iloc[1] > 1.5 * result.table["importance"].iloc[2]
    return set(result.table.index[:2])


def test_two_real_columns_come_first_with_and_without_labels():
    model, new = s4vm("kind ~ .", keep_labels(ten_columns(), range(60)), **QUICK), ten_columns(1)
    for data, against in [
        (None, "own predictions for 200 rows"),
        (new.drop(columns="kind"), "own predictions for 200 rows"),
        (new.assign(kind=None), "own predictions for 200 rows"),
        (keep_labels(new, range(150)), "responses of 150 rows"),
    ]:
        result = model.importance(data)
        assert first_two(result) == {"c", "h"}
        assert against in result.measure


@pytest.mark.parametrize("metric", ["accuracy", "balanced_accuracy"])
def test_it_is_scikit_learns_permutation_importance(metric):
    table, new = (t[(t["kind"] == "up") | (t["a"] > 0)] for t in (ten_columns(), ten_columns(1)))
    x, new_x = table.drop(columns="kind"), new.drop(columns="kind")
    weights = None if metric == "accuracy" else "balanced"
    machine = SVC(gamma=0.1, class_weight=weights).fit(x, table["kind"])
    theirs = permutation_importance(machine, new_x, new["kind"], scoring=metric, random_state=0)
    ours = s4vm(x, table["kind"], scale=False, metric=metric).importance(new).table["importance"]
    np.testing.assert_allclose(ours[list(x)], 100 * theirs.importances_mean, atol=5)


AWKWARD = {
    "factor": (
        "kind ~ .",
        lambda t: t.assign(c=pd.cut(t["c"], [-9, -1, 0, 1, 9], labels=[*"wxyz"])),
    ),
    "text": ("kind ~ .", lambda t: t.assign(c=np.where(t["c"] > 0, "high", "low"))),
    "logical": ("kind ~ .", lambda t: t.assign(c=t["c"] > 0)),
    "codes": ("kind ~ factor(c) + h + a", lambda t: t.assign(c=t["c"].round().clip(-1, 1))),
    "calls": (
        "kind ~ poly(c, 2) + scale(h) + log(a - b)",
        lambda t: t.assign(a=t["b"] + 1 + t["a"] / 9),
    ),
    "dates": (
        "kind ~ . + c",
        lambda t: t.assign(c=pd.to_datetime(t["c"] * 1e7, unit="s", utc=True)),
    ),
    "days": ("kind ~ . + c", lambda t: t.assign(c=pd.to_datetime(t["c"] * 1e7, unit="s").dt.date)),
    "blanks": ("kind ~ .", lambda t: t.assign(c=t["c"].where(t.index % 9 > 0))),
    "blank text": (
        "kind ~ .",
        lambda t: t.assign(a=["x", "y", None, "x"] * 50, b=t["b"].where(t.index % 7 > 0)),
    ),
    "regression": ("kind ~ .", lambda t: t.assign(kind=t["c"] + t["h"])),
}


@pytest.mark.filterwarnings("ignore:Left out")
@pytest.mark.parametrize("na_action", ["omit", "impute"])
@pytest.mark.parametrize("case", AWKWARD)
def test_each_variable_of_the_formula_counts_once(case, na_action, tmp_path):
    formula, change = AWKWARD[case]
    s4vm(formula, change(ten_columns()), na_action=na_action, cost=3).save(tmp_path / "m")
    for data in None, change(ten_columns(1)):
        result = load(tmp_path / "m").importance(data)
        assert set(result.table.index[:2]) == {"c", "h"}
        assert set(result.table.index) <= set("abcdefghij")


@pytest.mark.parametrize("term", ["I(c / (e - f))", "factor(e - f + (c > 0))"])
def test_a_shuffle_may_make_a_term_infinite_or_a_level_new(term):
    table = ten_columns().assign(e=np.arange(200) % 9 + 1, f=np.arange(200) % 9)
    found = s4vm(f"kind ~ h + {term}", table).importance().table["importance"]
    assert found.notna().all()
    assert found[["c", "h"]].min() > 10


@pytest.mark.parametrize("kernel", ["linear", "polynomial", "radial", "sigmoid"])
def test_it_is_what_predicting_the_shuffled_rows_gives(kernel):
    """A shuffle of two rows either swaps them or does not, so the five shuffles can be counted."""
    table = ten_columns().assign(b=lambda t: pd.qcut(t["b"], 3, labels=[*"xyz"]))
    model = s4vm("h ~ c + b + d + poly(a, 2)", table, kernel=kernel)
    far = 1e12 if kernel == "radial" else 9  # it must leave the other columns their digits
    rows = pd.DataFrame({"a": [-1, 0.5], "b": ["x", "z"], "c": [far, 0.3], "d": 0})
    found = model.importance(rows).table["importance"]
    assert found["d"] == pytest.approx(0)
    for name in "abc":
        swapped = rows.assign(**{name: rows[name].to_numpy()[::-1]})
        n_swaps = 5 * found[name] / np.mean((model.predict(swapped) - model.predict(rows)) ** 2)
        assert any(n_swaps == pytest.approx(n, rel=1e-6) for n in range(1, 6))


@pytest.mark.parametrize("container", [np.asarray, sparse.csr_array])
def test_it_follows_the_committee_where_that_predicts(container):
    x = np.random.default_rng(0).normal(size=(400, 8))
    truth = np.where(x[:, 1] * x[:, 5] > 0, "same", "mixed")
    y = np.where(np.arange(400) < 80, truth, None)
    model = s4vm(container(x), y, gamma=20, predictor="committee", random_state=0)
    # At this `gamma` the plain SVM gives all new rows one class, whichever column is shuffled.
    new = container(np.random.default_rng(1).normal(size=(200, 8)))
    assert model.baseline.importance(new).table["importance"].max() < 2
    result = model.importance(new)
    assert first_two(result) == {"V2", "V6"}
    assert result.table["importance"].iloc[1] > 20


def test_one_column_is_found_among_very_many_and_progress_is_shown(capsys):
    x = np.random.default_rng(0).normal(size=(40, 1000))
    x[:, 700] *= 30
    found = s4vm(x, x[:, 700] > 0, scale=False, progress=True).importance().table["importance"]
    assert len(found) == 1000
    assert found["V701"] > 30 > 10 * found.iloc[1]
    assert "Importance" in capsys.readouterr().err


@pytest.mark.parametrize("others", ["a + b", "a:b"])
def test_a_text_counts_once(others):
    model = s4vm(f"kind ~ text(note) + {others}", notes(), cost=10)
    for data in None, notes(1):
        found = model.importance(data).table["importance"]
        assert sorted(found.index) == ["a", "b", "note"]
        assert found["note"] > 30 > 3 * found.iloc[1]


def test_a_computed_response_is_found_in_the_data():
    result = s4vm("I(c + h > 0) ~ c + h + a", ten_columns()).importance(ten_columns(1))
    assert "responses of 200 rows" in result.measure


def test_sparse_rows_give_what_dense_ones_do():
    x, y = ten_columns().drop(columns="kind").to_numpy(), ten_columns()["kind"]
    dense, thin = (s4vm(rows, y, scale=False) for rows in (x, sparse.csr_array(x)))
    assert first_two(thin.importance()) == {"V3", "V8"}
    pd.testing.assert_frame_equal(
        thin.importance(sparse.csr_array(x)).table, dense.importance().table
    )


def test_one_class_uses_the_columns_that_go_together():
    table = ten_columns()[[*"abch"]].assign(h=lambda t: t["c"]) * [0.01, 0.01, 1, 1]
    assert first_two(s4vm("~ .", table, scale=False, nu=0.1).importance()) == {"c", "h"}


@pytest.mark.parametrize(
    "path", sorted(Path(__file__).parents[1].glob("fixtures/format1/*.s4vm")), ids=lambda p: p.stem
)
def test_released_models_have_it(path):
    assert load(path).importance().table["importance"].iloc[0] > 0


def test_a_model_without_its_rows_asks_for_some(tmp_path):
    (model := s4vm("kind ~ .", iris())).save(tmp_path / "m", rows=False)
    with pytest.raises(ValueError, match="pass some as `data`"):
        load(tmp_path / "m").importance()
    assert load(tmp_path / "m").importance(iris()).table.equals(model.importance(iris()).table)


def test_the_plot_has_the_most_important_on_top():
    plt.switch_backend("agg")
    result = s4vm("kind ~ .", ten_columns().rename(columns={"c": "$c^$"})).importance()
    ax = result.plot(3)
    ax.figure.canvas.draw()
    bars = sorted(ax.patches, key=lambda bar: -bar.get_y())
    assert [bar.get_width() for bar in bars] == result.table["importance"].head(3).tolist()
    with pytest.raises(ValueError, match="`n` must be"):
        result.plot(0)
    plt.close("all")
