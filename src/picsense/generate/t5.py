"""T5 on a CPU, through ONNX Runtime and a search that prunes its beam."""

import math
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache
from pathlib import Path

import numpy as np

from picsense.downloads import converted, fetch
from picsense.generate.pretrained import T5
from picsense.generate.prompted import BEAM, MOST_WORKERS, Prompted, save_vocabulary
from picsense.generate.pruning import Beam, search
from picsense.generate.shortlist import SHORTLISTS, opened_by
from picsense.generate.subwords import T5Subwords
from picsense.generate.t5_decoder import END, START, UNKNOWN, Decoder, Network
from picsense.machine import cores
from picsense.types import Candidate, Segment

MARGIN = 0.9
"""How far, in log-probability, a hypothesis may fall behind the best."""

_ALL = "all"
_BATCH = 1024  # Source pieces.

_load = lru_cache(maxsize=1)(Network)  # T5 serves German and French alike.


class T5Generator(Prompted):
    """A `wide` segment gets a full beam's candidates, and any other those that come close."""

    subwords: T5Subwords

    def __init__(self, model: str, source: str, target: str, margin: float = MARGIN) -> None:
        folder = converted(model, "onnx-int8", lambda folder: _convert(model, folder))
        super().__init__(model, folder, source, target)
        self._network, self._margin = _load(folder), margin
        self._head = target if target in self._network.tables else _ALL

    def generate(self, segments: Sequence[Segment]) -> list[list[Candidate]]:
        found = {
            wide: self._search([s.text for s in segments if s.wide == wide], wide)
            for wide in {segment.wide for segment in segments}
        }
        return [
            [
                self._candidate(self.subwords.pieces(hypothesis.pieces), hypothesis.score, rank)
                for rank, hypothesis in enumerate(found[segment.wide][segment.text].ended)
            ]
            for segment in segments
        ]

    def _search(self, texts: Sequence[str], wide: bool) -> dict[str, Beam]:
        head, margin = (_ALL, math.inf) if wide else (self._head, self._margin)
        self._network.graph(head)  # Before the threads could each load it.
        sources = {text: self._source(text) for text in texts}

        def translate(batch: Sequence[str]) -> dict[str, Beam]:
            pieces = [sources[text] for text in batch]
            numbers = list(map(self.subwords.numbers, pieces))
            opened = [self._opened(source) if head != _ALL else set() for source in pieces]
            beams = [Beam(i, BEAM, margin, self._longest(s), END) for i, s in enumerate(pieces)]
            # One extension more than the beam holds, since one may be the end.
            search(Decoder(self._network, numbers, head, opened, BEAM + 1), beams)
            return dict(zip(batch, beams, strict=True))

        workers = min(cores(), MOST_WORKERS)
        with ThreadPoolExecutor(workers) as pool:
            found = pool.map(translate, _batches(sources, workers))
            return {text: beam for beams in found for text, beam in beams.items()}

    def _opened(self, source: Sequence[str]) -> set[int]:
        forms = {form for piece in source[len(self._prefix) :] for form in opened_by(piece)}
        return set(self.subwords.numbers(forms)) - {START, UNKNOWN}


def _batches(sources: dict[str, list[str]], workers: int) -> list[list[str]]:
    """Longest first, and dealt out like cards, so that a round keeps all workers equally busy."""
    ranked = sorted(sources, key=lambda text: -len(sources[text]))
    ends = np.cumsum([len(sources[text]) for text in ranked])
    rounds = math.ceil(ends[-1] / (_BATCH * workers))
    turns = (ends - 1) * rounds // ends[-1]
    hands = (np.flatnonzero(turns == n)[i::workers] for n in range(rounds) for i in range(workers))
    return [[ranked[place] for place in hand] for hand in hands if len(hand)]


def _convert(model: str, folder: Path) -> None:
    source = fetch(model)

    from transformers import T5ForConditionalGeneration

    from picsense.generate.t5_graphs import export

    network = T5ForConditionalGeneration.from_pretrained(source, dtype="float32")
    heads = {_ALL: np.arange(network.config.vocab_size)}
    if model == T5:
        with np.load(SHORTLISTS) as shortlists:
            heads |= {language: np.flatnonzero(kept) for language, kept in shortlists.items()}
    heads = {name: np.setdiff1d(pieces, [START, UNKNOWN]) for name, pieces in heads.items()}
    export(network, heads, folder)
    save_vocabulary(model, source, folder)
