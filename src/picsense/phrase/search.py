"""The stack decoder. Stack k holds translations of k source words, and is filled best first from
the stacks before it, so that only the likeliest extensions meet the language models."""

import heapq
import math
from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

from picsense.formats.nbest_table import Floats, Integers
from picsense.phrase.extraction import DISCONTINUOUS, MONOTONE, SWAP
from picsense.phrase.language import LanguageModels, advance
from picsense.phrase.numbered import BOUNDARY

BEFORE, AFTER, DISTORTION, LANGUAGE = 0, 3, 6, 7
"""Where each feature that depends on a phrase's context begins in a row of `Lattice.features`."""
NONE = -1

OPTION = np.dtype(
    [
        *((name, np.intp) for name in ("start", "end", "length")),
        ("score", float),  # Of the features that need no context.
        ("estimate", float),  # With what the language models say of the phrase alone.
    ]
)
ARC = np.dtype(
    [
        ("previous", np.intp),
        ("option", np.intp),
        ("rival", np.intp),  # The next arc to the same state. The first in this chain is the best.
        ("gap", np.intp),  # The first word that is not translated.
        ("mask", np.intp),  # Bit i is whether the word at gap + i is.
        ("score", float),
        ("outlook", float),  # With an estimate for the rest of the sentence.
    ]
)

_TRIES = 10  # Extensions that are scored for each place in a stack.


class Options(NamedTuple):
    """The ways to translate parts of a sentence. Option 0 is the empty one before its start."""

    rows: NDArray[np.void]
    spans: Integers
    """The n words from place i have the options from [i, n - 1] to before [i, n], best first."""
    symbols: Integers
    """Option × word × language model."""
    reordering: Floats


class Lattice(NamedTuple):
    """Arc 0 is the start. Each other one adds an option to the best arc of an earlier state."""

    arcs: NDArray[np.void]
    features: Floats
    last: int
    """The best arc that ends the sentence."""


def search(
    options: Options, models: LanguageModels, weights: Floats, distortion: int, beam: int
) -> Lattice:
    """`weights` are those of `Lattice.features`. O(words × beam × distortion × phrase length)."""
    words, tries = len(options.spans), _TRIES * beam
    size = 1 + words * tries
    arcs, features = np.empty(size, ARC), np.empty((size, len(weights)))
    arcs[0] = NONE, 0, NONE, 0, 0, 0.0, 0.0
    states = np.empty((size, len(models.roots)), np.intp)
    stacks, slots = np.full((words + 1, beam), NONE), np.empty((4 * tries, 2), np.intp)
    stacks[0, 0] = 0
    futures = np.full((words + 1, words + 1), -math.inf)
    _estimate_futures(options.rows, futures)
    memory = arcs, features, states, stacks, slots
    return Lattice(arcs, features, _fill(options, models, weights, distortion, futures, *memory))


@njit(cache=True, nogil=True)
def _estimate_futures(rows: NDArray[np.void], futures: Floats) -> None:
    """At [i, j], the best that options can do for the words from i to before j."""
    for place in range(len(futures)):
        futures[place, place] = 0
    for option in range(len(rows) - 1, 0, -1):
        start, end = rows[option]["start"], rows[option]["end"]
        for far in range(end, len(futures)):
            score = rows[option]["estimate"] + futures[end, far]
            futures[start, far] = max(futures[start, far], score)


@njit(cache=True, nogil=True)
def _fill(
    options: Options,
    models: LanguageModels,
    weights: Floats,
    distortion: int,
    futures: Floats,
    arcs: NDArray[np.void],
    features: Floats,
    states: Integers,
    stacks: Integers,
    slots: Integers,
) -> int:
    rows, spans, symbols, reordering = options
    nodes, roots = models
    words, count = len(spans), 1
    for model in range(len(roots)):
        states[0, model] = advance(nodes, roots[model], roots[model], int(BOUNDARY))[1]
    for covered in range(1, words + 1):
        queue = _extensions(options, weights, distortion, futures, arcs, stacks, covered)
        for slot in range(len(slots)):
            slots[slot, 1] = NONE
        for _ in range(_TRIES * stacks.shape[1]):
            if not queue:
                break
            cost, previous, option = heapq.heappop(queue)
            row, old, new = rows[option], arcs[previous], arcs[count]
            if option + 1 < spans[row["start"], row["end"] - row["start"]]:
                cost += row["estimate"] - rows[option + 1]["estimate"]
                heapq.heappush(queue, (cost, previous, option + 1))
            new["previous"], new["option"] = previous, option
            new["gap"], new["mask"] = _cover(old["gap"], old["mask"], row["start"], row["end"])
            _reorder(rows, reordering, old["option"], option, words, covered, features, count)
            state = mix(mix(option, new["gap"]), new["mask"])
            for model in range(len(roots)):
                total, node = 0.0, states[previous, model]
                for i in range(row["length"] + (covered == words)):
                    word = symbols[option, i, model] if i < row["length"] else BOUNDARY
                    score, node = advance(nodes, roots[model], node, word)
                    total += score
                features[count, LANGUAGE + model], states[count, model] = total, node
                state = mix(state, node)
            new["score"] = old["score"] + row["score"]
            for i in range(len(weights)):
                new["score"] += weights[i] * features[count, i]
            rest = _future(futures, weights[DISTORTION], new["gap"], new["mask"], row["end"])
            new["outlook"] = new["score"] + rest
            _recombine(arcs, slots, state * (covered < words), count)
            count += 1
        _prune(arcs, slots, stacks, covered)
    return int(stacks[words, 0])


