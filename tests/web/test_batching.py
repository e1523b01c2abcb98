import http.client
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from picsense.translation import Translation
from picsense.translator import Query
from picsense.web.access import Limits
from picsense.web.batching import Batcher


class Held:
    """A translator that records its batches, and holds the first until it is let go."""

    source = "en"

    def __init__(self, target="de"):
        self.target, self.batches = target, []
        self.begun, self.go = threading.Event(), threading.Event()

    def translate_many(self, queries):
        texts = [query.text for query in queries]
        self.batches.append(texts)
        self.begun.set()
        assert self.go.wait(60)
        if "bug" in texts:
            raise RuntimeError("a bug")
        return [Translation(text, f"{self.target} {text}") for text in texts]


@pytest.fixture
def held():
    translator = Held()
    yield translator
    translator.go.set()


@pytest.fixture
def pool():
    with ThreadPoolExecutor(17) as pool:
        yield pool


def occupy(server, held, pool):
    pool.submit(server.translate, "first")
    assert held.begun.wait(60)


def test_waiting_requests_share_a_batch_and_get_their_own_replies(start, pool, held):
    french = Held("fr")
    french.go.set()
    server = start(held, french)
    occupy(server, held, pool)
    asked = [(f"text {i}", "fr" if i % 4 == 0 else "de") for i in range(16)]
    replies = [pool.submit(server.translate, text, target=target) for text, target in asked]
    server.wait_for_queue(16)
    held.go.set()
    texts = [reply.result().json()["translatedText"] for reply in replies]
    assert texts == [f"{target} {text}" for text, target in asked]
    assert [len(batch) for batch in held.batches + french.batches] == [1, 12, 4]


@pytest.mark.parametrize(
    "limits", [Limits(queued_texts=2), Limits(queued_characters=6), Limits(open_requests=2)]
)
def test_a_full_queue_refuses_at_once_and_recovers(start, pool, held, limits):
    server = start(held, limits=limits)
    occupy(server, held, pool)
    waiting = pool.submit(server.translate, ["one", "two"])
    server.wait_for_queue(2)
    refused = server.translate("three")
    assert (refused.status_code, refused.headers["Retry-After"]) == (429, "5")
    assert refused.json()["error"].startswith("Slowdown:")
    held.go.set()
    assert waiting.result().json() == {"translatedText": ["de one", "de two"]}
    assert server.translate("three").ok


def test_a_bug_fails_only_its_own_request(start, pool, held):
    server = start(held)
    occupy(server, held, pool)
    replies = [pool.submit(server.translate, text) for text in ("one", "bug", "two")]
    server.wait_for_queue(3)
    held.go.set()
    assert [reply.result().status_code for reply in replies] == [200, 500, 200]
    assert "a bug" not in replies[1].result().json()["error"]


def test_a_client_that_hangs_up_frees_its_place(start, pool, held):
    server = start(held)
    occupy(server, held, pool)
    connection = http.client.HTTPConnection("127.0.0.1", server.port)
    connection.request("POST", "/translate", "q=gone&source=en&target=de")
    server.wait_for_queue(1)
    connection.close()
    server.wait_for_queue(0)
    held.go.set()
    assert server.translate("next").ok
    assert held.batches == [["first"], ["next"]]


def test_a_long_list_does_not_hold_up_a_short_one(held):
    held.go.set()
    batcher = Batcher(Limits())
    long = batcher.submit(held, [Query(str(i)) for i in range(200)])
    batcher.submit(held, [Query("short")])
    with batcher:
        assert [future.result(60).text for future in long] == [f"de {i}" for i in range(200)]
    assert "short" in held.batches[0] and len(held.batches) == 4
