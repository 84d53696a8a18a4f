"""Damage saved models at random, and see that opening and using them ends cleanly.

Checksums catch nearly all damage to a file's bytes. So most inputs are whole archives with one key
or array changed. Run it on Linux with `python -m benchmarks.fuzz_files [inputs] [first seed]`.
"""

import io
import json
import random
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from s4vm_formula import load, s4vm
from s4vm_formula._fitting.text_tuning.network import Network, WeightChanges

from .fuzzing import ODD_TEXTS, ODD_VALUES, Input, changed_bytes, run

DOCUMENT = "s4vm.json"
VALUES = [
    *ODD_TEXTS[::3],
    *ODD_VALUES,
    *[False, 1, 3, 10**6, 2**62 - 1, 2**63, 0.0, -1.0, 1e-320, 1e308, -1e308, float("inf")],
    *["text", "number", "factor", "svm", "committee", "linear", "polynomial", "array", "(missing)"],
    *["body", "size", "text(body)", "text(size)", "text(note)", "log(body)", "text(text(body))"],
    *["llm", "guess(llm)", "guess(size)"],
]
CELLS = [0, -1, 1, 2, 99, 6e4, 3e38, 1e-45, 1e-320, 1e150, 1e308, -1e308, np.nan, np.inf]
DTYPES = ["|b1", "|i1", "<i2", "<i4", "<i8", "|u1", "<u8", "<f2", "<f4", "<f8"]

Place = tuple[str | int, ...]  # the keys that lead to a value of the document
Members = dict[str, bytes]


@dataclass
class Original:
    contents: bytes
    members: Members
    places: list[list[Place]]  # grouped by key, or a long list would get most of the changes
    arrays: list[Place]
    text_model: Callable | None
    has_keywords: bool


def sentence_vectors(texts: list[str]) -> list[list[int]]:
    return [list(zlib.crc32(text.encode()).to_bytes(4)) for text in texts]


class Tunable(Network):
    """A stand-in for a sentence model. Once tuned, it sees how long a text is."""

    def __call__(self, texts):
        return sentence_vectors(texts)

    def learn(self, lesson, advance):
        return WeightChanges(np.array([4]), np.ones(1), bytes(range(4)), np.ones(4, np.float32))

    def vectors(self, changes, texts, advance):
        return np.float32([np.sin(len(text) * np.arange(1, 5)) for text in texts])


def make_table(n_rows: int = 24, n_labeled: int = 9) -> pd.DataFrame:
    """Its words have few letters, which keeps a saved alphabet short."""
    draw, words = random.Random(0), [["жук", "жужу"], ["юз", "зюзю"], ["中文", "шушу"]]
    kinds = [row % 3 for row in range(n_rows)]

    def texts() -> list[str]:
        return [" ".join(draw.choices([*words[kind], "уж"], k=3)) for kind in kinds]

    return pd.DataFrame(
        {
            "kind": ["abc"[kind] for kind in kinds[:n_labeled]] + [None] * (n_rows - n_labeled),
            "body": texts(),
            "note": texts(),
            "size": [kind + draw.random() for kind in kinds],
            "site": draw.choices("uv", k=n_rows),
            "code": [f"уж {row:03}" + " " * kind + "." for row, kind in enumerate(kinds)],
            "llm": [draw.choice(["abc"[kind]] * 4 + ["a", None]) for kind in kinds],
        }
    )


def make_originals(table: pd.DataFrame, path: Path) -> list[Original]:
    fits = [
        ("kind ~ text(body) + size", {}),
        ("kind ~ text(body) + size", {"text_model": sentence_vectors, "kernel": "linear"}),
        ("kind ~ text(body) + text(note) + site", {"text_model": sentence_vectors}),
        ("kind ~ text(body) + log(size)", {"predictor": "svm", "na_action": "impute"}),
        ("kind ~ size + site", {"cross": 2}),
        ("kind ~ size + site + guess(llm)", {}),
        ("kind ~ text(body)", {"classes": {"a": "жук", "b": "юз", "c": "шушу"}}),
        ("kind ~ text(code)", {"text_model": Tunable()}),
    ]
    originals = []
    for formula, arguments in fits:
        is_tuned = isinstance(arguments.get("text_model"), Tunable)
        given = make_table(150, 90) if is_tuned else table  # a tuning needs more labels
        model = s4vm(formula, given, probability=True, random_state=0, n_jobs=1, **arguments)
        for rows in True, False:
            model.save(path, rows=rows)
            with zipfile.ZipFile(path) as archive:
                members = {name: archive.read(name) for name in archive.namelist()}
            by_key = defaultdict(list)
            for place in places_in(json.loads(members[DOCUMENT])):
                by_key[tuple(key for key in place if isinstance(key, str)), len(place)] += [place]
            places = [found for found in by_key.values() if found[0][-1] != "$array"]
            arrays = [p[:-1] for found in by_key.values() for p in found if p[-1] == "$array"]
            using = arguments.get("text_model"), rows and "text" in formula
            originals.append(Original(path.read_bytes(), members, places, arrays, *using))
    return originals


def places_in(value: Any, place: Place = ()) -> Iterator[Place]:
    """An array counts as one value, with its "$array" to mark it."""
    if isinstance(value, dict) and "$array" in value:
        yield (*place, "$array")
    elif isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield (*place, key)
            yield from places_in(value[key], (*place, key))


