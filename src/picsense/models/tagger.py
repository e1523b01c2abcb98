"""The lexical translation tagger of Lala et al. (2018, 3.1.2), with or without the picture."""

import torch
from torch import Tensor, nn

from picsense.models.network import NO_DROPOUT, Dropout

UNKNOWN = 0
"""The number of every word that is not in the vocabulary."""

_SPREAD = 0.1  # Of each feature. At 1, a single step of Adam could saturate the initial state.


class Tagger(nn.Module):
    """A BiLSTM and a vector for each tag. With `features`, a picture gives its initial state.

    The two tables have sparse gradients, since a batch touches few of their rows.
    """

    def __init__(self, words: int, tags: int, features: int, width: int) -> None:
        super().__init__()
        self.words = nn.Embedding(words, width, sparse=True)
        self.lstm = nn.LSTM(width, width, batch_first=True, bidirectional=True)
        self.tags = nn.Embedding(tags, 2 * width, sparse=True)
        self.start = _Start(features, width) if features else None
        nn.init.normal_(self.words.weight, std=0.3)
        nn.init.zeros_(self.tags.weight)
        for name, values in self.lstm.named_parameters():
            if name.startswith("bias_hh"):  # An open forget gate carries the picture far.
                nn.init.ones_(values[width : 2 * width])

    def forward(self, words: Tensor, pictures: Tensor | None, drop: Dropout = NO_DROPOUT) -> Tensor:
        """A state for each word of sentences of one length: (batch, length, 2 × width).

        `pictures` is (batch, features), with a row of NaN for a sentence without one.
        """
        state = None
        if self.start is not None:
            assert pictures is not None
            cell = self.start(pictures, drop).expand(2, -1, -1).contiguous()
            state = cell.tanh(), cell
        states, _ = self.lstm(drop(self.words(words)), state)
        return drop(states)


class _Start(nn.Module):
    """A projection of the picture's features, or a learnt stand-in where there is no picture."""

    mean: Tensor
    spread: Tensor

    def __init__(self, features: int, width: int) -> None:
        super().__init__()
        self.projection = nn.Linear(features, width)
        self.stand_in = nn.Parameter(torch.zeros(width))
        self.register_buffer("mean", torch.zeros(features))
        self.register_buffer("spread", torch.ones(()))

    def standardise(self, pictures: Tensor) -> None:
        """Pooled features are all positive, and what they have in common would drown the rest."""
        self.mean = pictures.mean(dim=0)
        spread = (pictures - self.mean).square().mean().sqrt()
        self.spread = torch.where(spread > 0, spread, 1.0) / _SPREAD

    def forward(self, pictures: Tensor, drop: Dropout) -> Tensor:
        is_missing = pictures[:, :1].isnan()
        values = ((pictures - self.mean) / self.spread).masked_fill(is_missing, 0)
        projected = self.projection(drop(values))
        return torch.where(is_missing, self.stand_in, projected)
