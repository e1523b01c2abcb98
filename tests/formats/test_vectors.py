import pickle

import numpy as np
import pytest

from picsense.errors import InputError
from picsense.formats.vectors import read_pictures, read_vectors, write_vectors

ROWS = np.random.default_rng(0).random((3, 2048), np.float32)


@pytest.mark.parametrize("dtype", [np.float16, np.float32])
def test_rows_come_back_as_pictures_and_a_row_of_nan_or_zeros_as_none(tmp_path, dtype):
    rows = ROWS.copy()
    rows[0], rows[2] = np.nan, 0
    write_vectors(path := tmp_path / "f.npy", rows, dtype)
    assert np.load(path).dtype == dtype
    first, second, third = read_pictures(path, "resnet50", 3)
    assert first is None and third is None
    assert second.pixels.size == 0
    assert second.features["resnet50"].dtype == np.float32
    assert np.array_equal(second.features["resnet50"], ROWS[1].astype(dtype))


@pytest.mark.parametrize(
    "saved",
    [ROWS.astype(float), ROWS.astype(">f4"), np.asfortranarray(ROWS), ROWS[:, :, None, None]],
    ids=["float64", "big-endian", "columns first", "pooled by PyTorch"],
)
def test_other_layouts_of_the_same_values_read_alike(tmp_path, saved):
    np.save(path := tmp_path / "f.npy", saved)
    assert np.array_equal([p.features["resnet50"] for p in read_pictures(path)], ROWS)


def test_the_organisers_file_is_read(data):
    path = data / "features" / "test_2016_flickr-resnet50-avgpool.npy"
    pictures = read_pictures(path, "resnet50", 1000)
    assert np.array_equal([p.features["resnet50"] for p in pictures], np.load(path))


@pytest.mark.parametrize(
    ("saved", "message"),
    [
        (np.zeros((2, 1024, 14, 14), np.float16), r"maps of the shape \(1024, 14, 14\).*avgpool"),
        (np.zeros(2048), "no row of floats"),
        (np.zeros((3, 2048), int), "no row of floats"),
        (np.zeros((3, 4096)), "4096 values a row, not the 2048 of resnet50 or the 1000 of vgg16"),
        (np.array([{"a.jpg": 1}]), "pickle"),
        (np.where(np.eye(3, 2048, -1), np.nan, ROWS), "row 2: .*whole row of NaN"),
        (np.where(np.eye(3, 2048, -2), np.inf, ROWS), "row 3: .*infinite"),
        (ROWS[:, :1000], "row 1: .*softmax"),
    ],
)
def test_other_arrays_are_refused_with_the_cause(tmp_path, saved, message):
    np.save(path := tmp_path / "f.npy", saved)
    with pytest.raises(InputError, match=message):
        read_vectors(path)


def test_other_files_are_refused_with_the_cause(tmp_path):
    write_vectors(path := tmp_path / "f.npy", ROWS)
    whole = path.read_bytes()
    for content in (pickle.dumps(ROWS), whole[:-4], whole[:20], b"", b"0.1 0.2\n"):
        path.write_bytes(content)
        with pytest.raises(InputError, match=r"cut short, or no plain \.npy array but a pickle"):
            read_vectors(path)
    with pytest.raises(InputError, match="cannot read"):
        read_vectors(tmp_path / "absent.npy")


def test_another_network_or_count_is_refused_with_both_numbers(tmp_path):
    write_vectors(path := tmp_path / "f.npy", ROWS)
    with pytest.raises(InputError, match="2048 values a row, not the 1000 of vgg16"):
        read_vectors(path, "vgg16")
    with pytest.raises(InputError, match=r"has 4 segments, but .* has 3"):
        read_vectors(path, sentences=4)
