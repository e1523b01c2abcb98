"""Training the tagger, and choosing among a word's senses with it."""

import copy
import logging
import math
import random
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn.functional import cross_entropy

from picsense.machine import has_fast_bfloat16
from picsense.models.batches import padded
from picsense.models.network import Dropout
from picsense.models.tagger import Tagger

log = logging.getLogger(__name__)

_BATCH, _LEARNING_RATE, _DROPOUT = 32, 0.001, 0.3
_PLAIN_WEIGHT = 0.2  # Of an unambiguous word in the loss.
_USUAL_SENTENCES = 100_000  # In a whole run.
_PREDICTED = 256  # Sentences at a time.


class Choice(NamedTuple):
    """An ambiguous word, and the tags of its senses."""

    place: int
    tags: Sequence[int]
    prior: Sequence[float]
    """The logarithm of each sense's share, which the network's scores correct."""
    right: int = -1
    """The index of the sense that a label gives."""


@dataclass(frozen=True)
class Example:
    words: Sequence[int]
    choices: Sequence[Choice]
    picture: NDArray[np.float32] | None = None
    plain: Sequence[int] = ()
    """The places of the unambiguous words, which are tagged with their own numbers."""


class TaggerEpoch(NamedTuple):
    seconds: float
    loss: float
    valid_accuracy: float | None = None
    valid_loss: float | None = None

    @property
    def merit(self) -> tuple[float, float]:
        """On little data the accuracy stands still for epochs, while the loss falls."""
        return self.valid_accuracy or 0, -(self.valid_loss or 0)


def probabilities(tagger: Tagger, examples: Sequence[Example]) -> list[list[list[float]]]:
    """For each choice of each example, the probability of each sense."""
    results: list[list[list[float]]] = [[] for _ in examples]
    with torch.inference_mode():
        for batch in _batches(
            examples, [i for i, e in enumerate(examples) if e.choices], _PREDICTED
        ):
            states = tagger(*_inputs(tagger, [examples[i] for i in batch])).numpy()
            vectors = tagger.tags.weight.detach().numpy()
            for i, row in zip(batch, states, strict=True):
                for choice in examples[i].choices:
                    scores = vectors[list(choice.tags)] @ row[choice.place] + choice.prior
                    odds = np.exp(scores - scores.max())
                    results[i].append((odds / odds.sum()).tolist())
    return results


