"""Ways to put one segment's candidates in order."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from picsense.types import Candidate


@dataclass(frozen=True)
class Weighted:
    """By a weighted sum of the features. The earlier candidate wins a tie."""

    weights: Mapping[str, float]

    def score(self, candidate: Candidate) -> float:
        return sum(self.weights.get(name, 0.0) * x for name, x in candidate.features.items())

    def order(self, candidates: Sequence[Candidate]) -> list[Candidate]:
        return sorted(candidates, key=self.score, reverse=True)
