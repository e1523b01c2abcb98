import pytest

from picsense.formats.multi30k import SPLITS, Multi30k, checksums
from picsense.text.moses import TaskTokenizer

FILES = [
    (split, language)
    for split, name in SPLITS.items()
    for language in ("en", "de", "fr", "cs")
    if f"data/task1/raw/{name}.{language}.gz" in checksums()
]


@pytest.mark.parametrize(("split", "language"), FILES)
def test_multi30k_comes_out_byte_for_byte(data, split, language):
    corpus = Multi30k(data / "multi30k")
    tokenize = TaskTokenizer(language, like_2018=split == "test2018")
    raw, expected = (corpus.lines(split, language, tokenized) for tokenized in (False, True))
    assert [tokenize(line) for line in raw] == expected


def test_the_command_keeps_every_line(cli):
    result = cli("data", "tokenize", "--lang", "French", input="L'homme, là.\n\nA | B\n")
    assert result.stdout == "l&apos; homme , là .\n\na &#124; b\n"
