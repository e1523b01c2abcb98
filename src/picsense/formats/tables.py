"""CSV files of captions, as spreadsheets and people save them."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from picsense.errors import InputError
from picsense.formats.files import read_text

TEXT_HEADERS = ("text", "caption", "alt", "alt text", "description", "sentence", "source")
IMAGE_HEADERS = (
    "image", "picture", "photo", "img", "image path", "image file", "image url", "file name",
    "filename",
)  # fmt: skip

_DELIMITERS = ",;\t|"
_HEADER_WITHIN = 20  # rows


@dataclass(frozen=True)
class Table:
    path: Path
    content: str
    encoding: str
    delimiter: str
    header: list[str]
    header_row: int
    """How many rows, such as a title, stand above the header."""

    def rows(self) -> Iterator[list[str]]:
        """The rows below the header, each as wide as the header."""
        width = len(self.header)
        rows = enumerate(_parse(self.path, self.content, self.delimiter), 1)
        for number, row in islice(rows, self.header_row + 1, None):
            if any(cell.strip() for cell in row[width:]):
                raise InputError(
                    f"{self.path}, row {number}: {len(row)} cells under {width} headers. "
                    f"Put a cell that holds {self.delimiter!r} in double quotes"
                )
            yield (row + [""] * width)[:width]

    def column(self, names: Sequence[str], option: str) -> int | None:
        """The column with the first of `names`, or else the only one with any of the rest."""
        found = _columns(self.header, names)
        if len(found) > 1:
            raise self.unclear(option)
        return found[0] if found else None

    def unclear(self, option: str) -> InputError:
        columns = ", ".join(repr(name) for name in self.header)
        return InputError(f"{self.path} has the columns {columns}. Name one with {option}")

    def write(self, path: Path, header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
        """Write a table that opens in the spreadsheet that saved this one."""
        encoding = self.encoding
        if not encoding.lower().startswith("utf") or (
            self.delimiter == ";" and self.content.isascii()
        ):
            encoding = "utf_8_sig"  # Holds any translation, and Excel knows it by its mark.
        newline = "\r\n" if "\r\n" in self.content else "\n"
        with path.open("w", encoding=encoding, newline="") as file:
            writer = csv.writer(file, delimiter=self.delimiter, lineterminator=newline)
            writer.writerows(
                islice(_parse(self.path, self.content, self.delimiter), self.header_row)
            )
            writer.writerow(header)
            writer.writerows(rows)


def read_table(path: Path, text_headers: Sequence[str], encoding: str | None = None) -> Table:
    """Read a table, finding its header and its delimiter by the caption column's name."""
    content, encoding = read_text(path, encoding)
    if not content.strip():
        raise InputError(f"{path} is empty")
    csv.field_size_limit(max(csv.field_size_limit(), len(content)))
    readings = []
    for delimiter in _DELIMITERS:
        rows = csv.reader(io.StringIO(content, newline=""), delimiter=delimiter)
        for number, row in enumerate(islice(rows, _HEADER_WITHIN)):
            if filled := sum(bool(cell.strip()) for cell in row):
                # The best header names the caption column, then is widest, then comes first.
                names_text = bool(_columns(row, text_headers))
                rank = (names_text, filled if names_text else min(filled, 2), -number)
                readings.append((rank, Table(path, content, encoding, delimiter, row, number)))
    return max(readings, key=lambda reading: reading[0])[1]


def as_text(cell: str) -> str:
    """A cell that a spreadsheet shows as it is, instead of running it as a formula."""
    return f"'{cell}" if cell.lstrip().startswith(("=", "+", "-", "@")) else cell


def _parse(path: Path, content: str, delimiter: str) -> Iterator[list[str]]:
    # Without strictness an unclosed quote would swallow every row after it.
    reader = csv.reader(io.StringIO(content, newline=""), delimiter=delimiter, strict=True)
    line = 1
    try:
        for row in reader:
            yield row
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(
            f"{path}, line {line}: a cell's quotes do not match ({error}). "
            "Put the whole cell in double quotes, and double those within it"
        ) from error


def _columns(header: Sequence[str], names: Sequence[str]) -> list[int]:
    cells, wanted = [_plain(cell) for cell in header], [_plain(name) for name in names]
    exact = [i for i, cell in enumerate(cells) if cell == wanted[0]]
    return exact or [i for i, cell in enumerate(cells) if cell in wanted]


def _plain(name: str) -> str:
    return re.sub(r"[\s_-]+", " ", name).strip().casefold()
