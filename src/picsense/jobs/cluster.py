"""Running a job's batches on Ray Data.

Workers only translate. The process that started the job reads the input, keeps the store and
writes the output, so a cluster's run is resumed, repeated and reviewed like any other.
"""

import logging
import os
import pickle
import socket
import sys
import tempfile
from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import contextmanager, redirect_stdout
from dataclasses import replace
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import ray
import ray.data
from ray.exceptions import RayError, RayTaskError

from picsense.errors import InputError, PicsenseError
from picsense.formats.files import read_text
from picsense.jobs.fetching import is_url
from picsense.jobs.settings import Settings
from picsense.jobs.worker import Done, Task, Worker

_WINDOW = 1000  # Batches in one data set, and so in memory.


@contextmanager
def connected(address: str, settings: Settings) -> Iterator[Cluster]:
    """Join a running cluster, unless the caller has done so. This never starts one."""
    if ray.is_initialized():
        yield Cluster(settings)
        return
    if address != "auto":
        _check_reachable(address)
    os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
    try:
        ray.init(address, log_to_driver=False, logging_level=logging.ERROR)
    except (ConnectionError, RuntimeError, RayError) as error:
        raise InputError(f"cannot join a Ray cluster at {address}: {_line(error)}") from error
    try:
        with redirect_stdout(sys.stderr):  # Ray reports lost workers where our results go.
            yield Cluster(settings)
    finally:
        ray.shutdown()


class Cluster:
    """A batch takes a whole node, as a translator uses every core, and a GPU if all have one.

    Batches are tasks and not calls to actors. Ray runs a lost task again on any node, whereas it
    waits for ever to restart an actor for which no node is free.
    """

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._glossary = settings.glossary and read_text(Path(settings.glossary))[0]
        nodes = [n["Resources"] for n in ray.nodes() if n["Alive"] and n["Resources"].get("CPU")]
        if not nodes:
            raise InputError("the Ray cluster has no node with a CPU. Start a worker first")
        self._cpus = min(node["CPU"] for node in nodes)
        self._gpus = int(settings.device != "cpu" and all(node.get("GPU") for node in nodes))

    def run(self, batches: Iterable[Sequence[Task]]) -> Generator[list[Done]]:
        """Batches come back in any order, each once."""
        items = ({"data": pickle.dumps((batch, _probe(batch)))} for batch in batches)
        try:
            with _quiet():
                while window := list(islice(items, _WINDOW)):
                    yield from self._map(window)
        except (RayError, ConnectionError) as error:
            if isinstance(error, RayTaskError) and not isinstance(error.cause, RayError):
                raise  # A bug, with the worker's traceback.
            raise PicsenseError(
                f"the cluster failed ({_line(error)}). The same command goes on from here"
            ) from error

    def _map(self, items: list[dict[str, bytes]]) -> Iterator[list[Done]]:
        results = ray.data.from_items(items, override_num_blocks=len(items)).map_batches(
            _translate,
            fn_args=(self._settings, self._glossary),
            num_cpus=self._cpus,
            num_gpus=self._gpus,
            max_calls=0,  # Keep the process, and the models in it, also on a GPU.
        )
        for block in results.iter_batches(batch_size=None, prefetch_batches=0):
            for outcome in map(pickle.loads, block["data"]):
                if isinstance(outcome, PicsenseError):
                    raise outcome
                yield outcome


def _translate(block: dict[str, Any], settings: Settings, glossary: str | None) -> dict[str, Any]:
    items = map(pickle.loads, block["data"])
    outcomes = (_outcome(batch, probe, settings, glossary) for batch, probe in items)
    return {"data": [pickle.dumps(outcome) for outcome in outcomes]}


def _outcome(
    batch: Sequence[Task], probe: str | None, settings: Settings, glossary: str | None
) -> list[Done] | PicsenseError:
    """What the user can mend goes back as a value, since Ray would wrap it in tracebacks."""
    try:
        if probe and not Path(probe).exists():
            raise InputError(
                f"{probe} is not here. Mount the pictures at the same path on every node, "
                "or give them as URLs"
            )
        (done,) = _worker(settings, glossary).run([batch])
    except PicsenseError as error:
        return type(error)(f"on {socket.gethostname()}: {error}")
    return done


@lru_cache(1)
def _worker(settings: Settings, glossary: str | None) -> Worker:
    if glossary is None:
        return Worker(settings)
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "glossary.txt")).write_text(glossary, "utf-8", newline="")
        return Worker(replace(settings, glossary=str(path)))


def _probe(batch: Sequence[Task]) -> str | None:
    """A picture that exists here. If a worker lacks it, that is not the row's fault."""
    paths = (task.location for task in batch if not is_url(task.location))
    return next(filter(os.path.exists, paths), None)


def _check_reachable(address: str) -> None:
    """Ray itself would try for many minutes."""
    try:
        parts = urlsplit(f"//{address}")
        if "/" in address or not (parts.hostname and parts.port):
            raise ValueError(address)
        socket.create_connection((parts.hostname, parts.port), timeout=10).close()
    except ValueError:
        raise InputError(f"--ray takes auto, or the head node's HOST:PORT; not {address}") from None
    except OSError as error:
        raise InputError(f"no Ray cluster answers at {address} ({error})") from error


@contextmanager
def _quiet() -> Iterator[None]:
    """The job shows its own progress and its own errors."""
    context = ray.data.DataContext.get_current()
    logger = logging.getLogger("ray.data")
    before = context.enable_progress_bars, logger.level
    context.enable_progress_bars = False
    logger.setLevel(logging.CRITICAL)
    try:
        yield
    finally:
        context.enable_progress_bars = before[0]
        logger.setLevel(before[1])


def _line(error: Exception) -> str:
    return str(error).strip().partition("\n")[0]
