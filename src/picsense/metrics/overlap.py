"""BLEU and chrF over whole n-best lists. They give sacrebleu's numbers, many texts at a time."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import chain

import numpy as np

from picsense.formats.nbest_table import Floats, starts_of
from picsense.metrics.base import Metric
from picsense.metrics.ngrams import Texts, clipped_matches, pairwise_matches
from picsense.metrics.sacre import bleu_scorer, sacre_chrf

_BATCH = 2048  # Texts at a time: few enough to sort within the processor's cache.
_END = "\ud800"  # No decoded text holds a lone surrogate.


class Bleu(Metric):
    """Papineni et al. (2002). The statistics are two lengths, four matches and four totals."""

    name = "bleu"
    ORDER = 4

    def __init__(self, tokenized: bool = False, language: str = "") -> None:
        self._split: Callable[[str], list[str]] | None = None
        if not tokenized:
            # The rules look no further than the next character, so each word is split only once.
            tokenizer = bleu_scorer(False, language).tokenizer
            self._split = cache(lambda word: tokenizer(word).split())

    def score(self, sums: Floats) -> Floats:
        return np.where(sums[..., -1] > 0, self.segment_score(sums), 0.0)

    def segment_score(self, statistics: Floats) -> Floats:
        """With sacrebleu's exponential smoothing, over the orders that the text has."""
        length, reference = statistics[..., 0], statistics[..., 1]
        matches, totals = statistics[..., 2:6], statistics[..., 6:]
        smoothed = np.where(matches > 0, matches, 0.5 ** np.cumsum(matches == 0, axis=-1))
        logs = np.log(np.where(totals > 0, smoothed / np.maximum(totals, 1), 1))
        mean = logs.sum(axis=-1) / np.maximum((totals > 0).sum(axis=-1), 1)
        brevity = np.minimum(0, 1 - reference / np.maximum(length, 1))
        return np.where(matches[..., 0] > 0, 100 * np.exp(mean + brevity), 0.0)

    def pairwise(self, texts: Sequence[str]) -> Floats:
        return self.segment_score(self.pairwise_statistics(texts))

    def pairwise_statistics(self, texts: Sequence[str]) -> Floats:
        """Of each text (rows) with each text as its reference (columns)."""
        words = self._words(texts)
        statistics = np.empty((len(texts), len(texts), 10))
        statistics[..., 0], statistics[..., 1] = words.lengths[:, None], words.lengths
        statistics[..., 2:6] = pairwise_matches(words, self.ORDER)
        statistics[..., 6:] = words.totals(self.ORDER)[:, None]
        return statistics

    def _statistics(
        self, lists: Sequence[Sequence[str]], references: Sequence[Sequence[str]]
    ) -> Floats:
        parts = [self._count(lists[part], references[part]) for part in _batches(lists)]
        return np.concatenate([np.empty((0, 10)), *parts])

    def _count(self, lists: Sequence[Sequence[str]], references: Sequence[Sequence[str]]) -> Floats:
        words = self._words(list(chain(*lists, *references)))
        sizes, count = list(map(len, references)), sum(map(len, lists))
        segments = np.repeat(np.tile(np.arange(len(lists)), 2), [*map(len, lists), *sizes])
        is_reference = np.arange(len(segments)) >= count
        matches = clipped_matches(words, segments, is_reference, self.ORDER)
        # (segments, most references): a segment with fewer repeats its last one.
        places = np.minimum(np.arange(max(sizes)), np.array(sizes)[:, None] - 1)
        choices = np.sort(words.lengths[count + starts_of(sizes)[:-1, None] + places])
        lengths, choices = words.lengths[:count], choices[segments[:count]]
        closest = choices[np.arange(count), np.abs(choices - lengths[:, None]).argmin(axis=1)]
        totals = words.totals(self.ORDER)[:count]
        return np.column_stack([lengths, closest, matches[:count], totals])

    def _words(self, texts: Sequence[str]) -> Texts:
        words = f" {_END} ".join([*texts, ""]).split()
        if self._split:
            words = list(chain.from_iterable(map(self._split, words)))
        numbers = {word: i for i, word in enumerate(dict.fromkeys([_END, *words]))}
        return Texts.of(np.fromiter(map(numbers.__getitem__, words), np.intp, len(words)))


class Chrf(Metric):
    """Popović (2015). The statistics are, for each order, two totals and their matches."""

    name = "chrf"
    ORDER = 6
    BETA = 2

    def score(self, sums: Floats) -> Floats:
        return self._f_score(sums[..., 0::3], sums[..., 1::3], sums[..., 2::3])

    def pairwise(self, texts: Sequence[str]) -> Floats:
        joined = "".join(_END.join([*texts, ""]).split()).encode("utf-32-le", "surrogatepass")
        points = np.frombuffer(joined, np.uint32).astype(np.intp)
        characters = Texts.of(np.where(points == ord(_END), 0, points + 1))
        totals = characters.totals(self.ORDER).astype(float)
        return self._f_score(totals[:, None], totals, pairwise_matches(characters, self.ORDER))

    def _f_score(self, totals: Floats, expected: Floats, matches: Floats) -> Floats:
        orders = np.minimum(np.count_nonzero(totals, axis=-1), np.count_nonzero(expected, axis=-1))
        precision = (matches / np.maximum(totals, 1)).sum(axis=-1)
        recall = (matches / np.maximum(expected, 1)).sum(axis=-1)
        mean = (self.BETA**2 * precision + recall) * orders
        scores: Floats = 100 * (1 + self.BETA**2) * precision * recall / np.maximum(mean, 1e-300)
        return scores

    def _statistics(
        self, lists: Sequence[Sequence[str]], references: Sequence[Sequence[str]]
    ) -> Floats:
        return sacre_chrf().statistics(lists, references)


def _batches(lists: Sequence[Sequence[str]]) -> Iterator[slice]:
    start = size = 0
    for end, texts in enumerate(lists, 1):
        size += len(texts) + 1
        if size >= _BATCH or end == len(lists):
            yield slice(start, end)
            start, size = end, 0
