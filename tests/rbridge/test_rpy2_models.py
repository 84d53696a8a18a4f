"""`to_r` and `from_r` keep predictions, and rpy2's objects are read with their NAs."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from s4vm_formula import load, s4vm
from s4vm_formula.rbridge import from_r, to_r

RIGHT = "poly(along, 2) + size:scale(leaves) + soil * wet + site + I(leaves > 2 & !wet)"
TYPES = [
    ("C-classification", f"factor(across > 0) ~ {RIGHT}"),
    ("nu-classification", "soil ~ along + across + wet"),
    ("one-classification", "~ along + log(leaves + 1) + size"),
    ("eps-regression", f"across ~ {RIGHT}"),
    ("nu-regression", "across ~ along + leaves"),
]


def assert_predicts_alike(embedded, model, rows):
    """R has `model` and `rows` of its own."""
    embedded("predicted <- predict(model, rows, decision.values = TRUE)")
    values = embedded('as.vector(t(attr(predicted, "decision.values")))')
    ours = model.decision_function(rows).to_numpy()
    assert np.nanstd(ours) > 0.01
    np.testing.assert_allclose(np.array(values), ours.ravel(), atol=1e-8)
    # A row on the boundary may fall on either side.
    clear = (np.abs(ours) > 1e-8).all(axis=1)
    predicted = model.predict(rows)[clear]
    if model.levels:
        predicted = predicted.map({level: i + 1 for i, level in enumerate(model.levels)})
    theirs = np.array(embedded("as.numeric(predicted)"))[clear]
    np.testing.assert_allclose(theirs, predicted.astype(float))


@pytest.mark.filterwarnings("ignore:Left out . labeled rows")
@pytest.mark.parametrize(("type", "formula"), TYPES)
def test_to_r_and_back(embedded, plants, type, formula):
    frame, read = plants
    model = s4vm(formula, frame.dropna(subset="across"), type=type, nu=0.3)
    embedded(f"{read}\nrows <- plants; capture.output(summary(model))", model=to_r(model))
    assert_predicts_alike(embedded, model, frame)
    assert list(embedded("names(fitted(model))")) == list(map(str, model.fitted.index))
    assert_predicts_alike(embedded, from_r(embedded("model")), frame)


@pytest.mark.parametrize("fit", ["s4vm", "svm"])
@pytest.mark.parametrize(("type", "formula"), TYPES)
def test_from_r(embedded, plants, fit, type, formula):
    frame, read = plants
    embedded(f"{read}\nrows <- na.omit(plants[-8])")
    fitted = embedded(f'model <- {fit}({formula}, rows, type = "{type}", nu = 0.3)')
    if embedded('is.null(model$xlevels) && "size" %in% all.vars(model$terms)')[0]:
        with pytest.raises(ValueError, match="did not keep the levels"):  # older e1071
            from_r(fitted)
        return
    from_r(fitted).save("model.s4vm")
    model = load("model.s4vm")
    assert type in str(model.summary())
    assert_predicts_alike(embedded, model, frame.drop(columns="band").dropna())


@pytest.mark.parametrize(
    "formula",
    ["soil ~ along + leaves", "soil ~ . - band", "soil ~ log(leaves + 1) + I(!wet) + site"],
)
def test_both_languages_impute_alike_and_the_fills_cross(embedded, plants, formula):
    frame, read = plants
    frame = frame.dropna(subset="soil")
    model = s4vm(formula, frame, na_action="impute", tolerance=1e-7)
    assert model.predict(frame).notna().all()
    embedded(f"{read}\nrows <- plants[!is.na(plants$soil), ]", model=to_r(model))
    assert_predicts_alike(embedded, model, frame)
    fitted = embedded(f'model <- s4vm({formula}, rows, na.action = "impute", tolerance = 1e-7)')
    from_r(fitted).save("model.s4vm")
    assert_predicts_alike(embedded, load("model.s4vm"), frame)
    np.testing.assert_allclose(
        from_r(fitted).decision_function(frame), model.decision_function(frame), atol=1e-4
    )


def test_formulaics_spellings_and_bs_cross_but_cr_is_refused(embedded, plants):
    frame, read = plants
    frame = frame.dropna(subset=["across", "along", "leaves", "site"])
    model = s4vm("across ~ bs(along, df=5) + center(leaves) + np.log1p(leaves) + C(site)", frame)
    embedded(f"{read}\nrows <- plants[c{tuple(frame.index + 1)}, ]", model=to_r(model))
    assert_predicts_alike(embedded, model, frame)
    assert_predicts_alike(embedded, from_r(embedded("model")), frame)
    with pytest.raises(ValueError, match=r"no cr\(\), so 'cr\(along, df = 3\)'"):
        to_r(s4vm("across ~ cr(along, df=3)", frame))


def test_a_matrix_model_keeps_its_fills(embedded):
    rows = embedded("rows <- replace(unname(as.matrix(iris[1:4])), c(1, 200), NA)")
    model = s4vm(rows, embedded("iris$Species"), na_action="impute")
    embedded("model", model=to_r(model))
    assert_predicts_alike(embedded, model, rows)
    assert_predicts_alike(embedded, from_r(embedded("model")), rows)


def test_times_cross_with_their_units(embedded):
    rows = embedded("""rows <- data.frame(
        y = gl(2, 15), day = .Date(1:30), time = .POSIXct(sin(1:30) * 1e5),
        span = as.difftime(1:30 %% 7, units = "secs")
    )""")
    embedded("units(rows$span) <- 'mins'", model=to_r(model := s4vm("y ~ .", rows)))
    assert_predicts_alike(embedded, model, rows)
    fitted = embedded("units(rows$span) <- 'secs'; model <- s4vm(y ~ ., rows)")
    from_r(fitted).save("model.s4vm")
    assert_predicts_alike(embedded, load("model.s4vm"), rows)
    numbers = embedded("data.frame(lapply(rows[-1], as.numeric))")
    for model in from_r(fitted), load("model.s4vm"):
        np.testing.assert_allclose(
            model.decision_function(numbers), model.decision_function(rows), atol=1e-9
        )
    embedded("model", model=to_r(model))
    assert_predicts_alike(embedded, model, rows)


def test_to_r_keeps_the_record_and_the_probabilities(embedded, plants):
    frame, read = plants
    frame.loc[[5, 6, 72, 73], "band"] = ["low", "low", "high", "high"]
    model = s4vm("band ~ .", frame, probability=True, n_starts=10, n_separators=1, random_state=0)
    embedded(f'{read}\nsaveRDS(model, "m.rds"); model <- readRDS("m.rds")', model=to_r(model))
    embedded("pdf(NULL); plot(model, plants, across ~ along); dev.off()")
    assert list(embedded("paste(model$transduction)")) == list(model.transduction.fillna("NA"))
    assert embedded("model$safety$n.changed")[0] == model.safety.n_changed
    shares = embedded('attr(predict(model, plants, prob = TRUE), "probabilities")[, "low"]')
    for python_model in model, from_r(embedded("model")):
        np.testing.assert_allclose(np.array(shares), python_model.predict_proba(frame)["low"])
    embedded("model <- model$baseline; rows <- plants")
    assert_predicts_alike(embedded, model.baseline, frame)
    with pytest.raises(ValueError, match="without its training rows"):
        from_r(embedded("model")).plot()


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
def test_matrix_models(embedded, form):
    rows = embedded("rows <- unname(as.matrix(iris[1:4]))")
    x = np.array(list(rows)).reshape(4, -1).T
    model = s4vm(form(x), embedded("iris$Species"))
    embedded("model", model=to_r(model))
    assert_predicts_alike(embedded, model, rows)
    assert_predicts_alike(embedded, from_r(embedded("model")), x)


def test_names_stay_text(embedded):
    names = ["stop('run')", "a`b\\", "größe"]
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(20, 3)), columns=names)
    frame['the "class"'] = ["低", "');stop('"] * 10
    model = s4vm('`the "class"` ~ .', frame)
    frame.to_csv("rows.csv", index=False)
    embedded('rows <- read.csv("rows.csv", check.names = FALSE)', model=to_r(model))
    assert_predicts_alike(embedded, model, frame)
    assert_predicts_alike(embedded, from_r(embedded("model")), frame)


def test_what_python_cannot_follow_is_refused(embedded):
    with pytest.raises(ValueError, match="cannot call 'cumsum'"):
        from_r(embedded("s4vm(Species ~ cumsum(Sepal.Width), iris)"))
    with pytest.raises(ValueError, match="cannot call 'center'"):  # R's is the user's own
        from_r(embedded("center <- function(x) x - 3; s4vm(Species ~ center(Sepal.Width), iris)"))
    with pytest.raises(ValueError, match="default contrasts"):
        from_r(embedded("s4vm(len ~ dose + supp, within(ToothGrowth, supp <- C(supp, sum)))"))
    with pytest.raises(ValueError, match="not a fit of"):
        from_r(embedded("lm(dist ~ speed, cars)"))
    with pytest.raises(TypeError, match="takes an rpy2 list"):
        from_r({})


def test_r_columns_that_cannot_be_used_are_named(embedded):
    rows = embedded("cbind(iris, day = Sys.Date(), pair = I(cbind(1:150, 'b')))")
    assert s4vm("Species ~ . - day - pair", rows).fitted.index[0] == 1
    with pytest.warns(UserWarning, match=r"Constant columns.*'day'"):
        s4vm("Species ~ . - pair", rows)
    with pytest.raises(TypeError, match="'pair' holds lists"):
        s4vm("Species ~ . - day", rows)


def test_a_column_of_vectors_crosses_both_ways(embedded):
    rows = embedded("""rows <- iris["Species"]
        rows$emb <- replace(lapply(1:150, function(i) unlist(iris[i, 1:3])), 7, list(NULL))
        rows$id <- bit64::as.integer64(2^60) + 1:150
        rows""")
    model = s4vm("Species ~ emb", rows, na_action="impute", groups="id")
    assert len(set(model._training.rows.groups)) == 150
    embedded("model", model=to_r(model))
    assert_predicts_alike(embedded, model, rows)
    embedded("model <- s4vm(Species ~ emb, rows, na.action = 'impute')")
    assert_predicts_alike(embedded, from_r(embedded("model")), rows)


def test_errors_reach_the_embedded_r(embedded):
    caught = embedded("tryCatch(s4vm(Species ~ ., iris, n.starts = 0), error = conditionMessage)")
    assert caught[0].startswith("`n.starts` must be")
