"""Each English word's translation in its own sentence, by word alignment."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from picsense.models.alignment import Sentences, align
from picsense.text.english import FUNCTION_WORDS
from picsense.text.lemmas import lemmas
from picsense.text.splitting import split_compound


class Link(NamedTuple):
    sentence: int
    place: int
    """Of the English word."""
    form: str
    """Its translation: a word, or a part of a compound."""
    whole: str
    """The target word that holds the form."""


def find_links(sources: Sentences, targets: Sentences, language: str, seed: int) -> list[Link]:
    """The links that both directions agree on. Lemmas are aligned, and German compounds in two."""
    counts = Counter(word for words in targets for word in words)
    parts = {word: split_compound(word, counts) if language == "de" else (word,) for word in counts}
    pieces = [
        [(i, part) for i, word in enumerate(words) for part in parts[word]] for words in targets
    ]
    lemmatised = [[lemmas(part, language)[0] for _, part in row] for row in pieces]
    links = []
    for number, alignment in enumerate(align(sources, lemmatised, seed)):
        pairs = [(place, *pieces[number][piece]) for place, piece in alignment.intersection()]
        links += _sentence_links(number, sources[number], targets[number], pairs)
    return links


def _sentence_links(
    number: int, source: Sequence[str], target: Sequence[str], pairs: list[tuple[int, int, str]]
) -> list[Link]:
    """A compound stays whole unless two English words share it: *Fußball* is no *Ball*."""
    sharers = Counter(i for place, i, _ in pairs if source[place] not in FUNCTION_WORDS)
    return [
        Link(number, place, part if sharers[i] > 1 else target[i], target[i])
        for place, i, part in pairs
        if _is_word(source[place]) and _is_word(target[i])
    ]


def _is_word(text: str) -> bool:
    return any(map(str.isalpha, text))
