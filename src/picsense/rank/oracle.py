"""The best score to be had from a list, if the references could choose."""

from collections.abc import Sequence

import numpy as np

from picsense.formats.nbest_table import Floats, Integers
from picsense.rank.measured import MeasuredList


def oracle_scores(
    measured: MeasuredList, depths: Sequence[int], by_segment: bool = False
) -> dict[int, float]:
    """The corpus score by depth, with each sentence's choice among that many first candidates.

    `by_segment` takes each sentence's best segment score, as Lala et al. (2018) do. A corpus score
    is no mean of those, so by default the choices then climb to a maximum of the corpus score.
    """
    table, metric = measured.table, measured.metric
    sign = -1 if metric.lower_is_better else 1
    rows = np.flatnonzero(table.may_win)
    sentences = table.sentences[rows]
    ranks = np.arange(len(rows)) - np.searchsorted(sentences, sentences)
    values = sign * metric.segment_score(measured.statistics[rows])
    scores: dict[int, float] = {}
    chosen = rows[ranks == 0]
    for depth in sorted(depths):
        within = ranks < depth
        by_segments = _best_rows(measured, values[within], rows[within])
        if by_segment:
            chosen = by_segments
        else:
            start = max(chosen, by_segments, key=lambda choice: sign * measured.score(choice))
            chosen = _climb(measured, rows[within], start, sign)
        scores[depth] = measured.score(chosen)
    return scores


def _climb(measured: MeasuredList, rows: Integers, chosen: Integers, sign: int) -> Integers:
    """Each sentence takes what is best beside the others' choices, while the corpus gains."""
    statistics = measured.statistics
    places = np.searchsorted(measured.table.sentences[chosen], measured.table.sentences[rows])
    while True:
        sums = statistics[chosen].sum(axis=0) + measured.unlisted
        values = sign * measured.metric.score(sums - statistics[chosen[places]] + statistics[rows])
        best = _best_rows(measured, values, rows)
        if sign * measured.score(best) <= sign * measured.score(chosen):
            # Changes that each gain may lose together. The best of them alone cannot.
            best = chosen.copy()
            best[places[values.argmax()]] = rows[values.argmax()]
            if sign * measured.score(best) <= sign * measured.score(chosen):
                return chosen
        chosen = best


def _best_rows(measured: MeasuredList, values: Floats, rows: Integers) -> Integers:
    """Of rising `rows`, the first with the highest value in each sentence."""
    is_first = np.diff(measured.table.sentences[rows], prepend=-1) > 0
    groups = np.cumsum(is_first) - 1
    tops = np.flatnonzero(values == np.maximum.reduceat(values, np.flatnonzero(is_first))[groups])
    return rows[tops[np.diff(groups[tops], prepend=-1) > 0]]
