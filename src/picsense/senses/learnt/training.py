"""From sense data to a sense model's folder."""

import logging
import os
import random
from pathlib import Path
from typing import TYPE_CHECKING, Any

from picsense.errors import InputError
from picsense.formats.sense_data import SenseData, weeded
from picsense.machine import spare_the_allocator
from picsense.senses.learnt.model import ARCHS, MANIFEST, WEIGHTS, SenseModel
from picsense.senses.learnt.pictures import Pictured, Pictures, with_pictures

if TYPE_CHECKING:
    from picsense.senses.learnt.tagged import SenseTagger

log = logging.getLogger(__name__)

_HELD_OUT, _MOST_HELD_OUT = 20, 1000  # One sentence in so many, and so many in all.


def train_senses(
    data: SenseData,
    arch: str,
    output: str | os.PathLike[str],
    *,
    valid: SenseData | None = None,
    pictures: Pictures | None = None,
    valid_pictures: Pictures | None = None,
    epochs: int | None = None,
    patience: int = 2,
    seed: int = 1,
    threads: int | None = None,
) -> SenseModel:
    """Train `mfs`, `lt` or `mlt` into `output`, in place of any sense model that is there.

    The pictures are for `mlt`, one for each line of the corpus. A tagger stops when its accuracy on
    `valid` has not risen for `patience` epochs. Without `valid`, part of `data` is held out.
    """
    if (arch := arch.lower()) not in ARCHS:
        raise InputError(f"'{arch}' is no sense model. Choose from {', '.join(ARCHS)}")
    if patience < 1 or (epochs is not None and epochs < 1):
        raise InputError("--epochs and --patience have to be 1 or more")
    if not data.sentences:
        raise InputError("the data has no ambiguous word. Give more text, or lower --min-count")
    folder = Path(output)
    if arch == "mfs":
        _prepare(folder)
        tagger, record = None, dict[str, Any]()
    else:
        if arch == "lt":
            pictures = valid_pictures = None
        parts = _parts(data, valid, pictures, valid_pictures, seed)
        if arch == "mlt":
            _check_pictures(parts[0], valid is not None and valid_pictures is None)
        _prepare(folder)
        tagger, record = _train_tagger(data, arch, *parts, epochs, patience, seed, threads)
    model = SenseModel(arch, data.inventory, tagger)
    model.save(folder, record)
    return model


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
    epochs: int | None,
    patience: int,
    seed: int,
    threads: int | None,
) -> tuple[SenseTagger, dict[str, Any]]:
    """The tagger, and a record of its training."""
    import torch

    from picsense.models.tagging import fit, usual_epochs
    from picsense.models.workers import workers
    from picsense.senses.learnt.tagged import SenseTagger, choose_vocabulary

    if not checks:
        log.warning("There is no ambiguous word to validate on, so the last epoch is kept.")
    vocabulary = choose_vocabulary([sentence for sentence, _ in lessons], data.inventory)
    epochs = epochs or usual_epochs(len(lessons))
    spare_the_allocator()
    with workers(torch.device("cpu"), 1, threads), torch.random.fork_rng(devices=[]):
        torch.manual_seed(seed)
        tagger = SenseTagger(data.inventory, vocabulary, arch == "mlt")
        examples, valid = ([tagger.lesson(*pair) for pair in part] for part in (lessons, checks))
        history = fit(tagger.network, examples, valid, epochs, patience, random.Random(seed))
    settings = {"epochs": epochs, "patience": patience, "seed": seed}
    return tagger, settings | {"history": [epoch._asdict() for epoch in history]}
