"""Tuning the weights of a list's features."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path

from picsense.errors import InputError
from picsense.formats.lines import check_counts
from picsense.formats.nbest_table import TOTAL, NbestTable
from picsense.formats.weights import read_weights, write_weights
from picsense.rank.mira import Mira
from picsense.rank.risk import Risk
from picsense.rank.tuners import Tuned, check_metric
from picsense.toolkit.evidence import Evidence, class_evidence, kind_of, sense_evidence
from picsense.toolkit.inputs import Inputs, Sentences
from picsense.toolkit.settings import Scoring, check_output, measure_list
from picsense.toolkit.weighting import ByScore
from picsense.types import Candidate


def tune_file(
    nbest: Path,
    references: Sequence[Path],
    output: Path | None = None,
    scoring: Scoring | None = None,
    *,
    metric: str = "bleu",
    format: str | None = None,
    initial: Path | None = None,
    method: str = "mira",
    mira: Mira | None = None,
    source: Path | None = None,
    images: Path | None = None,
    image_folder: Path | None = None,
    features: Path | Sequence[Path] | None = None,
    add: Sequence[str] = (),
    glossary: Path | None = None,
    sense_model: Path | None = None,
    words: Path | None = None,
) -> Tuned:
    """Tune for bleu or meteor, from the weights in `initial` or from zeros, and write `output`.

    `method` is mira, with the settings in `mira`, or risk. The arguments from `source` on are
    those of `Inputs`, and add features as in `Reranker`.
    """
    check_metric(metric.lower())
    tuners = {"mira": mira or Mira(), "risk": Risk()}
    if method.lower() not in tuners:
        raise InputError(f"{method} is no method of tuning. Choose from {', '.join(tuners)}")
    scoring = scoring or Scoring()
    inputs = Inputs(
        source=source,
        images=images,
        image_folder=image_folder,
        features=features,
        add=add,
        glossary=glossary,
        sense_model=sense_model,
        words=words,
    )
    inputs.check()
    inputs.check_readers()
    if output:
        others = source, images, *inputs.feature_files, glossary, words
        check_output(output, nbest, *references, *others)
    start = read_weights(initial) if initial else None
    given = Sentences(inputs)
    evidence = class_evidence(add, given, scoring.code)
    if senses := sense_evidence(inputs, given, scoring.code):
        evidence.append(senses)
    given.check_use([each.network for each in evidence])
    measured = measure_list(nbest, references, metric, scoring, format)
    check_counts({str(nbest): len(measured.table)} | given.counts)
    kinds = {each.kind for each in evidence}
    names = measured.table.features.names
    weights = start.fit(names, lambda name: kind_of(name) in kinds) if start else None
    if evidence:
        measured = replace(measured, table=_with_evidence(measured.table, evidence, given))
        given.warn_of_problems()
    tuned = tuners[method.lower()].fit(measured, weights)
    if output:
        write_weights(output, tuned.weights, senses.origin if senses else "")
    return tuned


def _with_evidence(table: NbestTable, evidence: Sequence[Evidence], given: Sentences) -> NbestTable:
    lists = table.candidate_lists()
    ranked: Iterable[list[Candidate]] = lists
    for each in evidence:
        ranked = each.apply(given, ranked, ByScore())
    for candidate in chain.from_iterable(ranked):
        del candidate.features[TOTAL]  # It chose the draft, and is no feature to tune.
    return replace(NbestTable.from_candidates(lists), totals=table.totals)
