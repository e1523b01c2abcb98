"""Batches of sentences of like length, which have next to no padding."""

import random
from collections.abc import Iterator, Sequence

import numpy as np
import torch
from torch import Tensor

from picsense.models.network import PAD

Pieces = list[int]
Pair = tuple[Pieces, Pieces]


def padded(sentences: Sequence[Pieces], device: torch.device, pad: int = PAD) -> Tensor:
    longest = max(map(len, sentences))
    rows = np.array([s + [pad] * (longest - len(s)) for s in sentences], np.int64)
    return torch.from_numpy(rows).to(device)  # NumPy reads lists four times as fast.


def training_batches(pairs: Sequence[Pair], size: int, order: random.Random) -> list[list[Pair]]:
    """The pairs in shuffled batches of about `size` pieces a side, padding included."""
    ranked = sorted(order.sample(pairs, len(pairs)), key=_longer_side)
    batches = [ranked[run] for run in runs([*map(_longer_side, ranked)], size)]
    return order.sample(batches, len(batches))


def runs(lengths: Sequence[int], size: int) -> Iterator[slice]:
    """Cut a list so that each run, if padded to its longest item, has at most `size` places."""
    start, longest = 0, 0
    for end, length in enumerate(lengths):
        longest = max(longest, length)
        if end > start and longest * (end + 1 - start) > size:
            yield slice(start, end)
            start, longest = end, length
    if lengths:
        yield slice(start, len(lengths))


def _longer_side(pair: Pair) -> int:
    return max(map(len, pair))
