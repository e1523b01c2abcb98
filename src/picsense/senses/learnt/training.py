"""From sense data to a sense model's folder."""

from __future__ import annotations

import logging
import os
import random
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from picsense.errors import InputError, require
from picsense.formats.lines import check_counts
from picsense.formats.sense_data import LabelledSentence, SenseData, weeded
from picsense.senses.learnt.model import ARCHS, MANIFEST, WEIGHTS, SenseModel
from picsense.types import Picture

if TYPE_CHECKING:
    from picsense.senses.learnt.tagged import SenseTagger

log = logging.getLogger(__name__)

EPOCHS, PATIENCE = 12, 2

_HELD_OUT, _MOST_HELD_OUT = 20, 1000  # One sentence in so many, and so many in all.

Pictures = Sequence[Picture | None]
Pictured = list[tuple[LabelledSentence, Picture | None]]


def train_senses(
    data: SenseData,
    arch: str,
    output: str | os.PathLike[str],
    *,
    valid: SenseData | None = None,
    pictures: Pictures | None = None,
    valid_pictures: Pictures | None = None,
    epochs: int | None = None,
    patience: int | None = None,
    seed: int = 1,
    threads: int | None = None,
) -> SenseModel:
    """Train `mfs`, `lt` or `mlt` into `output`, in place of any sense model that is there.

    The pictures are for `mlt`, one for each line of the corpus. A tagger stops when its accuracy on
    `valid` has not risen for `patience` epochs. Without `valid`, part of `data` is held out.
    """
    settings = {
        "epochs": EPOCHS if epochs is None else epochs,
        "patience": PATIENCE if patience is None else patience,
        "seed": seed,
    }
    if (arch := arch.lower()) not in ARCHS:
        raise InputError(f"'{arch}' is no sense model. Choose from {', '.join(ARCHS)}")
    if min(settings["epochs"], settings["patience"]) < 1:
        raise InputError("--epochs and --patience have to be 1 or more")
    if not data.sentences:
        raise InputError("the data has no ambiguous word. Give more text, or lower --min-count")
    folder = Path(output)
    if arch == "mfs":
        model, record = SenseModel(arch, data.inventory), {}
        _prepare(folder)
    else:
        if arch == "lt":
            pictures = valid_pictures = None
        parts = _parts(data, valid, pictures, valid_pictures, seed)
        if arch == "mlt":
            _check_pictures(parts[0], bool(parts[1]) and valid is not None and not valid_pictures)
        _prepare(folder)
        tagger, history = _train_tagger(data, arch, *parts, threads=threads, **settings)
        model, record = SenseModel(arch, data.inventory, tagger), settings | {"history": history}
    model.save(folder, record)
    return model


def with_pictures(data: SenseData, pictures: Pictures | None) -> Pictured:
    """Each sentence with the picture of its line in the corpus."""
    if pictures is not None:
        check_counts({"the sense data's corpus": data.lines, "the list of pictures": len(pictures)})
    return [(s, None if pictures is None else pictures[s.line - 1]) for s in data.sentences]


def _parts(
    data: SenseData,
    valid: SenseData | None,
    pictures: Pictures | None,
    valid_pictures: Pictures | None,
    seed: int,
) -> tuple[Pictured, Pictured]:
    """What to learn from, and what to stop by."""
    lessons = with_pictures(data, pictures)
    if valid is None:
        if valid_pictures is not None:
            raise InputError("--valid-features needs --valid, the sense data that they belong to")
        random.Random(seed).shuffle(lessons)
        count = min(len(lessons) // _HELD_OUT, _MOST_HELD_OUT)
        return lessons[count:], lessons[:count]
    return lessons, with_pictures(weeded(valid, data.inventory), valid_pictures)


def _check_pictures(lessons: Pictured, validates_without: bool) -> None:
    if all(picture is None for _, picture in lessons):
        raise InputError("mlt needs pictures, and no sentence has one. Give --features, or use lt")
    if validates_without:
        log.warning("Without --valid-features, the best epoch is chosen without pictures.")


def _prepare(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        names = {path.name for path in folder.glob("[!.]*")}
    except OSError as error:
        raise InputError(f"cannot write to {folder}: {error.strerror}") from error
    if MANIFEST not in names and names - {WEIGHTS}:
        raise InputError(f"{folder} holds other files. Name a new folder with --output")


def _train_tagger(
    data: SenseData,
    arch: str,
    lessons: Pictured,
    checks: Pictured,
    epochs: int,
    patience: int,
    seed: int,
    threads: int | None,
) -> tuple[SenseTagger, list[dict[str, Any]]]:
    require("train", "safetensors")
    import torch

    from picsense.models.tagging import fit
    from picsense.models.workers import spare_the_allocator, workers
    from picsense.senses.learnt.tagged import SenseTagger, choose_vocabulary

    if not checks:
        log.warning("There is no ambiguous word to validate on, so the last epoch is kept.")
    vocabulary = choose_vocabulary([sentence for sentence, _ in lessons], data.inventory)
    spare_the_allocator()
    with workers(torch.device("cpu"), 1, threads), torch.random.fork_rng(devices=[]):
        torch.manual_seed(seed)
        tagger = SenseTagger(data.inventory, vocabulary, arch == "mlt")
        examples, valid = ([tagger.lesson(*pair) for pair in part] for part in (lessons, checks))
        history = fit(tagger.network, examples, valid, epochs, patience, random.Random(seed))
    return tagger, [epoch._asdict() for epoch in history]
