"""N-best lists in columns, for the arithmetic that runs over every candidate at once."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, islice, pairwise

import numpy as np
from numpy.typing import NDArray

from picsense.types import Candidate

TOTAL = "total"
"""The feature that holds a list's own score: a natural logarithm, higher for better."""

Integers = NDArray[np.intp]
Floats = NDArray[np.float64]


def is_sparse(name: str) -> bool:
    """Moses' rule: a feature with `_` in its name has one value, and is 0 where it is absent."""
    return "_" in name


def starts_of(lengths: Sequence[int] | Integers) -> Integers:
    """Where each of several stretches begins, and then where the last one ends."""
    return np.concatenate([[0], np.cumsum(lengths, dtype=np.intp)])


@dataclass(frozen=True)
class Features:
    """Named values in compressed rows: row `i` is the stretch `starts[i]:starts[i + 1]`."""

    names: list[str]
    starts: Integers
    columns: NDArray[np.uint32]
    values: Floats

    @classmethod
    def from_rows(cls, rows: Sequence[Mapping[str, float]]) -> Features:
        numbers = {name: i for i, name in enumerate(dict.fromkeys(chain.from_iterable(rows)))}
        return cls(
            list(numbers),
            starts_of(list(map(len, rows))),
            np.fromiter(map(numbers.__getitem__, chain.from_iterable(rows)), np.uint32),
            np.fromiter(chain.from_iterable(row.values() for row in rows), float),
        )

    @classmethod
    def from_matrix(cls, names: Sequence[str], matrix: Floats) -> Features:
        height, width = matrix.shape
        columns = np.tile(np.arange(width, dtype=np.uint32), height)
        return cls(list(names), np.arange(height + 1) * width, columns, matrix.ravel())

    @classmethod
    def stack(cls, parts: Sequence[Features]) -> Features:
        names = list(dict.fromkeys(name for part in parts for name in part.names))
        numbers = {name: i for i, name in enumerate(names)}
        columns = [np.array([numbers[n] for n in p.names], np.uint32)[p.columns] for p in parts]
        return cls(
            names,
            starts_of(np.concatenate([np.diff(part.starts) for part in parts])),
            np.concatenate(columns),
            np.concatenate([part.values for part in parts]),
        )

    def rows(self) -> Iterator[dict[str, float]]:
        names = np.array(self.names, object)[self.columns].tolist()
        values = self.values.tolist()
        for start, end in pairwise(self.starts.tolist()):
            yield dict(zip(names[start:end], values[start:end], strict=False))


@dataclass(frozen=True)
class NbestTable:
    """Every candidate of a list. Sentence `i` has the rows `starts[i]:starts[i + 1]`."""

    texts: list[str]
    starts: Integers
    totals: Floats
    features: Features

    @classmethod
    def from_candidates(cls, lists: Sequence[Sequence[Candidate]]) -> NbestTable:
        """Values that a sentence's candidates share get a name and no place in the rows.

        They cancel wherever two of them are compared, and a table is for nothing else.
        """
        candidates = list(chain.from_iterable(lists))
        rows: list[Mapping[str, float]] = []
        shared: dict[str, float] = {}
        for group in filter(None, lists):
            if all(candidate.shared is group[0].shared for candidate in group):
                shared.update(group[0].shared)
                rows += (candidate.features for candidate in group)
            else:
                rows += ({**candidate.features, **candidate.shared} for candidate in group)
        features = Features.from_rows(rows)
        return cls(
            [candidate.text for candidate in candidates],
            starts_of(list(map(len, lists))),
            np.array([candidate.features.get(TOTAL, 0.0) for candidate in candidates]),
            replace(features, names=list(dict.fromkeys([*features.names, *shared]))),
        )

    def candidate_lists(self) -> list[list[Candidate]]:
        """Each sentence's candidates, with the list's own score as the feature `total`."""
        rows = zip(self.texts, self.features.rows(), self.totals.tolist(), strict=True)
        return [
            [
                Candidate(text, "", rank, features | {TOTAL: total})
                for rank, (text, features, total) in enumerate(islice(rows, size))
            ]
            for size in np.diff(self.starts).tolist()
        ]

    def __len__(self) -> int:
        """The number of sentences."""
        return len(self.starts) - 1

    @cached_property
    def sentences(self) -> Integers:
        """The sentence of each row."""
        return np.repeat(np.arange(len(self)), np.diff(self.starts))

    def text_lists(self) -> list[list[str]]:
        return [self.texts[start:end] for start, end in pairwise(self.starts.tolist())]

    @cached_property
    def may_win(self) -> NDArray[np.bool_]:
        """Which rows compete. An empty candidate does only where its sentence has no other."""
        filled = np.fromiter(map(bool, map(str.strip, self.texts)), bool, len(self.texts))
        lacks_others = np.isin(self.sentences, self.sentences[filled], invert=True, kind="table")
        return np.asarray(filled | lacks_others)
