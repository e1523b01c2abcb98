import os
import re
import socket
import subprocess
import sys
from contextlib import contextmanager

import requests
from libretranslatepy import LibreTranslateAPI

import picsense
from picsense.jobs.review import Review


@contextmanager
def serving(*options, **env):
    command = [sys.executable, "-m", "picsense", "serve", "--port", "0", *options]
    with subprocess.Popen(
        command, stderr=subprocess.PIPE, text=True, env=os.environ | env
    ) as child:
        try:
            ready = next(line for line in child.stderr if line.startswith("Ready"))
            yield child, re.search(r"http://127\.0\.0\.1:\d+", ready)[0]
        finally:
            child.kill()


def test_it_serves_on_loopback_and_stops_quietly():
    with serving(PICSENSE_API_KEY="sesame") as (child, url):
        client = LibreTranslateAPI(url, "sesame")
        assert "chien" in client.translate("A dog runs.", "en", "fr")
        assert client.languages()[0]["targets"] == ["de", "fr"]
        assert requests.post(f"{url}/detect?api_key=other&q=private").status_code == 403
        child.terminate()
        assert (child.stderr.read(), child.wait()) == ("", 0)


def test_a_decision_outlives_a_killed_server(german, tmp_path):
    (source := tmp_path / "in.csv").write_text("text\nA dog runs.\n")
    picsense.translate_file(source, output := tmp_path / "out.csv", german.target)
    with serving("--review", output) as (_, url):
        (item,) = requests.get(f"{url}/review/items").json()
        assert requests.post(f"{url}/review/items/{item['id']}/edit", json={"text": "Haf."}).ok
    with Review(output) as review:
        assert review.items()[0].result.text == "Haf."


def test_mistakes_get_one_line(cli, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        for options, cause in (
            (["--port", taken.getsockname()[1]], "Choose another --port"),
            (["--host", "0.0.0.0"], "needs an API key"),
            (["--review", tmp_path / "out.csv"], "not the output of a job"),
            (["--review", "out.csv", "--to", "fr"], "Leave out --to"),
        ):
            done = cli("serve", *options, env={"PICSENSE_API_KEY": ""}, timeout=60)
            assert done.returncode == 1 and cause in done.stderr and done.stderr.count("\n") == 1
