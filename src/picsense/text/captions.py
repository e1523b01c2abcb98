"""Taking a caption apart into plain sentences for the model, and putting translations back."""

import re
import unicodedata
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import sentencex

from picsense.errors import InputError
from picsense.text import english
from picsense.text.casing import WORD, Truecaser, Vocabulary, is_shouted
from picsense.text.protection import MARK, ORNAMENT, Protector, Stretch, unmask

MAX_CHARACTERS = 5000
MAX_SENTENCE_WORDS = 100

_INVISIBLE = re.compile("[\0-\x08\x0e-\x1b\x7f\u00ad\u200b\u2060\ufeff]")
_AS_THE_MODEL_READS = str.maketrans({"’": "'", "‘": "'", "…": "...", "‐": "-", "‑": "-"})
_BREAK = r"[\t-\r\x1c-\x1e\x85\u2028\u2029]+"
_BLOCK_TAG = re.compile(
    r"(?i)</?(br|hr|p|div|li|ul|ol|d[ldt]|h[1-6]|table|t[rdh]|blockquote|figure|figcaption)\b"
)
_ABBREVIATION = re.compile(r"(?i)\b(approx|incl|excl|ca|max|min|dia|qty|pcs|sq|w|ft)\.\s*$")
_CLEAR_END = re.compile(rf"[!?]\s+(?=\w)|{ORNAMENT}\s+(?=(?P<opener>[A-Z][a-z']*)\b)")
_TOKEN = re.compile(rf"{MARK.pattern}|{WORD.pattern}|\S")
_BULLETS = frozenset("-*•–—>")
_TAG = re.compile(r"(?i)[#@][^\W\d]|https?://|www\.")
_TAKES_A_TAG = english.FUNCTION_WORDS - set(
    "again away here it me now there today tonight together too us yesterday you".split()
) | {"follow", "see", "visit", "love"}
# German capitalises its nouns, so there only these are sure to start in lower case.
_GERMAN_OPENER = re.compile(
    r"(D(er|ie|as|iese[rs]?)|(E|[MDSK]e)ine?|Zwei|Drei|Vier|Ich|Wir|Er|Es|So|Was|I[mn]|Auf|Mit)\b"
)


@dataclass(frozen=True)
class Sentence:
    """A sentence as the model should see it: masked, in ordinary case, singly spaced."""

    text: str
    original: str
    names: tuple[str, ...] = ()
    """Words of the original that get their capitals back if the translation holds them."""
    target: str = ""

    def reshape(self, translation: str) -> str:
        """The translation with the original's capitals, and no full stop if that had none."""
        if not re.search(r"[.!?…。][^\w.!?…]*$", self.original):
            translation = re.sub(r"(?<!\.)\.$", "", translation)
        elif self.original.endswith(".") and translation[-1:].isalnum():
            translation += "."
        if "…" in self.original:
            translation = translation.replace("...", "…")
        if is_shouted(self.original):
            return translation.upper()
        for name in self.names:
            if name.lower() in translation.lower():
                translation = re.sub(rf"(?i)\b{name}\b", name, translation)
        first, rest = translation[:1], translation[1:]
        if self.original[0].isupper() and not MARK.match(self.original):
            return translation if re.match(r"\w[A-Z]", translation) else first.upper() + rest
        if self.original[0].islower() and self._may_start_low(translation):
            return first.lower() + rest
        return translation

    def _may_start_low(self, translation: str) -> bool:
        if self.target in ("", "de"):
            return bool(_GERMAN_OPENER.match(translation))
        word = re.match(r"[^\W\d_]+\b", translation)
        return bool(word and word[0].istitle() and word[0] not in WORD.findall(self.original))


