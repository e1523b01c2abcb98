"""Reviewing a finished job, least certain first.

>>> with Review("catalogue.de.csv") as review:
...     first, second = review.items(limit=2)
...     review.accept(first.id)
...     review.switch(second.id, {"bat": "flying mammal"})
...     review.export()

Each decision is on the disk when its method returns, and later runs of the job keep it for as long
as the row has the same text and names the same picture. Any thread may call any method.
"""

import json
import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from threading import Lock
from typing import TYPE_CHECKING, Any, Literal, Self, get_args

from picsense.errors import InputError, PictureError
from picsense.jobs.export import export, take_edits
from picsense.jobs.fetching import fetch, is_url
from picsense.jobs.store import Store, decide, locked, unpack
from picsense.translation import Translation

if TYPE_CHECKING:
    from picsense.translator import Translator

State = Literal["open", "accepted", "switched", "edited"]

# While the job runs again, an item may have no translation yet.
_LISTED = "live AND confidence IS NOT NULL AND language = ifnull(?, language)"
_ITEMS = """
SELECT items.id, row, field, places, language, picture, state, choices, report, decision
FROM items JOIN captions ON captions.id = caption
"""


@dataclass(frozen=True)
class Item:
    """One caption in one language. Rows with the same text and picture share one item."""

    id: int
    """Stays the same from run to run."""
    row: int
    """The first row that holds it, as a spreadsheet or an editor counts."""
    field: str
    """The name of its column."""
    places: int
    """How many cells hold it."""
    language: str
    picture: str
    """As the file names it; empty for none."""
    state: State
    choices: Mapping[str, str]
    """The senses and genders that the reviewer chose, by lower-cased word."""
    proposal: Translation
    """What the job made. Its confidence gives the item's place in the order."""
    result: Translation
    """What stands now: `source`, `text`, `confidence`, `words` with their senses, `problems`.
    Once decided, it has confidence 1 and no problems; once edited, no words."""


class Review:
    """The job that wrote `output`. Raises `InputError` if there is none, or it is unfinished."""

    def __init__(self, output: str | os.PathLike[str]) -> None:
        self.output = Path(output).absolute()
        self._store = Store(self.output)
        self._translators: dict[str, Translator] = {}
        self._loading = Lock()
        if (job := self._store.job()) is None or not self._store.is_finished():
            self._store.close()
            raise self._unfinished()
        self.settings = job.settings
        """The job's `languages`, `source`, `model`, `glossary` and so on."""
        take_edits(self._store)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        self._store.close()

    def counts(self, language: str | None = None) -> dict[State, int]:
        """How many items are in each state."""
        query = f"SELECT state, count(*) FROM items WHERE {_LISTED} GROUP BY state"
        with self._store.reading() as db:
            found = dict(db.execute(query, [language]))
        return {state: found.get(state, 0) for state in get_args(State)}

    def items(
        self,
        offset: int = 0,
        limit: int = 50,
        *,
        language: str | None = None,
        only_open: bool = False,
    ) -> list[Item]:
        """A page of items, least certain first. A decision does not move an item."""
        page = f"""
            SELECT id FROM items WHERE {_LISTED} AND (state = 'open' OR NOT ?)
            ORDER BY confidence, id LIMIT ? OFFSET ?
        """
        where = f"items.id IN ({page}) ORDER BY confidence, items.id"
        return self._select(where, [language, only_open, limit, offset])

    def item(self, id: int) -> Item:
        if found := self._select("items.id = ?", [id]):
            return found[0]
        raise InputError(f"{self.output} has no item {id}")

    def decided(self) -> Iterator[Item]:
        """Every item that is not open, as for making a glossary of the corrections."""
        where = "items.id > ? AND live AND state != 'open' ORDER BY items.id LIMIT 500"
        last = 0
        while page := self._select(where, [last]):
            yield from page
            last = page[-1].id

    def picture(self, id: int) -> Path | bytes | None:
        """The item's picture file, or what its URL holds; None if it has no picture.

        A row can name any file at all, so decode it before you show it to anyone. Raises
        `PictureError` if a URL cannot be fetched.
        """
        query = (
            "SELECT location FROM captions JOIN items ON captions.id = caption WHERE items.id = ?"
        )
        with self._store.reading() as db:
            found = db.execute(query, [id]).fetchone()
        if found is None:
            raise InputError(f"{self.output} has no item {id}")
        if not (location := found[0]):
            return None
        return fetch(location) if is_url(location) else Path(location)

    def translator(self, language: str) -> Translator:
        """A translator with the job's own settings, loaded on first use."""
        with self._loading:
            if language not in self._translators:
                self._translators[language] = self.settings.translator(language)
            return self._translators[language]

    def accept(self, id: int) -> Item:
        """Confirm the translation as it stands."""
        item = self.item(id)
        return self._decide(id, "accepted", item.result) if item.state == "open" else item

    def edit(self, id: int, text: str) -> Item:
        """Replace the translation with the reviewer's own words."""
        item = self.item(id)
        if text == item.result.text:
            return self.accept(id)
        if any("\ud800" <= character <= "\udfff" for character in text):
            raise InputError("the translation is not valid Unicode. Give it as UTF-8")
        return self._decide(id, "edited", Translation(item.result.source, text), item.choices)

    def switch(self, id: int, choices: Mapping[str, str]) -> Item:
        """Translate again with these senses or genders by word, on top of those chosen before.

        Raises `InputError`, and records nothing, if the translator cannot carry that out.
        """
        from picsense.vision.pictures import load_picture

        item = self.item(id)
        choices = {**item.choices, **{word.lower(): name for word, name in choices.items()}}
        translator = self.translator(item.language)
        try:
            source = self.picture(id) if self.settings.images and translator.uses_pictures else None
            picture = None if source is None else load_picture(source)
        except PictureError:
            picture = None  # As in the job itself.
        result = translator.translate(item.result.source, picture, choices)
        if result.problems:
            raise InputError(f"{result.problems[0]}. Edit the translation instead")
        return self._decide(id, "switched", result, choices)

    def reopen(self, id: int) -> Item:
        """Take a decision back."""
        return self._decide(id, "open", self.item(id).proposal)

    def export(self, path: str | os.PathLike[str] | None = None) -> list[Path]:
        """Write the job's output again with the decisions, or a copy of it to `path`.

        Returns the files written: one, or with `{lang}` in the name one for each language. In
        them a decided row has confidence 1 and no problem.
        """
        with locked(self.output):
            if not self._store.is_finished():
                raise self._unfinished()
            return export(self._store, Path(path).absolute() if path else self.output)

    def _decide(
        self, id: int, state: State, result: Translation, choices: Mapping[str, str] | None = None
    ) -> Item:
        with self._store.writing() as db:
            decide(db, id, state, result, choices or {})
        return self.item(id)

    def _select(self, where: str, values: Sequence[object]) -> list[Item]:
        with self._store.reading() as db:
            rows = db.execute(f"{_ITEMS} WHERE report IS NOT NULL AND {where}", values).fetchall()
        return [_item(row) for row in rows]

    def _unfinished(self) -> InputError:
        return InputError(
            f"the job for {self.output} is not finished. Let it end, or run its command again"
        )


def _item(row: Sequence[Any]) -> Item:
    id, number, field, places, language, picture, state, choices, report, decision = row
    proposal = unpack(report)
    result = unpack(decision) if decision else proposal
    choices = json.loads(choices or "{}")
    return Item(id, number, field, places, language, picture, state, choices, proposal, result)
