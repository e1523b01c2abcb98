"""Training the tagger, and choosing among a word's senses with it."""

import copy
import logging
import random
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from picsense.machine import has_native_bfloat16
from picsense.models.tagger import Tagger

log = logging.getLogger(__name__)

_BATCH, _LEARNING_RATE = 32, 0.001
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
    own_tags: Sequence[tuple[int, int]] = ()
    """The place and the tag of each unambiguous word."""


class TaggerEpoch(NamedTuple):
    seconds: float
    loss: float
    valid_accuracy: float | None


def probabilities(tagger: Tagger, examples: Sequence[Example]) -> list[list[list[float]]]:
    """For each choice of each example, the probability of each sense."""
    results: list[list[list[float]]] = [[] for _ in examples]
    tagger.eval()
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
    history: list[TaggerEpoch] = []
    best, best_weights, start = 0, {}, time.monotonic()
    while len(history) < epochs and len(history) - best <= patience:
        batches = [*_batches(examples, order.sample(range(len(examples)), len(examples)), _BATCH)]
        order.shuffle(batches)
        loss = _epoch(tagger, [[examples[i] for i in batch] for batch in batches], optimisers)
        accuracy = _accuracy(tagger, valid) if valid else None
        history.append(TaggerEpoch(time.monotonic() - start, loss, accuracy))
        shown = "" if accuracy is None else f", validation accuracy {accuracy:.2f}"
        log.info("Epoch %d/%d: loss %.3f%s", len(history), epochs, loss, shown)
        if accuracy is None or not best_weights or accuracy > (history[best].valid_accuracy or 0):
            best, best_weights = len(history) - 1, copy.deepcopy(tagger.state_dict())
    tagger.load_state_dict(best_weights)
    return history


def _epoch(
    tagger: Tagger,
    batches: Sequence[Sequence[Example]],
    optimisers: Sequence[torch.optim.Optimizer],
) -> float:
    tagger.train()
    total, is_native = 0.0, has_native_bfloat16()
    for batch in batches:
        with torch.autocast("cpu", torch.bfloat16, enabled=is_native):
            loss = _loss(tagger, batch)
        loss.backward()
        for optimiser in optimisers:
            optimiser.step()
            optimiser.zero_grad()
        total += loss.item()
    return total / len(batches)


def _loss(tagger: Tagger, batch: Sequence[Example]) -> Tensor:
    """Cross-entropy over the batch's own tags and their rival senses, not over all tags."""
    length = len(batch[0].words)
    columns: dict[int, int] = defaultdict(lambda: len(columns))
    places: list[int] = []
    wanted: list[int] = []
    priors = []
    for number, example in enumerate(batch):
        for choice in example.choices:
            for tag, prior in zip(choice.tags, choice.prior, strict=True):
                priors.append((len(places), columns[tag], prior))
            places.append(number * length + choice.place)
            wanted.append(columns[choice.tags[choice.right]])
        for place, tag in example.own_tags:
            places.append(number * length + place)
            wanted.append(columns[tag])
    states = tagger(*_inputs(tagger, batch)).flatten(0, 1)[places]
    scores = (states @ tagger.tags(torch.tensor(list(columns))).T).float()  # (places, columns)
    rows, senses, values = map(torch.tensor, zip(*priors, strict=True))
    scores = scores.index_put((rows, senses), values + BOOST, accumulate=True)
    return nn.functional.cross_entropy(scores, torch.tensor(wanted))


BOOST = 0.0


def _accuracy(tagger: Tagger, examples: Sequence[Example]) -> float:
    right = [
        senses.index(max(senses)) == choice.right
        for example, found in zip(examples, probabilities(tagger, examples), strict=True)
        for choice, senses in zip(example.choices, found, strict=True)
    ]
    return 100 * sum(right) / len(right)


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