def value_at(document: Any, place: Place) -> Any:
    for key in place:
        document = document[key]
    return document


def change_key(original: Original, document: Any, members: Members, draw: random.Random) -> str:
    """Give a key an odd value, lose it, or swap its value with another key's."""
    place, other = (draw.choice(draw.choice(original.places)) for _ in range(2))
    parent, key = value_at(document, place[:-1]), place[-1]
    old, chance = parent[key], draw.random()
    if chance < 0.1:
        del parent[key]
        return f"{place} lost"
    if chance < 0.2 and other[: len(place)] != place and place[: len(other)] != other:
        holder = value_at(document, other[:-1])
        parent[key], holder[other[-1]] = holder[other[-1]], old
        return f"{place} swapped with {other}"
    alike = [value for value in VALUES if type(value) is type(old)]
    if isinstance(old, list):
        alike = [old[1:], old[:-1], old[::-1], old * 2, old * 300]
    parent[key] = draw.choice(draw.choice([VALUES, alike or [None]]))
    return f"{place} = {parent[key]!r:.40}"


def change_array(original: Original, document: Any, members: Members, draw: random.Random) -> str:
    """Other cells, another type or another shape, which the document then states correctly."""
    entry = value_at(document, place := draw.choice(original.arrays))
    array = array_of(entry, members).copy()
    if array.size and draw.random() < 0.5:
        cell = np.array(change := draw.choice(CELLS)).astype(array.dtype)
        array.flat[draw.choice([draw.randrange(array.size), slice(None)])] = cell
    elif draw.random() < 0.4:
        array = array.astype(change := draw.choice(DTYPES))
    else:
        shapes = [array[1:], array[:0], array[..., 1:], array[..., :0], array[None], array.T]
        array = draw.choice([*shapes, array[::-1], np.tile(array, 2)])
        change = array.shape
    put_array(array, entry, members)
    return f"{place}: {change}"


def change_length(original: Original, document: Any, members: Members, draw: random.Random) -> str:
    """Shorten or lengthen a record's arrays together, so that they still agree with each other."""
    place = draw.choice(original.arrays)
    record, length = (
        place[: -draw.choice([1, 1, 2])],
        draw.choice(value_at(document, place)["shape"]),
    )
    new_length = draw.choice([0, 1, length + 1, max(length - 1, 0)]) if length else 0
    for entry in (value_at(document, p) for p in original.arrays if p[: len(record)] == record):
        array = array_of(entry, members)
        put_array(
            np.resize(array, [new_length if n == length else n for n in array.shape]),
            entry,
            members,
        )
    return f"{record}: {length} to {new_length}"


def change_json(original: Original, document: Any, members: Members, draw: random.Random) -> str:
    members[DOCUMENT] = changed_bytes(original.members[DOCUMENT], draw, [*ODD_TEXTS, "[" * 100_000])
    return ""


def array_of(entry: dict, members: Members) -> np.ndarray:
    return np.frombuffer(members[entry["$array"]], entry["dtype"]).reshape(entry["shape"])


def put_array(array: np.ndarray, entry: dict, members: Members) -> None:
    members[entry["$array"]] = array.tobytes()
    entry.update(dtype=array.dtype.str, shape=array.shape)


# A kind of input: its share of 100, and its change.
KINDS = {
    "bytes of the file": (28, None),
    "bytes of the document": (14, change_json),
    "a key": (36, change_key),
    "an array": (16, change_array),
    "a length": (6, change_length),
}


def damaged(original: Original, change: Callable | None, draw: random.Random) -> tuple[bytes, str]:
    """The file's contents, and what was changed."""
    if change is None:
        return changed_bytes(original.contents, draw), ""
    members = dict(original.members)
    document = json.loads(members.pop(DOCUMENT))
    with np.errstate(all="ignore"):
        about = change(original, document, members, draw)
    members.setdefault(DOCUMENT, json.dumps(document).encode())
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        for name, member in members.items():
            archive.writestr(zipfile.ZipInfo(name), member)
    return packed.getvalue(), about


def read(path: Path, original: Original, new: pd.DataFrame) -> str:
    model = load(path, text_model=original.text_model)
    labels, probabilities = model.predict(new), model.predict_proba(new)
    totals = probabilities.to_numpy()[labels.notna().to_numpy()].sum(axis=1)
    if original.has_keywords:
        model.keywords(2)
    return "read" if np.allclose(totals, 1) else "FOUND probabilities that do not sum to 1"


def inputs(seeds: range, folder: Path) -> Iterator[Input]:
    table, path = make_table(), folder / "model.s4vm"
    originals, new = make_originals(table, path), table[:3]
    for draw in map(random.Random, seeds):
        original = draw.choice(originals)
        (kind,) = draw.choices(list(KINDS), [share for share, _ in KINDS.values()])
        contents, about = original.contents, ""
        while contents == original.contents:  # a change can leave a value as it was
            contents, about = damaged(original, KINDS[kind][1], draw)
        path.write_bytes(contents)
        yield kind, about, partial(read, path, original, new)


if __name__ == "__main__":
    run(inputs)
