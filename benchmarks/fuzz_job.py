"""Damage a labeling job's folder and sheets at random, and see that reading them ends cleanly.

A clean end is a result, or a ValueError that the package raised itself. No input causes a fit.
Run it on Linux with `python -m benchmarks.fuzz_job [inputs] [first seed]`; one seed is one input.
"""

import datetime
import io
import json
import random
import re
import shutil
import warnings
import zipfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd

from s4vm_formula import Labeling
from s4vm_formula._job.records.kept_vectors import add_vectors, read_vectors

from .fuzzing import ODD_TEXTS, ODD_VALUES, Input, as_bytes, changed_bytes, run

SAVED_BY_LIBREOFFICE = Path(__file__).parents[1] / "tests/fixtures/job1/topics/round-1.xlsx"
CLASSES = ["billing", "bug", "other"]
PROBES = np.ones((2, 4), np.float32)
TEXTS = [
    *ODD_TEXTS,
    *["??", "#N/A", "=1+1", "bug", "BUG ", "biling", "ticket", "topic", "00003", "1e5", "1.2E+17"],
    *["9" * 18, "_x0000_", "../x.xlsx", "audit-1.xlsx", "A0"],
    *["1048577", "4294967296", "XFD1048576", "A1:XFD1048576", "s", "b", "d", "e", "inlineStr"],
]
VALUES = [*TEXTS, *ODD_VALUES, ["00001"]]
CELLS = [None, True, 3, -1, 3.5, 1e17, 1e308, datetime.date(2024, 1, 2), datetime.time(1, 2)]
DTYPES = ["?", "u1", "i1", ">i2", "i8", "u8", "f2", "f8", "c8", "U3", "M8[s]", "O"]
XML_PIECE = re.compile(rb'(?<==")[^"]*(?=")|(?<=>)[^<]+(?=<)|<[^>]*>')


def job_bytes(contents: bytes, draw: random.Random) -> bytes:
    return changed_bytes(contents, draw, TEXTS)


def changed_xml(xml: bytes, draw: random.Random) -> bytes:
    """With another attribute value or text, or with a tag lost, repeated or replaced."""
    for _ in range(draw.choice([1, 1, 3])):
        tags = list(XML_PIECE.finditer(xml))
        values = list(re.finditer(rb'(?<==")[^"]*(?=")', xml))
        if not (pieces := draw.choice([tags, values])):
            break
        piece = draw.choice(pieces)
        texts = [as_bytes(draw.choice(TEXTS)) for _ in range(4)]
        new = draw.choice([*texts, b"", piece[0] * draw.choice([2, 1000]), draw.choice(pieces)[0]])
        xml = xml[: piece.start()] + new + xml[piece.end() :]
    return xml


def changed_part(contents: bytes, draw: random.Random, change) -> bytes:
    """A whole archive with one part changed or lost, so that its checksums still hold."""
    with zipfile.ZipFile(io.BytesIO(contents)) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    weights = [10 if re.search("sheet1.xml|sharedStrings", name) else 1 for name in parts]
    (name,) = draw.choices(list(parts), weights)
    part = parts.pop(name)
    if draw.random() < 0.97:
        parts[name] = change(part, draw)
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        for name, part in parts.items():
            archive.writestr(name, part)
    return packed.getvalue()


def changed_rows(contents: bytes, draw: random.Random, cells: list) -> list[list]:
    rows = [line.split(",") for line in contents.decode().splitlines()]
    for _ in range(draw.choice([1, 2, 6])):
        row = draw.choice(rows)
        row[draw.randrange(len(row))] = draw.choice([*cells, draw.choice(rows)[0]])
        if draw.random() < 0.2:
            rows.insert(draw.randrange(len(rows)), list(row))
    return rows


def csv_cells(contents: bytes, draw: random.Random) -> bytes:
    separator = draw.choice(",,,;\t|")
    text = "\n".join(map(separator.join, changed_rows(contents, draw, TEXTS)))
    return text.encode(draw.choice(["utf-8", "utf-8", "utf-8-sig", "utf-16", "cp1252"]), "replace")


def workbook_cells(contents: bytes, draw: random.Random) -> bytes:
    workbook = openpyxl.Workbook()
    for row in changed_rows(contents, draw, [*3 * CELLS, *filter(str.isprintable, TEXTS)]):
        workbook.active.append(row)
    workbook.save(saved := io.BytesIO())
    return saved.getvalue()


def json_fields(contents: bytes, draw: random.Random) -> bytes:
    holder = [json.loads(contents)]
    parent, key = holder, 0
    while isinstance(child := parent[key], dict | list) and child and draw.random() < 0.85:
        parent, key = (
            child,
            draw.choice(list(child if isinstance(child, dict) else range(len(child)))),
        )
    parent[key] = draw.choice([*VALUES, not parent[key]])
    if parent is not holder and draw.random() < 0.1:
        del parent[key]
    return json.dumps(holder[0]).encode()


def array_values(contents: bytes, draw: random.Random) -> bytes:
    arrays = dict(np.load(io.BytesIO(contents)))
    array = arrays[name := draw.choice(list(arrays))]
    if name == "texts":
        array = np.frombuffer(json_fields(array.tobytes(), draw), np.uint8)
    elif draw.random() < 0.6:
        value = np.array(draw.choice([-2, -1, 0, 1, 2, 3, 1e30, np.nan, np.inf]))
        array.flat[draw.choice([draw.randrange(array.size), slice(None)])] = value.astype(
            array.dtype
        )
    else:
        shapes = [array[1:], array[:0], array[None], array[0], np.tile(array, 2)]
        array = draw.choice([*shapes, *(array.astype(draw.choice(DTYPES)) for _ in shapes)])
    np.savez(saved := io.BytesIO(), **arrays | {name: array})
    return saved.getvalue()


