"""What every way of tuning a list's weights takes and gives."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from picsense.errors import InputError
from picsense.formats.nbest_table import Floats, NbestTable
from picsense.metrics.base import Metric, References
from picsense.rank.measured import MeasuredList
from picsense.types import Candidate


@dataclass(frozen=True)
class Tuned:
    weights: dict[str, float]
    """For `Weighted`."""
    scores: list[float]
    """On the tuning set: under the initial weights, and then after each epoch."""

    @property
    def score(self) -> float:
        return max(self.scores)

    @property
    def epoch(self) -> int:
        """The one that gave the weights, or 0 if none beat the initial ones."""
        return self.scores.index(self.score)


class Tuner(ABC):
    def tune(
        self,
        lists: NbestTable | Sequence[Sequence[Candidate]],
        references: References,
        metric: Metric,
        initial: Mapping[str, float] | None = None,
    ) -> Tuned:
        """A weight for each feature, so that the top candidates score best in BLEU or METEOR."""
        table = lists if isinstance(lists, NbestTable) else NbestTable.from_candidates(lists)
        return self.fit(MeasuredList.of(table, references, metric), initial)

    def fit(self, measured: MeasuredList, initial: Mapping[str, float] | None = None) -> Tuned:
        """As `tune`, for a list that is measured already."""
        check_metric(measured.metric.name)
        if not (names := measured.table.features.names):
            raise InputError("the candidates have no features to tune")
        start = np.array([(initial or {}).get(name, 0.0) for name in names], float)
        weights, scores = self._search(measured, start)
        return Tuned(dict(zip(names, weights.tolist(), strict=True)), scores)

    @abstractmethod
    def _search(self, measured: MeasuredList, weights: Floats) -> tuple[Floats, list[float]]:
        """From the initial weights, the best ones and `Tuned.scores`."""


def check_metric(name: str) -> None:
    if name not in ("bleu", "meteor"):
        raise InputError(f"weights are tuned for bleu or meteor, not for {name}")
