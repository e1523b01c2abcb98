"""The pictures that a list names, as a network's vectors."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from picsense.errors import InputError, PictureError
from picsense.formats.parallel import picture_name
from picsense.formats.vectors import WIDTHS, Rows
from picsense.jobs.fetching import fetch, is_url, locate
from picsense.vision.encoder import Encoder
from picsense.vision.pictures import picture_bytes


class NamedPictures:
    """Each of the `lines` is a path that starts in `folder`, a URL, or empty for no picture."""

    def __init__(self, lines: Sequence[str], folder: Path, threads: int | None = None) -> None:
        if not folder.is_dir():
            raise InputError(f"{folder} is no folder. Check --image-folder")
        self.names = list(map(picture_name, lines))
        self.problems: dict[int, str] = {}
        """Why a picture could not be used, by its line, from 1."""
        self._folder = folder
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