def xml_parts(contents: bytes, draw: random.Random) -> bytes:
    return changed_part(contents, draw, changed_xml)


def array_headers(contents: bytes, draw: random.Random) -> bytes:
    def change(part: bytes, draw: random.Random) -> bytes:
        huge = re.sub(rb"\(\d+(,.*}) {9}", rb"(99999999999\1", part, count=1)
        return draw.choice([huge, job_bytes(part[:128], draw) + part[128:]])

    return changed_part(contents, draw, change)


# A kind of input: its share of 100, the files that it starts from, and its change.
KINDS = {
    "workbook, bytes": (12, r".*\.xlsx", job_bytes),
    "workbook, XML": (18, r".*\.xlsx", xml_parts),
    "workbook, cells": (3, r".*\.csv", workbook_cells),
    "CSV, bytes": (14, r".*\.csv", job_bytes),
    "CSV, cells": (20, r".*\.csv", csv_cells),
    "records, bytes": (6, r".*\.json", job_bytes),
    "records, fields": (10, r".*\.json", json_fields),
    "arrays, bytes": (4, r".*\.npz", job_bytes),
    "arrays, headers": (3, r".*\.npz", array_headers),
    "arrays, values": (6, r".*\.npz", array_values),
    "files lost or misplaced": (4, r".*", None),
}


def make_jobs(folder: Path) -> tuple[list[Labeling], dict[str, bytes]]:
    """One small job with and without `classes`, whose audit holds; and its files by name.

    Its answers are in CSV files. The workbooks are taken out, as they are slow to read.
    """
    ticket = pd.read_csv(SAVED_BY_LIBREOFFICE.parents[1] / "table.csv", dtype={"ticket": str})
    data, truth = ticket[["ticket", "size", "age"]], ticket.set_index("ticket")["topic"]
    jobs = [
        Labeling("topic ~ .", data, folder=folder, id="ticket", classes=classes)
        for classes in (CLASSES, None)
    ]
    workbooks = {"round-3.xlsx": SAVED_BY_LIBREOFFICE.read_bytes()}
    for ask, n in (jobs[0].ask, 6), (jobs[0].review, 2), (jobs[0].ask_audit, 8):
        sheet = ask(n)
        truth[pd.read_excel(sheet, dtype=str)["ticket"]].to_csv(sheet.with_suffix(".csv"))
        workbooks[sheet.name] = sheet.read_bytes()
        sheet.unlink()
    jobs[0].rename({"other": "misc"})  # which also keeps the answers
    for path in [*folder.glob("records/*/*-*.json")]:  # the same names in every run
        path.rename(path.with_stem(f"{path.stem.partition('-')[0]}-{0:032}"))
    add_vectors(folder / "records/vectors", PROBES, {"a text": PROBES[0], "another": -PROBES[0]})
    (vectors,) = folder.glob("records/vectors/*")
    vectors.rename(vectors.with_stem("kept"))
    files = {str(p.relative_to(folder)): p.read_bytes() for p in folder.rglob("*") if p.is_file()}
    return jobs, dict(sorted((files | workbooks).items()))


def damage(folder: Path, files: dict[str, bytes], draw: random.Random) -> tuple[str, Path]:
    """The kind of input, and the path that was changed."""
    (kind,) = draw.choices(list(KINDS), [share for share, _, _ in KINDS.values()])
    _, pattern, change = KINDS[kind]
    name = draw.choice([name for name in files if re.fullmatch(pattern, name)])
    path = (folder / name).with_suffix(".xlsx") if change is workbook_cells else folder / name
    if change is not None:
        with warnings.catch_warnings(action="ignore"):
            path.write_bytes(change(files[name], draw))
        return kind, path
    path.unlink(missing_ok=True)
    other = files[draw.choice(list(files))]
    link, loop = (lambda: path.symlink_to("nowhere")), (lambda: path.symlink_to(path.name))
    draw.choice([lambda: None, path.mkdir, link, loop, lambda: path.write_bytes(other)])()
    return kind, path


def read(job: Labeling, path: Path, draw: random.Random) -> str:
    """Every step that takes no fit. Audits take long, so they follow only a changed record."""
    if path.parent.name == "vectors":
        return "read" if read_vectors(path.parent, PROBES) else "refused"
    job._folder.open()
    status = str(job)
    if "records" in path.parts and "`audit` says" in status:
        draw.choice([job.table, lambda: str(job.audit())])()
    return "refused" if "The sheets have" in status else "read"


def inputs(seeds: range, folder: Path) -> Iterator[Input]:
    jobs, files = make_jobs(folder)
    for draw in map(random.Random, seeds):
        kind, path = damage(folder, files, draw)
        name = str(path.relative_to(folder))
        yield kind, name, partial(read, draw.choice(jobs), path, draw)
        shutil.rmtree(path) if path.is_dir() else path.unlink(missing_ok=True)
        if path.suffix != ".xlsx":
            path.write_bytes(files[name])
        for kept in folder.glob("records/answers/*"):  # so that no input leaves a trace
            if str(kept.relative_to(folder)) not in files:
                kept.unlink()


if __name__ == "__main__":
    run(inputs)