@njit()
def _extensions(
    options: Options,
    weights: Floats,
    distortion: int,
    futures: Floats,
    arcs: NDArray[np.void],
    stacks: Integers,
    covered: int,
) -> list[tuple[float, int, int]]:
    """A heap with the best option for each hypothesis and stretch that lead into a stack."""
    rows, spans, _, reordering = options
    queue = []
    for length in range(1, min(spans.shape[1], covered + 1)):
        for place in range(stacks.shape[1]):
            previous = stacks[covered - length, place]
            if previous == NONE:
                break
            old = arcs[previous]
            before, gap = rows[old["option"]], old["gap"]
            # As in Moses, a phrase must end near enough to the first gap to jump back to it.
            for start in range(gap, min(gap + max(distortion - length, 0) + 1, len(spans))):
                option, end = spans[start, length - 1], start + length
                is_taken = old["mask"] >> (start - gap) & ((1 << length) - 1)
                if is_taken or option == spans[start, length]:
                    continue
                kind = _orientation(before["start"], before["end"], start, end)
                new_gap, mask = _cover(gap, old["mask"], start, end)
                score = old["score"] + rows[option]["estimate"]
                score += weights[AFTER + kind] * reordering[old["option"], AFTER + kind]
                score -= weights[DISTORTION] * abs(start - before["end"])
                score += _future(futures, weights[DISTORTION], new_gap, mask, end)
                queue.append((-score, previous, option))
    heapq.heapify(queue)
    return queue


@njit()
def _reorder(
    rows: NDArray[np.void],
    reordering: Floats,
    before: int,
    option: int,
    words: int,
    covered: int,
    features: Floats,
    arc: int,
) -> None:
    """Write an arc's features of distortion and orientation."""
    start, end = rows[option]["start"], rows[option]["end"]
    for i in range(DISTORTION):
        features[arc, i] = 0
    features[arc, DISTORTION] = -abs(start - rows[before]["end"])
    kind = _orientation(rows[before]["start"], rows[before]["end"], start, end)
    features[arc, BEFORE + kind] = reordering[option, BEFORE + kind]
    features[arc, AFTER + kind] = reordering[before, AFTER + kind]
    if covered == words:
        kind = MONOTONE if end == words else DISCONTINUOUS
        features[arc, AFTER + kind] += reordering[option, AFTER + kind]


@njit()
def _recombine(arcs: NDArray[np.void], slots: Integers, state: int, arc: int) -> None:
    """Chain an arc to those with the same future. `slots` is a hash table of each state's best."""
    slot = state % len(slots)
    while slots[slot, 1] != NONE and slots[slot, 0] != state:
        slot = (slot + 1) % len(slots)
    best = slots[slot, 1]
    if best == NONE or arcs[arc]["score"] > arcs[best]["score"]:
        slots[slot, 0], slots[slot, 1], arcs[arc]["rival"] = state, arc, best
    else:
        arcs[arc]["rival"], arcs[best]["rival"] = arcs[best]["rival"], arc


@njit()
def _prune(arcs: NDArray[np.void], slots: Integers, stacks: Integers, covered: int) -> None:
    queue = []
    for slot in range(len(slots)):
        arc = slots[slot, 1]
        if arc != NONE:
            queue.append((-arcs[arc]["outlook"], arc, slot))
    heapq.heapify(queue)
    for place in range(min(len(queue), stacks.shape[1])):
        stacks[covered, place] = heapq.heappop(queue)[1]


@njit()
def _future(futures: Floats, per_jump: float, gap: int, mask: int, end: int) -> float:
    """An estimate for the words that are left, and for the jumps that they will need at least."""
    score, start, place = -per_jump * abs(end - gap), gap, gap
    while mask:
        if mask & 1:
            score += futures[start, place] - per_jump
            start = place + 1
        mask, place = mask >> 1, place + 1
    return float(score + futures[start, -1])


@njit()
def _cover(gap: int, mask: int, start: int, end: int) -> tuple[int, int]:
    mask |= ((1 << (end - start)) - 1) << (start - gap)
    while mask & 1:
        gap, mask = gap + 1, mask >> 1
    return gap, mask


@njit()
def _orientation(last_start: int, last_end: int, start: int, end: int) -> int:
    return MONOTONE if start == last_end else SWAP if end == last_start else DISCONTINUOUS


@njit()
def mix(state: int, number: int) -> int:
    """64 bits for a sequence of numbers."""
    state = (state ^ state >> 29) * 0x5851F42D4C957F2D + 0x14057B7EF767814F
    return (state ^ state >> 32) * 0x2545F4914F6CDD1D + number
