"""Text files in, as people save them; files out, whole or not at all."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from picsense.errors import InputError

_ENCODINGS = ["utf_8", "utf_16", "cp1252"]


def read_text(path: Path, encoding: str | None = None) -> tuple[str, str]:
    """The text of a file, and the codec that would write it back, its byte order mark included."""
    from charset_normalizer import from_bytes

    try:
        data = path.read_bytes()
        if encoding:
            return data.decode(encoding).removeprefix("\ufeff"), encoding
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    except (LookupError, UnicodeError) as error:
        raise InputError(f"cannot read {path} as {encoding}: {error}") from error
    matches = from_bytes(data, cp_isolation=_ENCODINGS, threshold=float("inf"))
    # The library ranks by how much each reading looks like prose. Valid UTF-8 is no accident.
    match = min(matches, key=lambda match: _ENCODINGS.index(match.encoding), default=None)
    if match is None or "\0" in str(match):
        raise InputError(f"{path} is not text in UTF-8, UTF-16 or Windows-1252. Save it as UTF-8")
    return str(match), "utf_8_sig" if match.bom and match.encoding == "utf_8" else match.encoding


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A file to write that takes the place of `path` only if the block ends well."""
    partial = path.with_name(f".{path.name}.{os.getpid()}.partial")
    try:
        yield partial
        partial.replace(path)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror or error}") from error
    finally:
        partial.unlink(missing_ok=True)
