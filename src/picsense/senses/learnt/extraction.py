"""A lexical translation data set from parallel text (Lala and Specia 2018)."""

import logging
import os
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from picsense.errors import InputError
from picsense.formats.lines import read_parallel
from picsense.formats.sense_data import Inventory, Label, LabelledSentence, SenseData
from picsense.models.alignment import Sentences
from picsense.models.corpus import MAX_WORDS
from picsense.senses.learnt.grouping import Grouper, Thresholds
from picsense.senses.learnt.links import find_links
from picsense.senses.learnt.matching import Matcher
from picsense.text.form import language_of
from picsense.text.languages import language_code
from picsense.text.lemmas import LANGUAGES
from picsense.text.words import split_words

log = logging.getLogger(__name__)

File = str | os.PathLike[str]


def extract_senses(
    source: File,
    target: File,
    language: str | None = None,
    *,
    min_count: int = Thresholds.count,
    min_share: float = Thresholds.share,
    seed: int = 1,
) -> SenseData:
    """The senses of the English words in `source`, and its sentences labelled with them.

    A translation is a further sense if it has `min_count` of the word's links, and `min_share` of
    them. A language that is not given is read from the target's name, as in `train.de`.
    """
    if min_count < 1 or not 0 <= min_share <= 0.5:
        raise InputError("--min-count has to be 1 or more, and --min-share from 0 to 0.5")
    code = _language(source, target, language)
    sources, targets = _read_words(source, target)
    links = find_links(sources, targets, code, seed)
    found = Grouper(sources, targets, links, code, Thresholds(min_count, min_share)).senses()
    inventory = Inventory(code, {word: [s for s, _ in senses] for word, senses in found.items()})
    labels: dict[int, list[Label]] = defaultdict(list)
    for word in inventory.ambiguous:
        for sense, group in found[word]:
            for link in group:
                labels[link.sentence].append(Label(link.place, word, sense.name))
    if not labels:
        log.warning("No word in %s has two senses. Give more text, or lower --min-count.", source)
    return _data(inventory, sources, targets, labels)


def label_senses(source: File, target: File, inventory: Inventory) -> SenseData:
    """Held-out text, labelled with the senses that its translations hold.

    A word that is translated in a way which the inventory lacks gets no label.
    """
    if (named := language_of(Path(target))) not in (None, inventory.language):
        raise InputError(
            f"{target} is named as {named}, but the senses are in {inventory.language}"
        )
    sources, targets = _read_words(source, target)
    matchers = {
        word: Matcher(word, inventory.language, inventory.ambiguous[word])
        for word in {word for words in sources for word in words} & inventory.ambiguous.keys()
    }
    pairs = enumerate(zip(sources, targets, strict=True))
    return _data(inventory, sources, targets, {i: [*_labels(*p, matchers)] for i, p in pairs})


def _labels(
    source: Sequence[str], target: Sequence[str], matchers: Mapping[str, Matcher]
) -> Iterator[Label]:
    """A target word labels one English word. The nearest to each other pair off first."""
    options = [
        (abs((place + 0.5) / len(source) - (i + 0.5) / len(target)), place, i, sense.name)
        for place, word in enumerate(source)
        if word in matchers
        for i, form in enumerate(target)
        if (sense := matchers[word].find(form))
    ]
    labelled, used = set(), set()
    for _, place, i, name in sorted(options):
        if place not in labelled and (i, name) not in used:  # A compound may hold two senses.
            labelled.add(place)
            used.add((i, name))
            yield Label(place, source[place], name)


def _language(source: File, target: File, given: str | None) -> str:
    named = language_of(Path(target))
    if language_of(Path(source)) not in (None, "en"):
        raise InputError(f"{source} is not named as English. Give the English text as --source")
    if (code := language_code(given) if given else named) not in LANGUAGES:
        raise InputError(f"give the language of {target} with --to: one of {', '.join(LANGUAGES)}")
    assert code
    return code


def _read_words(source: File, target: File) -> tuple[Sentences, Sentences]:
    """Each line's words. A pair that cannot be used has none, and keeps its place."""
    sides = []
    for path, lines in zip(
        (source, target), read_parallel(Path(source), Path(target)), strict=True
    ):
        if sum("@@ " in line or "▁" in line for line in lines) > len(lines) / 10:
            raise InputError(f"{path} has subword marks. Give whole words")
        sides.append(list(map(split_words, lines)))
        if not any(sides[-1]):
            raise InputError(f"{path} holds no words")
    long = [i for i, pair in enumerate(zip(*sides, strict=True)) if max(map(len, pair)) > MAX_WORDS]
    for i in long:
        sides[0][i] = sides[1][i] = []
    if long:
        log.warning(
            "Pairs skipped for a side of over %d words: %d. The first is in line %d of %s.",
            *(MAX_WORDS, len(long), long[0] + 1, source),
        )
    return sides[0], sides[1]


def _data(
    inventory: Inventory, sources: Sentences, targets: Sentences, labels: Mapping[int, list[Label]]
) -> SenseData:
    sentences = [
        LabelledSentence(i + 1, " ".join(sources[i]), " ".join(targets[i]), tuple(sorted(own)))
        for i, own in sorted(labels.items())
        if own
    ]
    return SenseData(inventory, sentences, len(sources))
