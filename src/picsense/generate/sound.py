"""Keeping a model's failures from reaching the user."""

import re
from collections.abc import Sequence
from dataclasses import replace

from picsense.generate.faults import fault
from picsense.text import english
from picsense.text.casing import NOT_NOUNS
from picsense.text.protection import MARK, keeps_marks
from picsense.types import Candidate, Generator, Segment

# A translation of "The noun.", and the part of it that translates the noun.
_FRAMED = {
    "de": re.compile(r"(?:Der|Die|Das) ([A-ZÄÖÜ][\w-]+)\."),
    "fr": re.compile(r"(?:Le |La |Les |L')([^\s.,]+(?: [^\s.,]+){0,4})\."),
}
_SHORT_PHRASE = re.compile("(?P<phrase>(?:[A-Za-z]+(?: [a-z]+)? )?[a-z]{2,})(?P<end>[.!?]*)")
_GREETING_STARTS = ("good", "happy", "best", "more", "most", "very", "really")
_MARKS_AND_CLAUSE_ENDS = re.compile(rf"((?:\W*?(?:{MARK.pattern}))+\W*|[,;:] | [-–—|] )")


class SoundGenerator:
    """Another generator's candidates, with the feature `fault`: 0 for a sound one, 2 for one
    that lost a protected stretch, 1 for any other failure.

    Where none is sound, the search is made wide. If that fails too, the text between stretches and
    commas is translated piece by piece.
    """

    def __init__(self, generator: Generator, source: str = "", target: str = "") -> None:
        self._generator = generator
        self._target = target
        self._frames_nouns = source == "en" and target in _FRAMED

    def generate(self, segments: Sequence[Segment]) -> list[list[Candidate]]:
        beams = self._judged(segments)
        narrow = [i for i in _failed(beams) if not segments[i].wide]
        wider = self._judged([replace(segments[i], wide=True) for i in narrow])
        for i, beam in zip(narrow, wider, strict=True):
            beams[i] = beam
        failed = _failed(beams)
        for i, made in zip(failed, self._in_pieces([segments[i] for i in failed]), strict=True):
            if made:
                scores = (candidate.features.get("model", 0.0) for candidate in beams[i])
                made.features["model"] = min(scores, default=0.0)
                _judge(segments[i].text, made)
                beams[i].append(made)
        return beams

    def _judged(self, segments: Sequence[Segment]) -> list[list[Candidate]]:
        beams = self._beams(segments)
        for segment, beam in zip(segments, beams, strict=True):
            for candidate in beam:
                _judge(segment.text, candidate)
        return beams

    def _beams(self, segments: Sequence[Segment]) -> list[list[Candidate]]:
        """A bare noun is translated as "The noun.": alone, cat is *Catégorie* and dog *Hunde*."""
        bare = {i: m for i, segment in enumerate(segments) if (m := self._bare(segment.text))}
        frames = [Segment(f"The {m['phrase'].lower()}.", wide=True) for m in bare.values()]
        beams = self._generator.generate([*segments, *frames]) if segments else []
        for (i, match), beam in zip(bare.items(), beams[len(segments) :], strict=True):
            found = ((c, _FRAMED[self._target].fullmatch(c.text)) for c in beam)
            beams[i] = [replace(c, text=m[1] + match["end"]) for c, m in found if m] or beams[i]
        return beams[: len(segments)]

    def _bare(self, text: str) -> re.Match[str] | None:
        """German adjectives change their endings after an article, so only French takes any."""
        if not self._frames_nouns or not (match := _SHORT_PHRASE.fullmatch(text)):
            return None
        *adjectives, noun = match["phrase"].lower().split()
        if noun in NOT_NOUNS or english.is_adjective(noun) or noun.endswith(("ing", "ly")):
            return None
        if adjectives and (self._target != "fr" or adjectives[0] in _GREETING_STARTS):
            return None
        return match if all(map(english.is_adjective, adjectives)) else None

    def _in_pieces(self, segments: Sequence[Segment]) -> list[Candidate | None]:
        """Each segment translated in pieces, or None if it does not come apart."""
        cut = [_MARKS_AND_CLAUSE_ENDS.split(segment.text) for segment in segments]
        made = [Candidate("", "pieces") if len(pieces) > 1 else None for pieces in cut]
        places = [
            (whole, pieces, i)
            for whole, pieces in zip(made, cut, strict=True)
            for i in range(0, len(pieces), 2)
            if whole and english.words(pieces[i])
        ]
        beams = self._beams([Segment(pieces[i], wide=True) for _, pieces, i in places])
        for (whole, pieces, i), beam in zip(places, beams, strict=True):
            if sound := [candidate for candidate in beam if not fault(pieces[i], candidate)]:
                pieces[i] = sound[0].text
            else:
                whole.features["untranslated"] = 1.0
        return [c and replace(c, text="".join(p)) for c, p in zip(made, cut, strict=True)]


def _failed(beams: Sequence[Sequence[Candidate]]) -> list[int]:
    return [i for i, beam in enumerate(beams) if all(c.features["fault"] for c in beam)]


def _judge(source: str, candidate: Candidate) -> None:
    lost = not keeps_marks(source, candidate.text)
    candidate.features["fault"] = float(bool(fault(source, candidate)) + lost)
