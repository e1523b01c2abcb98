"""What training and search need of a network."""

import random
from dataclasses import dataclass, field
from functools import cache

import torch
from torch import Tensor, nn

PAD, UNKNOWN, END = 0, 1, 2
"""`END` closes a sentence, and is also the decoder's first input."""

MASKED = -1e9


@dataclass(frozen=True)
class Dropout:
    """Dropout whose masks are windows, at random places, on one long mask.

    Drawing a number for each unit would cost as much as all the layers' matrix products. A
    generator for each batch also keeps a run the same, whichever thread takes the batch.
    """

    rate: float = 0.0
    places: random.Random = field(default_factory=random.Random)

    def __call__(self, x: Tensor) -> Tensor:
        if not self.rate:
            return x
        size = x.numel()
        mask = _long_mask(1 << max(size.bit_length() + 1, 20), self.rate, x.dtype, x.device)
        start = self.places.randrange(len(mask) - size)
        return x * mask[start : start + size].view(x.shape)


NO_DROPOUT = Dropout()


@cache
def _long_mask(size: int, rate: float, dtype: torch.dtype, device: torch.device) -> Tensor:
    kept = torch.rand(size, generator=torch.Generator().manual_seed(0)) >= rate
    return (kept / (1 - rate)).to(device, dtype)


@dataclass
class State:
    """What a decoder knows. Each sentence has equally many hypotheses, in neighbouring rows."""

    source: list[Tensor]
    """Each with a row for each sentence, which its hypotheses share."""
    history: list[Tensor]
    """Each with a row for each hypothesis."""

    def keep(self, hypotheses: Tensor, sentences: Tensor) -> None:
        self.history = [tensor.index_select(0, hypotheses) for tensor in self.history]
        if len(sentences) < len(self.source[0]):
            self.source = [tensor.index_select(0, sentences) for tensor in self.source]


class Network(nn.Module):
    """An encoder and a decoder that share one embedding with the output layer.

    The first `outputs` pieces of the vocabulary are those of the target language. Only they get a
    score, which saves a third of the costliest layer.
    """

    def __init__(self, vocabulary: int, outputs: int, width: int) -> None:
        super().__init__()
        self.outputs = outputs
        self.embedding = nn.Embedding(vocabulary, width)
        nn.init.normal_(self.embedding.weight, std=width**-0.5)

    @property
    def output_vectors(self) -> Tensor:
        return self.embedding.weight[: self.outputs]

    def encode(self, source: Tensor, drop: Dropout = NO_DROPOUT) -> State:
        """From pieces (sentences, length), padded on the right."""
        raise NotImplementedError

    def decode(self, state: State, pieces: Tensor, drop: Dropout = NO_DROPOUT) -> Tensor:
        """Read further pieces (hypotheses, steps) into `state`; give (hypotheses, steps, width)."""
        raise NotImplementedError

    def forward(self, source: Tensor, target: Tensor, drop: Dropout = NO_DROPOUT) -> Tensor:
        """The vector that predicts each piece of `target` from those before it."""
        previous = nn.functional.pad(target[:, :-1], (1, 0), value=END)
        return self.decode(self.encode(source, drop), previous, drop)


def trainable(network: nn.Module) -> list[nn.Parameter]:
    return [parameter for parameter in network.parameters() if parameter.requires_grad]


def attention_weights(scores: Tensor) -> Tensor:
    """Softmax over the last axis. A CPU uses the first: rows this short defeat vectorising."""
    if not scores.is_cpu:
        return scores.softmax(-1)
    return scores.movedim(-1, 0).contiguous().softmax(0).movedim(0, -1).contiguous()
