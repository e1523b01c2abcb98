"""Ordinary case for the model, which takes a word in Title Case or ALL CAPS for a name."""

import re
from collections.abc import Callable
from typing import Protocol

from picsense.text import english
from picsense.text.protection import MARK

WORD = re.compile(r"[^\W\d_]+(?:'[^\W\d_]+)?")

_SMALL_IN_TITLES = english.PREPOSITIONS | set("a an the and or but nor per vs w x".split())
_BEFORE_NOUNS = (english.DETERMINERS | english.ADJECTIVES) - {"the", "new", "old", "great"}
# These are so frequent that a vocabulary holds them whole in either case, so it cannot tell.
_ACRONYMS = frozenset("DIY EU LED PDF UK USA UV".split())
_NAMES = frozenset(
    """
    Africa Amazon American Android Australia Bluetooth Canada China Christmas English European
    Facebook French German Google Halloween I I'd I'll I'm I've India Italian Twitter York
    """.split()
)
_NAME_OPENERS = frozenset("Cape Fort Lake Las Los Mount New Saint San Santa St".split())
NOT_NOUNS = english.FUNCTION_WORDS | frozenset(
    "bye cheers congrats enjoy goodbye hello hey hi lol ok okay omg sorry thanks wow yes".split()
)
_CREDIT = re.compile(r"(?:\bby|(?i:\b(?:credits?|source):|\bcourtesy of)) (?=[A-Z])")


class Vocabulary(Protocol):
    def encode(self, text: str) -> list[str]:
        """The model's pieces of a text. It spells its usual words in the fewest."""

    def can_spell(self, character: str) -> bool:
        """Whether the model reads the character and can write it back."""

    def is_name(self, word: str) -> bool:
        """Whether a capitalised word keeps its capital in running text."""


class Truecaser:
    def __init__(self, vocabulary: Vocabulary, is_noun: Callable[[str], bool]) -> None:
        """`is_noun` tells lower-cased words that are common nouns, whatever the vocabulary says."""
        self._vocabulary = vocabulary
        self._is_noun = is_noun

    def in_ordinary_case(self, text: str) -> str:
        """The text with capitals only for names and acronyms, and where it starts a phrase."""
        words = _words(text)
        shouted = is_shouted(text)
        if not shouted and not _is_titled([word[0] for word in words]):
            return self._without_emphasis(text, words)
        credit = _CREDIT.search(text)
        plain, is_before_name = text, False
        for word in reversed(words):
            if credit and not shouted and word.start() >= credit.end():
                continue
            form = self._ordinary(word, shouted)
            if is_before_name and form.capitalize() in _NAME_OPENERS:
                form = form.capitalize()
            is_before_name = form.istitle()
            plain = plain[: word.start()] + form + plain[word.end() :]
        is_bare = len(words) == 1 and words[0][0].lower() not in NOT_NOUNS
        return plain if is_bare or not text[0].isupper() else plain[0].upper() + plain[1:]

    def likely_names(self, text: str, plain: str) -> tuple[str, ...]:
        """What lost its capitals, and is a name if the model copies it: Jane Doe, Star Wars."""
        lowered = {word[0] for word in _words(text)} - {word[0] for word in _words(plain)}
        pairs = re.findall(rf"\b(?=({WORD.pattern}) ({WORD.pattern}))", text)
        return (
            *(" ".join(p) for p in pairs if lowered & set(p) and all(map(str.istitle, p))),
            *(w for w in sorted(lowered) if self._pieces(w.lower()) > 1 and not self._is_common(w)),
        )

    def _ordinary(self, match: re.Match[str], shouted: bool) -> str:
        word = match[0]
        if word.upper() == "A":  # The article, or a grade.
            return "a" if re.match(r" \S", match.string[match.end() :][:2]) else word
        if word.isupper() and len(word) > 1:
            if not self._is_word(word) or (not shouted and len(word) < 4):
                return word
            word = word.capitalize()
        if not word[1:].islower():  # Size M, iPhone, McDonald
            return word
        stem = word.removesuffix("'s")
        is_common = self._is_common(stem) or _is_described(match)
        is_name = stem in _NAMES or (self._vocabulary.is_name(stem) and not is_common)
        return word if is_name else word.lower()

    def _without_emphasis(self, text: str, words: list[re.Match[str]]) -> str:
        """Lower-case the CUTE puppy, but not the quoted words of a sign."""
        for match in reversed(words):
            word, start = match[0], match.start()
            is_quoted = sum(map(text[:start].count, '"“”')) % 2
            is_plain = self._pieces(word.lower()) == 1 or self._is_common(word)
            if (
                len(word) > 2
                and word.isupper()
                and not is_quoted
                and is_plain
                and self._is_word(word)
            ):
                form = word.lower() if start else word.capitalize()
                text = text[:start] + form + text[match.end() :]
        return text

    def _is_word(self, capitals: str) -> bool:
        """Whether something in capitals is a word, and not an acronym such as USB or XL."""
        if capitals in _ACRONYMS or not re.search("[AEIOUYÀ-Ý]", capitals):
            return False
        as_word = min(self._pieces(capitals.lower()), self._pieces(capitals.capitalize()))
        return self._is_common(capitals) or self._pieces(capitals) >= as_word

    def _is_common(self, word: str) -> bool:
        word = word.lower()
        forms = [word, *english.singulars(word)]
        return word in english.FUNCTION_WORDS or any(map(self._is_noun, forms))

    def _pieces(self, word: str) -> int:
        return len(self._vocabulary.encode(word))


def is_shouted(text: str) -> bool:
    letters = MARK.sub("", text)
    return letters.isupper() and sum(map(str.isalpha, letters)) > 1


def _words(text: str) -> list[re.Match[str]]:
    """The words, less the marks' letters and the endings of 1st and X1's."""
    words = WORD.finditer(text)
    return [w for w in words if not MARK.match(text, w.start()) and not _is_ending(text, w.start())]


def _is_described(word: re.Match[str]) -> bool:
    """Whether the word before shows it to be no name: A Tiger, Golden Eagle, Women's Hoodie."""
    before = word.string[max(word.start() - 20, 0) : word.start()].lower()
    previous = before.removesuffix(" ").rpartition(" ")[2]
    return previous in _BEFORE_NOUNS or previous.endswith("'s")


def _is_ending(text: str, start: int) -> bool:
    return bool(re.search(r"\d'?$", text[max(start - 2, 0) : start]))


def _is_titled(words: list[str]) -> bool:
    """Whether a title's small words, and at most one in four of the rest, lack a capital."""
    main = [word for word in words if word not in _SMALL_IN_TITLES]
    lower = [word for word in main if word.islower()]
    is_prose = any(word in english.FUNCTION_WORDS for word in lower)
    return bool(main) and not is_prose and 4 * len(lower) <= len(main) - 1
