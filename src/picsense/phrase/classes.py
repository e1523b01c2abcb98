"""Classes of words that stand in like places, by the exchange algorithm (Kneser and Ney 1993).

They tend to follow part of speech, gender and case, so a language model over them sees agreement
in word sequences that it has never met.
"""

import numpy as np
from numba import njit

from picsense.formats.nbest_table import Floats, Integers
from picsense.phrase.numbered import RESERVED, key, parts

_SWEEPS = 6


def word_classes(text: Integers, size: int, count: int) -> Integers:
    """A class for each word below `size`. The reserved words keep their numbers, and the others
    share the next `count`. O(different bigrams × count).
    """
    frequencies = np.bincount(text, minlength=size)
    words = RESERVED + np.argsort(-frequencies[RESERVED:], kind="stable")
    classes = np.arange(size)
    classes[words] = RESERVED + np.arange(len(words)) % count
    # Side 0 of a word is what follows it, and side 1 what precedes it.
    keys = np.concatenate([key(2 * text[:-1], text[1:]), key(2 * text[1:] + 1, text[:-1])])
    keys, counts = np.unique(keys, return_counts=True)
    sides, neighbours = parts(keys)
    starts = np.searchsorted(sides, np.arange(2 * size + 1))
    pairs = np.zeros((2, RESERVED + count, RESERVED + count), np.intp)
    np.add.at(pairs, (sides % 2, classes[neighbours], classes[sides // 2]), counts)
    sizes = np.bincount(classes[text], minlength=RESERVED + count)
    n = np.arange(2 * len(text) + 1.0)
    n_log_n = n * np.log(np.maximum(n, 1))
    for _ in range(_SWEEPS):
        _sweep(words, frequencies, starts, neighbours, counts, classes, pairs, sizes, n_log_n)
    return classes


@njit(cache=True)
def _sweep(
    words: Integers,
    frequencies: Integers,
    starts: Integers,
    neighbours: Integers,
    counts: Integers,
    classes: Integers,
    pairs: Integers,
    sizes: Integers,
    n_log_n: Floats,
) -> None:
    """Move each word to the class under which a bigram model of classes likes the text best.

    `pairs[side, a, b]` is how often class `a` stands on that side of class `b`.
    """
    beside, gains = np.zeros((2, len(sizes)), np.intp), np.zeros(len(sizes))
    for word in words:
        repeats = 0
        for side in range(2):
            for other in range(len(sizes)):
                beside[side, other] = 0
            for i in range(starts[2 * word + side], starts[2 * word + side + 1]):
                if neighbours[i] == word:
                    repeats = counts[i]
                else:
                    beside[side, classes[neighbours[i]]] += counts[i]
        _add(pairs, beside, repeats, classes[word], -1)
        sizes[classes[word]] -= frequencies[word]
        for own in range(len(sizes)):
            gains[own] = 2 * (n_log_n[sizes[own]] - n_log_n[sizes[own] + frequencies[word]])
            # The class beside itself grows from both sides at once, and is counted for each below.
            n, after, before = pairs[0, own, own], beside[0, own], beside[1, own]
            gains[own] += n_log_n[n + after + before + repeats] + n_log_n[n]
            gains[own] -= n_log_n[n + after] + n_log_n[n + before]
        for side in range(2):
            for other in range(len(sizes)):
                more = beside[side, other]
                if more:
                    for own in range(len(sizes)):
                        n = pairs[side, other, own]
                        gains[own] += n_log_n[n + more] - n_log_n[n]
        for own in range(RESERVED, len(sizes)):
            if gains[own] > gains[classes[word]]:
                classes[word] = own
        _add(pairs, beside, repeats, classes[word], 1)
        sizes[classes[word]] += frequencies[word]


@njit()
def _add(pairs: Integers, beside: Integers, repeats: int, own: int, sign: int) -> None:
    for side in range(2):
        pairs[side, own, own] += sign * repeats
        for other in range(beside.shape[1]):
            pairs[side, other, own] += sign * beside[side, other]
            pairs[1 - side, own, other] += sign * beside[side, other]
