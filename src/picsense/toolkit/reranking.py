"""Re-ranking: the pipeline with files for its generator."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path

from picsense.formats.lines import check_counts
from picsense.formats.nbest import count_sentences, log_probability, moses_lines
from picsense.formats.nbest_table import TOTAL
from picsense.formats.weights import read_weights
from picsense.rank.classes import NETWORK
from picsense.rank.mbr import MinimumRisk
from picsense.rank.selectors import Consensus, MatchingWords, Weighted
from picsense.toolkit.evidence import (
    CLASS_FEATURES,
    SENSES,
    Evidence,
    class_evidence,
    selector_evidence,
    sense_evidence,
)
from picsense.toolkit.inputs import Inputs, Sentences, refuse
from picsense.toolkit.pooling import side_by_side, with_formats
from picsense.toolkit.settings import Scoring
from picsense.toolkit.weighting import ByScore, ByWeights
from picsense.types import Candidate, Selector

METHODS = ("score", "weights", "wmt18", "consensus", "mbr", "selector")

# Whatever the scale of a list's scores: first the senses that overrule its choice, then the rest.
_BY_SENSES = Weighted({"placed": 100, "senses": 1})


@dataclass(frozen=True)
class Reranker(Inputs):
    """`method` is one of `METHODS`: by default weights or selector if one is given, else score.

    `metric` and `temperature` are for mbr. The fields of `Inputs` name the source and the
    pictures. Whichever of vec, prob and crossed the weights name is added by itself.
    """

    method: str | None = None
    weights: Path | None = None
    scoring: Scoring = field(default_factory=Scoring)
    metric: str = "chrf"
    temperature: float = 1.0
    selector: Path | None = None

    def rerank(
        self, lists: Sequence[Path], formats: Sequence[str] = (), sentences: int | None = None
    ) -> Iterator[list[Candidate]]:
        """Each sentence's candidates from all lists, best first, in flat memory.

        `formats` has one entry for all lists, or one for each. With the number of `sentences`, a
        list may lack the last ones. Under weights, the feature `total` becomes the weighted sum.
        """
        method = self._method(len(lists))
        files = with_formats(lists, formats)
        weights = ByWeights(read_weights(self.weights)) if self.weights else None
        given = Sentences(self)
        evidence, draft, final = self._plan(method, weights, given)
        given.check_use([each.network for each in evidence])
        counts = ({"--sentences": sentences} if sentences else {}) | given.counts
        if (self.source or self.images) and not sentences:  # Refuse before the models have run.
            counts |= {str(p): count_sentences(p, f) for p, f in files if p.is_file()}
        check_counts(counts)
        found = side_by_side(files, counts, pad=bool(sentences))
        ranked: Iterator[list[Candidate]] = (list(chain(*each)) for each in found)
        if weights:
            ranked = weights.expect(evidence, ranked)
        for each in evidence:
            ranked = each.apply(given, ranked, draft)
        for candidates in map(final.order, ranked):
            if weights:
                weights.set_totals(candidates)
            yield candidates
        given.warn_of_problems()

    def _method(self, lists: int) -> str:
        self.check()
        implied = "weights" if self.weights else "selector" if self.selector else "score"
        method = (self.method or implied).lower()
        refuse(
            {
                f"{method} is no method. Choose from {', '.join(METHODS)}": method not in METHODS,
                "--weights and --method weights go together": (
                    (method == "weights") != bool(self.weights)
                ),
                "--selector and --method selector go together": (
                    (method == "selector") != bool(self.selector)
                ),
                "--selector needs --source, and takes no --sense-model or --glossary": (
                    self.selector and (self.sense_model or self.glossary or not self.source)
                ),
                "consensus needs two lists or more": method == "consensus" and lists < 2,
                "the method wmt18 needs the predicted words: give --words or --source": (
                    method == "wmt18" and not (self.words or self.source)
                ),
                "--temperature has to be above 0": not self.temperature > 0,
            }
        )
        if not self.weights:
            self.check_readers()
        return method

    def _plan(
        self, method: str, weights: ByWeights | None, given: Sentences
    ) -> tuple[list[Evidence], Selector, Selector]:
        """What to add, the selector of the draft that senses may overrule, and the last one."""
        added = set(self.add)
        if weights and given.has(NETWORK):
            added |= weights.kinds.intersection(CLASS_FEATURES)
        evidence = class_evidence(added, given, self.scoring.code)
        if self.selector:
            score, learnt = selector_evidence(self.selector, given)
            return [*evidence, score], learnt, learnt
        draft = final = weights or self._selector(method)
        if senses := sense_evidence(self, given, self.scoring.code):
            evidence.append(senses)
            if weights and SENSES in weights.kinds:
                draft = ByScore()  # As in tuning, where there are no weights yet.
            else:
                final = MatchingWords(TOTAL) if method == "wmt18" else _BY_SENSES
        return evidence, draft, final

    def _selector(self, method: str) -> Selector:
        if method == "mbr":
            return MinimumRisk(self.scoring.metric(self.metric), log_probability, self.temperature)
        return Consensus() if method == "consensus" else ByScore()


def output_lines(ranked: Iterable[Sequence[Candidate]], whole: bool = False) -> Iterator[str]:
    """Each sentence's best text, or with `whole` all its candidates as a Moses list."""
    for index, candidates in enumerate(ranked):
        if whole:
            yield from moses_lines(index, candidates, lambda c: c.features[TOTAL])
        else:
            yield candidates[0].text if candidates else ""
