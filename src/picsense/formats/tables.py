"""Tables of captions, whatever kind of file holds them."""

import json
import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from pathlib import Path

from picsense.errors import InputError
from picsense.formats import columns
from picsense.formats.captions import Caption, Layout

Row = tuple[int, Sequence[object]]
"""A row's number and its cells."""

Rows = Callable[[], Iterator[Sequence[object]]]
"""Goes through the rows of a new table, as often as it is called."""

_SURROGATE = re.compile("[\ud800-\udfff]")


class Table(ABC):
    header: list[str]

    def __init__(self, path: Path, layout: Layout) -> None:
        self.path = path
        self.layout = layout

    @abstractmethod
    def rows(self) -> Iterator[Row]:
        """The rows below the header, each as wide as the header."""

    @abstractmethod
    def extend(self, path: Path, names: Sequence[str], added: Iterator[Row]) -> None:
        """Copy the file to `path` with more columns. `added` has their cells for each of `rows`."""

    @cached_property
    def text_columns(self) -> list[int]:
        return columns.text_columns(self.path, self.header, self.layout)

    @cached_property
    def image_column(self) -> int | None:
        return columns.image_column(self.path, self.header, self.layout, self.text_columns)

    @property
    def fields(self) -> list[str]:
        return [self.header[column].strip() for column in self.text_columns]

    def captions(self) -> Iterator[Caption]:
        fields = self.fields
        for number, picture, texts in self.texts(self.text_columns):
            for field, text in zip(fields, texts, strict=True):
                yield Caption(number, field, text, picture)

    def texts(self, columns: Sequence[int]) -> Iterator[tuple[int, str, list[str]]]:
        """Each row's number, its picture, and its text in each of `columns`."""
        image = self.image_column
        for number, cells in self._select([*columns] if image is None else [*columns, image]):
            picture = ""
            if image is not None and (self.layout.needs_pictures or isinstance(cells[-1], str)):
                picture = self._text(number, image, cells[-1]).strip()
            yield number, picture, [self._text(number, c, cells[i]) for i, c in enumerate(columns)]

    def _select(self, columns: Sequence[int]) -> Iterator[Row]:
        for number, row in self.rows():
            yield number, [row[column] for column in columns]

    def _text(self, number: int, column: int, cell: object) -> str:
        if isinstance(cell, list | dict | bytes):
            fault = "holds a list, an object or bytes. Give one text or one path a row"
        elif _SURROGATE.search(text := as_string(cell)):
            fault = "holds half of a surrogate pair. Mend or delete that character"
        else:
            return text
        raise InputError(f"{self.path}, row {number}: {self.header[column]!r} {fault}")


def as_string(cell: object) -> str:
    """A cell for a format that has only text."""
    if isinstance(cell, str):
        return cell
    if cell is None or cell != cell:  # NaN is how pandas writes an empty cell.
        return ""
    if isinstance(cell, list | dict):
        return json.dumps(cell, ensure_ascii=False, default=as_string)
    if isinstance(cell, bytes):
        from base64 import b64encode

        return b64encode(cell).decode()
    return str(cell)


def distinct_names(header: Sequence[str]) -> list[str]:
    """The header for a format in which no two columns may share a name."""
    names: list[str] = []
    for number, name in enumerate(header, 1):
        if not name or name in names:
            name = f"{name or 'column'}_{number}"
            while name in header or name in names:
                name += "_"
        names.append(name)
    return names
