"""An answer belongs to the row that the person saw."""

import datetime
import random
import shutil

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from job_cases import (
    ANSWERED,
    CLASSES,
    TICKETS,
    fill,
    given_labels,
    ids_of,
    open_job,
    rows_of,
    save_rows,
    with_labels,
)

TEXTS = pd.DataFrame({"body": ANSWERED["topic"] + " matter no. " + TICKETS["ticket"]})[:120]
BY_TEXT = "topic ~ text(body)"


def numbered(rows):
    return rows.reset_index(drop=True).reset_index(names="ticket")


def topic_of(body):
    return body.split()[0]


def answer_by_text(path):
    return fill(path, {row[0]: topic_of(row[2]) for row in rows_of(path)[1:]}.get)


@pytest.fixture(scope="module")
def answered_once(tmp_path_factory):
    path = open_job(tmp_path_factory.mktemp("job"), numbered(TEXTS), BY_TEXT).ask(20)
    answer_by_text(path)
    return path


@pytest.fixture
def sheet(answered_once, tmp_path):
    return shutil.copytree(answered_once.parent, tmp_path / "job") / answered_once.name


def table_of(sheet, data):
    return open_job(sheet.parent, data, BY_TEXT).table()


@pytest.mark.parametrize("choose", [min, max])
@pytest.mark.parametrize("is_filed", [False, True])
def test_rows_that_were_numbered_anew_are_refused(sheet, choose, is_filed):
    gone = choose(set(map(int, ids_of(sheet))) - {len(TEXTS) - 1})
    if is_filed:
        table_of(sheet, numbered(TEXTS))
        sheet.unlink()
    with pytest.raises(ValueError, match=r"renumbered or swapped since round-1.xlsx"):
        table_of(sheet, numbered(TEXTS.drop(gone)))


def test_one_row_that_was_swapped_with_an_unasked_one_is_refused(sheet):
    asked = list(map(int, ids_of(sheet)))
    pair = [asked[0], min(set(TEXTS.index) - set(asked))]
    data = numbered(TEXTS)
    data.loc[pair, "ticket"] = pair[::-1]
    with pytest.raises(ValueError, match=f"ID '{pair[0]}' are now those of '{pair[1]}'"):
        table_of(sheet, data)


@pytest.mark.parametrize("n_rewritten", [5, 6])
def test_a_few_corrected_texts_do_no_harm_and_many_are_refused(sheet, n_rewritten):
    data = numbered(TEXTS)
    expected = given_labels(table_of(sheet, data))
    data.loc[list(expected)[:n_rewritten], "body"] += " (corrected)"
    if n_rewritten == 5:
        assert given_labels(table_of(sheet, data)) == expected
        return
    with pytest.raises(ValueError, match=r"other cells in 'body'.*give that column a new name"):
        table_of(sheet, data)
    renamed = open_job(sheet.parent, data.rename(columns={"body": "new"}), "topic ~ text(new)")
    assert given_labels(renamed.table()) == expected


def test_a_corrected_text_is_not_taken_for_its_twin(tmp_path):
    data = numbered(pd.concat([TEXTS[:30]] * 2))
    asked = answer_by_text(open_job(tmp_path, data, BY_TEXT).ask(12))
    data.loc[int(asked[0]), "body"] += " (corrected)"
    assert "12 answered" in str(open_job(tmp_path, data, BY_TEXT))


@pytest.mark.parametrize(
    ("first", "later"), [("{:06d}".format, int), ("T-{}".format, "t-{}".format)]
)
def test_ids_that_are_read_in_another_way_are_named(tmp_path, first, later):
    data = numbered(TEXTS)
    answer_by_text(open_job(tmp_path, data.assign(ticket=data.index.map(first)), BY_TEXT).ask(9))
    with pytest.raises(ValueError, match=r"of round-1.xlsx is now .* Read the `id` column as"):
        open_job(tmp_path, data.assign(ticket=data.index.map(later)), BY_TEXT).table()


@pytest.mark.parametrize("suffix", [".xlsx", ".csv"])
def test_a_sheet_that_was_sorted_without_its_ids_is_refused(sheet, suffix):
    header, *rows = rows_of(sheet)
    others = sorted(row[1:] for row in rows)
    sheet.unlink()
    spoiled = [[row[0], *cells] for row, cells in zip(rows, others, strict=True)]
    save_rows(sheet.with_suffix(suffix), [header, *spoiled])
    with pytest.raises(ValueError, match=r"in cell A\d+ beside the cells of .* without its IDs"):
        table_of(sheet, numbered(TEXTS))


def test_another_jobs_sheet_is_refused(sheet, tmp_path):
    other = open_job(tmp_path / "other", numbered(TEXTS[::-1] + " in May"), BY_TEXT).ask(20)
    answer_by_text(other)
    shutil.copy(other, sheet)
    with pytest.raises(ValueError, match=r"round-1.xlsx shows other rows .* another job's sheet"):
        table_of(sheet, numbered(TEXTS))


