"""Pictures' features in `.npy` files: a row for each sentence, all NaN where it has no picture."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
from numpy.lib import format as npy
from numpy.typing import DTypeLike, NDArray

from picsense.errors import InputError
from picsense.formats.files import reading, replacing
from picsense.formats.lines import check_counts
from picsense.types import Picture

Rows = NDArray[np.floating[Any]]

WIDTHS = {"resnet50": 2048, "vgg16": 1000, "siglip": 768}
"""A file does not name its network, so the width has to."""

_BLOCK = 1024  # rows
_REMAKE = "Make the file with picsense features"


def read_pictures(
    path: Path, network: str | None = None, sentences: int | None = None
) -> list[Picture | None]:
    """For each row, a picture that has only its features, or None. See `read_vectors`."""
    return as_pictures(read_vectors(path, network, sentences))


def read_vectors(path: Path, network: str | None = None, sentences: int | None = None) -> Rows:
    """A file's rows, checked but left on disk. Another network or count of rows is refused."""
    vectors = _open(path)
    if vectors.ndim == 4 and 2048 in vectors.shape[1:] and vectors[:1].size == 2048:
        vectors = vectors.reshape(-1, 2048)  # As PyTorch's pooling leaves them.
    if vectors.ndim > 2:
        raise InputError(
            f"{path} holds maps of the shape {vectors.shape[1:]}, as the organisers' res4f_relu "
            f"files do, and no vectors. Take their avgpool file, or {_REMAKE.lower()}"
        )
    if vectors.ndim < 2 or vectors.dtype.kind != "f":
        raise InputError(
            f"{path} holds {vectors.dtype} in the shape {vectors.shape}, and no row of floats for "
            f"each sentence. {_REMAKE}"
        )
    wanted = {network: WIDTHS[network]} if network else WIDTHS
    if vectors.shape[1] not in wanted.values():
        widths = " or ".join(f"the {width} of {name}" for name, width in wanted.items())
        raise InputError(f"{path} has {vectors.shape[1]} values a row, not {widths}. {_REMAKE}")
    if sentences is not None:
        check_counts({"the text": sentences, str(path): len(vectors)})
    for first in range(0, len(vectors), _BLOCK):
        _check_values(vectors[first : first + _BLOCK], first, path)
    return vectors


def network_of(vectors: Rows) -> str:
    return next(name for name, width in WIDTHS.items() if width == vectors.shape[1])


def is_pictured(vectors: Rows) -> NDArray[np.bool_]:
    """Which rows stand for a picture. No network gives zeros, which other tools write for none."""
    return np.asarray(~np.isnan(vectors[:, 0]) & vectors.any(axis=1))


def as_pictures(vectors: Rows) -> list[Picture | None]:
    network = network_of(vectors)
    return [
        Picture(features={network: np.array(row, np.float32)}) if is_there else None
        for row, is_there in zip(vectors, is_pictured(vectors), strict=True)
    ]


def write_vectors(path: Path, vectors: Rows, dtype: DTypeLike = np.float32) -> None:
    write_blocks(path, [vectors], (len(vectors), vectors.shape[1]), dtype)


def write_blocks(
    path: Path, blocks: Iterable[Rows], shape: tuple[int, int], dtype: DTypeLike = np.float32
) -> None:
    """As `write_vectors`, for rows that come a few at a time."""
    header = {"descr": np.dtype(dtype).str, "fortran_order": False, "shape": shape}
    with replacing(path) as partial, partial.open("wb") as file:
        npy.write_array_header_1_0(file, header)
        for block in blocks:
            file.write(np.ascontiguousarray(block, dtype).data)


def _open(path: Path) -> NDArray[Any]:
    with reading(path):
        try:
            return np.asarray(npy.open_memmap(path, "r"))
        except ValueError:  # Also for a pickle, which is never loaded: it could run any code.
            raise InputError(
                f"{path} is cut short, or no plain .npy array but a pickle, an archive or text. "
                f"Save one array of floats with numpy.save, or {_REMAKE.lower()}"
            ) from None


def _check_values(block: Rows, first: int, path: Path) -> None:
    values = block.astype(np.float32, copy=False)
    faults = {
        "has values that are infinite or NaN. Only a whole row of NaN means no picture": ~(
            np.isfinite(values).all(axis=1) | np.isnan(values).all(axis=1)
        )
    }
    if network_of(block) == "vgg16":
        faults["holds no probabilities. Take the softmax of FC8"] = is_pictured(values) & (
            (values < 0).any(axis=1) | (abs(values.sum(axis=1) - 1) > 0.02)
        )
    for fault, rows in faults.items():
        if rows.any():
            raise InputError(f"{path}, row {first + rows.argmax() + 1}: it {fault}")
