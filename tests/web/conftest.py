import os
import shutil
import socket
import threading
import time
from contextlib import ExitStack, contextmanager

import pytest
import requests
import uvicorn
from playwright.sync_api import expect, sync_playwright

from picsense.web.app import create_app

_OFFLINE = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]


class Client:
    """Calls one server, each time on a connection of its own."""

    def __init__(self, port):
        self.port = port
        self.url = f"http://127.0.0.1:{port}"

    def get(self, path, **options):
        return requests.get(self.url + path, timeout=120, **options)

    def post(self, path, **options):
        return requests.post(self.url + path, timeout=120, **options)

    def translate(self, q, headers=None, **fields):
        body = {"q": q, "source": "en", "target": "de", **fields}
        return self.post("/translate", json=body, headers=headers)

    def wait_for_queue(self, length):
        _wait(lambda: self.get("/health").json()["queued"] == length)


def _wait(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


@contextmanager
def _running(translators, **options):
    server = uvicorn.Server(uvicorn.Config(create_app(translators, **options), log_level="warning"))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        thread = threading.Thread(target=server.run, args=[[listener]], daemon=True)
        thread.start()
        try:
            _wait(lambda: server.started)
            yield Client(listener.getsockname()[1])
        finally:
            server.should_exit = True
            thread.join()


@pytest.fixture
def start():
    """Starts a server on loopback with the arguments of `create_app`."""
    with ExitStack() as stack:
        yield lambda *translators, **options: stack.enter_context(_running(translators, **options))


@pytest.fixture(scope="module")
def server(german, french):
    with _running([german, french]) as client:
        yield client


@pytest.fixture(scope="module")
def browser():
    names = [os.environ.get("CHROMIUM", "chromium"), "chromium-browser", "google-chrome"]
    program = next(filter(None, map(shutil.which, names)), None)
    assert program, "install Chromium, or name it in CHROMIUM"
    expect.set_options(timeout=30_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=_OFFLINE)


@pytest.fixture
def page(browser):
    """Fails the test if a script throws, or the page reaches for anything but its own server."""
    page = browser.new_page()
    page.set_default_timeout(30_000)
    faults = []

    def on_request(request):
        if not request.url.startswith(("http://127.0.0.1:", "blob:", "data:")):
            faults.append(request.url)

    def on_console(message):
        if "Content Security Policy" in message.text:
            faults.append(message.text)

    page.on("pageerror", lambda error: faults.append(error))
    page.on("request", on_request)
    page.on("console", on_console)
    yield page
    page.close()
    assert not faults
