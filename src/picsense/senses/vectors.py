"""Two vectors for each sense: what it looks like (SigLIP 2) and what it means (MiniLM).

The lexicon's vectors ship with the package, since embedding its descriptions takes many minutes.
A glossary's are made on first use and cached. Both are filed under a hash of the text that they
were made from, so an edited entry can never be paired with a stale vector.
"""

import hashlib
import logging
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from picsense.downloads import cache_folder
from picsense.formats.files import replacing
from picsense.lexicon.entry import Entry
from picsense.lexicon.lexicon import FOLDER
from picsense.text import minilm
from picsense.vision import siglip

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from picsense.types import Vectors

log = logging.getLogger(__name__)

SHIPPED = FOLDER / "vectors"
RECORD = np.dtype([("key", "S16"), ("look", "i1", siglip.WIDTH), ("meaning", "i1", minilm.WIDTH)])

_NOUN_WEIGHT = 0.3  # Of each noun, where the descriptions together have 1.


class SenseVectors:
    def __init__(self, own: Iterable[Entry] = ()) -> None:
        """The shipped vectors, and those of the entries in `own`."""
        self._records = shipped()
        if missing := {key(e): e for e in own if key(e) not in self._records}:
            self._records = {**self._records, **_cached(missing)}

    def looks(self, entries: Sequence[Entry]) -> Vectors:
        return _unit(np.array([self._records[key(entry)]["look"] for entry in entries]))

    def meanings(self, entries: Sequence[Entry]) -> Vectors:
        return _unit(np.array([self._records[key(entry)]["meaning"] for entry in entries]))


@cache
def shipped() -> dict[bytes, np.void]:
    return read_records(sorted(SHIPPED.glob("*.npy")))


@cache
def all_looks() -> Vectors:
    """The look of every shipped sense: the field against which one sense has to stand out."""
    return _unit(np.array([record["look"] for record in shipped().values()]))


def key(entry: Entry) -> bytes:
    text = "\n".join([_meaning(entry), *entry.looks, *_nouns(entry)])
    return hashlib.sha256(text.encode()).hexdigest()[:16].encode()


def embed(entries: Sequence[Entry]) -> NDArray[np.void]:
    """The records of `entries`. One with no descriptions looks like nothing."""
    records = np.zeros(len(entries), RECORD)
    records["key"] = [key(entry) for entry in entries]
    records["meaning"] = _int8(minilm.embed_sentences([_meaning(entry) for entry in entries]))
    if texts := sorted({text for entry in entries for text in (*entry.looks, *_nouns(entry))}):
        seen = dict(zip(texts, siglip.embed_descriptions(texts), strict=True))
        looks = np.zeros((len(entries), siglip.WIDTH), np.float32)
        for look, entry in zip(looks, entries, strict=True):
            if entry.looks:
                look += sum(seen[text] for text in entry.looks)
                look /= np.linalg.norm(look)
                look += _NOUN_WEIGHT * sum(seen[noun] for noun in _nouns(entry))
        records["look"] = _int8(looks)
    return records


def read_records(paths: Iterable[Path]) -> dict[bytes, np.void]:
    return {bytes(record["key"]): record for path in paths for record in np.load(path)}


def _cached(entries: Mapping[bytes, Entry]) -> dict[bytes, np.void]:
    folder = cache_folder() / "glossary-vectors"
    records = read_records(folder.glob("*.npy"))
    if new := [entry for name, entry in entries.items() if name not in records]:
        log.info("Reading the glossary's %d new senses. This happens once.", len(new))
        made = embed(new)
        path = folder / f"{hashlib.sha256(made['key'].tobytes()).hexdigest()[:16]}.npy"
        folder.mkdir(parents=True, exist_ok=True)
        with replacing(path) as partial, partial.open("wb") as file:
            np.save(file, made)
        records |= read_records([path])
    return records


def _meaning(entry: Entry) -> str:
    return f"{entry.word} ({entry.name}): {', '.join(entry.cues)}. {'. '.join(entry.looks)}"


def _nouns(entry: Entry) -> list[str]:
    """SigLIP 2 reads German and French, whose nouns name the sense without the word's ambiguity.

    They bring in the ways in which the thing may look that the descriptions leave out.
    """
    wordings = (entry.wordings.get(language) for language in ("de", "fr") if entry.looks)
    return [wording.noun.lemma for wording in wordings if wording]


def _int8(vectors: Vectors) -> NDArray[np.int8]:
    peaks = np.abs(vectors).max(axis=1, keepdims=True).clip(1e-9)
    return np.asarray((vectors * (127 / peaks)).round(), np.int8)


def _unit(rows: NDArray[np.int8]) -> Vectors:
    vectors = rows.astype(np.float32)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True).clip(1)
    return vectors
