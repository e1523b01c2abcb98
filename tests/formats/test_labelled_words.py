import pytest

from picsense.errors import InputError
from picsense.formats.mlt import LabelledWord, read_labelled_words


def test_the_published_sets_are_read_whole(data):
    sizes = [len(read_labelled_words(path)) for path in sorted(data.glob("mlt/en??_test201[67]*"))]
    assert sizes == [1004, 880, 381, 864, 929, 441]


def test_a_repeated_word_stands_for_its_mentions_in_turn(tmp_path):
    rest = "a hat and a hat | ein hut und eine mütze | 1.jpg"
    (path := tmp_path / "items").write_text(
        f"hat | hut | {rest}\n\nHat|Mütze Kappe|{rest}", "utf-16"
    )
    first, second = read_labelled_words(path)
    assert first == LabelledWord("hat", ("hut",), *rest.split(" | "), 0)
    assert (second.word, second.translations, second.mention) == ("hat", ("mütze", "kappe"), 1)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("hat hut 0", "line 1: write word"),
        ("hat | | a hat | ein hut | 1.jpg", "line 1: write word"),
        ("hat | hut | a cap | ein hut | 1.jpg", "line 1: the source does not hold 'hat'"),
        ("\n", "is empty"),
    ],
)
def test_a_fault_is_named(tmp_path, text, message):
    (path := tmp_path / "items").write_text(text)
    with pytest.raises(InputError, match=message):
        read_labelled_words(path)


@pytest.mark.parametrize(
    "line",
    [
        'hat | hut | "Red" hat, big | "Roter" Hut, groß | 1.jpg',
        '"hat | hut | ""Red"" hat, big | ""Roter"" Hut, groß | 1.jpg"',
        '"hat "|" hut "|" ""Red"" hat, big "|" ""Roter"" Hut, groß "|" 1.jpg"',
    ],
)
def test_a_spreadsheets_quotes_are_taken_off_and_the_sentences_own_stay(tmp_path, line):
    (path := tmp_path / "items").write_text(line, "utf-8")
    assert read_labelled_words(path) == [
        LabelledWord("hat", ("hut",), '"Red" hat, big', '"Roter" Hut, groß', "1.jpg")
    ]
