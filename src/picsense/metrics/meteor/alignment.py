"""METEOR's beam search for an alignment. It is not optimal, and its faults decide the scores."""

from collections.abc import Sequence
from operator import itemgetter
from typing import Any, NamedTuple

BEAM = 40
EXACT, STEM, SYNONYM, PARAPHRASE = range(4)

# A path's rank is one integer, lower for better: more cover, then fewer chunks, then less distance.
_CHUNK = 1 << 36
_COVER = 1 << 52
_RANK = itemgetter(0)
_NONE = -1


class Match(NamedTuple):
    """Hypothesis words from `i` that match reference words from `j`, and the same as bit masks."""

    i: int
    j: int
    module: int
    hypothesis_words: int
    reference_words: int
    end: int
    """The position after its last hypothesis word."""
    gain: int
    """What it adds to a path's rank."""


def match(
    module: int, i: int, j: int, hypothesis_length: int = 1, reference_length: int = 1
) -> Match:
    cover = 2 if module == EXACT else hypothesis_length // 2 + reference_length // 2
    masks = ((1 << hypothesis_length) - 1) << i, ((1 << reference_length) - 1) << j
    return Match(i, j, module, *masks, i + hypothesis_length, -cover * _COVER)


_Path = tuple[int, int, int, int, Any]
"""Its rank; its words on both sides; its open chunk's end; its matches, as a linked list."""


def align(candidates: Sequence[Sequence[Match]]) -> tuple[list[Match], int]:
    """The matches to keep, and their chunks, given the candidates at each reference word.

    O(candidates × BEAM).
    """
    hypothesis = reference = contested_hypothesis = contested_reference = 0
    for found in candidates:
        for _, _, _, these, those, _, _ in found:
            contested_hypothesis |= hypothesis & these
            contested_reference |= reference & those
            hypothesis |= these
            reference |= those
    kept = []
    paths: list[_Path] = [(0, 0, 0, _NONE, None)]
    inside = 0
    for j, found in enumerate(candidates):
        if inside >> j & 1:
            continue
        if len(found) == 1 and not (
            found[0].hypothesis_words & contested_hypothesis
            or found[0].reference_words & contested_reference
        ):
            # Every path takes an uncontested match, so only the chunks can tell them apart.
            kept.append(found[0])
            i, _, _, _, those, after, _ = found[0]
            inside |= those
            paths = [
                (rank if end in (_NONE, i) else rank + _CHUNK, used, taken, after, matches)
                for rank, used, taken, end, matches in paths
            ]
        else:
            paths = _branch(paths, j, found)
        if len(paths) > 1:
            paths.sort(key=_RANK)
            del paths[BEAM:]
    ranks = [rank if end == _NONE else rank + _CHUNK for rank, _, _, end, _ in paths]
    best = min(ranks)
    matches = paths[ranks.index(best)][-1]
    while matches:
        last, matches = matches
        kept.append(last)
    return kept, best % _COVER // _CHUNK


def _branch(paths: Sequence[_Path], j: int, found: Sequence[Match]) -> list[_Path]:
    """Each path extended by each candidate that it can take at word `j`, and then by none."""
    branches: list[_Path] = []
    for path in paths:
        rank, used, taken, end, matches = path
        if taken >> j & 1:
            branches.append(path)
            continue
        for candidate in found:
            i, _, _, these, those, after, gain = candidate
            if not used & these:
                step = gain if end in (_NONE, i) else gain + _CHUNK
                branches.append(
                    (rank + step, used | these, taken | those, after, (candidate, matches))
                )
                rank += abs(i - j)  # The official scorer charges the path that did not take it.
        branches.append((rank if end == _NONE else rank + _CHUNK, used, taken, _NONE, matches))
    return branches
