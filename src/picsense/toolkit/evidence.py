"""What speaks for a candidate beyond its list. `tune` and `rerank` both add it through here."""

import html
import logging
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import batched, chain
from pathlib import Path

from picsense.errors import InputError
from picsense.rank import classes
from picsense.rank.features import SenseMatches
from picsense.text.inflection import fold
from picsense.toolkit.inputs import Inputs, Sentences, how_to_give
from picsense.types import Candidate, Feature, Segment, Selector, Sense, SenseGuess

log = logging.getLogger(__name__)

CLASS_FEATURES = ("vec", "prob", "crossed")
SENSES = "senses"

Lists = Sequence[Sequence[Candidate]]

_POOL5 = "resnet50"
_BATCH = 32  # Sentences at a time, and as many pictures.
_NAMES = re.compile(
    r"(?P<vec>vec\[\d+\])|(?P<prob>prob)|(?P<crossed>crossed_\d+_.+)|(?P<senses>senses|placed)"
)


@dataclass(frozen=True)
class Evidence:
    kind: str
    add: Callable[[Sequence[Segment], Lists], None]
    """Adds the features to a batch of lists."""
    network: str = ""
    """The one whose features of the pictures it reads."""
    origin: str = ""
    """The option that it comes from, where several give features of the same names."""

    def apply(
        self, sentences: Sentences, lists: Iterable[list[Candidate]], draft: Selector
    ) -> Iterator[list[Candidate]]:
        """The lists with the features. Senses are weighed against the winner under `draft`."""
        done = 0
        for batch in map(list, batched(lists, _BATCH)):
            # An earlier run may have written the same features into the list.
            names = set[str]().union(*(candidate.features for candidate in chain(*batch)))
            if stale := {name for name in names if kind_of(name) == self.kind}:
                for candidate in chain(*batch):
                    for name in stale.intersection(candidate.features):
                        del candidate.features[name]
            batch = list(map(draft.order, batch)) if self.kind == SENSES else batch
            self.add(sentences.segments(done, len(batch), self.network), batch)
            yield from batch
            done += len(batch)


def kind_of(feature: str) -> str:
    """One of `CLASS_FEATURES` or `SENSES`, or empty for a feature of the list's own."""
    return (found.lastgroup or "") if (found := _NAMES.fullmatch(feature)) else ""


def class_evidence(names: Iterable[str], sentences: Sentences, language: str) -> list[Evidence]:
    """The features of WMT16 that have these names."""
    wanted = set(map(str.lower, names))
    for name in wanted.difference(CLASS_FEATURES):
        raise InputError(f"{name} is no feature to add. Choose from {', '.join(CLASS_FEATURES)}")
    if "prob" in wanted and language not in ("", "en"):
        raise InputError("prob is for English candidates, as ImageNet's names are. Take crossed")
    if wanted and not sentences.has(classes.NETWORK):
        sentences.check_use([classes.NETWORK])
        raise InputError(f"--add needs the pictures. Give {how_to_give(classes.NETWORK)}")
    return [
        Evidence(name, partial(_add_each, _class_feature(name)), classes.NETWORK)
        for name in CLASS_FEATURES
        if name in wanted
    ]


def sense_evidence(inputs: Inputs, sentences: Sentences, language: str) -> Evidence | None:
    """The features `senses` and `placed`, from whichever predictor the inputs name."""
    if inputs.words:
        return Evidence(SENSES, _add_words, origin="--words")
    if inputs.sense_model:
        evidence = _from_model(inputs.sense_model, sentences, language)
    elif inputs.source:
        evidence = _from_lexicon(inputs.glossary, language)
    else:
        return None
    if evidence.network and sentences.has(evidence.network):
        return replace(evidence, origin=f"{evidence.origin} with pictures")
    return evidence


