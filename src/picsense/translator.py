"""The public API: captions and pictures in, translations out."""

import copy
import math
import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import batched, islice
from typing import NamedTuple

from picsense.errors import InputError, PictureError
from picsense.generate.choice import load_generator
from picsense.generate.faults import fault
from picsense.generate.pretrained import default_model
from picsense.generate.sound import SoundGenerator
from picsense.lexicon.lexicon import Lexicon
from picsense.pipeline import Outcome, Pipeline
from picsense.senses.predictor import LexiconPredictor
from picsense.text import minilm
from picsense.text.captions import Caption, CaptionSplitter, Sentence
from picsense.text.inflection import expressed
from picsense.text.languages import language_code
from picsense.text.protection import unmask
from picsense.translation import SenseReport, SentenceReport, Translation, WordReport
from picsense.types import Generator, Picture, Segment, SenseGuess
from picsense.vision import siglip
from picsense.vision.pictures import PictureSource, load_pictures


class Query(NamedTuple):
    text: str
    image: PictureSource | None = None
    choices: Mapping[str, str] | None = None
    """Decisions that overrule the evidence: the name of a sense or of a gender, by word."""
    wide: bool = False
    """Whether to search longer, for four candidates a sentence and not three."""


Item = str | tuple[str, PictureSource | None] | Query

_BATCH = 256  # Captions at a time: enough to sort by length, few enough to hold their pictures.


@dataclass
class _Request:
    text: str
    choices: Mapping[str, str]
    wide: bool
    caption: Caption = field(default_factory=lambda: Caption((), {}))
    picture: Picture | None = None
    errors: list[InputError] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


