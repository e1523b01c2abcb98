"""Which captions a file holds, which of them are still to translate, and what became of them."""

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import batched
from pathlib import Path
from sqlite3 import Connection

from picsense.formats.captions import Caption
from picsense.formats.files import stamp
from picsense.jobs.fetching import is_url, locate
from picsense.jobs.settings import Settings
from picsense.jobs.store import Store
from picsense.jobs.worker import Done, Task

BATCH = 256
"""Captions translated and saved at a time; as many as a `Translator` takes at once."""

_MISSING = "missing "

_CAPTION = """
INSERT INTO captions (text, picture, location, stamp, row, field, places)
VALUES (?, ?, ?, ?, ?, ?, 1)
ON CONFLICT (text, picture) DO UPDATE SET
    (location, stamp, places) = (excluded.location, excluded.stamp, places + 1),
    row = CASE WHEN places THEN row ELSE excluded.row END,
    field = CASE WHEN places THEN field ELSE excluded.field END
"""
_PLACE = (
    "INSERT INTO places (row, caption) SELECT ?, id FROM captions WHERE (text, picture) = (?, ?)"
)
_ITEMS = """
INSERT INTO items (caption, language, live)
SELECT id, ?, 1 FROM captions WHERE places AND text != ''
ON CONFLICT (caption, language) DO UPDATE SET live = 1
"""
# In the file's order, except that captions with one picture come together, and so do pictures
# with one text. Within a batch each is worked on once.
_QUEUE = """
CREATE TEMP TABLE queue AS
WITH due AS (
    SELECT captions.id, group_concat(language) AS languages,
        CASE WHEN stamp = '' THEN captions.id ELSE location END AS picture,
        min(row) OVER (PARTITION BY captions.text) AS first
    FROM items JOIN captions ON captions.id = caption
    WHERE live AND state = 'open' AND basis IS NOT ? || stamp
    GROUP BY captions.id
)
SELECT id, languages FROM due ORDER BY min(first) OVER (PARTITION BY picture), picture, first, id
"""
_TASKS = """
SELECT id, text, CASE WHEN stamp = '' THEN '' ELSE location END, languages
FROM queue JOIN captions USING (id) WHERE queue.rowid > ? ORDER BY queue.rowid LIMIT ?
"""
_SAVE = """
UPDATE items SET (confidence, report, text, senses, problem, changed) = (?4, ?5, ?6, ?7, ?8, ?9),
    basis = CASE WHEN ?3 THEN ?10 || (SELECT stamp FROM captions WHERE id = ?1) END
WHERE caption = ?1 AND language = ?2 AND state = 'open'
"""


class Ledger:
    def __init__(self, store: Store, settings: Settings) -> None:
        self._store = store
        self._settings = settings
        self._fingerprint = settings.fingerprint()
        self.due = 0
        """How many translations this run has to make."""

    def enter(self, captions: Iterable[Caption], folder: Path, redo: bool) -> None:
        """Take these as all that the file holds. Call it within a transaction."""
        with self._store.reading() as db:
            self._enter(db, iter(captions), folder)
            db.execute("UPDATE items SET live = 0 WHERE live")
            db.executemany(_ITEMS, [[language] for language in self._settings.languages])
            if redo:
                db.execute("UPDATE items SET basis = NULL WHERE live")
            db.execute(_QUEUE, [self._fingerprint])
            self.due = sum(
                count * len(languages.split(","))
                for languages, count in db.execute(
                    "SELECT languages, count(*) FROM queue GROUP BY 1"
                )
            )

    def missing_pictures(self) -> tuple[int, int, str]:
        """How many picture files do not exist, of how many, and one of them."""
        query = """
            SELECT count(DISTINCT lost), count(DISTINCT location), min(lost) FROM (
                SELECT location, CASE stamp WHEN ? || location THEN location END AS lost
                FROM captions WHERE places AND stamp != ''
            )
        """
        with self._store.reading() as db:
            missing, total, example = db.execute(query, [_MISSING]).fetchone()
        return missing, total, example or ""

    def batches(self) -> Iterator[list[Task]]:
        for start in range(0, self.due, BATCH):
            with self._store.reading() as db:
                rows = db.execute(_TASKS, [start, BATCH]).fetchall()
            if rows:
                yield [Task(id, text, where, codes.split(",")) for id, text, where, codes in rows]

    def save(self, batch: Sequence[Done]) -> None:
        with self._store.writing() as db:
            db.executemany(_SAVE, ((*done, self._fingerprint) for done in batch))

    def _enter(self, db: Connection, captions: Iterator[Caption], folder: Path) -> None:
        @lru_cache(1024)
        def find(picture: str) -> tuple[str, str]:
            location = locate(picture, folder)
            if not (location and self._settings.images):
                return location, ""
            return location, "url" if is_url(location) else stamp(location) or _MISSING + location

        db.execute("DELETE FROM places")
        db.execute("UPDATE captions SET places = 0 WHERE places")
        for chunk in batched(captions, BATCH):
            rows = [(c.text if c.text.strip() else "", c.picture, c.row, c.field) for c in chunk]
            db.executemany(_CAPTION, ((t, p, *find(p), row, field) for t, p, row, field in rows))
            db.executemany(_PLACE, ((row, text, picture) for text, picture, row, _ in rows))
