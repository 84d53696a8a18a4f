"""Classes that were renamed or merged.

A former name means its new class wherever it stands: in any sheet, in the data and in `classes`.
So no sheet needs an edit, and no name ever has two meanings.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from .._base.messages import listed, quoted, require
from .._tables.design.guesses import class_of
from .._tables.input.columns import level_name
from .._tables.response.classes import Classes
from .._tables.response.spelling import folded, key_of, text_of
from .ids import LONGEST_NAME, UNWRITABLE
from .records.journal import add_to_journal, read_journal
from .records.storage import check_texts, check_types, check_written
from .sheets.writing import SKIP


@dataclass(frozen=True)
class Renames:
    """`new` has today's class by former name, and `after` the last record before that name went."""

    new: dict[str, str] = field(default_factory=dict)
    after: dict[str, int] = field(default_factory=dict)

    @classmethod
    def read(cls, folder: Path) -> "Renames":
        new: dict[str, str] = {}
        after: dict[str, int] = {}
        for step, number in read_journal(folder, _read_step):
            new = {name: step.get(then, then) for name, then in new.items()} | step
            after |= dict.fromkeys(step, number)
        return cls({name: now for name, now in new.items() if name != now}, after)

    def today(self, name: str) -> str:
        return self.new.get(name, name)

    def with_other_names(self, names: Sequence[str], of_any_class: bool = False) -> list[str]:
        """`names`, and then the other names that their classes have or had."""
        classes, keys = set(map(self.today, names)), set(map(key_of, names))
        others = []
        for name in (*self.new.values(), *self.new):
            if (of_any_class or self.today(name) in classes) and key_of(name) not in keys:
                others.append(name)
                keys.add(key_of(name))
        return [*names, *others]

    def in_guesses(self, guesses: Iterable[Any], classes: Sequence[str]) -> list[str]:
        """Each guess that names a class, by that class's name of today. Others stay as they are."""
        known = Classes(self.with_other_names(classes))
        return [self.today(class_of(guess, known) or level_name(guess)) for guess in guesses]

    def add(self, folder: Path, names: Any, classes: Sequence[str], last_record: int) -> None:
        """`names` is the argument of `rename`, and `classes` are today's."""
        is_mapping = isinstance(names, Mapping) and len(names) > 0
        require(is_mapping, "names", "a mapping from old names to new ones", names)
        known, step = Classes(self.with_other_names(classes)), {}
        for given, wanted in names.items():
            old = class_meant(given, known)
            if (new := self._new_name(old, wanted, known)) is not None:
                step[old] = new
        for old, new in step.items():
            if step.get(new, new) != new:
                raise self._two_meanings(new, step[new], old)
        if len({step.get(name, name) for name in (*classes, *step)}) < min(2, len(classes)):
            raise ValueError("These names would leave only one class.")
        if step:
            add_to_journal(folder, {"names": step, "after": last_record})

    def _new_name(self, old: str, wanted: Any, known: Classes) -> str | None:
        """None if that is how things stand, so that a script can run again."""
        new = text_of(wanted)
        if not isinstance(wanted, str | int | float) or wanted != wanted or not can_be_class(new):
            raise ValueError(f"{quoted(old)} cannot be renamed {wanted!r:.60}: {NO_CLASS}.")
        if new == old:  # which gives a former name its answers back
            return old if old in self.new else None
        if not (others := [name for name in known.meanings(new) if name != old]):
            known.add(new)
        new = new if new in others or not others else others[0]
        if old in self.new:
            if self.today(old) == self.today(new):
                return None
            raise ValueError(f"{quoted(old)} is now {quoted(self.today(old))}; rename that class.")
        if new in self.new and self.today(new) != old:
            raise self._two_meanings(new, self.today(new), old)
        return new

    @staticmethod
    def _two_meanings(name: str, meaning: str, old: str) -> ValueError:
        return ValueError(
            f"In earlier answers {quoted(name)} means the class {quoted(meaning)}, so "
            f"{quoted(old)} cannot take that name; choose another."
        )


NO_CLASS = (
    f"in a sheet a blank or {SKIP} skips the row, and a class has at most {LONGEST_NAME} printable "
    "characters"
)


def can_be_class(text: str) -> bool:
    is_writable = len(text) <= LONGEST_NAME and not UNWRITABLE.search(text)
    return is_writable and folded(text) not in ("", SKIP)


def class_meant(given: Any, known: Classes) -> str:
    """The class that an argument names."""
    if len(meanings := known.meanings(level_name(given))) != 1:
        raise ValueError(
            f"The job has no class {quoted(level_name(given))}; it has "
            f"{listed(known.names) or 'none yet'}."
        )
    return meanings[0]


def _read_step(entry: Any) -> tuple[dict[str, str], int]:
    check_types(entry, {"names": dict, "after": int})
    check_texts(new_names := list(entry["names"].values()))
    check_written(all(map(can_be_class, new_names)))
    return entry["names"], entry["after"]
