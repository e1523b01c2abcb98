"""Fetching models, and keeping their converted forms in a cache that is never half-written."""

import errno
import hashlib
import logging
import os
import re
import shutil
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from picsense.errors import ModelError

if TYPE_CHECKING:
    from onnxruntime import InferenceSession

log = logging.getLogger(__name__)

CACHE_FORMAT = 1
HUB_TIMEOUT = 20.0
"""Seconds to wait for the hub's first answer."""

_DISK_ERRORS = (errno.ENOSPC, errno.EDQUOT, errno.EACCES, errno.EROFS, errno.ENOTDIR, errno.EEXIST)
_SMALL_FILES = ("*.json", "*.model", "*.spm")


def cache_folder() -> Path:
    from platformdirs import user_cache_path

    root = os.environ.get("PICSENSE_CACHE") or user_cache_path("picsense")
    return Path(root).expanduser() / f"v{CACHE_FORMAT}"


def fetch(
    model: str, weights: Sequence[str] = ("model*.safetensors", "pytorch_model*.bin")
) -> Path:
    """The folder of a model: its own, or a download with the first of `weights` that it offers."""
    if folder := own_folder(model):
        return folder
    if not re.fullmatch(r"(\w[\w.-]*/)?\w[\w.-]*", model):
        raise ModelError(f"{model} is neither a folder nor a name on the Hugging Face hub")
    from huggingface_hub import model_info, snapshot_download

    # The hub passes on its HTTP client's errors, which are of no one family.
    failure = None
    try:
        model_info(model, timeout=HUB_TIMEOUT)  # A download would wait for ever on a silent hub.
    except Exception as error:
        failure = error
    for pattern in weights:
        try:
            files = [*_SMALL_FILES, pattern]
            path = snapshot_download(
                model,
                allow_patterns=files,
                local_files_only=bool(failure),
                tqdm_class=_passing_bar(),
            )
        except Exception as error:
            raise _cannot_fetch(model, failure or error) from error
        if any(Path(path).glob(pattern)):
            return Path(path)
    if failure:
        raise _cannot_fetch(model, failure) from failure
    raise ModelError(f"{model} has no weights in safetensors or PyTorch form. Choose another model")


def converted(model: str, form: str, convert: Callable[[Path], None]) -> Path:
    """The cache's folder for `model` in `form`, which `convert` fills the first time.

    The folder gets its name only when it is whole, so a stopped run leaves nothing that a later
    one could mistake for a model. Runs that start together convert once.
    """
    folder = cache_folder() / f"{_cache_name(model)}.{form}"
    try:
        if not folder.is_dir():
            with _lock(folder, model):
                if not folder.is_dir():
                    log.info("Preparing %s as %s. This happens once.", model, form)
                    _fill(folder, convert)
    except KeyboardInterrupt:
        log.warning("Stopped while preparing %s. The next run starts that afresh.", model)
        raise
    except ModelError:
        raise
    except Exception as error:  # A full disk, or whatever a broken model makes its loader raise.
        is_disk = isinstance(error, OSError) and error.errno in _DISK_ERRORS
        advice = (
            "Set PICSENSE_CACHE to a writable folder with room" if is_disk else "Check its files"
        )
        raise ModelError(
            f"cannot prepare {model} in {folder.parent} ({_first_line(error)}). {advice}"
        ) from error
    return folder


@contextmanager
def loading(folder: Path) -> Iterator[None]:
    """Name the way out if something has damaged a folder of the cache since it was made."""
    try:
        yield
    except Exception as error:  # Each library has errors of its own for a file that is cut short.
        raise ModelError(
            f"cannot load {folder} ({_first_line(error)}). Delete it and run again"
        ) from error


