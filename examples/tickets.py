"""A whole labeling job, with no setting: from no label to a table whose accuracy is known.

The 800 support tickets are made up. Their true topics are put aside, so that code can play the
colleague who fills in the sheets.
"""

import tempfile
from pathlib import Path

import openpyxl
import pandas as pd

from s4vm_formula import Labeling

tickets = pd.read_csv(Path(__file__).with_name("tickets.csv"))
truth = tickets.pop("topic").set_axis(tickets["ticket"])


def fill_in(path):
    workbook = openpyxl.load_workbook(path)
    for ticket, topic in workbook.active.iter_rows(min_row=2, max_col=2):
        topic.value = truth[ticket.value]
    workbook.save(path)


with tempfile.TemporaryDirectory() as folder:
    job = Labeling("topic ~ text(body) + channel", tickets, folder=folder, id="ticket")
    for _ in range(3):
        fill_in(job.ask(20))
    print(job, job.model.keywords(5), sep="\n\n", end="\n\n")

    fill_in(job.ask_audit())
    print(job.audit(), end="\n\n")
    print(job.table().drop(columns="body").head(10))
