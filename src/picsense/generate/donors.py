"""Putting a sense into a sentence by way of a donor.

A donor is a noun that the model translates dependably, and whose translation inflects like the
wanted noun. It takes the ambiguous word's place in the source, so the model makes articles,
adjectives and pronouns agree with it. Then its translation gives way to the wanted noun's matching
form: *des Koffers* becomes *des Schlägers*, with no analysis of case.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import islice
from pathlib import Path

from picsense.lexicon.entry import Entry
from picsense.lexicon.lexicon import read_entries
from picsense.text import czech, english
from picsense.text.inflection import DECLINED, agreement, cases, fold, spellings
from picsense.types import Candidate, Generator, Noun, Segment, SenseGuess

ATTEMPTS = 4

_ING = re.compile(r".*\b\w{2,}ing\b")
_UMLAUTS = str.maketrans("äöü", "aou")
_IN_PHRASE = re.compile(r"\bin(?= (an?|the) (\w+ )?$)")


@dataclass(frozen=True)
class Loan:
    """A donor standing in for one word of the source."""

    guess: SenseGuess
    donor: str
    swaps: dict[str, str]
    """The wanted form for each form of the donor's translation."""
    cases: tuple[tuple[str, str], ...]
    """The donor's form and the wanted one, case by case."""


class DonorGenerator:
    """Candidates with the features `made`, and `placed`: how many overruling senses were put in."""

    def __init__(self, generator: Generator, language: str) -> None:
        self._generator = generator
        self._language = language

    def generate(
        self,
        segments: Sequence[Segment],
        wanted: Sequence[Sequence[SenseGuess]],
        drafts: Sequence[str],
    ) -> list[list[Candidate]]:
        """For each segment, a candidate with the best sense of each guess, if one can be made."""
        made = [_bare_noun(*each, self._language) for each in zip(segments, wanted, strict=True)]
        plans = {
            i: self._plans(segments[i].text, guesses, drafts[i])
            for i, guesses in enumerate(wanted)
            if guesses and not made[i] and self._language in DECLINED
        }
        for count in (1, None):  # The first plan mostly works. The rest then share one batch.
            tries = [(i, loans) for i in plans if not made[i] for loans in islice(plans[i], count)]
            sources = [Segment(self._lend(segments[i].text, loans)) for i, loans in tries]
            for (i, loans), beam in zip(tries, self._generator.generate(sources), strict=True):
                repaid = (self._repay(c, loans) for c in beam if not c.features["fault"])
                made[i] = made[i] or list(islice(filter(None, repaid), 1))
        return made

    def _plans(self, text: str, guesses: Sequence[SenseGuess], draft: str) -> Iterator[list[Loan]]:
        """Sets of loans to try in turn: for all the words together, then for each alone."""
        options = {guess: list(self._loans(guess, text, draft)) for guess in guesses}
        for group in [guesses] if len(guesses) == 1 else [guesses, *([g] for g in guesses)]:
            for attempt in range(ATTEMPTS):
                loans: list[Loan] = []
                for guess in group:
                    lent = {loan.donor for loan in loans}
                    loans += [o for o in options[guess][attempt:] if o.donor not in lent][:1]
                if loans:
                    yield loans

    def _loans(self, guess: SenseGuess, text: str, draft: str) -> Iterator[Loan]:
        """Every donor that suits the sense and is not in the sentence already, likest first."""
        sense, language = guess.best, self._language
        if (noun := sense.noun) is None:
            return

        def distance(donor: Entry) -> tuple[bool, ...]:
            lent = donor.wordings[language].noun
            return donor.kind != sense.kind, donor.kind != "thing", lent.gender != noun.gender

        for donor in sorted((d for d in donors() if language in d.wordings), key=distance):
            lent = donor.wordings[language].noun
            swaps = form_swaps(lent, noun, sense.plural, language)
            in_source = re.search(rf"(?i)\b({donor.word}|{english.plural(donor.word)})\b", text)
            if swaps and not in_source and not self._pattern(swaps).search(draft):
                yield Loan(guess, donor.word, swaps, _pairs(lent, noun, sense.plural, language))

    def _lend(self, text: str, loans: Sequence[Loan]) -> str:
        for loan in sorted(loans, key=lambda loan: -loan.guess.start):
            start, end, sense = loan.guess.start, loan.guess.end, loan.guess.best
            if self._language == "de" and sense.kind == "ground":  # in a field, auf einer Wiese
                text = _IN_PHRASE.sub("on", text[:start]) + text[start:]
            if (
                start == 0
                and not sense.plural
                and sense.kind != "substance"
                and _ING.match(text, end)
            ):
                # Without an article, "Dog swimming" comes out as *Hund schwimmen*.
                text, start, end = f"A {text}", 2, end + 2
            text = english.replace_noun(text, start, end, loan.donor, sense.plural)
        return text

    def _pattern(self, swaps: dict[str, str]) -> re.Pattern[str]:
        forms = "|".join(swaps)
        if self._language == "de":  # The donor may end a compound: Baseballkoffer.
            head = rf"(?P<head>[A-ZÄÖÜ]\w\w+(?={forms.lower()}))?"
            return re.compile(rf"\b{head}(?P<form>(?(head)(?:{forms.lower()})|(?:{forms})))\b(?!-)")
        return re.compile(rf"(?i)(?<![\w-])(?P<head>)(?P<form>{forms})(?![\w-])")

    def _repay(self, candidate: Candidate, loans: Sequence[Loan]) -> Candidate | None:
        """The candidate with each donor swapped out, if each stands in it exactly once."""
        found = [list(self._pattern(loan.swaps).finditer(candidate.text)) for loan in loans]
        if any(len(matches) != 1 for matches in found):
            return None
        text = candidate.text
        for (match,), loan in sorted(
            zip(found, loans, strict=True), key=lambda p: -p[0][0].start()
        ):
            old = next(form for form in loan.swaps if form.lower() == match["form"].lower())
            if self._language == "cs":
                text = _splice_czech(text, match, old, loan)
            else:
                text = _splice(text, match, loan.swaps[old])
        features = {**candidate.features, "placed": float(len(loans)), "made": 1.0}
        return Candidate(text, system="donor", features=features)


