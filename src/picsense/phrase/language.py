"""N-gram language models, with interpolated modified Kneser-Ney (Chen and Goodman 1998)."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

from picsense.formats.nbest_table import Floats, Integers, starts_of
from picsense.phrase.numbered import BOUNDARY, Ngrams, parts

NODE = np.dtype(
    [("word", "<i4"), ("first", "<i4"), ("shorter", "<i4"), ("score", "<f4"), ("backoff", "<f4")]
)
"""An n-gram: its last word, its first continuation, the n-gram without its first word, and two
natural logarithms. Its continuations are in order, and end where the next node's begin."""

Nodes = NDArray[np.void]


class LanguageModels(NamedTuple):
    """Several models in one array. A model's state is the node of the words that still matter."""

    nodes: Nodes
    roots: Integers
    """Each model's state without any context."""

    @classmethod
    def of(cls, models: Sequence[Nodes]) -> LanguageModels:
        sizes = list(map(len, models))
        nodes, roots = np.concatenate(models), starts_of(sizes)[:-1]
        for field in ("first", "shorter"):
            nodes[field] += np.repeat(roots, sizes)
        return cls(nodes, roots)


def estimate(text: Integers, order: int, size: int) -> Nodes:
    """A model of a text whose words are below `size`. O(order × words × log words)."""
    ngrams, found = Ngrams.of(text, order, size)
    contexts, words = parts(ngrams.keys)
    total = len(words)
    lengths, shorter = np.zeros(total, np.intp), np.zeros(total, np.intp)
    lengths[1 : size + 1] = 1
    is_whole = np.zeros(total, bool)  # No word can stand before it, so it keeps its own count.
    for n in range(1, order):
        places = np.flatnonzero(found[n] >= 0)
        lengths[found[n, places]] = n + 1
        shorter[found[n, places]] = found[n - 1, places + 1]
        is_whole[found[n, places]] = text[places] == BOUNDARY
    counts = np.where(
        is_whole | (lengths == order),
        np.bincount(found[found >= 0], minlength=total),
        np.bincount(shorter, minlength=total),
    )
    probabilities, backoffs = np.full(total, 1 / size), np.ones(total)
    for n in range(1, order + 1):
        level = np.flatnonzero(lengths == n)
        context, taken = contexts[level], discounts(counts[level])
        sums = np.bincount(context, counts[level])[context]
        backoffs[context] = np.bincount(context, taken)[context] / sums
        lower = backoffs[context] * probabilities[shorter[level]]
        probabilities[level] = (counts[level] - taken) / sums + lower
    nodes = np.zeros(total + 1, NODE)
    nodes["first"] = np.searchsorted(contexts, np.arange(total + 1))
    nodes["word"][1:-1], nodes["shorter"][:-1] = words[1:], shorter
    nodes["score"][:-1], nodes["backoff"][:-1] = np.log(probabilities), np.log(backoffs)
    return nodes


def discounts(counts: Integers) -> Floats:
    """What to take from each count: one amount for 1, one for 2, and one for more."""
    classes = np.arange(1, 4)
    n = np.bincount(np.minimum(counts, 5), minlength=5)
    amounts = classes / 2  # For a text too small or too regular to tell.
    if n[1:5].all():
        estimated = classes - (classes + 1) * n[1] / (n[1] + 2 * n[2]) * n[2:5] / n[1:4]
        amounts = np.where(estimated > 0, estimated, amounts)
    return np.append(0.0, amounts)[np.minimum(counts, 3)]


@njit(cache=True, nogil=True)
def advance(nodes: Nodes, root: int, state: int, word: int) -> tuple[float, int]:
    """A word's log-probability in a state, and the state after it."""
    score, found = 0.0, root + 1 + word
    while state != root:
        low, end = nodes[state]["first"], nodes[state + 1]["first"]
        high = end
        while low < high:
            middle = (low + high) >> 1
            if nodes[middle]["word"] < word:
                low = middle + 1
            else:
                high = middle
        if low < end and nodes[low]["word"] == word:
            found = low
            break
        score += nodes[state]["backoff"]
        state = nodes[state]["shorter"]
    score += nodes[found]["score"]
    while nodes[found]["first"] == nodes[found + 1]["first"]:
        found = nodes[found]["shorter"]
    return score, found
