"""MIRA's inner loops. Each step depends on the last, so they are compiled, once, and cached."""

import math
from typing import Any, NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

from picsense.formats.nbest_table import Floats, Integers
from picsense.metrics.meteor.metric import formula

_meteor: Any = njit(formula)


class Problem(NamedTuple):
    """Sentence `s` has the candidates `rows[lists[s]:lists[s + 1]]`."""

    lists: Integers
    rows: Integers
    starts: NDArray[np.uintp]
    columns: NDArray[np.uint32]
    values: Floats
    statistics: Floats
    twins: Integers
    """For each candidate, the first of its sentence that has the same statistics."""
    meteor: Floats
    """METEOR's alpha, beta and gamma. Empty for BLEU."""


@njit(cache=True)
def train_epoch(
    problem: Problem,
    order: Integers,
    weights: Floats,
    lag: Floats,
    background: Floats,
    updates: int,
    cap: float,
    decay: float,
) -> int:
    """Visit the sentences in `order`, and return the new count of updates.

    `lag` sums each change times its number, from which the average of all weights so far follows.
    So an update touches only the features of its two candidates, however many there are.
    """
    lists, rows, starts, columns, values, statistics, twins, meteor = problem
    gains, sums = np.empty(len(rows)), np.empty(len(background))
    difference = np.zeros(len(weights))
    for sentence in order:
        hope = fear = lists[sentence]
        hope_score, fear_score = -math.inf, -math.inf
        for i in range(lists[sentence], lists[sentence + 1]):
            if twins[i] == i:
                for k in range(len(sums)):
                    sums[k] = background[k] + statistics[rows[i], k]
                gains[i] = _gain(sums, meteor)
            score = _dot(starts, columns, values, rows[i], weights)
            if score + gains[twins[i]] > hope_score:
                hope, hope_score = i, score + gains[twins[i]]
            if score - gains[twins[i]] > fear_score:
                fear, fear_score = i, score - gains[twins[i]]
        margin = gains[twins[hope]] - gains[twins[fear]]
        if margin <= 0:
            continue
        pair = ((rows[hope], 1.0), (rows[fear], -1.0))
        for row, sign in pair:
            for k in range(starts[row], starts[row + 1]):
                difference[columns[k]] += sign * values[k]
        loss, norm = margin, 0.0
        for row, sign in pair:
            loss -= sign * _dot(starts, columns, values, row, weights)
            norm += sign * _dot(starts, columns, values, row, difference)
        step = min(cap, loss / norm) if loss > 0 and norm > 0 else 0.0
        updates += step > 0
        for row, _ in pair:
            for k in range(starts[row], starts[row + 1]):
                weights[columns[k]] += step * difference[columns[k]]
                lag[columns[k]] += updates * step * difference[columns[k]]
                difference[columns[k]] = 0
        for k in range(len(sums)):
            background[k] = decay * background[k] + statistics[rows[hope], k]
    return updates


@njit(cache=True)
def choose(problem: Problem, weights: Floats, chosen: Integers) -> None:
    """Put each sentence's top row into `chosen`."""
    lists, rows, starts, columns, values = problem[:5]
    for sentence in range(len(chosen)):
        best = -math.inf
        for i in range(lists[sentence], lists[sentence + 1]):
            score = _dot(starts, columns, values, rows[i], weights)
            if score > best or i == lists[sentence]:
                chosen[sentence], best = rows[i], score


@njit(inline="always")
def _dot(
    starts: NDArray[np.uintp], columns: NDArray[np.uint32], values: Floats, row: int, by: Floats
) -> float:
    total = 0.0
    for k in range(starts[row], starts[row + 1]):
        total += values[k] * by[columns[k]]
    return total


@njit(error_model="numpy")
def _gain(s: Floats, meteor: Floats) -> float:
    """The score, unsmoothed and from 0 to 1, times the reference's length."""
    if len(meteor):
        score = _meteor(s[0], s[1], s[2], s[3], s[4], s[5], meteor[0], meteor[1], meteor[2])
        return float(score * s[6])
    precisions = s[2] * s[3] * s[4] * s[5] / (s[6] * s[7] * s[8] * s[9] + 1e-300)
    brevity = math.exp(1 - s[1] / s[0]) if 0 < s[0] < s[1] else 1.0
    return float(math.sqrt(math.sqrt(precisions)) * brevity * s[1])
