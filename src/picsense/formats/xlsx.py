"""Excel workbooks.

openpyxl reads the cells. To write a copy it would hold every cell in memory, and drop charts,
pictures and the values of formulas. So our cells are spliced into the sheet's XML as it streams
by, and every other part of the workbook is copied as it is.
"""

import re
import shutil
import warnings
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from datetime import date, time, timedelta
from functools import cached_property
from io import TextIOWrapper
from itertools import chain, islice
from pathlib import Path
from typing import Any
from xml.sax.saxutils import escape, quoteattr
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile
from zlib import error as ZlibError

import openpyxl
from openpyxl.cell import WriteOnlyCell
from openpyxl.packaging.relationship import get_dependents, get_rels_path
from openpyxl.utils import column_index_from_string, get_column_letter
from openpyxl.utils.escape import unescape

from picsense.errors import InputError
from picsense.formats.captions import Layout
from picsense.formats.columns import HEADER_WITHIN, header_rank, listed
from picsense.formats.tables import Row, Rows, Table, as_string

_MOST_ROWS, _MOST_COLUMNS, _LONGEST_CELL = 1_048_576, 16_384, 32_767
_DAMAGE = (OSError, BadZipFile, ZlibError, EOFError, LookupError, SyntaxError, ValueError)

# Some writers give every tag a prefix.
_ROW = re.compile(r"<((?:\w+:)?)row\b([^>]*?)(?:/>|>(.*?)</\1row>)", re.DOTALL)
_CELL = re.compile(r"<((?:\w+:)?)c\b([^>]*?)(?:/>|>(.*?)</\1c>)", re.DOTALL)
_PLACE = re.compile(r"""\br=["']([A-Z]*)(\d+)""")
_RANGE = re.compile(r"""(<(?:\w+:)?(?:table|autoFilter)\b[^>]*?\bref="[A-Z]+\d+:)([A-Z]+)""")
_UNWRITABLE = re.compile("[\0-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")


class Workbook(Table):
    """The sheet that `layout` names, or else the only one with captions."""

    def __init__(self, path: Path, layout: Layout) -> None:
        super().__init__(path, layout)
        with self._opened() as book:
            names = [sheet.title for sheet in book.worksheets]
            found = [
                (*best, sheet.title, sheet._worksheet_path)
                for sheet in book.worksheets
                if (sheet.title == layout.sheet if layout.sheet else sheet.sheet_state == "visible")
                and (best := self._header(sheet))
            ]
        found = [each for each in found if each[0]] or found
        if len(found) != 1:
            raise InputError(
                f"{path} has the sheets {listed(names)}. Name that of the captions with --sheet"
            )
        _, self._header_row, header, self._sheet, self._part = found[0]
        self.header = (header + [""] * self._width)[: self._width]

    def rows(self) -> Iterator[Row]:
        with self._opened() as book:
            rows = enumerate(_values(book[self._sheet]), 1)
            for number, row in islice(rows, self._header_row, None):
                if any(cell is not None for cell in row):
                    yield number, (row + [None] * self._width)[: self._width]

    def extend(self, path: Path, names: Sequence[str], added: Iterator[Row]) -> None:
        with ZipFile(self.path) as old, ZipFile(path, "w", ZIP_DEFLATED, compresslevel=3) as new:
            links = get_rels_path(self._part)
            linked = get_dependents(old, links) if links in old.namelist() else []
            tables = {link.target for link in linked if link.Type.endswith("/table")}
            for part in old.infolist():
                is_huge = part.file_size > 1 << 27
                with (
                    old.open(part) as source,
                    new.open(part.filename, "w", force_zip64=is_huge) as to,
                ):
                    if part.filename == self._part:
                        rows = chain([(self._header_row, names)], added)
                        to.writelines(map(str.encode, self._spliced(old, len(names), rows)))
                    elif part.filename in tables:
                        to.write(self._widened_table(source.read().decode(), names).encode())
                    else:
                        shutil.copyfileobj(source, to)

    def _header(self, sheet: Any) -> tuple[int, int, list[str]] | None:
        """How many of the columns sought it names, its row and its cells."""
        rows = ([as_string(cell) for cell in row] for row in islice(_values(sheet), HEADER_WITHIN))
        ranked = [(header_rank(n, row, self.layout), n, row) for n, row in enumerate(rows, 1)]
        rank, number, row = max(ranked, default=((0,), 0, []))
        return (rank[0], number, row) if any(row) else None

    @cached_property
    def _width(self) -> int:
        """The last column with a value or a formula. A sheet's own `dimension` is often wrong."""
        with self._explained(), ZipFile(self.path) as book:
            return max(
                column
                for _, row in self._stretches(book)
                if row
                for column, cell in _cells(row)
                if cell[3]
            )

    def _stretches(self, book: ZipFile) -> Iterator[tuple[str, re.Match[str] | None]]:
        """Each row of the sheet's XML with what stands before it, and then the rest."""
        rest = ""
        with TextIOWrapper(book.open(self._part), "utf-8", newline="") as file:
            while chunk := file.read(1 << 16):
                rest, end = rest + chunk, 0
                for row in _ROW.finditer(rest):
                    yield rest[end : row.start()], row
                    end = row.end()
                rest = rest[end:]
        yield rest, None

    def _spliced(self, book: ZipFile, count: int, added: Iterator[Row]) -> Iterator[str]:
        number, (wanted, cells) = 0, next(added)
        last = get_column_letter(self._width + count)
        for before, row in self._stretches(book):
            if before:
                before = re.sub(r'(dimension ref="[A-Z]+\d+:)[A-Z]+', rf"\g<1>{last}", before)
                yield self._widened(before, count)
            if row is None:
                return
            number = int(place[2]) if (place := _PLACE.search(row[2])) else number + 1
            if number != wanted:
                yield row[0]
                continue
            own = list(_cells(row))
            left = [cell for column, cell in own if column <= self._width]
            right = [cell[0] for column, cell in own if column > self._width + count]
            look = re.search(r' s="\d+"', left[-1][2]) if number == self._header_row else None
            ours = (
                _cell(row[1], f"{get_column_letter(column)}{number}", look[0] if look else "", cell)
                for column, cell in enumerate(cells, self._width + 1)
            )
            attributes = re.sub(r' spans="[^"]*"', "", row[2])
            body = "".join([*(cell[0] for cell in left), *ours, *right])
            yield f"<{row[1]}row{attributes}>{body}</{row[1]}row>"
            wanted, cells = next(added, (0, ()))

    def _widened(self, xml: str, count: int) -> str:
        """Sorting by a filter moves only the cells in its range, so that has to include ours."""
        old, new = get_column_letter(self._width), get_column_letter(self._width + count)
        return _RANGE.sub(lambda match: match[1] + (new if match[2] == old else match[2]), xml)

    def _widened_table(self, xml: str, names: Sequence[str]) -> str:
        span = _RANGE.search(xml)
        is_ours = span and re.search(rf'"[A-Z]+{self._header_row}:$', span[1])
        if not is_ours or (wider := self._widened(xml, len(names))) == xml:
            return xml
        ids = [int(id) for id in re.findall(r'tableColumn\b[^>]*? id="(\d+)"', xml)]
        wider = re.sub(r'(?<=tableColumns count=")\d+', str(len(ids) + len(names)), wider)

        def with_ours(end: re.Match[str]) -> str:
            ours = enumerate(map(quoteattr, names), max(ids) + 1)
            return "".join(f'<{end[1]}tableColumn id="{i}" name={n}/>' for i, n in ours) + end[0]

        return re.sub(r"</((?:\w+:)?)tableColumns>", with_ours, wider)

    @contextmanager
    def _opened(self) -> Iterator[Any]:
        with self._explained(), self.path.open("rb") as file, warnings.catch_warnings():
            warnings.filterwarnings("ignore", module="openpyxl")  # Of what it could not write back.
            book = openpyxl.load_workbook(file, read_only=True, data_only=True, keep_links=False)
            with closing(book):
                yield book

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except _DAMAGE as error:
            raise InputError(
                f"cannot read {self.path} as a workbook ({error}). "
                "Save it as .xlsx, with no password"
            ) from error


