"""Tuning the weights of a list's features."""

from collections.abc import Sequence
from pathlib import Path

from picsense.formats.weights import read_weights, write_weights
from picsense.rank.mira import Mira, Tuned, check_metric
from picsense.toolkit.settings import Scoring, check_output, measure_list


def tune_file(
    nbest: Path,
    references: Sequence[Path],
    output: Path | None = None,
    scoring: Scoring | None = None,
    *,
    metric: str = "bleu",
    format: str | None = None,
    initial: Path | None = None,
    mira: Mira | None = None,
) -> Tuned:
    """Tune for bleu or meteor, from the weights in `initial` or from zeros, and write `output`."""
    check_metric(metric.lower())
    if output:
        check_output(output, nbest, *references)
    start = read_weights(initial) if initial else None
    measured = measure_list(nbest, references, metric, scoring or Scoring(), format)
    weights = start.fit(measured.table.features.names) if start else None
    tuned = (mira or Mira()).fit(measured, weights)
    if output:
        write_weights(output, tuned.weights)
    return tuned
