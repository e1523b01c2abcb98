"""A sentence's words, the same whether it is raw or has been through Moses' tokeniser."""

import re
import unicodedata
from typing import NamedTuple

_LETTERS = r"[^\W_](?:[^\W_]|[\u0300-\u036f])*"
# Quotes and apostrophes have too many spellings to count, and their XML escapes are no words.
_WORD = re.compile(rf"&#?\w+;|({_LETTERS}(?:-{_LETTERS})*|[,.;:!?])")


class Word(NamedTuple):
    text: str
    """In lower case."""
    start: int
    end: int


def find_words(text: str) -> list[Word]:
    """The words, and the marks that end a clause. A hyphen holds a word together."""
    return [
        Word(unicodedata.normalize("NFC", match[1].lower()), *match.span())
        for match in _WORD.finditer(text)
        if match[1]
    ]


def split_words(text: str) -> list[str]:
    return [word.text for word in find_words(text)]
