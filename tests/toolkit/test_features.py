import shutil

import numpy as np
import pytest
from PIL import Image

from picsense.errors import InputError, ModelError
from picsense.formats.multi30k import Multi30k
from picsense.formats.vectors import write_vectors
from picsense.toolkit.features import compare_features, extract_features
from picsense.vision import encoder


@pytest.fixture(autouse=True)
def empty_store(tmp_path, monkeypatch):
    """No vectors are kept yet. The converted networks stay where they are."""
    monkeypatch.setattr(encoder, "cache_folder", lambda: tmp_path / "cache")
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def extract(tmp_path):
    def extract(*names, **options):
        (tmp_path / "names").write_text("".join(f"{name}\n" for name in names), "utf-8")
        done = extract_features(tmp_path / "names", tmp_path / "out.npy", threads=1, **options)
        return done, np.load(tmp_path / "out.npy")

    return extract


def test_pool5_is_close_to_the_organisers(extract, data, tmp_path):
    names = Multi30k(data / "multi30k").pictures("test2016")[:60]
    done, vectors = extract(*names, image_folder=data / "pictures", half=True)
    official = np.load(data / "features/test_2016_flickr-resnet50-avgpool.npy")[:60]
    write_vectors(tmp_path / "official.npy", official)
    alike = compare_features(tmp_path / "out.npy", tmp_path / "official.npy")
    assert vectors.dtype == np.float16
    assert alike.rows == done.pictured == sum((data / "pictures" / n).exists() for n in names) > 9
    assert alike.mean > 0.9 and alike.lowest > 0.8 and alike.shuffled < 0.7


def test_missing_and_broken_pictures_are_rows_of_nan_and_counted(extract, examples, tmp_path):
    (tmp_path / "cut.png").write_bytes((examples / "bat.png").read_bytes()[:200])
    done, vectors = extract("absent.jpg", f"{examples}/bat.png#17", "", "cut.png")
    assert np.isnan(vectors).all(axis=1).tolist() == [True, False, True, True]
    assert done.pictured == 1 and list(done.problems) == [1, 4]
    assert "absent.jpg does not exist" in done.problems[1] and "cut.png" in done.problems[4]


def test_a_picture_is_known_by_its_content(extract, examples):
    shutil.copy(examples / "bat.png", "a.png")
    shutil.copy(examples / "bat.png", "b.png")
    done, first = extract("a.png", "b.png", "a.png")
    assert done.computed == 1
    shutil.copy(examples / "baseball-bat.png", "a.png")
    done, second = extract("a.png", "b.png")
    assert done.computed == 1
    assert np.array_equal(second[1], first[0]) and not np.allclose(second[0], first[0])


def test_a_stopped_run_keeps_its_work_and_leaves_no_file(extract, examples, tmp_path):
    def stop(done, total):
        raise KeyboardInterrupt

    names = [examples / "bat.png", *[""] * 100, examples / "baseball-bat.png"]
    with pytest.raises(KeyboardInterrupt):
        extract(*names, progress=stop)
    assert not list(tmp_path.glob("*out.npy*"))
    assert extract(*names)[0].computed == 1


def test_a_folder_stands_for_its_pictures_by_name(tmp_path):
    (folder := tmp_path / "photos").mkdir()
    for name in ("b.JPG", "a.png", "._a.png"):
        Image.new("RGB", (9, 9), "red").save(folder / name)
    (folder / "notes.txt").touch()
    done = extract_features(folder, tmp_path / "out.npy", threads=1)
    assert done.names == ["a.png", "b.JPG"] and done.pictured == 2
    assert extract_features(folder / "b.JPG", tmp_path / "out.npy").names == ["b.JPG"]


def test_faults_are_named_and_leave_no_file(extract, examples, tmp_path):
    with pytest.raises(InputError, match=r"no picture of .* can be used.*--image-folder"):
        extract("bat.png", "")
    with pytest.raises(InputError, match="is empty"):
        extract()
    with pytest.raises(InputError, match="alexnet is no network"):
        extract("bat.png", network="alexnet")
    with pytest.raises(InputError, match="holds features already"):
        extract_features(tmp_path / "theirs.npy", tmp_path / "out.npy")
    with pytest.raises(InputError, match="holds no pictures"):
        extract_features(tmp_path, tmp_path / "out.npy")
    (tmp_path / "cache").mkdir(exist_ok=True)
    (tmp_path / "cache/resnet50.vectors-1.sqlite").write_bytes(b"damaged" * 99)
    with pytest.raises(ModelError, match="Delete it"):
        extract(examples / "bat.png")
    assert not list(tmp_path.glob("*out.npy*"))


def test_the_command_reports_its_counts(cli, examples, tmp_path):
    (tmp_path / "names").write_text("bat.png\nlost.png\n")
    options = "features", "names", "--image-folder", examples, "--threads", 1
    result = cli(*options, "--output", "a.npy")
    assert "Rows: 2, with a picture: 1." in result.stderr and "row 2: " in result.stderr
    result = cli(*options, "--output", "b.npy", "--compare", "a.npy")
    assert "not seen before: 0" in result.stderr
    assert result.stdout.startswith("cosine over 1 rows: mean 1.000")
