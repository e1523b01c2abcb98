"""The forms of German, French and Czech nouns, and finding them in a translation."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache, partial

from picsense.text import czech
from picsense.types import Noun, Sense

DECLINED = ("de", "fr", "cs")
"""The languages in which every form of a noun follows from the lexicon's."""

_ENDINGS = {
    "de": ("e", "s", "es", "n", "en", "er", "ern", "nen"),
    "fr": ("s", "x"),
    "cs": tuple(
        "a e ě i í o u y ý á é ou em ů ovi ové ech ách ích ám ům ami emi mi ého ím".split()
    ),
}
_WORD = re.compile(r"[^\W_]+")
_LONGEST_NOUN = 5  # in words
_SHORTEST_PART = 3  # of a German compound, in letters


def fold(text: str) -> str:
    """The spelling in which words are compared: lower case, split at hyphens and apostrophes."""
    return " ".join(_WORD.findall(text.lower().replace("œ", "oe")))


def cases(noun: Noun, plural: bool, language: str) -> tuple[str, ...]:
    """The noun in one number, in each case that can differ. Empty if it lacks that number.

    For German these are nominative, accusative or dative, and genitive in the singular, and the
    dative against the rest in the plural.
    """
    if language == "cs":
        return czech.decline(noun, plural)
    if not (noun.plural if plural else noun.singular):
        return ()
    if plural:
        dative = noun.plural + ("" if noun.plural.endswith(tuple("nsaiou")) else "n")
        return (noun.plural, dative) if language == "de" else (noun.plural,)
    if language != "de":
        return (noun.singular,)
    genitive = noun.genitive or noun.singular
    weak = noun.gender == "m" and genitive.removeprefix(noun.singular) in ("n", "en", "ns")
    return noun.singular, genitive.removesuffix("s") if weak else noun.singular, genitive


def spellings(form: str, noun: Noun) -> set[str]:
    """A form and its free variant: the German genitive ends in -s or in -es."""
    if form == noun.genitive and form in (noun.singular + "s", noun.singular + "es"):
        return {noun.singular + "s", noun.singular + "es"}
    return {form}


def forms(noun: Noun, plural: bool, language: str) -> set[str]:
    """The folded forms of a noun in one number, or in any where only its lemma is known."""
    if language not in DECLINED:
        return guessed_forms(noun.lemma, language)
    found = {fold(s) for form in cases(noun, plural, language) for s in spellings(form, noun)}
    if language == "cs":  # Many cases have a second ending.
        other = map(fold, cases(noun, not plural, language))
        found |= guessed_forms(noun.lemma, language).difference(other)
    return found


def agreement(noun: Noun, plural: bool, language: str) -> object:
    """Equal for two nouns if the rest of a sentence is the same with either."""
    match language:
        case "de":
            return plural or noun.gender
        case "fr":
            return noun.gender, _starts_with_vowel(noun)
    return czech.agreement(noun, plural)


def guessed_forms(lemma: str, language: str) -> set[str]:
    """Forms enough to recognise a word by. Many do not exist."""
    first, space, rest = fold(lemma).partition(" ")
    endings = _ENDINGS.get(language, ("s",))
    if language == "cs":
        if not first:
            return set()
        *modifiers, last = fold(lemma).split()
        # A stem drops its final vowel, or the fleeting e of its last syllable: zámek, zámku.
        stems = {re.sub("[aáeéěiíoyý]$", "", last), re.sub("e([^aeiouy])$", r"\1", last)}
        heads = {last} | {stem + ending for stem in stems for ending in endings}
        if not modifiers:
            return heads
        stem = " ".join(modifiers)[:-1]
        return {fold(lemma)} | {f"{stem}{ending} {head}" for ending in endings for head in heads}
    return {first + ending + space + rest for ending in ("", *endings)}


def _starts_with_vowel(noun: Noun) -> bool:
    """Whether French elides before the noun."""
    return not noun.aspirated and noun.lemma[0].lower() in "aàâeéèêiîoôœuyh"


def expressed(senses: Sequence[Sense], text: str, language: str) -> dict[int, str]:
    """Which of a word's senses `text` holds, by index, each with the form that it has there.

    Where two overlap, the longer counts: *Fledermaus* is no *Maus*, *pomme de terre* no *pomme*.
    Of a sense's forms, one in the number that it needs is preferred.
    """
    phrases = _phrases(text, language)
    found = [
        (index, form, span)
        for index, sense in enumerate(senses)
        for form in sorted(sense.words & phrases.keys(), key=partial(_fit, sense, language))
        for span in phrases[form]
    ]
    return {
        index: form
        for index, form, (start, end) in found
        if not any(a <= start and end <= b and b - a > end - start for _, _, (a, b) in found)
    }


def _fit(sense: Sense, language: str, form: str) -> tuple[bool, str]:
    return bool(sense.noun and form in forms(sense.noun, sense.plural, language)), form


@lru_cache(maxsize=64)
def _phrases(text: str, language: str) -> dict[str, list[tuple[int, int]]]:
    """Every stretch of the folded text that could be a noun, with where it stands."""
    folded = fold(text)
    phrases: dict[str, list[tuple[int, int]]] = {}
    for start, end in _spans(text, language):
        phrases.setdefault(folded[start:end], []).append((start, end))
    return phrases


def _spans(text: str, language: str) -> Iterator[tuple[int, int]]:
    words = list(_WORD.finditer(fold(text)))
    for i, word in enumerate(words):
        for last in words[i : i + _LONGEST_NOUN]:
            yield word.start(), last.end()
        if language == "de":  # A compound is a kind of its tail.
            for start in range(word.start() + _SHORTEST_PART, word.end() - _SHORTEST_PART + 1):
                yield start, word.end()
