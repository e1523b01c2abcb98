"""Choose the weights in `picsense.senses.weighing`, by coordinate ascent on tuning data alone.

The evidence is gathered once. A setting is then judged by the nouns that it would put in, so no
sentence has to be translated again:

- right senses on the tuning half of `senses-dev`, and on captions whose text settles the sense;
- captions that settle the sense being taken as settled, and neutral ones not;
- against these, the harm to ordinary captions with their own pictures, and any change that an
  unrelated picture makes to an ordinary caption or to an ambiguous one.
"""

from dataclasses import dataclass, replace
from functools import cache
from itertools import cycle
from statistics import mean

import corpora
from corpora import Example

from picsense.generate.pretrained import T5
from picsense.generate.t5 import T5Generator
from picsense.lexicon.lexicon import Lexicon
from picsense.senses.evidence import Evidence
from picsense.senses.predictor import LexiconPredictor
from picsense.senses.weighing import Weights, settles, weigh
from picsense.text.captions import CaptionSplitter
from picsense.text.inflection import expressed
from picsense.types import Segment, Sense
from picsense.vision.pictures import load_picture

GRID = {
    "usual": (0, 0.5, 1),
    "rare": (0.5, 1, 2, 3),
    "cue": (2, 3, 4, 6, 8),
    "meaning": (5, 10, 15, 20, 30, 40),
    "rare_text": (0.1, 0.25, 0.5, 1),
    "slack": (0, 0.5, 1, 1.5, 2),
    "settled": (0.5, 1, 1.5, 2, 3, 4),
    "field": (50, 100, 200, 400),
    "trust": (1.1, 1.5, 2, 3),
    "trust_per_word": (0.5, 0.75, 1, 1.5),  # With less, verbs turn into nouns, uncounted here.
    "trust_joined": (1, 2, 4),  # Never 0: the odd compounds that this prevents go uncounted.
}
WORTH = {
    "senses": 1,
    "text": 0.3,
    "settled": 0.4,
    "neutral": -0.6,
    "own": -2,
    "shuffled": -2,
    "unrelated": -1,
}


@dataclass(frozen=True)
class Observed:
    example: Example
    draft: str
    evidence: list[Evidence]

    def changes(self, weights: Weights, language: str) -> list[tuple[Evidence, Sense]]:
        guesses = ((e, weigh(e, weights, language)) for e in self.evidence)
        return [(e, guess.best) for e, guess in guesses if guess and guess.overrules]


def observe(language: str) -> dict[str, list[Observed]]:
    generator = T5Generator(T5, "en", language)
    splitter = CaptionSplitter(generator.subwords, "en")
    predictor = LexiconPredictor(Lexicon(), language)
    ordinary = corpora.ordinary_captions("tune")[:800]
    ambiguous = corpora.senses_dev("tune")
    written = [Example(row["text"], None, row, row["word"]) for row in corpora.text_senses()]
    sets = {
        "senses": ambiguous,
        "text": [example for example in written if example.references["sense"] != "-"],
        "neutral": [example for example in written if example.references["sense"] == "-"],
        "own": ordinary,
        "shuffled": corpora.shuffled(ordinary),
        "unrelated": [
            replace(example, image=other.image)
            for example, other in zip(cycle(ambiguous), ordinary[:300] + ambiguous[::-1])
            if example.word != other.word
        ],
    }
    pictures = {e.image: load_picture(e.image) for e in ordinary + sets["senses"] if e.image}
    observed = {}
    for name, examples in sets.items():
        segments = [
            Segment(splitter.split(e.text).plain_text, pictures.get(e.image)) for e in examples
        ]
        drafts = [beam[0].text for beam in generator.generate(segments)]
        evidence = predictor.observe(segments, drafts, every_picture=True)[2]
        if name in ("text", "neutral"):
            evidence = [
                [e for e in found if any(entry.word == example.word for entry in e.mention.entries)]
                for example, found in zip(examples, evidence, strict=True)
            ]
        observed[name] = list(map(Observed, examples, drafts, evidence, strict=True))
    return observed


def with_changes(item: Observed, weights: Weights, language: str) -> str:
    """A stand-in for the final translation: the new nouns if any, else the draft."""
    nouns = [sense.noun.lemma for _, sense in item.changes(weights, language)]
    return ", ".join(nouns) or item.draft


def harm(item: Observed, weights: Weights, language: str) -> float:
    """Nouns of the reference lost, less those gained. Any change also risks the words around it."""
    total = 0.0
    for evidence, sense in item.changes(weights, language):
        wanted = expressed(evidence.senses, item.example.references[language], language)
        lost = bool(wanted.keys() & evidence.drafted.keys()) if evidence.drafted else 0.5
        total += -0.7 if evidence.senses.index(sense) in wanted else 0.3 + lost * 0.7
    return total


def is_swayed(item: Observed, weights: Weights, language: str) -> bool:
    """Whether the picture makes a difference."""
    blind = replace(item, evidence=[replace(evidence, sight=None) for evidence in item.evidence])
    return with_changes(item, weights, language) != with_changes(blind, weights, language)


def has_named_sense(item: Observed, weights: Weights, language: str) -> bool:
    guesses = filter(None, (weigh(e, weights, language) for e in item.evidence))
    return any(guess.best.name == item.example.references["sense"] for guess in guesses)


def is_settled(item: Observed, weights: Weights) -> bool:
    return any(settles(evidence, weights) for evidence in item.evidence)


def measure(sets: dict[str, list[Observed]], weights: Weights, language: str) -> dict[str, float]:
    texts = [with_changes(item, weights, language) for item in sets["senses"]]
    verdicts = corpora.sense_verdicts([item.example for item in sets["senses"]], texts, language)
    return {
        "senses": mean(verdicts.values()),
        "text": mean(has_named_sense(item, weights, language) for item in sets["text"]),
        "settled": mean(is_settled(item, weights) for item in sets["text"]),
        "neutral": mean(is_settled(item, weights) for item in sets["neutral"]),
        "own": mean(harm(item, weights, language) for item in sets["own"]),
        "shuffled": mean(is_swayed(item, weights, language) for item in sets["shuffled"]),
        "unrelated": mean(is_swayed(item, weights, language) for item in sets["unrelated"]),
    }


def main() -> None:
    observed = {language: observe(language) for language in ("de", "fr")}

    @cache
    def worth(weights: Weights) -> float:
        figures = [measure(sets, weights, language) for language, sets in observed.items()]
        return sum(WORTH[name] * value for each in figures for name, value in each.items())

    best, before = Weights(), None
    while best != before:
        before = best
        for name, values in GRID.items():
            best = max([best, *(replace(best, **{name: value}) for value in values)], key=worth)
        print(best, flush=True)
        for language, sets in observed.items():
            print(language, {k: round(v, 3) for k, v in measure(sets, best, language).items()})


if __name__ == "__main__":
    main()
