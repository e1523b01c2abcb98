"""How far a corpus score can be trusted. Statistics have a row for each segment."""

from collections.abc import Iterator

import numpy as np

from picsense.formats.nbest_table import Floats
from picsense.metrics.base import Metric

SEED = 12345  # sacrebleu's, so that both draw the same samples.

_CELLS = 1 << 20  # Draws at a time, which bounds the memory.


def bootstrap(metric: Metric, statistics: Floats, samples: int = 1000, seed: int = SEED) -> Floats:
    """The corpus score of each resampled test set. One seed draws the same sets for any system."""
    generator, size = np.random.default_rng(seed), len(statistics)
    scores = []
    for count in _chunks(samples, size):
        draws = generator.integers(size, size=(count, size)) + size * np.arange(count)[:, None]
        times = np.bincount(draws.ravel(), minlength=count * size).reshape(count, size)
        scores.append(metric.score(times.astype(float) @ statistics))
    return np.concatenate(scores)


def confidence_interval(
    metric: Metric, statistics: Floats, samples: int = 1000, seed: int = SEED
) -> tuple[float, float]:
    """The middle 95% of the bootstrap's scores (Koehn 2004)."""
    scores = np.sort(bootstrap(metric, statistics, samples, seed))
    return float(scores[samples // 40]), float(scores[-1 - samples // 40])


def paired_bootstrap(
    metric: Metric, baseline: Floats, system: Floats, samples: int = 1000, seed: int = SEED
) -> float:
    """The two-sided p-value of the difference, by the shifted bootstrap (Noreen 1989)."""
    gaps = bootstrap(metric, system, samples, seed) - bootstrap(metric, baseline, samples, seed)
    return _p_value(gaps - gaps.mean(), metric, baseline, system)


def approximate_randomization(
    metric: Metric, baseline: Floats, system: Floats, samples: int = 10_000, seed: int = SEED
) -> float:
    """The two-sided p-value, by swapping segments at random (Riezler and Maxwell 2005)."""
    generator = np.random.default_rng(seed)
    changes = (system - baseline)[(system != baseline).any(axis=1)]
    gaps = []
    for count in _chunks(samples, len(changes)):
        moved = generator.integers(2, size=(count, len(changes))).astype(float) @ changes
        gaps.append(metric.score(system.sum(0) - moved) - metric.score(baseline.sum(0) + moved))
    return _p_value(np.concatenate(gaps), metric, baseline, system)


def _p_value(gaps: Floats, metric: Metric, baseline: Floats, system: Floats) -> float:
    """A gap as wide as the real one counts, so that two equal systems get 1."""
    real = abs(float(metric.score(system.sum(0)) - metric.score(baseline.sum(0))))
    return (int(np.count_nonzero(np.abs(gaps) >= real - 1e-9)) + 1) / (len(gaps) + 1)


def _chunks(samples: int, size: int) -> Iterator[int]:
    step = max(_CELLS // max(size, 1), 1)
    return (min(step, samples - done) for done in range(0, samples, step))
