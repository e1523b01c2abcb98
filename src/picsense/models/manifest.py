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
def opening(folder: Path, newest: float, *faults: type[Exception]) -> Iterator[dict[str, Any]]:
    """The manifest, for a block that reads the model. What goes wrong there becomes a message."""
    known: tuple[type[Exception], ...] = (OSError, ValueError, KeyError, TypeError, *faults)
    try:
        about = json.loads((folder / MANIFEST).read_bytes())
        if about["format"] > newest:
            raise ModelError(f"{folder} has format {about['format']}, which needs a newer picsense")
        yield about
    except known as error:
        cause = str(error).partition("\n")[0]
        raise ModelError(f"{folder} is damaged ({cause}). Copy or train it again") from error
