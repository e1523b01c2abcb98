"""From a job's store to its output, and back for what someone has corrected there."""

import hashlib
import logging
import shutil
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from sqlite3 import Connection
from typing import TYPE_CHECKING

from picsense.errors import InputError
from picsense.formats.delimited import from_text
from picsense.formats.documents import TABLES, kind_of, open_document, open_table, write_table
from picsense.formats.files import reading, remove_partials, replacing
from picsense.formats.parallel import Parallel, write_lines
from picsense.formats.tables import Row, Table
from picsense.jobs.store import Job, Store, decide
from picsense.translation import Translation

if TYPE_CHECKING:
    from picsense.formats.pages import Page

log = logging.getLogger(__name__)

LANGUAGE = "{lang}"
"""In an output's name, it asks for one file a language."""

_PARTS = ("translation", "confidence", "senses", "problem")
_CELLS = """
SELECT row, ifnull(text, ''), CASE state WHEN 'open' THEN round(confidence, 3) ELSE 1.0 END,
    ifnull(senses, ''), ifnull(problem, '')
FROM places LEFT JOIN items ON items.caption = places.caption AND language = ? ORDER BY position
"""
_SOURCES = "SELECT text, picture FROM places JOIN captions ON id = caption ORDER BY position"
_ITEM = """
SELECT items.id, items.text, written FROM captions JOIN items ON captions.id = caption
WHERE (captions.text, picture, language) = (?, ?, ?) AND written IS NOT NULL
"""


def targets(output: Path, languages: Sequence[str]) -> dict[Path, Sequence[str]]:
    """The files to write, and the languages in each."""
    if LANGUAGE not in output.name:
        return {output: languages}
    return {output.with_name(output.name.replace(LANGUAGE, code)): [code] for code in languages}


def column_names(fields: Sequence[str], languages: Sequence[str]) -> list[str]:
    """`translation_de` and the rest; with several fields, `title_translation_de` and so on."""
    prefixes = [f"{field}_" for field in fields] if len(fields) > 1 else [""]
    return [f"{each}{part}_{code}" for each in prefixes for code in languages for part in _PARTS]


def check_output(output: Path, job: Job, document: Table | Page | Parallel) -> None:
    """Refuse, before any work is done, what could not be written or would destroy an input."""
    inputs = filter(None, (job.input, job.layout.image_list, job.settings.glossary))
    inputs_there = [path for path in map(Path, inputs) if path.exists()]
    for path, languages in targets(output, job.settings.languages).items():
        if not path.parent.is_dir():
            raise InputError(f"cannot write {path}: there is no folder {path.parent}")
        if path.exists() and (not path.is_file() or any(map(path.samefile, inputs_there))):
            raise InputError(f"{path} is an input, a folder or a device. Name another output")
        kind, own = kind_of(path), kind_of(Path(job.input))
        is_new_table = kind in TABLES and kind != "xlsm"
        is_copy = kind == own or (not kind and own not in TABLES[2:])  # Text goes by any name.
        is_packed = path.suffix == ".gz" and not isinstance(document, Parallel)
        if is_packed or not (is_new_table or is_copy):
            raise InputError(
                f"cannot make {path} from {job.input}. Give it the input's ending, or that of a "
                "table: .csv, .tsv, .xlsx, .jsonl, .json or .parquet"
            )
        if isinstance(document, Table):
            if taken := {*column_names(document.fields, languages)} & {*document.header}:
                raise InputError(
                    f"{job.input} has a column {max(taken)} already. Rename or delete it, or give "
                    "the file that it was made from"
                )
        elif kind not in TABLES and len(languages) > 1:
            raise InputError(
                f"{path} can hold only one language. Put {LANGUAGE} in its name for a file each"
            )


