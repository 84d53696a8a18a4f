"""The fitted model that `s4vm()` returns."""

from collections.abc import Mapping, Sequence
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from .._audit.audit import Audit, read_audit
from .._audit.auditor import read_answers
from .._audit.drawn_rows import audit_rows
from .._base.arrays import NO_ROWS, Ints
from .._base.atomic import FilePath
from .._base.blocks import in_blocks
from .._base.messages import require
from .._fitting.fit import Fit
from .._inspect.explain.explanation import Explanation, explain
from .._inspect.importance import Importance, measure_importance
from .._inspect.keywords import keywords
from .._labels import advice_tables
from .._labels.inference import answers_for, asked_places, fitted_rows, new_rows, predicted_rows
from .._labels.label_table import LabeledRows
from .._method.outcome import Safety
from .._tables.arguments import read_options
from .._tables.input.given_rows import WITHOUT_LABEL, Role
from .._tables.training import Training
from .elements import Elements
from .files.libsvm_text import write_model, write_scaling
from .files.saved_model import load_parts, save_parts
from .files.without_rows import without_rows
from .held_out import tabulate_held_out
from .separators import Separators
from .summary import Summary, outline, summarize

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class S4VM(Elements):
    """A fitted model. `s4vm` and `load` make one.

    Begin with `summary`. `label_table` has the labels of the fit's rows, and `predict` gives those
    of new rows. `next_labels` picks rows to label, and `audit` measures the accuracy.

    It has the elements of e1071's svm object, with `_` for `.`: `SV`, `index`, `coefs`, `rho`,
    `labels`, `levels`, `nSV`, `tot_nSV`, `fitted`, `residuals`, `decision_values`, the settings,
    and the results of `cross` and `probability`. Positions are 0-based. Where the committee
    answers for new rows, `SV`, `coefs` and `rho` are those of the plain SVM that it builds on.
    A model with guesses has no SVM, so they are empty.

    Example:
        >>> from s4vm_formula import s4vm
        >>> model = s4vm([[0], [1], [8], [9]], ["low", None, None, "high"])
        >>> model.predict([[2], [7]]).tolist()
        ['low', 'high']
    """

    def __init__(self, training: Training, fit: Fit) -> None:
        self._training, self._fit = training, fit
        if training.labeled_x is not None and not fit.options.classifies:
            _ = self.transduction  # now, before the caller can edit the rows

    def predict(self, newdata: Any, *, unseen: str = "error") -> "pd.Series[Any]":
        """An entry for each row, in the response's own values; missing where a predictor is.

        Args:
            newdata: A data frame with the predictors, or rows like those of `x`. It need not have
                the columns of guesses.
            unseen: For a level that the training data did not have: "error", "missing" to give
                the row no prediction, or "ignore" to predict with none of the factor's levels.
        """
        values, index = answers_for(self._training, self._fit, self._fit.predict, newdata, unseen)
        return self._training.response.decode(values, index)

    def decision_function(self, newdata: Any, *, unseen: str = "error") -> pd.DataFrame:
        """A column "A/B" for each pair of classes, positive for A; else the column "decision"."""
        answer, width = self._fit.decision_values, self._fit.n_pairs
        values, index = answers_for(self._training, self._fit, answer, newdata, unseen, width)
        return pd.DataFrame(values, index, self._decision_names(), copy=False)

    def predict_proba(self, newdata: Any, *, unseen: str = "error") -> pd.DataFrame:
        """A column for each of `levels`. Without a committee, it needs `probability=True`."""
        if self.levels is None:
            raise ValueError(f"A model of type {self.type} has no classes to give probabilities.")
        width = len(self.levels)
        answer = partial(self._fit.probabilities, n_levels=width)
        values, index = answers_for(self._training, self._fit, answer, newdata, unseen, width)
        return pd.DataFrame(values, index, list(self.levels), copy=False)

    @cached_property
    def transduction(self) -> "pd.Series[Any]":
        """The labels given to the unlabeled rows: `data`'s first, then `unlabeled`'s."""
        self._require_rows("transduction")
        if self._fit.options.classifies:
            return self._for_unlabeled(self._fit.transduction)
        x, rows = self._training.rows.x, np.flatnonzero(np.isnan(self._training.rows.y))
        predict = self._fit.predict
        return self._for_unlabeled(in_blocks(lambda b: predict(x[rows[b]]), len(rows), x.shape[1]))

    @cached_property
    def baseline(self) -> "S4VM":
        """The plain SVM on the labeled rows, with the same scaling and the same folds.

        For a model with guesses it is those, with the model's label where a row has none.
        """
        self._require_rows("baseline")
        if self._fit.separators is None:
            return self
        return S4VM(self._training, self._fit.baseline)

    @cached_property
    def separators(self) -> Separators | None:
        """The plausible labelings of the unlabeled rows; None if there was no search."""
        if (found := self._fit.separators) is None:
            return None
        return Separators(found, self._fit, self._training.rows.level_names, self._for_unlabeled)

    @property
    def search_kernel(self) -> "pd.Series[float] | None":
        """The weight of each member of the committee, heaviest first; None if there was none."""
        found = self._fit.separators
        if found is None or found.kernel_weights is None:
            return None
        weights = pd.Series(found.kernel_weights, name="weight")
        return weights.sort_values(ascending=False, kind="stable")

    @property
    def safety(self) -> Safety:
        """What the method changed, and the gain that is certain if a separator is the truth."""
        return self._fit.safety

    @property
    def out_of_fold(self) -> pd.DataFrame | None:
        """With `cross`, each labeled row's `fold`, its `true` response and the `predicted` one.

        With `probability` too, a column such as "probability_yes" for each class.
        """
        if self._fit.cross is None:
            return None
        self._require_rows("out_of_fold")
        return tabulate_held_out(self._training, self._fit.cross.held_out)

    def next_labels(self, n: int = 10, *, exclude: Any = None) -> pd.DataFrame:
        """The `n` unlabeled rows to label next, as one batch, best first.

        Each has its present `label`, a `score`, and its position in `row`. A group of rows that is
        unlike every labeled one comes first. `exclude` has the index of rows never to ask about.

        The score estimates how much the row's true label would tell about the unlabeled rows, as a
        share of all that is uncertain. It is not this model's doubt about the row: it comes from a
        committee of its own, which ignores `cost`, `gamma` and any `kernel` but "linear".
        """
        self._require_classes("next_labels")
        self._training.require_inferred("next_labels")
        return advice_tables.next_labels(self._training, self._fit, n, exclude)

    def suspect_labels(self, n: int = 5) -> pd.DataFrame:
        """The `n` labeled rows to check, most doubtful first.

        Each has its given `label`, the one `suggested` by the other rows, a `score`, which is
        positive if they differ and about 1 if the other rows are sure, and its position in `row`.
        """
        self._require_classes("suspect_labels")
        return advice_tables.suspect_labels(self._training, self._fit, n)

    def audit_rows(
        self,
        n: int = 200,
        *,
        random_state: Any = None,
        by_class: bool = False,
        newdata: Any = None,
        unseen: str = "error",
    ) -> pd.DataFrame:
        """`n` unlabeled rows drawn at random, for `audit`: their index, and positions in `row`.

        The model's labels are not shown, as they would sway the person who answers.

        Args:
            by_class: Spread the rows evenly over the inferred labels, so that a rare one is
                checked too.
            newdata: Draw from this table instead. `unseen` is as in `predict`.
        """
        self._require_classes("audit_rows", needs_rows=newdata is None)
        seed = read_options({"random_state": random_state}).random_state
        if newdata is None:
            self._training.require_inferred("audit_rows")
            given, labels = self._training.given, self._fit.transduction
        else:
            given, labels = predicted_rows(self._training, self._fit, newdata, unseen)
        return audit_rows(given, labels, n, seed, by_class)

    def audit(self, labels: Any, *, newdata: Any = None, unseen: str = "error") -> Audit:
        """How right `transduction` is, by the true labels of the rows of `audit_rows`.

        Any other random sample will do too. Rows that cannot be one get a warning.

        Args:
            labels: A Series with those rows' index, or their table with a column `label`. Keep a
                skipped row, as a blank: it counts against the labels.
            newdata: The table that the rows were drawn from, to audit `predict` on it instead.
                `unseen` is as in `predict`.
        """
        rows = self._rows_with_labels("audit", newdata, unseen)
        places, answers = read_answers(labels, rows, self._training.design.variables)
        asked = self._asked_places if newdata is None else NO_ROWS
        return read_audit(rows, places, answers, self._fit.options.metric, asked)

    def label_table(self, newdata: Any = None, *, unseen: str = "error") -> pd.DataFrame:
        """Every row in order, with its `label`, its `source` and its position in `row`.

        The source is "given", "inferred", or "left out" for a missing predictor. An inferred label
        may be `changed` from its guess or else the plain SVM's, and has a `probability` unless
        there is no label at all. `unfamiliar`, from 0 to 1,
        is larger for rows that are like each other but unlike every labeled row.

        Args:
            newdata: Another table, which gets the labels of `predict`; `unseen` is as there. A
                model saved with `rows=False` leaves `changed` and `unfamiliar` missing, and
                `probability` too unless it has `predict_proba`.
        """
        return self._rows_with_labels("label_table", newdata, unseen).table()

    def keywords(self, n: int = 10) -> pd.DataFrame:
        """For each class, a column of the `n` words that mark its rows, best first.

        The rows count with their given or inferred labels. The model must have a text.
        """
        self._require_classes("keywords")
        return keywords(self._training, self._fit, n)

    def importance(self, data: Any = None) -> Importance:
        """How much the model relies on each variable, found by shuffling it. Print it, or plot it.

        Args:
            data: Rows, best with labels that the fit did not see. Without labels, or by default on
                the training rows, it is measured against the model's own predictions.
        """
        return measure_importance(self._training, self._fit, data)

    def explain(self, rows: Any, n: int = 3, *, unseen: str = "error") -> Explanation:
        """Why `predict` gives each of the `rows` its label. Print the result, or filter it.

        It takes out a word, a variable or a guess, predicts the row again, and reports how far the
        probability of its label falls. It also finds the labeled rows that are most like the row.
        That shows what the model relies on, and not what causes a class.

        - A word is deleted wherever it stands in the row's texts, in any case.
        - A variable gets the values of 20 rows of the fit in turn, and the probabilities are
          averaged. It is not left blank, as a blank is filled from the other variables. A factor,
          a vector or a whole text counts once, and a term of several variables, such as `a:b`,
          counts as one of its own.
        - A guess is left blank.

        Only what speaks for the label is listed, and effects do not add up. A model with no
        probabilities uses the label's margin instead: its decision value against the closest
        rival. In a model from R, or one saved with `rows=False`, the support vectors stand in for
        the rows of the fit, with the labels that it gave them, and are named by position. With
        guesses there are none, so such a model names only words and guesses.

        Of more than 24 words or variables, groups are taken out first and the strongest are
        searched, which can overlook one.

        Args:
            rows: Rows of the fit or new ones, as for `predict`. One call takes up to 1,000 rows
                and 1,000,000 characters of text.
            n: The most reasons of each kind for a row, up to 20.
            unseen: As in `predict`. A row that gets no label has no reasons.

        Returns:
            A data frame with a line for each reason, which prints as sentences about the first
            five rows. In a notebook it also marks the words in their texts. `row` is the position
            in `rows`, and `kind` is "word", "variable", "guess" or "labeled row". `name` says
            which, `effect` is the fall in probability, and `label` is the row's. A labeled row has
            its index as `name`, its own `label`, and as `effect` how alike it is, from 0 to 1.

        Example:
            >>> from s4vm_formula import datasets, s4vm
            >>> glass = datasets.load_glass()
            >>> why = s4vm("Type ~ .", glass, probability=True).explain(glass.tail(1), n=1)
            >>> why["kind"].tolist()
            ['variable', 'labeled row']
        """
        self._require_classes("explain", needs_rows=False)
        return explain(self._training, self._fit, rows, n, unseen)

    def coef(self) -> "pd.Series[float] | pd.DataFrame":
        """For a linear kernel, the intercept and the weights of the scaled columns.

        With more than two classes, a column for each pair.
        """
        if self.kernel != "linear":
            raise ValueError(f"`coef` needs the linear kernel, not the {self.kernel} one.")
        self._require_svm("it has no `coef`")
        weights = np.vstack([-self.rho, self._fit.svm.hyperplanes])
        terms = ["(Intercept)", *self._training.design.columns]
        table = pd.DataFrame(weights, terms, self._decision_names())
        return table if table.shape[1] > 1 else table.iloc[:, 0]

    def summary(self) -> Summary:
        """What to do next, what became of the unlabeled rows, and e1071's summary. Print it."""
        self._training.require_unedited()
        return summarize(self._training, self._fit)

    def plot(
        self,
        formula: str | Sequence[str | int] | None = None,
        *,
        slice: Mapping[Any, Any] | None = None,
        fill: bool = True,
        grid: int = 200,
        ax: "Axes | None" = None,
    ) -> "Axes":
        """The rows, coloured by class, over the model's predictions.

        With more than two predictors, the default axes are the first two principal components
        of the scaled columns, shaded by the class predicted for most rows nearby. On named axes
        the regions are exact for one slice, with the plain SVM's boundary dashed.

        Args:
            formula: Two predictors, as "y ~ x", or as (x, y) by name or 0-based position.
            slice: Values for the other predictors; by default medians and commonest levels.
                Without `formula`, the axes are the first two predictors that it leaves free.
            fill: Whether to colour the background.
            grid: The background's number of points along each axis.
            ax: Where to draw; by default a new figure.
        """
        from .plots.model import plot_model

        self._training.require_unedited()
        return plot_model(self._training, self._fit, formula, slice, fill, grid, ax)

    def save(self, path: FilePath, rows: bool = True) -> None:
        """Write the model for `load`. The file holds the training rows.

        With `rows=False` it predicts as before, but has nothing that needs all rows, such as
        `transduction`. That is no way to keep rows private: it predicts from coded training rows,
        often most of them, and it has every level of each factor and the words of each text.
        """
        require(isinstance(rows, bool | np.bool_), "rows", "True or False", rows)
        self._training.require_unedited()
        parts = self._training, self._fit
        save_parts(*(parts if rows else without_rows(*parts)), path)

    def write_svm(
        self,
        svm_file: FilePath = "Rdata.svm",
        scale_file: FilePath = "Rdata.scale",
        yscale_file: FilePath = "Rdata.yscale",
    ) -> None:
        """Write the SVM in libsvm's format, with class i of `levels` as i + 1.

        If columns or the response were scaled, the scale files get each one's center and scale.
        The format cannot hold a committee, so fit a model with unlabeled rows by `predictor="svm"`.
        """
        self._require_svm("`write_svm` cannot write it")
        write_model(self._fit, self.type, svm_file)
        for scaling, path in (self._fit.x_scaling, scale_file), (self._fit.y_scaling, yscale_file):
            if scaling is not None and scaling.scaled.any():
                write_scaling(scaling, path)

    def __repr__(self) -> str:
        self._training.require_unedited()
        return str(outline(self._training, self._fit))

    def _repr_html_(self) -> str:
        return self.summary()._repr_html_()

    @cached_property
    def _asked_places(self) -> Ints:
        return asked_places(self._training.rows, self._fit.options)

    def _rows_with_labels(self, member: str, newdata: Any, unseen: str) -> LabeledRows:
        self._require_classes(member, needs_rows=newdata is None)
        if newdata is None:
            return fitted_rows(self._training, self._fit)
        return new_rows(self._training, self._fit, newdata, unseen)

    def _require_classes(self, member: str, needs_rows: bool = True) -> None:
        if needs_rows:
            self._require_rows(member)
        if not self._fit.options.classifies:
            raise ValueError(f"`{member}` needs classes, and {self.type} has none.")
        self._training.require_unedited()

    def _require_svm(self, consequence: str) -> None:
        if self._fit.has_guesses:
            raise ValueError(f"A model with guesses is no SVM, so {consequence}.")
        if not self._fit.predicts_by_svm:
            raise ValueError(
                f"The committee predicts for this model, so {consequence}. Fit it again with "
                '`predictor` set to "svm".'
            )

    def _require_rows(self, member: str) -> None:
        if not self._training.has_all_rows:
            raise ValueError(f"The model has no `{member}`, as it was saved with `rows=False`.")

    def _for_unlabeled(self, values: Any) -> "pd.Series[Any]":
        """Turns values for the complete unlabeled rows into a Series over all of them."""
        given = self._training.given
        spread = np.full(len(given), np.nan)
        spread[given.having(Role.UNLABELED)] = values
        keys = given.keys_of(*WITHOUT_LABEL)
        return self._training.response.decode(spread[given.having(*WITHOUT_LABEL)], keys)


def load(path: FilePath, *, text_model: Any = None) -> S4VM:
    """Open a model written by `S4VM.save`. No code in the file is run.

    Args:
        path: The file.
        text_model: The sentence model of the fit, if it was a function or is not on this machine.
            The file alone never starts a download.

    Raises:
        ValueError: If the file is damaged, of another kind, or in a newer format.

    Example:
        >>> from s4vm_formula import datasets, s4vm
        >>> s4vm("Type ~ .", datasets.load_glass()).save("glass.s4vm")
        >>> load("glass.s4vm").levels
        [1, 2, 3, 5, 6, 7]
    """
    return S4VM(*load_parts(path, text_model))
