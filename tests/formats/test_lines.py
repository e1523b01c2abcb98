import gzip

import pytest
from hypothesis import given
from hypothesis import strategies as st

from picsense.errors import InputError
from picsense.formats import lines
from picsense.formats.lines import read_lines, read_parallel

LINES = ["Ein Mädchen läuft.", "", "Zwei Hunde spielen draußen."]


def write(folder, name, content):
    (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder / name


@pytest.mark.parametrize("encoding", ["utf_8", "utf_8_sig", "utf_16", "cp1252"])
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("is_closed", [True, False])
def test_a_file_reads_alike_however_it_was_saved(tmp_path, encoding, end, is_closed):
    content = (end.join(LINES) + end * is_closed).encode(encoding)
    assert read_lines(write(tmp_path, "text", content)) == LINES


def test_gzip_is_known_by_its_content(tmp_path):
    packed = gzip.compress("\n".join(LINES).encode())
    assert read_lines(write(tmp_path, "text.txt", packed)) == LINES
    assert read_lines(write(tmp_path, "text.gz", "\n".join(LINES))) == LINES


def test_a_cut_gzip_file_is_refused(tmp_path):
    with pytest.raises(InputError, match="cut short"):
        read_lines(write(tmp_path, "text.gz", gzip.compress(b"a\nb\n")[:-6]))


def test_only_a_line_feed_ends_a_line(tmp_path):
    line = "a\u2028b\x85c\fd\ve\rf"
    assert read_lines(write(tmp_path, "text", f"{line}\ng\n")) == [line, "g"]


@given(st.lists(st.text("ab ", max_size=30)), st.sampled_from(["\n", "\r\n"]))
def test_the_edges_of_blocks_change_nothing(tmp_path_factory, texts, end):
    content = "".join(text + end for text in ["", *texts])
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(lines, "_BLOCK", 7)
        assert read_lines(write(tmp_path_factory.getbasetemp(), "blocks", content)) == ["", *texts]


def test_different_counts_are_refused_with_both(tmp_path):
    with pytest.raises(InputError, match=r"hyp has 2 segments, but .*ref has 3"):
        read_parallel(write(tmp_path, "hyp", "a\nb\n"), write(tmp_path, "ref", "a\nb\nc\n"))


def test_blank_lines_after_the_end_are_no_segments(tmp_path):
    files = write(tmp_path, "hyp", "a\nb\n\n\n"), write(tmp_path, "ref", "c\nd")
    assert read_parallel(*files) == [["a", "b"], ["c", "d"]]


def test_an_empty_last_segment_counts(tmp_path):
    files = write(tmp_path, "hyp", "a\n\n"), write(tmp_path, "ref", "c\nd\n")
    assert read_parallel(*files) == [["a", ""], ["c", "d"]]


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(InputError, match=r"cannot read .*absent"):
        read_lines(tmp_path / "absent")
