"""The phrase table: each source phrase's translations, with their scores and their reordering."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from picsense.formats.nbest_table import Floats, Integers
from picsense.phrase.extraction import Side, Spans, extract, orientations, with_every_word
from picsense.phrase.language import discounts
from picsense.phrase.numbered import BOUNDARY, Ngrams, key, parts

_MOST_TRANSLATIONS = 50
_PRIOR = 0.5  # How many sightings the corpus's own shares of the orientations count for.


class PhraseTable(NamedTuple):
    """The source phrase with the number `i` has the rows `starts[i]:starts[i + 1]`."""

    phrases: Integers
    """The keys of the source phrases' `Ngrams`."""
    starts: NDArray[np.int32]
    words: NDArray[np.int32]
    """Each row's target phrase, filled up with boundaries."""
    scores: NDArray[np.float32]
    """Logarithms, in Moses' order: p(f|e), lex(f|e), p(e|f), lex(e|f), for source f, target e."""
    reordering: NDArray[np.float32]
    """Logarithms: each orientation to the phrase before, then of the phrase after."""


def build_table(source: Side, target: Side, longest: int) -> PhraseTable:
    spans = with_every_word(extract(source, target, longest), source)
    phrases, sources = _phrases(source, spans.source_starts, spans.source_ends, longest)
    _, targets = _phrases(target, spans.target_starts, spans.target_ends, longest)
    keys, pairs, counts = np.unique(key(sources, targets), return_inverse=True, return_counts=True)
    sources, targets = parts(keys)
    inverse = _lexical(source, target, spans.source_starts, spans.source_ends)
    direct = _lexical(target, source, spans.target_starts, spans.target_ends)
    # A pair that was seen with different links takes the likeliest.
    seen = np.lexsort((inverse + direct, pairs))[np.cumsum(counts) - 1]
    scores = np.column_stack(
        [
            _smoothed(counts, sources, targets),
            inverse[seen],
            _smoothed(counts, targets, sources),
            direct[seen],
        ]
    )
    rows = best_of_each(sources, scores[:, 2] + scores.mean(axis=1), _MOST_TRANSLATIONS)
    places = spans.target_starts[seen[rows], None] + np.arange(longest)
    is_inside = places < spans.target_ends[seen[rows], None]
    return PhraseTable(
        phrases.keys,
        np.searchsorted(sources[rows], np.arange(len(phrases.keys) + 1)).astype(np.int32),
        np.where(is_inside, target.text.take(places, mode="clip"), BOUNDARY).astype(np.int32),
        scores[rows].astype(np.float32),
        _reordering(spans, source, target, pairs, counts)[rows].astype(np.float32),
    )


def best_of_each(groups: Integers, scores: Floats, most: int) -> Integers:
    """The places of each group's best, in order of group and then of falling score."""
    order = np.lexsort((-scores, groups))
    ranks = np.arange(len(order)) - np.searchsorted(groups[order], groups[order])
    return order[ranks < most]


def _phrases(side: Side, starts: Integers, ends: Integers, longest: int) -> tuple[Ngrams, Integers]:
    ngrams, found = Ngrams.of(side.text, longest, int(side.text.max()) + 1)
    return ngrams, found[ends - starts - 1, starts]


def _smoothed(counts: Integers, phrases: Integers, given: Integers) -> Floats:
    """log p(phrase | given) for each pair, with Kneser-Ney smoothing (Foster et al. 2006)."""
    taken = discounts(counts)
    lower = np.bincount(phrases)[phrases] / len(phrases)
    mass = counts - taken + np.bincount(given, taken)[given] * lower
    return np.asarray(np.log(mass / np.bincount(given, counts)[given]))


def _lexical(side: Side, other: Side, starts: Integers, ends: Integers) -> Floats:
    """The log-probability of each stretch, word by word, given the words that it is linked to."""
    unlinked = np.flatnonzero(side.highest < 0)
    places = np.concatenate([side.here, unlinked])
    nothing = np.full(len(unlinked), other.text.max() + 1)
    given = np.concatenate([other.text[side.there], nothing])
    _, pairs, counts = np.unique(
        key(given, side.text[places]), return_inverse=True, return_counts=True
    )
    means = np.bincount(places, counts[pairs] / np.bincount(given)[given]) / np.bincount(places)
    sums = np.cumsum(np.log(means))
    return np.asarray(sums[ends - 1] - sums[starts - 1])


def _reordering(
    spans: Spans, source: Side, target: Side, pairs: Integers, counts: Integers
) -> Floats:
    shares = []
    for kinds in orientations(spans, source, target):
        seen = np.bincount(3 * pairs + kinds, minlength=3 * len(counts)).reshape(-1, 3)
        usual = (seen.sum(axis=0) + 1) / (len(pairs) + 3)
        shares.append((seen + _PRIOR * usual) / (counts[:, None] + _PRIOR))
    return np.asarray(np.log(np.hstack(shares)))
