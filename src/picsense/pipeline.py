"""The method: generate candidates, gather evidence, make what is missing, rank."""

from collections.abc import Sequence
from dataclasses import dataclass

from picsense.generate.donors import DonorGenerator
from picsense.rank.features import SenseMatches
from picsense.rank.selectors import Weighted
from picsense.types import Candidate, Generator, Segment, SenseGuess, SensePredictor

# In order of rank: a sound translation, the overruling senses, the other senses, the model's score.
# A made candidate beats its equal from the beam, where a rarer noun often has the wrong article.
_SELECTOR = Weighted({"fault": -10_000, "placed": 100, "made": 50, "senses": 10, "model": 1})


@dataclass(frozen=True)
class Outcome:
    guesses: list[SenseGuess]
    candidates: list[Candidate]
    """Best first."""


class Pipeline:
    def __init__(
        self, generator: Generator, predictor: SensePredictor | None, language: str
    ) -> None:
        self._generator = generator
        self._predictor = predictor
        self._donors = DonorGenerator(generator, language)
        self._matches = SenseMatches(language)

    def run(self, segments: Sequence[Segment]) -> list[Outcome]:
        beams = [_SELECTOR.order(beam) for beam in self._generator.generate(segments)]
        if self._predictor is None:
            return [Outcome([], beam) for beam in beams]
        drafts = [beam[0].text for beam in beams]
        guesses = self._predictor.predict(segments, drafts)
        made = self._donors.generate(segments, list(map(_overruling, guesses)), drafts)
        outcomes = []
        for segment, found, beam, more in zip(segments, guesses, beams, made, strict=True):
            self._matches.add(segment, found, beam + more)
            outcomes.append(Outcome(found, _SELECTOR.order(beam + more)))
        return outcomes


def _overruling(guesses: Sequence[SenseGuess]) -> list[SenseGuess]:
    """The guesses for which the draft has to change, one for each word."""
    return list({guess.start: guess for guess in guesses if guess.overrules}.values())
