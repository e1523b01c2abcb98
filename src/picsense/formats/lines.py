"""Files with one segment a line, plain or gzipped. The path `-` is standard input."""

import gzip
import io
import sys
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import TextIO

from picsense.errors import InputError
from picsense.formats.files import open_text, reading

_BLOCK = 1 << 18  # characters
_GZIP = b"\x1f\x8b"


def read_lines(path: Path) -> list[str]:
    """The lines of a file. U+2028, U+0085 and a form feed are no line breaks."""
    return [line for block in read_blocks(path) for line in block]


def read_blocks(path: Path) -> Iterator[list[str]]:
    """As `read_lines`, a few thousand lines at a time."""
    with _open(path) as file:
        text = file.read(_BLOCK)
        end = "\r" if "\r" in text and "\n" not in text else "\n"
        while more := file.read(_BLOCK):
            *lines, rest = _split(text, end)
            if lines:
                yield lines
            text = rest + more
    if text:
        lines = _split(text, end)
        yield lines if lines[-1] else lines[:-1]


def read_parallel(*paths: Path) -> list[list[str]]:
    """The lines of each of several files whose lines belong together."""
    files = [read_lines(path) for path in paths]
    filled = [len(lines) - _blanks_at_end(lines) for lines in files]
    if len(set(filled)) == 1 and len(set(map(len, files))) > 1:
        # The last words of every file stand on the same line, so nothing has shifted.
        shortest = min(map(len, files))
        files = [lines[:shortest] for lines in files]
    check_counts({str(path): len(lines) for path, lines in zip(paths, files, strict=True)})
    return files


def check_counts(counts: Mapping[str, int]) -> None:
    """Refuse inputs, given by name, that differ in their number of segments."""
    first = next(iter(counts), "")
    for name, count in counts.items():
        if count != counts[first]:
            raise InputError(
                f"{first} has {counts[first]} segments, but {name} has {count}. "
                "Look for a missing or an extra line: it shifts every pair after it"
            )


def _blanks_at_end(lines: list[str]) -> int:
    return next((i for i, line in enumerate(reversed(lines)) if line.strip()), len(lines))


def _split(text: str, end: str) -> list[str]:
    return (text.replace("\r\n", "\n") if "\r" in text else text).split(end)


@contextmanager
def _open(path: Path) -> Iterator[TextIO]:
    """People save files in several encodings. Programs, which pipe and compress, write UTF-8."""
    is_stdin = str(path) == "-"
    with (
        reading(path, "utf-8"),
        open(sys.stdin.fileno(), "rb", closefd=False) if is_stdin else path.open("rb") as raw,
    ):
        is_packed = raw.peek(2).startswith(_GZIP)
        if path.is_file() and not (is_packed or is_stdin):
            with open_text(path) as file:
                yield file
            return
        try:
            with gzip.open(raw) if is_packed else nullcontext(raw) as data:
                yield io.TextIOWrapper(data, "utf_8_sig", newline="")
        except (EOFError, zlib.error) as error:
            raise InputError(f"{path} is damaged or cut short. Make or copy it again") from error
