"""What the ImageNet classes of a picture say of each candidate, as in Sheffield's WMT16 system.

Each feature reads VGG-16's probabilities, and is 0 for a sentence without a picture.
"""

import html
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from picsense.formats.nbest_layouts import value_names
from picsense.formats.vectors import WIDTHS
from picsense.text.english import plural
from picsense.text.inflection import fold
from picsense.types import Candidate, Segment, SenseGuess

NETWORK = "vgg16"

_VEC = value_names("vec", WIDTHS[NETWORK])


class ClassVector:
    """`vec`: the 1,000 probabilities. All candidates get the same, so no order can change."""

    def add(
        self, segment: Segment, guesses: Sequence[SenseGuess], candidates: Sequence[Candidate]
    ) -> None:
        _share(dict(zip(_VEC, _probabilities(segment), strict=True)), candidates)


class NamedClasses:
    """`prob`: the mean probability of the classes that an English candidate names, or else 0.

    `names` has each class's names. One counts as whole words, also in the plural.
    """

    def __init__(self, names: Sequence[Sequence[str]]) -> None:
        self._by_first_word: dict[str, list[tuple[list[str], int]]] = {}
        for number, synonyms in enumerate(names):
            for *modifiers, head in map(_words, synonyms):
                for name in ([*modifiers, head], [*modifiers, plural(head)]):
                    self._by_first_word.setdefault(name[0], []).append((name, number))

    def add(
        self, segment: Segment, guesses: Sequence[SenseGuess], candidates: Sequence[Candidate]
    ) -> None:
        probabilities = _probabilities(segment)
        for candidate in candidates:
            named = self._classes(candidate.text) if segment.picture else []
            candidate.features["prob"] = sum(probabilities[i] for i in named) / max(len(named), 1)

    def _classes(self, text: str) -> list[int]:
        words = _words(text)
        return sorted(
            {
                number
                for start, word in enumerate(words)
                for name, number in self._by_first_word.get(word, ())
                if words[start : start + len(name)] == name
            }
        )


@dataclass(frozen=True)
class CrossedClasses:
    """`crossed_CLASS_WORD`: the probability of each of the `top` classes, for each word there is.

    This is `vec` in a form that can tell candidates apart.
    """

    top: int = 3

    def add(
        self, segment: Segment, guesses: Sequence[SenseGuess], candidates: Sequence[Candidate]
    ) -> None:
        if not (segment.picture and candidates):
            return
        vector = segment.picture.features[NETWORK]
        classes = [(i, float(vector[i])) for i in np.argsort(-vector, kind="stable")[: self.top]]
        texts = [dict.fromkeys(_words(candidate.text)) for candidate in candidates]
        crossed = {
            word: {f"crossed_{number}_{word}": probability for number, probability in classes}
            for word in dict.fromkeys(word for words in texts for word in words)
        }
        # Most of a sentence's words stand in all of its candidates.
        common = [crossed.pop(word) for word in texts[0] if all(word in words for words in texts)]
        _share({name: value for values in common for name, value in values.items()}, candidates)
        for candidate, words in zip(candidates, texts, strict=True):
            for values in filter(None, map(crossed.get, words)):
                candidate.features |= values


def _probabilities(segment: Segment) -> list[float]:
    vector = segment.picture.features[NETWORK] if segment.picture else np.zeros(len(_VEC))
    return list(vector.tolist())


def _share(values: Mapping[str, float], candidates: Sequence[Candidate]) -> None:
    shared = {**candidates[0].shared, **values} if candidates else {}
    for candidate in candidates:
        candidate.shared = shared


def _words(text: str) -> list[str]:
    return fold(html.unescape(text)).split()
