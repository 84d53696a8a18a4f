#' Safe semi-supervised support vector machines
#'
#' Fits a support vector machine as [e1071::svm()] does, and also learns from rows that have no
#' label. It gives each of those an *inferred* label. With no unlabeled rows it is `svm()`.
#'
#' The fit starts from the *plain SVM*, which is fitted to the labeled rows alone. A *committee* of
#' other learners, which see the unlabeled rows too, proposes plausible labelings of them, called
#' *separators*. One of its members is the *search* of Li and Zhou's paper, which looks for
#' boundaries that few rows lie near. The plain SVM's labels are changed only in a way that gains
#' under every separator. If none is the truth, that can still do harm; [audit()] measures it.
#'
#' A row is unlabeled if its response is `NA`, blank or a text such as "not sure", or if it is given
#' in `unlabeled`. Texts that differ only in case or spaces are one class, but a factor's levels are
#' taken as they are. Only classification learns from unlabeled rows, for up to 300 classes.
#' [set.seed()] fixes the result. An unlabeled row far from all the others takes no part, gets the
#' plain SVM's label, and is named in a warning.
#'
#' @param formula A model formula, which may call any R function. `text(body)` reads a column by its
#'   words; see [text-terms].
#' @param data A data frame with the formula's variables. By default they are taken from the
#'   formula's environment.
#' @param x A matrix, a vector, a data frame, or a sparse matrix from \pkg{Matrix} or
#'   \pkg{SparseM}.
#' @param y The response, with one value for each row of `x`.
#' @param unlabeled More rows, in the form of `data` or `x`. A response among them is never read.
#' @param scale `TRUE` (mean 0, standard deviation 1), `FALSE`, one flag for each column, or
#'   `"range"` (0 to 1). It is learned from labeled and unlabeled rows together.
#' @param type `"C-classification"` (the default for a factor, text or logical response),
#'   `"nu-classification"`, `"one-classification"` (for no response), `"eps-regression"` (for a
#'   numeric response) or `"nu-regression"`. Whole numbers beside unlabeled rows may be classes, so
#'   there it must be given.
#' @param kernel `"linear"`, `"polynomial"`, `"radial"` or `"sigmoid"`.
#' @param gamma A number, by default 1 / columns; `"distance"` for 1 / the mean distance
#'   between rows; or `"scale"` for scikit-learn's, which suits rows of unit length.
#' @param class.weights Weights named by class; `"balanced"`, so that all classes weigh the same; or
#'   e1071's `"inverse"`, which also lowers the cost.
#' @param cost The cost of a labeled row inside the margin: by default 1, or 10 with a text.
#' @param degree,coef0,nu,cachesize,tolerance,epsilon,shrinking,fitted As in [e1071::svm()].
#' @param cross The number of folds in which to cross-validate the labeled rows, or 0.
#' @param probability Whether [predict.s4vm()] should be able to give probabilities where there is
#'   no committee, as with no unlabeled rows. A committee always gives them.
#' @param ... For a formula, the arguments of the default method. For both, those under
#'   *Learning from unlabeled rows*, *Starting from guesses* and *Rare classes, weights and
#'   groups*, and `text.model` and `text.tuning`, for a [sentence model][text-terms]. Any other is
#'   ignored with a warning, unless it looks like a misspelling.
#' @param subset The rows of `data` or `x` to use.
#' @param na.action What to do with rows that lack a predictor. `"impute"` fills the blanks, in new
#'   rows too, with a guess from the row's other predictors. A category gets the level
#'   `"(missing)"` instead if the labels show that a blank means something.
#'   `is.na()` in a formula still sees them. `na.omit` leaves such rows out, and `na.fail` refuses
#'   them. `"auto"` fills if there are rows to classify or a text, and else omits, as `svm()` does.
#'
#' @section Learning from unlabeled rows:
#' \describe{
#'   \item{`predictor`}{What answers for new rows. `"committee"` is usually the more accurate;
#'     `SV` and `coefs` are then those of the plain SVM that it builds on. `"svm"` is one SVM that
#'     imitates the inferred labels, for `coef()` and [write.svm()]. The default, `"auto"`, is the
#'     committee, unless the kernel is linear and there is no text.}
#'   \item{`unlabeled.label`}{A value of the response, such as 0, that marks an unlabeled row.}
#'   \item{`cost.unlabeled`}{The cost of an unlabeled row inside the margin: the paper's C2. The
#'     default, `"auto"`, follows `cost` and the numbers of rows.}
#'   \item{`balance`}{How far the class shares of the unlabeled rows may be from those of the
#'     labeled ones: the paper's beta. The default, `"auto"`, allows for shares that mislead.}
#'   \item{`class.prior`}{The class shares of the unlabeled rows, named by class, if known.}
#'   \item{`risk.aversion`}{How many rows put right it takes to outweigh one made wrong: the
#'     paper's lambda, by default 3.}
#'   \item{`search`}{Which of the paper's two searches runs: `"sampling"` or `"annealing"`.}
#'   \item{`search.kernel`}{`"learned"` uses the committee. `"same"` uses the search alone, in the
#'     model's kernel, for up to 100 classes. The default is `"learned"`, unless `balance` or
#'     `cost.unlabeled` is a number.}
#'   \item{`n.starts`}{The search's starting points: 100 on its own, and in the committee 10 (5
#'     with more than two classes, 30 for annealing).}
#'   \item{`n.separators`}{The most separators to keep.}
#'   \item{`search.rows`}{The most unlabeled rows to learn from, by default 2,500. All are labeled.}
#'   \item{`random.state`}{A seed, in place of one drawn from R's generator. It gives the result
#'     that the same `random_state` gives in Python.}
#'   \item{`n.jobs`, `progress`}{The number of threads (all cores), and whether to show a bar.}
#' }
#'
#' @section Starting from guesses:
#' \describe{
#'   \item{`guesses`}{The names of columns that hold a guess of each row's class, from a language
#'     model, rules or an older model; or write `guess(llm)` in the formula. Such a column is no
#'     predictor, and may have blanks. The first takes the plain SVM's place: a guess is changed
#'     only where the labels speak clearly against it. New rows need not come with guesses.}
#'   \item{`classes`}{All the classes. With names, as in `c(billing = "invoices and refunds", bug =
#'     "")`, they are described, and each text gets a guess from the descriptions. That needs a
#'     `text.model` to work well.}
#' }
#' With either, no row need have a label, but probabilities need some. The model then has no SVM,
#' and its `baseline` is the guesses. Those of a strong model will seldom be improved.
#'
#' @section Rare classes, weights and groups:
#' \describe{
#'   \item{`metric`}{What the guarantee and all scores are about: `"accuracy"`, or
#'     `"balanced_accuracy"`, under which the classes weigh the same.}
#'   \item{`weights`}{Factors on `cost` for the labeled rows: a column's name in quotes, or a value
#'     for each row. A weight of 0 drops the label. A named column is no predictor.}
#'   \item{`groups`}{Rows that no fold may separate, such as one patient's; given as `weights` are.}
#' }
#' The probabilities describe the population. So with weights, `class.prior` or the balanced metric,
#' the predicted class need not be the most probable one.
#'
#' @return A list of class `s4vm` with the fields of an [e1071::svm()] model, and:
#' \item{transduction}{The inferred labels, those of `data` first. [label.table()] has every row.}
#' \item{certainty}{The probability of each of those labels, where the fit has worked it out.}
#' \item{baseline}{The plain SVM on the labeled rows, with the same scaling and methods.}
#' \item{separators}{The separators: their `labels`, `objective` and `weight`.}
#' \item{safety}{`n.changed` counts the inferred labels that are not the plain SVM's.
#'   `worst.case.gain` is their gain under the least favourable separator, and no measured gain.
#'   `fell.back` says whether new rows get the plain SVM's answer, and `reason` why.}
#' \item{search.kernel}{The weight of each member of the committee, heaviest first.}
#' \item{out.of.fold}{With `cross`, each labeled row's `fold`, its `true` response and the
#'   `predicted` one; with `probability` too, a column such as `probability.yes` for each class.}
#' \item{by.class}{With `cross`, a `table` of each class's recall and precision, and a `note` on
#'   what a constant answer would score.}
#' `fitted` and `decision.values` cover the labeled rows; with unlabeled rows and over 100 classes,
#' only `predict()` gives the latter. `index` counts the rows with no missing predictor, labeled or
#' not, those of `data` first. After `saveRDS()` the model predicts where there is no Python, unless
#' it has a named sentence model. Of the code that fitted it, it holds only a copy of the values and
#' functions that the formula and `text.model` read.
#'
#' @references Yu-Feng Li and Zhi-Hua Zhou (2011). Towards making unlabeled data never hurt.
#'   *Proceedings of the 28th International Conference on Machine Learning*.
#' @seealso [labeling()], [label.table()], [next.labels()], [audit()], [predict.s4vm()],
#'   [plot.s4vm()], [tune.s4vm()], [evaluate()], [importance()], [keywords()]
#' @examplesIf interactive() || s4vm_ready()
#' few <- iris
#' few$Species[-c(1:3, 51:53, 101:103)] <- NA
#'
#' set.seed(1)
#' model <- s4vm(Species ~ ., data = few)
#' summary(model)
#' table(given = model$transduction, true = iris$Species[is.na(few$Species)])
#' @export
s4vm <- function(x, ...) UseMethod("s4vm")

