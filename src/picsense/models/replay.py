"""Recorded updates, for a GPU.

An update of a small network is a thousand kernels, each over sooner than Python can start the next.
Recorded as a CUDA graph, once for each shape of batch, they all start with one call.
"""

from collections.abc import Callable

import torch
from torch import Tensor, nn

from picsense.models.network import Dropout

Differentiate = Callable[[Tensor, Tensor, Dropout], tuple[Tensor, Tensor]]
"""From a batch's source and target to its loss and gradient."""


class _DrawnDropout(Dropout):
    """A recording would repeat the same window on the long mask for ever."""

    def __call__(self, x: Tensor) -> Tensor:
        return nn.functional.dropout(x, self.rate)


class Replayed:
    """The results hold until the next call."""

    def __init__(self, differentiate: Differentiate) -> None:
        self._differentiate = differentiate
        self._stream, self._memory = torch.cuda.Stream(), torch.cuda.graph_pool_handle()
        self._recordings: dict[object, tuple[torch.cuda.CUDAGraph, list[Tensor]]] = {}
        self._results: tuple[Tensor, Tensor] | None = None

    def __call__(self, source: Tensor, target: Tensor, drop: Dropout) -> tuple[Tensor, Tensor]:
        kind = source.shape, target.shape, drop.rate
        if kind not in self._recordings:
            inputs = [source.to("cuda", copy=True), target.to("cuda", copy=True)]
            self._recordings[kind] = self._record(inputs, _DrawnDropout(drop.rate)), inputs
        graph, inputs = self._recordings[kind]
        for place, batch in zip(inputs, (source, target), strict=True):
            place.copy_(batch, non_blocking=True)
        torch.cuda.manual_seed(drop.places.getrandbits(63))
        graph.replay()
        assert self._results
        return self._results

    def _record(self, inputs: list[Tensor], drop: Dropout) -> torch.cuda.CUDAGraph:
        (source, target), graph = inputs, torch.cuda.CUDAGraph()
        self._stream.wait_stream(torch.cuda.current_stream())
        with torch.cuda.stream(self._stream):
            # A rehearsal fills every cache. The recordings share their memory, so what has to
            # outlast one is copied out of it.
            rehearsed = self._differentiate(source, target, drop)
            self._results = self._results or rehearsed
            graph.capture_begin(self._memory)
            recorded = self._differentiate(source, target, drop)
            for place, result in zip(self._results, recorded, strict=True):
                place.copy_(result)
            graph.capture_end()
        torch.cuda.current_stream().wait_stream(self._stream)
        return graph
