"""With no unlabeled rows, s4vm() is e1071::svm(). R fits all of a test's cases in one run."""

import json

import numpy as np
import pandas as pd
import pytest
from model_cases import iris
from scipy import sparse

from s4vm_formula import class_agreement, s4vm
from s4vm_formula._fitting.scoring.calibration import Calibration

KERNELS = ["linear", "polynomial", "radial", "sigmoid"]
PROBLEMS = {
    "two classes": ("Sonar", "Class ~ .", {"type": "C-classification"}),
    "two classes, nu": ("Sonar", "Class ~ .", {"type": "nu-classification", "nu": 0.4}),
    "six classes": ("Glass", "Type ~ .", {"type": "C-classification", "cost": 3}),
    "four classes, nu": ("Vehicle", "Class ~ .", {"type": "nu-classification", "nu": 0.8}),
    # Centered rows would leave a linear one-class SVM with no margin, and libsvm with no answer.
    "one class": ("Sonar", "~ . - Class", {"type": "one-classification", "scale": False}),
    "eps-regression": ("Ozone", "V4 ~ .", {"type": "eps-regression"}),
    "nu-regression": ("Ozone", "V4 ~ .", {"type": "nu-regression", "nu": 0.3}),
}
CASES = {
    f"{name}, {kernel}": (data, formula, {**arguments, "kernel": kernel})
    for name, (data, formula, arguments) in PROBLEMS.items()
    for kernel in KERNELS
} | {
    "factors with missing values": ("HouseVotes84", "Class ~ .", {}),
    "weights": ("Glass", "Type ~ .", {"class_weights": {"3": 5, "1": 0.5}}),
    "weights, two classes": ("Sonar", "Class ~ .", {"class_weights": {"M": 0.2}}),
    "inverse weights": ("Glass", "Type ~ .", {"class_weights": "inverse", "cost": 50}),
    "weights, nu": (
        "Sonar",
        "Class ~ .",
        {"class_weights": {"M": 0.2}, "type": "nu-classification"},
    ),
    "some columns scaled": ("Glass", "Type ~ RI + Mg + Al", {"scale": [True, False, True]}),
    "regression unscaled": ("Glass", "Na ~ Mg + Al", {"scale": False}),
}
TOLERANCE = 1e-7

FIT_CASES = """
lapply(jsonlite::parse_json(cases), function(case) {
  data(list = case[[1]], package = "mlbench")
  rows <- get(case[[1]])
  rows <- rows[order((seq_len(nrow(rows)) * 37) %% 101), ]
  arguments <- lapply(case[[3]], unlist)
  names(arguments) <- chartr("_", ".", names(arguments))
  model <- do.call(svm, c(list(as.formula(case[[2]]), rows, tolerance = tolerance), arguments))
  list(fitted = as.character(model$fitted), index = model$index, rho = I(model$rho),
       SV = unname(model$SV), nSV = model$nSV, labels = model$labels,
       values = unname(model$decision.values), pairs = I(colnames(model$decision.values)))
})
"""


@pytest.fixture(scope="module")
def e1071_fits(r):
    return r(FIT_CASES, cases=json.dumps(CASES), tolerance=TOLERANCE)


def shuffled(table):
    """As in FIT_CASES, so that the classes do not first appear in the order of their levels."""
    return table.iloc[np.argsort(np.arange(1, len(table) + 1) * 37 % 101, kind="stable")]


