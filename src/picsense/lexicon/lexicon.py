"""Looking words up in the lexicon, with a user's glossary laid over it."""

import os
import re
import unicodedata
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from picsense.errors import InputError
from picsense.formats.files import read_text
from picsense.lexicon.entry import GENDERS, Entry, headword, parse_entry
from picsense.text.english import singulars

FORMAT = 1
LANGUAGES = tuple(GENDERS)
FOLDER = Path(__file__).parent

_FORMAT_LINE = re.compile(r"#\s*picsense (?:lexicon|glossary) (\d+)")


class Lexicon:
    """English words and their senses. A glossary's word replaces the lexicon's, by language."""

    def __init__(self, glossary: str | os.PathLike[str] | None = None) -> None:
        entries = read_entries(Path(glossary)) if glossary is not None else []
        self.kept = tuple(entry.word for entry in entries if entry.keep)
        self.glossary: dict[str, list[Entry]] = {}
        for entry in entries:
            if not entry.keep:
                self.glossary.setdefault(entry.word.lower(), []).append(entry)
        self.longest_term = max((len(word.split()) for word in self.glossary), default=1)

    def senses(self, word: str, language: str | None = None) -> tuple[Entry, ...]:
        """The senses of a headword, the usual one first; with `language`, those that it has."""
        word = word.lower()
        for entries in (self.glossary.get(word, ()), _built_in_senses(word)):
            if found := tuple(e for e in entries if language is None or language in e.wordings):
                return found
        return ()

    def look_up(self, word: str) -> tuple[Entry, ...]:
        """The senses of a word as someone might type it, in the plural too."""
        word = " ".join(word.lower().split())
        return tuple(entry for w in (word, *singulars(word)) for entry in self.senses(w))

    def is_own(self, entry: Entry) -> bool:
        """Whether the entry comes from the user's glossary."""
        return any(entry is own for own in self.glossary.get(entry.word.lower(), ()))

    def covers(self, language: str) -> bool:
        own = (entry for entries in self.glossary.values() for entry in entries)
        return language in LANGUAGES or any(language in entry.wordings for entry in own)


def built_in_entries() -> Iterator[Entry]:
    for word in _built_in_lines():
        yield from _built_in_senses(word)


def read_entries(path: Path) -> list[Entry]:
    text = unicodedata.normalize("NFC", read_text(path)[0])
    entries = []
    for number, line in enumerate(re.split(r"\r\n?|\n", text), 1):
        try:
            if (version := _FORMAT_LINE.match(line)) and int(version[1]) > FORMAT:
                raise InputError(f"format {version[1]} needs a newer picsense")
            if _is_entry(line):
                entries.append(parse_entry(line))
        except InputError as error:
            raise InputError(f"{path}, line {number}: {error}") from None
    return entries


def _is_entry(line: str) -> bool:
    return bool(line.strip()) and not line.lstrip().startswith("#")


@cache
def _built_in_lines() -> dict[str, list[str]]:
    """The lines of each headword. A run parses only those of the words that it meets."""
    lines: dict[str, list[str]] = {}
    for path in sorted(FOLDER.glob("entries/*.txt")):
        for line in filter(_is_entry, path.read_text("utf-8").splitlines()):
            lines.setdefault(headword(line), []).append(line)
    return lines


def _built_in_senses(word: str) -> tuple[Entry, ...]:
    return _parsed(word) if word in _built_in_lines() else ()


@cache
def _parsed(word: str) -> tuple[Entry, ...]:
    return tuple(map(parse_entry, _built_in_lines()[word]))
