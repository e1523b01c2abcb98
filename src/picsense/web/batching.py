"""The queue of requests, and which of their texts go into the next round."""

import threading
import time
from collections import deque
from collections.abc import Sequence
from concurrent.futures import Future
from dataclasses import dataclass, field
from functools import partial

from picsense.translation import Translation
from picsense.translator import Query, Translator
from picsense.web.access import Limits
from picsense.web.guard import Busy
from picsense.web.rounds import Rounds

_ROUND_TEXTS = 64
_ROUND_CHARACTERS = 5000
"""With `_ROUND_TEXTS`, bounds how long a newcomer waits behind a long list."""
_LONGEST_PAUSE = 0.05


@dataclass(eq=False)
class Order:
    """One request's texts, and the future of their translations."""

    translator: Translator
    queries: Sequence[Query]
    future: Future[list[Translation]] = field(default_factory=Future)
    taken: int = 0
    results: dict[int, Translation] = field(default_factory=dict)


class Batcher:
    """Requests take turns, a text at a time, so that a long list cannot hold up a short one."""

    def __init__(self, translators: Sequence[Translator], limits: Limits) -> None:
        self._limits = limits
        self._rounds = Rounds(_ROUND_TEXTS)
        self._joined = {translator: self._rounds.joined(translator) for translator in translators}
        self._orders: deque[Order] = deque()
        self._texts = self._characters = 0
        self._due = 0  # How many of the clients answered in this round have yet to ask again.
        self._changed = threading.Condition()
        self._is_open = True
        self._thread = threading.Thread(target=self._work, name="batcher", daemon=True)

    def __enter__(self) -> Batcher:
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

    def submit(self, translator: Translator, queries: Sequence[Query]) -> Order:
        """Queue one text or more. Raises `Busy` if there is no room for all of them."""
        order = Order(self._joined[translator], queries)
        order.future.set_running_or_notify_cancel()  # Only `withdraw` can stop it.
        with self._changed:
            self.check_room([query.text for query in queries])
            self._count(queries, +1)
            self._orders.append(order)
            self._due = max(self._due - 1, 0)
            self._changed.notify()
        return order

    def withdraw(self, order: Order) -> None:
        """Drop those of its texts that still wait."""
        with self._changed:
            if order in self._orders:
                self._orders.remove(order)
                self._count(order.queries[order.taken :], -1)

    def _work(self) -> None:
        pause = 0.0
        while self._wait(pause):
            start = time.monotonic()
            for order, places in self._take(_ROUND_TEXTS - self._rounds.waiting).items():
                self._rounds.start(partial(self._translate, order, places))
            self._rounds.advance()
            pause = min((time.monotonic() - start) / 10, _LONGEST_PAUSE)
        self._rounds.close()

    def _wait(self, pause: float) -> bool:
        """Until there is work; False if there will be none."""
        with self._changed:
            # Clients that were just answered tend to ask again at once. Starting without them
            # would split the clients into two groups for good, with batches of half the size.
            self._changed.wait_for(lambda: not self._due or self._texts >= _ROUND_TEXTS, pause)
            self._due = 0
            if not self._rounds.waiting:
                self._changed.wait_for(lambda: self._orders or not self._is_open)
            return self._is_open

    def _take(self, room: int) -> dict[Order, list[int]]:
        taken: dict[Order, list[int]] = {}
        characters = 0
        with self._changed:
            while self._orders and room and characters < _ROUND_CHARACTERS:
                order = self._orders.popleft()
                query = order.queries[order.taken]
                taken.setdefault(order, []).append(order.taken)
                order.taken += 1
                room -= 1
                characters += len(query.text)
                self._count([query], -1)
                if order.taken < len(order.queries):
                    self._orders.append(order)
        return taken

    def _translate(self, order: Order, places: Sequence[int]) -> None:
        try:
            results = list(order.translator.translate_many(order.queries[i] for i in places))
        except Exception as error:
            with self._changed:
                self.withdraw(order)
                if not order.future.done():
                    order.future.set_exception(error)
            return
        with self._changed:
            order.results.update(zip(places, results, strict=True))
            if len(order.results) == len(order.queries):
                self._due += 1
                order.future.set_result([order.results[i] for i in sorted(order.results)])

    def _count(self, queries: Sequence[Query], sign: int) -> None:
        self._texts += sign * len(queries)
        self._characters += sign * sum(len(query.text) for query in queries)
