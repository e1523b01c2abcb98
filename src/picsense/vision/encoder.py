"""From pictures' files to one network's vectors, each computed once and then kept on disk."""

import hashlib
import sqlite3
import warnings
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from picsense.downloads import cache_folder
from picsense.errors import InputError, ModelError, PictureError
from picsense.machine import cores
from picsense.types import Picture
from picsense.vision import imagenet, siglip
from picsense.vision.pictures import is_blank, load_picture

if TYPE_CHECKING:
    from picsense.types import Vectors

NETWORKS = (*imagenet.MODELS, siglip.NAME)

_FORMAT = 1  # Of the kept vectors. It has to rise when a picture is prepared otherwise.
_READERS = 4  # For each thread, since a reader may wait for a server.


class Encoder:
    """A picture goes by its content, so a copy or a new name costs nothing, and a change shows."""

    def __init__(self, network: str, threads: int | None = None) -> None:
        if network not in NETWORKS:
            raise InputError(f"{network} is no network. Choose from {', '.join(NETWORKS)}")
        self.network = network
        self.computed = 0
        """How many pictures the network has had to look at."""
        self._threads = threads or cores()
        self._path = cache_folder() / f"{network}.vectors-{_FORMAT}.sqlite"

    def encode(
        self, names: Sequence[str], read: Callable[[str], bytes]
    ) -> list[Vectors | PictureError]:
        """A batch's vectors. `read` gives the content of a name, or raises `PictureError`.

        SigLIP's vector for a blank picture is all NaN, since that shows no sense.
        """
        keys: dict[str, bytes] = {}

        def find(name: str) -> Vectors | Picture | PictureError:
            try:
                content = read(name)
                keys[name] = key = hashlib.sha256(content).digest()
                with self._store() as store:
                    kept = store.execute("SELECT vector FROM kept WHERE key = ?", [key]).fetchone()
                if kept:
                    return np.frombuffer(kept[0], "<f4")
                return load_picture(content, self.network != siglip.NAME, name)
            except PictureError as error:
                return PictureError(str(error))  # Its traceback would hold on to the content.

        distinct = list(dict.fromkeys(names))
        with warnings.catch_warnings(), ThreadPoolExecutor(_READERS * self._threads) as pool:
            warnings.filterwarnings("ignore", module="PIL")
            found = dict(zip(distinct, pool.map(find, distinct), strict=True))
        new = self._compute({keys[n]: p for n, p in found.items() if isinstance(p, Picture)})
        return [new[keys[n]] if isinstance(x := found[n], Picture) else x for n in names]

    def _compute(self, pictures: dict[bytes, Picture]) -> dict[bytes, Vectors]:
        if not pictures:
            return {}
        batch = list(pictures.values())
        if self.network == siglip.NAME:
            matrix = siglip.embed_pictures(batch, self._threads)
            matrix[list(map(is_blank, batch))] = np.nan
        else:
            matrix = self._imagenet.embed(batch, self._threads)
        vectors = dict(zip(pictures, matrix, strict=True))
        with self._store() as store:
            rows = [(key, vector.astype("<f4").tobytes()) for key, vector in vectors.items()]
            store.executemany("INSERT OR REPLACE INTO kept VALUES (?, ?)", rows)
        self.computed += len(batch)
        return vectors

    @cached_property
    def _imagenet(self) -> imagenet.Network:
        return imagenet.Network(self.network)

    @contextmanager
    def _store(self) -> Iterator[sqlite3.Connection]:
        try:
            self._path.parent.mkdir(parents=True, exist_ok=True)
            with closing(sqlite3.connect(self._path, timeout=60)) as store, store:
                store.execute("CREATE TABLE IF NOT EXISTS kept (key BLOB PRIMARY KEY, vector BLOB)")
                yield store
        except (OSError, sqlite3.Error) as error:
            raise ModelError(
                f"cannot keep vectors in {self._path} ({error}). Delete it if it is damaged, or "
                "set PICSENSE_CACHE to a writable folder with room"
            ) from error
