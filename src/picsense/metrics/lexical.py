"""Lexical translation accuracy (Lala and Specia 2018)."""

from collections.abc import Callable, Sequence

import numpy as np

from picsense.formats.mlt import LexicalItem
from picsense.formats.nbest_table import Floats
from picsense.metrics.base import Metric


class LexicalAccuracy(Metric):
    """The share of ambiguous words whose segment holds an accepted translation as a token.

    `tokenize` prepares raw text. The references play no part, but give the number of segments.
    """

    name = "lta"

    def __init__(
        self, items: Sequence[LexicalItem], tokenize: Callable[[str], str] | None = None
    ) -> None:
        self._tokenize = tokenize
        self._items: dict[int, list[frozenset[str]]] = {}
        for item in items:
            self._items.setdefault(item.segment, []).append(item.translations)

    def signature(self) -> str:
        count = sum(map(len, self._items.values()))
        return f"items:{count}|tok:{'moses' if self._tokenize else 'none'}"

    def score(self, sums: Floats) -> Floats:
        return 100 * sums[..., 0] / np.maximum(sums[..., 1], 1)

    def segment_score(self, statistics: Floats) -> Floats:
        """Not a number for a segment without items."""
        return np.where(statistics[..., 1] > 0, self.score(statistics), np.nan)

    def _statistics(
        self, lists: Sequence[Sequence[str]], references: Sequence[Sequence[str]]
    ) -> Floats:
        rows = []
        for segment, texts in enumerate(lists):
            items = self._items.get(segment, [])
            for text in texts:
                tokens = (self._tokenize(text) if self._tokenize and items else text).split()
                rows.append((sum(not item.isdisjoint(tokens) for item in items), len(items)))
        return np.array(rows, float)
