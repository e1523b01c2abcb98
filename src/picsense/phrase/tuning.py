"""Weights for a system: decode the validation text, run MIRA on all lists so far, and repeat."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from picsense.formats.nbest_table import Features, Floats, NbestTable, starts_of
from picsense.metrics.base import Metric
from picsense.models.corpus import Corpus
from picsense.models.settings import PhraseSettings
from picsense.phrase.decoder import Decoder
from picsense.phrase.system import System
from picsense.rank.measured import MeasuredList
from picsense.rank.mira import Mira

_CANDIDATES = 100
_MIRA_EPOCHS = 20


def tuning_rounds(
    system: System, valid: Corpus, metric: Metric, settings: PhraseSettings, threads: int | None
) -> Iterator[tuple[System, float]]:
    """The system as it came, and then under each round's weights, each with its score."""
    mira = Mira(_MIRA_EPOCHS, seed=settings.seed % 2**32)
    # For each sentence and text, its latest features and then its statistics.
    pools: list[dict[str, Floats]] = [{} for _ in valid.sources]
    for left in range(settings.epochs, -1, -1):
        decoder = Decoder(system)
        lists = decoder.translate_all(valid.sources, _CANDIDATES if left else 1, threads)
        yield system, metric.corpus_score([found.texts[0] for found in lists], valid.targets)
        if not left:
            return
        statistics = metric.statistics([found.texts for found in lists], valid.targets)
        rows = iter(np.hstack([np.vstack([found.features for found in lists]), statistics]))
        for pool, found in zip(pools, lists, strict=True):
            pool.update(zip(found.texts, rows, strict=False))
        matrix = np.array([row for pool in pools for row in pool.values()])
        features, statistics = np.hsplit(matrix, [len(decoder.names)])
        table = NbestTable(
            [text for pool in pools for text in pool],
            starts_of(list(map(len, pools))),
            np.zeros(len(matrix)),
            Features.from_matrix(decoder.names, features),
        )
        measured = MeasuredList(table, metric, statistics, np.zeros(statistics.shape[1]))
        tuned = mira.fit(measured, system.weights)
        if tuned.epoch == 0:
            return
        system = replace(system, weights=tuned.weights)
