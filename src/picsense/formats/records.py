"""JSON Lines, JSON lists and COCO caption files: tables with an object for each row.

All three are read a record at a time, and a copy keeps every character that the input has.
"""

import json
import re
from abc import abstractmethod
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple, TextIO

from picsense.errors import InputError
from picsense.formats.captions import Layout
from picsense.formats.files import open_text
from picsense.formats.tables import Row, Rows, Table, as_string, distinct_names

_CHUNK = 1 << 16
_SPACE = re.compile(r"[ \t\r\n]*")
_DECODER = json.JSONDecoder()
_ENCODER = json.JSONEncoder(ensure_ascii=False, default=as_string)


class _Piece(NamedTuple):
    raw: str
    number: int = 0
    """From 1 for a record; 0 for what stands between records."""
    value: Any = None
    member: str = ""
    """The name of the list that holds it, if that is in an object."""


class _Records(Table):
    def __init__(self, path: Path, layout: Layout) -> None:
        super().__init__(path, layout)
        keys: dict[str, None] = {}
        for piece in filter(self._is_row, self._pieces()):
            if not isinstance(piece.value, dict):
                raise InputError(
                    f'{path}, row {piece.number}: expected an object such as {{"text": "…"}}'
                )
            keys |= dict.fromkeys(piece.value)
        if not keys:
            raise InputError(f"{path} holds no records")
        self.header = list(keys)

    @abstractmethod
    def _pieces(self) -> Iterator[_Piece]:
        """The whole file."""

    def _is_row(self, piece: _Piece) -> bool:
        return piece.number > 0 and piece.member in ("", "annotations")

    def rows(self) -> Iterator[Row]:
        for piece in filter(self._is_row, self._pieces()):
            yield piece.number, [piece.value.get(key) for key in self.header]

    def extend(self, path: Path, names: Sequence[str], added: Iterator[Row]) -> None:
        with path.open("w", encoding="utf-8", newline="") as file:
            for piece in self._pieces():
                if not self._is_row(piece):
                    file.write(piece.raw)
                    continue
                ours = _ENCODER.encode(dict(zip(names, next(added)[1], strict=True)))[1:-1]
                own = piece.raw[: piece.raw.rindex("}")].rstrip()
                file.write(f"{own}{', ' * bool(piece.value)}{ours}{piece.raw[len(own) :]}")


class JsonLines(_Records):
    def _pieces(self) -> Iterator[_Piece]:
        with open_text(self.path, self.layout.encoding) as file:
            for number, line in enumerate(file, 1):
                try:
                    yield _Piece(line, number, json.loads(line)) if line.strip() else _Piece(line)
                except (ValueError, RecursionError) as error:
                    raise InputError(
                        f"{self.path}, line {number}: not JSON ({getattr(error, 'msg', error)}). "
                        "Write one whole object on each line"
                    ) from error


class Json(_Records):
    """A list of objects, or COCO's object, whose `annotations` point to its `images`."""

    def __init__(self, path: Path, layout: Layout) -> None:
        super().__init__(path, layout)
        self._name = layout.image_column or "file_name"
        self._is_coco = "image_id" in self.header and self._name not in self.header
        self._is_coco = self._is_coco and any(p.member == "images" for p in self._pieces())
        if self._is_coco:
            self.header.append(self._name)

    def rows(self) -> Iterator[Row]:
        if not self._is_coco:
            yield from super().rows()
            return
        names = {
            str(piece.value.get("id")): piece.value.get(self._name)
            for piece in self._pieces()
            if piece.member == "images" and isinstance(piece.value, dict)
        }
        if self.layout.needs_pictures and not any(names.values()):
            raise InputError(
                f"the images in {self.path} have no {self._name!r}. "
                "Name the key of their paths or URLs with --image-column"
            )
        column = self.header.index("image_id")
        for number, row in super().rows():
            yield number, [*row[:-1], names.get(str(row[column]), f"image_id {row[column]}")]

    def _pieces(self) -> Iterator[_Piece]:
        with open_text(self.path, self.layout.encoding) as file:
            yield from _Scanner(self.path, file).document()


class _Scanner:
    """Walks the outer two levels of a JSON file, and leaves the values in them to `json`."""

    def __init__(self, path: Path, file: TextIO) -> None:
        self._path, self._file = path, file
        self._buffer, self._at, self._line = "", 0, 1

    def document(self) -> Iterator[_Piece]:
        if self._peek() == "[":
            yield from self._list("")
        else:
            yield self._mark("{")
            while self._peek() != "}":
                yield _Piece((key := self._value()).raw)
                yield self._mark(":")
                if self._peek() == "[":
                    yield from self._list(str(key.value) or "-")
                else:
                    yield _Piece(self._value().raw)
                if self._peek() != "}":
                    yield self._mark(",")
            yield self._mark("}")
        if self._peek():
            raise self._fault("more follows its end; name a file of JSON Lines *.jsonl", self._at)
        yield _Piece(self._buffer[self._at :])

    def _list(self, member: str) -> Iterator[_Piece]:
        yield self._mark("[")
        number = 0
        while self._peek() != "]":
            if number:
                yield self._mark(",")
            number += 1
            raw, _, value, _ = self._value()
            yield _Piece(raw, number, value, member)
        yield self._mark("]")

    def _peek(self) -> str:
        """The next character that is not a space; nothing at the end of the file."""
        while (start := self._next()) == len(self._buffer) and self._read_more():
            pass
        return self._buffer[start : start + 1]

    def _mark(self, mark: str) -> _Piece:
        if self._peek() != mark:
            raise self._fault(f"expected {mark!r}", self._next())
        return _Piece(self._take(self._next() + 1))

    def _value(self) -> _Piece:
        while True:
            try:
                value, end = _DECODER.raw_decode(self._buffer, self._next())
                # A number that the buffer cuts short is still a number.
                if end + 2 < len(self._buffer) or not self._read_more():
                    return _Piece(self._take(end), value=value)
            except (ValueError, RecursionError) as error:
                if not self._read_more():
                    position = getattr(error, "pos", self._at)
                    raise self._fault(getattr(error, "msg", str(error)), position) from error

    def _next(self) -> int:
        space = _SPACE.match(self._buffer, self._at)
        assert space is not None
        return space.end()

    def _take(self, end: int) -> str:
        raw, self._at = self._buffer[self._at : end], end
        return raw

    def _read_more(self) -> bool:
        if more := self._file.read(max(_CHUNK, len(self._buffer) - self._at)):
            self._line += self._buffer.count("\n", 0, self._at)
            self._buffer, self._at = self._buffer[self._at :] + more, 0
        return bool(more)

    def _fault(self, cause: str, position: int) -> InputError:
        line = self._line + self._buffer.count("\n", 0, position)
        return InputError(f"{self._path}, line {line}: not a JSON list or COCO file ({cause})")


def write_json(path: Path, header: Sequence[str], rows: Rows, lines: bool = False) -> None:
    names = distinct_names(header)
    with path.open("w", encoding="utf-8", errors="backslashreplace", newline="") as file:
        file.write("" if lines else "[")
        for number, row in enumerate(rows()):
            cells = (cell if cell == cell else None for cell in row)  # JSON has no NaN.
            record = _ENCODER.encode(dict(zip(names, cells, strict=True)))
            file.write(f"{record}\n" if lines else f"{',' * bool(number)}\n{record}")
        file.write("" if lines else "\n]\n")
