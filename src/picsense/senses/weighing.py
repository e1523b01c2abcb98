"""From evidence to a probability for each sense.

Four witnesses add to each sense's log-odds: the prior, the text, the picture and the translator,
who vouches for whatever the plain translation says. So the translation changes only where text
and picture together outweigh the translator.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from picsense.senses.evidence import Evidence
from picsense.senses.mentions import Mention
from picsense.text.inflection import DECLINED, forms
from picsense.types import Sense, SenseGuess

if TYPE_CHECKING:
    from picsense.types import Vectors

AS_TRANSLATED = Sense("as translated")
"""Stands for a plain translation that holds none of the known senses."""

DECIDED = 100.0
"""The log-odds of a person's own choice."""

_UNCOUNTABLE = ("substance", "food", "body")


@dataclass(frozen=True)
class Weights:
    """In log-odds. `benchmarks/tune_senses.py` chooses them."""

    usual: float = 0.0
    """For the word's first sense."""
    rare: float = 0.5
    """Against a sense marked rare."""
    cue: float = 8.0
    """For each cue word, up to two."""
    meaning: float = 15.0
    """For each unit of cosine by which the caption moves the word towards a sense."""
    rare_text: float = 0.25
    """The share of the text's evidence that counts for a rare sense."""
    slack: float = 1.0
    """The part of a sense's lead in the text that is put down to chance."""
    settled: float = 2.0
    """The lead at which the text settles the sense, and the picture cannot object."""
    field: int = 50
    """A sense counts as seen by as much as it beats the lexicon's sense of this rank."""
    trust: float = 1.1
    """For the sense in the plain translation. Over `usual`, so that being usual is not enough."""
    trust_per_word: float = 0.5
    """More, for each content word that the translator had to go on past the first two."""
    trust_joined: float = 1.0
    """More, where the word may be part of a compound."""


def weigh(
    evidence: Evidence, weights: Weights, language: str, choice: str | None = None
) -> SenseGuess | None:
    """None where nothing shows that the word is a noun."""
    mention, senses = evidence.mention, evidence.senses
    if not _is_noun(evidence):
        return None
    text = _text(evidence, weights)
    is_settled = settles(evidence, weights)
    picture = np.zeros_like(text)
    if evidence.sight:
        picture = (evidence.looks - evidence.sight.field[weights.field]).clip(0)
        if is_settled:  # The picture may agree, but not object.
            picture *= text == text.max()
    prior = [-weights.rare * entry.rare for entry in mention.entries]
    prior[0] += weights.usual
    trust = _trust(evidence, weights)
    witnesses = {
        "prior": prior,
        "text": text.tolist(),
        "picture": picture.tolist(),
        "translator": [trust * (i in evidence.drafted) for i in range(len(senses))],
    }
    if choice in (*(sense.name for sense in senses), AS_TRANSLATED.name):
        witnesses["choice"] = [DECIDED * (sense.name == choice) for sense in senses]
    if trust and not evidence.drafted:
        senses += (AS_TRANSLATED,)
        support = {"translator": trust, "choice": DECIDED * (choice == AS_TRANSLATED.name)}
        for name, values in witnesses.items():
            values.append(support.get(name, 0.0))
    guess = guess_from(mention, senses, witnesses)
    if guess.best is AS_TRANSLATED:
        return guess
    best = senses.index(guess.best)
    form = evidence.drafted.get(best)
    is_sure = mention.counted or picture[best] > 0 or choice == guess.best.name
    overrules = form is None or (
        mention.alone and is_sure and _in_wrong_number(guess.best, form, language)
    )
    return replace(guess, overrules=bool(overrules))


def guess_from(
    mention: Mention, senses: tuple[Sense, ...], witnesses: Mapping[str, Sequence[float]]
) -> SenseGuess:
    log_odds = np.sum(list(witnesses.values()), axis=0)
    odds = np.exp(log_odds - log_odds.max())
    probabilities = tuple((odds / odds.sum()).tolist())
    return SenseGuess(mention.word, mention.start, mention.end, senses, probabilities, witnesses)


def settles(evidence: Evidence, weights: Weights) -> bool:
    """Whether the text alone decides the sense."""
    *others, best = sorted(_text(evidence, weights).tolist())
    return bool(others) and best - others[-1] >= weights.settled


def is_open(evidence: Evidence, weights: Weights, language: str) -> bool:
    """Whether a picture could change the word. It cannot where text and draft agree on it."""
    best = int(_text(evidence, weights).argmax())
    form = evidence.drafted.get(best)
    is_right = form and not _in_wrong_number(evidence.senses[best], form, language)
    return _is_noun(evidence) and not (is_right and settles(evidence, weights))


def _is_noun(evidence: Evidence) -> bool:
    mention = evidence.mention
    stands_alone = mention.alone and not mention.idiomatic
    return bool(stands_alone or evidence.named or mention.own or evidence.drafted)


def _text(evidence: Evidence, weights: Weights) -> Vectors:
    """Each sense's lead over the word's average sense, if it has one."""
    scores = weights.cue * evidence.cues.clip(max=2) + weights.meaning * evidence.meaning
    leads = (scores - scores.mean()) * [
        weights.rare_text if e.rare else 1 for e in evidence.mention.entries
    ]
    return np.asarray(leads - weights.slack, np.float32).clip(0)


def _trust(evidence: Evidence, weights: Weights) -> float:
    mention = evidence.mention
    if not evidence.drafted and (mention.own or evidence.copied or evidence.context == 0):
        return 0.0
    return (
        weights.trust
        + weights.trust_per_word * max(evidence.context - 2, 0)
        + weights.trust_joined * (not mention.alone)
    )


def _in_wrong_number(sense: Sense, form: str, language: str) -> bool:
    """Whether the translator made a plural of one countable thing: "eine Fledermäuse"."""
    if language not in DECLINED or sense.noun is None or sense.plural or sense.kind in _UNCOUNTABLE:
        return False
    return form in forms(sense.noun, True, language) - forms(sense.noun, False, language)