@dataclass(frozen=True)
class Caption:
    parts: tuple[str | Sentence, ...]
    """Sentences, and what stands between them."""
    stretches: dict[str, Stretch]

    @cached_property
    def sentences(self) -> list[Sentence]:
        return [part for part in self.parts if isinstance(part, Sentence)]

    @cached_property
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
    def __init__(
        self,
        vocabulary: Vocabulary,
        language: str,
        keep: Collection[str] = (),
        *,
        target: str = "",
        is_noun: Callable[[str], bool] = lambda word: False,
    ) -> None:
        """`keep` holds terms to leave as they are. `is_noun` tells words that are not names."""
        self._vocabulary = vocabulary
        self._language = language
        self._target = target
        self._protector = Protector(self._can_spell, keep)
        self._truecaser = Truecaser(vocabulary, is_noun)

    def split(self, text: str) -> Caption:
        check_length(text)
        text = unicodedata.normalize("NFC", _INVISIBLE.sub("", text)).strip()
        masked, stretches = self._protector.mask(text)
        cuts = [0]
        for match in re.finditer(f"{_BREAK}|{ORNAMENT}", masked):
            if match[0] not in stretches or _BLOCK_TAG.match(stretches[match[0]].text):
                cuts += match.span()
        parts: list[str | Sentence] = []
        for start, end in pairwise([*cuts, len(masked)]):
            for piece in self._sentences(masked[start:end], stretches):
                parts += self._trim(piece, stretches)
        return Caption(tuple(parts), stretches)

    def _can_spell(self, character: str) -> bool:
        # A model may know some of another script's letters, but has learnt none of its words.
        if self._language == "en" and character.isalpha() and character > "\u036f":
            return False
        plain = character.translate(_AS_THE_MODEL_READS)[0]
        return plain.isspace() or self._vocabulary.can_spell(plain)

    def _sentences(self, line: str, stretches: Mapping[str, Stretch]) -> list[str]:
        """The line, cut where a sentence starts, with no character lost."""
        starts, end = {0}, 0
        for piece in filter(None, map(str.strip, sentencex.segment(self._language, line))):
            start = line.index(piece, end)
            if end and not _ABBREVIATION.search(line[max(start - 12, 0) : start]):
                starts.add(start)
            end = start + len(piece)
        # Posts start sentences in lower case, and end them with an emoji.
        for match in _CLEAR_END.finditer(line):
            if not match["opener"] or (
                match["opener"].lower() in english.FUNCTION_WORDS
                and not stretches[match[0].strip()].text.isascii()
            ):
                starts.add(match.end())
        return [line[a:b] for a, b in pairwise([*sorted(starts), len(line)])]

    def _trim(self, piece: str, stretches: Mapping[str, Stretch]) -> list[str | Sentence]:
        """Set the sentence apart from the spaces, bullets, emoji, tags and links around it."""
        if not WORD.search(re.sub(r"'s\b", "", MARK.sub("", piece))):
            return [piece]
        tokens = list(_TOKEN.finditer(piece))
        first, last = _body([token[0] for token in tokens], stretches)
        start, end = tokens[first].start(), tokens[last].end()
        return [piece[:start], self._sentence(piece[start:end]), piece[end:]]

    def _sentence(self, original: str) -> Sentence:
        words = original.translate(_AS_THE_MODEL_READS).split()
        if len(words) > MAX_SENTENCE_WORDS:
            raise InputError(
                f"a sentence has {len(words)} words and the limit is {MAX_SENTENCE_WORDS}. "
                "Break it up with full stops or line breaks"
            )
        text = " ".join(words)
        if self._language != "en":
            plain = text.capitalize() if is_shouted(text) and not MARK.search(text) else text
            return Sentence(plain, original, target=self._target)
        plain = self._truecaser.in_ordinary_case(text)
        names = self._truecaser.likely_names(text, plain) if plain != text else ()
        return Sentence(_as_prose(plain), original, names, self._target)


def check_length(text: str) -> None:
    if len(text) > MAX_CHARACTERS:
        raise InputError(
            f"the caption has {len(text):,} characters and the limit is {MAX_CHARACTERS:,}. "
            "Translate it in parts"
        )
    if re.search("[\ud800-\udfff]", text):
        raise InputError("the caption is not valid Unicode. Give it as UTF-8")


def _body(tokens: Sequence[str], stretches: Mapping[str, Stretch]) -> tuple[int, int]:
    """The first and the last token of the sentence itself. One token has to be a word."""

    def is_tag(token: str) -> bool:
        return token in stretches and bool(_TAG.match(stretches[token].text))

    def is_ornament(token: str) -> bool:
        return token in stretches and token.startswith("[")

    first, last = 0, len(tokens) - 1
    while is_ornament(tokens[first]) or is_tag(tokens[first]) or tokens[first] in _BULLETS:
        first += 1
    while is_ornament(tokens[last]) or is_tag(tokens[last]):
        last -= 1
    # A tag may be a word of the sentence: "@anna is here", "a walk with @anna #sunday".
    is_minus = first and tokens[first - 1] == "-" and tokens[first].isdigit()
    if is_minus or (first and is_tag(tokens[first - 1]) and not tokens[first][0].isupper()):
        first -= 1
    if last + 1 < len(tokens) and is_tag(tokens[last + 1]):
        word, is_person = tokens[last].lower(), stretches[tokens[last + 1]].text[0] == "@"
        if word in _TAKES_A_TAG or word in ",:" or (is_person and word.isalpha()):
            last += 1
    return first, last


def _as_prose(text: str) -> str:
    """A phrase with the capital and full stop that models expect. A title does better without."""
    words = english.words(text)
    if len(words) < 2 or english.FUNCTION_WORDS.isdisjoint(words):
        return text
    start = text[0].upper() if re.match(r"[ai] |[a-z]{2}|i'", text) else text[0]
    return start + text[1:] + "." * text[-1].isalnum()
