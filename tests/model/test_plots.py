import subprocess
import sys
from dataclasses import replace

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.datasets import make_blobs
from sklearn.decomposition import PCA

from s4vm_formula import evaluate, load, s4vm, tune, tune_control
from s4vm_formula.datasets import hide_labels, load_glass

QUICK = {"search": "sampling", "n_starts": 5, "n_separators": 1, "random_state": 0}
GLASS = load_glass()
FEW = hide_labels(GLASS, "Type", keep=24, random_state=0)


@pytest.fixture(autouse=True)
def offscreen():
    plt.switch_backend("agg")
    yield
    plt.close("all")


@pytest.fixture(scope="module")
def model():
    return s4vm("Type ~ .", FEW, cost=10, predictor="svm", **QUICK)


@pytest.fixture(scope="module")
def tuned():
    ranges = {"cost": [100, 1, 10], "gamma": [0.1, 1], "kernel": ["radial", "sigmoid"]}
    control = tune_control(cross=2, best_model=False)
    return tune(s4vm, "Type ~ .", GLASS, ranges=ranges, tunecontrol=control, random_state=0)


def legend(ax):
    return [text.get_text() for text in ax.get_legend().get_texts()]


def marked(ax, role):
    lines = (line for line in ax.lines if line.get_gid() == role)
    return sorted(tuple(point) for line in lines for point in line.get_xydata())


def notes(ax):
    return ax.get_title("left").replace("\n", " ")


def shade_at(ax, point):
    image, (left, right, bottom, top) = ax.images[0].get_array(), ax.images[0].get_extent()
    shares = (point[1] - bottom) / (top - bottom), (point[0] - left) / (right - left)
    return np.asarray(image[tuple(np.rint(np.multiply(shares, len(image) - 1)).astype(int))])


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
    for ring in (line for line in ax.lines if line.get_gid() == "changed"):
        own = (line for line in ax.lines if np.array_equal(line.get_color(), ring.get_color()))
        dots = {tuple(p) for line in own if line.get_gid() is None for p in line.get_xydata()}
        assert set(map(tuple, ring.get_xydata())) <= dots
    assert marked(ax, "support") == points(model.index)
    assert n_rows_drawn(ax) == len(GLASS)
    assert legend(ax)[:8] == [*"123567", "labeled", "unlabeled"]
    assert ("plain SVM" in legend(ax)) == (not model.safety.fell_back)


@pytest.mark.filterwarnings("ignore:.* lie beyond the range")  # the plot has margins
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


@pytest.mark.parametrize("form", ["scaled", "far from zero", "sparse", "factor"])
def test_a_bare_plot_shows_the_principal_components_of_what_the_model_sees(form):
    random = np.random.default_rng(0)
    x, y = random.normal(size=(60, 4)) @ random.normal(size=(4, 4)), np.arange(60) % 2
    scaled = (x - x.mean(axis=0)) / x.std(axis=0, ddof=1)
    level = np.arange(60) % 3
    rows, seen = {
        "scaled": (x * [1, 1000, 1, 1], scaled),
        "far from zero": (x + 1e8, x),
        "sparse": (sparse.csr_array(x), x),
        "factor": (
            pd.DataFrame(x, columns=list("abcd")).assign(f=pd.Categorical(level), y=y == 1),
            np.column_stack([scaled, np.eye(3)[level]]),
        ),
    }[form]
    fit = s4vm("y ~ .", rows) if form == "factor" else s4vm(rows, y, scale=form == "scaled")

    ax, pca = fit.plot(grid=10), PCA(2).fit(seen)
    drawn, expected = np.abs(marked(ax, None)), np.abs(pca.transform(seen))
    np.testing.assert_allclose(
        drawn[np.argsort(drawn[:, 0])], expected[np.argsort(expected[:, 0])], atol=1e-5
    )
    assert f"1 ({pca.explained_variance_ratio_[0]:.0%} of" in ax.get_xlabel()
    assert f"2 ({pca.explained_variance_ratio_[1]:.0%} of" in ax.get_ylabel()
    heaviest = np.abs(pca.components_[0]).argmax()
    name = "abcd"[heaviest] if form == "factor" else f"V{heaviest + 1}"
    assert f"Component 1 gives most weight to {name}" in notes(ax)


def test_a_projection_is_shaded_by_the_rows_there_and_has_no_boundary():
    x, y = make_blobs(90, n_features=5, centers=3, cluster_std=0.2, random_state=0)
    ax = s4vm(x, y).plot(grid=50)
    for line in ax.lines:
        tint, colour = 1 - shade_at(ax, line.get_xydata()[0]), 1 - line.get_color()
        np.testing.assert_allclose(tint / tint.max(), colour / colour.max(), atol=1e-6)
    assert shade_at(ax, (0, 0)).min() > 0.99  # between the clusters
    assert not ax.collections
    assert "mixes" not in notes(ax)


