"""What the caption, the picture and the plain translation each show of a word's senses."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import TYPE_CHECKING

import numpy as np

from picsense.lexicon.entry import Entry
from picsense.senses.mentions import Mention
from picsense.senses.vectors import SenseVectors, all_looks
from picsense.text import english, minilm
from picsense.text.inflection import cases, expressed, fold, forms, guessed_forms
from picsense.text.protection import MARK
from picsense.types import Picture, Segment, Sense
from picsense.vision import siglip
from picsense.vision.pictures import is_blank

if TYPE_CHECKING:
    from picsense.types import Vectors

_LITTLE_CONTEXT = 2  # content words


@dataclass(frozen=True)
class Sight:
    """A picture, and how well each of the lexicon's thousands of senses describes it."""

    vector: Vectors
    field: Vectors
    """Their log-odds, best first."""

    def log_odds(self, looks: Vectors) -> Vectors:
        return siglip.LOGIT_SCALE * (looks @ self.vector)


@dataclass(frozen=True)
class Evidence:
    """The raw measurements for one mention. Each array has a value for each sense."""

    mention: Mention
    senses: tuple[Sense, ...]
    cues: Vectors
    """How many of the sense's cue words the caption holds."""
    meaning: Vectors
    """How much nearer the caption is to the sense than the word by itself is."""
    sight: Sight | None
    looks: Vectors
    """The picture's log-odds."""
    drafted: dict[int, str]
    """The senses that the plain translation holds, and in which form."""
    copied: bool
    """Whether the plain translation has the English word instead of any sense's."""
    named: bool
    """Whether it ends a compound whose first half is a cue: a baseball bat."""
    context: int
    """How many other content words the translator had to go on."""


class Observer:
    def __init__(self, vectors: SenseVectors, language: str) -> None:
        self._vectors = vectors
        self._language = language
        self._neutrals: dict[str, Vectors] = {}  # At most a few for each word of the lexicon.

    def observe(
        self,
        segments: Sequence[Segment],
        mentions: Sequence[Sequence[Mention]],
        drafts: Sequence[str],
    ) -> list[list[Evidence]]:
        """What the text and the draft show."""
        texts = {_caption(s) for s, found in zip(segments, mentions, strict=True) if found}
        neutrals = {_neutral(m) for found in mentions for m in found} - self._neutrals.keys()
        texts |= neutrals
        meanings = dict(zip(texts, minilm.embed_sentences(list(texts)), strict=True))
        self._neutrals.update({text: meanings[text].copy() for text in neutrals})
        return [
            [
                self._measure(m, s, draft, meanings[_caption(s)] - self._neutrals[_neutral(m)])
                for m in found
            ]
            for s, found, draft in zip(segments, mentions, drafts, strict=True)
        ]

    def with_sight(self, evidence: Evidence, sight: Sight) -> Evidence:
        looks = sight.log_odds(self._vectors.looks(evidence.mention.entries))
        return replace(evidence, sight=sight, looks=looks)

    def _measure(self, mention: Mention, segment: Segment, draft: str, shift: Vectors) -> Evidence:
        entries = mention.entries
        context = max(len(set(fold(segment.text).split()) - english.FUNCTION_WORDS) - 1, 0)
        senses = senses_of(entries, mention.plural, self._language, context > _LITTLE_CONTEXT)
        context_stems = stems(_caption(segment)) - stems(mention.word)
        cues = [stems(" ".join(entry.cues)) for entry in entries]
        before = stems(" ".join(segment.text[: mention.start].split()[-1:]))
        drafted = expressed(senses, draft, self._language)
        return Evidence(
            mention=mention,
            senses=senses,
            cues=np.array([len(context_stems & cue) for cue in cues], np.float32),
            meaning=self._vectors.meanings(entries) @ shift,
            sight=None,
            looks=np.zeros(0, "f"),
            drafted=drafted,
            copied=not drafted and _is_copied(mention, segment.text, draft),
            named=mention.last and any(before & cue for cue in cues),
            context=context,
        )


def look_at(pictures: Sequence[Picture | None]) -> list[Sight | None]:
    """The sight of each picture that is there and not blank."""
    shown = [picture for picture in dict.fromkeys(pictures) if picture and not is_blank(picture)]
    sights = {
        # Not `@`, which for one vector wakes the BLAS threads and leaves them spinning.
        picture: Sight(
            vector, -np.sort(-siglip.LOGIT_SCALE * np.einsum("ij,j", all_looks(), vector))
        )
        for picture, vector in zip(shown, siglip.embed_pictures(shown), strict=True)
    }
    return [sights.get(picture) if picture else None for picture in pictures]


@lru_cache(maxsize=4096)
def senses_of(
    entries: tuple[Entry, ...], plural: tuple[bool, ...], language: str, informed: bool = False
) -> tuple[Sense, ...]:
    """A word's entries in one language.

    One sense's own noun counts as another's synonym only if the translator was `informed` by
    context. The English word itself never does, since models copy what they do not know.
    """
    wordings = [entry.wordings[language] for entry in entries]
    own = [
        {
            form
            for noun in filter(None, (wording.noun, wording.feminine))
            for many in (False, True)
            for form in forms(noun, many, language)
        }
        for wording in wordings
    ]
    taken = guessed_forms(entries[0].word, language).union(*([] if informed else own))
    senses = []
    for entry, wording, words, many in zip(entries, wordings, own, plural, strict=True):
        noun = wording.noun
        synonyms = {form for word in wording.synonyms for form in guessed_forms(word, language)}
        many = bool(cases(noun, True, language)) and (many or not cases(noun, False, language))
        senses.append(
            Sense(entry.name, frozenset(words | synonyms - taken), noun, many, entry.kind)
        )
    return tuple(senses)


def _is_copied(mention: Mention, source: str, draft: str) -> bool:
    """Copied together with the word before it, it is part of a loan: *Hot Dog*."""
    word, before = fold(mention.word), fold(source[: mention.start]).split()[-1:]
    is_loan = (
        before and before[0] not in english.FUNCTION_WORDS and f"{before[0]} {word}" in fold(draft)
    )
    return word in fold(draft).split() and not is_loan


def _caption(segment: Segment) -> str:
    return MARK.sub("", segment.context or segment.text)


def _neutral(mention: Mention) -> str:
    return f"There is the {mention.word.lower()}."


@lru_cache(maxsize=8192)
def stems(text: str) -> frozenset[str]:
    """Content words, cut so that "swing", "swings" and "swinging" meet."""
    found = set()
    for word in set(fold(text).split()) - english.FUNCTION_WORDS - english.VAGUE:
        word = (english.singulars(word) or [word])[0]
        word = re.sub(r"^(.*[aeiouy].*)(?:ing|ed)$", r"\1", word)
        found.add(re.sub(r"([^ls])\1$", r"\1", word.removesuffix("e") if len(word) > 4 else word))
    return frozenset(found)
