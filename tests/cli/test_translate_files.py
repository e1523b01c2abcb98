import json
import logging
import os
import pty
import subprocess
import sys

import pytest
from typer.testing import CliRunner

from picsense import InputError
from picsense.cli import app, display


@pytest.fixture
def job(tmp_path, tiny_marian):
    (tmp_path / "in.csv").write_text("text,image\nA dog runs.,\n,\nA cat sleeps.,lost.png\n")
    files = ["--input", tmp_path / "in.csv", "--output", tmp_path / "out.csv"]
    return ["translate", *files, "--to", "cs", "--model", tiny_marian]


def test_a_job_prints_its_rows_in_order_and_ends_with_a_summary(cli, job, tmp_path):
    run = cli(*job, "--json")
    texts = [json.loads(line)["text"] for line in run.stdout.splitlines()]
    assert (run.returncode, texts) == (0, ["Pes běží.", "", "Kočka spí."])
    lines = run.stderr.splitlines()
    assert lines[-4:-1] == [
        f"Wrote {tmp_path}/out.csv. Rows: 3, with a sense changed: 0.",
        "Rows with a problem: 1.",
        f"  row 4: {tmp_path}/lost.png does not exist",
    ]
    assert lines[-1].endswith(f"picsense serve --review {tmp_path}/out.csv")
    assert "New translations: 0. Kept from earlier runs: 2," in cli(*job).stderr
    redone = cli(*job, "--redo", env={"PYTHONPROFILEIMPORTTIME": 1}).stderr
    imported = {line.rpartition("|")[2].strip() for line in redone.splitlines()}
    assert "sqlite3" in imported
    assert not imported & {"openpyxl", "pyarrow", "ray", "markdown_it"}


def test_a_terminal_shows_a_bar(job):
    ours, theirs = pty.openpty()
    command = [sys.executable, "-m", "picsense", *job, "--no-images"]
    subprocess.run(command, stderr=theirs, env=os.environ | {"TERM": "xterm"}, check=True)
    shown = os.read(ours, 1 << 16).decode()
    os.close(ours), os.close(theirs)
    assert "Translating" in shown


def test_a_log_gets_the_time_left_and_the_way_on(monkeypatch, caplog):
    caplog.set_level(logging.INFO, "picsense")
    monkeypatch.setattr(display, "time", type("Clock", (), {}))
    display.time.monotonic = iter([0, 100, 110, 140]).__next__
    with pytest.raises(KeyboardInterrupt), display.job_progress() as advance:
        for done in (0, 250, 1000):
            advance(done, 10_000)
        raise KeyboardInterrupt
    assert caplog.messages == [
        "Translated 1,000 of 10,000. Time left: 0:06:00.",
        "Stopped. The same command goes on from here.",
    ]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--to de", "either a caption or --input"),
        ("--to de --input a.csv", "go together"),
        ("--to de --input lost.csv --output b.csv", "lost.csv does not exist"),
        ("--to de --input a.csv --output b.csv --image a.png", "--image is for one caption"),
        ("bat --to de,fr", "need --input"),
        ("bat --to de --sheet Stock", "need --input"),
        ("bat --to de --image lost.png", "lost.png does not exist"),
    ],
)
def test_options_that_do_not_go_together_are_refused(arguments, message):
    with pytest.raises(InputError, match=message):
        CliRunner().invoke(app, ["translate", *arguments.split()], catch_exceptions=False)
