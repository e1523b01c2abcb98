"""The product's sense predictor: the lexicon, the text and SigLIP 2."""

import re
from collections.abc import Sequence
from dataclasses import replace

from picsense.lexicon.entry import Entry
from picsense.lexicon.lexicon import Lexicon
from picsense.senses.compounds import with_modifier
from picsense.senses.evidence import Evidence, Observer, Sight, look_at
from picsense.senses.gender import GENDERS, GenderReader, is_silent
from picsense.senses.mentions import Mention, find_mentions
from picsense.senses.vectors import SenseVectors
from picsense.senses.weighing import AS_TRANSLATED, Weights, is_open, weigh
from picsense.types import Segment, SenseGuess


class LexiconPredictor:
    def __init__(
        self,
        lexicon: Lexicon,
        language: str,
        picture_gender: bool = True,
        weights: Weights | None = None,
    ) -> None:
        vectors = SenseVectors(entry for senses in lexicon.glossary.values() for entry in senses)
        self._lexicon = lexicon
        self._language = language
        self._picture_gender = picture_gender
        self._weights = weights or Weights()
        self._observer = Observer(vectors, language)
        self._gender = GenderReader(vectors, language)

    def predict(self, segments: Sequence[Segment], drafts: Sequence[str]) -> list[list[SenseGuess]]:
        mentions, sights, evidence = self.observe(segments, drafts)
        guesses = []
        for segment, draft, found, sight, measured in zip(
            segments, drafts, mentions, sights, evidence, strict=True
        ):
            senses = filter(None, (self._weigh(e, segment) for e in measured))
            guesses.append(self._with_gender(list(senses), segment, found, sight, draft))
        return guesses

    def observe(
        self, segments: Sequence[Segment], drafts: Sequence[str], every_picture: bool = False
    ) -> tuple[list[list[Mention]], list[Sight | None], list[list[Evidence]]]:
        """Each segment's mentions, the sight of its picture, and the evidence on senses.

        A picture costs more than its sentence, so it is looked at only if it could change that.
        """
        mentions = [find_mentions(s.text, self._lexicon, self._language) for s in segments]
        ambiguous = [[m for m in found if len(m.entries) > 1 or m.own] for found in mentions]
        blind = self._observer.observe(segments, ambiguous, drafts)
        sights = look_at(
            [
                s.picture if s.picture and (every_picture or self._is_open(s, m, e)) else None
                for s, m, e in zip(segments, mentions, blind, strict=True)
            ]
        )
        evidence = [
            [self._observer.with_sight(e, sight) for e in found] if sight else found
            for found, sight in zip(blind, sights, strict=True)
        ]
        return mentions, sights, evidence

    def _is_open(
        self, segment: Segment, mentions: Sequence[Mention], evidence: Sequence[Evidence]
    ) -> bool:
        has_person = any(entry.kind == "person" for m in mentions for entry in m.entries)
        if has_person and self._picture_gender and is_silent(segment.context or segment.text):
            return True
        return any(is_open(e, self._weights, self._language) for e in evidence)

    def _weigh(self, evidence: Evidence, segment: Segment) -> SenseGuess | None:
        choice = segment.choices.get(evidence.mention.word.lower())
        guess = weigh(evidence, self._weights, self._language, choice)
        if guess and guess.overrules and guess.best.kind != "person":
            entry = _chosen(evidence.mention, guess)
            return with_modifier(guess, entry, segment.text, self._language)
        return guess

    def _with_gender(
        self,
        guesses: list[SenseGuess],
        segment: Segment,
        mentions: Sequence[Mention],
        sight: Sight | None,
        draft: str,
    ) -> list[SenseGuess]:
        """The guesses, and one for gender if the sentence is about one person."""
        by_end = {guess.end: guess for guess in guesses}
        people = [
            (mention, entry)
            for mention in mentions
            if (entry := _chosen(mention, by_end.get(mention.end))).kind == "person"
        ]
        if len(people) != 1:
            return guesses
        (mention, entry), caption = people[0], segment.context or segment.text
        if entry.wordings[self._language].feminine is None:
            return guesses
        sense = by_end.get(mention.end)
        gender = None
        if (choice := segment.choices.get(mention.word.lower())) in GENDERS:
            gender = self._gender.as_chosen(mention, entry, choice, draft)
        elif is_silent(caption):
            is_one = mention.alone and not mention.plural[mention.entries.index(entry)]
            if sight and self._picture_gender and is_one and not _is_named(mention, segment.text):
                gender = self._gender.from_picture(mention, entry, sight, draft)
        elif sense and sense.overrules:
            gender = self._gender.from_text(mention, entry, caption, draft)
        if gender is None:
            return guesses
        if sense and sense.overrules:  # Both guesses have to ask for the same noun.
            noun = gender.best.noun
            senses = tuple(replace(s, noun=noun) if s is sense.best else s for s in sense.senses)
            by_end[mention.end] = replace(sense, senses=senses)
        return [*by_end.values(), gender]


def _chosen(mention: Mention, guess: SenseGuess | None) -> Entry:
    if guess is None or guess.best is AS_TRANSLATED:
        return mention.entries[0]
    return mention.entries[guess.senses.index(guess.best)]


def _is_named(mention: Mention, text: str) -> bool:
    """Whether a name may belong to the person: "the singer Anna", "Anna is a singer"."""
    before, after = text[: mention.start], text[mention.end :]
    is_subject = re.match(
        r"(?!(A|An|The|This|That|It|Here|There)\b)\w+( [A-Z]\w+)*(,| is| was) ", before
    )
    return bool(is_subject or re.match(r",? (named |called )?[A-Z]", after))
