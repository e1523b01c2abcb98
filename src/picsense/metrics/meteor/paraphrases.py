"""Paraphrase tables in METEOR's format: a probability, a phrase and its paraphrase, a line each."""

from collections.abc import Iterator, Sequence, Set
from itertools import chain, islice
from pathlib import Path

from picsense.errors import InputError
from picsense.formats.lines import read_blocks
from picsense.metrics.meteor.alignment import PARAPHRASE, Match, match

Phrases = dict[str, list[tuple[int, int]]]
"""The start and the length of each occurrence, by phrase."""


class Paraphrases:
    """The entries of a table that are made of known words. A whole one would fill gigabytes."""

    def __init__(self, path: Path, vocabulary: Set[str]) -> None:
        self.vocabulary = vocabulary = frozenset(vocabulary)
        self._table: dict[str, list[str]] = {}
        self._longest = 0
        last, is_known = None, False
        for phrase, other in _entries(path):
            if phrase != last:
                last, is_known = phrase, vocabulary.issuperset(phrase.split())
            if is_known and vocabulary.issuperset(others := other.split()):
                words = phrase.split()
                self._table.setdefault(" ".join(words), []).append(" ".join(others))
                self._longest = max(self._longest, len(words), len(others))

    def matches(self, hypothesis: Sequence[str], reference: Sequence[str]) -> Iterator[Match]:
        """The paraphrases of the reference's phrases, and then those of the hypothesis'."""
        for j, those, i, these in self._pairs(reference, hypothesis):
            yield match(PARAPHRASE, i, j, these, those)
        for i, these, j, those in self._pairs(hypothesis, reference):
            yield match(PARAPHRASE, i, j, these, those)

    def _pairs(self, one: Sequence[str], other: Sequence[str]) -> Iterator[tuple[int, ...]]:
        places: Phrases = {}
        for phrase, start, length in self._phrases(other):
            places.setdefault(phrase, []).append((start, length))
        for phrase, start, length in self._phrases(one):
            for paraphrase in filter(places.__contains__, self._table.get(phrase, ())):
                for place in places[paraphrase]:
                    yield start, length, *place

    def _phrases(self, words: Sequence[str]) -> Iterator[tuple[str, int, int]]:
        for start in range(len(words)):
            for length in range(1, min(self._longest, len(words) - start) + 1):
                yield " ".join(words[start : start + length]), start, length


def _entries(path: Path) -> Iterator[tuple[str, str]]:
    lines = chain.from_iterable(read_blocks(path))
    row = 1
    while block := list(islice(lines, 30_000)):
        while len(block) % 3 and not block[-1].strip():
            block.pop()
        for start in range(0, len(block), 3):
            try:
                float(block[start])
                yield block[start + 1], block[start + 2]
            except ValueError, IndexError:
                raise InputError(
                    f"{path}, line {row + start}: an entry of a paraphrase table is three lines: "
                    "a probability, a phrase and its paraphrase"
                ) from None
        row += len(block)
