"""The items of the multimodal lexical translation test (Lala and Specia 2018)."""

import unicodedata
from dataclasses import dataclass
from pathlib import Path

from picsense.errors import InputError
from picsense.formats.lines import read_lines


@dataclass(frozen=True)
class LexicalItem:
    word: str
    translations: frozenset[str]
    segment: int
    """Counted from 0."""


def read_lexical_items(path: Path, segments: int) -> list[LexicalItem]:
    """Lines of `word translation… segment`, for a test set of so many segments."""
    items = []
    for row, line in enumerate(read_lines(path), 1):
        if not (fields := unicodedata.normalize("NFC", line).split()):
            continue
        if len(fields) < 3 or not fields[-1].isdecimal():
            raise InputError(
                f"{path}, line {row}: write a source word, its accepted translations, "
                "and the number of its segment, counted from 0"
            )
        if int(fields[-1]) >= segments:
            raise InputError(
                f"{path}, line {row}: there is no segment {fields[-1]} among {segments}, counted "
                "from 0. Use the items of this test set"
            )
        items.append(LexicalItem(fields[0], frozenset(fields[1:-1]), int(fields[-1])))
    if not items:
        raise InputError(f"{path} is empty")
    return items
