import os

import pytest

from picsense import InputError
from picsense.formats.files import open_text, read_text, remove_partials, replacing

ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "cp1252"]


@pytest.mark.parametrize("encoding", ENCODINGS)
@pytest.mark.parametrize("plain_lines", [0, 30_000])
def test_text_is_read_the_same_however_it_was_saved(tmp_path, encoding, plain_lines):
    text = "a dog\r\n" * plain_lines + "Café “Müller”, 5 €\r\n" * 5_000
    (path := tmp_path / "a.txt").write_bytes(text.encode(encoding))
    with open_text(path) as file:
        assert file.read() == text
        assert text.encode(file.encoding) == path.read_bytes()
    assert read_text(path) == (text, file.encoding)


@pytest.mark.parametrize("shift", range(4))
def test_a_large_file_in_utf_16_may_be_full_of_emoji(tmp_path, shift):
    text = "a" * shift + "😊 上\n" * 20_000  # Two of these hold the byte of a line feed.
    (path := tmp_path / "a.txt").write_text(text, "utf-16")
    with open_text(path) as file:
        assert file.read() == text


def test_another_encoding_can_be_named(tmp_path):
    (path := tmp_path / "a.txt").write_text("Łódź", "iso-8859-2")
    assert read_text(path, "iso-8859-2")[0] == "Łódź"
    with pytest.raises(InputError, match="as klingon"):
        read_text(path, "klingon")
    with pytest.raises(InputError, match="as utf-8"), open_text(path, "utf-8") as file:
        file.read()


def test_what_is_not_text_is_refused(tmp_path):
    (path := tmp_path / "a.txt").write_bytes(bytes(range(256)))
    with pytest.raises(InputError, match="is not text"):
        read_text(path)


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path):
    (path := tmp_path / "a.txt").write_text("old")
    with pytest.raises(InputError, match="No space"), replacing(path) as partial:
        partial.write_text("new")
        raise OSError(28, "No space left on device")
    assert [(each.name, each.read_text()) for each in tmp_path.iterdir()] == [("a.txt", "old")]


def test_a_replaced_file_keeps_its_links_and_permissions(tmp_path):
    (path := tmp_path / "a.txt").touch(0o600)
    (link := tmp_path / "link.txt").symlink_to(path)
    with replacing(link) as partial:
        partial.write_text("new")
    assert (path.read_text(), path.stat().st_mode & 0o777) == ("new", 0o600)


def test_only_a_file_is_replaced(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    with pytest.raises(InputError, match="Name a file"), replacing(pipe):
        pass


def test_only_a_files_own_leftovers_are_removed(tmp_path):
    for name in (".a[1].csv.123.partial", ".a1.csv.123.partial", ".a[1].csv.2.csv.123.partial"):
        (tmp_path / name).touch()
    remove_partials(tmp_path / "a[1].csv")
    assert len(list(tmp_path.iterdir())) == 2
    assert not (tmp_path / ".a[1].csv.123.partial").exists()