@pytest.mark.filterwarnings("ignore:A regression is fitted to the labeled rows alone")
@pytest.mark.filterwarnings("ignore:Left out .* labeled rows")
@pytest.mark.parametrize("case", CASES)
def test_the_fit_is_e1071s(case, e1071_fits, mlbench):
    (data, formula, arguments), expected = CASES[case], e1071_fits[case]
    table = shuffled(mlbench(data))
    model = s4vm(formula, table, tolerance=TOLERANCE, **arguments)
    values = np.array(expected["values"])
    close = {"rtol": 0, "atol": 1e-3 * np.abs(values).max()}

    # e1071 does not count the rows without a response.
    vectors = model.fitted.index.get_indexer(model.SV.index)
    assert (vectors + 1).tolist() == expected["index"]
    np.testing.assert_allclose(model.SV, expected["SV"], atol=1e-9)
    np.testing.assert_allclose(model.rho, expected["rho"], **close)
    np.testing.assert_allclose(model.decision_values, values, **close)
    predicted = model.predict(table.loc[model.fitted.index])
    if "regression" in model.type:
        np.testing.assert_allclose(predicted, np.array(expected["fitted"], float), atol=1e-3)
    else:
        is_clear = np.abs(values).min(axis=1) > 1e-5  # a one-class SVM's own vectors lie at 0
        assert (predicted.astype(str).str.upper() == np.char.upper(expected["fitted"]))[
            is_clear
        ].all()
    if model.levels:
        assert model.decision_values.columns.tolist() == expected["pairs"]
        assert (model.labels + 1).tolist() == expected["labels"]
        assert model.nSV.tolist() == expected["nSV"]


def test_the_vignettes_two_analyses(r, mlbench):
    expected = r("""
        data(Glass, Ozone, package = "mlbench"); Ozone <- Ozone[, -3]; set.seed(1)
        g <- sample(nrow(Glass), nrow(Glass) %/% 3); o <- sample(nrow(Ozone), nrow(Ozone) %/% 3)
        glass <- svm(Type ~ ., data = Glass[-g, ], cost = 100, gamma = 1)
        confusion <- table(predict(glass, Glass[g, -10]), Glass[g, 10])
        ozone <- svm(V4 ~ ., data = na.omit(Ozone[-o, ]), cost = 1000, gamma = 0.0001)
        test <- na.omit(Ozone[o, ])
        list(g = g - 1, o = o - 1, confusion = matrix(confusion, 6),
             agreement = classAgreement(confusion), mse = mean((predict(ozone, test) - test$V4)^2))
    """)
    glass, ozone = mlbench("Glass"), mlbench("Ozone").drop(columns="V3")
    model = s4vm("Type ~ .", glass.drop(index=expected["g"]), cost=100, gamma=1)
    test = glass.loc[expected["g"]]
    confusion = pd.crosstab(model.predict(test), test["Type"], dropna=False)
    assert confusion.to_numpy().tolist() == expected["confusion"]
    assert class_agreement(confusion) == pytest.approx(expected["agreement"])

    training = ozone.drop(index=expected["o"])
    with (
        pytest.warns(UserWarning, match="did not shape the fit"),
        pytest.warns(UserWarning, match="Left out 108 labeled row"),
    ):
        model = s4vm("V4 ~ .", training, type="eps-regression", cost=1000, gamma=0.0001)
    test = ozone.loc[expected["o"]]
    assert ((model.predict(test) - test["V4"]) ** 2).mean() == pytest.approx(expected["mse"], 1e-3)


def test_sparse_rows_linear_weights_and_residuals(r):
    table = iris().astype({"kind": "category"})
    x = np.where(np.arange(600).reshape(150, 4) % 3, table.iloc[:, :4], 0)
    expected = r(
        """
        unscaled <- svm(x, table$kind, scale = FALSE, tolerance = 1e-7)
        two <- svm(kind ~ ., table[150:51, ], kernel = "linear", tolerance = 1e-7)
        line <- svm(sl ~ sw + pl, table, kernel = "linear", tolerance = 1e-7)
        list(values = unname(unscaled$decision.values), two = as.list(coef(two)),
             line = as.list(coef(line)), fitted = unname(line$fitted),
             x_scale = lapply(line$x.scale, unname), y_scale = unlist(line$y.scale))
        """,
        x=x,
        table=table,
    )
    model = s4vm(sparse.csc_matrix(x), table["kind"], tolerance=1e-7)
    for rows in (x, sparse.coo_array(x)):
        np.testing.assert_allclose(model.decision_function(rows), expected["values"], atol=1e-5)
    two = s4vm("kind ~ .", table[:49:-1], kernel="linear", tolerance=1e-7)
    assert two.coef().to_dict() == pytest.approx(expected["two"], abs=1e-4)
    line = s4vm("sl ~ sw + pl", table, kernel="linear", tolerance=1e-7)
    assert line.coef().to_dict() == pytest.approx(expected["line"], abs=1e-4)
    np.testing.assert_allclose(line.residuals, table["sl"] - expected["fitted"], atol=1e-4)
    np.testing.assert_allclose(line.x_scale.T, list(expected["x_scale"].values()))
    np.testing.assert_allclose(line.y_scale.iloc[0], expected["y_scale"])


