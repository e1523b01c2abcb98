"""The training loop. Every random choice follows from the seed and the update's number, so a run
that is resumed takes the same steps."""

import logging
import math
import random
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass

import torch
from sacrebleu import BLEU
from torch import Tensor

from picsense.errors import InputError
from picsense.models.batches import Pair, training_batches
from picsense.models.checkpoints import Checkpoints, Epoch, Progress
from picsense.models.corpus import Corpus
from picsense.models.learners import Learner
from picsense.models.loss import Loss
from picsense.models.network import NO_DROPOUT, Dropout
from picsense.models.settings import Settings
from picsense.models.updates import Updater

log = logging.getLogger(__name__)

CPU_BATCH = 1024
"""Pieces. An update is several batches of different lengths, which threads take side by side."""

_FEWEST_UPDATES = 30  # In an epoch, down to updates of 128 pieces.
_CHECKPOINT_SECONDS = 60


@dataclass(frozen=True)
class Result:
    epochs: list[Epoch]
    averaged: list[int]
    """The epochs whose weights the model averages."""
    valid_bleu: float
    """The model's, by greedy search."""
    bleu_before: float | None
    """The same for a pretrained model as it came."""


class Loop:
    def __init__(
        self,
        learner: Learner,
        settings: Settings,
        corpora: tuple[Corpus, Corpus],
        tokenised: bool,
        checkpoints: Checkpoints,
        device: torch.device,
        pool: Executor,
    ) -> None:
        self._learner, self._settings, self._checkpoints = learner, settings, checkpoints
        self._pool = pool
        self._train, self._valid = map(learner.encode, corpora)
        tokenize = "none" if tokenised else "13a"
        self._bleu = BLEU(
            force=True, effective_order=True, tokenize=tokenize, references=[corpora[1].targets]
        )
        size = min(settings.batch, max(_pieces(self._train) // _FEWEST_UPDATES, 128))
        self._parts = math.ceil(size / CPU_BATCH) if device.type == "cpu" else 1
        self._batch = size // self._parts
        self._updater = Updater(learner, settings, device)
        self._pretrained = self._updater.weights.clone() if settings.arch == "adapters" else None
        self.progress = Progress()
        if saved := checkpoints.load():
            self.progress = saved[0]
            self._updater.restore(saved[1])
            log.info("Going on from epoch %d.", len(self.progress.epochs) + 1)
        self._saved_at = time.monotonic()
        self._began = self._saved_at - self.progress.seconds

    def run(
        self, on_update: Callable[[int, int], None], on_epoch: Callable[[list[Epoch]], None]
    ) -> tuple[Tensor, Result]:
        """Train to the end. Gives the best epochs' average, unless one alone is better."""
        while (
            len(self.progress.epochs) < self._settings.epochs
            and self.progress.epochs_without_gain() < self._settings.patience
        ):
            self._run_epoch(on_update)
            on_epoch(self.progress.epochs)
        chosen = self.progress.best(self._settings.average)
        bleu = best = chosen[0].valid_bleu
        if len(chosen) > 1:
            self._updater.use(self._checkpoints.average(chosen))
            if (bleu := self._valid_bleu()) < best:
                chosen, bleu = chosen[:1], best
        numbers = sorted(epoch.number for epoch in chosen)
        before = None
        if self._pretrained is not None:
            self._updater.use(self._pretrained)
            before = self._valid_bleu()
        result = Result(self.progress.epochs, numbers, bleu, before)
        return self._checkpoints.average(chosen), result

    def _run_epoch(self, on_update: Callable[[int, int], None]) -> None:
        progress, settings = self.progress, self._settings
        done = len(progress.epochs)
        batches = training_batches(self._train * settings.passes, self._batch, self._random(done))
        count = math.ceil(len(batches) / self._parts)
        for update in range(progress.updates, count):
            places = range(update, len(batches), count)
            parts = [
                (*self._learner.pad(batches[i]), Dropout(settings.dropout, self._random(done, i)))
                for i in places
            ]
            pieces = sum(_pieces(batches[i]) for i in places)
            rate = settings.rate_at((done + (update + 0.5) / count) / settings.epochs)
            progress.loss += self._updater.update(parts, pieces, rate, self._pool)
            if not math.isfinite(progress.loss):
                raise InputError("the loss has run away. Train again with a lower --learning-rate")
            progress.updates += 1
            progress.pieces += pieces
            if time.monotonic() - self._saved_at > _CHECKPOINT_SECONDS:
                self._save()
            on_update(done * count + progress.updates, settings.epochs * count)
        self._end_epoch()

    def _end_epoch(self) -> None:
        progress = self.progress
        before = progress.epochs[-1].seconds if progress.epochs else 0
        speed = progress.pieces / (time.monotonic() - self._began - before)
        measures = progress.loss / progress.pieces, self._valid_loss(), self._valid_bleu()
        epoch = Epoch(len(progress.epochs) + 1, time.monotonic() - self._began, speed, *measures)
        self.progress = Progress([*progress.epochs, epoch])
        self._checkpoints.save_epoch(epoch, self._updater.weights)
        self._save()

    def _valid_loss(self) -> float:
        @torch.no_grad()
        def loss(batch: list[Pair]) -> float:
            return self._learner.loss(*self._learner.pad(batch), NO_DROPOUT, Loss()).item()

        batches = training_batches(self._valid, max(self._batch, CPU_BATCH), self._random())
        return sum(self._pool.map(loss, batches)) / _pieces(self._valid)

    def _valid_bleu(self) -> float:
        texts = self._learner.translate([source for source, _ in self._valid], self._pool)
        return float(self._bleu.corpus_score(texts, None).score)

    def _save(self) -> None:
        self._saved_at = time.monotonic()
        self.progress.seconds = self._saved_at - self._began
        keep = self.progress.best(self._settings.average)
        self._checkpoints.save(self.progress, self._updater.state(), keep)

    def _random(self, *place: int) -> random.Random:
        return random.Random(repr((self._settings.seed, *place)))


def _pieces(pairs: Sequence[Pair]) -> int:
    return sum(len(target) for _, target in pairs)
