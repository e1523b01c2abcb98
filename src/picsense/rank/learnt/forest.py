"""The random forest, over the picture and the SIF vectors of the source and the candidate."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from picsense.rank.learnt import Arrays, part, under
from picsense.rank.learnt.embeddings import Embeddings
from picsense.rank.learnt.examples import Example
from picsense.rank.learnt.settings import ForestSettings
from picsense.rank.learnt.sif import Sif
from picsense.rank.learnt.trees import Trees


@dataclass(frozen=True)
class Forest:
    source: Sif
    target: Sif
    trees: Trees

    arch = "forest"

    @classmethod
    def fit(
        cls,
        examples: Sequence[Example],
        source: Embeddings,
        target: Embeddings,
        settings: ForestSettings,
        threads: int,
        on_update: Callable[[int, int], None],
    ) -> Forest:
        from sklearn.ensemble import RandomForestClassifier

        sources, lists = [e.source for e in examples], [e.texts for e in examples]
        encoders = Sif.fit(source, sources), Sif.fit(target, list(chain.from_iterable(lists)))
        rows = _rows(*encoders, sources, np.stack([e.picture for e in examples]), lists)
        is_good = np.concatenate([example.is_good for example in examples])
        forest = RandomForestClassifier(
            max_samples=min(settings.sample, len(rows)),
            min_samples_leaf=settings.leaf,
            random_state=settings.seed,
            n_jobs=threads,
            warm_start=True,  # To tell the progress. The trees are the same as when grown at once.
        )
        step = 10 * threads
        for grown in (*range(step, settings.trees, step), settings.trees):
            forest.set_params(n_estimators=grown).fit(rows, is_good)
            on_update(grown, settings.trees)
        return cls(*encoders, Trees.of(forest))

    def scores(
        self, sources: Sequence[str], pictures: NDArray[np.float32], lists: Sequence[Sequence[str]]
    ) -> list[float]:
        rows = _rows(self.source, self.target, sources, pictures, lists)
        return list(self.trees.probabilities(rows).tolist())

    def arrays(self) -> Arrays:
        return (
            under("source", self.source.arrays())
            | under("target", self.target.arrays())
            | under("trees", vars(self.trees))
        )

    @classmethod
    def load(cls, arrays: Arrays, picture_width: int) -> Forest:
        source, target = Sif.load(part("source", arrays)), Sif.load(part("target", arrays))
        trees = Trees(**part("trees", arrays))
        trees.check(picture_width + len(source.direction) + len(target.direction))
        return cls(source, target, trees)


def _rows(
    source: Sif,
    target: Sif,
    sources: Sequence[str],
    pictures: NDArray[np.float32],
    lists: Sequence[Sequence[str]],
) -> NDArray[np.float32]:
    """A row for each candidate. They are laid out by column, which is how a tree reads them."""
    shared = np.hstack([pictures, source(sources)]).T  # (values, sentences)
    own = target(list(chain.from_iterable(lists))).T  # (values, candidates)
    columns = np.empty((len(shared) + len(own), own.shape[1]), np.float32)
    sentences = np.repeat(np.arange(len(lists)), list(map(len, lists)))
    # In its default mode, `take` would fill a copy as large as the result first.
    shared.take(sentences, axis=1, out=columns[: len(shared)], mode="clip")
    columns[len(shared) :] = own
    return columns.T