class Translator:
    """Translates captions, and looks at their pictures to choose the sense of ambiguous nouns.

    `model` is a name on the Hugging Face hub or a folder; `glossary` a file of the user's own
    terms; `device` one of auto, cpu and cuda. With `picture_gender` off, the picture never decides
    the grammatical gender of a noun for a person.
    """

    def __init__(
        self,
        to: str,
        source: str = "en",
        *,
        model: str | os.PathLike[str] | None = None,
        glossary: str | os.PathLike[str] | None = None,
        picture_gender: bool = True,
        device: str = "auto",
    ) -> None:
        self.source, self.target = language_code(source), language_code(to)
        if self.source == self.target:
            raise InputError(f"the source and the target language are both {self.target}")
        lexicon = Lexicon(glossary)
        self.model = os.fspath(model) if model else default_model(self.source, self.target)
        self.uses_pictures = self.source == "en" and lexicon.covers(self.target)
        self._generator = load_generator(self.model, self.source, self.target, device)
        self._splitter = CaptionSplitter(
            self._generator.subwords,
            self.source,
            lexicon.kept,
            target=self.target,
            is_noun=lambda word: bool(lexicon.senses(word)),
        )
        self._predictor = None
        if self.uses_pictures:
            self._predictor = LexiconPredictor(lexicon, self.target, picture_gender)
        self._pipeline = self._pipeline_on(self._generator)

    def translate(
        self,
        text: str,
        image: PictureSource | None = None,
        choices: Mapping[str, str] | None = None,
    ) -> Translation:
        """Translate one caption. `image` is a path, a file's bytes or a Pillow image.

        `choices` overrules the evidence: `{"bat": "flying mammal", "pilot": "feminine"}`.

        Raises `InputError` for a caption past the limits, `PictureError` for an unusable picture.
        """
        (request,) = self._read([Query(text, image, choices)])
        if request.errors:
            raise request.errors[0]
        return self._translate([request])[0]

    def translate_many(self, items: Iterable[Item]) -> Iterator[Translation]:
        """Translate captions, or pairs of caption and image, in order and in batches.

        One bad item does not stop the rest: its `problems` name the cause. With a bad picture the
        caption is translated from its text; a caption past the limits comes back empty.
        """
        if isinstance(items, str):
            raise TypeError("translate_many takes a list of captions; for one, use translate")
        queries = (Query(item) if isinstance(item, str) else Query(*item) for item in items)
        for batch in batched(queries, _BATCH):
            yield from self._translate(self._read(batch))

    def download(self) -> None:
        """Fetch and convert every model that this translator may need, so that it works offline."""
        if self.uses_pictures:
            minilm.sentence_encoder()
            siglip.picture_encoder()
            siglip.text_encoder_folder()

    def through(self, wrap: Callable[[Generator], Generator]) -> Translator:
        """A twin that calls the model through `wrap`, as a server does to merge its requests."""
        twin = copy.copy(self)
        twin._pipeline = self._pipeline_on(wrap(self._generator))
        return twin

    def _pipeline_on(self, generator: Generator) -> Pipeline:
        sound = SoundGenerator(generator, self.source, self.target)
        return Pipeline(sound, self._predictor, self.target)

    def _read(self, queries: Sequence[Query]) -> list[_Request]:
        pictures = load_pictures([q.image for q in queries]) if self.uses_pictures else None
        if pictures and any(isinstance(picture, Picture) for picture in pictures):
            siglip.picture_encoder()  # Even if no caption needs it, so that the next works offline.
        requests = []
        for i, (text, image, choices, wide) in enumerate(queries):
            decided = {word.lower(): name for word, name in (choices or {}).items()}
            request = _Request(text, decided, wide)
            requests.append(request)
            try:
                caption = self._splitter.split(text)
                for sentence in caption.sentences:
                    self._generator.check_length(sentence.text)
                request.caption = caption
            except InputError as error:
                request.errors.append(error)
            picture = pictures[i] if pictures else None
            if isinstance(picture, PictureError):
                request.errors.append(picture)
            else:
                request.picture = picture
            if image and not self.uses_pictures:
                pair = f"{self.source} to {self.target}"
                request.notes.append(f"the picture was not used: the lexicon lacks {pair}")
        return requests

    def _translate(self, requests: Sequence[_Request]) -> list[Translation]:
        segments = [
            Segment(sentence.text, r.picture, r.caption.plain_text, r.choices, r.wide)
            for r in requests
            for sentence in r.caption.sentences
        ]
        outcomes = iter(self._pipeline.run(segments))
        return [self._report(r, list(islice(outcomes, len(r.caption.sentences)))) for r in requests]

    def _report(self, request: _Request, outcomes: Sequence[Outcome]) -> Translation:
        caption = request.caption
        problems = [*map(str, request.errors), *request.notes]
        reports = []
        for sentence, outcome in zip(caption.sentences, outcomes, strict=True):
            winner = outcome.candidates[0]
            if winner.features["fault"]:
                problems.append(f"the model {fault(sentence.text, winner)}")
            words = []
            for guess in outcome.guesses:
                is_in = self._is_placed(guess, outcome)
                if (
                    guess.overrules
                    and not is_in
                    and guess.best.noun
                    and not winner.features["fault"]
                ):
                    problems.append(f"could not put '{guess.best.noun.lemma}' for '{guess.word}'")
                words.append(_word_report(guess, changed=guess.overrules and is_in))
            reports.append(_sentence_report(caption, sentence, words, outcome))
        heard = {(w.word.lower(), w.choice) for report in reports for w in report.words}
        for word, name in request.choices.items() - heard:
            problems.append(f"the choice of '{name}' for '{word}' matches no word and sense")
        text = caption.assemble([outcome.candidates[0].text for outcome in outcomes])
        confidence = 0.0 if request.errors else math.prod(map(_confidence, outcomes))
        return Translation(request.text, text, tuple(reports), tuple(problems), confidence)

    def _is_placed(self, guess: SenseGuess, outcome: Outcome) -> bool:
        winner = outcome.candidates[0]
        wanted = {other.start for other in outcome.guesses if other.overrules}
        found = expressed(guess.senses, winner.text, self.target)
        return winner.features["placed"] >= len(wanted) or guess.senses.index(guess.best) in found


def _confidence(outcome: Outcome) -> float:
    """The chance that each noun is right. Senses that share the chosen noun all count for it."""
    if outcome.candidates[0].features["fault"]:
        return 0.0
    return math.prod(
        sum(
            p
            for sense, p in zip(g.senses, g.probabilities, strict=True)
            if sense.noun == g.best.noun
        )
        for g in outcome.guesses
    )


def _word_report(guess: SenseGuess, changed: bool) -> WordReport:
    senses = tuple(
        SenseReport(
            name=sense.name,
            noun=sense.noun.lemma if sense.noun else "",
            probability=guess.probabilities[i],
            evidence={witness: values[i] for witness, values in guess.evidence.items()},
        )
        for i, sense in enumerate(guess.senses)
    )
    return WordReport(guess.word, guess.topic, guess.best.name, changed, senses)


def _sentence_report(
    caption: Caption, sentence: Sentence, words: Sequence[WordReport], outcome: Outcome
) -> SentenceReport:
    candidates = (replace(c, text=caption.restore(sentence, c.text)) for c in outcome.candidates)
    source = unmask(sentence.original, caption.stretches)
    return SentenceReport(source, tuple(words), tuple(candidates))
