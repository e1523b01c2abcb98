"""The items of the multimodal lexical translation test (Lala and Specia 2018)."""

import unicodedata
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from picsense.errors import InputError
from picsense.formats.files import unquoted
from picsense.formats.lines import read_lines
from picsense.text.words import split_words


@dataclass(frozen=True)
class LexicalItem:
    word: str
    translations: frozenset[str]
    segment: int
    """Counted from 0."""


@dataclass(frozen=True)
class LabelledWord:
    """An ambiguous word in its sentence, and how the reference translates it, in lower case."""

    word: str
    translations: tuple[str, ...]
    source: str
    reference: str
    picture: str
    mention: int = 0
    """Which of the word's mentions in the sentence, counted from 0."""


def read_labelled_words(path: Path) -> list[LabelledWord]:
    """Lines of `word | translation… | source | reference | picture`.

    Several lines for one word of one sentence stand for its mentions in turn. A spreadsheet may
    have quoted whole lines or single fields.
    """
    items = []
    earlier = Counter[tuple[str, ...]]()
    for row, line in enumerate(read_lines(path), 1):
        if not line.strip():
            continue
        fields = [unquoted(field.strip()).strip() for field in unquoted(line.strip()).split("|")]
        if len(fields) != 5 or len(split_words(fields[0])) != 1 or not split_words(fields[1]):
            raise InputError(
                f"{path}, line {row}: write word | translation | source | reference | picture"
            )
        (word,), translations = split_words(fields[0]), tuple(split_words(fields[1]))
        source, reference, picture = fields[2:]
        if not (mentions := split_words(source).count(word)):
            raise InputError(f"{path}, line {row}: the source does not hold '{word}'. Mend either")
        mention = earlier[word, source, picture] % mentions
        earlier[word, source, picture] += 1
        items.append(LabelledWord(word, translations, source, reference, picture, mention))
    if not items:
        raise InputError(f"{path} is empty")
    return items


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