#' @rdname s4vm
#' @export
s4vm.formula <- function(formula, data = NULL, ..., unlabeled = NULL, subset,
                         na.action = "auto") {
  options <- read_options(...)
  if (!is.null(data)) data <- as_table(data)
  if (missing(subset)) {
    subset <- NULL
  } else if (any(all.vars(substitute(subset)) %in% names(data))) {
    # A subset that names no column is an ordinary argument, found where it was written.
    subset <- eval(substitute(subset), data, environment(formula))
  }
  refuse_gaps_under_tune(formula, data)
  problem <- formula_problem(
    formula, data, unlabeled, na.action, subset, NULL, row_values_in(...), sentence_options(...),
    options[["type"]]
  )
  problem$data_names <- names(data)
  fit_problem(problem, options, na.action, as_call_to("s4vm", match.call()))
}

#' @rdname s4vm
#' @export
s4vm.default <- function(x, y = NULL, scale = TRUE, type = NULL, kernel = "radial", degree = 3,
                         gamma = NULL, coef0 = 0, cost = NULL, nu = 0.5, class.weights = NULL,
                         cachesize = 40, tolerance = 0.001, epsilon = 0.1, shrinking = TRUE,
                         cross = 0, probability = FALSE, fitted = TRUE, ..., unlabeled = NULL,
                         subset, na.action = "auto") {
  if (inherits(y, "formula") || "data" %in% ...names()) {
    fail("A formula must come first, and not in quotes: s4vm(y ~ ., data = ...).")
  }
  options <- do.call(read_options, c(mget(e1071_options()), list(...)))
  if (missing(subset)) subset <- NULL
  problem <- matrix_problem(
    x, y, unlabeled, na.action, subset, row_values_in(...), sentence_options(...), options[["type"]]
  )
  fit_problem(problem, options, na.action, as_call_to("s4vm", match.call()))
}

as_call_to <- function(name, call) {
  call[[1]] <- as.name(name)
  without_values(call)
}
