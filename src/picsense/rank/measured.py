"""An n-best list with a metric's statistics for each candidate."""

from dataclasses import dataclass

import numpy as np

from picsense.formats.lines import check_counts
from picsense.formats.nbest_table import Floats, Integers, NbestTable
from picsense.metrics.base import Metric, References


@dataclass(frozen=True)
class MeasuredList:
    table: NbestTable
    metric: Metric
    statistics: Floats
    """A row for each of the table's."""
    unlisted: Floats
    """The summed statistics of the sentences without candidates, each taken as an empty line."""

    @classmethod
    def of(cls, table: NbestTable, references: References, metric: Metric) -> MeasuredList:
        check_counts({"the list": len(table), "the reference": len(references)})
        lists = [texts or [""] for texts in table.text_lists()]
        statistics = metric.statistics(lists, references)
        sizes = np.diff(table.starts)
        is_listed = np.repeat(sizes > 0, np.maximum(sizes, 1))
        return cls(table, metric, statistics[is_listed], statistics[~is_listed].sum(axis=0))

    def score(self, rows: Integers) -> float:
        """The corpus score, given the chosen row of each sentence that has any."""
        return float(self.metric.score(self.statistics[rows].sum(axis=0) + self.unlisted))
