"""Plays a job with every kind of record, and keeps it as the fixture of the present version.

`tests/release/write-fixtures` runs this file. It never changes a fixture that is there.
"""

from pathlib import Path

from job_cases import TICKETS, TRUTH, another_class, fill, open_job, save_rows

from s4vm_formula._job.records.folder import VERSION


def play(folder):
    job = open_job(folder / "topics", TICKETS[:250])
    disputed = fill(first := job.ask(30))[:3]
    second_opinions = [["ticket", "topic"], *([id, another_class(id)] for id in disputed)]
    save_rows(first.with_name("round-1 again.csv"), second_opinions)
    fill(second := job.ask(10))
    fill(job.review(2))  # which leaves one row in dispute
    second.unlink()  # so that its answers are only in the records

    job.rename({"other": "misc"})
    answers = TRUTH | {id: "misc" for id, topic in TRUTH.items() if topic == "other"}
    skipped = fill(audit := job.ask_audit(100), answers.get)[0]
    fill(audit, (answers | {skipped: None}).get)

    open_job(folder / "topics").table(0.8).to_csv(folder / "table.csv", index=False)


if __name__ == "__main__":
    if not (fixture := Path(__file__).parents[1] / "fixtures" / f"job{VERSION}").exists():
        play(fixture)
