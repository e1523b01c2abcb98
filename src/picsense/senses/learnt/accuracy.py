"""How often a sense model translates an ambiguous word rightly (Lala et al. 2018, Table 2)."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from picsense.errors import InputError
from picsense.formats.lines import read_lines
from picsense.formats.mlt import LabelledWord, read_labelled_words
from picsense.formats.parallel import picture_name
from picsense.formats.sense_data import SenseData, check_language, read_sense_data
from picsense.senses.learnt.matching import Matcher
from picsense.senses.learnt.model import SenseModel
from picsense.senses.learnt.pictures import Pictures, read_features, with_pictures
from picsense.types import Picture, Segment


@dataclass(frozen=True)
class Accuracy:
    """A verdict on each item. The items are in the same order for every model."""

    right: list[bool]
    is_outside: list[bool]
    """Whether the inventory has fewer than two senses for the item's word.

    The answer is then the word's one translation, whatever the model, or wrong if it has none.
    """

    @property
    def outside(self) -> int:
        return sum(self.is_outside)

    @property
    def percent(self) -> float:
        return _percent(self.right)

    @property
    def percent_inside(self) -> float:
        return _percent([r for r, out in zip(self.right, self.is_outside, strict=True) if not out])


@dataclass(frozen=True)
class _Item:
    segment: Segment
    word: str
    mention: int
    """Which of the word's mentions in the sentence, counted from 0."""
    translations: Sequence[str]


def accuracy_on_items(
    model: SenseModel,
    items: Sequence[LabelledWord],
    pictures: Mapping[str, Picture | None] | None = None,
) -> Accuracy:
    """On a published test set. `pictures` has them by name, and may lack some."""
    found = pictures or {}
    return _accuracy(
        model,
        [
            _Item(Segment(i.source, found.get(i.picture)), i.word, i.mention, i.translations)
            for i in items
        ],
    )


def accuracy_on_data(
    model: SenseModel, data: SenseData, pictures: Pictures | None = None
) -> Accuracy:
    """On extracted labels. `pictures` has one for each line of their corpus."""
    check_language(data, model.inventory)
    forms = {(w, s.name): s.forms[:1] for w, senses in data.inventory.words.items() for s in senses}
    items = []
    for sentence, picture in with_pictures(data, pictures):
        segment, words = Segment(sentence.source, picture), sentence.source.split()
        for place, word, sense in sentence.labels:
            items.append(_Item(segment, word, words[:place].count(word), forms[word, sense]))
    return _accuracy(model, items)


def accuracies_on_file(
    models: Sequence[SenseModel],
    path: Path,
    features: Path | None = None,
    images: Path | None = None,
) -> list[Accuracy]:
    """On a file of either kind. For a published test set, `images` names each row of `features`."""
    for model in models:
        model.warn_if_blind(features is not None)
    if next(filter(str.strip, read_lines(path)), "").lstrip().startswith("{"):
        data = read_sense_data(path)
        pictures = read_features(features, data.lines)
        return [accuracy_on_data(model, data, pictures) for model in models]
    named_as = re.match(r"en(de|fr|cs)_", path.name)
    if named_as and any(model.language != named_as[1] for model in models):
        raise InputError(f"{path} is named as {named_as[1]}. Give only models for that language")
    if bool(features) != bool(images):
        raise InputError(f"{path} names its pictures, so give both --features and --images")
    items = read_labelled_words(path)
    names = list(map(picture_name, read_lines(images))) if images else []
    named = dict(zip(names, read_features(features, len(names)) or (), strict=True))
    if images and not any(item.picture in named for item in items):
        raise InputError(f"{images} names no picture of {path}. Give this test set's list")
    return [accuracy_on_items(model, items, named) for model in models]


def _accuracy(model: SenseModel, items: Sequence[_Item]) -> Accuracy:
    segments = list(dict.fromkeys(item.segment for item in items))
    guesses = dict(zip(segments, model.predict(segments), strict=True))
    words = model.inventory.words
    matcher = cache(lambda word: Matcher(word, model.language, words.get(word, ())))
    right = []
    for item in items:
        answers = [guess.best.name for guess in guesses[item.segment] if guess.word == item.word]
        usual = [sense.name for sense in words.get(item.word, ())][:1]
        answer = answers[item.mention : item.mention + 1] or usual
        senses = map(matcher(item.word).find, item.translations)
        right.append(any(sense.name in answer for sense in senses if sense))
    return Accuracy(right, [item.word not in model.inventory.ambiguous for item in items])


def _percent(verdicts: Sequence[bool]) -> float:
    return 100 * sum(verdicts) / len(verdicts) if verdicts else math.nan