def test_a_projection_that_hides_the_classes_says_so_and_stays_white():
    x = np.tile(np.random.default_rng(0).normal(size=(40, 2)), (2, 1)) * 9
    x = np.column_stack([x, np.repeat([0, 1], 40)])  # twins that differ only off the plane
    fit = s4vm(x, x[:, 2] > 0, scale=False, kernel="linear")
    assert (fit.fitted == (x[:, 2] > 0)).all()
    ax = fit.plot(grid=30)
    assert "mixes classes" in notes(ax)
    assert ax.images[0].get_array().mean() > 0.98


def test_equal_rows_do_not_hide_each_other_in_a_projection():
    data = pd.DataFrame(np.random.default_rng(0).choice(["p", "q"], (80, 4)), columns=list("abcy"))
    drawn = np.array(marked(s4vm("y ~ .", data).plot(grid=10), None))
    assert len(np.unique(drawn.round(6), axis=0)) == 80


@pytest.mark.parametrize(("step", "share"), [(0, "(0%"), (1, "(100%")])
def test_rows_on_a_point_or_a_line_get_no_invented_spread(step, share):
    x = np.outer(np.arange(10.0) * step, [1, 2, 3])
    ax = s4vm(x, np.arange(10) > 4, scale=False).plot(grid=10)
    assert share in ax.get_xlabel()
    assert {up for _, up in marked(ax, None)} == {0}


def test_one_row_has_no_components_and_two_rows_have_one():
    lone = s4vm([[0, 1, 2]], type="one-classification", scale=False)
    assert lone.plot(grid=10).get_xlabel() == "V1"
    ax = s4vm([[0, 1, 2], [3, 2, 1]], ["a", "b"]).plot(grid=10)
    assert "(100%" in ax.get_xlabel()
    assert "Every row here is a support vector" in notes(ax)


def test_wide_sparse_rows_are_all_drawn():
    columns = np.random.default_rng(0).integers(200_000, size=300)
    x = sparse.csr_array((np.ones(300), (np.arange(300), columns)), shape=(300, 200_000))
    assert n_rows_drawn(s4vm(x, np.arange(300) % 2, gamma="scale").plot(grid=10)) == 300


def test_a_slice_alone_leaves_the_first_free_predictors_on_the_axes(model):
    ax = model.plot(slice={"Na": 14.0}, grid=10)
    assert (ax.get_xlabel(), ax.get_ylabel()) == ("RI", "Mg")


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


def test_each_setting_has_a_cell_with_its_error_and_the_best_is_framed(tuned):
    ax = tuned.plot()
    expected = tuned.performances.groupby(["gamma", "cost"])["error"].min().unstack()
    np.testing.assert_array_equal(ax.images[0].get_array(), expected)
    written = {text.get_position()[::-1]: text.get_text() for text in ax.texts}
    assert written == {at: f"{error:.3g}" for at, error in np.ndenumerate(expected)}
    (x, y), best = np.rint(ax.patches[0].get_center()).astype(int), tuned.best_parameters
    assert float(ax.get_xticklabels()[x].get_text()) == best["cost"]
    assert float(ax.get_yticklabels()[y].get_text()) == best["gamma"]
    assert "least error over kernel" in notes(ax)


def test_words_and_failures_give_cells(tuned):
    table = tuned.performances.assign(error=lambda t: t["error"].where(t["cost"] != 10))
    ax = replace(tuned, performances=table).plot("cost", "kernel")
    expected = table.groupby(["kernel", "cost"])["error"].min().unstack()
    np.testing.assert_array_equal(ax.images[0].get_array().filled(np.nan), expected)
    assert [text.get_text() for text in ax.texts].count("failed") == 2


def test_tuning_plots_name_what_they_need(tuned):
    with pytest.raises(ValueError, match="tuned names"):
        tuned.plot("nu")
    with pytest.raises(ValueError, match="nothing to plot"):
        replace(tuned, performances=None).plot()


@pytest.mark.parametrize("size", [0, 0.01, 10])
def test_gains_are_drawn_with_their_intervals_against_zero(size):
    result = evaluate("Type ~ .", GLASS, n_labeled=[12, 48], repeats=3, **QUICK)
    gains = size * np.array([1, 1.1, 1.2, -1, 0.5, 2])
    draws = result.draws.sort_values("n_labeled")
    result = replace(result, draws=draws.assign(s4vm=draws["svm"] + gains))

    ax, table = result.plot(), result.table
    points, _, (bars,) = ax.containers[0]
    np.testing.assert_array_equal(points.get_ydata(), table["gain"])
    np.testing.assert_allclose(np.array(bars.get_segments())[..., 1], table[["low", "high"]])
    assert list(ax.lines[-1].get_ydata()) == [0, 0]
    bottom, top = ax.get_ylim()
    assert bottom < min(-2, table["low"].min())
    assert top > max(2, table["high"].max())
    assert [text.get_text().split()[0] for text in ax.texts] == list(table["effect"])