def selector_evidence(folder: Path, sentences: Sentences) -> tuple[Evidence, Selector]:
    """The score of a forest or an RNN from `train-selector`, and the order that follows from it."""
    from picsense.rank.learnt.selector import FEATURE, load_selector

    selector = load_selector(folder)
    _warn_if_unseen(folder, sentences)
    return Evidence(FEATURE, selector.add, _POOL5), selector


def _warn_if_unseen(model: Path, sentences: Sentences) -> None:
    if not sentences.has(_POOL5):
        log.warning("%s gets no pictures. Give %s.", model, how_to_give(_POOL5))


def _class_feature(name: str) -> Feature:
    if name == "prob":
        from picsense.vision.imagenet import class_names

        return classes.NamedClasses(class_names())
    return classes.ClassVector() if name == "vec" else classes.CrossedClasses()


def _add_each(feature: Feature, segments: Sequence[Segment], lists: Lists) -> None:
    for segment, candidates in zip(segments, lists, strict=True):
        feature.add(segment, (), candidates)


def _add_words(segments: Sequence[Segment], lists: Lists) -> None:
    """Each segment's text is its predicted words, with `|` between the forms of one."""
    for segment, candidates in zip(segments, lists, strict=True):
        senses = [Sense(w, frozenset(map(fold, w.split("|")))) for w in segment.text.split()]
        guesses = [SenseGuess(sense.name, 0, 0, (sense,), (1.0,)) for sense in senses]
        # With no language named, only whole words match, as in the paper.
        _match("", guesses, candidates)


def _from_model(folder: Path, sentences: Sentences, language: str) -> Evidence:
    from picsense.senses.learnt.model import load_sense_model

    model = load_sense_model(folder)
    if language not in ("", model.language):
        raise InputError(f"{folder} has senses in {model.language}, but --lang is {language}")
    if model.uses_pictures:
        _warn_if_unseen(folder, sentences)

    def add(segments: Sequence[Segment], lists: Lists) -> None:
        for guesses, candidates in zip(model.predict(segments, ()), lists, strict=True):
            _match(model.language, guesses, candidates)

    return Evidence(SENSES, add, _POOL5 if model.uses_pictures else "", "--sense-model")


def _from_lexicon(glossary: Path | None, language: str) -> Evidence:
    from picsense.lexicon.lexicon import Lexicon
    from picsense.senses.predictor import LexiconPredictor

    if not language:
        raise InputError("--source needs --lang, the candidates' language")
    lexicon = Lexicon(glossary)
    if not lexicon.covers(language):
        raise InputError(f"the lexicon has no senses in {language}. Leave out --source")
    predictor = LexiconPredictor(lexicon, language)

    def add(segments: Sequence[Segment], lists: Lists) -> None:
        # Moses' tokeniser escapes, and the predictor would take &apos; for a word.
        segments = [replace(segment, text=html.unescape(segment.text)) for segment in segments]
        drafts = [html.unescape(candidates[0].text) if candidates else "" for candidates in lists]
        for guesses, candidates in zip(predictor.predict(segments, drafts), lists, strict=True):
            _match(language, list(filter(_is_founded, guesses)), candidates)

    return Evidence(SENSES, add, "siglip", "--source")


def _match(language: str, guesses: Sequence[SenseGuess], candidates: Sequence[Candidate]) -> None:
    """Each text is searched once: a phrase-based list repeats it for every derivation."""
    distinct = {text: Candidate(text) for text in {candidate.text for candidate in candidates}}
    SenseMatches(language).add(Segment(""), guesses, list(distinct.values()))
    for candidate in candidates:
        candidate.features |= distinct[candidate.text].features


def _is_founded(guess: SenseGuess) -> bool:
    """A system's own choice of sense never yields to the mere fact that another is more usual.

    The predictor's trust in a draft sees to that, except where the drafted sense is a rare one.
    """
    best = guess.senses.index(guess.best)
    support = [values[best] for witness, values in guess.evidence.items() if witness != "prior"]
    return max(support, default=1) > 0 or not any(guess.evidence.get("translator", ()))
