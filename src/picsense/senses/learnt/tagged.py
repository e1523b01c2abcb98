"""The tagger, with the numbers that it knows words and senses by."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace

from picsense.formats.sense_data import Inventory, LabelledSentence
from picsense.models.tagger import UNKNOWN, Tagger
from picsense.models.tagging import Choice, Example
from picsense.senses.learnt.pictures import FEATURES, features_of
from picsense.types import Picture

_WIDTH = 300


class SenseTagger:
    """An unambiguous word's tag has the word's own number. The senses' tags follow.

    Senses of one name share a tag, so *walks* learns from *walking*.
    """

    def __init__(
        self, inventory: Inventory, vocabulary: Sequence[str], uses_pictures: bool
    ) -> None:
        self.vocabulary = vocabulary
        self._numbers = {word: number for number, word in enumerate(vocabulary, UNKNOWN + 1)}
        self._senses = inventory.ambiguous
        names = sorted({sense.name for senses in self._senses.values() for sense in senses})
        tags = {name: tag for tag, name in enumerate(names, len(vocabulary) + 1)}
        self._choices = {}
        for word, senses in self._senses.items():
            total = sum(sense.count for sense in senses)
            prior = [math.log(sense.count / total) for sense in senses]
            self._choices[word] = Choice(0, [tags[sense.name] for sense in senses], prior)
        words, features = len(vocabulary) + 1, FEATURES * uses_pictures
        self.network = Tagger(words, words + len(tags), features, _WIDTH)

    def question(self, words: Sequence[str], picture: Picture | None) -> Example:
        """With a choice for every ambiguous word."""
        choices = [
            self._choices[word]._replace(place=place)
            for place, word in enumerate(words)
            if word in self._choices
        ]
        numbers = [self._numbers.get(word, UNKNOWN) for word in words]
        if picture is None or self.network.start is None:
            return Example(numbers, choices)
        return Example(numbers, choices, features_of(picture))

    def lesson(self, sentence: LabelledSentence, picture: Picture | None) -> Example:
        """With the labels. An ambiguous word that has none gets no tag."""
        words = sentence.source.split()
        example = self.question(words, picture)
        labels: Mapping[int, int] = {
            place: [sense.name for sense in self._senses[word]].index(name)
            for place, word, name in sentence.labels
        }
        choices = [c._replace(right=labels[c.place]) for c in example.choices if c.place in labels]
        plain = [i for i, word in enumerate(words) if word not in self._choices]
        return replace(example, choices=choices, plain=plain)


def choose_vocabulary(sentences: Sequence[LabelledSentence], inventory: Inventory) -> list[str]:
    """Words that occur once are left out, so that the tagger learns what to do with new ones."""
    counts = Counter(word for sentence in sentences for word in sentence.source.split())
    return sorted({word for word, count in counts.items() if count > 1} | {*inventory.ambiguous})
