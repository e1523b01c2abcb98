import http.client
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from picsense.translator import Query
from picsense.web.access import Limits
from picsense.web.batching import Batcher


class Held:
    """Records the batches that reach a real model, and holds the first until it is let go."""

    def __init__(self, generate):
        self.generate, self.batches = generate, []
        self.begun, self.go = threading.Event(), threading.Event()

    def __call__(self, segments):
        texts = [segment.text for segment in segments]
        self.batches.append(texts)
        self.begun.set()
        assert self.go.wait(60)
        if "It is a bug." in texts:
            raise RuntimeError("a secret")
        return self.generate(segments)


@pytest.fixture
def held(german, monkeypatch):
    monkeypatch.setattr(german._generator, "generate", held := Held(german._generator.generate))
    yield held
    held.go.set()


@pytest.fixture
def pool():
    with ThreadPoolExecutor(17) as pool:
        yield pool


def occupy(server, held, pool):
    pool.submit(server.translate, "It begins.")
    assert held.begun.wait(60)


def test_waiting_requests_share_a_batch_and_get_their_own_replies(
    start, german, french, pool, held
):
    server = start(german, french)
    occupy(server, held, pool)
    asked = [(number, "fr" if number % 4 == 0 else "de") for number in range(20, 36)]
    replies = [pool.submit(server.translate, f"I have {n} cats.", target=to) for n, to in asked]
    server.wait_for_queue(16)
    held.go.set()
    for (number, target), reply in zip(asked, replies, strict=True):
        cats = {"de": "Katzen", "fr": "chats"}[target]
        assert f" {number} {cats}" in reply.result().json()["translatedText"]
    assert [len(batch) for batch in held.batches] == [1, 12]


def test_a_second_call_to_the_model_joins_the_next_batch(start, german, pool, held):
    server = start(german)
    club = pool.submit(server.translate, "Look at the bat!", choices={"bat": "club for ball games"})
    assert held.begun.wait(60)
    dog = pool.submit(server.translate, "A dog runs.")
    server.wait_for_queue(1)
    held.go.set()
    assert "Schläger" in club.result().text and "Hund" in dog.result().text
    assert held.batches[0] == ["Look at the bat!"]
    assert sorted(text[:5] for text in held.batches[1]) == ["A dog", "Look "]


@pytest.mark.parametrize(
    "limits", [Limits(queued_texts=2), Limits(queued_characters=10), Limits(open_requests=2)]
)
def test_a_full_queue_refuses_at_once_and_recovers(start, german, pool, held, limits):
    server = start(german, limits=limits)
    occupy(server, held, pool)
    waiting = pool.submit(server.translate, ["12345", "67890"])
    server.wait_for_queue(2)
    refused = server.translate("1")
    assert (refused.status_code, refused.headers["Retry-After"]) == (429, "5")
    assert refused.json()["error"].startswith("Slowdown:")
    held.go.set()
    assert waiting.result().json() == {"translatedText": ["12345", "67890"]}
    assert server.translate("1").ok


def test_a_bug_fails_only_its_own_request(start, german, pool, held):
    server = start(german)
    occupy(server, held, pool)
    replies = [pool.submit(server.translate, f"It is a {x}.") for x in ("dog", "bug", "cat")]
    server.wait_for_queue(3)
    held.go.set()
    assert [reply.result().status_code for reply in replies] == [200, 500, 200]
    assert "secret" not in replies[1].result().json()["error"]


def test_a_client_that_hangs_up_frees_its_place(start, german, pool, held):
    server = start(german)
    occupy(server, held, pool)
    connection = http.client.HTTPConnection("127.0.0.1", server.port)
    connection.request("POST", "/translate", "q=It+is+gone.&source=en&target=de")
    server.wait_for_queue(1)
    connection.close()
    server.wait_for_queue(0)
    held.go.set()
    assert server.translate("It ends.").ok
    assert held.batches == [["It begins."], ["It ends."]]


def test_a_long_list_stays_in_order_and_does_not_hold_up_a_short_one(german, held):
    held.go.set()
    batcher = Batcher([german], Limits())
    texts = [text for number in range(100) for text in ("It rains.", str(number))]
    long = batcher.submit(german, [Query(text) for text in texts])
    batcher.submit(german, [Query("It snows.")])
    with batcher:
        assert [result.source for result in long.future.result(60)] == texts
    assert "It snows." in held.batches[0] and len(held.batches) == 4
