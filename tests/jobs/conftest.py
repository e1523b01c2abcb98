import csv
import shutil
from pathlib import Path

import pytest

import picsense
from picsense.jobs.worker import Worker


@pytest.fixture
def folder(tmp_path, examples, monkeypatch):
    """The working directory, with bat.png and baseball-bat.png in it."""
    for name in ("bat.png", "baseball-bat.png"):
        shutil.copy(examples / name, tmp_path)
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def write_csv(folder):
    def write(rows, name="in.csv", header=("text", "image")):
        with Path(name).open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([header, *rows])
        return Path(name)

    return write


@pytest.fixture
def read_csv():
    def read(name="out.csv"):
        with Path(name).open(encoding="utf-8-sig", newline="") as file:
            return list(csv.DictReader(file))

    return read


@pytest.fixture
def czech(tiny_marian, folder):
    """Runs a job with the tiny model. Pictures are off unless asked for."""

    def run(input="in.csv", output="out.csv", **options):
        options = {"model": tiny_marian, "images": False} | options
        return picsense.translate_file(input, output, options.pop("to", "cs"), **options)

    return run


@pytest.fixture
def translated(monkeypatch):
    """The text of every caption that reaches a translator."""
    texts = []
    translate = Worker._translate

    def noting(self, batch, pictures):
        texts.extend(task.text for task in batch)
        return translate(self, batch, pictures)

    monkeypatch.setattr(Worker, "_translate", noting)
    return texts
