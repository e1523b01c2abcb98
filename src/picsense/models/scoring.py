"""The probability that a network gives to translations that it did not find itself."""

from collections.abc import Sequence
from concurrent.futures import Executor

import torch
from torch import nn

from picsense.models.batches import Pair, padded, runs
from picsense.models.network import END, PAD, Network, State

_BATCH = 2048  # Pieces of the longer side.


def log_probabilities(network: Network, pairs: Sequence[Pair], pool: Executor) -> list[float]:
    """Of each target, given its source. Pairs with the same source share its encoding."""
    order = sorted(range(len(pairs)), key=lambda i: (len(pairs[i][0]), pairs[i][0]))
    ranked = [pairs[i] for i in order]
    batches = [ranked[run] for run in runs([max(map(len, pair)) for pair in ranked], _BATCH)]
    scores = [score for batch in pool.map(lambda b: _score(network, b), batches) for score in batch]
    return [score for _, score in sorted(zip(order, scores, strict=True))]


@torch.inference_mode()
def _score(network: Network, pairs: Sequence[Pair]) -> list[float]:
    vectors = network.output_vectors
    numbers: dict[tuple[int, ...], int] = {}
    rows = [numbers.setdefault(tuple(source), len(numbers)) for source, _ in pairs]
    once = network.encode(padded([*map(list, numbers)], vectors.device))
    state = State([x[rows] for x in once.source], [x[rows] for x in once.history])
    target = padded([target for _, target in pairs], vectors.device)
    hidden = network.decode(state, nn.functional.pad(target[:, :-1], (1, 0), value=END))
    real = target != PAD
    losses = torch.zeros_like(target, dtype=torch.float32)
    losses[real] = nn.functional.cross_entropy(
        (hidden[real] @ vectors.T).float(), target[real], reduction="none"
    )
    return (-losses.sum(dim=1)).tolist()
