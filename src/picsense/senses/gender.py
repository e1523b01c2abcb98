"""The grammatical gender of a noun for a person: *un sportif* or *une sportive*.

The picture decides only where the caption speaks of one person, says nothing of their gender, and
the picture clearly shows such a person. Otherwise the translation stays as it is.
"""

from dataclasses import dataclass, replace

import numpy as np

from picsense.lexicon.entry import Entry, Wording
from picsense.senses.evidence import Sight
from picsense.senses.mentions import Mention
from picsense.senses.vectors import SenseVectors
from picsense.senses.weighing import DECIDED, guess_from
from picsense.text import english
from picsense.text.inflection import expressed, forms
from picsense.types import Noun, Sense, SenseGuess

PORTRAITS = (
    Entry("person", "man", looks=("a photo of a man", "a photo of a male person", "a boy")),
    Entry("person", "woman", looks=("a photo of a woman", "a photo of a female person", "a girl")),
    Entry("person", "both", looks=("a photo of a man and a woman", "a group of men and women")),
    Entry("person", "nobody", looks=("a photo of an object", "an animal", "an empty landscape")),
)

GENDERS = ("masculine", "feminine")

_FRENCH_DETERMINERS = {"m": ("un", "le", "ce", "cet", "du", "au"), "f": ("une", "la", "cette")}


@dataclass(frozen=True)
class GenderReader:
    vectors: SenseVectors
    language: str
    lead: float = 3.0
    """The log-odds by which one gender must beat the other."""
    field: int = 600
    """The person's description must beat the lexicon's sense of this rank."""

    def from_picture(
        self, mention: Mention, entry: Entry, sight: Sight, draft: str
    ) -> SenseGuess | None:
        role = sight.log_odds(self.vectors.looks([entry]))[0]
        if not (odds := self.seen(sight)) or (entry.looks and role < sight.field[self.field]):
            return None
        return self._guess(mention, entry, {"picture": odds}, draft)

    def seen(self, sight: Sight) -> list[float] | None:
        """The log-odds of a man and of a woman, if the picture clearly shows one or the other."""
        man, woman, *others = sight.log_odds(self.vectors.looks(PORTRAITS)).tolist()
        if abs(man - woman) < self.lead or max(man, woman) <= max(others):
            return None
        return [man - min(man, woman), woman - min(man, woman)]

    def from_text(
        self, mention: Mention, entry: Entry, caption: str, draft: str
    ) -> SenseGuess | None:
        """For a noun that is being put in anyway, the gender that the caption states."""
        words = set(english.words(caption))
        stated = [bool(words & english.MASCULINE), bool(words & english.FEMININE)]
        if sum(stated) != 1:
            return None
        return self._guess(mention, entry, {"text": [2 * self.lead * s for s in stated]}, draft)

    def as_chosen(self, mention: Mention, entry: Entry, choice: str, draft: str) -> SenseGuess:
        chosen = [DECIDED * (gender == choice) for gender in GENDERS]
        return self._guess(mention, entry, {"choice": chosen}, draft)

    def _guess(
        self, mention: Mention, entry: Entry, witnesses: dict[str, list[float]], draft: str
    ) -> SenseGuess:
        plural = mention.plural[mention.entries.index(entry)]
        senses = self._senses(entry.wordings[self.language], plural)
        guess = guess_from(mention, senses, witnesses)
        best, drafted = int(np.argmax(guess.probabilities)), expressed(senses, draft, self.language)
        # A wording that the lexicon does not know is most likely the generic masculine.
        return replace(guess, topic="gender", overrules=best not in (drafted or {0}))

    def _senses(self, wording: Wording, plural: bool) -> tuple[Sense, ...]:
        masculine, feminine = wording.noun, wording.feminine or wording.noun

        def sense(name: str, noun: Noun) -> Sense:
            words = forms(noun, plural, self.language)
            if masculine.lemma == feminine.lemma:  # un pilote, une pilote
                words = {
                    f"{d} {w}" for d in _FRENCH_DETERMINERS.get(noun.gender, ()) for w in words
                }
            return Sense(name, frozenset(words), noun, plural, "person")

        return tuple(map(sense, GENDERS, (masculine, feminine), strict=True))


def is_silent(caption: str) -> bool:
    """Whether the caption states no gender, and speaks of no other people by the common words."""
    stating = english.MASCULINE | english.FEMININE | english.PEOPLE
    return not any(w in stating or w.endswith(("man", "men")) for w in english.words(caption))
