import gzip

import numpy as np
import pytest

from picsense.errors import InputError
from picsense.formats.word_vectors import read_word_vectors

CLEAN = "3 2\npes 0.5 -1 \ncafé 2e-1 3 \n# 4 5 \n"


@pytest.fixture
def read(tmp_path):
    def read(content, **options):
        path = tmp_path / "words.vec"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_word_vectors(path, **options)

    return read


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.removeprefix("3 2\n"),
        CLEAN.replace("3 2", "200000 2"),
        CLEAN.replace("\n", "\r\n\r\n"),
        CLEAN.replace(" ", "\t"),
        CLEAN.replace("café", "Cafe\u0301"),
        CLEAN.rstrip(),
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        gzip.compress(CLEAN.encode(), mtime=0),
    ],
)
def test_a_file_reads_alike_however_it_was_saved(read, content):
    words, vectors = read(content)
    assert words == ["pes", "café", "#"]
    np.testing.assert_allclose(vectors, [[0.5, -1], [0.2, 3], [4, 5]])


def test_a_word_may_hold_unusual_spaces(read):
    words = ["a\u00a0b", "\u00a0", "c\u0085", "d\u2028e"]
    assert read("".join(f"{word} 1 2\n" for word in words))[0] == words


def test_the_more_frequent_spelling_is_kept(read):
    words, vectors = read("Praha 1 1\npraha 2 2\n")
    assert (words, vectors.tolist()) == (["praha"], [[1, 1]])


@pytest.mark.parametrize("frequent", [0, 1, 1024, 2500, 4000])
def test_the_frequent_and_the_wanted_words_keep_their_rows(read, frequent):
    expected = np.random.default_rng(0).integers(-999, 999, (3000, 3)) / 8
    content = "".join(f"w{i} {a} {b} {c}\n" for i, (a, b, c) in enumerate(expected))
    words, vectors = read(content, wanted={"w7", "w2999", "absent"}, frequent=frequent)
    kept = sorted({*range(min(frequent, 3000)), 7, 2999})
    assert words == [f"w{i}" for i in kept]
    np.testing.assert_array_equal(vectors, expected[kept])


@pytest.mark.parametrize("line", ["b 1", "b 1 2 3", "b 1,5 2", "b nan 2", "b"])
def test_a_broken_line_is_named(read, line):
    with pytest.raises(InputError, match="line 3: it is not a word and 2 numbers"):
        read(f"3 2\na 1 2\n{line}\nc 1 2\n")


def test_a_download_that_broke_off_is_refused_though_its_last_word_is_not_wanted(read):
    with pytest.raises(InputError, match="line 4"):
        read("9 2\na 1 2\nb 1 2\nc 1", frequent=1)


@pytest.mark.parametrize("content", ["", "0 300\n", "dog\ncat\n"])
def test_a_file_without_vectors_is_refused(read, content):
    with pytest.raises(InputError, match="holds no word vectors"):
        read(content)
