import gzip
import shutil
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from threading import Thread

import pytest

from picsense.errors import InputError, PicsenseError
from picsense.formats.multi30k import Multi30k, checksums

VAL = "data/task1/raw/val.de.gz"


class Quiet(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


@pytest.fixture
def copy(data, tmp_path):
    """A copy that may be changed."""
    for name in checksums():
        (tmp_path / "copy" / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(data / "multi30k" / name, tmp_path / "copy" / name)
    return tmp_path / "copy"


@pytest.fixture
def mirror(copy):
    with HTTPServer(("127.0.0.1", 0), partial(Quiet, directory=copy)) as server:
        Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/"
        server.shutdown()


def test_the_splits_line_up(data):
    corpus = Multi30k(data / "multi30k")
    assert corpus.lines("val", "de")[0].startswith("eine gruppe von männern")
    assert corpus.lines("test2016", "en", tokenized=False)[0].startswith("A man in an orange hat")
    assert len(corpus.lines("train", "de", tokenized=False)) == 29_000
    assert {name[-4:] for name in corpus.pictures("mscoco2017")} == {".jpg"}
    descriptions = corpus.descriptions("de")
    assert (len(descriptions), len(descriptions[0])) == (29_000, 5)
    with pytest.raises(InputError, match="Multi30K has no"):
        corpus.lines("test2017", "cs")


def test_the_command_fetches_and_then_uses_its_copy(cli, mirror, tmp_path):
    env = {"PICSENSE_DATA": tmp_path / "data"}
    assert "lacks 61 of" in cli("data", "check", env=env).stderr
    first = cli("data", "fetch", "--url", mirror, env=env)
    assert first.stdout == f"{tmp_path / 'data/multi30k'}\n"
    assert "Files fetched: 61" in first.stderr
    assert "Files fetched: 0" in cli("data", env=env).stderr


def test_a_wrong_download_is_not_kept_and_the_fetch_resumes(copy, mirror, tmp_path):
    corpus, whole = Multi30k(tmp_path / "new"), (copy / VAL).read_bytes()
    (copy / VAL).write_bytes(whole[:-100])
    with pytest.raises(PicsenseError, match=f"sent another {VAL}"):
        corpus.fetch(mirror)
    assert (missing := corpus.missing())[0] == VAL
    (copy / VAL).unlink()
    with pytest.raises(PicsenseError, match=r"cannot fetch .*404"):
        corpus.fetch(mirror)
    (copy / VAL).write_bytes(whole)
    assert corpus.fetch(mirror) == len(missing) < len(checksums())


def test_the_check_goes_by_the_text_and_overwrites_nothing(copy, mirror):
    text = gzip.decompress((copy / VAL).read_bytes())
    (copy / VAL).write_bytes(gzip.compress(text, 1))
    Multi30k(copy).check()
    (copy / VAL).write_bytes(changed := gzip.compress(text[1:]))
    with pytest.raises(InputError, match=f"differ from the published Multi30K: {VAL}"):
        Multi30k(copy).fetch(mirror)
    assert (copy / VAL).read_bytes() == changed
