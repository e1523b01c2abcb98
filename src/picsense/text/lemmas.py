"""Telling which lower-cased German, French or Czech words are forms of one word."""

import re
from functools import lru_cache

from picsense.errors import require

_PRESENT_PARTICIPLES = {
    "de": ["end" + case for case in ("", "e", "em", "en", "er", "es")],
    "cs": [
        f"{vowels}cí{case}"
        for vowels in ("í", "ou", "ají", "ejí", "ějí", "ují")
        for case in ("", "ho", "m", "mu", "ch", "mi")
    ],
}
_ENDINGS = {
    "de": ("e", "s", "es", "n", "en", "em", "er", "ern", "nen", *_PRESENT_PARTICIPLES["de"]),
    "fr": ("s", "x", "e", "es", "ent", "ant", "er", "ir", "re"),
    "cs": (
        *"a e ě i í o u y ý á é ou em ů ovi ové ech ách ích ám ům ami emi mi ého ím ém ému".split(),
        *"ým ých ými ího ímu ími at át et ět it ovat ají ejí uje ují".split(),
        *_PRESENT_PARTICIPLES["cs"],
    ),
}
# Stems that change: blanc, blanche; gros, grosse; léger, légère; courir, court; míček, míčku.
_CHANGES = {
    "de": (),
    "fr": ((r"(c)hes?$", r"\1"), (r"([lnst])\1es?$", r"\1"), ("ères?$", "er"), ("rir$", "rt")),
    "cs": (("e(?=[kcň]$)", ""),),
}
_SHORTEST_STEM = 3
_CACHED = 1 << 17

LANGUAGES = tuple(_ENDINGS)


@lru_cache(maxsize=_CACHED)
def lemmas(word: str, language: str) -> tuple[str, ...]:
    """What the dictionary makes of a word, in lower case.

    Without its capital a German noun may pass for a verb, so *leuten* is *läuten* and *leute*.
    """
    require("train", "simplemma")
    from simplemma import lemmatize

    spellings = (word.capitalize(), word) if language == "de" else (word,)
    return tuple(dict.fromkeys(lemmatize(spelling, language).lower() for spelling in spellings))


@lru_cache(maxsize=_CACHED)
def stems(word: str, language: str) -> frozenset[str]:
    """Two forms of a word share one of these, even where the dictionary lacks them.

    So do some distinct words, which matters little among the translations of one English word.
    """
    spellings = {word, *lemmas(word, language)}
    cut = {text.removesuffix(ending) for text in spellings for ending in _ENDINGS[language]}
    cut |= {re.sub(old, new, text) for text in spellings for old, new in _CHANGES[language]}
    return frozenset(spellings | {stem for stem in cut if len(stem) >= _SHORTEST_STEM})
