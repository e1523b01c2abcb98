"""Telling when a target noun says what the English needs two words for."""

import re
from dataclasses import replace
from functools import cache

from picsense.lexicon.entry import Entry
from picsense.lexicon.lexicon import german_lemmas
from picsense.senses.evidence import stems
from picsense.text import english
from picsense.text.inflection import fold
from picsense.types import SenseGuess

_SHORTEST_PART = 4  # letters


def with_modifier(guess: SenseGuess, entry: Entry, text: str, language: str) -> SenseGuess:
    """The guess, widened to the word before it if the sense's noun holds that already.

    A fishing pole is an *Angelrute*, and no *Fischereiangelrute*; a baseball bat stays a
    *Baseballschläger*.
    """
    modifier = re.search(r"([a-z]+) $", text[: guess.start], re.IGNORECASE)
    if not modifier or modifier[1].lower() in english.ADJECTIVES:
        return guess
    is_cue = stems(modifier[1]) & stems(" ".join(entry.cues))
    if is_cue and _is_compound(fold(entry.wordings[language].noun.lemma), guess.word, language):
        return replace(guess, start=modifier.start())
    return guess


def _is_compound(noun: str, english_word: str, language: str) -> bool:
    tails = {noun[i:] for i in range(_SHORTEST_PART, len(noun) - _SHORTEST_PART + 1)}
    return " " in noun or english_word in tails or (language == "de" and bool(tails & _german()))


@cache
def _german() -> set[str]:
    return set(map(fold, german_lemmas()))
