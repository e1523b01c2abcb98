"""Many requests, translated in shared batches on one thread."""

import threading
import time
from collections import deque
from collections.abc import Sequence
from concurrent.futures import Future
from dataclasses import dataclass, field

from picsense.translation import Translation
from picsense.translator import Query, Translator
from picsense.web.access import Limits
from picsense.web.guard import Busy

_BATCH_TEXTS = 64
_BATCH_CHARACTERS = 5000
"""With `_BATCH_TEXTS`, bounds how long a newcomer waits behind a long list."""
_LONGEST_PAUSE = 0.05


@dataclass(frozen=True, eq=False)
class _Task:
    translator: Translator
    query: Query
    future: Future[Translation] = field(default_factory=Future)


class Batcher:
    """Requests take turns, a text at a time, so that a long list cannot hold up a short one."""

    def __init__(self, limits: Limits) -> None:
        self._limits = limits
        self._requests: deque[deque[_Task]] = deque()
        self._texts = self._characters = 0
        self._changed = threading.Condition()
        self._is_open = True
        self._thread = threading.Thread(target=self._work, name="batcher", daemon=True)

    def __enter__(self) -> "Batcher":
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        with self._changed:
            self._is_open = False
            self._changed.notify()
        self._thread.join()

    @property
    def queued(self) -> int:
        return self._texts

    def check_room(self, texts: Sequence[str]) -> None:
        if (
            self._texts + len(texts) > self._limits.queued_texts
            or self._characters + sum(map(len, texts)) > self._limits.queued_characters
        ):
            raise Busy

    def submit(self, translator: Translator, queries: Sequence[Query]) -> list[Future[Translation]]:
        """A future for each query."""
        tasks = [_Task(translator, query) for query in queries]
        with self._changed:
            self.check_room([query.text for query in queries])
            self._texts += len(queries)
            self._characters += sum(len(query.text) for query in queries)
            if tasks:
                self._requests.append(deque(tasks))
                self._changed.notify()
        return [task.future for task in tasks]

    def withdraw(self, futures: Sequence[Future[Translation]]) -> None:
        """Drop whatever still waits of one request."""
        with self._changed:
            for request in [r for r in self._requests if r[-1].future is futures[-1]]:
                self._requests.remove(request)
                self._texts -= len(request)
                self._characters -= sum(len(task.query.text) for task in request)

    def _work(self) -> None:
        expected, pause = 0, 0.0
        while (taken := self._take(expected, pause)) is not None:
            start = time.monotonic()
            batch, finished = taken
            results = _translate(batch)
            # Clients that are answered now tend to ask again at once. Starting without them would
            # split them into two groups for good, each with batches of half the size.
            expected = finished + len(self._requests)
            pause = min((time.monotonic() - start) / 10, _LONGEST_PAUSE)
            for task, result in zip(batch, results, strict=True):
                if isinstance(result, Exception):
                    task.future.set_exception(result)
                else:
                    task.future.set_result(result)

    def _take(self, expected: int, pause: float) -> tuple[list[_Task], int] | None:
        """The next batch, which is for one translator, and how many requests it finishes."""
        with self._changed:
            self._changed.wait_for(
                lambda: len(self._requests) >= expected or self._texts >= _BATCH_TEXTS, pause
            )
            self._changed.wait_for(lambda: self._requests or not self._is_open)
            if not self._is_open:
                return None
            translator = self._requests[0][0].translator
            turns = deque(r for r in self._requests if r[0].translator is translator)
            others = [r for r in self._requests if r[0].translator is not translator]
            batch: list[_Task] = []
            characters = finished = 0
            while turns and len(batch) < _BATCH_TEXTS and characters < _BATCH_CHARACTERS:
                request = turns.popleft()
                task = request.popleft()
                self._texts -= 1
                self._characters -= len(task.query.text)
                if task.future.set_running_or_notify_cancel():
                    batch.append(task)
                    characters += len(task.query.text)
                if request:
                    turns.append(request)
                else:
                    finished += 1
            self._requests = deque([*others, *turns])
            return batch, finished


def _translate(batch: Sequence[_Task]) -> Sequence[Translation | Exception]:
    """A failure reaches only the request that causes it."""
    if not batch:
        return []
    try:
        return list(batch[0].translator.translate_many(task.query for task in batch))
    except Exception as error:
        if len(batch) == 1:
            return [error]
        half = len(batch) // 2
        return [*_translate(batch[:half]), *_translate(batch[half:])]
