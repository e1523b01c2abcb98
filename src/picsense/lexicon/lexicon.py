"""Looking words up in the lexicon, with a user's glossary laid over it."""

import os
import re
import unicodedata
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from pathlib import Path

from picsense.errors import InputError
from picsense.formats.files import read_text, unquoted
from picsense.lexicon.entry import GENDERS, Entry, headword, parse_entry
from picsense.text.english import singulars

FORMAT = 1
LANGUAGES = tuple(GENDERS)
FOLDER = Path(__file__).parent

_FORMAT_LINE = re.compile(r"(?i)#\s*picsense\s+(?:lexicon|glossary)\s+v?(\d{1,9})")
_INVISIBLE = dict.fromkeys(map(ord, "\ufeff\u200b\xad"))
_PLAIN_MARKS = str.maketrans("’‘‐‑", "''--")


class Lexicon:
    """English words and their senses. A glossary's word replaces the lexicon's, by language."""

    def __init__(self, glossary: str | os.PathLike[str] | None = None) -> None:
        entries = read_entries(Path(glossary)) if glossary is not None else []
        self.kept = tuple(entry.word for entry in entries if entry.keep)
        self.glossary: dict[str, list[Entry]] = {}
        for entry in entries:
            if not entry.keep:
                self.glossary.setdefault(_key(entry.word), []).append(entry)
        # In tokens, of which "baker's rack" has more than it has words.
        lengths = (len(re.findall(r"\w+|[^\w\s]", word)) for word in self.glossary)
        self.longest_term = max(lengths, default=1)

    def senses(self, word: str, language: str | None = None) -> tuple[Entry, ...]:
        """The senses of a headword, the usual one first; with `language`, those that it has."""
        word = word.lower()
        for entries in (self.glossary.get(word, ()), _built_in_senses(word)):
            if found := tuple(e for e in entries if language is None or language in e.wordings):
                return found
        return ()

    def look_up(self, word: str) -> tuple[Entry, ...]:
        """All that applies to a word as someone might type it, in the plural too."""
        word = _key(unicodedata.normalize("NFC", word))
        found = [Entry(term, term, keep=True) for term in self.kept if _key(term) == word]
        for stem in dict.fromkeys([word, *singulars(word)]):
            found += (own := self.glossary.get(stem, []))
            replaced = {language for entry in own for language in entry.wordings}
            for entry in _built_in_senses(stem):
                if left := {k: v for k, v in entry.wordings.items() if k not in replaced}:
                    found.append(replace(entry, wordings=left))
        return tuple(found)

    def is_own(self, entry: Entry) -> bool:
        """Whether the entry comes from the user's glossary."""
        return any(entry is own for own in self.glossary.get(_key(entry.word), ()))

    def covers(self, language: str) -> bool:
        own = (entry for entries in self.glossary.values() for entry in entries)
        return language in LANGUAGES or any(language in entry.wordings for entry in own)


def built_in_entries() -> Iterator[Entry]:
    for word in _built_in_lines():
        yield from _built_in_senses(word)


def german_lemmas() -> set[str]:
    """Each built-in sense's German noun, without the wait for every entry to be parsed."""
    text = "\n".join(line for lines in _built_in_lines().values() for line in lines)
    return set(re.findall(r"\| de: [mfn] (?:-, )*([^,;|\n]*[^,;|\s])", text))


def read_entries(path: Path) -> list[Entry]:
    """The entries of a glossary. One that is repeated word for word counts once."""
    text = unicodedata.normalize("NFC", read_text(path)[0]).translate(_INVISIBLE)
    entries: dict[Entry, None] = {}
    first_lines: dict[tuple[str, str, str], int] = {}
    for number, saved in enumerate(re.split(r"\r\n?|\n", text), 1):
        line = _as_typed(saved)
        try:
            if (version := _FORMAT_LINE.match(line)) and int(version[1]) > FORMAT:
                raise InputError(f"format {version[1]} needs a newer picsense")
            if not _is_entry(line) or (entry := parse_entry(line)) in entries:
                continue
            for language in entry.wordings:
                sense = _key(entry.word), _key(entry.name), language
                if (first := first_lines.setdefault(sense, number)) != number:
                    raise InputError(
                        f"line {first} already translates '{entry.word}' into {language}. "
                        f"Remove one, or give each sense its own name: '{entry.word} (name)'"
                    )
        except InputError as error:
            raise InputError(f"{path}, line {number}: {error}") from None
        entries[entry] = None
    return list(entries)


def _as_typed(line: str) -> str:
    """A line without a spreadsheet's quotes and empty cells, or a word processor's bullet."""
    line = unquoted(line.strip().rstrip(",;"))
    return re.sub(r"^[-*•]\s", "", line).strip()


def _key(word: str) -> str:
    """The spelling in which captions are searched for a word."""
    return " ".join(word.lower().translate(_PLAIN_MARKS).split())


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
