"""Sentence vectors by smooth inverse frequency (Arora, Liang and Ma 2017)."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from picsense.rank.learnt import Arrays
from picsense.rank.learnt.embeddings import Embeddings

SMOOTHING = 1e-3


@dataclass(frozen=True)
class Sif:
    """The mean of the word vectors, each times a / (a + p(word)), less the common direction."""

    embeddings: Embeddings
    weights: NDArray[np.float32]
    direction: NDArray[np.float32]
    """The first singular vector of the training sentences' means."""

    @classmethod
    def fit(cls, embeddings: Embeddings, texts: Sequence[str], smoothing: float = SMOOTHING) -> Sif:
        """The words' probabilities and the common direction are those of `texts`."""
        sentences = embeddings.rows(texts)
        tokens = np.fromiter(chain.from_iterable(sentences), np.intp)
        shares = np.bincount(tokens, minlength=len(embeddings.vectors)) / max(len(tokens), 1)
        weights = (smoothing / (smoothing + shares)).astype(np.float32)
        means = _means(sentences, embeddings.vectors, weights)
        return cls(embeddings, weights, np.linalg.eigh(means.T @ means)[1][:, -1].copy())

    def __call__(self, texts: Sequence[str]) -> NDArray[np.float32]:
        means = _means(self.embeddings.rows(texts), self.embeddings.vectors, self.weights)
        # Unlike a matrix product, this rounds a row alike wherever it stands, so ties stay ties.
        means -= (means * self.direction).sum(axis=1, keepdims=True) * self.direction
        return means

    def arrays(self) -> Arrays:
        return self.embeddings.arrays() | {"weights": self.weights, "direction": self.direction}

    @classmethod
    def load(cls, arrays: Arrays) -> Sif:
        embeddings = Embeddings.load(arrays)
        words, width = embeddings.vectors.shape
        return cls(embeddings, arrays["weights"].reshape(words), arrays["direction"].reshape(width))


def _means(
    sentences: Sequence[list[int]], vectors: NDArray[np.float32], weights: NDArray[np.float32]
) -> NDArray[np.float32]:
    means = np.zeros((len(sentences), vectors.shape[1]), np.float32)
    for mean, rows in zip(means, sentences, strict=True):
        if rows:
            ordered = np.sort(rows)  # The same words in another order then give the same sum.
            mean[:] = weights[ordered] @ vectors[ordered] / len(rows)
    return means
