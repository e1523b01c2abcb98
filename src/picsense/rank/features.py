"""What the guesses about senses say of each candidate."""

from collections.abc import Sequence
from dataclasses import dataclass

from picsense.text.inflection import expressed, forms
from picsense.types import Candidate, Segment, SenseGuess


@dataclass(frozen=True)
class SenseMatches:
    """`senses`: for how many guesses the candidate holds the likeliest sense, in any wording.

    `placed`: for how many overruling guesses it holds that sense's own noun, in the right number.
    """

    language: str

    def add(
        self, segment: Segment, guesses: Sequence[SenseGuess], candidates: Sequence[Candidate]
    ) -> None:
        for candidate in candidates:
            senses = placed = 0.0
            for guess in guesses:
                found = expressed(guess.senses, candidate.text, self.language)
                best = guess.best
                if (form := found.get(guess.senses.index(best))) is None:
                    continue
                senses += 1
                if (
                    guess.overrules
                    and best.noun
                    and all(guess.senses[i].noun == best.noun for i in found)
                ):
                    placed += form in forms(best.noun, best.plural, self.language)
            candidate.features["senses"] = senses
            candidate.features.setdefault("placed", placed)
