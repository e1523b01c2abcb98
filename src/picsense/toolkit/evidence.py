"""What speaks for a candidate beyond its list: the source and its picture, or predicted words."""

import html
import logging
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Protocol

from picsense.errors import InputError, PictureError
from picsense.formats.lines import read_lines
from picsense.rank.features import SenseMatches
from picsense.text.inflection import fold
from picsense.types import Candidate, Picture, Segment, Sense, SenseGuess

log = logging.getLogger(__name__)

FEATURES = ("senses", "placed")
"""What `SenseMatches` adds."""


class Evidence(Protocol):
    path: Path
    sentences: int

    def add(self, first: int, lists: Sequence[Sequence[Candidate]]) -> None:
        """Add `FEATURES` to the lists of the sentences from `first` on. Each is best first."""


class PredictedWords:
    """A line for each sentence, with the target words that some model predicts for it."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._lines = read_lines(path)
        self.sentences = len(self._lines)

    def add(self, first: int, lists: Sequence[Sequence[Candidate]]) -> None:
        for line, candidates in zip(self._lines[first : first + len(lists)], lists, strict=True):
            guesses = [
                SenseGuess(word, 0, 0, (Sense(word, frozenset([fold(word)])),), (1.0,))
                for word in line.split()
            ]
            # With no language named, only whole words match, as in the paper.
            SenseMatches("").add(Segment(""), guesses, candidates)


class PicturedSource:
    """English sentences and their pictures, read by the translator's own sense predictor.

    `images` names a picture for each sentence, a line each, within `folder` or its own folder.
    """

    def __init__(
        self,
        path: Path,
        language: str,
        images: Path | None = None,
        folder: Path | None = None,
        glossary: Path | None = None,
    ) -> None:
        from picsense.formats.captions import Layout
        from picsense.formats.parallel import Parallel
        from picsense.lexicon.lexicon import Lexicon
        from picsense.senses.predictor import LexiconPredictor

        if images and images.is_dir():
            raise InputError(
                f"{images} is a folder. Give it as --image-folder, and with --images a file that "
                "names each sentence's picture, one a line"
            )
        lexicon = Lexicon(glossary)
        if not lexicon.covers(language):
            raise InputError(f"the lexicon has no senses in {language}. Leave out --source")
        self.path = path
        self._captions = list(Parallel(path, Layout(image_list=str(images or ""))).captions())
        self._folder = folder or (images or path).parent
        self._predictor = LexiconPredictor(lexicon, language)
        self._matches = SenseMatches(language)
        self._problems: list[str] = []
        self.sentences = len(self._captions)

    def add(self, first: int, lists: Sequence[Sequence[Candidate]]) -> None:
        captions = self._captions[first : first + len(lists)]
        pictures = self._pictures([caption.picture for caption in captions], first)
        # Moses' tokeniser escapes, and the predictor would take &apos; for a word.
        segments = [
            Segment(html.unescape(c.text), p) for c, p in zip(captions, pictures, strict=True)
        ]
        drafts = [html.unescape(candidates[0].text) if candidates else "" for candidates in lists]
        guesses = self._predictor.predict(segments, drafts)
        for segment, found, candidates in zip(segments, guesses, lists, strict=True):
            self._matches.add(segment, list(filter(_is_founded, found)), candidates)
        if self._problems and first + len(lists) == self.sentences:
            log.warning(
                "Sentences ranked without their picture: %d. The first is in %s.",
                *(len(self._problems), self._problems[0]),
            )

    def _pictures(self, names: Sequence[str], first: int) -> Iterator[Picture | None]:
        from concurrent.futures import ThreadPoolExecutor

        from picsense.jobs.fetching import fetch, is_url, locate
        from picsense.vision.pictures import load_picture

        def load(name: str) -> Picture | PictureError | None:
            place = locate(name, self._folder)
            try:
                return load_picture(fetch(place) if is_url(place) else place) if place else None
            except PictureError as error:
                return error

        distinct = list(dict.fromkeys(names))
        with ThreadPoolExecutor(4) as pool:
            loaded = dict(zip(distinct, pool.map(load, distinct), strict=True))
        for line, picture in enumerate(map(loaded.get, names), first + 1):
            if isinstance(picture, PictureError):
                self._problems.append(f"line {line}: {picture}")
            yield picture if isinstance(picture, Picture) else None


def _is_founded(guess: SenseGuess) -> bool:
    """A system's own choice of sense never yields to the mere fact that another is more usual."""
    best = guess.senses.index(guess.best)
    support = [values[best] for witness, values in guess.evidence.items() if witness != "prior"]
    return max(support, default=1) > 0 or not any(guess.evidence.get("translator", ()))
