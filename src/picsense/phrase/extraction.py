"""Every pair of phrases that agrees with the word links (Koehn et al. 2003), in the whole corpus
at once."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from picsense.formats.nbest_table import Integers, starts_of
from picsense.models.alignment import Links
from picsense.phrase.numbered import BOUNDARY

MONOTONE, SWAP, DISCONTINUOUS = range(3)

_FAR = 1 << 40


@dataclass(frozen=True)
class Side:
    """One language's text. Link `i` joins its place `here[i]` to the other's place `there[i]`."""

    text: Integers
    here: Integers
    there: Integers

    @cached_property
    def lowest(self) -> Integers:
        """For each place, the first that it is linked to."""
        places = np.full(len(self.text), _FAR)
        np.minimum.at(places, self.here, self.there)
        return places

    @cached_property
    def highest(self) -> Integers:
        """The last, or -1."""
        places = np.full(len(self.text), -1)
        np.maximum.at(places, self.here, self.there)
        return places

    def reach(self, longest: int) -> tuple[Integers, Integers]:
        """`lowest` and `highest` for stretches: at [n - 1, i], of the n words from place i on."""
        shifts = range(longest)
        return (
            np.minimum.accumulate([np.roll(self.lowest, -n) for n in shifts]),
            np.maximum.accumulate([np.roll(self.highest, -n) for n in shifts]),
        )

    def linked_around(self, starts: Integers, ends: Integers) -> tuple[Integers, Integers]:
        """The nearest linked place before each stretch, and the nearest after it."""
        linked, before = np.flatnonzero(self.highest >= 0), starts_of(np.sign(self.highest + 1))
        return linked[before[starts] - 1], linked[before[ends]]


class Spans(NamedTuple):
    """Places in the two texts. An end is the place after the last word."""

    source_starts: Integers
    source_ends: Integers
    target_starts: Integers
    target_ends: Integers


def linked(source: Integers, target: Integers, links: Sequence[Links]) -> tuple[Side, Side]:
    """Two numbered texts, joined by each sentence's links, and boundary to boundary."""
    boundaries = np.column_stack([np.flatnonzero(text == BOUNDARY) for text in (source, target)])
    offsets = np.repeat(boundaries[:-1] + 1, list(map(len, links)), axis=0)
    within = np.array([link for sentence in links for link in sentence], np.intp).reshape(-1, 2)
    here, there = np.concatenate([boundaries, offsets + within]).T
    return Side(source, here, there), Side(target, there, here)


def extract(source: Side, target: Side, longest: int) -> Spans:
    """The pairs that hold a link, and from which none leads out. O(words × longest³)."""
    firsts, lasts = source.reach(longest)
    back_firsts, back_lasts = target.reach(longest)
    boundaries = np.flatnonzero(source.text == BOUNDARY)
    places = np.arange(len(source.text))
    room = boundaries[np.searchsorted(boundaries, places)] - places
    fits = (np.arange(longest)[:, None] < room) & (lasts >= 0) & (lasts - firsts < longest)
    extra, starts = np.nonzero(fits)
    first, last = firsts[fits], lasts[fits]
    back = last - first, first
    is_closed = (back_firsts[back] >= starts) & (back_lasts[back] <= starts + extra)
    tight = np.array([starts, starts + extra + 1, first, last + 1])[:, is_closed]
    # A target phrase may also take in the unlinked words beside it.
    before, after = target.linked_around(tight[2], tight[3])
    found = []
    for left in range(longest):
        for right in range(longest - left):
            start, end = tight[2] - left, tight[3] + right
            is_free = (start > before) & (end <= after) & (end - start <= longest)
            found.append(tight[:, is_free] + [[0], [0], [-left], [right]])
    return Spans(*np.concatenate(found, axis=1))


def with_every_word(spans: Spans, source: Side) -> Spans:
    """A word that is only ever translated as part of a phrase gets each of its links as a pair."""
    alone = source.text[spans.source_starts[spans.source_ends - spans.source_starts == 1]]
    lacking = np.isin(source.text[source.here], np.append(alone, BOUNDARY), invert=True)
    here, there = source.here[lacking], source.there[lacking]
    return Spans(*np.concatenate([spans, [here, here + 1, there, there + 1]], axis=1))


def orientations(spans: Spans, source: Side, target: Side) -> tuple[Integers, Integers]:
    """How each pair stands to the target words before it, and how those after it stand to it."""
    left, right = source.linked_around(spans.source_starts, spans.source_ends)
    before, after = target.linked_around(spans.target_starts, spans.target_ends)
    first, second = (
        np.select(tests, [MONOTONE, SWAP], DISCONTINUOUS)
        for tests in (
            [target.highest[before] == left, target.lowest[before] == right],
            [target.lowest[after] == right, target.highest[after] == left],
        )
    )
    return first, second
