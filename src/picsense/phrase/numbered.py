"""Sentences as one array of numbers, and a number for each of their n-grams."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np

from picsense.formats.nbest_table import Integers

BOUNDARY, UNKNOWN = 0, 1
"""One boundary stands before, between and after the sentences."""
RESERVED = 2


def numbers_of[Word: Hashable](words: Iterable[Word]) -> dict[Word, int]:
    return {word: number for number, word in enumerate(dict.fromkeys(words), RESERVED)}


def numbered[Word: Hashable](
    sentences: Iterable[Sequence[Word]], numbers: Mapping[Word, int]
) -> Integers:
    rows = ([*(numbers.get(word, UNKNOWN) for word in words), BOUNDARY] for words in sentences)
    return np.fromiter(chain([BOUNDARY], chain.from_iterable(rows)), np.intp)


@dataclass(frozen=True)
class Ngrams:
    """A trie in one sorted array. An n-gram's number is its place in `keys`, and 0 is the empty
    one. Its key is `key(the number of all its words but the last, its last word)`.
    """

    keys: Integers

    @classmethod
    def of(cls, text: Integers, longest: int, size: int) -> tuple[Ngrams, Integers]:
        """The trie, and what `find` would give for the text. Each word below `size` is a 1-gram."""
        levels = [np.arange(-1, size)]
        found = np.full((longest, len(text)), -1)
        found[0] = text + 1
        for n in range(1, longest):
            places, keys = _longer(text, found, n)
            level, inverse = np.unique(keys, return_inverse=True)
            found[n, places] = sum(map(len, levels)) + inverse
            levels.append(level)
        return cls(np.concatenate(levels)), found

    def find(self, text: Integers, longest: int) -> Integers:
        """At [n - 1, i], the number of the n-gram that starts at place i, or else -1."""
        found = np.full((longest, len(text)), -1)
        found[0] = text + 1
        for n in range(1, longest):
            places, keys = _longer(text, found, n)
            numbers = np.searchsorted(self.keys, keys, "right") - 1
            found[n, places] = np.where(self.keys[numbers] == keys, numbers, -1)
        return found


def key(first: Integers, second: Integers) -> Integers:
    """One number for two, which sorts as they do."""
    return first << 32 | second


def parts(keys: Integers) -> tuple[Integers, Integers]:
    return keys >> 32, keys & 0xFFFFFFFF


def _longer(text: Integers, found: Integers, n: int) -> tuple[Integers, Integers]:
    """Where an n-gram can take one more word, and the keys then. No boundary may lie inside."""
    places = np.flatnonzero(found[n - 1, :-n] >= 0)
    if n > 1:
        places = places[text[places + n - 1] != BOUNDARY]
    return places, key(found[n - 1, places], text[places + n])
