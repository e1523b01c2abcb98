"""Any picture file, as the upright RGB square that the models take."""

import io
import os
import struct
import warnings
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError

from picsense.errors import PictureError
from picsense.machine import cores
from picsense.types import Picture

PictureSource = str | os.PathLike[str] | bytes | Image.Image | Picture

SIDE = 224
MAX_BYTES = 100_000_000
MAX_PIXELS = 80_000_000

_SHORT_SIDE = 256
_MOST_FRAMES = 50

# Only formats that Pillow decodes itself: for PostScript it would run another program.
_FORMATS = ("JPEG", "PNG", "WEBP", "AVIF", "HEIF", "TIFF", "GIF", "BMP")
_DECODING_ERRORS = (OSError, ValueError, SyntaxError, EOFError, RuntimeError, struct.error)


def load_picture(source: PictureSource, crop: bool = False, name: str = "the picture") -> Picture:
    """The whole picture squashed, as SigLIP takes it, or with `crop` its middle, as ImageNet's
    networks do. `name` is for messages about a picture that is no file."""
    if isinstance(source, Picture):
        return source
    name = os.fspath(source) if isinstance(source, str | os.PathLike) else name
    with _faults(name):
        if isinstance(source, Image.Image):
            _check_size(source, name)
            return _prepare(source, crop)
        with _open(source, name) as image:
            _check_size(image, name)
            image.draft("RGB", (2 * SIDE, 2 * SIDE))
            picture = _prepare(image, crop)
            return (_later_frame(image, crop) or picture) if is_blank(picture) else picture


def picture_bytes(path: str) -> bytes:
    """A picture's file, not yet decoded."""
    with _faults(path):
        return _checked_file(path).read_bytes()


def load_pictures(images: Sequence[PictureSource | None]) -> list[Picture | PictureError | None]:
    """Each image decoded, a file that several captions share only once."""

    def load(image: PictureSource | None) -> Picture | PictureError | None:
        try:
            return None if image is None or image == "" else load_picture(image)
        except PictureError as error:
            return error

    keys = [image if isinstance(image, str | os.PathLike) else id(image) for image in images]
    distinct = dict(zip(keys, images, strict=True))
    with warnings.catch_warnings(), ThreadPoolExecutor(cores()) as pool:
        warnings.filterwarnings("ignore", module="PIL")  # On metadata and size, which we judge.
        loaded = dict(zip(distinct, pool.map(load, distinct.values()), strict=True))
    return [loaded[key] for key in keys]


def is_blank(picture: Picture) -> bool:
    """Whether the picture is all one colour, give or take the noise of compression."""
    pixels = picture.pixels[::2, ::2]
    return bool(pixels.size and np.ptp(pixels, axis=(0, 1)).max() < 12)


@contextmanager
def _faults(name: str) -> Iterator[None]:
    try:
        yield
    except FileNotFoundError, NotADirectoryError:
        raise PictureError(f"{name} does not exist") from None
    except PermissionError as error:
        raise PictureError(f"cannot read {name}: {error.strerror}") from None
    except UnidentifiedImageError:
        formats = "JPEG, PNG, WebP, AVIF, HEIC, TIFF, GIF or BMP"
        raise PictureError(f"{name} is cut short, or not a picture in {formats}") from None
    except Image.DecompressionBombError, Image.DecompressionBombWarning:
        raise _too_large(name) from None
    except _DECODING_ERRORS as error:
        cause = " ".join(str(error).split())
        raise PictureError(f"{name} is unreadable, damaged or cut short ({cause})") from error


def _open(source: str | os.PathLike[str] | bytes, name: str) -> Image.Image:
    _register_heif()
    if not isinstance(source, bytes):
        return Image.open(_checked_file(name), formats=_FORMATS)
    _check_length(len(source), name)
    return Image.open(io.BytesIO(source), formats=_FORMATS)


def _checked_file(name: str) -> Path:
    file = Path(name).expanduser()
    size = file.stat().st_size
    if not file.is_file():
        raise PictureError(f"{name} is not a file")
    _check_length(size, name)
    return file


def _check_length(size: int, name: str) -> None:
    if not size:
        raise PictureError(f"{name} is empty")
    if size > MAX_BYTES:
        raise PictureError(f"{name} is over the limit of {MAX_BYTES // 10**6} MB. Scale it down")


def _check_size(image: Image.Image, name: str) -> None:
    if image.width * image.height > MAX_PIXELS:
        raise _too_large(name)


def _prepare(image: Image.Image, crop: bool) -> Picture:
    """Shrink first and turn afterwards, so that a large picture is not copied whole."""
    image.load()  # A PNG may hold its EXIF data and transparency after the pixels.
    if image.mode.startswith(("I", "F")):
        image = _in_eight_bits(image)
    if image.mode != (mode := "RGBA" if image.has_transparency_data else "RGB"):
        image = image.convert(mode)
    # A picture that has to be enlarged was mostly shrunk before, and bilinear would blur it again.
    is_small = crop and min(image.size) < _SHORT_SIDE
    resampling = Image.Resampling.LANCZOS if is_small else Image.Resampling.BILINEAR
    box = _middle(*image.size) if crop else None
    image = image.resize((SIDE, SIDE), resampling, box, reducing_gap=3)
    with suppress(*_DECODING_ERRORS):  # Damaged metadata does not spoil the pixels.
        ImageOps.exif_transpose(image, in_place=True)
    if image.mode == "RGBA":
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image).convert("RGB")
    return Picture(np.asarray(image))


def _middle(width: int, height: int) -> tuple[float, float, float, float]:
    """What is left after scaling the short side to 256 and cropping, rounded as in torchvision."""

    def span(length: int) -> tuple[float, float]:
        scaled = _SHORT_SIDE * length // min(width, height)
        start = round((scaled - SIDE) / 2)
        return start * length / scaled, (start + SIDE) * length / scaled

    (left, right), (top, bottom) = span(width), span(height)
    return left, top, right, bottom


def _in_eight_bits(image: Image.Image) -> Image.Image:
    """Pillow would clip all above 255. Few cameras fill 16 bits, so the brightest is white."""
    levels = np.nan_to_num(np.array(image, np.float32), copy=False, posinf=0, neginf=0)
    is_clear = levels == image.info.get("transparency", np.nan)
    levels *= 255 / max(float(levels.max()), 1e-6)
    levels[is_clear] = 255
    grey = Image.fromarray(levels.clip(0, out=levels).round(out=levels).astype(np.uint8))
    grey.info = {key: value for key, value in image.info.items() if key != "transparency"}
    return grey


def _later_frame(image: Image.Image, crop: bool) -> Picture | None:
    """A frame from well inside an animation, for one that fades in."""
    affordable = min(_MOST_FRAMES, MAX_PIXELS // (image.width * image.height) - 1)
    if not (frame := min(getattr(image, "n_frames", 1) // 2, affordable)):
        return None
    image.seek(frame)
    return _prepare(image, crop) if image.width * image.height <= MAX_PIXELS else None


def _too_large(name: str) -> PictureError:
    limit = MAX_PIXELS // 10**6
    return PictureError(f"{name} is over the limit of {limit} megapixels. Scale it down")


@cache
def _register_heif() -> None:
    import pillow_heif

    pillow_heif.register_heif_opener()
