import errno
import os
import shutil
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

import picsense
from picsense.downloads import cache_folder, converted, fetch, onnx_session
from picsense.errors import ModelError

GLOSSARY = """\
bat (animal) | looks: a bat flying at night | de: f Fledermaus, Fledermäuse
bat (club) | looks: a wooden baseball bat | de: f Keule, Keulen
"""


@pytest.fixture(scope="module")
def downloaded(german):
    german.download()
    return [path for path in cache_folder().glob("*--*") if path.is_dir()]


@pytest.fixture
def real_models(downloaded, cache):
    """The default models in the temporary cache, and nothing else."""
    cache.mkdir(parents=True)
    for model in downloaded:
        (cache / model.name).symlink_to(model)


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("PICSENSE_CACHE", str(tmp_path / "cache"))
    return cache_folder()


def folders(cache):
    return [path.name for path in cache.iterdir() if path.is_dir() and not path.is_symlink()]


@pytest.fixture
def hub(tmp_path):
    """A hub that has no models. Its `status` is an HTTP status, `hang up` or `silent`."""
    over = threading.Event()

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            server.requests.append(self.path)
            if server.status == "silent":
                over.wait()
            elif server.status != "hang up":
                self.send_error(server.status)

        do_HEAD = do_GET

        def log_message(self, *arguments):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.status, server.requests = 404, []
        server.env = {
            "HF_ENDPOINT": f"http://127.0.0.1:{server.server_port}",
            "HF_HOME": tmp_path / "hub",
            "HF_HUB_CACHE": tmp_path / "hub",
            "HF_HUB_OFFLINE": 0,
            "NO_PROXY": "127.0.0.1",
        }
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        over.set()
        server.shutdown()


def run_changed(change, *arguments, env=None):
    """Run the command after a few lines that change how it works."""
    code = f"{change}\nfrom picsense.cli import main\nmain()"
    return subprocess.run(
        [sys.executable, "-c", code, *map(str, arguments)],
        env=os.environ | {name: str(value) for name, value in (env or {}).items()},
        capture_output=True,
        encoding="utf-8",
    )


@pytest.mark.parametrize(
    ("status", "cause"),
    [
        (404, "the hub has no such public model"),
        (503, "the hub is out of reach"),
        ("hang up", "the hub is out of reach"),
        ("silent", "the hub is out of reach"),
    ],
)
def test_a_model_that_cannot_be_fetched_gives_one_line(cache, hub, status, cause):
    hub.status = status
    impatient = (
        f"import picsense.downloads as d; d.HUB_TIMEOUT = {0.2 if status == 'silent' else 60}"
    )
    result = run_changed(impatient, "translate", "A dog", "--to", "cs", env=hub.env)
    _, error = result.stderr.splitlines()
    assert (result.returncode, result.stdout) == (1, "")
    assert error.startswith(f"picsense: cannot fetch Helsinki-NLP/opus-mt-en-cs: {cause}")
    assert hub.requests
    assert folders(cache) == []


def test_a_model_in_the_hubs_cache_needs_no_hub(hub, tmp_path):
    hub.status = "hang up"
    home, commit = tmp_path / "hub/models--some--model", "0" * 40
    (snapshot := home / "snapshots" / commit).mkdir(parents=True)
    (snapshot / "pytorch_model.bin").touch()
    (home / "refs").mkdir()
    (home / "refs/main").write_text(commit)
    change = "from picsense.downloads import fetch; print(fetch('some/model'))"
    assert run_changed(change, "--version", env=hub.env).stdout.startswith(f"{snapshot}\n")


def test_a_path_that_is_no_folder_is_not_sent_to_the_hub(tmp_path):
    with pytest.raises(ModelError, match="neither a folder nor a name"):
        fetch(str(tmp_path / "gone"))


def test_a_stopped_conversion_leaves_no_broken_cache(real_models, cache, cli, tiny_marian):
    arguments = ["translate", "A dog runs.", "--to", "cs", "--model", tiny_marian]
    stop_half_way = """
import os, time
from picsense.generate import pretrained
def convert(model, folder):
    (folder / "model.bin").write_text("half")
    os.kill(os.getpid(), {})
    time.sleep(60)
pretrained._convert = convert
"""
    stopped = run_changed(stop_half_way.format(int(signal.SIGTERM)), *arguments)
    assert stopped.returncode == 130
    assert stopped.stderr.splitlines()[-1].startswith("Stopped while preparing")
    assert folders(cache) == []

    killed = run_changed(stop_half_way.format(int(signal.SIGKILL)), *arguments)
    assert killed.returncode == -signal.SIGKILL
    assert [name.rpartition(".")[2] for name in folders(cache)] == ["partial"]

    result = cli(*arguments)
    assert result.stdout == "Pes běží.\n"
    assert result.stderr == f"Preparing {tiny_marian} as ct2-int8. This happens once.\n"
    assert [name.rpartition(".")[2] for name in folders(cache)] == ["ct2-int8"]


def test_a_folder_with_broken_weights_is_named(cache, tiny_marian, tmp_path):
    folder = shutil.copytree(tiny_marian, tmp_path / "broken")
    (folder / "model.safetensors").write_bytes(b"cut")
    with pytest.raises(ModelError, match=r"cannot prepare .*broken .*Check its files$"):
        picsense.Translator("cs", model=folder)
    assert folders(cache) == []


def test_a_full_disk_is_named(cache):
    def convert(folder):
        raise OSError(errno.ENOSPC, "No space left on device")

    with pytest.raises(ModelError, match=r"No space left.*Set PICSENSE_CACHE"):
        converted("some/model", "form", convert)
    assert folders(cache) == []


def test_runs_that_start_together_convert_once(cache):
    calls, start = [], threading.Barrier(4)

    def run(_):
        start.wait()
        return converted("some/model", "form", calls.append)

    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(run, range(4))) == {cache / "some--model.form"}
    assert len(calls) == 1


def test_a_folder_is_converted_again_when_it_changes(cache, tmp_path):
    (model := tmp_path / "model").mkdir()
    calls = []
    for weights in ("old", None, "newer"):
        if weights:
            (model / "weights").write_text(weights)
        converted(str(model), "form", calls.append)
    assert len(calls) == 2


def test_a_damaged_cache_names_the_way_out(tmp_path):
    (tmp_path / "model.onnx").write_bytes(b"cut")
    with pytest.raises(ModelError, match="Delete it and run again"):
        onnx_session(tmp_path)


def test_after_a_download_nothing_uses_the_network(real_models, examples, hub, tmp_path):
    glossary = tmp_path / "glossary.txt"
    glossary.write_text(GLOSSARY, "utf-8")
    no_network = """
import os, sys
sys.addaudithook(lambda event, _: event in ("socket.connect", "socket.getaddrinfo") and os._exit(9))
"""
    picture = examples / "baseball-bat.png"
    arguments = ["Look at the bat!", "--to", "de", "--image", picture, "--glossary", glossary]
    result = run_changed(no_network, "translate", *arguments, env=hub.env)
    assert result.returncode == 0, result.stderr
    assert "Keule" in result.stdout
    assert len(result.stderr.splitlines()) == 1  # That the glossary's senses are being read.
    assert hub.requests == []
