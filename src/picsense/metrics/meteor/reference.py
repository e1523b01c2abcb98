"""The statistics of many hypotheses against one reference."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from operator import mul
from typing import NamedTuple

from picsense.metrics.meteor.alignment import EXACT, Match, align, match
from picsense.metrics.meteor.paraphrases import Paraphrases

_Links = frozenset[tuple[int, int]]
"""The module and the position of each reference word that a word matches."""

_word_match = lru_cache(maxsize=1 << 14)(match)


class _Aligned(NamedTuple):
    credits: list[float]
    """For each hypothesis word, the weight of the module that matched it."""
    reference_matches: float
    words: int
    """How many are matched, on both sides together."""
    chunks: int


class Reference:
    """Two words match in a module if they share one of its `keys`. `weight` is a word's."""

    def __init__(
        self,
        words: list[str],
        keys: Callable[[str], Sequence[tuple[int, str]]],
        weight: Callable[[str], float],
        module_weights: Sequence[float],
        paraphrases: Paraphrases | None,
    ) -> None:
        self._words, self._keys, self._weight = words, keys, weight
        self._module_weights, self._paraphrases = module_weights, paraphrases
        self._weights = list(map(weight, words))
        self._total = sum(self._weights)
        self._places: dict[tuple[int, str], list[int]] = {}
        for j, word in enumerate(words):
            for key in keys(word):
                self._places.setdefault(key, []).append(j)
        self._links: dict[str, _Links] = {}
        # The texts of a list differ mostly in words that match nothing, and so align alike.
        self._alignments: dict[tuple[tuple[_Links, ...], tuple[Match, ...]], _Aligned] = {}

    def measure(self, hypothesis: list[str]) -> tuple[float, ...]:
        """The statistics that `Meteor` describes."""
        total, length = self._total, len(self._words)
        if hypothesis == self._words:
            return total, total, total, total, length, 0, length
        for word in set(hypothesis).difference(self._links):
            self._links[word] = self._link(word)
        phrases = self._paraphrases.matches(hypothesis, self._words) if self._paraphrases else ()
        key = tuple(map(self._links.__getitem__, hypothesis)), tuple(phrases)
        if (aligned := self._alignments.get(key)) is None:
            aligned = self._alignments[key] = self._align(*key)
        credits, reference_matches, words, chunks = aligned
        weights = list(map(self._weight, hypothesis))
        matches = sum(map(mul, credits, weights, strict=False))
        return matches, reference_matches, sum(weights), total, words / 2, chunks, length

    def _link(self, word: str) -> _Links:
        return frozenset(
            (key[0], j)
            for key in self._keys(word)
            for j in self._places.get(key, ())
            if key[0] == EXACT or self._words[j] != word
        )

    def _align(self, links: Sequence[_Links], phrases: Sequence[Match]) -> _Aligned:
        candidates: list[list[Match]] = [[] for _ in self._words]
        for module, i, j in sorted([(m, i, j) for i, own in enumerate(links) for m, j in own]):
            candidates[j].append(_word_match(module, i, j))
        for phrase in phrases:
            candidates[phrase.j].append(phrase)
        matches, chunks = align(candidates)
        here, there = [0.0] * len(links), [0.0] * len(candidates)
        for i, j, module, _, those, end, _ in matches:
            credit, after = self._module_weights[module], those.bit_length()
            if end - i == after - j == 1:
                here[i] = there[j] = credit
            else:
                here[i:end], there[j:after] = [credit] * (end - i), [credit] * (after - j)
        unmatched = here.count(0) + there.count(0)
        words = len(here) + len(there) - unmatched
        is_whole = chunks == 1 and not unmatched
        return _Aligned(
            here,
            sum(map(mul, there, self._weights, strict=False)),
            words,
            0 if is_whole else chunks,
        )
