"""Minimum Bayes risk (Kumar and Byrne 2004)."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from picsense.metrics.base import Metric
from picsense.rank.selectors import best_first
from picsense.types import Candidate


@dataclass(frozen=True)
class MinimumRisk:
    """By the metric's expected score, with every candidate as a reference. O(distinct texts²).

    A candidate weighs the softmax of its `log_probability` over `temperature`, within its own
    system's list. So each system has the same say, and the derivations of one text add up.
    """

    metric: Metric
    log_probability: Callable[[Candidate], float]
    temperature: float = 1.0

    def expected_scores(self, candidates: Sequence[Candidate]) -> dict[str, float]:
        """By text."""
        if not candidates:
            return {}
        numbers = {text: i for i, text in enumerate(dict.fromkeys(c.text for c in candidates))}
        masses = np.zeros(len(numbers))
        for system in dict.fromkeys(c.system for c in candidates):
            own = [c for c in candidates if c.system == system]
            logarithms = np.array(list(map(self.log_probability, own)))
            odds = np.exp((logarithms - logarithms.max()) / self.temperature)
            masses += np.bincount([numbers[c.text] for c in own], odds / odds.sum(), len(numbers))
        scores = (self.metric.pairwise(list(numbers)) * masses).sum(axis=1) / masses.sum()
        return dict(zip(numbers, scores.tolist(), strict=True))

    def order(self, candidates: Sequence[Candidate]) -> list[Candidate]:
        scores = self.expected_scores(candidates)
        sign = -1 if self.metric.lower_is_better else 1
        return best_first(candidates, lambda candidate: sign * scores[candidate.text])
