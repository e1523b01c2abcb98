"""Captions one to a line, with their pictures' names in a second file, as Multi30K has them."""

import gzip
import io
from collections.abc import Iterable, Iterator
from pathlib import Path

from picsense.errors import InputError
from picsense.formats.captions import Caption, Layout
from picsense.formats.lines import read_parallel


class Parallel:
    def __init__(self, path: Path, layout: Layout) -> None:
        if layout.encoding:
            raise InputError(f"--encoding is for tables and pages. Save {path} as UTF-8")
        self._paths = [path, Path(layout.image_list)] if layout.image_list else [path]

    def captions(self) -> Iterator[Caption]:
        texts, *lists = read_parallel(*self._paths)
        for number, text in enumerate(texts):
            yield Caption(number + 1, "text", text, picture_name(lists[0][number]) if lists else "")


def picture_name(line: str) -> str:
    """Multi30K's list for MSCOCO has the caption's number after a #."""
    name, _, suffix = line.strip().rpartition("#")
    return name if name and suffix.isdigit() else line.strip()


def write_lines(path: Path, lines: Iterable[str], compress: bool = False) -> None:
    """Compressed, the same lines give the same bytes: the header has no name and no time."""
    with (
        path.open("wb") as raw,
        gzip.GzipFile("", "wb", fileobj=raw, mtime=0) if compress else raw as data,
        io.TextIOWrapper(data, "utf-8", newline="") as file,
    ):
        file.writelines(line.replace("\r", " ").replace("\n", " ") + "\n" for line in lines)