def test_given_the_same_slopes_probabilities_are_e1071s(r, mlbench):
    table = shuffled(mlbench("Glass"))
    model = s4vm("Type ~ .", table, probability=True, random_state=0)
    expected = r(
        """
        model <- svm(Type ~ ., table, probability = TRUE)
        own <- predict(model, table, probability = TRUE, decision.values = TRUE)
        result <- list(probA = model$probA, probB = model$probB,
                       values = unname(attr(own, "decision.values")),
                       own = unname(attr(own, "probabilities")))
        model$probA <- probA; model$probB <- probB
        ours <- attr(predict(model, table, probability = TRUE), "probabilities")
        c(result, list(ours = unname(ours[, levels(table$Type)]),
                       sigma = svm(Na ~ ., table, probability = TRUE)$sigma))
        """,
        table=table,
        probA=model.probA,
        probB=model.probB,
    )
    # libsvm stops its iteration at about this precision, and we solve exactly.
    np.testing.assert_allclose(model.predict_proba(table), expected["ours"], atol=0.005)
    theirs = Calibration(np.array(expected["probA"]), np.array(expected["probB"]))
    coupled = theirs.probabilities(np.array(expected["values"]), 6)
    np.testing.assert_allclose(coupled, expected["own"], atol=0.005)
    sigma = s4vm("Na ~ .", table, probability=True, random_state=0).sigma
    assert sigma == pytest.approx(expected["sigma"], rel=0.3)  # the folds differ


def test_class_agreement_matches_names_as_e1071_does(r):
    counts = np.array([[1, 9, 0, 2], [7, 2, 1, 0], [0, 3, 1, 8]])
    table = pd.DataFrame(counts, index=list("bad"), columns=list("abcd"))
    expected = r(
        """
        dimnames(counts) <- list(c("b", "a", "d"), c("a", "b", "c", "d"))
        list(classAgreement(counts), classAgreement(counts, match.names = TRUE))
        """,
        counts=counts,
    )
    assert class_agreement(counts) == pytest.approx(expected[0])
    assert class_agreement(table, match_names=True) == pytest.approx(expected[1])


def test_class_agreement_reads_crosstabs_as_people_make_them():
    predicted, true = pd.Series(["2", "2", "3", "3"]), pd.Series([1.0, 2, 3, 3])
    table = pd.crosstab(predicted, true)
    assert class_agreement(table.convert_dtypes(), match_names=True)["diag"] == 0.75
    assert class_agreement(table)["diag"] == 0.75
    assert class_agreement(table, match_names=False)["diag"] == 0.25
    with pytest.raises(ValueError, match="match_names=True"):
        class_agreement(pd.crosstab(predicted.replace("3", "4"), true))
    with pytest.raises(ValueError, match="without totals"):
        class_agreement(pd.crosstab(predicted, true, margins=True))


@pytest.mark.parametrize("table", [[1, 2], [[0, 0]], [[1, -1]], [["a"]], [[np.nan]]])
def test_class_agreement_needs_counts(table):
    with pytest.raises(ValueError, match="table of counts"):
        class_agreement(table)
