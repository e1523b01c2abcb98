"""Ways to put one segment's candidates in order.

In each, the earlier candidate wins a tie, and an empty one never wins while another exists.
"""

import math
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from picsense.types import Candidate


def best_first(
    candidates: Sequence[Candidate], score: Callable[[Candidate], float | tuple[float, ...]]
) -> list[Candidate]:
    return sorted(candidates, key=lambda c: (bool(c.text.strip()), score(c)), reverse=True)


@dataclass(frozen=True)
class Weighted:
    """By a weighted sum of the features."""

    weights: Mapping[str, float]

    def score(self, candidate: Candidate) -> float:
        return sum(self.weights.get(name, 0.0) * x for name, x in candidate.features.items())

    def order(self, candidates: Sequence[Candidate]) -> list[Candidate]:
        return best_first(candidates, self.score)


@dataclass(frozen=True)
class MatchingWords:
    """By probability plus the number of predicted words that match (Lala et al. 2018, 3.1.3).

    `log_probability` and `matches` name the features. `SenseMatches` adds `senses`.
    """

    log_probability: str = "model"
    matches: str = "senses"

    def score(self, candidate: Candidate) -> float:
        logarithm = min(candidate.features[self.log_probability], 0.0)
        return math.exp(logarithm) + candidate.features[self.matches]

    def order(self, candidates: Sequence[Candidate]) -> list[Candidate]:
        # The same order as by `score`, where a probability of 1e-30 would vanish in the sum.
        names = self.matches, self.log_probability
        return best_first(candidates, lambda c: tuple(c.features[name] for name in names))


class Consensus:
    """By how many systems list the text (Lala et al. 2018, 3.2).

    The candidates are those of several systems, one list after another. The first system's come
    before all others, which only vote.
    """

    def order(self, candidates: Sequence[Candidate]) -> list[Candidate]:
        ballots = {(tuple(c.text.split()), c.system) for c in candidates}
        votes = Counter(words for words, _ in ballots)
        return best_first(
            candidates, lambda c: (c.system == candidates[0].system, votes[tuple(c.text.split())])
        )
