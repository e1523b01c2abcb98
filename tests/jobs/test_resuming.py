"""Jobs that are killed, stopped or out of room go on with no row lost or doubled."""

import resource
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing, contextmanager
from pathlib import Path

import pytest

from picsense import InputError
from picsense.jobs import ledger
from picsense.jobs.review import Review

ROWS = [(f"{text} {n}", "") for n in range(20) for text in ("A dog runs.", "A cat sleeps.")]

KILLED = """
import os, signal, sys
import picsense
from picsense.formats.delimited import Delimited
from picsense.jobs import ledger

def die(*arguments):
    os.kill(os.getpid(), signal.SIGKILL)

def dying_results(batch):
    yield from batch[:5]
    die()

def save(self, batch, save=ledger.Ledger.save):
    save(self, dying_results(batch) if "saving" in sys.argv and batch[0].caption > 16 else batch)

ledger.BATCH, ledger.Ledger.save, Delimited._cell = 8, save, die
picsense.translate_file("in.csv", "out.csv", "cs", model=sys.argv[1], images=False)
"""


@pytest.fixture
def expected(write_csv, czech, monkeypatch):
    monkeypatch.setattr(ledger, "BATCH", 8)
    write_csv(ROWS)
    czech(output="clean.csv")
    return Path("clean.csv").read_bytes()


@contextmanager
def room(size):
    """No file may grow past `size` bytes."""
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


@pytest.mark.parametrize(("moment", "left"), [("saving", 24), ("writing", 0)])
def test_a_killed_job_goes_on(expected, czech, tiny_marian, moment, left):
    Path("out.csv").write_text("an older file")
    killed = subprocess.run([sys.executable, "-c", KILLED, tiny_marian, moment])
    assert killed.returncode == -signal.SIGKILL
    assert Path("out.csv").read_text() == "an older file"
    assert czech().translated == left
    assert Path("out.csv").read_bytes() == expected
    assert not list(Path().glob(".*"))


def test_a_job_that_runs_out_of_room_goes_on(expected, czech):
    def interrupt(done, total):
        if done == 8:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        czech(on_progress=interrupt)
    with pytest.raises(InputError, match="not finished"):
        Review("out.csv")
    size = Path("out.csv.picsense/job.sqlite").stat().st_size
    with pytest.raises(InputError, match="Make room"), room(size + 4096):
        czech()
    assert not Path("out.csv").exists()
    assert 0 < czech().translated <= 32
    assert Path("out.csv").read_bytes() == expected


def test_an_output_that_does_not_fit_leaves_the_old_one(write_csv, czech, read_csv):
    write_csv([("A dog runs.", "ä" * 50_000)] * 4, header=("text", "notes"))
    Path("out.json").write_text("an older file")
    size = Path("in.csv").stat().st_size
    with pytest.raises(InputError, match=r"cannot write out\.json"), room(size + 100):
        czech(output="out.json")
    assert Path("out.json").read_text() == "an older file"
    assert czech(output="out.json").translated == 0


def test_the_input_may_change_while_the_job_runs(expected, czech):
    czech(on_progress=lambda done, total: Path("in.csv").write_text("text\nSomething else.\n"))
    assert Path("out.csv").read_bytes() == expected


def test_two_jobs_cannot_write_one_output(expected, czech):
    def intrude(done, total):
        with pytest.raises(InputError, match="another job is writing"):
            czech()

    czech(on_progress=intrude)
    assert Path("out.csv").read_bytes() == expected


def test_a_newer_or_damaged_store_is_refused_and_left_alone(write_csv, czech):
    write_csv(ROWS[:1])
    czech()
    with closing(sqlite3.connect(path := Path("out.csv.picsense/job.sqlite"))) as db:
        db.execute("PRAGMA user_version = 99")
    for attempt in (czech, lambda: Review("out.csv")):
        with pytest.raises(InputError, match="format 99, which needs a newer picsense"):
            attempt()
    path.write_text("nonsense" * 100)
    with pytest.raises(InputError, match="is damaged"):
        czech()
    assert path.read_text() == "nonsense" * 100
