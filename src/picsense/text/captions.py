"""Taking a caption apart into plain sentences for the model, and putting their translations back."""

import re
import unicodedata
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Protocol

import sentencex

from picsense.errors import InputError
from picsense.text.english import FUNCTION_WORDS
from picsense.text.protection import MARK, ORNAMENT, Protector, Stretch, unmask

MAX_CHARACTERS = 5000
MAX_SENTENCE_WORDS = 100

_INVISIBLE = dict.fromkeys(map(ord, "\0\u00ad\u200b\u2060\ufeff"))
_WORD = re.compile(r"[^\W\d_]+(?:'[a-z]+)?")
_BLOCK_TAG = re.compile(r"(?i)</?(br|p|div|li|ul|ol|h[1-6]|tr|td|th|hr)\b")
_ABBREVIATION = re.compile(r"(?i)\b(approx|incl|excl|ca|max|min|dia|qty)\.\s*$")
_LEAD = re.compile(rf"(?:\s|{ORNAMENT}|[-*•–](?=\s))*")


class Vocabulary(Protocol):
    def can_spell(self, character: str) -> bool:
        """Whether the model reads the character and can write it back."""

    def is_name(self, word: str) -> bool:
        """Whether a capitalised word keeps its capital in running text."""


@dataclass(frozen=True)
class Sentence:
    """A sentence as the model should see it: masked, in ordinary case, singly spaced."""

    text: str
    original: str

    def reshape(self, translation: str) -> str:
        """The translation with the original's capitals, and no full stop if that had none."""
        if not re.search(r"[.!?…。]\W*$", self.original):
            translation = re.sub(r"(?<!\.)\.$", "", translation)
        if _is_shouted(self.original):
            return translation.upper()
        if self.original[0].isupper() and not MARK.match(self.original):
            return translation[:1].upper() + translation[1:]
        return translation


@dataclass(frozen=True)
class Caption:
    parts: tuple[str | Sentence, ...]
    """Sentences, and what stands between them."""
    stretches: dict[str, Stretch]

    @property
    def sentences(self) -> list[Sentence]:
        return [part for part in self.parts if isinstance(part, Sentence)]

    @property
    def plain_text(self) -> str:
        """All the sentences as the model sees them."""
        return " ".join(sentence.text for sentence in self.sentences)

    def restore(self, sentence: Sentence, translation: str) -> str:
        """One sentence's translation as the user should see it."""
        return unmask(sentence.reshape(translation), self.stretches)

    def assemble(self, translations: Sequence[str]) -> str:
        """The whole caption, from a translation of each sentence."""
        rest = iter(translations)
        parts = (p if isinstance(p, str) else p.reshape(next(rest)) for p in self.parts)
        return unmask("".join(parts), self.stretches)


class CaptionSplitter:
    def __init__(self, vocabulary: Vocabulary, language: str, keep: Collection[str] = ()) -> None:
        self._vocabulary = vocabulary
        self._language = language
        self._protector = Protector(self._can_spell, keep)

    def split(self, text: str) -> Caption:
        check_length(text)
        text = unicodedata.normalize("NFC", text).translate(_INVISIBLE).strip()
        masked, stretches = self._protector.mask(text)
        blocks = [re.escape(m) for m, s in stretches.items() if _BLOCK_TAG.match(s.text)]
        breaks = "|".join([r"[\r\n]+", *blocks])
        parts: list[str | Sentence] = []
        for line in re.split(f"({breaks})", masked):
            for piece in self._sentences(line):
                parts += self._trim(piece, stretches)
        return Caption(tuple(parts), stretches)

    def _can_spell(self, character: str) -> bool:
        return character.isspace() or character in "’‘" or self._vocabulary.can_spell(character)

    def _sentences(self, line: str) -> list[str]:
        """The line, cut where a sentence starts, with no character lost."""
        starts, end = [0], 0
        for piece in filter(None, map(str.strip, sentencex.segment(self._language, line))):
            start = line.index(piece, end)
            if end and not _ABBREVIATION.search(line[:start]):
                starts.append(start)
            end = start + len(piece)
        return [line[a:b] for a, b in zip(starts, [*starts[1:], len(line)], strict=True)]

    def _trim(self, piece: str, stretches: dict[str, Stretch]) -> list[str | Sentence]:
        """Set the sentence apart from the spaces, emoji, tags and links around it."""
        if not _WORD.search(MARK.sub("", piece)):
            return [piece]
        start = len(_LEAD.findall(piece)[0])
        body = piece[start:].rstrip()
        while last := re.search(rf"(\S*)\s*({MARK.pattern})$", body):
            is_tag = stretches[last[2]].text.startswith(("#", "http", "www."))
            if last[2][0] == "X" and (not is_tag or last[1].lower() in FUNCTION_WORDS):
                break
            body = body[: last.start(2)].rstrip()
        words = body.replace("’", "'").replace("‘", "'").split()
        if len(words) > MAX_SENTENCE_WORDS:
            raise InputError(
                f"a sentence has {len(words)} words and the limit is {MAX_SENTENCE_WORDS}. "
                "Break it up with full stops or line breaks"
            )
        sentence = Sentence(self._in_ordinary_case(" ".join(words)), body)
        return [piece[:start], sentence, piece[start + len(body) :]]

    def _in_ordinary_case(self, text: str) -> str:
        """Undo ALL CAPS and Title Case, in which models take nouns for names."""
        words = _WORD.findall(MARK.sub("", text))
        shouted = _is_shouted(text)
        titled = all(word[0].isupper() or word in FUNCTION_WORDS for word in words)
        if self._language == "de" or not (shouted or (titled and words[0][0].isupper())):
            return text

        def lower(match: re.Match[str]) -> str:
            word = match[0].capitalize() if shouted else match[0]
            if MARK.match(text, match.start()) or (not word[1:].islower() and len(word) > 1):
                return word
            return word if word == "I" or self._vocabulary.is_name(word) else word.lower()

        plain = re.sub(r"[^\W\d_]+(?:'[^\W\d_]+)?", lower, text)
        return plain[0].upper() + plain[1:] if len(words) > 1 else plain


def check_length(text: str) -> None:
    if len(text) > MAX_CHARACTERS:
        raise InputError(
            f"the caption has {len(text):,} characters and the limit is {MAX_CHARACTERS:,}. "
            "Translate it in parts"
        )
    if re.search("[\ud800-\udfff]", text):
        raise InputError("the caption is not valid Unicode. Give it as UTF-8")


def _is_shouted(text: str) -> bool:
    letters = MARK.sub("", text)
    return letters.isupper() and sum(map(str.isalpha, letters)) > 1
