import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from picsense.errors import InputError
from picsense.formats.sense_data import (
    Inventory,
    KnownSense,
    Label,
    LabelledSentence,
    SenseData,
    read_sense_data,
    write_sense_data,
)

WOODS = [KnownSense("bois", 2, ("bois",)), KnownSense("forêt", 1, ("forêt", "forêts"))]
SENTENCE = LabelledSentence(2, "the woods", "la forêt", (Label(1, "woods", "forêt"),))
DATA = SenseData(Inventory("fr", {"woods": WOODS}), [SENTENCE], 3)


@pytest.fixture
def edited(tmp_path):
    def read(old, new, encoding="utf-8"):
        write_sense_data(path := tmp_path / "data.jsonl", DATA)
        text = path.read_text("utf-8")
        assert old in text
        path.write_bytes(text.replace(old, new).encode(encoding))
        return read_sense_data(path)

    return read


@settings(max_examples=25)
@given(forms=st.lists(st.text(min_size=1), min_size=1), name=st.sampled_from(["a.jsonl", "a.gz"]))
def test_what_is_written_is_read(tmp_path_factory, forms, name):
    words = {"woods": WOODS, "other": [KnownSense(forms[0], 1, tuple(forms))]}
    data = SenseData(Inventory("fr", words), [SENTENCE], 3)
    write_sense_data(path := tmp_path_factory.getbasetemp() / name, data)
    assert read_sense_data(path) == data


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_an_editor_may_save_it_otherwise(edited, encoding):
    assert edited("\n", "\r\n\r\n", encoding) == DATA


def test_a_deleted_sense_takes_its_labels_along(edited):
    data = edited(', {"name": "forêt", "count": 1, "forms": ["forêt", "forêts"]}', "")
    assert DATA.sizes() == (1, 2, 1, 1)
    assert data.sizes() == (0, 0, 0, 0)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"format": 1', '"format": 2', "format 2, which needs a newer"),
        ('{"kind"', "kind", "Make it with extract-senses"),
        ('"count": 2', '"count": 0', "line 2: the count of 'bois'"),
        ('"count": 2,', "", "line 2: 'count' is missing"),
        ('["bois"]', '"bois"', "line 2: a sense needs a name and a list"),
        ('"name": "bois"', '"name": "forêt"', "line 2: two senses"),
        ('"line": 2', '"line": 4', "line 3: a corpus of 3 lines has no line 4"),
        ('"the woods"', '"in the woods"', "line 3: 'woods' is not word 1"),
        ("]]}", "]]", "line 3: Expecting"),
    ],
)
def test_a_fault_is_named_with_its_line(edited, old, new, message):
    with pytest.raises(InputError, match=message):
        edited(old, new)
