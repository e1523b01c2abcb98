"""The Transformer (Vaswani et al. 2017), by default in the sizes of Tiny (Wu et al. 2021).

Each block normalises its input, not its output, which trains stably with a short warm-up.
"""

from functools import cache

import torch
from torch import Tensor, nn

from picsense.models.network import (
    MASKED,
    NO_DROPOUT,
    PAD,
    Dropout,
    Network,
    State,
    attention_weights,
)


class Transformer(Network):
    def __init__(
        self, vocabulary: int, outputs: int, *, width: int, hidden: int, layers: int, heads: int
    ) -> None:
        super().__init__(vocabulary, outputs, width)
        self.encoder = nn.ModuleList(_Layer(width, hidden, heads, False) for _ in range(layers))
        self.decoder = nn.ModuleList(_Layer(width, hidden, heads, True) for _ in range(layers))
        self.encoder_norm, self.decoder_norm = nn.LayerNorm(width), nn.LayerNorm(width)
        self.memory = nn.Linear(width, 2 * layers * width)  # Each decoder layer's keys and values.
        self.heads = heads

    def encode(self, source: Tensor, drop: Dropout = NO_DROPOUT) -> State:
        x = drop(self._embed(source, 0))
        padding = ((source == PAD) * MASKED).to(x.dtype)[:, None, None]  # (sentences, 1, 1, keys)
        for layer in self.encoder:
            x, _ = layer(x, padding, drop)
        return State([padding, *_split_heads(self.memory, self.encoder_norm(x), self.heads)], [])

    def decode(self, state: State, pieces: Tensor, drop: Dropout = NO_DROPOUT) -> Tensor:
        padding, *memory = state.source
        done, steps = state.history[0].shape[2] if state.history else 0, pieces.shape[1]
        x = drop(self._embed(pieces, done))
        future = x.new_full((steps, done + steps), MASKED).triu(done + 1)
        history = []
        for i, layer in enumerate(self.decoder):
            own = slice(2 * i, 2 * i + 2)
            x, seen = layer(x, future, drop, state.history[own], [*memory[own], padding])
            history += seen
        state.history = history
        return torch.as_tensor(self.decoder_norm(x))

    def _embed(self, pieces: Tensor, start: int) -> Tensor:
        x, end = self.embedding(pieces), start + pieces.shape[1]
        places = _sinusoids(1 << end.bit_length(), x.shape[-1], x.device)[start:end].to(x)
        return torch.add(places, x, alpha=x.shape[-1] ** 0.5)


class _Layer(nn.Module):
    def __init__(self, width: int, hidden: int, heads: int, reads_source: bool) -> None:
        super().__init__()
        self.own = _Attention(width, heads, projections=3)
        self.source = _Attention(width, heads, projections=1) if reads_source else None
        self.norm = nn.LayerNorm(width)
        self.widen, self.narrow = nn.Linear(width, hidden), nn.Linear(hidden, width)

    def forward(
        self,
        x: Tensor,
        mask: Tensor,
        drop: Dropout,
        past: list[Tensor] | None = None,
        memory: list[Tensor] | None = None,
    ) -> tuple[Tensor, list[Tensor]]:
        """The layer's output, and its keys and values so far."""
        queries, *seen = self.own.project(x)
        if past:
            seen = [torch.cat(pair, dim=2) for pair in zip(past, seen, strict=True)]
        x = x + drop(self.own(queries, *seen, mask))
        if self.source and memory:
            # A sentence's hypotheses query its source together, so that it is never copied.
            (queries,) = self.source.project(x.view(len(memory[0]), -1, x.shape[-1]))
            x = x + drop(self.source(queries, *memory)).view(x.shape)
        return x + drop(self.narrow(self.widen(self.norm(x)).relu())), seen


class _Attention(nn.Module):
    def __init__(self, width: int, heads: int, projections: int) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(width)
        self.inward, self.outward = nn.Linear(width, projections * width), nn.Linear(width, width)
        self.heads = heads

    def project(self, x: Tensor) -> tuple[Tensor, ...]:
        return _split_heads(self.inward, self.norm(x), self.heads)

    def forward(self, queries: Tensor, keys: Tensor, values: Tensor, mask: Tensor) -> Tensor:
        # On sentences this short, PyTorch's fused attention is ten times slower on a CPU.
        scores = torch.add(mask, queries @ keys.mT, alpha=keys.shape[-1] ** -0.5)
        mixed = attention_weights(scores) @ values  # (rows, heads, queries, width / heads)
        return torch.as_tensor(self.outward(mixed.transpose(1, 2).flatten(2)))


def _split_heads(linear: nn.Linear, x: Tensor, heads: int) -> tuple[Tensor, ...]:
    """Each projection of `x` (rows, length, width), as (rows, heads, length, width / heads)."""
    rows, length, width = x.shape
    parts: Tensor = linear(x).view(rows, length, -1, heads, width // heads)
    return parts.permute(2, 0, 3, 1, 4).contiguous().unbind()


@cache
@torch.inference_mode(False)  # Training may meet a table that a search has made.
def _sinusoids(length: int, width: int, device: torch.device) -> Tensor:
    angles = torch.arange(length)[:, None] / 10_000 ** (torch.arange(0, width, 2) / width)
    return torch.cat([angles.sin(), angles.cos()], dim=1).to(device)
