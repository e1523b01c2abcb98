"""Word vectors as text, as fastText and MUSE write them: a word and its values on each line."""

import re
import unicodedata
from collections.abc import Container, Iterator, Sequence
from itertools import batched, chain
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from picsense.errors import InputError
from picsense.formats.lines import read_blocks

FREQUENT = 50_000

_BATCH = 1024  # lines
_HEADER = re.compile(r"\s*\d+[ \t]+(\d+)\s*")
_WORD = re.compile(r"[^ \t]*")  # fastText's words may hold any other kind of space.

_Line = tuple[int, str]


def read_word_vectors(
    path: Path, wanted: Container[str] = (), frequent: int = FREQUENT
) -> tuple[list[str], NDArray[np.float32]]:
    """The `frequent` first words of the file and the `wanted` ones, lower-cased, with their rows.

    A file is in order of frequency, so of two spellings the first is kept. The values of the other
    lines are never parsed. The header is optional, and its count of words is not held against a
    file that `head` has shortened.
    """
    numbered = enumerate(chain.from_iterable(read_blocks(path)), 1)
    lines: Iterator[_Line] = (line for line in numbered if line[1] and not line[1].isspace())
    first = next(lines, (1, ""))
    if header := _HEADER.fullmatch(first[1]):
        width = int(header[1])
    else:
        width, lines = len(_split(first[1])[1].split()), chain([first], lines)
    words: dict[str, None] = {}

    def kept() -> Iterator[_Line]:
        last = None
        for last in lines:
            word = unicodedata.normalize("NFC", _split(last[1])[0]).lower()
            if word not in words and (len(words) < frequent or word in wanted):
                words[word] = None
                yield last
        if last:
            _rows([last], width, path)  # A download that broke off ends within a line.

    parts = [_rows(batch, width, path) for batch in batched(kept(), _BATCH)] if width else []
    if not parts:
        raise InputError(f"{path} holds no word vectors. Give a .vec file of fastText or MUSE")
    return list(words), np.concatenate(parts)


def _split(line: str) -> tuple[str, str]:
    word = _WORD.match(line)
    assert word
    return word[0], line[word.end() :]


def _rows(lines: Sequence[_Line], width: int, path: Path) -> NDArray[np.float32]:
    """Parses a batch at once, and goes through it by line only to find its fault."""
    try:
        values = [_split(line)[1].strip() or "none" for _, line in lines]
        rows = np.loadtxt(values, np.float32, comments=None, ndmin=2)
        if rows.shape[1] == width and np.isfinite(rows).all():
            return rows
    except ValueError:
        pass
    if len(lines) > 1:
        return np.concatenate([_rows([line], width, path) for line in lines])
    raise InputError(
        f"{path}, line {lines[0][0]}: it is not a word and {width} numbers. "
        "Give a whole .vec file of fastText or MUSE"
    )
