"""Keeping a model's failures from reaching the user."""

import re
from collections.abc import Sequence

from picsense.generate.faults import fault
from picsense.text.protection import MARK, keeps_marks
from picsense.types import Candidate, Generator, Segment


class SoundGenerator:
    """Another generator's candidates, with the feature `fault`: 0 for a sound one, 2 for one
    that lost a protected stretch, 1 for any other failure.

    Where all have lost a stretch, the text between the stretches is translated piece by piece.
    """

    def __init__(self, generator: Generator) -> None:
        self._generator = generator

    def generate(self, segments: Sequence[Segment]) -> list[list[Candidate]]:
        beams = self._generator.generate(segments)
        for segment, beam in zip(segments, beams, strict=True):
            if not any(keeps_marks(segment.text, candidate.text) for candidate in beam):
                beam.append(self._in_pieces(segment.text))
            for candidate in beam:
                lost = not keeps_marks(segment.text, candidate.text)
                candidate.features["fault"] = float(bool(fault(segment.text, candidate)) + lost)
        return beams

    def _in_pieces(self, text: str) -> Candidate:
        pieces = re.split(rf"(\W*?(?:{MARK.pattern})\s*)", text)
        places = [i for i in range(0, len(pieces), 2) if re.search(r"[^\W\d_]", pieces[i])]
        beams = self._generator.generate([Segment(pieces[i]) for i in places])
        for i, beam in zip(places, beams, strict=True):
            sound = (candidate.text for candidate in beam if not fault(pieces[i], candidate))
            pieces[i] = next(sound, pieces[i])
        return Candidate("".join(pieces), system="pieces")
