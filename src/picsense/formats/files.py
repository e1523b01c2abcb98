"""Text files in, as people save them; files out, whole or not at all."""

import glob
import os
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TextIO

from picsense.errors import InputError

_ENCODINGS = ["utf_8", "utf_16", "cp1252"]


def read_text(path: Path, encoding: str | None = None) -> tuple[str, str]:
    """The text of a file, and the codec that would write it back, its byte order mark included."""
    with reading(path, encoding):
        data = path.read_bytes()
        encoding = encoding or _encoding(data, path)
        return data.decode(encoding).removeprefix("\ufeff"), encoding


@contextmanager
def open_text(path: Path, encoding: str | None = None) -> Iterator[TextIO]:
    """As `read_text`, for a file too large to hold. Line ends are left as they are."""
    with reading(path, encoding):
        encoding = encoding or _encoding(_sample(path), path)
    with reading(path, encoding), path.open(encoding=encoding, newline="") as file:
        if file.read(1) != "\ufeff":
            file.seek(0)
        yield file


def unquoted(cell: str) -> str:
    """Without the quotes that a spreadsheet puts around a whole cell, and doubles within it."""
    quoted = re.fullmatch(r'"((?:[^"]|"")*)"', cell)
    return quoted[1].replace('""', '"') if quoted else cell


@contextmanager
def reading(path: Path, encoding: str | None = None) -> Iterator[None]:
    """Turns a failure to read or decode `path` into a message."""
    try:
        if encoding:
            "".encode(encoding)
    except LookupError as error:
        raise InputError(f"cannot read {path} as {encoding}: {error}") from error
    try:
        yield
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror or error}") from error
    except UnicodeError as error:
        raise InputError(f"cannot read {path} as {encoding}: {error}. Save it as UTF-8") from error


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A file to write that takes the place of `path` only if the block ends well."""
    if os.path.exists(path) and not path.is_file():  # noqa: PTH110
        raise InputError(f"cannot write {path}: it is a folder or a device. Name a file")
    target = path.resolve()  # Write through a link, not over it.
    partial = target.with_name(f".{target.name}.{os.getpid()}.partial")
    try:
        yield partial
        with partial.open("ab") as file:
            os.fsync(file.fileno())  # Or a power cut could leave the name without the content.
        if target.is_file():
            shutil.copymode(target, partial)
        partial.replace(target)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror or error}") from error
    finally:
        with suppress(OSError):
            partial.unlink()


@contextmanager
def exclusive(lock_file: Path, output: Path, refusal: str) -> Iterator[None]:
    """Write `output` in this process alone. The system frees the lock if the process is killed."""
    from filelock import FileLock, Timeout

    lock = FileLock(lock_file, timeout=0)
    try:
        lock.acquire()
    except Timeout:
        raise InputError(refusal) from None
    except OSError as error:
        raise InputError(f"cannot write {output}: {error.strerror}") from error
    try:
        yield
    finally:
        lock.release()


def remove_partials(path: Path) -> None:
    """Delete what `replacing` left behind in processes that were killed."""
    target = path.resolve()
    for partial in target.parent.glob(f".{glob.escape(target.name)}.*.partial"):
        if partial.name.removeprefix(f".{target.name}.").removesuffix(".partial").isdigit():
            partial.unlink(missing_ok=True)


def stamp(path: str | os.PathLike[str]) -> str:
    """Changes when the file does. Empty if there is no such file."""
    try:
        status = os.stat(path)  # noqa: PTH116
    except OSError, ValueError:
        return ""
    return f"{status.st_size}:{status.st_mtime_ns}:{status.st_mode}"


def _encoding(data: bytes, path: Path) -> str:
    from charset_normalizer import from_bytes

    matches = from_bytes(data, cp_isolation=_ENCODINGS, threshold=float("inf"))
    # The library ranks by how much each reading looks like prose. Valid UTF-8 is no accident.
    match = min(matches, key=lambda match: _ENCODINGS.index(match.encoding), default=None)
    if match is None or "\0" in str(match):
        raise InputError(
            f"{path} is not text in UTF-8, UTF-16 or Windows-1252, or holds NUL characters. "
            "Save it as UTF-8"
        )
    return "utf_8_sig" if match.bom and match.encoding == "utf_8" else match.encoding


def _sample(path: Path) -> bytes:
    """The first stretch of whole lines that is more than ASCII."""
    with path.open("rb") as file:
        while block := file.read(1 << 16) + file.readline():
            if b"\0" in block:
                return block + file.read(len(block) % 2)  # A line feed is two bytes in UTF-16.
            if not block.isascii():
                return block
    return b""
