"""From four files of parallel text to a network's folder."""

import logging
import math
import os
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path

import torch

from picsense.machine import spare_the_allocator
from picsense.models.checkpoints import Checkpoints, Epoch
from picsense.models.curve import plot_curve
from picsense.models.learners import Learner, NewModel
from picsense.models.loop import CPU_BATCH, Loop, Result
from picsense.models.runs import File, Texts, as_begun, claimed, earlier_result, write_record
from picsense.models.settings import Settings
from picsense.models.workers import choose_device, workers

log = logging.getLogger(__name__)

CURVE = "curve.png"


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
    output, where = Path(output), choose_device(device)
    settings = as_begun(settings, output)
    files = source, target, valid_source, valid_target
    texts = Texts.read(files, (source_language, target_language))
    corpus, valid, forms = texts.corpus, texts.valid, (texts.source, texts.target)
    recipe = {
        **asdict(settings),
        "from_model": from_model and os.fspath(from_model),
        **texts.recipe(),
    }
    checkpoints = Checkpoints(output)
    spare_the_allocator()
    with (
        claimed(output),
        workers(where, math.ceil(settings.batch / CPU_BATCH), threads) as pool,
    ):
        if earlier := earlier_result(output, recipe):
            result = Result([Epoch(**epoch) for epoch in earlier.pop("epochs")], **earlier)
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
            write_record(output, recipe, None)
            loop = Loop(
                learner, settings, (corpus, valid), forms[1].tokenised, checkpoints, where, pool
            )
            weights, result = loop.run(on_update, lambda epochs: _report(epochs, settings, output))
            learner.save(weights, output)
            write_record(output, recipe, asdict(result))
        checkpoints.remove()
    return result


def _report(epochs: list[Epoch], settings: Settings, output: Path) -> None:
    last = epochs[-1]
    log.info(
        f"Epoch {last.number}/{settings.epochs}: loss {last.train_loss:.2f}, validation loss "
        f"{last.valid_loss:.2f}, BLEU {last.valid_bleu:.1f}, {last.pieces_per_second:,.0f} pieces/s"
    )
    plot_curve(epochs, output / CURVE)
