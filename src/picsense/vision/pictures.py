"""Any picture file, as the upright RGB square that the models take."""

import io
import os
import struct
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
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

# Only formats that Pillow decodes itself: for PostScript it would run another program.
_FORMATS = ("JPEG", "PNG", "WEBP", "AVIF", "HEIF", "TIFF", "GIF", "BMP")
_DECODING_ERRORS = (OSError, ValueError, SyntaxError, EOFError, RuntimeError, struct.error)


def load_picture(source: PictureSource) -> Picture:
    if isinstance(source, Picture):
        return source
    name = os.fspath(source) if isinstance(source, str | os.PathLike) else "the picture"
    try:
        if isinstance(source, Image.Image):
            return _prepare(source, name)
        with _open(source, name) as image:
            image.draft("RGB", (2 * SIDE, 2 * SIDE))
            return _prepare(image, name)
    except FileNotFoundError:
        raise PictureError(f"{name} does not exist") from None
    except UnidentifiedImageError:
        raise PictureError(f"{name} is not a picture in {', '.join(_FORMATS)} format") from None
    except (Image.DecompressionBombError, Image.DecompressionBombWarning):
        raise _too_large(name) from None
    except _DECODING_ERRORS as error:
        raise PictureError(f"{name} is unreadable, damaged or cut short ({error})") from error


def load_pictures(images: Sequence[PictureSource | None]) -> list[Picture | PictureError | None]:
    """Each image decoded, a file that several captions share only once."""

    def load(image: PictureSource | None) -> Picture | PictureError | None:
        try:
            return None if image is None or image == "" else load_picture(image)
        except PictureError as error:
            return error

    keys = [image if isinstance(image, str | os.PathLike) else id(image) for image in images]
    distinct = dict(zip(keys, images, strict=True))
    with ThreadPoolExecutor(cores()) as pool:
        loaded = dict(zip(distinct, pool.map(load, distinct.values()), strict=True))
    return [loaded[key] for key in keys]


def is_blank(picture: Picture) -> bool:
    """Whether the picture is all one colour, give or take the noise of compression."""
    return bool(np.ptp(picture.pixels[::2, ::2], axis=(0, 1)).max() < 12)


def _open(source: str | os.PathLike[str] | bytes, name: str) -> Image.Image:
    _register_heif()
    file = io.BytesIO(source) if isinstance(source, bytes) else Path(source).expanduser()
    size = file.stat().st_size if isinstance(file, Path) else file.getbuffer().nbytes
    if isinstance(file, Path) and not file.is_file():
        raise PictureError(f"{name} is not a file")
    if size > MAX_BYTES:
        raise PictureError(f"{name} is over the limit of {MAX_BYTES // 10**6} MB. Scale it down")
    image = Image.open(file, formats=_FORMATS)
    if image.width * image.height > MAX_PIXELS:
        image.close()
        raise _too_large(name)
    return image


def _prepare(image: Image.Image, name: str) -> Picture:
    if image.width * image.height > MAX_PIXELS:
        raise _too_large(name)
    image = ImageOps.exif_transpose(image)
    if image.mode.startswith(("I", "F")):  # Converting these would clip all above 255 to white.
        levels = np.asarray(image, np.float32)
        white = next((top for top in (1, 255, 65535) if levels.max() <= top), levels.max())
        image = Image.fromarray((levels.clip(0) * (255 / white)).round().astype(np.uint8))
    image = image.convert("RGBA" if image.has_transparency_data else "RGB")
    image = image.resize((SIDE, SIDE), Image.Resampling.BILINEAR, reducing_gap=3)
    if image.mode == "RGBA":
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image).convert("RGB")
    return Picture(np.asarray(image))


def _too_large(name: str) -> PictureError:
    limit = MAX_PIXELS // 10**6
    return PictureError(f"{name} is over the limit of {limit} megapixels. Scale it down")


@cache
def _register_heif() -> None:
    import pillow_heif

    pillow_heif.register_heif_opener()
