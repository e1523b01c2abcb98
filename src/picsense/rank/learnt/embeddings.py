"""One language's word vectors, from a .vec file or a translation model, and text as their rows."""

import html
import re
import unicodedata
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Sequence
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from picsense.errors import InputError, ModelError
from picsense.formats.word_vectors import read_word_vectors
from picsense.models import MANIFEST
from picsense.rank.learnt import Arrays
from picsense.text.form import Form

if TYPE_CHECKING:
    from picsense.models.vocabulary import Vocabulary

_TOKEN = re.compile(r"\w+(?:-\w+)*|\S")
_COMMON = 1000  # A file that lacks most of so many frequent words is for another language.


class Embeddings(ABC):
    """Text is read alike whether it is raw or tokenised, escaped or not."""

    def __init__(self, vectors: NDArray[np.floating[Any]]) -> None:
        # Stored as float16, and rounded from the start so that a loaded selector scores the same.
        self.vectors = vectors.astype(np.float16).astype(np.float32)

    @abstractmethod
    def rows(self, texts: Sequence[str]) -> list[list[int]]:
        """For each text, the rows of `vectors` that it consists of."""

    def arrays(self) -> Arrays:
        return {"vectors": self.vectors.astype(np.float16)}

    @staticmethod
    def load(arrays: Arrays) -> Embeddings:
        if "words" in arrays:
            return Words(arrays["words"].tobytes().decode().split("\n"), arrays["vectors"])
        from picsense.models.vocabulary import Vocabulary

        order = arrays["order"].tolist()
        vocabulary = Vocabulary(arrays["subwords"].tobytes(), order, len(order))
        return Subwords(vocabulary, arrays["vectors"], Form(None, *arrays["form"].tolist()))


class Words(Embeddings):
    """A vector for each lower-cased word. A word that has none is passed over."""

    def __init__(self, words: Sequence[str], vectors: NDArray[np.floating[Any]]) -> None:
        super().__init__(vectors)
        self._rows = dict(zip(words, range(len(vectors)), strict=True))

    @classmethod
    def read(cls, path: Path, texts: Sequence[str]) -> Words:
        """The file's most frequent words, and those of `texts`."""
        counts = Counter(chain.from_iterable(map(_words, texts)))
        words, vectors = read_word_vectors(path, counts)
        common = {word for word, _ in counts.most_common(_COMMON)}
        if 2 * (known := len(common.intersection(words))) < len(common):
            raise InputError(
                f"{path} has only {known:,} of the text's {len(common):,} commonest words. "
                "Give --vectors the source language's file first, and then the candidates'"
            )
        return cls(words, vectors)

    def rows(self, texts: Sequence[str]) -> list[list[int]]:
        rows = self._rows
        return [[rows[word] for word in _words(text) if word in rows] for text in texts]

    def arrays(self) -> Arrays:
        return super().arrays() | {"words": _as_array("\n".join(self._rows).encode())}


class Subwords(Embeddings):
    """The embeddings of a model from `picsense train`, which reads text in `form`."""

    def __init__(
        self, vocabulary: Vocabulary, vectors: NDArray[np.floating[Any]], form: Form
    ) -> None:
        if len(vocabulary) != len(vectors):
            raise ValueError("the subwords and their vectors differ in number")
        super().__init__(vectors)
        self._vocabulary, self.form = vocabulary, form

    @classmethod
    def of_model(cls, folder: Path) -> tuple[Subwords, Subwords]:
        """For its source, and for its target."""
        if not (folder / MANIFEST).is_file():
            raise ModelError(
                f"{folder} is no finished cgru or transformer from picsense train. "
                "Name such a folder, or give --vectors"
            )
        from picsense.models.model import load_model

        model = load_model(folder)
        shared = model.vocabulary, model.network.embedding.weight.detach().numpy()
        return cls(*shared, model.source), cls(*shared, model.target)

    def rows(self, texts: Sequence[str]) -> list[list[int]]:
        closed = self._vocabulary.encode(list(map(self._in_form, texts)))
        return [pieces[:-1] for pieces in closed]

    def arrays(self) -> Arrays:
        return super().arrays() | {
            "subwords": _as_array(self._vocabulary.model),
            "order": np.array(self._vocabulary.order, np.int32),
            "form": np.array([self.form.lowercased, self.form.tokenised, self.form.escaped]),
        }

    def _in_form(self, text: str) -> str:
        """Near enough to `Form.apply`, which is far slower and would escape a text twice."""
        text = _plain(text).lower() if self.form.lowercased else _plain(text)
        if self.form.tokenised:
            text = " ".join(_TOKEN.findall(text))
        return text.replace("'", "&apos;").replace('"', "&quot;") if self.form.escaped else text


def _plain(text: str) -> str:
    return unicodedata.normalize("NFC", html.unescape(text))


def _words(text: str) -> list[str]:
    return _TOKEN.findall(_plain(text).lower())


def _as_array(data: bytes) -> NDArray[np.uint8]:
    return np.frombuffer(data, np.uint8)
