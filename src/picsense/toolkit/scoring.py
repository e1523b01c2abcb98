"""Scoring the output of several systems against the same references."""

import logging
import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from picsense.errors import InputError
from picsense.formats.lines import read_parallel
from picsense.formats.mlt import read_lexical_items
from picsense.metrics import significance
from picsense.metrics.lexical import LexicalAccuracy
from picsense.metrics.meteor.metric import PARAMETERS, Meteor
from picsense.metrics.sacre import Sacre, Ter, sacre_bleu, sacre_chrf
from picsense.text.marks import mended
from picsense.text.moses import TaskTokenizer
from picsense.toolkit.advice import advise
from picsense.toolkit.settings import METRICS, Scoring

log = logging.getLogger(__name__)

_Signed = Sacre | Meteor | LexicalAccuracy
_TESTS: dict[str, tuple[Callable[..., float], int]] = {
    "bootstrap": (significance.paired_bootstrap, 1000),
    "randomization": (significance.approximate_randomization, 10_000),
}


@dataclass
class Report:
    """One system's results, each by metric and on a scale of 100."""

    file: str
    scores: dict[str, float] = field(default_factory=dict)
    signatures: dict[str, str] = field(default_factory=dict)
    segments: dict[str, list[float | None]] = field(default_factory=dict)
    """None for a segment without lexical items."""
    intervals: dict[str, tuple[float, float]] = field(default_factory=dict)
    """The 95% confidence intervals."""
    p_values: dict[str, float] = field(default_factory=dict)
    """Of the difference from the first system."""


def score_files(
    hypotheses: Sequence[Path],
    references: Sequence[Path],
    scoring: Scoring | None = None,
    *,
    metrics: Sequence[str] | None = None,
    lexical: Path | None = None,
    mend: bool = False,
    segments: bool = False,
    confidence: bool = False,
    test: str | None = None,
    samples: int | None = None,
    seed: int = significance.SEED,
) -> list[Report]:
    """Score each file of hypotheses. What several systems have in common is measured once.

    `metrics` defaults to all that the language has. `lexical` is a file of items for lexical
    translation accuracy. `mend` first removes the faults that are warned of. `test`, which is
    bootstrap or randomization, compares each system with the first.
    """
    scoring = scoring or Scoring()
    if test is not None and test not in _TESTS:
        raise InputError(f"{test} is no significance test. Choose {' or '.join(_TESTS)}")
    if test and len(hypotheses) < 2:
        raise InputError(
            "a paired test needs two systems or more, of which the first is the baseline"
        )
    texts = read_parallel(*hypotheses, *references)
    if not texts[0]:
        raise InputError(f"{hypotheses[0]} is empty")
    if mend:
        language = scoring.code
        texts = [[mended(line, language) for line in lines] for lines in texts]
    systems, expected = texts[: len(hypotheses)], texts[len(hypotheses) :]
    for note in advise(
        dict(zip(hypotheses, systems, strict=True)),
        dict(zip(references, expected, strict=True)),
        scoring.tokenized,
    ):
        log.warning("%s.", note)

    reports = [Report(str(path)) for path in hypotheses]
    lists, by_segment = list(zip(*systems, strict=True)), list(zip(*expected, strict=True))
    for metric in list(_metrics(scoring, metrics, lexical, len(lists))):
        name = metric.name
        statistics = metric.statistics(lists, by_segment).reshape(len(lists), len(systems), -1)
        for system, report in enumerate(reports):
            own, how = statistics[:, system], [metric.signature()] + ["mended:yes"] * mend
            report.scores[name] = float(metric.score(own.sum(axis=0)))
            if segments:
                values = metric.segment_score(own).tolist()
                report.segments[name] = [None if math.isnan(x) else x for x in values]
            if confidence:
                count = samples or 1000
                report.intervals[name] = significance.confidence_interval(metric, own, count, seed)
                how.append(f"interval:{count}")
            if test:
                compare, count = _TESTS[test][0], samples or _TESTS[test][1]
                if system:
                    report.p_values[name] = compare(metric, statistics[:, 0], own, count, seed)
                how.append(f"{test}:{count}")
            report.signatures[name] = "|".join(how + [f"seed:{seed}"] * bool(confidence or test))
    return reports


def _metrics(
    scoring: Scoring, names: Sequence[str] | None, lexical: Path | None, segments: int
) -> Iterator[_Signed]:
    makers: dict[str, Callable[[], _Signed]] = {
        "bleu": lambda: sacre_bleu(scoring.tokenized, scoring.code),
        "chrf": sacre_chrf,
        "ter": Ter,
        "meteor": scoring.meteor,
    }
    if names is None:
        names = METRICS if scoring.code in PARAMETERS else METRICS[:-1]
        if "meteor" not in names:
            log.warning(
                "METEOR is left out: it needs --lang with one of %s.", ", ".join(PARAMETERS)
            )
    if not (names or lexical):
        raise InputError(f"no metric is named. Choose from {', '.join(METRICS)}")
    for name in dict.fromkeys(map(str.lower, names)):
        if name not in makers:
            raise InputError(f"{name} is no metric. Choose from {', '.join(METRICS)}")
        yield makers[name]()
    if lexical:
        tokenize = None if scoring.tokenized else TaskTokenizer(scoring.code or "en")
        yield LexicalAccuracy(read_lexical_items(lexical, segments), tokenize)
