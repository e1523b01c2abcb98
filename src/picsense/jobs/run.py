"""Translating a file: enter its captions, translate those that are due, write the output."""

import logging
import os
import shutil
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from picsense.errors import InputError, require
from picsense.formats.captions import Layout
from picsense.formats.columns import listed
from picsense.formats.documents import open_document
from picsense.formats.files import replacing, stamp
from picsense.formats.tables import Table
from picsense.jobs.export import check_output, export, take_edits
from picsense.jobs.ledger import BATCH, Ledger
from picsense.jobs.settings import Settings
from picsense.jobs.store import Job, Store, folder_of, locked, unpack
from picsense.jobs.worker import Worker
from picsense.text.languages import language_code
from picsense.translation import Translation

log = logging.getLogger(__name__)

DOUBTFUL = 0.8
"""A translation with less confidence is counted as worth a look."""

_Path = str | os.PathLike[str]

_STANDING = "FROM places JOIN items USING (caption) WHERE live"
_RESULTS = """
SELECT ifnull(decision, report) FROM places LEFT JOIN items
ON items.caption = places.caption AND language = ? ORDER BY position
"""


@dataclass(frozen=True)
class Summary:
    files: list[Path]
    rows: int
    translated: int
    """Translations that this run made. A repeated caption counts once in each language."""
    kept: int
    """Translations from earlier runs, the reviewed ones among them."""
    reviewed: int
    changed: int
    """Rows in which a sense or a gender was changed."""
    doubtful: int
    """Rows with a confidence under `DOUBTFUL`."""
    problems: int
    """Rows with a problem."""
    first_problems: list[tuple[int, str]]
    """A few of those, each with its row."""


def translate_file(
    input: _Path,
    output: _Path,
    to: str | Sequence[str],
    source: str = "en",
    *,
    model: _Path | None = None,
    glossary: _Path | None = None,
    picture_gender: bool = True,
    device: str = "auto",
    images: bool = True,
    text_columns: str | Sequence[str] = (),
    image_column: str | None = None,
    image_list: _Path | None = None,
    image_folder: _Path | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
    redo: bool = False,
    ray: str | None = None,
    on_progress: Callable[[int, int], None] | None = None,
    on_result: Callable[[Translation], None] | None = None,
) -> Summary:
    """Translate a table, a COCO file, a page or a file of lines into one language or several.

    The options are those of `Translator` and of `picsense translate --input`. Work is saved as it
    goes in the folder `OUTPUT.picsense`, so a second call translates only what the first did not
    reach and what has changed since. `on_progress` is told how many translations are done, and of
    how many. `on_result` gets each translation in the file's order, once the output is written.
    """
    input, output = Path(input), Path(output)
    folder = Path(image_folder or input.parent).absolute()
    if not input.is_file():
        raise InputError(f"{input} {'is not a file' if input.exists() else 'does not exist'}")
    if not folder.is_dir():
        raise InputError(f"there is no folder {image_folder}")
    if ray:
        require("ray", "ray", "pyarrow")
    local_model = _absolute(model) if model and Path(model).is_dir() else None
    settings = Settings(
        _languages(to),
        language_code(source),
        local_model or (os.fspath(model) if model else None),
        _absolute(glossary),
        picture_gender,
        images,
        device,
    )
    columns = (text_columns,) if isinstance(text_columns, str) else tuple(text_columns)
    layout = Layout(columns, image_column, _absolute(image_list), sheet, encoding, images)
    job = Job(str(input.absolute()), settings, layout)
    version = stamp(input)
    document = open_document(input, layout)
    check_output(output, job, document)
    if isinstance(document, Table):
        _note_missing_column(document)

    with _opened(output) as store, ExitStack() as stack:
        take_edits(store)
        ledger = Ledger(store, settings)
        with store.writing():  # A bad row, model or address leaves the last job as it was.
            ledger.enter(document.captions(), folder, redo)
            if ledger.due and ray:
                from picsense.jobs.cluster import connected

                run = stack.enter_context(connected(ray, settings)).run
            elif ledger.due:
                run = Worker(settings).run
            store.begin(job)
        _copy_input(store, job, version)
        if ledger.due > BATCH:
            _note_missing_files(ledger)
        if ledger.due:
            done, report = 0, on_progress or (lambda done, due: None)
            report(done, ledger.due)
            for batch in stack.enter_context(closing(run(ledger.batches()))):
                ledger.save(batch)
                done += len(batch)
                report(done, ledger.due)
        stack.close()
        with store.writing() as db:
            db.execute("UPDATE job SET finished = 1")
        files = export(store, output)
        if on_result:
            _replay(store, settings.languages, on_result)
        return _summary(store, files, ledger.due)


