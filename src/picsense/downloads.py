"""Fetching models, and keeping their converted forms in a cache that is never half-written."""

import hashlib
import logging
import os
import re
import shutil
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from picsense.errors import ModelError

log = logging.getLogger(__name__)

CACHE_FORMAT = 1
_SMALL_FILES = ("*.json", "*.model", "*.spm")


def cache_folder() -> Path:
    from platformdirs import user_cache_path

    root = os.environ.get("PICSENSE_CACHE") or user_cache_path("picsense")
    return Path(root).expanduser() / f"v{CACHE_FORMAT}"


def fetch(
    model: str, weights: Sequence[str] = ("model*.safetensors", "pytorch_model*.bin")
) -> Path:
    """The folder of a model: its own, or a download with the first of `weights` that it offers."""
    if Path(model).is_dir():
        return Path(model)
    if not re.fullmatch(r"(\w[\w.-]*/)?\w[\w.-]*", model):
        raise ModelError(f"{model} is neither a folder nor a name on the Hugging Face hub")
    from huggingface_hub import snapshot_download

    for pattern in weights:
        try:
            folder = Path(snapshot_download(model, allow_patterns=[*_SMALL_FILES, pattern]))
        except Exception as error:  # The hub passes on its HTTP client's errors, of no one family.
            raise ModelError(
                f"cannot fetch {model} ({_first_line(error)}). Check the name and the connection, "
                "or give a model's folder with --model"
            ) from error
        if any(folder.glob(pattern)):
            return folder
    raise ModelError(f"cannot fetch the weights of {model}. Check the name and the connection")


def converted(model: str, form: str, convert: Callable[[Path], None]) -> Path:
    """The cache's folder for `model` in `form`, which `convert` fills the first time.

    The folder gets its name only when it is whole, so a stopped run leaves nothing that a later
    one could mistake for a model. Runs that start together convert once.
    """
    folder = cache_folder() / f"{_cache_name(model)}.{form}"
    if folder.is_dir():
        return folder
    from filelock import FileLock

    partial = folder.with_name(f"{folder.name}.partial")
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(folder.with_name(f"{folder.name}.lock")):
            if not folder.is_dir():
                log.info("Preparing %s. This happens once.", model)
                shutil.rmtree(partial, ignore_errors=True)
                partial.mkdir()
                try:
                    with _quiet():
                        convert(partial)
                    partial.rename(folder)
                finally:
                    shutil.rmtree(partial, ignore_errors=True)
    except KeyboardInterrupt:
        log.warning("Stopped while preparing %s. The next run starts that afresh.", model)
        raise
    except ModelError:
        raise
    except Exception as error:  # A full disk, or whatever a broken model makes its loader raise.
        raise ModelError(
            f"cannot prepare {model} in {folder.parent}: {_first_line(error)}"
        ) from error
    return folder


@contextmanager
def _quiet() -> Iterator[None]:
    """Drop the converters' notes on every node of a graph. Their progress bars still show."""
    # With a handler in place, ONNX Runtime's call to basicConfig leaves the user's logging alone.
    handler, disabled = logging.NullHandler(), logging.root.manager.disable
    logging.root.addHandler(handler)
    logging.disable(logging.WARNING)
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    finally:
        logging.disable(disabled)
        logging.root.removeHandler(handler)


def _cache_name(model: str) -> str:
    """A hub model goes by its name; a folder by its place and state, so that a change shows."""
    folder = Path(model)
    if not folder.is_dir():
        return re.sub(r"[^\w.-]", "--", model)
    files = sorted(path for path in folder.resolve().iterdir() if path.is_file())
    state = [(str(path), path.stat().st_size, path.stat().st_mtime_ns) for path in files]
    return f"{folder.resolve().name}-{hashlib.sha256(repr(state).encode()).hexdigest()[:16]}"


def _first_line(error: Exception) -> str:
    return str(error).strip().partition("\n")[0].rstrip(".") or type(error).__name__
