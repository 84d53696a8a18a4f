import subprocess
import sys
from dataclasses import replace

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.datasets import make_blobs

from s4vm_formula import evaluate, load, s4vm, tune, tune_control
from s4vm_formula.datasets import hide_labels, load_glass

QUICK = {"n_starts": 5, "n_separators": 1, "random_state": 0}
GLASS = load_glass()
FEW = hide_labels(GLASS, "Type", keep=24, random_state=0)


@pytest.fixture(autouse=True)
def offscreen():
    plt.switch_backend("agg")
    yield
    plt.close("all")


@pytest.fixture(scope="module")
def model():
    return s4vm("Type ~ .", FEW, cost=10, **QUICK)


@pytest.fixture(scope="module")
def tuned():
    ranges = {"cost": [100, 1, 10], "gamma": [0.1, 1], "kernel": ["radial", "sigmoid"]}
    control = tune_control(cross=2, best_model=False)
    return tune(s4vm, "Type ~ .", GLASS, ranges=ranges, tunecontrol=control, random_state=0)


def legend(ax):
    return [text.get_text() for text in ax.get_legend().get_texts()]


def marked(ax, role):
    (line,) = (line for line in ax.lines if line.get_gid() == role)
    return sorted(map(tuple, line.get_xydata()))


def n_rows_drawn(ax):
    return sum(len(line.get_xdata()) for line in ax.lines if line.get_gid() is None)


def cells(ax):
    """The regions as numbers, one for each colour, y by x."""
    image = np.asarray(ax.images[0].get_array())
    _, numbers = np.unique(image.reshape(-1, 3), axis=0, return_inverse=True)
    return numbers.reshape(image.shape[:2])


def test_importing_the_package_does_not_load_matplotlib():
    code = "import sys, s4vm_formula; sys.exit('matplotlib' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)


def test_rows_are_marked_by_their_roles(model):
    _, ax = plt.subplots()
    assert model.plot("RI ~ Na", grid=20, ax=ax) is ax

    def points(rows):
        return sorted(map(tuple, GLASS.loc[rows, ["Na", "RI"]].to_numpy()))

    changed = model.transduction.index[model.transduction != model.baseline.transduction]
    assert len(changed)
    assert (ax.get_xlabel(), ax.get_ylabel()) == ("Na", "RI")
    assert marked(ax, "changed") == points(changed)
    assert marked(ax, "support") == points(model.index)
    assert n_rows_drawn(ax) == len(GLASS)
    assert legend(ax)[:8] == [*"123567", "labeled", "unlabeled"]
    assert ("plain SVM" in legend(ax)) == (not model.safety.fell_back)


def test_regions_are_the_predictions_in_the_slice(model):
    ax = model.plot("Al ~ Mg", slice={"Na": 14.0}, grid=15)

    mg, al = np.meshgrid(np.linspace(*ax.get_xlim(), 15), np.linspace(*ax.get_ylim(), 15))
    plane = pd.DataFrame({**GLASS.median(), "Na": 14.0, "Mg": mg.ravel(), "Al": al.ravel()})
    predicted = model.predict(plane)
    assert predicted.nunique() > 1
    np.testing.assert_array_equal(pd.factorize(cells(ax).ravel())[0], pd.factorize(predicted)[0])
    assert "Na=14," in ax.get_title("left")


def test_a_saved_model_draws_the_same_picture(model, tmp_path):
    model.save(tmp_path / "model")
    before, after = model.plot(grid=20), load(tmp_path / "model").plot(grid=20)
    np.testing.assert_array_equal(cells(before), cells(after))
    assert marked(before, "changed") == marked(after, "changed")


def test_a_bare_plot_picks_the_telling_predictors():
    x = np.random.default_rng(0).normal(size=(60, 5))
    y = np.arange(60) % 2
    x[:, [3, 1]] += np.outer(y, [9, 2])
    x[:, 0] = 1
    ax = s4vm(x, y, scale=False).plot(grid=10)
    assert (ax.get_xlabel(), ax.get_ylabel()) == ("V4", "V2")


@pytest.mark.parametrize("as_matrix", [np.asarray, sparse.csr_array])
def test_matrix_columns_go_by_position_or_name(as_matrix):
    fit = s4vm(as_matrix(GLASS[["Mg", "Al", "K"]].to_numpy()), GLASS["Type"])
    by_position = fit.plot((0, 1), slice={2: 0.1}, grid=10)
    by_name = fit.plot("V2 ~ V1", slice={"V3": 0.1}, grid=10)
    assert cells(by_position).any()
    np.testing.assert_array_equal(cells(by_position), cells(by_name))


def test_factors_can_be_sliced_or_put_on_an_axis():
    data = pd.DataFrame({"a": np.linspace(0, 1, 60), "b": np.arange(60) % 5, "f": ["p", "q"] * 30})
    fit = s4vm("y ~ a + factor(b) + f", data.assign(y=data["f"] == "q"))

    p, q = (fit.plot("b ~ a", slice={"f": level}, grid=10) for level in "pq")
    assert not np.array_equal(p.images[0].get_array(), q.images[0].get_array())
    assert [label.get_text() for label in p.get_yticklabels()] == list("01234")
    across = cells(fit.plot("a ~ f", grid=10))
    assert (across[:, :5] != across[:, 5:]).all()


def test_rows_with_numeric_codes_do_not_hide_each_other():
    codes = np.random.default_rng(0).choice([0, 1, 4], size=(60, 2))
    ax = s4vm(codes, codes[:, 0] > 0).plot(grid=10)
    assert len({x for line in ax.lines for x in line.get_xdata()}) == 60
    assert [label.get_text() for label in ax.get_xticklabels()] == list("014")


