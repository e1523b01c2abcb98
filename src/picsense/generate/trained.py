"""Beam search with a model that `picsense train` made, or with an ensemble of them."""

import os
from collections.abc import Sequence
from copy import deepcopy
from pathlib import Path
from statistics import fmean

from picsense.errors import InputError, ModelError
from picsense.generate.subwords import Subwords
from picsense.machine import spare_the_allocator
from picsense.models.corpus import tidy
from picsense.models.model import Model, load_model
from picsense.models.network import UNKNOWN
from picsense.models.scoring import log_probabilities
from picsense.models.search import Hypothesis, search_all
from picsense.models.workers import choose_device, fastest_precision, workers
from picsense.types import Candidate, Segment

_MOST_PIECES = 500


class Ensemble:
    """Text in the form that the models were trained on, in and out.

    Candidates have the features `F0`, `F1`, …, each member's log-probability; `length`, in pieces;
    `model`, the members' mean for each piece; and `unfinished`.
    """

    def __init__(
        self,
        folders: Sequence[str | os.PathLike[str]],
        device: str = "auto",
        beam: int = 5,
        threads: int | None = None,
    ) -> None:
        models = [load_model(Path(folder)) for folder in folders]
        self.model = models[0]
        self.source, self.target = self.model.source, self.model.target
        self.subwords: Subwords = _OwnSubwords(self.model)
        for folder, other in zip(folders, models, strict=True):
            if other.vocabulary != self.model.vocabulary:
                raise ModelError(
                    f"{folders[0]} and {folder} have different vocabularies. "
                    "Train an ensemble's members on the same text, with different seeds"
                )
            if other.vocabulary.right_to_left != self.model.vocabulary.right_to_left:
                raise ModelError(
                    f"{folders[0]} and {folder} write in opposite directions, so they cannot "
                    "search together. Make a list with each, and pool them with `picsense rescore`"
                )
        self._device, self._beam, self._threads = choose_device(device), beam, threads
        self._networks = [model.network.to(self._device) for model in models]
        spare_the_allocator()

    def generate(self, segments: Sequence[Segment]) -> list[list[Candidate]]:
        sources = self.model.vocabulary.encode([tidy(segment.text) for segment in segments])
        with workers(self._device, len(sources), self._threads) as pool:
            beams = search_all(self._networks, sources, self._beam, pool)
        return [[self._candidate(h, rank) for rank, h in enumerate(beam)] for beam in beams]

    def score(self, sources: Sequence[str], targets: Sequence[str]) -> list[float]:
        """The members' mean log-probability of each target, given its source."""
        encode = self.model.vocabulary.encode
        sides = encode([*map(tidy, sources)]), encode([*map(tidy, targets)], as_target=True)
        pairs, precision = list(zip(*sides, strict=True)), fastest_precision(self._device)
        with workers(self._device, len(pairs), self._threads) as pool:
            members = [
                log_probabilities(deepcopy(network).to(precision), pairs, pool)
                for network in self._networks
            ]
        return list(map(fmean, zip(*members, strict=True)))

    def check_length(self, text: str) -> None:
        if (count := len(self.model.vocabulary.encode([text])[0])) > _MOST_PIECES:
            raise InputError(
                f"a sentence has {count} subwords and the limit is {_MOST_PIECES}. Break it up"
            )

    def _candidate(self, hypothesis: Hypothesis, rank: int) -> Candidate:
        features = {f"F{i}": score for i, score in enumerate(hypothesis.members)}
        features["length"] = len(hypothesis.pieces) + 1
        features |= {"model": hypothesis.score, "unfinished": float(hypothesis.cut)}
        return Candidate(self.model.vocabulary.decode(hypothesis.pieces), "beam", rank, features)


class _OwnSubwords(Subwords):
    def __init__(self, model: Model) -> None:
        super().__init__()
        self._model = model

    def encode(self, text: str) -> list[str]:
        vocabulary = self._model.vocabulary
        pieces = vocabulary.encode([self._model.source.apply(text)])[0][:-1]
        return list(map(vocabulary.piece, pieces))

    def can_spell(self, character: str) -> bool:
        return self._model.vocabulary.piece(UNKNOWN) not in self.encode(character)
