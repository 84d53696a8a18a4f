"""The printed model: e1071's layout, then the rows and what the unlabeled ones changed."""

import html
import textwrap
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from .._core.messages import count
from .._fitting.fit import Fit
from .._tables.training import Training
from .explanation import explain, held_out_classes

_WIDTH = 80


@dataclass(frozen=True)
class Section:
    title: str
    figures: dict[str, str] = field(default_factory=dict)
    prose: str = ""

    def as_text(self) -> str:
        indent = max(map(len, self.figures), default=0) + 1
        lines = [
            _wrap(value, f"{name:>{indent}}:  ", indent + 3) for name, value in self.figures.items()
        ]
        return "\n".join(filter(None, [f"{self.title}:", *lines, _wrap(self.prose, " ", 1)]))

    def as_html(self) -> str:
        rows = "".join(
            f'<tr><th>{_escape(name)}</th><td style="text-align:left">{_escape(value)}</td></tr>'
            for name, value in self.figures.items()
        )
        table = f"<table>{rows}</table>" if rows else ""
        prose = f"<p>{_escape(self.prose)}</p>" if self.prose else ""
        return f"<p><b>{_escape(self.title)}</b></p>{table}{prose}"


@dataclass(frozen=True, repr=False)
class Summary:
    """Text when printed, and HTML in a notebook."""

    _sections: tuple[Section, ...]

    def __repr__(self) -> str:
        return "\n\n".join(section.as_text() for section in self._sections)

    def _repr_html_(self) -> str:
        return f"<div>{''.join(section.as_html() for section in self._sections)}</div>"


def outline(training: Training, fit: Fit) -> Summary:
    """What `print(model)` shows. Rows get a section only if some were left out."""
    rows = [section for section in [_rows(training)] if section.prose]
    return Summary((*_opening(training, fit), *rows, _unlabeled(training, fit)))


def summarize(training: Training, fit: Fit) -> Summary:
    details = *_classes(training, fit), *_cross_validation(training, fit), _rows(training)
    return Summary((*_opening(training, fit), *details, _unlabeled(training, fit)))


def _opening(training: Training, fit: Fit) -> Iterator[Section]:
    if training.formula is not None:
        yield Section("Formula", prose=textwrap.shorten(training.formula, 5 * _WIDTH))
    yield Section("Parameters", {name: _shown(value) for name, value in _parameters(fit)})
    svm = fit.svm
    by_class = f" ( {_spaced(svm.n_per_class)} )" if len(svm.labels) else ""
    yield Section("Number of Support Vectors", prose=f"{len(svm.index)}{by_class}")


def _parameters(fit: Fit) -> Iterator[tuple[str, Any]]:
    """Those that the type and the kernel use."""
    options, kernel = fit.options, fit.svm.kernel
    yield "SVM-Type", options.type
    yield "SVM-Kernel", kernel.name
    if options.type == "C-classification" or options.regresses or fit.separators:
        yield "cost", options.cost
    if kernel.name == "polynomial":
        yield "degree", kernel.degree
    if kernel.name != "linear":
        yield "gamma", kernel.gamma
    if kernel.name in ("polynomial", "sigmoid"):
        yield "coef.0", kernel.coef0
    if options.type == "eps-regression":
        yield "epsilon", options.epsilon
    elif options.type != "C-classification":
        yield "nu", options.nu
    if fit.calibration and fit.calibration.sigma is not None:
        yield "Sigma", fit.calibration.sigma


def _classes(training: Training, fit: Fit) -> Iterator[Section]:
    if fit.options.classifies:
        figures = {
            "Number of Classes": str(len(fit.svm.labels)),
            "Levels": ", ".join(training.response.level_names),
        }
        yield Section("Classes", figures, training.response.note or "")


def _cross_validation(training: Training, fit: Fit) -> Iterator[Section]:
    if (cross := fit.cross) is None:
        return
    balanced = "Balanced " * (fit.options.measure == "balanced_accuracy")
    figures = {
        f"Total {balanced}Accuracy": cross.tot_accuracy,
        f"Single {balanced}Accuracies": cross.accuracies,
        "Total Mean Squared Error": cross.tot_MSE,
        "Squared Correlation Coefficient": cross.scorrcoeff,
        "Mean Squared Errors": cross.MSE,
    }
    yield Section(
        f"{fit.options.cross}-fold cross-validation on training data",
        {name: _spaced(np.ravel(value)) for name, value in figures.items() if value is not None},
    )
    if report := held_out_classes(fit, training.rows):
        table, note = report
        lines = {
            name: f"recall {recall:.1%} of {count(int(rows), 'row')}, "
            + ("never predicted" if np.isnan(precision) else f"precision {precision:.1%}")
            for name, rows, recall, precision in zip(*table.values(), strict=True)
        }
        yield Section("Held-out rows by class", lines, note)


def _rows(training: Training) -> Section:
    if not training.has_all_rows:
        return Section("Rows", prose="Only the support vectors were saved.")
    n_unlabeled = int(np.isnan(training.rows.y).sum())
    n_labeled = len(training.rows.y) - n_unlabeled
    figures = {"labeled": f"{n_labeled:,}", "unlabeled": f"{n_unlabeled:,}"}
    n_incomplete = int((~training.unlabeled_complete).sum())
    left_out = {
        "labeled row": training.n_omitted if n_labeled else 0,
        "unlabeled row": n_incomplete,
    }
    phrases = " and ".join(count(n, noun) for noun, n in left_out.items() if n)
    return Section("Rows", figures, phrases and f"Left out for a missing predictor: {phrases}.")


def _unlabeled(training: Training, fit: Fit) -> Section:
    return Section("Unlabeled rows", prose=explain(fit, training.rows))


def _shown(value: Any) -> str:
    return f"{value:.7g}" if isinstance(value, float) else str(value)


def _spaced(values: Iterable[Any]) -> str:
    return " ".join(map(_shown, values))


def _wrap(text: str, opening: str, indent: int) -> str:
    return textwrap.fill(
        text, _WIDTH, initial_indent=opening, subsequent_indent=" " * indent, break_on_hyphens=False
    )


def _escape(text: str) -> str:
    """Notebooks typeset what lies between two $ in one element, so each $ gets its own."""
    return html.escape(text).replace("$", "<span>$</span>")