def test_one_predictor_and_points_outside_the_formulas_domain():
    ax = s4vm("Type ~ sqrt(Mg)", GLASS).plot(grid=40)
    image = np.asarray(ax.images[0].get_array())
    assert (image[:, 0] == 1).all()
    assert not (image[:, -1] == 1).all()


def test_one_classification_shows_inside_and_outside():
    ax = s4vm("~ RI + Na", GLASS, nu=0.1).plot(grid=30, fill=False)
    assert legend(ax)[:2] == ["outside", "inside"]
    assert not ax.images
    assert ax.collections


def test_users_text_stays_text():
    classes = [r"$\nonsense$", "_private"]
    data = pd.DataFrame({r"$\a$": np.arange(20.0), "_b": np.arange(20) % 3, r"$\c$": classes * 10})
    data["y"] = [classes[0], *[None] * 18, classes[1]]
    fit = s4vm("y ~ .", data, **QUICK)

    for ax in fit.plot(grid=10), fit.plot((0, 2), grid=10), fit.separators.plot():
        ax.figure.canvas.draw()  # as mathtext, the unknown commands would raise
        assert {"_private", r"\$\nonsense\$"} <= set(legend(ax))


def test_26_classes_look_different_and_many_rows_are_thinned():
    x, y = make_blobs(20_000, centers=26, cluster_std=0.2, random_state=0)
    y = np.where(np.arange(len(y)) < 200, y, np.nan)
    fit = s4vm(x, y, type="C", gamma=3, cost=100, search_rows=50, **QUICK)

    ax = fit.plot(grid=30)
    assert len({tuple(handle.get_color()) for handle in ax.get_legend().legend_handles[:26]}) == 26
    assert n_rows_drawn(ax) == 1700
    assert "1,700 of the 20,000" in ax.get_title("left")
    assert fit.separators.plot().images[0].get_array().shape[1] == 600


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"formula": "RI ~ Nope"}, "Nope"),
        ({"formula": "RI ~ Na + Mg"}, "two predictors"),
        ({"formula": "RI ~ log(Na)"}, "two predictors"),
        ({"formula": GLASS}, "two predictors"),
        ({"formula": "Type ~ Na"}, "'Type' is not a predictor"),
        ({"formula": (0, 9)}, "9 is not a predictor"),
        ({"formula": (0, "RI")}, "different"),
        ({"formula": "RI ~ Na", "slice": {"Na": 1}}, "on an axis"),
        ({"slice": {"Fe": [0, 1]}}, "one value"),
        ({"grid": 1}, "`grid` must be"),
    ],
)
def test_mistakes_are_named_and_leave_no_figure(model, arguments, message):
    with pytest.raises(ValueError, match=message):
        model.plot(**arguments)
    assert not plt.get_fignums()


def test_a_regression_has_no_regions():
    with pytest.raises(ValueError, match="residuals"):
        s4vm("RI ~ Na + Mg", GLASS).plot()


def test_separators_lie_beneath_the_baseline_and_the_safe_labels(model):
    ax = model.separators.plot()
    strips = cells(ax)
    assert [t.get_text() for t in ax.get_yticklabels()] == ["plain SVM", "S4VM", "separator 0"]
    assert strips.shape == (3, 190)
    assert (strips[0] != strips[1]).sum() == model.safety.n_changed


def test_the_tuning_curve_shows_the_best_over_other_parameters(tuned):
    ax = tuned.plot("cost")
    expected = tuned.performances.groupby("cost")["error"].min()
    np.testing.assert_array_equal(ax.lines[0].get_xydata(), expected.reset_index())
    assert ax.get_xscale() == "log"
    assert ax.lines[-1].get_xydata().tolist() == [[expected.idxmin(), tuned.best_performance]]


def test_two_numbers_give_contours_with_a_star_on_the_best(tuned):
    ax = tuned.plot()
    (x, y), best = ax.lines[-1].get_xydata()[0].astype(int), tuned.best_parameters
    assert (ax.get_xlabel(), ax.get_ylabel(), len(ax.images)) == ("cost", "gamma", 0)
    assert float(ax.get_xticklabels()[x].get_text()) == best["cost"]
    assert float(ax.get_yticklabels()[y].get_text()) == best["gamma"]


def test_words_and_failures_give_cells(tuned):
    table = tuned.performances.assign(error=lambda t: t["error"].where(t["cost"] != 10))
    ax = replace(tuned, performances=table).plot("cost", "kernel")
    expected = table.groupby(["kernel", "cost"])["error"].min().unstack()
    np.testing.assert_array_equal(ax.images[0].get_array().filled(np.nan), expected)


def test_tuning_plots_name_what_they_need(tuned):
    with pytest.raises(ValueError, match="tuned names"):
        tuned.plot("nu")
    with pytest.raises(ValueError, match="nothing to plot"):
        replace(tuned, performances=None).plot()


def test_the_learning_curve_shows_both_accuracies():
    result = evaluate("Type ~ .", GLASS, n_labeled=[12, 48], repeats=2, **QUICK)
    ax = result.plot()
    for line, name in zip(ax.lines, ["svm", "s4vm"], strict=False):
        np.testing.assert_array_equal(line.get_xydata(), result.table[["n_labeled", name]])
    assert [text.get_text() for text in ax.texts] == [f"{g:+.1f}" for g in result.table["gain"]]