def usual_epochs(sentences: int) -> int:
    """Multi30K is learnt in two or three. Less text takes more, for as many updates."""
    return min(max(_USUAL_SENTENCES // sentences, 5), 30)


def fit(
    tagger: Tagger,
    examples: Sequence[Example],
    valid: Sequence[Example],
    epochs: int,
    patience: int,
    order: random.Random,
) -> list[TaggerEpoch]:
    """Leave the tagger as it was after its best epoch, or its last if `valid` is empty."""
    if tagger.start is not None:
        pictures = [example.picture for example in examples if example.picture is not None]
        tagger.start.standardise(torch.from_numpy(np.stack(pictures)))
    tables = [tagger.words.weight, tagger.tags.weight]
    rest = [p for p in tagger.parameters() if all(p is not table for table in tables)]
    optimisers = (
        torch.optim.SparseAdam(tables, _LEARNING_RATE),
        torch.optim.Adam(rest, _LEARNING_RATE, fused=True),
    )
    drop = Dropout(_DROPOUT, order)
    history: list[TaggerEpoch] = []
    best, best_weights, start = 0, {}, time.monotonic()
    while len(history) < epochs and len(history) - best <= patience:
        batches = [*_batches(examples, order.sample(range(len(examples)), len(examples)), _BATCH)]
        order.shuffle(batches)
        loss = _epoch(tagger, [[examples[i] for i in batch] for batch in batches], optimisers, drop)
        scores = _validate(tagger, valid) if valid else ()
        history.append(TaggerEpoch(time.monotonic() - start, loss, *scores))
        shown = f", validation loss {scores[1]:.3f}, accuracy {scores[0]:.2f}" if scores else ""
        log.info("Epoch %d/%d: loss %.3f%s", len(history), epochs, loss, shown)
        if history[-1].merit >= history[best].merit:
            best, best_weights = len(history) - 1, copy.deepcopy(tagger.state_dict())
    tagger.load_state_dict(best_weights)
    return history


def _epoch(
    tagger: Tagger,
    batches: Sequence[Sequence[Example]],
    optimisers: Sequence[torch.optim.Optimizer],
    drop: Dropout,
) -> float:
    total = 0.0
    for batch in batches:
        loss = _loss(tagger, batch, drop)
        loss.backward()
        for optimiser in optimisers:
            optimiser.step()
            optimiser.zero_grad()
        total += loss.item()
    return total / len(batches)


def _loss(tagger: Tagger, batch: Sequence[Example], drop: Dropout) -> Tensor:
    """Cross-entropy for each word, but never over all tags, which would cost most of the time.

    An ambiguous word chooses among its senses, and any other among the batch's words.
    """
    # Only the LSTM: bfloat16 kernels are compiled for each shape, and the scores' always changes.
    with torch.autocast("cpu", torch.bfloat16, enabled=has_fast_bfloat16()):
        states = tagger(*_inputs(tagger, batch), drop).flatten(0, 1).float()  # (words, 2 × width)
    starts = range(0, len(states), len(batch[0].words))
    choices = [
        (start + c.place, c) for start, e in zip(starts, batch, strict=True) for c in e.choices
    ]
    tags = padded([list(c.tags) for _, c in choices], states.device)  # (choices, senses)
    prior = torch.tensor(
        [[*c.prior] + [-math.inf] * (tags.shape[1] - len(c.prior)) for _, c in choices]
    )
    chosen = states.index_select(0, torch.tensor([place for place, _ in choices]))
    scores = (tagger.tags(tags) * chosen[:, None]).sum(dim=2) + prior
    loss = cross_entropy(scores, torch.tensor([c.right for _, c in choices]), reduction="sum")
    own = [(start + i, e.words[i]) for start, e in zip(starts, batch, strict=True) for i in e.plain]
    if own:
        places, words = torch.tensor(own).T
        distinct, wanted = words.unique(return_inverse=True)
        scores = states.index_select(0, places) @ tagger.tags(distinct).T
        loss = loss + _PLAIN_WEIGHT * cross_entropy(scores, wanted, reduction="sum")
    return loss / len(states)


def _validate(tagger: Tagger, examples: Sequence[Example]) -> tuple[float, float]:
    """The accuracy, and the mean loss of an ambiguous word."""
    answers = [
        (senses, choice.right)
        for example, found in zip(examples, probabilities(tagger, examples), strict=True)
        for choice, senses in zip(example.choices, found, strict=True)
    ]
    accuracy = fmean(100 * (senses.index(max(senses)) == right) for senses, right in answers)
    return accuracy, fmean(-math.log(max(senses[right], 1e-30)) for senses, right in answers)


def _batches(examples: Sequence[Example], numbers: Sequence[int], size: int) -> Iterator[list[int]]:
    """Sentences of one length need no padding, which the LSTM's fast kernel cannot skip."""
    by_length = defaultdict(list)
    for number in numbers:
        by_length[len(examples[number].words)].append(number)
    for alike in by_length.values():
        yield from (alike[i : i + size] for i in range(0, len(alike), size))


def _inputs(tagger: Tagger, batch: Sequence[Example]) -> tuple[Tensor, Tensor | None]:
    words = torch.tensor([example.words for example in batch])
    if tagger.start is None:
        return words, None
    missing = np.full(len(tagger.start.mean), np.nan, np.float32)
    rows = [missing if example.picture is None else example.picture for example in batch]
    return words, torch.from_numpy(np.stack(rows).astype(np.float32, copy=False))