def export(store: Store, output: Path) -> list[Path]:
    """Write the files that `output` names, each whole or not at all."""
    job = store.job()
    assert job is not None
    document = open_document(store.copy_of_input(job), job.layout)
    check_output(output, job, document)
    take_edits(store)
    files = targets(output, job.settings.languages)
    is_own = output == store.output
    for path, languages in files.items():
        if is_own:
            remove_partials(path)
        with store.writing() as db:
            with replacing(path) as partial:
                _write(db, document, job, languages, path, partial)
            if is_own:
                db.execute("REPLACE INTO outputs VALUES (?, ?)", [path.name, _sha256(path)])
                db.executemany(
                    "UPDATE items SET written = text WHERE language = ? AND written IS NOT text",
                    [[language] for language in languages],
                )
    return list(files)


def take_edits(store: Store) -> None:
    """Where an output was changed since it was written, keep its translations as decisions."""
    if (job := store.job()) is None:
        return
    for path, languages in targets(store.output, job.settings.languages).items():
        with store.reading() as db:
            known = db.execute("SELECT sha256 FROM outputs WHERE name = ?", [path.name]).fetchone()
        if known is None or not path.is_file() or (sha256 := _sha256(path)) == known[0]:
            continue
        # It may have other changes too, which the next export undoes.
        with replacing(backup := store.folder / f"changed-{path.name[-50:]}") as partial:
            shutil.copyfile(path, partial)
        with store.writing() as db:
            edits = {}
            with suppress(InputError):
                edits = dict(_edits(db, path, job, languages))
            for id, edit in edits.items():
                decide(db, id, "edited", edit, {})
                db.execute("UPDATE items SET written = text WHERE id = ?", [id])
            db.execute("REPLACE INTO outputs VALUES (?, ?)", [path.name, sha256])
        log.info("%s was changed. Corrections kept: %d. A copy: %s", path.name, len(edits), backup)


def _write(
    db: Connection,
    document: Table | Page | Parallel,
    job: Job,
    languages: Sequence[str],
    name: Path,
    path: Path,
) -> None:
    kind, own = kind_of(name), kind_of(Path(job.input))
    fields = document.fields if isinstance(document, Table) else ["text"]
    names = column_names(fields, languages)

    def added() -> Iterator[Row]:
        places = zip(*(db.execute(_CELLS, [language]) for language in languages), strict=True)
        for place in zip(*[places] * len(fields), strict=True):
            yield place[0][0][0], [cell for field in place for each in field for cell in each[1:]]

    def whole_rows() -> Iterator[Sequence[object]]:
        rows = (
            (r for _, r in document.rows()) if isinstance(document, Table) else db.execute(_SOURCES)
        )
        return ([*row, *more] for row, (_, more) in zip(rows, added(), strict=True))

    translations = (str(cells[0]) for _, cells in added())
    if kind in TABLES and kind != own:
        header = document.header if isinstance(document, Table) else ["text", "image"]
        write_table(kind, path, [*header, *names], whole_rows, for_excel=own.startswith("xls"))
    elif isinstance(document, Table):
        document.extend(path, names, added())
    elif isinstance(document, Parallel):
        write_lines(path, translations, compress=name.suffix == ".gz")
    else:
        document.rewrite(path, translations)


def _edits(
    db: Connection, path: Path, job: Job, languages: Sequence[str]
) -> Iterator[tuple[int, Translation]]:
    """Rows are known by their text and picture, so they may have been sorted or filtered."""
    kind, own = kind_of(path), kind_of(Path(job.input))
    sheet = job.layout.sheet if kind == own else None
    table = open_table(path, replace(job.layout, encoding=None, sheet=sheet))
    wanted = column_names(table.fields, languages)[:: len(_PARTS)]
    if not {*wanted} <= {*table.header}:
        return
    sources = [column for column in table.text_columns for _ in languages]
    for _, picture, cells in table.texts([*sources, *map(table.header.index, wanted)]):
        for i, language in enumerate([*languages] * len(table.fields)):
            source, text = cells[i], from_text(cells[len(sources) + i])
            for key in dict.fromkeys([source, from_text(source)]):
                for id, *ours in db.execute(_ITEM, [key, picture, language]).fetchall():
                    if text.split() not in ([], *(known.split() for known in ours)):
                        yield id, Translation(key, text)


def _sha256(path: Path) -> str:
    with reading(path), path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