@cache
def donors() -> list[Entry]:
    return read_entries(Path(__file__).with_name("donors.txt"))


def form_swaps(donor: Noun, wanted: Noun, plural: bool, language: str) -> dict[str, str]:
    """The wanted form for each of the donor's; empty if the donor cannot stand in for it."""
    if agreement(donor, plural, language) != agreement(wanted, plural, language):
        return {}
    pairs = list(_pairs(donor, wanted, plural, language))
    # A Czech locative need not differ from the other cases, since its preposition gives it away.
    locative = [pairs.pop(czech.LOCATIVE)] if pairs and language == "cs" else []
    swaps: dict[str, str] = {}
    for old, new in pairs:
        for spelling in spellings(old, donor):
            if swaps.setdefault(spelling, new) != new:
                return {}  # The wanted noun tells apart two cases that the donor does not.
    return dict(locative) | swaps


def _pairs(donor: Noun, wanted: Noun, plural: bool, language: str) -> tuple[tuple[str, str], ...]:
    return tuple(zip(*(cases(noun, plural, language) for noun in (donor, wanted)), strict=False))


def _splice(text: str, match: re.Match[str], form: str) -> str:
    """Put `form` in the match's place, saying once what both it and its neighbours say."""
    before, head, after = text[: match.start()], match["head"] or "", text[match.end() :]
    if head and fold(head)[:-1].translate(_UMLAUTS) not in fold(form).translate(_UMLAUTS):
        form = f"{head}-{form}" if "-" in form else head + form.lower()
    elif match["form"][0].isupper():
        form = form[0].upper() + form[1:]
    if (hyphened := re.search(r"(\w+)-$", before)) and fold(form).startswith(fold(hyphened[1])):
        before = before[: hyphened.start()]
    if " " in form:  # canne à pêche + de pêche
        last = re.split("[ ']", form)[-1]
        after = re.sub(rf"^ (?:(?:de|à|en|pour) |d')?{re.escape(last)}\b", "", after)
    return before + form + after


def _splice_czech(text: str, match: re.Match[str], old: str, loan: Loan) -> str:
    before, (lent, wanted) = text[: match.start()], loan.cases[czech.LOCATIVE]
    form = wanted if old == lent and czech.takes_locative(before) else loan.swaps[old]
    rest = _splice(text, match, form).removeprefix(before)
    return czech.vocalised(before, form, old == loan.cases[czech.INSTRUMENTAL][0]) + rest


def _bare_noun(segment: Segment, guesses: Sequence[SenseGuess], language: str) -> list[Candidate]:
    """A caption that is one noun has nothing to agree with, and needs no donor."""
    if len(guesses) != 1 or fold(segment.text[: guesses[0].start] + segment.text[guesses[0].end :]):
        return []
    guess, sense = guesses[0], guesses[0].best
    if sense.noun is None or not (found := cases(sense.noun, sense.plural, language)):
        return []
    text = segment.text[: guess.start] + found[0] + segment.text[guess.end :]
    return [Candidate(text, system="lexicon", features={"fault": 0.0, "placed": 1.0, "made": 1.0})]
