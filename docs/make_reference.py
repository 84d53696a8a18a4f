"""Writes reference.md from the docstrings: `make reference`. A test keeps the page current."""

import inspect
import re
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

import s4vm_formula
from s4vm_formula import datasets, rbridge
from s4vm_formula._audit.audit import Audit
from s4vm_formula._inspect.importance import Importance
from s4vm_formula._method.outcome import Safety
from s4vm_formula._model.elements import Elements
from s4vm_formula._model.separators import Separators
from s4vm_formula._selection.evaluate.result import Evaluation
from s4vm_formula._selection.tune.result import Tuning

PAGE = Path(__file__).with_name("reference.md")
OPENING = """# Python reference

This page is made from the docstrings, so `help()` says the same. R has the same names with dots for
underscores, and its own help pages. [Limits and formats](limits.md) has the limits."""

# What calls return, by the name that the manual gives an instance.
RESULTS = {
    "model": s4vm_formula.S4VM,
    "job": s4vm_formula.Labeling,
    "audit": Audit,
    "importance": Importance,
    "safety": Safety,
    "separators": Separators,
    "tuning": Tuning,
    "evaluation": Evaluation,
}
FIRST = ["s4vm", "S4VM", "load", "first_labels", "Labeling"]
TABLES = {"Args": "Argument", "Attributes": "Attribute", "Raises": "Raises"}


def page() -> str:
    public = {
        name: getattr(module, name)
        for module in (s4vm_formula, datasets, rbridge)
        for name in module.__all__
        if callable(getattr(module, name))
    }
    warnings = {name: public.pop(name) for name in list(public) if name.endswith("Warning")}
    entries = {name: public.pop(name) for name in FIRST}
    entries |= {cls.__name__: cls for cls in RESULTS.values()} | public
    parts = [OPENING, *(part for item in entries.items() for part in _entry(*item))]
    rows = [(f"`{name}`", inspect.getdoc(warning)) for name, warning in warnings.items()]
    return "\n\n".join([*parts, "## Warnings", _table(("Class", "It says"), rows)]) + "\n"


def _entry(name: str, public: object) -> Iterator[str]:
    yield f"## {name}"
    instance = next((key for key, cls in RESULTS.items() if cls is public), name)
    if name in s4vm_formula.__all__ + datasets.__all__ + rbridge.__all__ and name != "S4VM":
        yield _call(name, public)
    yield from _described(public)
    if not inspect.isclass(public):
        return
    for member, value in vars(public).items():
        if (
            member.startswith("_")
            or member in inspect.get_annotations(public)
            or not _is_documented(value)
        ):
            continue
        yield f"### {instance}.{member}"
        if inspect.isfunction(value):
            yield _call(f"{instance}.{member}", value)
        yield from _described(value)
    if issubclass(public, Elements):
        yield "### e1071's elements"
        yield from _described(Elements)


def _is_documented(value: object) -> bool:
    is_member = inspect.isfunction(value) or isinstance(value, property | cached_property)
    return is_member and bool(value.__doc__)


def _call(name: str, function) -> str:
    signature = inspect.signature(function)
    parameters = [
        parameter.replace(annotation=parameter.empty, default=_shown(parameter.default))
        for parameter in signature.parameters.values()
        if parameter.name not in ("self", "misspelled")
    ]
    return f"`{name}{signature.replace(parameters=parameters, return_annotation=signature.empty)}`"


class _Name(str):
    def __repr__(self) -> str:
        return str(self)


def _shown(default: object) -> object:
    """A function by its name, since its `repr` has an address."""
    if default is inspect.Parameter.empty:
        return default
    return _Name(default.__name__) if callable(default) else default


def _described(public: object) -> Iterator[str]:
    """Its paragraphs, with a table for each list. The examples are left to `help()`."""
    prose, *sections = re.split(r"^(\w+):\n", inspect.getdoc(public) + "\n", flags=re.MULTILINE)
    yield prose.strip()
    for title, body in zip(sections[::2], sections[1::2], strict=True):
        if title in TABLES:
            items = re.findall(r"^    (\w[\w, ]*): (.*(?:\n {8}.*)*)", body, re.MULTILINE)
            rows = [(_names(names), text) for names, text in items if names != "misspelled"]
            yield _table((TABLES[title], "Meaning"), rows)


def _names(names: str) -> str:
    return ", ".join(f"`{name}`" for name in names.split(", "))


def _table(headings: tuple[str, str], rows: list[tuple[str, str]]) -> str:
    lines = [headings, ("---", "---"), *rows]
    cells = ([" ".join(cell.split()).replace("|", r"\|") for cell in line] for line in lines)
    return "\n".join(f"| {first} | {second} |" for first, second in cells)


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
