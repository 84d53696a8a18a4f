"""A table of tickets whose topics are known, and people who fill in its sheets."""

import csv
import hashlib

import numpy as np
import openpyxl
import pandas as pd

from s4vm_formula import Labeling

CLASSES = ["billing", "bug", "other"]
FORMULA = "topic ~ size + age + channel"
BODIES = ["=1+1", "+49 30 1234", "@SUM(A1)", "1-2", "007", "Grüße, 日本", 'a "b";\nc', "_x0041_"]


def make_tickets(n_rows=300):
    """In ID order, from "00000" to numbers of 18 digits. Made without a random generator."""
    row = np.arange(n_rows)
    kind = row * 7 % 3

    def noise(prime):  # about normal
        return sum(row * row * (prime + 6 * k) % 101 + row * k % 13 for k in range(3)) / 50 - 3.4

    return pd.DataFrame(
        {
            "ticket": [f"{i:05d}" if i < n_rows / 2 else f"{123456789012345000 + i}" for i in row],
            "body": [BODIES[i % len(BODIES)] for i in row],
            "size": np.round(4 * (kind == 1) + noise(17), 2),
            "age": np.round(4 * (kind == 2) + noise(29), 2),
            "channel": np.where(row % 4 == 0, "phone", "mail"),
            "topic": np.array(CLASSES)[kind],
        }
    )


ANSWERED = make_tickets()
TICKETS = ANSWERED.drop(columns="topic")
TRUTH = dict(zip(ANSWERED["ticket"], ANSWERED["topic"], strict=True))


def open_job(folder, data=TICKETS, formula=FORMULA, **arguments):
    arguments = {"id": "ticket", "classes": CLASSES, "n_jobs": 1} | arguments
    return Labeling(formula, data, folder=folder, **arguments)


def with_labels(n=12):
    """The tickets, of which the first `n` have their topic."""
    return ANSWERED.assign(topic=ANSWERED["topic"].where(ANSWERED.index < n))


def rows_of(path):
    """The first worksheet as lists, with the header first."""
    return [list(row) for row in openpyxl.load_workbook(path).worksheets[0].values]


def ids_of(path):
    return [row[0] for row in rows_of(path)[1:]]


def answered(path, answer=TRUTH.get):
    header, *rows = rows_of(path)
    return [header, *([row[0], answer(row[0]), *row[2:]] for row in rows)]


def fill(path, answer=TRUTH.get):
    """Answer in place, and return the IDs."""
    workbook = openpyxl.load_workbook(path)
    for id_cell, answer_cell in workbook.worksheets[0].iter_rows(min_row=2, max_col=2):
        answer_cell.value = answer(id_cell.value)
    workbook.save(path)
    return ids_of(path)


def save_rows(path, rows, encoding="utf-8", **dialect):
    if path.suffix.lower() != ".xlsx":
        with path.open("w", newline="", encoding=encoding, errors="replace") as file:
            csv.writer(file, **dialect).writerows(rows)
        return
    workbook = openpyxl.Workbook()
    for row in rows:
        workbook.active.append(row)
    for cell in (cell for row in workbook.active for cell in row if cell.data_type == "f"):
        cell.data_type = "s"
    workbook.save(path)


def given_labels(table):
    """What people have said, by ID."""
    said = table[table["source"].isin(["given", "audited"])]
    return dict(zip(said["ticket"], said["topic"], strict=True))


def true_labels(ids):
    return {id: TRUTH[id] for id in ids}


def another_class(id):
    return CLASSES[CLASSES.index(TRUTH[id]) - 1]


def printed(job):
    """Without the breaks of its lines."""
    return " ".join(str(job).split())


def fingerprints(folder):
    files = (path for path in folder.iterdir() if path.is_file())
    return {path.name: hashlib.sha256(path.read_bytes()).hexdigest() for path in files}
