"""The file that says what a model's folder holds."""

import json
import math
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from picsense.errors import ModelError
from picsense.formats.files import replacing
from picsense.models import MANIFEST


def write_manifest(folder: Path, about: Mapping[str, object]) -> None:
    """Call it last, so that a folder that has one is whole."""
    with replacing(folder / MANIFEST) as partial:
        partial.write_text(json.dumps(about))


def arch_of(folder: Path) -> str:
    """Each architecture has its own format version, which is checked when it is loaded."""
    with opening(folder, math.inf) as about:
        return str(about.get("arch"))


@contextmanager
def opening(
    folder: Path, newest: float, *faults: type[Exception], name: str = MANIFEST
) -> Iterator[dict[str, Any]]:
    """The manifest, for a block that reads the model."""
    with diagnosing(folder, *faults):
        about = json.loads((folder / name).read_bytes())
        check_format(folder, about["format"], newest)
        yield about


def check_format(folder: Path, format: int, newest: float) -> None:
    if format > newest:
        raise ModelError(f"{folder} has format {format}, which needs a newer picsense")


@contextmanager
def diagnosing(folder: Path, *faults: type[Exception]) -> Iterator[None]:
    """What goes wrong in a block that reads the model becomes a message."""
    known: tuple[type[Exception], ...] = (OSError, ValueError, LookupError, TypeError, *faults)
    try:
        yield
    except known as error:
        cause = str(error).partition("\n")[0]
        raise ModelError(f"{folder} is damaged ({cause}). Copy or train it again") from error
