"""Running a job's batches on Ray Data.

Workers only translate. The process that started the job reads the input, keeps the store and
writes the output, so a cluster's run is resumed, repeated and reviewed like any other.
"""

from __future__ import annotations

import logging
import os
import pickle
import socket
import tempfile
from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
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

log = logging.getLogger(__name__)

_WINDOW = 1000  # Batches in one data set, and so in memory.
_ATTEMPTS = 4  # In a row, with no batch finished.


@contextmanager
def connected(address: str, settings: Settings) -> Iterator[Cluster]:
    """Join a running cluster, unless the caller has done so. This never starts one."""
    if ray.is_initialized():
        yield Cluster(settings)
        return
    if address != "auto":
        _check_reachable(address)
    try:
        ray.init(address, log_to_driver=False, logging_level=logging.ERROR)
    except (ConnectionError, RuntimeError, RayError) as error:
        raise InputError(f"cannot join a Ray cluster at {address}: {_line(error)}") from error
    try:
        yield Cluster(settings)
    finally:
        ray.shutdown()


class Cluster:
    """One worker on each node, with all of its cores, and a GPU where every node has one."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._glossary = settings.glossary and read_text(Path(settings.glossary))[0]

    def run(self, batches: Iterable[Sequence[Task]]) -> Generator[list[Done]]:
        """Batches come back in any order, each once.

        Ray would wait for ever to restart a worker whose node is gone. So a loss ends the data set,
        and what is left goes into a new one, on the nodes that are left.
        """
        numbered = enumerate(batches)
        while left := dict(islice(numbered, _WINDOW)):
            failures = 0
            while left:
                try:
                    for number, done in self._map(left):
                        if left.pop(number, None) is not None:
                            failures = 0
                            yield done
                except RayError as error:
                    is_bug = isinstance(error, RayTaskError) and not isinstance(
                        error.cause, RayError
                    )
                    if is_bug:
                        raise
                    if (failures := failures + 1) == _ATTEMPTS:
                        raise PicsenseError(
                            f"the cluster's workers keep failing ({_line(error)}). See Ray's logs; "
                            "the same command goes on from here"
                        ) from error
                    log.warning("A worker was lost. Its captions go to another.")

    def _map(self, batches: dict[int, Sequence[Task]]) -> Iterator[tuple[int, list[Done]]]:
        nodes = [n["Resources"] for n in ray.nodes() if n["Alive"] and n["Resources"].get("CPU")]
        if not nodes:
            raise InputError("the Ray cluster has no node with a CPU. Start a worker first")
        gpus = self._settings.device != "cpu" and all(node.get("GPU") for node in nodes)
        size = min(len(nodes), len(batches))
        items = [{"number": n, "data": pickle.dumps((b, _probe(b)))} for n, b in batches.items()]
        with _quiet():
            results = ray.data.from_items(items, override_num_blocks=len(items)).map_batches(
                _Actor,
                batch_size=None,
                fn_constructor_args=(self._settings, self._glossary),
                compute=ray.data.ActorPoolStrategy(min_size=1, initial_size=size, max_size=size),
                num_cpus=min(node["CPU"] for node in nodes),
                num_gpus=int(gpus),
                max_restarts=0,
                max_task_retries=0,
            )
            for block in results.iter_batches(batch_size=None, prefetch_batches=0):
                for number, data in zip(block["number"], block["data"], strict=True):
                    if isinstance(outcome := pickle.loads(data), PicsenseError):
                        raise outcome
                    yield int(number), outcome


class _Actor:
    def __init__(self, settings: Settings, glossary: str | None) -> None:
        self._settings, self._glossary = settings, glossary
        self._worker: Worker | None = None

    def __call__(self, block: dict[str, Any]) -> dict[str, Any]:
        outcomes = [pickle.dumps(self._outcome(*pickle.loads(data))) for data in block["data"]]
        return {"number": block["number"], "data": outcomes}

    def _outcome(self, batch: Sequence[Task], probe: str | None) -> list[Done] | PicsenseError:
        """What the user can mend goes back as a value, since Ray would wrap it in tracebacks."""
        try:
            if probe and not Path(probe).exists():
                raise InputError(
                    f"{probe} is not here. Mount the pictures at the same path on every node, "
                    "or give them as URLs"
                )
            self._worker = self._worker or self._load()
            (done,) = self._worker.run([batch])
        except PicsenseError as error:
            return type(error)(f"on {socket.gethostname()}: {error}")
        return done

    def _load(self) -> Worker:
        if self._glossary is None:
            return Worker(self._settings)
        with tempfile.TemporaryDirectory() as folder:
            (path := Path(folder, "glossary.txt")).write_text(self._glossary, "utf-8", newline="")
            return Worker(replace(self._settings, glossary=str(path)))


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
    """The job shows its own progress, and its own line for a lost worker."""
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
