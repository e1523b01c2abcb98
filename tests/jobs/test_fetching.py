"""Pictures by URL, from a server of our own on loopback."""

import base64
from collections import Counter
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Event, Thread

import pytest

from picsense import PictureError
from picsense.jobs import fetching
from picsense.jobs.fetching import fetch

BAT, CLUB = "Look at the bat!", "bat: club for ball games"


@pytest.fixture
def server(examples, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    over = Event()

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            server.hits[self.path] += 1
            with suppress(OSError):
                self.answer(self.path.partition("?")[0], self.wfile.write)

        def answer(self, path, send):
            if path in server.replies:
                send(server.replies[path])
            elif path == "/endless":
                send(b"HTTP/1.0 200 OK\r\n\r\n")
                while not over.is_set():
                    send(bytes(1 << 20))
            elif path in ("/slow-body", "/slow-head"):
                send(b"HTTP/1.0 200 OK\r\n" + b"\r\n" * (path == "/slow-body"))
                while not over.wait(0.02):
                    send(b"x")
            else:
                send(b"HTTP/1.0 404 Not Found\r\n\r\n")

    class Server(ThreadingHTTPServer):
        request_queue_size = 64

    with Server(("127.0.0.1", 0), Handler) as server:
        server.url = f"http://127.0.0.1:{server.server_port}"
        server.picture = (examples / "baseball-bat.png").read_bytes()
        server.hits = Counter()
        server.replies = {
            "/a%20b%C3%A4.png": b"HTTP/1.0 200 OK\r\n\r\n" + server.picture,
            "/moved": b"HTTP/1.0 302 Found\r\nLocation: /a%20b%C3%A4.png\r\n\r\n",
            "/loop": b"HTTP/1.0 302 Found\r\nLocation: /loop\r\n\r\n",
            "/file": f"HTTP/1.0 302 Found\r\nLocation: {examples.as_uri()}\r\n\r\n".encode(),
            "/ftp": f"HTTP/1.0 302 Found\r\nLocation: ftp{server.url[4:]}/\r\n\r\n".encode(),
            "/huge": b"HTTP/1.0 200 OK\r\nContent-Length: 50000001\r\n\r\n",
            "/short": b"HTTP/1.0 200 OK\r\nContent-Length: 99999\r\n\r\n" + server.picture[:99],
            "/page": b"HTTP/1.0 200 OK\r\n\r\n<html>Log in</html>",
            "/noise": b"hello",
        }
        Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        over.set()
        server.shutdown()


@pytest.mark.parametrize("path", ["/a bä.png", "/a%20b%C3%A4.png?v=1#top", "/moved"])
def test_a_picture_is_fetched(server, path):
    assert fetch(server.url + path) == server.picture


def test_a_data_url_is_its_own_picture():
    assert fetch("data:image/png;base64," + base64.b64encode(b"\xff\xfe?").decode()) == b"\xff\xfe?"


@pytest.mark.parametrize(
    ("path", "message"),
    [
        ("/lost", "status 404"),
        ("/loop", "status 302"),
        ("/file", "status 302"),
        ("/ftp", "unknown url type: ftp"),
        ("/huge", "limit of 50 MB"),
        ("/endless", "limit of 50 MB"),
        ("/short", "cut short"),
        ("/noise", "cannot fetch"),
        ("x/", "cannot fetch"),
    ],
)
def test_a_failure_names_its_cause(server, path, message):
    with pytest.raises(PictureError, match=message):
        fetch(server.url + path)


@pytest.mark.parametrize("path", ["/slow-body", "/slow-head"])
def test_a_trickle_does_not_stretch_the_time_limit(server, path, monkeypatch):
    monkeypatch.setattr(fetching, "SECONDS", 0.2)
    with pytest.raises(PictureError, match=r"did not arrive within 0\.2 seconds"):
        fetch(server.url + path)


def test_a_job_fetches_a_picture_once_and_a_failed_one_again(server, write_csv, read_csv, czech):
    names = ["/moved", "/later", "/page"]
    write_csv([*((BAT, server.url + name) for name in names), ("A bat.", server.url + "/moved")])
    czech(images=True)
    moved, later, page, _ = read_csv()
    assert (moved["senses_cs"], later["translation_cs"]) == (CLUB, "Podívej se na netopýra!")
    assert "status 404" in later["problem_cs"]
    assert "not a picture" in page["problem_cs"]
    server.replies["/later"] = server.replies["/moved"]
    assert czech(images=True).translated == 2
    assert read_csv()[1]["senses_cs"] == CLUB
    assert (server.hits["/moved"], server.hits["/later"]) == (1, 2)


def test_a_job_gives_up_on_a_silent_server(server, write_csv, read_csv, czech, monkeypatch):
    monkeypatch.setattr(fetching, "SECONDS", 0.2)
    write_csv([("A dog runs.", f"{server.url}/slow-head?{n}") for n in range(100)])
    assert czech(images=True).problems == 100
    assert {row["translation_cs"] for row in read_csv()} == {"Pes běží."}
    assert server.hits.total() < 32


@pytest.mark.parametrize("start", ["file://", "file://localhost", "file:///"])
def test_a_file_url_is_its_path(tmp_path, start):
    (path := tmp_path / "a b.jpg").touch()
    assert path.samefile(fetching.locate(f"{start}{tmp_path}/a%20b.jpg", tmp_path / "other"))
