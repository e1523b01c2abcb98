"""k-best batch MIRA (Cherry and Foster 2012)."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from picsense.errors import require
from picsense.formats.nbest_table import Features, Floats, Integers, starts_of
from picsense.metrics.meteor.metric import Meteor
from picsense.rank.measured import MeasuredList
from picsense.rank.tuners import Tuner

if TYPE_CHECKING:
    from picsense.rank.mira_steps import Problem


@dataclass(frozen=True)
class Mira(Tuner):
    """With the defaults of Moses' kbmira. O(epochs × feature values that are present).

    `cap` bounds a step, and `decay` fades the background corpus that each sentence is scored with.
    A `seed` of None keeps the sentences in their order.
    """

    epochs: int = 60
    cap: float = 0.01
    decay: float = 0.999
    seed: int | None = 0

    def _search(self, measured: MeasuredList, weights: Floats) -> tuple[Floats, list[float]]:
        require("lists", "numba")
        from picsense.rank.mira_steps import choose, train_epoch

        problem = _problem(measured)
        chosen = np.empty(len(problem.lists) - 1, np.intp)

        def score(weights: Floats) -> float:
            choose(problem, weights, chosen)
            return measured.score(chosen)

        best, scores = weights.copy(), [score(weights)]
        lag, background, updates = np.zeros_like(weights), np.ones(problem.statistics.shape[1]), 0
        order, generator = np.arange(len(problem.lists) - 1), np.random.default_rng(self.seed)
        for _ in range(self.epochs):
            if self.seed is not None:
                generator.shuffle(order)
            settings = float(self.cap), float(self.decay)
            updates = train_epoch(problem, order, weights, lag, background, updates, *settings)
            # As in kbmira, the initial weights are in the sum but not in the count.
            averaged = ((updates + 1) * weights - lag) / max(updates, 1)
            scores.append(score(averaged))
            if scores[-1] > max(scores[:-1]):
                best = averaged
        return best, scores


def _problem(measured: MeasuredList) -> Problem:
    from picsense.rank.mira_steps import Problem

    table, metric, features = measured.table, measured.metric, measured.table.features
    rows = np.flatnonzero(table.may_win)
    # No weights could set a candidate before an earlier one with the same features.
    firsts = _first_alike(_fingerprints(features)[rows], table.sentences[rows])
    rows = rows[firsts == np.arange(len(rows))]
    sentences, statistics = table.sentences[rows], np.ascontiguousarray(measured.statistics)
    marks = _fingerprints(Features.from_matrix([""] * statistics.shape[1], statistics))
    return Problem(
        starts_of(np.unique_counts(sentences).counts),
        rows,
        features.starts.astype(np.uintp),
        features.columns,
        features.values,
        statistics,
        _first_alike(marks[rows], sentences),
        np.array(metric.parameters[:3] if isinstance(metric, Meteor) else [], float),
    )


def _fingerprints(features: Features) -> NDArray[np.uint64]:
    """64 bits that two rows share if their values are equal, an absent one being 0."""
    salts = np.random.default_rng(0).integers(1 << 63, size=len(features.names), dtype=np.uint64)
    bits = (features.values + 0.0).view(np.uint64)  # Adding 0 makes -0 equal to it.
    bits ^= bits >> 32
    bits *= (2 * salts + 1)[features.columns]
    bits ^= bits >> 29
    sums = np.zeros(len(bits) + 1, np.uint64)
    np.cumsum(bits, out=sums[1:])
    return np.diff(sums[features.starts])


def _first_alike(marks: NDArray[np.uint64], sentences: Integers) -> Integers:
    """For each place, the first one with the same mark in the same sentence."""
    keys = marks + sentences.astype(np.uint64) * np.uint64(0x9E3779B97F4A7C15)
    _, firsts, groups = np.unique(keys, return_index=True, return_inverse=True)
    return firsts[groups]
