"""Re-ranking: the pipeline with files for its generator."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice, repeat, zip_longest
from pathlib import Path

from picsense.errors import InputError
from picsense.formats.lines import check_counts
from picsense.formats.nbest import count_sentences, log_probability, moses_lines, read_nbest
from picsense.formats.nbest_table import TOTAL
from picsense.formats.weights import WeightFile, read_weights
from picsense.rank.mbr import MinimumRisk
from picsense.rank.selectors import Consensus, MatchingWords, Weighted, best_first
from picsense.toolkit.evidence import FEATURES, Evidence, PicturedSource, PredictedWords
from picsense.toolkit.settings import Scoring
from picsense.types import Candidate, Selector

log = logging.getLogger(__name__)

METHODS = ("score", "weights", "wmt18", "consensus", "mbr")

_BATCH = 32  # Sentences at a time, and as many pictures.
# Whatever the scale of a list's scores: first the senses that overrule its choice, then the rest.
_BY_EVIDENCE = Weighted({"placed": 100, "senses": 1})


@dataclass(frozen=True)
class Reranker:
    """`method` is one of `METHODS`, by default weights if there are any, and else score.

    `metric` and `temperature` are for mbr. `source` and `images` are files with a line for each
    sentence: its English text, and its picture's name. `words` has the predicted words for wmt18.
    """

    method: str | None = None
    weights: Path | None = None
    scoring: Scoring = field(default_factory=Scoring)
    metric: str = "chrf"
    temperature: float = 1.0
    source: Path | None = None
    images: Path | None = None
    image_folder: Path | None = None
    glossary: Path | None = None
    words: Path | None = None

    def rerank(
        self, lists: Sequence[Path], formats: Sequence[str] = (), sentences: int | None = None
    ) -> Iterator[list[Candidate]]:
        """Each sentence's candidates from all lists, best first, in flat memory.

        `formats` has one entry for all lists, or one for each. With the number of `sentences`, a
        list may lack the last ones. Under weights, the feature `total` becomes the weighted sum.
        """
        method = self._method(len(lists))
        if len(formats) not in (0, 1, len(lists)):
            raise InputError(f"give --format once, or once for each of the {len(lists)} lists")
        files = list(
            zip(lists, chain(formats, repeat(formats[0] if formats else None)), strict=False)
        )
        evidence = self._evidence()
        weights = _ByWeights(read_weights(self.weights), bool(evidence)) if self.weights else None
        selector = weights or self._selector(method)
        counts = {"--sentences": sentences} if sentences else {}
        if evidence:
            counts[str(evidence.path)] = evidence.sentences
            if self.source and not sentences:  # Refuse before the models have run.
                counts |= {str(p): count_sentences(p, f) for p, f in files if p.is_file()}
        check_counts(counts)
        ranked = _side_by_side(files, counts, pad=bool(sentences))
        if evidence:
            final: Selector = MatchingWords(TOTAL) if method == "wmt18" else _BY_EVIDENCE
            if weights and weights.weighs_evidence:
                final = weights
            ranked, selector = _with_evidence(ranked, evidence, selector), final
        for candidates in map(selector.order, ranked):
            if weights:
                for candidate in candidates:
                    candidate.features[TOTAL] = weights.score(candidate)
            yield candidates

    def _method(self, lists: int) -> str:
        method = (self.method or ("weights" if self.weights else "score")).lower()
        faults = {
            f"{method} is no method. Choose from {', '.join(METHODS)}": method not in METHODS,
            "--weights and --method weights go together": (method == "weights")
            != bool(self.weights),
            "consensus needs two lists or more": method == "consensus" and lists < 2,
            "the method wmt18 needs the predicted words: give --words or --source": (
                method == "wmt18" and not (self.words or self.source)
            ),
            "give either --words or --source": self.words and self.source,
            "--images and --glossary need --source, the English text": (
                (self.images or self.glossary) and not self.source
            ),
            "--image-folder needs --images, which names the pictures": (
                self.image_folder and not self.images
            ),
            "--source needs --lang, the candidates' language": self.source
            and not self.scoring.code,
            "--temperature has to be above 0": not self.temperature > 0,
        }
        for message in filter(faults.get, faults):
            raise InputError(message)
        return method

    def _selector(self, method: str) -> Selector:
        if method == "mbr":
            return MinimumRisk(self.scoring.metric(self.metric), log_probability, self.temperature)
        return Consensus() if method == "consensus" else _ByScore()

    def _evidence(self) -> Evidence | None:
        if self.source:
            pictures = self.images, self.image_folder
            return PicturedSource(self.source, self.scoring.code, *pictures, self.glossary)
        return PredictedWords(self.words) if self.words else None


def output_lines(ranked: Iterable[Sequence[Candidate]], whole: bool = False) -> Iterator[str]:
    """Each sentence's best text, or with `whole` all its candidates as a Moses list."""
    for index, candidates in enumerate(ranked):
        if whole:
            yield from moses_lines(index, candidates, lambda c: c.features[TOTAL])
        else:
            yield candidates[0].text if candidates else ""


class _ByScore:
    def order(self, candidates: Sequence[Candidate]) -> list[Candidate]:
        return best_first(candidates, lambda candidate: candidate.features[TOTAL])


class _ByWeights:
    """Fits a file's weights to each list when it meets that list's first candidate."""

    def __init__(self, file: WeightFile, has_evidence: bool) -> None:
        self._file = file
        self._fitted: dict[str, Weighted] = {}
        self.weighs_evidence = not file.weights.keys().isdisjoint(FEATURES)
        self._coming = FEATURES if has_evidence and self.weighs_evidence else ()

    def score(self, candidate: Candidate) -> float:
        if candidate.system not in self._fitted:
            names = list(dict.fromkeys([*candidate.features, *self._coming]))
            self._fitted[candidate.system] = Weighted(self._file.fit(names))
        return self._fitted[candidate.system].score(candidate)

    def order(self, candidates: Sequence[Candidate]) -> list[Candidate]:
        return best_first(candidates, self.score)


def _with_evidence(
    lists: Iterator[list[Candidate]], evidence: Evidence, selector: Selector
) -> Iterator[list[Candidate]]:
    """The lists in the selector's order. Its choice is the draft that evidence may overrule."""
    done = 0
    while batch := list(islice(lists, _BATCH)):
        for candidate in chain(*batch):
            for name in FEATURES:  # An earlier run may have written them into the list.
                candidate.features.pop(name, None)
        batch = list(map(selector.order, batch))
        evidence.add(done, batch)
        yield from batch
        done += len(batch)


def _side_by_side(
    files: Sequence[tuple[Path, str | None]], expected: dict[str, int], pad: bool
) -> Iterator[list[Candidate]]:
    """Each sentence's candidates, list after list. All lists have to end together."""
    streams = [read_nbest(path, format, f"{i}:{path}") for i, (path, format) in enumerate(files, 1)]
    limit = min(expected.values(), default=None)
    counts = [0] * len(files)
    for index, parts in enumerate(zip_longest(*streams)):
        counts = [count + (part is not None) for count, part in zip(counts, parts, strict=True)]
        if (limit is None or index < limit) and (pad or None not in parts):
            yield list(chain.from_iterable(filter(None, parts)))
    found = {str(path): count for (path, _), count in zip(files, counts, strict=True)}
    if pad and limit:
        for name, count in found.items():
            if count < limit:
                log.warning("%s has no candidates after line %d of the source.", name, count)
                found[name] = limit
        yield from ([] for _ in range(limit - max(counts)))
    check_counts(expected | found)
