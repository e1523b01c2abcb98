"""A job's memory: the folder `OUTPUT.picsense`, with a database and a copy of the input.

A *caption* is a text with its picture, however many *places* in the file hold it. An *item* is a
caption in one language. Items outlive the rows that they came from, so a run on another version of
the file finds its earlier translations and the decisions about them.
"""

import json
import sqlite3
import zlib
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from threading import RLock

from picsense.errors import InputError
from picsense.formats.captions import Layout
from picsense.formats.files import exclusive
from picsense.jobs.settings import Settings
from picsense.translation import SenseReport, SentenceReport, Translation, WordReport
from picsense.types import Candidate

FORMAT = 1

_SCHEMA = f"""
BEGIN;
CREATE TABLE job (description TEXT NOT NULL, finished INTEGER NOT NULL);
CREATE TABLE outputs (name TEXT PRIMARY KEY, sha256 TEXT NOT NULL);  -- As last written or read.
CREATE TABLE captions (
    id INTEGER PRIMARY KEY,
    text TEXT NOT NULL,
    picture TEXT NOT NULL,    -- As the file names it.
    location TEXT NOT NULL,   -- An absolute path or a URL.
    stamp TEXT NOT NULL,      -- Changes with the picture. Empty if none is looked at.
    row INTEGER NOT NULL,     -- The first place.
    field TEXT NOT NULL,
    places INTEGER NOT NULL,  -- 0 once the file holds it no more.
    UNIQUE (text, picture)
);
CREATE TABLE places (position INTEGER PRIMARY KEY, row INTEGER NOT NULL, caption INTEGER);
CREATE TABLE items (
    id INTEGER PRIMARY KEY,
    caption INTEGER NOT NULL,
    language TEXT NOT NULL,
    live INTEGER NOT NULL,    -- Whether the latest run asked for it.
    state TEXT NOT NULL DEFAULT 'open',
    basis TEXT,               -- The settings' fingerprint and the picture's stamp behind `report`.
    confidence REAL,
    text TEXT,                -- The translation as it stands, and what `digest` says of it.
    senses TEXT,
    problem TEXT,
    changed INTEGER,
    written TEXT,             -- The translation as the output has it.
    choices TEXT,
    report BLOB,              -- The translator's Translation, packed.
    decision BLOB,            -- The reviewer's.
    UNIQUE (caption, language)
);
CREATE INDEX doubts ON items (confidence, id, language, state, live) WHERE live;
PRAGMA user_version = {FORMAT};
COMMIT;
"""


@dataclass(frozen=True)
class Job:
    input: str
    settings: Settings
    layout: Layout


class Store:
    """Any thread may use it. Only `create` makes one that does not exist."""

    def __init__(self, output: Path, create: bool = False) -> None:
        self.output = output
        self.folder = folder_of(output)
        path = self.folder / "job.sqlite"
        if not create and not path.is_file():
            raise InputError(
                f"{output} is not the output of a job: {self.folder} is missing. "
                "Make it with picsense translate --input"
            )
        self._mutex = RLock()
        with self._explained():
            self._db = sqlite3.connect(
                path, timeout=60, isolation_level=None, check_same_thread=False
            )
            (version,) = self._db.execute("PRAGMA user_version").fetchone()
            if version > FORMAT:
                self._db.close()
                raise InputError(
                    f"{self.folder} has format {version}, which needs a newer picsense"
                )
            if not version:
                self._db.executescript(_SCHEMA)

    def close(self) -> None:
        with self._mutex:
            self._db.close()

    @contextmanager
    def reading(self) -> Iterator[sqlite3.Connection]:
        with self._mutex, self._explained():
            yield self._db

    @contextmanager
    def writing(self) -> Iterator[sqlite3.Connection]:
        """A transaction: all of it is on the disk when the block ends, or none."""
        with self.reading() as db, db:
            db.execute("BEGIN IMMEDIATE")
            yield db

    def job(self) -> Job | None:
        with self.reading() as db:
            found = db.execute("SELECT description FROM job").fetchone()
        if found is None:
            return None
        job = json.loads(found[0])
        job["settings"]["languages"] = tuple(job["settings"]["languages"])
        job["layout"]["text_columns"] = tuple(job["layout"]["text_columns"])
        return Job(job["input"], Settings(**job["settings"]), Layout(**job["layout"]))

    def begin(self, job: Job) -> None:
        with self.reading() as db:
            db.execute("DELETE FROM job")
            db.execute("INSERT INTO job VALUES (?, 0)", [json.dumps(asdict(job))])

    def is_finished(self) -> bool:
        with self.reading() as db:
            return db.execute("SELECT 1 FROM job WHERE finished").fetchone() is not None

    def copy_of_input(self, job: Job) -> Path:
        """The output is made from this, so the input is free to change or go."""
        return self.folder / f"input-{Path(job.input).name[-50:]}"

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except UnicodeEncodeError as error:
            raise InputError(
                f"{error.object[:200]!r} cannot be written as {error.encoding}"
            ) from error
        except sqlite3.DatabaseError as error:
            cause = getattr(error, "sqlite_errorcode", 0) & 0xFF
            if cause in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
                raise InputError(
                    f"{self.folder} is damaged ({error}). Move it away to start the job afresh"
                ) from error
            if cause == sqlite3.SQLITE_ERROR or not isinstance(error, sqlite3.OperationalError):
                raise
            raise InputError(
                f"cannot write to {self.folder}: {error}. Make room or mend that, and try again: "
                "what was saved is kept"
            ) from error


def folder_of(output: Path) -> Path:
    return output.with_name(f"{output.name}.picsense")


def locked(output: Path) -> AbstractContextManager[None]:
    """Only one process at a time may translate for an output, or write it."""
    refusal = f"another job is writing {output}. Wait for it, or stop it"
    return exclusive(folder_of(output) / "lock", output, refusal)


def digest(result: Translation) -> tuple[str, str, str, bool]:
    """An item's `text`, `senses`, `problem` and `changed`."""
    words = result.words
    senses = "; ".join(dict.fromkeys(f"{word.word}: {word.choice}" for word in words))
    return result.text, senses, "; ".join(result.problems), any(word.changed for word in words)


def decide(
    db: sqlite3.Connection, id: int, state: str, result: Translation, choices: Mapping[str, str]
) -> None:
    if state != "open":
        result = replace(result, confidence=1.0, problems=())
    decision = None if state == "open" else pack(result)
    db.execute(
        "UPDATE items SET (state, decision, choices, text, senses, problem, changed)"
        " = (?, ?, ?, ?, ?, ?, ?) WHERE id = ?",
        [state, decision, json.dumps(dict(choices)), *digest(result), id],
    )


def pack(result: Translation) -> bytes:
    return zlib.compress(json.dumps(result, default=vars, separators=(",", ":")).encode(), 1)


def unpack(packed: bytes) -> Translation:
    result = json.loads(zlib.decompress(packed))
    for sentence in result["sentences"]:
        for word in sentence["words"]:
            word["senses"] = tuple(SenseReport(**sense) for sense in word["senses"])
        sentence["words"] = tuple(WordReport(**word) for word in sentence["words"])
        sentence["candidates"] = tuple(Candidate(**each) for each in sentence["candidates"])
    result["sentences"] = tuple(SentenceReport(**sentence) for sentence in result["sentences"])
    result["problems"] = tuple(result["problems"])
    return Translation(**result)
