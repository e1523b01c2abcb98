"""A beam search whose beam is only as wide as the model is unsure.

A hypothesis is dropped once it falls a margin behind its sentence's best. Where the model is sure,
as it is of most words, a sentence then costs one row of the batch instead of a full beam.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol


@dataclass(frozen=True, slots=True)
class Hypothesis:
    sentence: int
    pieces: tuple[int, ...] = ()
    total: float = 0.0
    """The log-probability."""
    parent: int = 0
    """The place of the hypothesis that it extends, among those of the step before."""

    @property
    def score(self) -> float:
        return self.total / len(self.pieces)


Extensions = Sequence[Sequence[tuple[float, int]]]
"""For each hypothesis, its likeliest next pieces' log-probabilities and numbers, best first."""


class Decoder(Protocol):
    def extend(self, hypotheses: Sequence[Hypothesis]) -> Extensions:
        """Called once a step, with the hypotheses in the order of their sentences."""


class Beam:
    """One sentence's search. With an infinite `margin`, it finds `width` translations."""

    def __init__(self, sentence: int, width: int, margin: float, longest: int, end: int) -> None:
        self._width, self._margin, self._longest, self._end = width, margin, longest, end
        self.going = [Hypothesis(sentence)]
        self.ended: list[Hypothesis] = []
        """Best first, by the score for each piece. One that was cut short lacks the `end`."""

    def advance(self, extensions: Extensions, first: int) -> None:
        """`first` is the place of this beam's first hypothesis in the batch."""
        options = sorted(
            (-old.total - score, place, piece)
            for place, old in enumerate(self.going)
            for score, piece in extensions[first + place]
        )
        going: list[Hypothesis] = []
        for cost, place, piece in options:
            if len(going) == self._width or cost > options[0][0] + self._margin:
                break
            old = self.going[place]
            new = Hypothesis(old.sentence, (*old.pieces, piece), -cost, first + place)
            has_ended = piece == self._end or len(new.pieces) == self._longest
            (self.ended if has_ended else going).append(new)
        self.ended = sorted(self.ended, key=lambda h: -h.score)[: self._width]
        bar = self._bar()
        self.going = [hypothesis for hypothesis in going if hypothesis.score > bar]

    def _bar(self) -> float:
        """The score below which a hypothesis has no hope of a place."""
        if not self.ended:
            return -math.inf
        best, is_full = self.ended[0], len(self.ended) == self._width
        near_best = best.score - self._margin / len(best.pieces)
        return max(near_best, self.ended[-1].score) if is_full else near_best


def search(decoder: Decoder, beams: Sequence[Beam]) -> None:
    while beams := [beam for beam in beams if beam.going]:
        extensions, first = decoder.extend([h for beam in beams for h in beam.going]), 0
        for beam in beams:
            count = len(beam.going)
            beam.advance(extensions, first)
            first += count
