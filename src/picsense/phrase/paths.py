"""The best different translations in a lattice."""

import heapq

import numpy as np
from numba import njit
from numpy.typing import NDArray

from picsense.formats.nbest_table import Integers
from picsense.phrase.numbered import BOUNDARY
from picsense.phrase.search import NONE, mix


@njit(cache=True, nogil=True)
def best_paths(arcs: NDArray[np.void], last: int, words: Integers, paths: Integers) -> int:
    """Fill rows of `paths` with the arcs of each text's best derivation, and return how many.

    A* from the end of the sentence, where a state's best score is an exact estimate of the rest.
    Most derivations only cut the same text into other phrases: those meet in one state with the
    same words after it, and only the first goes on. `words` has a row for each option.
    """
    tails = [(NONE, NONE, 0)]  # An arc, the tail after it, and a hash of their words.
    queue = [(0.0, 0, last)]  # The loss against the best path, minus the tail's number, a state.
    seen, found = {0}, 0
    while queue and found < len(paths):
        loss, tail, state = heapq.heappop(queue)
        tail = -tail  # Of equals the newest is first, so that ties lead to the start at once.
        text = tails[tail][2]
        if mix(text, state) in seen:
            continue
        seen.add(mix(text, state))
        if state == 0:
            place = 0
            while tail:
                paths[found, place], tail, _ = tails[tail]
                place += 1
            found += 1
            continue
        arc = state
        while arc != NONE:
            longer = text
            for i in range(words.shape[1] - 1, -1, -1):
                word = words[arcs[arc]["option"], i]
                if word != BOUNDARY:
                    longer = mix(longer, word)
            more = arcs[state]["score"] - arcs[arc]["score"]
            heapq.heappush(queue, (loss + more, -len(tails), arcs[arc]["previous"]))
            tails.append((arc, tail, longer))
            arc = arcs[arc]["rival"]
    return found
