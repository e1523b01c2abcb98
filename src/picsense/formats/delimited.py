"""CSV and TSV files, as spreadsheets and people save them."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from picsense.errors import InputError
from picsense.formats.captions import Layout
from picsense.formats.columns import HEADER_WITHIN, header_rank
from picsense.formats.files import open_text
from picsense.formats.tables import Row, Rows, Table, as_string

_LONGEST_CELL = 1 << 27  # Room for a picture as a data URL.
_NEGATIVE = re.compile(r"-\d+([.,]\d+)?([eE][-+]?\d+)?")


class _Record(NamedTuple):
    number: int
    cells: list[str]
    raw: str


class Delimited(Table):
    """The delimiter is the one under which the first rows hold the best header."""

    def __init__(self, path: Path, layout: Layout) -> None:
        super().__init__(path, layout)
        csv.field_size_limit(max(csv.field_size_limit(), _LONGEST_CELL))
        with open_text(path, layout.encoding) as file:
            self._encoding = file.encoding
            lines = list(islice(file, HEADER_WITHIN))
        if not "".join(lines).strip():
            raise InputError(f"{path} is empty")
        readings = [
            (header_rank(number, row, layout), delimiter, number, row)
            for delimiter in (",;\t|" if path.suffix.lower() == ".csv" else "\t,;|")
            for number, row in enumerate(
                csv.reader(lines, delimiter=delimiter, skipinitialspace=True), 1
            )
        ]
        rank, self._delimiter, self._header_row, self.header = max(readings, key=lambda r: r[0])
        self.is_labelled = rank[0] + (self._delimiter == "\t" and len(self.header) > 1) > 1
        """Whether the header leaves no doubt that this is a table, whatever the file's name."""
        self._newline = lines[0][len(lines[0].rstrip("\r\n")) :] or "\n"

    @cached_property
    def _quoted(self) -> bool:
        """Spreadsheets quote cells in TSV. Most programs never do, so there a quote is text."""
        if self._delimiter != "\t":
            return True
        try:
            cells = (cell for record in self._parse(True) for cell in record.cells)
            return not any("\t" in cell and "\n" in cell for cell in cells)
        except InputError:
            return False

    def rows(self) -> Iterator[Row]:
        for record in self._parse(self._quoted):
            if self._is_row(record):
                yield record.number, self._fitted(record)

    def extend(self, path: Path, names: Sequence[str], added: Iterator[Row]) -> None:
        """The input's own cells are copied as they are written, quotes and all."""
        encoding = self._encoding
        if not encoding.lower().startswith("u") or (self._delimiter, encoding) == (";", "utf_8"):
            encoding = "utf_8_sig"  # Holds any translation, and Excel knows it by its mark.
        with path.open("w", encoding=encoding, newline="") as file:
            for record in self._parse(self._quoted):
                if record.number == self._header_row:
                    more: Sequence[object] = names
                elif self._is_row(record):
                    more = next(added)[1]
                else:
                    file.write(record.raw)
                    continue
                own = record.raw.rstrip("\r\n")
                if len(record.cells) != len(self.header) or f'{self._delimiter} "' in own:
                    own = self._join(self._fitted(record))
                ours = self._join([self._cell(cell) for cell in more])
                file.write(f"{own}{self._delimiter}{ours}{self._newline}")

    def _parse(self, quoted: bool) -> Iterator[_Record]:
        lines: list[str] = []

        def noting(file: Iterator[str]) -> Iterator[str]:
            for line in file:
                lines.append(line)
                yield line

        with open_text(self.path, self._encoding) as file:
            reader = csv.reader(
                noting(file),
                delimiter=self._delimiter,
                quoting=csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE,
                skipinitialspace=True,
                strict=True,  # Or an unclosed quote would swallow every row after it.
            )
            try:
                for number, cells in enumerate(reader, 1):
                    yield _Record(number, cells, "".join(lines))
                    lines.clear()
            except csv.Error as error:
                raise InputError(
                    f"{self.path}, line {reader.line_num - len(lines) + 1}: a cell's quotes do not "
                    f"match ({error}). Put the whole cell in double quotes, and double those in it"
                ) from error

    def _is_row(self, record: _Record) -> bool:
        """A blank line is an empty caption where there is one column, and else just a gap."""
        is_gap = len(self.header) > 1 and not record.raw.strip(" \r\n\x1a")
        return record.number > self._header_row and not is_gap

    def _fitted(self, record: _Record) -> list[str]:
        cells, width = record.cells, len(self.header)
        if len(cells) == width:
            return cells
        if any(cell.strip() for cell in cells[width:]):
            if width == 1:  # With nothing to set apart, nobody quotes a comma.
                return [record.raw.rstrip("\r\n")]
            raise InputError(
                f"{self.path}, row {record.number}: {len(cells)} cells under {width} headers. "
                f"Put a cell that holds {self._delimiter!r} in double quotes"
            )
        return (cells + [""] * width)[:width]

    def _cell(self, cell: object) -> str:
        if isinstance(cell, float) and self._delimiter == ";":
            return str(cell).replace(".", ",")  # Why that spreadsheet uses semicolons.
        return as_text(as_string(cell))

    def _join(self, cells: Sequence[str]) -> str:
        if not self._quoted:
            return "\t".join(re.sub("[\t\r\n]+", " ", cell) for cell in cells)
        csv.writer(line := io.StringIO(), delimiter=self._delimiter).writerow(cells)
        return line.getvalue().removesuffix("\r\n") if any(cells) else self._delimiter.join(cells)


def write_delimited(
    path: Path, header: Sequence[str], rows: Rows, delimiter: str = ",", encoding: str = "utf-8"
) -> None:
    with path.open("w", encoding=encoding, errors="backslashreplace", newline="") as file:
        writer = csv.writer(file, delimiter=delimiter)
        writer.writerow(map(as_text, header))
        for row in rows():
            cells = map(as_string, row)
            writer.writerow(cell if _NEGATIVE.fullmatch(cell) else as_text(cell) for cell in cells)


def as_text(cell: str) -> str:
    """A cell that a spreadsheet shows as it is, instead of running it as a formula."""
    return f"'{cell}" if cell.lstrip().startswith(("=", "+", "-", "@")) else cell


def from_text(cell: str) -> str:
    """What `as_text` was given."""
    return cell[1:] if as_text(cell[1:]) == cell else cell
