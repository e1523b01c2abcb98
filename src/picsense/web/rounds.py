"""Many translations in step, so that the model gets their sentences in one batch.

A caption may call the model again, to put in a sense or to mend a fault. For one sentence alone
that takes a third as long as a whole batch, and in an ordinary batch every other caption would wait
for it. Here each translation has a thread of its own, and a second call joins the next round.
"""

import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from itertools import islice

from picsense.machine import cores
from picsense.translator import Translator
from picsense.types import Candidate, Generator, Segment

_Beams = list[list[Candidate]]


@dataclass(frozen=True)
class _Call:
    segments: Sequence[Segment]
    future: Future[_Beams] = field(default_factory=Future)


@dataclass(frozen=True)
class _Shared:
    """A generator whose work is done in the next round."""

    rounds: Rounds
    generator: Generator

    def generate(self, segments: Sequence[Segment]) -> _Beams:
        return self.rounds.call(self.generator, segments) if segments else []


class Rounds:
    """One thread calls `start` and `advance`. At most `size` pieces of work may be under way."""

    def __init__(self, size: int) -> None:
        self._threads = ThreadPoolExecutor(size)
        self._cores = threading.Semaphore(cores())
        self._settled = threading.Condition()
        self._running = 0
        self._calls: dict[Generator, list[_Call]] = {}

    @property
    def waiting(self) -> int:
        """How many pieces of work wait for the model."""
        return sum(map(len, self._calls.values()))

    def joined(self, translator: Translator) -> Translator:
        """The same translator, for use in work that is given to `start`."""
        return translator.through(lambda generator: _Shared(self, generator))

    def start(self, work: Callable[[], None]) -> None:
        def run() -> None:
            try:
                with self._cores:
                    work()
            finally:
                self._count(-1)

        self._count(+1)
        self._threads.submit(run)

    def advance(self) -> None:
        """Run the model once for all who call it, and wait until each has ended or calls again."""
        self._settle()
        calls, self._calls = self._calls, {}
        for generator, batch in calls.items():
            self._count(len(batch))
            _answer(generator, batch)
        self._settle()

    def close(self) -> None:
        while self.waiting:
            self.advance()
        self._threads.shutdown()

    def call(self, generator: Generator, segments: Sequence[Segment]) -> _Beams:
        """From within a piece of work: wait for the next round, and lend the core meanwhile."""
        call = _Call(segments)
        with self._settled:
            self._calls.setdefault(generator, []).append(call)
            self._count(-1)
        self._cores.release()
        try:
            return call.future.result()
        finally:
            self._cores.acquire()

    def _count(self, change: int) -> None:
        with self._settled:
            self._running += change
            self._settled.notify()

    def _settle(self) -> None:
        with self._settled:
            self._settled.wait_for(lambda: not self._running)


def _answer(generator: Generator, calls: Sequence[_Call]) -> None:
    """A failure reaches only the call that causes it."""
    try:
        beams = iter(generator.generate([segment for call in calls for segment in call.segments]))
    except Exception as error:
        if len(calls) == 1:
            calls[0].future.set_exception(error)
        else:
            _answer(generator, calls[::2])
            _answer(generator, calls[1::2])
    else:
        for call in calls:
            call.future.set_result(list(islice(beams, len(call.segments))))
