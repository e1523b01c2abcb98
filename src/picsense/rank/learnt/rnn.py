"""The recurrent classifier: its training, which stops early, and its scores."""

import copy
import logging
import random
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np
import torch
from numpy.typing import NDArray

from picsense.models.batches import Pieces
from picsense.models.classifier import CandidateClassifier, hinge_loss
from picsense.models.network import NO_DROPOUT, Dropout
from picsense.rank.learnt import Arrays, part, under
from picsense.rank.learnt.embeddings import Embeddings
from picsense.rank.learnt.examples import Example
from picsense.rank.learnt.settings import RnnSettings

log = logging.getLogger(__name__)

HELD_OUT = 0.1
DROPOUT = 0.2

_Batch = list[tuple[Example, list[Pieces]]]


@dataclass(frozen=True)
class Rnn:
    """It reads the candidate and the picture. The paper does not give it the source."""

    target: Embeddings
    network: CandidateClassifier

    arch = "rnn"

    @classmethod
    def fit(
        cls,
        examples: Sequence[Example],
        target: Embeddings,
        settings: RnnSettings,
        on_update: Callable[[int, int], None],
    ) -> tuple[Rnn, list[float]]:
        """The network of the best epoch, and each epoch's `pair_accuracy` on the held-out lists."""
        order = random.Random(settings.seed)
        items = [(e, target.rows(e.texts)) for e in order.sample(examples, len(examples))]
        cut = max(round(HELD_OUT * len(items)), 1)
        held_out, training = list(_batches(items[:cut], settings.batch)), items[cut:]
        network = _network(target, len(examples[0].picture), settings.hidden, settings.seed)
        network.standardise(torch.from_numpy(np.stack([e.picture for e in examples])))
        optimiser = torch.optim.Adam(network.parameters(), settings.learning_rate)
        drop = Dropout(DROPOUT, order)
        best, merits = network, []
        for epoch in range(1, settings.epochs + 1):
            batches = list(_batches(order.sample(training, len(training)), settings.batch))
            for batch in order.sample(batches, len(batches)):
                is_good = torch.from_numpy(np.concatenate([e.is_good for e, _ in batch]))
                optimiser.zero_grad()
                hinge_loss(_forward(network, batch, drop), is_good).backward()
                torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0)
                optimiser.step()
            merits.append(_merit(network, held_out))
            log.info("Epoch %d: %.1f%% of held-out pairs in order.", epoch, 100 * merits[-1][0])
            on_update(epoch, settings.epochs)
            if (since_best := epoch - 1 - merits.index(max(merits))) == 0:
                best = copy.deepcopy(network)
            elif since_best >= settings.patience:
                break
        return cls(target, best), [accuracy for accuracy, _ in merits]

    @torch.inference_mode()
    def scores(
        self, sources: Sequence[str], pictures: NDArray[np.float32], lists: Sequence[Sequence[str]]
    ) -> list[float]:
        # Texts that read alike are scored once: two rows of a batch may round differently.
        read = [list(map(tuple, self.target.rows(texts))) for texts in lists]
        distinct = [dict.fromkeys(texts) for texts in read]
        pieces = [list(map(list, texts)) for texts in distinct]
        values = iter(self.network(pieces, torch.from_numpy(pictures)).tolist())
        found = [dict(zip(texts, islice(values, len(texts)), strict=True)) for texts in distinct]
        return [scores[text] for scores, texts in zip(found, read, strict=True) for text in texts]

    def arrays(self) -> Arrays:
        weights = {name: tensor.numpy() for name, tensor in self.network.state_dict().items()}
        return under("target", self.target.arrays()) | under("network", weights)

    @classmethod
    def load(cls, arrays: Arrays, picture_width: int) -> Rnn:
        target, weights = Embeddings.load(part("target", arrays)), part("network", arrays)
        network = _network(target, picture_width, len(weights["from_state.bias"]))
        network.load_state_dict({name: torch.tensor(x) for name, x in weights.items()})
        return cls(target, network)


def pair_accuracy(scores: NDArray[np.float32], is_good: NDArray[np.bool_]) -> float:
    """The share of a list's pairs of a good and a bad candidate in which the good scores higher.

    A tie counts half, so chance is 0.5.
    """
    return float(np.sign(scores[is_good, None] - scores[~is_good]).mean() + 1) / 2


def _network(target: Embeddings, width: int, hidden: int, seed: int = 0) -> CandidateClassifier:
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(seed)
        return CandidateClassifier(torch.from_numpy(target.vectors), width, hidden)


def _batches(items: _Batch, size: int) -> Iterator[_Batch]:
    """Lists of like length together, which leaves little padding."""
    ranked = sorted(items, key=lambda item: max(map(len, item[1])))
    return (ranked[start : start + size] for start in range(0, len(ranked), size))


def _forward(
    network: CandidateClassifier, batch: _Batch, drop: Dropout = NO_DROPOUT
) -> torch.Tensor:
    pictures = torch.from_numpy(np.stack([example.picture for example, _ in batch]))
    scores: torch.Tensor = network([pieces for _, pieces in batch], pictures, drop)
    return scores


@torch.inference_mode()
def _merit(network: CandidateClassifier, batches: Sequence[_Batch]) -> tuple[float, float]:
    """The mean `pair_accuracy` and, since a few lists often tie in that, the negated loss."""
    accuracies, loss = [], 0.0
    for batch in batches:
        lists = _forward(network, batch).split([len(pieces) for _, pieces in batch])
        for scores, (example, _) in zip(lists, batch, strict=True):
            accuracies.append(pair_accuracy(scores.numpy(), example.is_good))
            loss += hinge_loss(scores, torch.from_numpy(example.is_good)).item()
    return float(np.mean(accuracies)), -loss
