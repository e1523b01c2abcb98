"""Translating batches of captions into every language, with one look at each picture."""

import warnings
from collections import Counter
from collections.abc import Generator, Iterable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace
from itertools import chain
from typing import TYPE_CHECKING, NamedTuple

from picsense.errors import PictureError
from picsense.jobs.fetching import NoAnswer, fetch, is_url
from picsense.jobs.settings import Settings
from picsense.jobs.store import digest, pack
from picsense.machine import cores

if TYPE_CHECKING:
    from picsense.types import Picture

    Pictures = dict[str, Future[Picture | PictureError]]

_CONNECTIONS = 16


class Task(NamedTuple):
    caption: int
    text: str
    location: str
    """Of the picture to look at, if any."""
    languages: Sequence[str]


class Done(NamedTuple):
    caption: int
    language: str
    is_final: bool
    """False if the picture could not be fetched, so that the next run tries again."""
    confidence: float
    report: bytes
    text: str
    senses: str
    problem: str
    changed: bool


class Worker:
    def __init__(self, settings: Settings) -> None:
        self._translators = {code: settings.translator(code) for code in settings.languages}

    def run(self, batches: Iterable[Sequence[Task]]) -> Generator[list[Done]]:
        """While one batch is translated, the pictures of the next are fetched and decoded."""
        with closing(_Loader()) as loader, warnings.catch_warnings():
            warnings.filterwarnings("ignore", module="PIL")  # On metadata and size, which we judge.
            waiting: Sequence[Task] = ()
            pictures: Pictures = {}
            for batch in chain(batches, [()]):
                coming = loader.start(self._locations(batch), pictures)
                if waiting:
                    yield self._translate(waiting, pictures)
                waiting, pictures = batch, coming

    def _locations(self, batch: Sequence[Task]) -> list[str]:
        seeing = {code for code, each in self._translators.items() if each.uses_pictures}
        return [task.location for task in batch if task.location and seeing & {*task.languages}]

    def _translate(self, batch: Sequence[Task], coming: Pictures) -> list[Done]:
        pictures = {location: future.result() for location, future in coming.items()}
        done = []
        for language, translator in self._translators.items():
            tasks = [task for task in batch if language in task.languages]
            # Given a name, a translator that has no use for pictures says so, and opens nothing.
            images = [
                pictures.get(task.location) if translator.uses_pictures else task.location or None
                for task in tasks
            ]
            results = translator.translate_many(
                (task.text, None if isinstance(image, PictureError) else image)
                for task, image in zip(tasks, images, strict=True)
            )
            for task, image, result in zip(tasks, images, results, strict=True):
                if has_failed := isinstance(image, PictureError):
                    result = replace(result, problems=(str(image), *result.problems), confidence=0)
                is_final = not (has_failed and is_url(task.location))
                report = pack(result)
                done.append(
                    Done(
                        task.caption, language, is_final, result.confidence, report, *digest(result)
                    )
                )
        return done


class _Loader:
    def __init__(self) -> None:
        self._decoders = ThreadPoolExecutor(cores())
        self._fetchers = ThreadPoolExecutor(_CONNECTIONS)

    def start(self, locations: Iterable[str], known: Pictures) -> Pictures:
        silences: Counter[str] = Counter()
        pictures = {}
        for location in dict.fromkeys(locations):
            if location in known:
                pictures[location] = known[location]
            elif is_url(location):
                pictures[location] = self._fetchers.submit(self._fetch, location, silences)
            else:
                pictures[location] = self._decoders.submit(_decode, location)
        return pictures

    def close(self) -> None:
        for pool in (self._fetchers, self._decoders):
            pool.shutdown(wait=False, cancel_futures=True)

    def _fetch(self, url: str, silences: Counter[str]) -> Picture | PictureError:
        """A dead server costs a batch a wait or two, and not one for each picture."""
        host = url.partition("//")[2].partition("/")[0]
        if silences[host] >= _CONNECTIONS // 2:
            return PictureError(f"{host} does not answer")
        try:
            data = fetch(url)
        except PictureError as error:
            silences[host] += isinstance(error, NoAnswer)
            return error
        silences[host] = 0
        return self._decoders.submit(_decode, data).result()


def _decode(source: str | bytes) -> Picture | PictureError:
    from picsense.vision.pictures import load_picture

    try:
        return load_picture(source)
    except PictureError as error:
        return PictureError(str(error))  # Without its traceback, which holds the file's bytes.
