"""The printed model: what to do next, what became of the rows, and then e1071's layout."""

import html
import textwrap
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from .._base.messages import count
from .._fitting.fit import Fit
from .._tables.text.encoder import describe_texts
from .._tables.training import Training
from .findings import Findings, held_out_classes

_WIDTH = 80
_MOST_CLASSES_SHOWN = 30


@dataclass(frozen=True)
class Section:
    """A title over named figures, a list of points and a paragraph, any of which may be empty."""

    title: str
    figures: dict[str, str] = field(default_factory=dict)
    prose: str = ""
    points: Sequence[str] = ()

    @property
    def is_empty(self) -> bool:
        return not (self.figures or self.prose or self.points)

    def as_text(self) -> str:
        indent = max(map(len, self.figures), default=0) + 1
        lines = [
            _wrap(value, f"{name:>{indent}}:  ", indent + 3) for name, value in self.figures.items()
        ]
        lines += [_wrap(point, " - ", 3) for point in self.points]
        return "\n".join(filter(None, [f"{self.title}:", *lines, _wrap(self.prose, " ", 1)]))

    def as_html(self) -> str:
        rows = "".join(
            f'<tr><th>{_escape(name)}</th><td style="text-align:left">{_escape(value)}</td></tr>'
            for name, value in self.figures.items()
        )
        items = "".join(f"<li>{_escape(point)}</li>" for point in self.points)
        parts = {"table": rows, "ul": items, "p": _escape(self.prose)}
        body = "".join(f"<{tag}>{inner}</{tag}>" for tag, inner in parts.items() if inner)
        return f"<p><b>{_escape(self.title)}</b></p>{body}"


@dataclass(frozen=True, repr=False)
class Summary:
    """Text when printed, and HTML in a notebook."""

    _sections: tuple[Section, ...]

    def __repr__(self) -> str:
        return "\n\n".join(section.as_text() for section in self._sections)

    def _repr_html_(self) -> str:
        return f"<div>{''.join(section.as_html() for section in self._sections)}</div>"


def outline(training: Training, fit: Fit) -> Summary:
    """What `print(model)` shows."""
    return _summary([*_findings(training, fit), *_svm(training, fit)])


def summarize(training: Training, fit: Fit) -> Summary:
    details = *_classes(training, fit), *_cross_validation(training, fit), _rows(training)
    return _summary([*_findings(training, fit), *_svm(training, fit), *details])


def _summary(sections: list[Section]) -> Summary:
    return Summary(tuple(section for section in sections if not section.is_empty))


def _findings(training: Training, fit: Fit) -> Iterator[Section]:
    findings = Findings.of(fit, training.rows)
    yield Section("What to do next", points=[*_left_out(training), *findings.to_check])
    yield Section("Guesses", points=findings.guesses)
    yield Section("Unlabeled rows", prose=findings.unlabeled_rows)
    yield Section("New rows", prose=findings.new_rows)
    yield Section("Method", prose=findings.method)


def _svm(training: Training, fit: Fit) -> Iterator[Section]:
    yield Section("Formula", prose=textwrap.shorten(training.formula or "", 5 * _WIDTH))
    yield Section("Text", describe_texts(training.design.texts))
    if fit.has_guesses:  # then there is no SVM
        return
    yield Section("Parameters", {name: _shown(value) for name, value in _parameters(fit)})
    svm = fit.svm
    by_class = f" ( {_spaced(svm.n_per_class)} )" * (0 < len(svm.labels) <= _MOST_CLASSES_SHOWN)
    yield Section("Number of Support Vectors", prose=f"{len(svm.index)}{by_class}")


def _parameters(fit: Fit) -> Iterator[tuple[str, Any]]:
    """Those that the type and the kernel use."""
    options, kernel = fit.options, fit.svm.kernel
    yield "SVM-Type", options.type
    yield "SVM-Kernel", kernel.name
    if options.type == "C-classification" or options.regresses or fit.separators:
        yield "cost", options.label_cost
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
        names = training.response.level_names
        levels = ", ".join(names[:_MOST_CLASSES_SHOWN])
        if len(names) > _MOST_CLASSES_SHOWN:
            levels += f" and {len(names) - _MOST_CLASSES_SHOWN:,} more"
        figures = {"Number of Classes": str(len(fit.class_codes)), "Levels": levels}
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
        yield _by_class(*report)


def _by_class(table: dict[str, Any], note: str) -> Section:
    shown = np.sort(np.argsort(table["recall"], kind="stable")[:_MOST_CLASSES_SHOWN])
    if len(shown) < (n_classes := len(table["class"])):
        note = f"These are the {len(shown)} of {n_classes:,} classes with the least recall. {note}"
    lines = {}
    for place in shown:
        name, n_rows, recall, precision = (column[place] for column in table.values())
        given = "never predicted" if np.isnan(precision) else f"precision {precision:.1%}"
        lines[name] = f"recall {recall:.1%} of {count(int(n_rows), 'row')}, {given}"
    return Section("Held-out rows by class", lines, note)


def _rows(training: Training) -> Section:
    if not training.has_all_rows:
        return Section("Rows", prose="Only the support vectors were saved.")
    n_labeled, n_unlabeled = len(training.rows.labeled), len(training.rows.unlabeled)
    return Section("Rows", {"labeled": f"{n_labeled:,}", "unlabeled": f"{n_unlabeled:,}"})


def _left_out(training: Training) -> Iterator[str]:
    counts = {
        "labeled row": training.n_omitted if len(training.rows.labeled) else 0,
        "unlabeled row": int((~training.unlabeled_complete).sum()),
    }
    phrases = " and ".join(count(n, noun) for noun, n in counts.items() if n)
    if phrases and training.has_all_rows:
        remedy = "" if training.design.fills else ' To fill the blanks, pass na_action="impute".'
        yield f"Left out for a missing predictor: {phrases}.{remedy}"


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
