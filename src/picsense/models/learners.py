"""What the training loop needs of a model, and a new model that offers it."""

from collections.abc import Sequence
from concurrent.futures import Executor
from copy import deepcopy
from dataclasses import replace
from pathlib import Path
from typing import Protocol

from torch import Tensor, nn

from picsense.models.batches import Pair, Pieces, padded
from picsense.models.corpus import Corpus
from picsense.models.loss import Loss
from picsense.models.model import Model, build_network
from picsense.models.network import Dropout
from picsense.models.search import search_all
from picsense.models.settings import Settings
from picsense.models.vocabulary import Vocabulary
from picsense.text.form import Form


class Learner(Protocol):
    @property
    def network(self) -> nn.Module: ...

    def encode(self, corpus: Corpus) -> list[Pair]: ...

    def pad(self, pairs: Sequence[Pair]) -> tuple[Tensor, Tensor]:
        """The sources and the targets, on the network's device."""

    def loss(self, source: Tensor, target: Tensor, drop: Dropout, loss: Loss) -> Tensor: ...

    def translate(self, sources: Sequence[Pieces], pool: Executor) -> list[str]:
        """Greedily."""

    def save(self, weights: Tensor, folder: Path) -> None:
        """Write the finished model, given its trainable weights as one vector."""


class NewModel:
    def __init__(self, settings: Settings, corpus: Corpus, source: Form, target: Form) -> None:
        vocabulary = Vocabulary.learn(
            corpus.sources,
            corpus.targets,
            settings.vocabulary,
            target.tokenised,
            settings.right_to_left,
        )
        self.network = build_network(settings.arch, settings.sizes, vocabulary)
        self._model = Model(settings.arch, settings.sizes, vocabulary, source, target, self.network)

    def encode(self, corpus: Corpus) -> list[Pair]:
        encode = self._model.vocabulary.encode
        return list(
            zip(encode(corpus.sources), encode(corpus.targets, as_target=True), strict=True)
        )

    def pad(self, pairs: Sequence[Pair]) -> tuple[Tensor, Tensor]:
        # With both sides padded alike, a run meets few shapes. A CPU compiles a kernel for each.
        both = padded([s for pair in pairs for s in pair], self.network.output_vectors.device)
        return both[0::2], both[1::2]

    def loss(self, source: Tensor, target: Tensor, drop: Dropout, loss: Loss) -> Tensor:
        return loss(self.network(source, target, drop), self.network.output_vectors, target)

    def translate(self, sources: Sequence[Pieces], pool: Executor) -> list[str]:
        # A search meets hundreds of shapes, whose bfloat16 kernels would push out training's.
        found = search_all([deepcopy(self.network).float()], sources, 1, pool)
        return [self._model.vocabulary.decode(beam[0].pieces) for beam in found]

    def save(self, weights: Tensor, folder: Path) -> None:
        network = build_network(self._model.arch, self._model.sizes, self._model.vocabulary)
        nn.utils.vector_to_parameters(weights.cpu(), network.parameters())
        replace(self._model, network=network).save(folder)