def _languages(to: str | Sequence[str]) -> tuple[str, ...]:
    names = (to if isinstance(to, str) else ",".join(to)).replace(",", " ").split()
    return tuple(dict.fromkeys(map(language_code, names or [""])))


def _absolute(path: _Path | None) -> str | None:
    return str(Path(path).absolute()) if path else None


def _note_missing_column(table: Table) -> None:
    others = [name for i, name in enumerate(table.header) if i not in table.text_columns]
    if table.image_column is None and table.layout.needs_pictures and listed(others):
        log.warning(
            "Note: no pictures are used. If one of the columns %s holds them, name it with "
            "--image-column.",
            listed(others),
        )


def _note_missing_files(ledger: Ledger) -> None:
    """A long job should not wait for its summary to say that it looks in the wrong folder."""
    missing, total, example = ledger.missing_pictures()
    if missing:
        log.warning(
            "Note: %d of %d pictures do not exist, such as %r. If they are elsewhere, stop and "
            "give --image-folder.",
            missing,
            total,
            example,
        )


@contextmanager
def _opened(output: Path) -> Iterator[Store]:
    """The output's store, locked. One that never came to hold a job is not left behind."""
    folder = folder_of(output)
    is_new = not os.path.lexists(folder)
    try:
        folder.mkdir(exist_ok=True)
    except OSError as error:
        raise InputError(f"cannot write {folder}: {error.strerror}") from error
    is_empty = False
    try:
        with locked(output), closing(Store(output, create=True)) as store:
            try:
                yield store
            finally:
                is_empty = is_new and store.job() is None
    finally:
        if is_empty:
            shutil.rmtree(folder, ignore_errors=True)


def _copy_input(store: Store, job: Job, version: str) -> None:
    for old in (*store.folder.glob("input-*"), *store.folder.glob(".input-*")):
        old.unlink()
    with replacing(store.copy_of_input(job)) as partial:
        shutil.copyfile(job.input, partial)
    if stamp(job.input) != version:
        raise InputError(f"{job.input} changed while it was read. Run the command again")


def _replay(store: Store, languages: Sequence[str], show: Callable[[Translation], None]) -> None:
    with store.reading() as db:
        for place in zip(*(db.execute(_RESULTS, [code]) for code in languages), strict=True):
            for (packed,) in place:
                show(unpack(packed) if packed else Translation("", ""))


def _summary(store: Store, files: list[Path], translated: int) -> Summary:
    with store.reading() as db:
        (rows,) = db.execute("SELECT count(DISTINCT row) FROM places").fetchone()
        items, reviewed = db.execute(
            "SELECT count(*), count(nullif(state, 'open')) FROM items WHERE live"
        ).fetchone()
        changed, doubtful, problems = db.execute(
            f"""SELECT count(DISTINCT CASE WHEN changed THEN row END),
            count(DISTINCT CASE WHEN state = 'open' AND confidence < {DOUBTFUL} THEN row END),
            count(DISTINCT CASE WHEN problem != '' THEN row END) {_STANDING}"""
        ).fetchone()
        first = db.execute(
            f"SELECT DISTINCT row, problem {_STANDING} AND problem != '' ORDER BY position LIMIT 3"
        ).fetchall()
    kept = items - translated
    return Summary(files, rows, translated, kept, reviewed, changed, doubtful, problems, first)
