"""What every metric offers. Corpus scores, tuning, oracles and significance tests share it."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

from picsense.formats.lines import check_counts
from picsense.formats.nbest_table import Floats

References = Sequence[str | Sequence[str]]
"""For each segment, its reference or its several references."""


class Metric(ABC):
    """Scores are on a scale of 100."""

    name: str
    lower_is_better = False

    def corpus_score(self, hypotheses: Sequence[str], references: References) -> float:
        return float(self.score(self.statistics([[h] for h in hypotheses], references).sum(0)))

    def segment_scores(self, hypotheses: Sequence[str], references: References) -> Floats:
        return self.segment_score(self.statistics([[h] for h in hypotheses], references))

    def statistics(self, lists: Sequence[Sequence[str]], references: References) -> Floats:
        """A row for each text of each segment's list, in order. A repeated text is measured once.

        An empty reference counts only where its segment has no other.
        """
        check_counts({"the translation": len(lists), "the reference": len(references)})
        distinct, rows, first = [], [], 0
        for texts in lists:
            numbers = {text: first + i for i, text in enumerate(dict.fromkeys(texts))}
            rows += [numbers[text] for text in texts]
            distinct.append(list(numbers))
            first += len(numbers)
        filled = [
            [texts] if isinstance(texts, str) else [t for t in texts if t.strip()] or [""]
            for texts in references
        ]
        return self._statistics(distinct, filled)[rows]

    def pairwise(self, texts: Sequence[str]) -> Floats:
        """The segment score of each text (rows) with each text as its reference (columns)."""
        scores = self.segment_score(self.statistics([texts] * len(texts), texts))
        return scores.reshape(len(texts), len(texts)).T

    @abstractmethod
    def score(self, sums: Floats) -> Floats:
        """The corpus score of summed statistics, which lie along the last axis."""

    def segment_score(self, statistics: Floats) -> Floats:
        return self.score(statistics)

    @abstractmethod
    def _statistics(
        self, lists: Sequence[Sequence[str]], references: Sequence[Sequence[str]]
    ) -> Floats: ...
