"""Minimum risk training (Smith and Eisner 2006)."""

from dataclasses import dataclass

import numpy as np

from picsense.errors import require
from picsense.formats.nbest_table import Floats, is_sparse
from picsense.rank.measured import MeasuredList
from picsense.rank.tuners import Tuner

_NUDGE = 1e-3  # Of each summed statistic, to find the metric's slope.
_MOST_STEPS = 200


@dataclass(frozen=True)
class Risk(Tuner):
    """Maximises the score of the expected statistics, under a softmax of the weighted sums.

    That is smooth, so L-BFGS finds the weights, even where features are nearly alike and MIRA's
    steps go to and fro. `penalty` is on the squared weights, with each dense feature scaled by how
    much it varies among a sentence's candidates. O(steps × feature values that are present).
    """

    penalty: float = 1e-4

    def _search(self, measured: MeasuredList, weights: Floats) -> tuple[Floats, list[float]]:
        require("lists", "scipy")
        from scipy.optimize import minimize
        from scipy.sparse import csr_array

        table, features = measured.table, measured.table.features
        rows = np.flatnonzero(table.may_win)
        _, starts, owners = np.unique(table.sentences[rows], return_index=True, return_inverse=True)
        shape = len(table.texts), len(features.names)
        values = csr_array((features.values, features.columns, features.starts), shape)
        values = values[rows] - values[rows[starts[owners]]]  # Only differences count.
        spreads = np.sqrt(values.power(2).mean(axis=0))
        spreads[(spreads == 0) | list(map(is_sparse, features.names))] = 1
        statistics = measured.statistics[rows]

        def loss(scaled: Floats) -> tuple[float, Floats]:
            sums = values @ (scaled / spreads)
            chances = np.exp(sums - np.maximum.reduceat(sums, starts)[owners])
            chances /= np.add.reduceat(chances, starts)[owners]
            gain, slope = _log_score(measured, chances @ statistics + measured.unlisted)
            worth = statistics @ slope
            pulls = chances * (worth - np.add.reduceat(chances * worth, starts)[owners])
            gradient = 2 * self.penalty * scaled - pulls @ values / spreads
            return self.penalty * float(scaled @ scaled) - gain, gradient

        def score(weights: Floats) -> float:
            return measured.score(rows[np.lexsort((-(values @ weights), owners))[starts]])

        options = {"maxiter": _MOST_STEPS}
        found = minimize(loss, 0 * weights, method="L-BFGS-B", jac=True, options=options).x
        scores = [score(weights), score(found / spreads)]
        return found / spreads if scores[1] > scores[0] else weights, scores


def _log_score(measured: MeasuredList, sums: Floats) -> tuple[float, Floats]:
    """The logarithm of one more than the corpus score, and its gradient."""
    steps = _NUDGE * np.maximum(sums, 1e-6)
    up, down = sums + np.diag(steps), np.maximum(sums - np.diag(steps), 0)
    here, above, below = (np.log1p(measured.metric.score(x)) for x in (sums, up, down))
    return float(here), (above - below) / np.diag(up - down)
