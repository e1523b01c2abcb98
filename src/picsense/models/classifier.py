"""The network that tells good candidates from bad, by their words and the picture."""

from collections.abc import Sequence
from itertools import chain

import torch
from torch import Tensor, nn

from picsense.models.batches import Pieces, padded
from picsense.models.network import NO_DROPOUT, Dropout


class CandidateClassifier(nn.Module):
    """An LSTM's last state, joined with the picture's vector, under one hidden layer.

    Under a linear layer alone the picture would add the same to each candidate of a sentence, and
    could never change their order. The word vectors are fixed, so that a word which training never
    met keeps its place among the others.
    """

    def __init__(self, vectors: Tensor, picture_width: int, hidden: int) -> None:
        super().__init__()
        scale = vectors.square().mean().sqrt().clamp(min=1e-9)
        # A last row of zeros pads, and is all that a text without a known word consists of.
        self.vectors = nn.functional.pad(vectors / scale, (0, 0, 0, 1))
        self.encoder = nn.LSTM(vectors.shape[1], hidden, batch_first=True)
        # With its forget gates open, the last state knows the first words from the start.
        self.encoder.get_parameter("bias_ih_l0").data[hidden : 2 * hidden] += 2
        # The two halves of one layer over the concatenation. A list needs the second only once.
        self.from_state = nn.Linear(hidden, hidden)
        self.from_picture = nn.Linear(picture_width, hidden, bias=False)
        self.output = nn.Linear(hidden, 1)
        self.centre = nn.Buffer(torch.zeros(picture_width))
        self.spread = nn.Buffer(torch.ones(1))

    def standardise(self, pictures: Tensor) -> None:
        """Centre pictures like these at about unit length, so that they do not drown the state."""
        self.centre.copy_(pictures.mean(dim=0))
        self.spread.fill_((pictures - self.centre).norm(dim=1).mean().clamp(min=1e-3))

    def forward(
        self, lists: Sequence[Sequence[Pieces]], pictures: Tensor, drop: Dropout = NO_DROPOUT
    ) -> Tensor:
        """A score for each candidate, list after list, from a picture for each list."""
        blank = len(self.vectors) - 1
        texts = [pieces or [blank] for pieces in chain.from_iterable(lists)]
        states, _ = self.encoder(drop(self.vectors[padded(texts, pictures.device, blank)]))
        last = states[torch.arange(len(texts)), [len(pieces) - 1 for pieces in texts]]
        seen = self.from_picture(drop((pictures - self.centre) / self.spread))  # (lists, hidden)
        seen = seen.repeat_interleave(torch.tensor(list(map(len, lists))), dim=0)
        scores: Tensor = self.output((self.from_state(last) + seen).relu())
        return scores[:, 0]


def hinge_loss(scores: Tensor, is_good: Tensor) -> Tensor:
    """The good and the bad weigh the same, or calling every candidate bad would be hard to beat."""
    return ((1 - scores[is_good]).relu().mean() + (1 + scores[~is_good]).relu().mean()) / 2
