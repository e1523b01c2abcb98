"""Files with one segment a line, plain or gzipped."""

import gzip
import zlib
from collections.abc import Mapping
from pathlib import Path

from picsense.errors import InputError
from picsense.formats.files import read_text


def read_lines(path: Path) -> list[str]:
    """The lines of a file. U+2028, U+0085 and a form feed are no line breaks."""
    if path.suffix == ".gz":
        try:
            text = gzip.decompress(path.read_bytes()).decode("utf_8_sig")
        except (OSError, EOFError, UnicodeError, zlib.error) as error:
            raise InputError(f"cannot read {path}: {error}") from error
    else:
        text, _ = read_text(path)
    lines = text.replace("\r\n", "\n").split("\n" if "\n" in text else "\r")
    return lines if lines[-1] else lines[:-1]


def read_parallel(*paths: Path) -> list[list[str]]:
    """The lines of each of several files whose lines belong together."""
    files = [read_lines(path) for path in paths]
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
