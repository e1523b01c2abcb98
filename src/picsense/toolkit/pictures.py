"""The pictures that a list or a folder names, as a network's vectors."""

import re
from pathlib import Path

import numpy as np

from picsense.errors import InputError, PictureError
from picsense.formats.lines import read_parallel
from picsense.formats.vectors import WIDTHS, Rows
from picsense.jobs.fetching import fetch, is_url, locate
from picsense.vision.encoder import Encoder
from picsense.vision.pictures import picture_bytes

_SUFFIXES = ".avif .bmp .gif .heic .heif .jfif .jpeg .jpg .png .tif .tiff .webp".split()
_CAPTION_NUMBER = re.compile(r"#\d+$")  # In Multi30K's list for MSCOCO.


class NamedPictures:
    """`images` is a file with a path or a URL on each line, and an empty line for no picture.

    Paths start in `folder`, or else beside that file. With a `source`, the lines have to pair off
    with its sentences. Without, `images` may be a folder, which stands for its pictures by name.
    """

    def __init__(
        self,
        images: Path,
        folder: Path | None = None,
        source: Path | None = None,
        threads: int | None = None,
    ) -> None:
        if folder and not folder.is_dir():
            raise InputError(f"{folder} is no folder. Check --image-folder")
        if images.is_dir():
            self._folder, self.names = images, _pictures_in(images)
        else:
            lines = read_parallel(*filter(None, (source, images)))[-1]
            self._folder = folder or images.parent
            self.names = [_CAPTION_NUMBER.sub("", line.strip()) for line in lines]
        self.problems: dict[int, str] = {}
        """Why a picture could not be used, by its line, from 1."""
        self._threads = threads
        self._encoders: dict[str, Encoder] = {}

    def encoder(self, network: str) -> Encoder:
        if network not in self._encoders:
            self._encoders[network] = Encoder(network, self._threads)
        return self._encoders[network]

    def vectors(self, network: str, first: int, count: int) -> Rows:
        """A row for each of `count` lines from `first` on, all NaN where there is no picture."""
        encoder, names = self.encoder(network), self.names[first : first + count]
        places = {i: locate(name, self._folder) for i, name in enumerate(names) if name}
        rows = np.full((len(names), WIDTHS[network]), np.nan, np.float32)
        for i, found in zip(places, encoder.encode(list(places.values()), _read), strict=True):
            if isinstance(found, PictureError):
                self.problems[first + i + 1] = str(found)
            else:
                rows[i] = found
        return rows


def _read(place: str) -> bytes:
    return fetch(place) if is_url(place) else picture_bytes(place)


def _pictures_in(folder: Path) -> list[str]:
    paths = (path for path in folder.glob("[!.]*") if path.suffix.lower() in _SUFFIXES)
    if names := sorted(path.name for path in paths):
        return names
    raise InputError(f"{folder} holds no pictures. Name their folder, or a file that lists them")