def write_workbook(path: Path, header: Sequence[str], rows: Rows) -> None:
    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet()
    sheet.freeze_panes = "A2"

    def typed(value: object) -> object:
        is_exact = isinstance(value, float) or (isinstance(value, int) and abs(value) < 10**15)
        is_time = isinstance(value, date | time | timedelta) and not getattr(value, "tzinfo", None)
        if is_exact or is_time:
            return value
        if len(text := _writable(as_string(value))) > _LONGEST_CELL:
            raise InputError(f"a cell is over Excel's {_LONGEST_CELL:,} characters. Write a .csv")
        cell = WriteOnlyCell(sheet, text)
        cell.data_type = "s"  # Never a formula.
        return cell if text else None

    for number, row in enumerate(chain([header], rows()), 1):
        if number > _MOST_ROWS or len(row) > _MOST_COLUMNS:
            raise InputError("the table is too large for an Excel sheet. Write a .csv")
        sheet.append([typed(value) for value in row])
    book.save(path)


def _values(sheet: Any) -> Iterator[list[object]]:
    sheet.reset_dimensions()
    for row in sheet.iter_rows(values_only=True):
        yield [unescape(cell) if isinstance(cell, str) else cell for cell in row]


def _cells(row: re.Match[str]) -> Iterator[tuple[int, re.Match[str]]]:
    """Each cell with its column, from 1. A cell that names no place follows the one before."""
    column = 0
    for cell in _CELL.finditer(row[3] or ""):
        place = _PLACE.search(cell[2])
        column = column_index_from_string(place[1]) if place else column + 1
        yield column, cell


def _cell(prefix: str, place: str, look: str, value: object) -> str:
    if value == "":
        return ""
    if isinstance(value, float):
        return f'<{prefix}c r="{place}"><{prefix}v>{value}</{prefix}v></{prefix}c>'
    text = f'<{prefix}t xml:space="preserve">{escape(_writable(str(value)))}</{prefix}t>'
    return f'<{prefix}c r="{place}"{look} t="inlineStr"><{prefix}is>{text}</{prefix}is></{prefix}c>'


def _writable(text: str) -> str:
    """Excel's own escape for what XML cannot hold."""
    return _UNWRITABLE.sub(lambda match: f"_x{ord(match[0]):04X}_", text)
