"""R's requests about an audit. Places and classes count from 0, and rows from 1.

R keeps an audit's evidence, which has the parts `inferred`, `answers` and `rows`, and sends it back
with each request. An audit that an earlier release saved lacks some of their fields.
"""

import warnings
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from .._audit.audit import Audit, read_audit
from .._audit.auditor import read_answers
from .._audit.sampling import Draw, draw_audit
from .._base.arrays import NO_ROWS, Floats
from .._base.messages import Message
from .._labels.label_table import Inferred, LabeledRows
from .._tables.input.columns import Column, level_name
from .._tables.input.given_rows import GivenRows, Role
from .._tables.response.response import Response
from .values import RList, as_python, read_options


def audit_rows(labels: Floats, n: Floats, by_class: Any, options: RList) -> RList:
    seed = read_options(options).random_state
    return {"places": draw_audit(labels.astype(int), as_python(n), seed, as_python(by_class))}


def audit(inferred: RList, rows: Floats, labels: RList, model: RList, asked: Floats) -> RList:
    """`labels` has the `columns` of a table as text, or one column and the `names` of its cells."""
    labeled = _labeled_rows(inferred, rows, labels["row.names"])
    response = replace(labeled.response, marker=next(iter(model["marker"]), None))
    columns = pd.DataFrame(labels["columns"], labels["names"], dtype=object)
    if as_python(labels["is.factor"]):
        columns["label"] = columns["label"].astype("category")
    sent = columns if labels["names"] is None else columns["label"]
    variables = tuple(model["variables"])
    places, answers = read_answers(sent, replace(labeled, response=response), variables)
    result = read_audit(labeled, places, answers, _metric_of(inferred), asked.astype(int))
    return {"described": describe_audit(result), "evidence": describe_evidence(result)}


def describe_audit(result: Audit) -> RList:
    """The fields of R's s4vm_audit. Its two tables come as columns, with a row for each class."""
    figures = ("accuracy", "guess_accuracy", "gain", "balanced_accuracy", "balanced_gain")
    intervals = {name: getattr(result, name) for name in figures}
    fields = {
        **{name: None if found is None else found._asdict() for name, found in intervals.items()},
        "shares": _columns(result.shares),
        "by_class": _columns(result.by_class),
        "classes": _class_names(result),
        "n_audited": result.n_audited,
        "n_blank": result.n_blank,
        "is_random": result.is_random,
        "curve": dict(zip(("share", "precision"), result._evidence.ranking.curve(), strict=True)),
        "report": Message(repr(result)),
    }
    return {name.replace("_", "."): value for name, value in fields.items()}


def describe_evidence(result: Audit) -> RList:
    evidence, given, draw = result._evidence, result._rows.given, result._evidence.draw
    labels, plain, certainty, is_probability, is_guessed = evidence.inferred
    names = [*_class_names(result), ""]  # the last is that of a blank
    return {
        "answers": {
            "places": evidence.places,
            "labels": [names[code] for code in evidence.true],
            "asked": evidence.asked,
            "draw": draw and {"by.class": draw.by_class, "unaskable": draw.unaskable},
        },
        "inferred": {
            "labels": labels,
            "plain": plain,
            "certainty": certainty,
            "is.margin": not is_probability,
            "is.guessed": is_guessed,
            "levels": list(result._rows.response.level_names),
            "metric": result._metric,
        },
        "rows": {"positions": given.positions_of(Role.UNLABELED) + 1, "n": len(given)},
    }


def describe(evidence: RList) -> RList:
    return describe_audit(_read_audit(evidence))


def accept(evidence: RList, precision: Floats, by_class: Any) -> RList:
    flags = _read_audit(evidence).accept(as_python(precision), by_class=as_python(by_class))
    return {"flags": flags.to_numpy()}


def audited_table(evidence: RList, precision: Floats, by_class: Any) -> RList:
    """What the audit makes of the inferred rows of the label table. Factors come as their codes."""
    table = _read_audit(evidence).label_table(as_python(precision), by_class=as_python(by_class))
    factors = {
        name: {
            "codes": table[name].cat.codes.to_numpy(),
            "levels": list(table[name].cat.categories),
        }
        for name in ("label", "source")
    }
    return {
        "factors": factors,
        "changed": table["changed"].to_numpy(dtype=float, na_value=np.nan),
        **_columns(table[["probability", "accepted"]]),
    }


def shares_by(evidence: RList, groups: Floats) -> RList:
    """`groups` has a code for each inferred row."""
    table = _read_audit(evidence).shares_by(groups)
    return {**_columns(table), "class": table["class"].tolist()}


def _read_audit(evidence: RList) -> Audit:
    """Of the inferred rows alone."""
    inferred, answers = evidence["inferred"], evidence["answers"]
    rows = _labeled_rows(inferred, np.arange(len(inferred["labels"])))
    codes, names = pd.factorize(pd.Series([name or None for name in answers["labels"]]), sort=True)
    true = Column(np.where(codes < 0, np.nan, codes), "factor", tuple(names))
    places, asked = answers["places"].astype(int), answers.get("asked", NO_ROWS).astype(int)
    known = answers.get("draw")
    draw = Draw(as_python(known["by.class"]), known["unaskable"].astype(int)) if known else None
    with warnings.catch_warnings(action="ignore"):  # `audit` has given them
        return read_audit(rows, places, true, _metric_of(inferred), asked, draw)


def read_inferred(inferred: RList) -> Inferred:
    """From R's `new_inferred()`."""
    plain = inferred.get("plain")
    return Inferred(
        inferred["labels"].astype(int),
        None if plain is None else plain.astype(int),
        inferred["certainty"].astype(np.float32),
        not as_python(inferred.get("is.margin")),
        inferred.get("is.guessed"),
    )


def _labeled_rows(inferred: RList, positions: Any, names: list[str] | None = None) -> LabeledRows:
    found = read_inferred(inferred)
    y, positions = np.full(len(positions), np.nan), positions.astype(int)
    given = GivenRows.all_in_x(pd.Index(positions if names is None else names), y, positions)
    return LabeledRows(given, y, Response(None, "category", tuple(inferred["levels"])), found)


def _metric_of(inferred: RList) -> str:
    return as_python(inferred.get("metric")) or "accuracy"


def _class_names(result: Audit) -> list[str]:
    return list(map(level_name, result._classes))


def _columns(table: pd.DataFrame) -> RList:
    return {str(name).replace("_", "."): cells.to_numpy() for name, cells in table.items()}


TASKS: dict[str, Callable[..., RList | None]] = {
    "audit_rows": audit_rows,
    "audit": audit,
    "describe_audit": describe,
    "accept": accept,
    "audited_table": audited_table,
    "shares_by": shares_by,
}
