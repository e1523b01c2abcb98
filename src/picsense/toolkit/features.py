"""Writing the features of a list of pictures, and comparing two files of features."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from picsense.errors import InputError
from picsense.formats.files import remove_partials
from picsense.formats.lines import check_counts, read_lines
from picsense.formats.vectors import (
    WIDTHS,
    Rows,
    is_pictured,
    network_of,
    read_vectors,
    write_blocks,
)
from picsense.toolkit.pictures import NamedPictures
from picsense.toolkit.settings import check_output

_BATCH = 64  # lines
_SUFFIXES = ".avif .bmp .gif .heic .heif .jfif .jpeg .jpg .png .tif .tiff .webp".split()


@dataclass(frozen=True)
class Extracted:
    names: list[str]
    """The picture of each row, or an empty name."""
    computed: int
    """How many pictures were not in the cache."""
    problems: dict[int, str]
    """Why a named picture has a row of NaN, by its line, from 1."""

    @property
    def pictured(self) -> int:
        return sum(map(bool, self.names)) - len(self.problems)


@dataclass(frozen=True)
class Likeness:
    """Cosines between the rows that two files both have a picture for."""

    rows: int
    mean: float
    lowest: float
    shuffled: float
    """The control: the mean when each row meets another row's partner. NaN for a single row."""


def extract_features(
    images: Path,
    output: Path,
    network: str = "resnet50",
    *,
    image_folder: Path | None = None,
    half: bool = False,
    threads: int | None = None,
    progress: Callable[[int, int], None] | None = None,
) -> Extracted:
    """Write a `.npy` file with a row for each line of `images`, or for each picture of that folder.

    `network` is resnet50, vgg16 or siglip. `half` writes float16, as the organisers did.
    """
    check_output(output, images)
    pictures = NamedPictures(*_listed(images, image_folder), threads)
    encoder, count = pictures.encoder(network.lower()), len(pictures.names)
    if not count:
        raise InputError(f"{images} is empty. Name a picture on each line")

    def blocks() -> Iterator[Rows]:
        for first in range(0, count, _BATCH):
            yield pictures.vectors(encoder.network, first, _BATCH)
            if progress:
                progress(min(first + _BATCH, count), count)
        if 0 < len(pictures.problems) == sum(map(bool, pictures.names)):
            first_problem = next(iter(pictures.problems.values()))
            raise InputError(
                f"no picture of {images} can be used: {first_problem}. Check --image-folder"
            )

    remove_partials(output)
    shape = count, WIDTHS[encoder.network]
    write_blocks(output, blocks(), shape, np.float16 if half else np.float32)
    return Extracted(pictures.names, encoder.computed, pictures.problems)


def compare_features(first: Path, second: Path) -> Likeness:
    """How alike two files of one network's features are, row by row."""
    ours = read_vectors(first)
    theirs = read_vectors(second, network_of(ours))
    check_counts({str(first): len(ours), str(second): len(theirs)})
    rows = np.flatnonzero(is_pictured(ours) & is_pictured(theirs))
    if not len(rows):
        raise InputError(f"{first} and {second} have a picture in no common row")

    def cosine(i: np.intp, j: np.intp) -> float:
        a, b = ours[i].astype(float), theirs[j].astype(float)
        return float(a @ b / np.sqrt((a @ a) * (b @ b)))

    cosines = list(map(cosine, rows, rows, strict=True))
    order = np.random.default_rng(0).permutation(rows)
    shuffled = (
        np.mean(list(map(cosine, order, np.roll(order, 1), strict=True)))
        if len(rows) > 1
        else np.nan
    )
    return Likeness(len(rows), float(np.mean(cosines)), min(cosines), float(shuffled))


def _listed(images: Path, folder: Path | None) -> tuple[list[str], Path]:
    if images.is_dir():
        return _pictures_in(images), images
    if images.suffix.lower() in _SUFFIXES:
        return [images.name], images.parent
    if images.suffix.lower() == ".npy":
        raise InputError(
            f"{images} holds features already. Give it to --compare, or to another command as "
            "--features"
        )
    return read_lines(images), folder or images.parent


def _pictures_in(folder: Path) -> list[str]:
    paths = (path for path in folder.glob("[!.]*") if path.suffix.lower() in _SUFFIXES)
    if names := sorted(path.name for path in paths):
        return names
    raise InputError(f"{folder} holds no pictures. Name their folder, or a file that lists them")
