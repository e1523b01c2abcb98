"""A learnt selector as a part of the pipeline, and its folder. Loading one runs no code from it."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import batched, chain
from pathlib import Path
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from picsense.errors import InputError, ModelError
from picsense.formats.files import replacing
from picsense.models.manifest import check_format, diagnosing
from picsense.rank.learnt import Arrays
from picsense.rank.learnt.examples import picture_vector
from picsense.rank.learnt.forest import Forest
from picsense.rank.selectors import best_first
from picsense.types import Candidate, Segment

FORMAT = 1
FILE = "selector.safetensors"
FEATURE = "learnt"

_BATCH = 512  # candidates


class Classifier(Protocol):
    @property
    def arch(self) -> str: ...

    def scores(
        self, sources: Sequence[str], pictures: NDArray[np.float32], lists: Sequence[Sequence[str]]
    ) -> list[float]:
        """For each candidate, list after list. The higher, the better."""

    def arrays(self) -> Arrays: ...


@dataclass(frozen=True)
class LearntSelector:
    classifier: Classifier
    usual_picture: NDArray[np.float32]
    """The mean of the training pictures, which stands in for a missing one."""

    @property
    def arch(self) -> str:
        return self.classifier.arch

    @property
    def picture_width(self) -> int:
        return len(self.usual_picture)

    def add(self, segments: Sequence[Segment], lists: Sequence[Sequence[Candidate]]) -> None:
        """Give each candidate the feature `FEATURE`: the forest's probability, the RNN's margin."""
        pairs = [pair for pair in zip(segments, lists, strict=True) if pair[1]]
        step = max(_BATCH // max(map(len, lists)), 1) if pairs else 1
        for batch in batched(pairs, step):
            some_segments, some_lists = zip(*batch, strict=True)
            scores = self.classifier.scores(
                [segment.text for segment in some_segments],
                np.stack(list(map(self._picture, some_segments)), dtype=np.float32),
                [[candidate.text for candidate in candidates] for candidates in some_lists],
            )
            for candidate, score in zip(chain.from_iterable(some_lists), scores, strict=True):
                candidate.features[FEATURE] = score

    def order(self, candidates: Sequence[Candidate]) -> list[Candidate]:
        return best_first(candidates, lambda candidate: candidate.features[FEATURE])

    def rerank(
        self, segments: Sequence[Segment], lists: Sequence[Sequence[Candidate]]
    ) -> list[list[Candidate]]:
        self.add(segments, lists)
        return list(map(self.order, lists))

    def save(self, folder: Path) -> None:
        """All in one file, so that a folder never holds halves of two selectors."""
        from safetensors.numpy import save

        arrays = self.classifier.arrays() | {
            "format": np.array([FORMAT]),
            "picture": self.usual_picture,
        }
        with replacing(folder / FILE) as partial:
            folder.mkdir(parents=True, exist_ok=True)
            partial.write_bytes(save(arrays, {"arch": self.arch}))

    def _picture(self, segment: Segment) -> NDArray[np.float32]:
        if (vector := picture_vector(segment)) is None:
            return self.usual_picture
        if len(vector) != self.picture_width:
            raise InputError(
                f"the selector learnt from {self.picture_width} values a picture, but is given "
                f"{len(vector)}. Make the features with picsense features"
            )
        return vector


def load_selector(folder: Path) -> LearntSelector:
    from safetensors import SafetensorError, safe_open

    if not (folder / FILE).is_file():
        raise ModelError(f"{folder} holds no selector. Name a folder from picsense train-selector")
    with diagnosing(folder, RuntimeError, SafetensorError):
        with safe_open(folder / FILE, "numpy") as file:
            check_format(folder, file.get_tensor("format").item(), FORMAT)
            names, arch = file.keys(), file.metadata()["arch"]
            arrays = {name: file.get_tensor(name) for name in names}
        picture = arrays["picture"]
        if arch == "forest":
            return LearntSelector(Forest.load(arrays, len(picture)), picture)
        from picsense.rank.learnt.rnn import Rnn

        return LearntSelector(Rnn.load(arrays, len(picture)), picture)
