"""From four files of parallel text to a model's folder."""

import hashlib
import json
import logging
import math
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Any

import torch
from filelock import FileLock, Timeout

from picsense.errors import InputError
from picsense.formats.files import reading, replacing
from picsense.models import RECORD
from picsense.models.checkpoints import Checkpoints, Epoch
from picsense.models.corpus import read_corpus
from picsense.models.curve import plot_curve
from picsense.models.learners import Learner, NewModel
from picsense.models.loop import CPU_BATCH, Loop, Result
from picsense.models.settings import Settings
from picsense.models.workers import choose_device, spare_the_allocator, workers
from picsense.text.form import Form, language_of
from picsense.text.languages import language_code

log = logging.getLogger(__name__)

FORMAT = 1
CURVE, _LOCK = "curve.png", ".lock"

File = str | os.PathLike[str]


def train(
    settings: Settings,
    source: File,
    target: File,
    valid_source: File,
    valid_target: File,
    output: File,
    *,
    from_model: File | None = None,
    source_language: str | None = None,
    target_language: str | None = None,
    device: str = "auto",
    threads: int | None = None,
    on_update: Callable[[int, int], None] = lambda done, total: None,
) -> Result:
    """Train a model into `output`, going on from its last checkpoint if it has one.

    A language that is not given is read from the file's name, as in `train.de`.
    """
    if (settings.arch == "adapters") != bool(from_model):
        raise InputError("give either an architecture or a pretrained model to fine-tune")
    output, where = Path(output), choose_device(device)
    corpus = read_corpus(Path(source), Path(target))
    valid = read_corpus(Path(valid_source), Path(valid_target))
    forms = [
        Form.of(lines, language_code(language) if language else language_of(Path(path)))
        for lines, language, path in (
            (corpus.sources, source_language, source),
            (corpus.targets, target_language, target),
        )
    ]
    recipe = {
        **asdict(settings),
        "from_model": from_model and os.fspath(from_model),
        "languages": [form.language for form in forms],
        "text": hashlib.sha256(json.dumps([vars(corpus), vars(valid)]).encode()).hexdigest(),
    }
    checkpoints = Checkpoints(output)
    spare_the_allocator()
    with (
        _claimed(output),
        workers(where, math.ceil(settings.batch / CPU_BATCH), threads) as pool,
    ):
        if result := _earlier_result(output, recipe):
            log.info("%s is trained already.", output)
        else:
            with torch.random.fork_rng(devices=[]):
                torch.manual_seed(settings.seed)
                learner: Learner
                if from_model:
                    from picsense.models.adapters import Adapted

                    learner = Adapted(settings, os.fspath(from_model), *forms)
                else:
                    learner = NewModel(settings, corpus, *forms)
            _write_record(output, recipe, None)
            loop = Loop(
                learner, settings, (corpus, valid), forms[1].tokenised, checkpoints, where, pool
            )
            weights, result = loop.run(on_update, lambda epochs: _report(epochs, settings, output))
            learner.save(weights, output)
            _write_record(output, recipe, result)
        checkpoints.remove()
    return result


def _report(epochs: list[Epoch], settings: Settings, output: Path) -> None:
    last = epochs[-1]
    log.info(
        f"Epoch {last.number}/{settings.epochs}: loss {last.train_loss:.2f}, validation loss "
        f"{last.valid_loss:.2f}, BLEU {last.valid_bleu:.1f}, {last.pieces_per_second:,.0f} pieces/s"
    )
    plot_curve(epochs, output / CURVE)


@contextmanager
def _claimed(output: Path) -> Iterator[None]:
    """The folder, made if need be, for this run alone. Nothing of the user's is overwritten."""
    lock = FileLock(output / _LOCK, timeout=0)
    try:
        output.mkdir(parents=True, exist_ok=True)
        if not (output / RECORD).exists() and any(output.glob("[!.]*")):
            raise InputError(f"{output} holds other files. Name a new folder with --output")
        lock.acquire()
    except Timeout:
        raise InputError(f"another run is training into {output}") from None
    except OSError as error:
        raise InputError(f"cannot write to {output}: {error.strerror}") from error
    try:
        yield
    finally:
        lock.release()


def _earlier_result(output: Path, recipe: dict[str, Any]) -> Result | None:
    """What the same command gave before, if it finished. Another command's folder is refused."""
    path = output / RECORD
    if not path.exists():
        return None
    try:
        with reading(path):
            record = json.loads(path.read_bytes())
        if record["format"] > FORMAT:
            raise InputError(
                f"{output} has format {record['format']}, which needs a newer picsense"
            )
        earlier, result = record["recipe"], record["result"]
    except (ValueError, KeyError, TypeError) as error:
        raise InputError(f"{path} is not picsense's. Name a new folder with --output") from error
    changed = [name.replace("_", " ") for name in recipe if earlier.get(name) != recipe[name]]
    if changed and (result or Checkpoints(output).load()):
        raise InputError(
            f"{output} holds a run that differs in its {', '.join(changed)}. "
            "Repeat that run's command, or name a new folder with --output"
        )
    return result and Result(**result | {"epochs": [Epoch(**e) for e in result["epochs"]]})


def _write_record(output: Path, recipe: dict[str, Any], result: Result | None) -> None:
    record = {"format": FORMAT, "recipe": recipe, "result": result and asdict(result)}
    with replacing(output / RECORD) as partial:
        partial.write_text(json.dumps(record, indent=1), "utf-8")