@contextmanager
def quiet() -> Iterator[None]:
    """Drop the converters' notes on every node of a graph, and all bars but a download's."""
    from huggingface_hub.utils.tqdm import enable_progress_bars
    from transformers.utils import logging as transformers_logging

    # With a handler in place, ONNX Runtime's call to basicConfig leaves the user's logging alone.
    handler, disabled = logging.NullHandler(), logging.root.manager.disable
    with ExitStack() as undo, warnings.catch_warnings(action="ignore"):
        logging.root.addHandler(handler)
        undo.callback(logging.root.removeHandler, handler)
        logging.disable(logging.WARNING)
        undo.callback(logging.disable, disabled)
        if transformers_logging.is_progress_bar_enabled():
            transformers_logging.disable_progress_bar()  # This takes the hub's bars with it.
            undo.callback(transformers_logging.enable_progress_bar)
            enable_progress_bars()
        yield


def onnx_session(
    folder: Path, name: str = "model", providers: Sequence[str] = (), fixed_shapes: bool = True
) -> InferenceSession:
    """A converted model on one thread: one input on each core beats all cores on each input."""
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.enable_mem_pattern = fixed_shapes  # It plans and allocates anew for each shape.
    with loading(folder):
        return onnxruntime.InferenceSession(
            folder / f"{name}.onnx", options, [*providers, "CPUExecutionProvider"]
        )


@contextmanager
def _lock(folder: Path, model: str) -> Iterator[None]:
    from filelock import FileLock, Timeout

    folder.parent.mkdir(parents=True, exist_ok=True)
    lock = FileLock(folder.with_name(f"{folder.name}.lock"))
    try:
        held = lock.acquire(timeout=0)
    except Timeout:
        log.info("Waiting for another run that is preparing %s.", model)
        held = lock.acquire()
    with held:
        yield


def _fill(folder: Path, convert: Callable[[Path], None]) -> None:
    partial = folder.with_name(f"{folder.name}.partial")
    shutil.rmtree(partial, ignore_errors=True)  # What a killed run left.
    try:
        partial.mkdir()
        with quiet():
            convert(partial)
        for path in filter(Path.is_file, partial.rglob("*")):
            with path.open("rb+") as file:
                os.fsync(file.fileno())  # Or a power cut could leave the name without the data.
        partial.rename(folder)
    finally:
        shutil.rmtree(partial, ignore_errors=True)


def _cache_name(model: str) -> str:
    """A hub model goes by its name; a folder by its place and state, so that a change shows."""
    if not (folder := own_folder(model)):
        return re.sub(r"[^\w.-]", "--", model)
    files = sorted(path for path in folder.resolve().iterdir() if path.is_file())
    state = [(str(path), path.stat().st_size, path.stat().st_mtime_ns) for path in files]
    return f"{folder.resolve().name}-{hashlib.sha256(repr(state).encode()).hexdigest()[:16]}"


def _passing_bar() -> type[Any]:
    """The hub's progress bar, which shows only in a terminal and leaves no line behind."""
    from huggingface_hub.utils.tqdm import tqdm

    class Bar(tqdm):
        def __init__(self, *args: Any, **options: Any) -> None:
            options |= {"leave": False, "disable": options.get("disable") or None}
            super().__init__(*args, **options)  # type: ignore[no-untyped-call]

    return Bar


def own_folder(model: str) -> Path | None:
    path = os.path.expanduser(model)  # noqa: PTH111 - pathlib's raises for an unknown user.
    return Path(path) if os.path.isdir(path) else None  # noqa: PTH112 - and for too long a name.


def _cannot_fetch(model: str, error: Exception) -> ModelError:
    from huggingface_hub.errors import GatedRepoError

    status = getattr(getattr(error, "response", None), "status_code", None)
    if isinstance(error, GatedRepoError):
        cause = "it is gated. Accept its terms on the hub, and set HF_TOKEN"
    elif status in (401, 403, 404):
        cause = "the hub has no such public model. Check its name, or give another with --model"
    elif isinstance(error, OSError) and error.errno in _DISK_ERRORS:
        cause = f"{error.strerror}. Set HF_HOME to a writable folder with room"
    else:
        cause = f"the hub is out of reach ({_first_line(error)}). Run again when online"
    return ModelError(f"cannot fetch {model}: {cause}")


def _first_line(error: Exception) -> str:
    return str(error).strip().partition("\n")[0].rstrip(".") or type(error).__name__
