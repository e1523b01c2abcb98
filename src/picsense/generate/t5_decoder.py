"""Running the graphs of `t5_graphs`, for one batch of sentences at a time."""

from collections.abc import Sequence
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from picsense.downloads import loading, onnx_session
from picsense.generate.pruning import Extensions, Hypothesis
from picsense.machine import spare_the_allocator

if TYPE_CHECKING:
    from numpy.typing import NDArray

START, END, UNKNOWN = 0, 1, 2

_MASKED = np.float32(-1e9)
_LEAST_GOING = 0.6  # The share of a batch's sentences below which copying the rest pays.


class Network:
    """Threads may share one. Each graph is loaded when it is first asked for."""

    def __init__(self, folder: Path) -> None:
        spare_the_allocator()
        self.graph = cache(partial(onnx_session, folder, fixed_shapes=False))
        with loading(folder), np.load(folder / "tables.npz") as tables:
            self.embeddings = np.load(folder / "embeddings.npy", mmap_mode="r")
            self.tables = dict(tables)
        for name in ("encoder", "decoder"):
            self.graph(name)

    def bias(self, stack: str, queries: NDArray[Any], keys: int) -> NDArray[np.float32]:
        """(1, heads, queries, keys), for queries at these positions."""
        table = self.tables[stack]
        reach = table.shape[1] // 2
        distances = (np.arange(keys) - queries[:, None]).clip(-reach, reach)
        return np.ascontiguousarray(table[None, :, distances + reach])


class Decoder:
    """A sentence may have the pieces of the `head`, and those that it has `opened`."""

    def __init__(
        self,
        network: Network,
        sources: Sequence[Sequence[int]],
        head: str,
        opened: Sequence[set[int]],
        count: int,
    ) -> None:
        self._network, self._head, self._count = network, network.graph(head), count
        self._sentences = np.arange(len(sources))
        lengths = np.array([len(source) for source in sources])
        positions = np.arange(lengths.max())
        self._padding = ((positions >= lengths[:, None]) * _MASKED)[:, None, None]
        inputs = {
            "vectors": network.embeddings[np.concatenate(sources)],
            "bias": network.bias("encoder", positions, len(positions)) + self._padding,
        }
        self._memory = network.graph("encoder").run(None, inputs | _layout(lengths))
        self._past = [np.zeros_like(memory[:1, :, :0]) for memory in self._memory]
        more = np.setdiff1d([START, *set().union(*opened)], network.tables[head])
        self._pieces = np.concatenate([network.tables[head], more])
        self._more = np.ascontiguousarray(network.embeddings[more].T)
        self._closed = np.array([~np.isin(more, list(own)) for own in opened]) * _MASKED

    def extend(self, hypotheses: Sequence[Hypothesis]) -> Extensions:
        sentences = [hypothesis.sentence for hypothesis in hypotheses]
        inputs = {
            "vectors": self._read(hypotheses, sentences),
            "more": self._more,
            "closed": self._closed[sentences],
            "count": np.array([self._count]),
        }
        scores, places = self._head.run(None, inputs)
        rows = zip(scores.tolist(), self._pieces[places].tolist(), strict=True)
        return [list(zip(*row, strict=True)) for row in rows]

    def _read(self, hypotheses: Sequence[Hypothesis], sentences: Sequence[int]) -> Any:
        """The decoder's output for each hypothesis' last piece."""
        counts = np.bincount(sentences, minlength=self._sentences[-1] + 1)[self._sentences]
        if len(going := np.flatnonzero(counts)) < _LEAST_GOING * len(counts):
            counts, self._sentences = counts[going], self._sentences[going]
            self._padding, self._memory = self._padding[going], [m[going] for m in self._memory]
        step = len(hypotheses[0].pieces)
        last = [hypothesis.pieces[-1] if step else START for hypothesis in hypotheses]
        inputs = {
            "vectors": self._network.embeddings[last],
            "bias": self._network.bias("decoder", np.array([step]), step + 1),
            "padding": self._padding.repeat(counts.max(), axis=2),
            "parents": np.array([hypothesis.parent for hypothesis in hypotheses]),
            **{f"past.{i}": past for i, past in enumerate(self._past)},
            **{f"memory.{i}": memory for i, memory in enumerate(self._memory)},
        }
        output, *self._past = self._network.graph("decoder").run(None, inputs | _layout(counts))
        return output


def _layout(counts: NDArray[Any]) -> dict[str, NDArray[Any]]:
    """For sentences with so many rows each: the row in each slot, and the slot of each row."""
    is_filled = np.arange(counts.max()) < counts[:, None]
    slots = np.zeros(is_filled.shape, np.int64)
    slots[is_filled] = np.arange(counts.sum())
    return {"slots": slots, "places": np.flatnonzero(is_filled)}
