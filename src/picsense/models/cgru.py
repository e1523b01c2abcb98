"""The conditional GRU (Firat and Cho 2016), as in Sheffield's WMT18 systems.

A bidirectional GRU reads the source. The decoder starts from the mean of its states, and takes two
GRU steps for each piece, with feed-forward attention between them.

With `lexical`, the output also sees the embeddings of the attended source pieces (Nguyen and Chiang
2018). A rare word is then translated by what it is, and not by what usually stands in its place.
"""

from collections.abc import Callable
from typing import Any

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


class ConditionalGRU(Network):
    def __init__(
        self, vocabulary: int, outputs: int, *, width: int, hidden: int, lexical: int = 0
    ) -> None:
        super().__init__(vocabulary, outputs, width)
        gates, context = 3 * hidden, 2 * hidden
        self.source_inputs = nn.Linear(width, 2 * gates)  # Both directions.
        self.source_states = _matrix(2, hidden, gates)
        self.start = nn.Linear(context, hidden)
        self.first_inputs = nn.Linear(width, gates)
        self.first_states = _matrix(hidden, gates)
        self.keys = nn.Linear(context, hidden)
        self.energy = _matrix(hidden, 1)
        self.second_inputs = _matrix(context, gates)
        self.second_bias = nn.Parameter(torch.zeros(gates))
        self.second_states = _matrix(hidden, gates + hidden)  # The gates, and attention's query.
        self.readout = nn.Linear(hidden + context + width, width)
        self.norm = nn.LayerNorm(width)
        self.lexical = nn.Linear(width, width, bias=False) if lexical else None

    def encode(self, source: Tensor, drop: Dropout = NO_DROPOUT) -> State:
        sentences, length = source.shape
        real = source != PAD
        lengths = real.sum(dim=1, keepdim=True)
        # Each sentence is reversed within its own length, so padding comes last both ways.
        places = torch.arange(source.numel(), device=source.device).view_as(source)
        mirror = (places - 2 * places[0] + lengths - 1).where(real, places).flatten()

        def reverse(x: Tensor) -> Tensor:
            return x.flatten(0, 1).index_select(0, mirror).view(x.shape)

        embedded = self._embed(source, drop)
        ahead, back = self.source_inputs(embedded).chunk(2, dim=-1)
        states = [ahead.new_zeros(2, sentences, self.start.out_features)]
        recur = _stepwise(self.source_states, (2, sentences), length)
        for inputs in torch.stack([ahead, reverse(back)]).unbind(2):
            states.append(_gru(inputs, recur(states[-1]), states[-1]))
        ahead, back = torch.stack(states[1:], dim=2)
        memory = drop(torch.cat([ahead, reverse(back)], dim=-1))  # (sentences, length, context)
        mean = (real / lengths).to(memory)[:, None] @ memory
        padding = (~real * MASKED).to(memory)[:, None]
        keys = self.keys(memory)[:, None]
        return State([memory, keys, padding, embedded], [self.start(mean[:, 0]).tanh()])

    def decode(self, state: State, pieces: Tensor, drop: Dropout = NO_DROPOUT) -> Tensor:
        memory, keys, padding, words = state.source
        rows, steps = (len(memory), len(pieces) // len(memory)), pieces.shape[1]
        first, second, read, mix = (
            _stepwise(matrix, rows, steps)
            for matrix in (self.first_states, self.second_states, self.second_inputs, memory)
        )
        embedded = self._embed(pieces.view(*rows, steps), drop)
        h = state.history[0].view(*rows, -1)  # (sentences, hypotheses of each, hidden)
        states, weights, contexts = [], [], []
        for inputs in self.first_inputs(embedded).unbind(2):
            h = _gru(inputs, first(h), h)
            gates, query = second(h).split(3 * h.shape[-1], dim=-1)
            # The sigmoid is tanh, scaled and shifted, at a third of the cost.
            energies = (keys + query[:, :, None]).sigmoid() @ (4 * self.energy)
            weights.append(attention_weights(energies[..., 0] + padding))
            contexts.append(mix(weights[-1]))
            h = _gru(read(contexts[-1]) + self.second_bias, gates, h)
            states.append(h)
        state.history = [h.flatten(0, 1)]
        seen = torch.cat([drop(torch.stack(states, 2)), torch.stack(contexts, 2), embedded], dim=-1)
        output = self.readout(seen).tanh()
        if self.lexical:
            attended = (torch.stack(weights, 2).flatten(1, 2) @ words).view(output.shape).tanh()
            output = output + self.lexical(attended).tanh() + 0.5 * attended
        return torch.as_tensor(self.norm(output).flatten(0, 1))

    def _embed(self, pieces: Tensor, drop: Dropout) -> Tensor:
        return drop(self.embedding(pieces) * self.embedding.embedding_dim**0.5)


def _gru(inputs: Tensor, recurrent: Tensor, h: Tensor) -> Tensor:
    """One step, from the input's and the state's shares in the reset, update and new gates."""
    if h.is_cuda:  # The same in one kernel.
        rows = (x.flatten(0, -2) for x in (inputs, recurrent, h))
        return torch.as_tensor(torch.ops.aten._thnn_fused_gru_cell(*rows)[0]).view(h.shape)
    sizes = [2 * h.shape[-1], h.shape[-1]]
    (gates, new), (more, remembered) = inputs.split(sizes, -1), recurrent.split(sizes, -1)
    reset, update = (gates + more).sigmoid().chunk(2, dim=-1)
    return torch.lerp((new + reset * remembered).tanh(), h, update)


def _matrix(*shape: int) -> nn.Parameter:
    bound = shape[-2] ** -0.5
    return nn.Parameter(torch.empty(shape).uniform_(-bound, bound))


def _stepwise(matrix: Tensor, rows: tuple[int, int], steps: int) -> Callable[[Tensor], Tensor]:
    """`x @ matrix`, to be called once a step, with the matrix's gradient made in one product.

    Left to itself, autograd makes and adds a gradient of the whole matrix at every step. Instead,
    each result has zeros added, whose gradient is that of the result.
    """
    if not (torch.is_grad_enabled() and matrix.requires_grad):
        return lambda x: x @ matrix
    inputs: list[Tensor] = []
    shape = (*rows, steps, matrix.shape[-1])
    zeros = _LateGradient.apply(matrix, inputs, shape).unbind(2)
    constant = matrix.detach()

    def multiply(x: Tensor) -> Tensor:
        inputs.append(x.detach())
        return torch.add(x @ constant, zeros[len(inputs) - 1])

    return multiply


class _LateGradient(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, matrix: Tensor, inputs: list[Tensor], shape: tuple[int, ...]) -> Tensor:
        ctx.inputs, ctx.groups = inputs, matrix.shape[:-2]
        return matrix.new_zeros(shape[-1]).expand(shape)

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor, None, None]:
        x, y = (
            t.reshape(*ctx.groups, -1, t.shape[-1]) for t in (torch.stack(ctx.inputs, 2), gradient)
        )
        return x.mT @ y, None, None
