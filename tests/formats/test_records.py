import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from picsense import InputError
from picsense.formats import records
from picsense.formats.captions import Layout
from picsense.formats.documents import open_document

COCO = {
    "info": {"year": 2014},
    "annotations": [
        {"image_id": 9, "id": 1, "caption": "A bat."},
        {"image_id": 7, "id": 2, "caption": "A seal."},
        {"image_id": 8, "id": 3, "caption": "A crane."},
    ],
    "images": [
        {"id": 7, "file_name": "7.jpg", "coco_url": "http://localhost/7.jpg"},
        {"id": 9, "file_name": "9.jpg", "coco_url": "http://localhost/9.jpg"},
    ],
    "licenses": [],
}


def opened(path, content, **layout):
    path.write_bytes(content.encode())
    return open_document(path, Layout(**layout))


def extended(table):
    path = table.path.with_name("out")
    table.extend(path, ["new"], ((number, [f"ä{number}"]) for number, _ in table.rows()))
    return path.read_bytes().decode()


def test_json_lines_keep_every_character(tmp_path):
    content = '{"n":1.10,"text":"a\u2028b"}\r\n\r\n{ "image": "\\u00e9.jpg", "text": 7 }\r\n{}'
    table = opened(tmp_path / "a.jsonl", "\ufeff" + content)
    assert list(table.captions()) == [
        (1, "text", "a\u2028b", ""),
        (3, "text", "7", "é.jpg"),
        (4, "text", "", ""),
    ]
    assert extended(table) == (
        '{"n":1.10,"text":"a\u2028b", "new": "ä1"}\r\n\r\n'
        '{ "image": "\\u00e9.jpg", "text": 7, "new": "ä3" }\r\n{"new": "ä4"}'
    )


def test_coco_captions_find_their_pictures(tmp_path):
    table = opened(tmp_path / "a.json", json.dumps(COCO, indent=2))
    assert [(caption.text, caption.picture) for caption in table.captions()] == [
        ("A bat.", "9.jpg"),
        ("A seal.", "7.jpg"),
        ("A crane.", "image_id 8"),
    ]
    annotations = [each | {"new": f"ä{n}"} for n, each in enumerate(COCO["annotations"], 1)]
    assert json.loads(extended(table)) == COCO | {"annotations": annotations}
    by_url = opened(tmp_path / "a.json", json.dumps(COCO), image_column="coco_url")
    assert next(by_url.captions()).picture == "http://localhost/9.jpg"


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.jsonl", '{"text": "a"}\n{"text": \n', "line 2: not JSON"),
        ("a.jsonl", '{"text": "a"}\n"b"\n', "row 2: expected an object"),
        ("a.jsonl", '{"text": ["a", "b"]}\n', "row 1: 'text' holds a list"),
        ("a.jsonl", '{"text": "\\ud83d"}\n', "row 1: 'text' holds half"),
        ("a.jsonl", "[" * 100_000, "line 1: not JSON"),
        ("a.jsonl", "\n", "holds no records"),
        ("a.json", '{"text": "a"}\n{"text": "b"}\n', r"\*\.jsonl"),
        ("a.json", '[\n{"text": "a"},\n{"text": "b"', "line 3: not a JSON list"),
        ("a.json", '[{"text": "a"} {"text": "b"}]', "expected ','"),
        ("a.json", '{"rows": [{"text": "a"}]}', "holds no records"),
        ("a.json", "", "not a JSON list"),
    ],
    ids=range(11),
)
def test_a_broken_file_is_refused_with_its_place(tmp_path, name, content, message):
    with pytest.raises(InputError, match=message):
        list(opened(tmp_path / name, content).captions())


VALUES = st.recursive(
    st.none() | st.integers() | st.floats(allow_nan=False) | st.text('a"\\]},é'),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.text("xy"), inner, max_size=2),
    max_leaves=4,
)


@given(st.lists(VALUES, min_size=1, max_size=4), VALUES, st.integers(1, 9), st.none() | st.just(1))
def test_json_reads_the_same_wherever_the_buffer_ends(tmp_path_factory, cells, more, chunk, indent):
    rows = [{"text": "a", "other": cell} for cell in cells]
    content = json.dumps({"a": more, "annotations": rows, "z": more}, indent=indent)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(records, "_CHUNK", chunk)
        table = opened(tmp_path_factory.getbasetemp() / "any.json", content)
        assert [row[1] for _, row in table.rows()] == cells
        copy = extended(table)
    for number in range(len(rows)):
        copy = copy.replace(f', "new": "ä{number + 1}"', "")
    assert copy == content


@pytest.mark.parametrize("header", [["a", "a", "a_2"], ["a_3", "a", "a"], ["", "column_1", "a"]])
def test_no_cell_is_lost_to_a_repeated_or_missing_name(tmp_path, header):
    records.write_json(tmp_path / "a.json", header, lambda: iter([[1, 2, 3]]))
    (record,) = json.loads((tmp_path / "a.json").read_text())
    assert list(record.values()) == [1, 2, 3]
    assert all(record[name] == header.index(name) + 1 for name in header if name)
