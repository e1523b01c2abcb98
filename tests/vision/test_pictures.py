import io

import numpy as np
import pillow_heif
import pytest
from PIL import ExifTags, Image

from picsense.errors import PictureError
from picsense.vision.pictures import MAX_BYTES, SIDE, is_blank, load_picture, load_pictures

pillow_heif.register_heif_opener()

FORMATS = ["JPEG", "PNG", "WEBP", "AVIF", "HEIF", "TIFF", "GIF", "BMP"]


@pytest.fixture(scope="module")
def photo():
    """Smooth, in colour, from black to white, and unlike itself when turned or mirrored."""
    y, x = np.mgrid[0:1:96j, 0:1:128j]
    return Image.fromarray((np.dstack([x, y, x * y]) * 255).round().astype(np.uint8))


def saved(image, format, **options):
    file = io.BytesIO()
    image.save(file, format, **options)
    return file.getvalue()


def looks_like(source, image):
    plain = np.asarray(image.convert("RGB").resize((SIDE, SIDE)), float)
    return np.abs(load_picture(source).pixels - plain).mean() < 8


@pytest.mark.parametrize("format", FORMATS)
def test_each_format_is_read_whatever_its_extension(photo, format, tmp_path):
    path = tmp_path / "photo.txt"
    path.write_bytes(saved(photo, format))
    assert looks_like(path, photo)
    assert not looks_like(path, photo.rotate(180))


@pytest.mark.parametrize(
    ("mode", "format"),
    [
        ("L", "JPEG"),
        ("CMYK", "JPEG"),
        ("CMYK", "TIFF"),
        ("P", "PNG"),
        ("LA", "PNG"),
        ("LAB", "TIFF"),
    ],
)
def test_each_colour_mode_is_read(photo, mode, format):
    expected = photo.convert("L") if mode in ("L", "LA") else photo
    image = photo.convert(mode, palette=Image.Palette.ADAPTIVE)
    assert looks_like(saved(image, format), expected)


@pytest.mark.parametrize(
    ("dtype", "white", "format"),
    [("u2", 65535, "PNG"), (">u2", 65535, "TIFF"), ("u2", 4095, "TIFF"), ("f4", 1.3, "TIFF")],
)
def test_deep_greys_are_scaled_and_not_clipped(photo, dtype, white, format):
    grey = photo.convert("L")
    deep = Image.fromarray((np.asarray(grey) / 255 * white).astype(dtype))
    assert looks_like(saved(deep, format), grey)


@pytest.mark.parametrize("format", FORMATS[:6])
@pytest.mark.parametrize(
    ("tag", "turn"), [(6, Image.Transpose.ROTATE_90), (2, Image.Transpose.FLIP_LEFT_RIGHT)]
)
def test_a_turned_picture_is_read_upright(photo, format, tag, turn):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = tag
    assert looks_like(saved(photo.transpose(turn), format, exif=exif.tobytes()), photo)


@pytest.mark.parametrize("format", ["JPEG", "PNG", "WEBP"])
def test_damaged_metadata_is_passed_over(photo, format):
    assert looks_like(saved(photo, format, exif=b"Exif\0\0junkjunk"), photo)


@pytest.mark.parametrize("format", FORMATS[1:7])
def test_a_transparent_ground_is_white(photo, format):
    cut_out, on_white = photo.convert("RGBA"), photo.copy()
    cut_out.paste((0, 0, 0, 0), (0, 0, 64, 96))
    on_white.paste("white", (0, 0, 64, 96))
    assert looks_like(saved(cut_out, format), on_white)


@pytest.mark.parametrize(
    ("dtype", "shape", "key"), [("u1", (8, 8, 3), (0, 0, 0)), ("u2", (8, 8), 0)]
)
def test_a_transparent_colour_is_white(dtype, shape, key):
    black = Image.fromarray(np.zeros(shape, dtype))
    assert load_picture(saved(black, "PNG", transparency=key)).pixels.min() == 255


@pytest.mark.parametrize("format", ["GIF", "WEBP", "PNG"])
def test_an_animation_is_read_at_its_start_unless_that_is_blank(photo, format):
    black = Image.new("RGB", photo.size)
    for first, second in ((photo, photo.rotate(180)), (black, photo)):
        assert looks_like(saved(first, format, save_all=True, append_images=[second]), photo)


def test_a_50_megapixel_photo_is_decoded_at_reduced_size(photo, monkeypatch):
    grey = photo.convert("L")
    file = saved(grey.resize((8660, 5774), Image.Resampling.NEAREST), "JPEG")
    assert looks_like(file, grey)
    sizes, resize = [], Image.Image.resize
    monkeypatch.setattr(
        Image.Image,
        "resize",
        lambda self, *a, **k: sizes.append(self.size) or resize(self, *a, **k),
    )
    load_picture(file)
    assert sizes == [(1083, 722)]


def test_the_callers_own_image_is_left_as_it_was(photo):
    image = photo.copy()
    image.getexif()[ExifTags.Base.Orientation] = 3
    image.info["exif"] = image.getexif().tobytes()
    assert looks_like(image, photo.rotate(180))
    assert image.tobytes() == photo.tobytes()
    assert image.getexif()[ExifTags.Base.Orientation] == 3


@pytest.mark.parametrize("format", FORMATS)
def test_a_file_cut_short_is_refused_in_one_line(photo, format):
    file = saved(photo, format)
    for error in load_pictures([file[: len(file) * 2 // 3], file[:20]]):
        assert "cut short" in str(error)
        assert "\n" not in str(error)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("side", [9000, 10_000, 14_000])
def test_too_many_pixels_are_refused_from_the_header(side):
    file = bytearray(saved(Image.new("RGB", (1, 1)), "BMP"))
    file[18:26] = side.to_bytes(4, "little") * 2
    (error,) = load_pictures([bytes(file)])
    assert "over the limit of 80 megapixels" in str(error)


@pytest.mark.parametrize(
    ("size", "message"), [(0, "is empty"), (99, "not a picture"), (MAX_BYTES + 1, "100 MB")]
)
def test_a_file_that_is_no_picture_is_named(tmp_path, size, message):
    with (path := tmp_path / "photo.jpg").open("wb") as file:
        file.truncate(size)
    with pytest.raises(PictureError, match=rf"photo\.jpg .*{message}"):
        load_picture(path)


def test_a_batch_keeps_its_order_and_reads_a_shared_file_once(photo, tmp_path):
    photo.save(path := tmp_path / "photo.png")
    first, none, empty, missing, folder, again = load_pictures(
        [path, None, "", tmp_path / "gone.png", tmp_path, path]
    )
    assert first is again
    assert none is empty is None
    assert "gone.png does not exist" in str(missing)
    assert "is not a file" in str(folder)


def test_blank_means_one_colour(photo):
    assert is_blank(load_picture(saved(Image.new("RGB", (99, 99), "teal"), "JPEG", quality=20)))
    assert not is_blank(load_picture(photo))
