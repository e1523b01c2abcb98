"""A fitted random forest as plain arrays, which need neither scikit-learn nor a pickle."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

LEAF = -1


@dataclass(frozen=True)
class Trees:
    """The nodes of all trees, one tree after another. All arrays but `roots` have a row a node."""

    roots: NDArray[np.int32]
    columns: NDArray[np.int32]
    """The column that a node asks about, or `LEAF`."""
    thresholds: NDArray[np.float64]
    children: NDArray[np.int32]
    """For a value up to the threshold, and for one above it."""
    good: NDArray[np.float32]
    """The share of good candidates at the node."""

    @classmethod
    def of(cls, forest: Any) -> Trees:
        """From a `RandomForestClassifier` that was fitted to the classes False and True."""
        trees = [estimator.tree_ for estimator in forest.estimators_]
        sizes = [tree.node_count for tree in trees]
        roots = np.cumsum([0, *sizes[:-1]])
        children = np.concatenate([np.c_[t.children_left, t.children_right] for t in trees])
        columns = np.where(children[:, 0] < 0, LEAF, np.concatenate([t.feature for t in trees]))
        return cls(
            roots.astype(np.int32),
            columns.astype(np.int32),
            np.concatenate([tree.threshold for tree in trees]),
            (children + np.repeat(roots, sizes)[:, None]).astype(np.int32),
            np.concatenate([tree.value[:, 0, 1] for tree in trees]).astype(np.float32),
        )

    def check(self, width: int) -> None:
        """Raise `ValueError` unless every walk stays within the arrays and comes to an end."""
        nodes = len(self.columns)
        inner = np.flatnonzero(self.columns != LEAF)
        if not (
            (self.thresholds.shape, self.good.shape) == ((nodes,), (nodes,))
            and self.children.shape == (nodes, 2)
            and 0 <= self.roots.min() <= self.roots.max() < nodes
            and LEAF <= self.columns.min() <= self.columns.max() < width
            and (self.children[inner] > inner[:, None]).all()
            and (self.children[inner] < nodes).all()
        ):
            raise ValueError("its trees are broken")

    def probabilities(self, rows: NDArray[np.float32]) -> NDArray[np.float64]:
        """Of the class True. All rows go down all trees together, a level at a time."""
        nodes = np.tile(self.roots, len(rows))
        walking = np.arange(len(nodes))
        while len(walking := walking[self.columns[nodes[walking]] != LEAF]):
            at = nodes[walking]
            is_above = rows[walking // len(self.roots), self.columns[at]] > self.thresholds[at]
            nodes[walking] = self.children[at, is_above.view(np.uint8)]
        return np.asarray(self.good[nodes].reshape(-1, len(self.roots)).mean(1, np.float64))
