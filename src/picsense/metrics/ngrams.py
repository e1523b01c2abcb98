"""Counting the n-grams of many texts at once, with one sort for all orders."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from picsense.formats.nbest_table import Floats, Integers, starts_of

_CELLS = 1 << 18  # Machine words at a time.


@dataclass(frozen=True)
class Texts:
    """Texts as numbers from 1, for words or characters, one after another. A 0 ends each."""

    symbols: Integers
    lengths: Integers

    @classmethod
    def of(cls, symbols: Integers) -> Texts:
        return cls(symbols, np.diff(np.flatnonzero(symbols == 0), prepend=-1) - 1)

    def totals(self, order: int) -> Integers:
        """How many n-grams each text has: (texts, order)."""
        return (self.lengths[:, None] - np.arange(order)).clip(0)


def clipped_matches(
    texts: Texts, segments: Integers, is_reference: NDArray[np.bool_], order: int
) -> Floats:
    """Each text's n-grams that its segment's references hold, each at most as often as one does.

    Returns (texts, order). O(symbols × log symbols).
    """
    count = len(texts.lengths)
    owners, numbers, is_whole = _number(texts, order, segments)
    matches = np.empty((count, order))
    for n in range(order):
        pairs, times = np.unique((numbers[n] * count + owners)[is_whole[n]], return_counts=True)
        ngrams, holders = np.divmod(pairs, count)
        allowed = np.zeros(len(owners), np.intp)
        held = is_reference[holders]
        np.maximum.at(allowed, ngrams[held], times[held])
        matches[:, n] = np.bincount(holders, np.minimum(times, allowed[ngrams]), count)
    return matches


def pairwise_matches(texts: Texts, order: int) -> Floats:
    """The clipped matches between every two texts: (texts, texts, order).

    The smaller of two counts is the number of levels that both reach. So with a bit for each
    n-gram and level, a pair's matches are the bits that it shares. O(texts² × distinct n-grams).
    """
    count = len(texts.lengths)
    owners, numbers, is_whole = _number(texts, order)
    firsts = starts_of(numbers[:, -1] + 1)
    cells = ((numbers + firsts[:-1, None]) * count + owners)[is_whole]
    times = np.bincount(cells, minlength=firsts[-1] * count).reshape(-1, count)  # (n-grams, texts)
    levels = times.max(axis=1)
    # Levels that no text reaches fill up each order's last machine word.
    levels[firsts[1:] - 1] += 64 - np.add.reduceat(levels, firsts[:-1]) % 64
    starts = starts_of(levels)
    ngrams = np.repeat(np.arange(len(levels)), levels)
    reaches = np.arange(len(ngrams)) - starts[ngrams] < times[ngrams].T  # (texts, bits)
    words = np.packbits(reaches.ravel()).view(np.uint64).reshape(count, -1)
    matches = np.empty((count, count, order))
    step = max(_CELLS // words.size, 1)
    for row in range(0, count, step):
        shared = np.bitwise_count(words[row : row + step, None] & words)
        matches[row : row + step] = np.add.reduceat(shared, starts[firsts[:-1]] // 64, 2, np.intp)
    return matches


def _number(
    texts: Texts, order: int, segments: Integers | None = None
) -> tuple[Integers, Integers, NDArray[np.bool_]]:
    """Sort all positions by what follows them, which brings equal n-grams of every order together.

    Returns, for each position, its text; and for each order and position a number that equal
    n-grams of one segment share, and whether that n-gram ends within its text.
    """
    size = len(texts.symbols)
    owners = np.repeat(np.arange(len(texts.lengths)), texts.lengths + 1)
    # The narrowest type, because NumPy sorts small integers by radix.
    padded = np.zeros(size + order, np.min_scalar_type(texts.symbols.max()))
    padded[:size] = texts.symbols
    keys: list[NDArray[np.integer]] = [padded[n : n + size] for n in range(order)]
    if segments is not None:
        keys.insert(0, segments.astype(np.min_scalar_type(segments.max()))[owners])
    by_content = np.lexsort(keys[::-1])
    numbers = np.zeros((len(keys), size), np.intp)
    is_new = np.zeros(size - 1, bool)
    for row, key in zip(numbers, keys, strict=True):
        column = key[by_content]
        is_new |= column[1:] != column[:-1]
        np.cumsum(is_new, out=row[1:])
    owners = owners[by_content]
    left = starts_of(texts.lengths + 1)[1:][owners] - 1 - by_content
    return owners, numbers[-order:], left > np.arange(order)[:, None]
