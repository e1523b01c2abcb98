from decimal import Decimal

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from picsense import InputError
from picsense.formats.captions import Layout
from picsense.formats.documents import open_document


def test_a_copy_keeps_the_columns_their_types_and_the_metadata(tmp_path):
    count = 5000
    columns = {
        "price": [Decimal("1.10")] * count,
        "seen": pa.array(range(count), pa.timestamp("ns")),
        "tags": [["a", "b"]] * count,
        "caption": pa.array([f"bat {n}" for n in range(count - 1)] + [None]).dictionary_encode(),
    }
    original = pa.table(columns, metadata={"shop": "north"})
    pq.write_table(original, tmp_path / "in.parquet", row_group_size=700)
    table = open_document(tmp_path / "in.parquet", Layout())
    added = ((caption.row, [caption.text.upper(), 1.0]) for caption in table.captions())
    table.extend(tmp_path / "out.parquet", ["translation_de", "confidence_de"], added)
    copy = pq.read_table(tmp_path / "out.parquet")
    assert copy.select(list(columns)).schema == pq.read_schema(tmp_path / "in.parquet")
    assert copy.drop_columns("caption").select([0, 1, 2]) == original.select([0, 1, 2])
    assert copy["caption"].to_pylist() == original["caption"].to_pylist()
    assert copy.schema.metadata[b"shop"] == b"north"
    assert copy["translation_de"].to_pylist() == [f"BAT {n}" for n in range(count - 1)] + [""]
    assert copy["confidence_de"].type == pa.float64()


def test_embedded_pictures_are_refused_unless_no_picture_is_wanted(tmp_path):
    pq.write_table(pa.table({"text": ["a"], "image": [{"bytes": b"x"}]}), path := tmp_path / "a.pq")
    with pytest.raises(InputError, match="row 1: 'image' holds"):
        list(open_document(path, Layout()).captions())
    assert list(open_document(path, Layout(needs_pictures=False)).captions()) == [
        (1, "text", "a", "")
    ]


def test_what_is_not_parquet_is_refused(tmp_path):
    (path := tmp_path / "a.parquet").write_text("text\nA bat\n")
    with pytest.raises(InputError, match="as Parquet"):
        open_document(path, Layout())