@pytest.mark.filterwarnings("ignore:.*lie apart")
def test_a_table_is_the_same_in_any_library_and_from_a_file(tmp_path):
    days = pd.date_range("2024-02-01 08:30:15", periods=300, freq="37h")
    data = with_labels().assign(
        time=days,
        day=[datetime.date(2024, 1, 1 + row % 28) for row in range(300)],
        zoned=days.tz_localize("Asia/Tokyo"),
        flag=TICKETS["size"] > 0,
        share=np.linspace(0, 1, 300, dtype=np.float32) / 3,
        count=pd.array([None if row % 9 == 0 else row for row in range(300)], "Int64"),
        channel=TICKETS["channel"].astype("category"),
    )
    formula = "topic ~ " + " + ".join(data.columns.difference(["ticket", "topic", "body"]))
    fill(open_job(tmp_path / "job", data, formula).ask_audit(30))
    expected = str(open_job(tmp_path / "job", data, formula))
    data.to_csv(path := tmp_path / "data.csv", index=False)
    for same in pl.from_pandas(data), pa.table(data), pd.read_csv(path, dtype={"ticket": str}):
        assert str(open_job(tmp_path / "job", same, formula)) == expected
    assert "changed" not in expected
    assert "changed" in str(open_job(tmp_path / "job", data.assign(flag=True), formula))


class Play:
    """People who label by the text that they see, and tidy up; and a table that changes.

    A row's `key` follows it through every change, and is in no sheet.
    """

    def __init__(self, folder, seed):
        self.folder, self.draw = folder, random.Random(seed)
        self.data = numbered(TEXTS[:60].assign(key=TEXTS.index[:60]))
        self.n_rows, self.shown, self.said = 60, {}, {}

    def job(self):
        return open_job(self.folder, self.data, BY_TEXT)

    def some_sheet(self):
        return self.draw.choice(sorted(self.folder.glob("*.xlsx")) or [None])

    def ask(self):
        job = self.job()
        path = self.draw.choice([job.ask, job.ask, job.ask_audit] if self.said else [job.ask])(6)
        keys = self.data.set_index(self.data["ticket"].astype(str))["key"]
        self.shown |= {row[2]: keys[row[0]] for row in rows_of(path)[1:]}
        answer_by_text(path)
        self.said |= {self.shown[row[2]]: row[1] for row in rows_of(path)[1:]}

    def edit(self, path):
        """In every copy, since copies must agree."""
        body, label = self.draw.choice(rows_of(path)[1:])[2], self.draw.choice([*CLASSES, None])
        for copy in self.folder.glob("*.xlsx"):
            rows = [[r[0], label, body] if r[2] == body else r for r in rows_of(copy)]
            save_rows(copy, rows)
        self.said[self.shown[body]] = label

    def sort(self, path):
        header, *rows = rows_of(path)
        save_rows(path, [header, *self.draw.sample(rows, len(rows))])

    def sort_without_ids(self, path):
        header, *rows = rows_of(path)
        others = self.draw.sample(rows, len(rows))
        save_rows(path, [header, *([r[0], *o[1:]] for r, o in zip(rows, others, strict=True))])

    def copy(self, path):
        shutil.copy(path, path.with_stem(f"copy {self.draw.random()}"))

    def rename(self, path):
        path.rename(path.with_stem(f"renamed {self.draw.random()}"))

    def file(self, path):
        (self.folder / "done").mkdir(exist_ok=True)
        path.rename(self.folder / "done" / path.name)

    def shuffle(self):
        self.data = self.data.sample(frac=1, random_state=self.draw.randrange(99))

    def grow(self):
        new = TEXTS[self.n_rows : self.n_rows + 3]
        self.n_rows += 3
        self.data = pd.concat([self.data, new.assign(key=new.index, ticket=new.index)])

    def shrink(self):
        self.data = self.data.drop(self.draw.choice(self.data.index))

    def correct(self):
        self.data = self.data.copy()
        self.data.loc[self.draw.choice(self.data.index), "body"] += " please"

    def renumber(self):
        self.shrink()
        self.data = numbered(self.data.sort_values("ticket").drop(columns="ticket"))

    def swap(self):
        pair, self.data = self.draw.sample(list(self.data.index), 2), self.data.copy()
        self.data.loc[pair, "ticket"] = self.data["ticket"][pair[::-1]].to_numpy()

    def labels(self):
        table = self.job().table()
        said = table[table["source"].isin(["given", "audited"])]
        return dict(zip(said["key"], said["topic"], strict=True))

    def expected(self):
        keys = set(self.data["key"])
        return {key: label for key, label in self.said.items() if label and key in keys}


@pytest.mark.filterwarnings("ignore::UserWarning")  # of few labels, and of audits that end
@pytest.mark.parametrize("seed", range(10))
def test_every_label_ends_on_the_row_that_was_seen_or_the_step_raises(tmp_path, seed):
    play = Play(tmp_path, seed)
    on_sheets = [play.edit, play.edit, play.sort, play.copy, play.rename, play.file]
    harmless = [play.ask, play.shuffle, play.grow, play.shrink, play.correct]
    harmful = [play.sort_without_ids, play.renumber, play.swap]

    def act(action):
        if action not in [*on_sheets, play.sort_without_ids]:
            action()
        elif path := play.some_sheet():
            action(path)

    play.ask()
    for turn in range(12):
        assert "Next:" in str(play.job())  # a step, which reads the sheets and finds no fault
        act(play.draw.choice(on_sheets + harmless) if turn else play.ask)
    assert play.labels() == play.expected()

    act(harmful[seed % len(harmful)])
    if "Next:" in str(play.job()):
        assert play.labels() == play.expected()
    else:
        with pytest.raises(ValueError, match="renumbered"):
            play.labels()
