"""Multi30K (Elliott et al. 2016) in the layout of its repository: fetching, checking, reading."""

import gzip
import hashlib
import os
import zlib
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache
from importlib.resources import files
from pathlib import Path

from picsense.downloads import cache_folder
from picsense.errors import InputError, PicsenseError
from picsense.formats.files import reading, replacing
from picsense.formats.lines import read_lines
from picsense.formats.parallel import picture_name

HOME = "https://raw.githubusercontent.com/multi30k/dataset/a3d2e0d26b56f3846f66a952536ffed4e401d05a"
SPLITS = {
    "train": "train",
    "val": "val",
    "test2016": "test_2016_flickr",
    "test2017": "test_2017_flickr",
    "mscoco2017": "test_2017_mscoco",
    "test2018": "test_2018_flickr",
}
"""The papers' names, and the files'. Either will do."""


def default_folder() -> Path:
    """`multi30k` within the folder that `PICSENSE_DATA` names, or else within the cache."""
    root = os.environ.get("PICSENSE_DATA")
    return (Path(root).expanduser() if root else cache_folder()) / "multi30k"


@dataclass(frozen=True)
class Multi30k:
    folder: Path = field(default_factory=default_folder)

    def path(self, split: str, language: str, tokenized: bool = True) -> Path:
        split = SPLITS.get(split, split)
        name = f"tok/{split}.lc.norm.tok.{language}" if tokenized else f"raw/{split}.{language}.gz"
        return self._existing(f"data/task1/{name}")

    def lines(self, split: str, language: str, tokenized: bool = True) -> list[str]:
        """The captions. Tokenised ones are lower-cased and XML-escaped, as in `l&apos;`."""
        return read_lines(self.path(split, language, tokenized))

    def pictures(self, split: str) -> list[str]:
        """The file name of each caption's picture."""
        path = self._existing(f"data/task1/image_splits/{SPLITS.get(split, split)}.txt")
        return list(map(picture_name, read_lines(path)))

    def descriptions(self, language: str) -> list[list[str]]:
        """Task 2: five raw descriptions of each training picture, which are no translations."""
        paths = self.description_paths(language)
        return [list(five) for five in zip(*map(read_lines, paths), strict=True)]

    def description_paths(self, language: str) -> list[Path]:
        return [self._existing(f"data/task2/raw/train.{i}.{language}.gz") for i in range(1, 6)]

    def missing(self) -> list[str]:
        return [name for name in checksums() if not (self.folder / name).exists()]

    def check(self) -> None:
        """Raise `InputError` unless every file is here, with the text that was published."""
        if missing := self.missing():
            raise InputError(
                f"{self.folder} lacks {len(missing)} of Multi30K's {len(checksums())} files, such "
                f"as {missing[0]}. Run: picsense data"
            )
        changed = []
        for name in checksums():
            with reading(self.folder / name):
                if not _is_published(name, (self.folder / name).read_bytes()):
                    changed.append(name)
        if changed:
            raise InputError(
                f"in {self.folder}, these differ from the published Multi30K: "
                f"{', '.join(changed)}. Move them away, and run: picsense data"
            )

    def fetch(self, url: str = HOME, on_file: Callable[[int, int], None] | None = None) -> int:
        """Download the files that are missing, check them all, and return how many were new.

        `url` is the root of the repository or of a mirror. No file is ever overwritten.
        """
        missing = self.missing()
        for done, name in enumerate(missing, 1):
            data = _download(f"{url.rstrip('/')}/{name}")
            if not _is_published(name, data):
                raise PicsenseError(f"{url} sent another {name} than Multi30K's. Check --url")
            with replacing(self.folder / name) as partial:
                partial.parent.mkdir(parents=True, exist_ok=True)
                partial.write_bytes(data)
            if on_file:
                on_file(done, len(missing))
        self.check()
        return len(missing)

    def _existing(self, name: str) -> Path:
        if name not in checksums():
            raise InputError(f"Multi30K has no {name}. Its splits are {', '.join(SPLITS)}")
        if not (self.folder / name).exists():
            raise InputError(f"{self.folder / name} does not exist. Run: picsense data")
        return self.folder / name


@cache
def checksums() -> dict[str, str]:
    """The SHA-256 of each file's text, after unpacking, by its path within the repository."""
    lines = (files(__package__) / "multi30k.sha256").read_text().splitlines()
    return {name: digest for digest, name in map(str.split, lines)}


def _is_published(name: str, data: bytes) -> bool:
    try:
        text = gzip.decompress(data) if name.endswith(".gz") else data
    except OSError, EOFError, zlib.error:
        return False
    return hashlib.sha256(text).hexdigest() == checksums()[name]


def _download(url: str) -> bytes:
    from http.client import HTTPException
    from urllib.request import urlopen

    try:
        with urlopen(url, timeout=60) as response:
            return bytes(response.read())
    except (OSError, ValueError, HTTPException) as error:
        raise PicsenseError(
            f"cannot fetch {url} ({error}). Check the connection, or set PICSENSE_DATA to a "
            "folder that holds a clone named multi30k"
        ) from error
