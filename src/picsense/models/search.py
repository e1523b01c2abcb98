"""Batched beam search with one network or an ensemble."""

import math
from collections.abc import Sequence
from concurrent.futures import Executor
from dataclasses import dataclass

import torch
from torch import Tensor

from picsense.models.batches import Pieces, padded, runs
from picsense.models.network import END, PAD, UNKNOWN, Network

_CPU_BATCH, _GPU_BATCH = 4096, 65536  # Source pieces times the beam.


@dataclass(frozen=True)
class Hypothesis:
    pieces: Pieces
    """Without the closing `END`."""
    members: list[float]
    """Each network's log-probability, that of `END` included."""
    cut: bool
    """Whether it reached the longest length allowed, and was made to end."""

    @property
    def score(self) -> float:
        """The networks' mean log-probability for each piece."""
        return sum(self.members) / len(self.members) / (len(self.pieces) + 1)


def search_all(
    networks: Sequence[Network],
    sources: Sequence[Pieces],
    beam: int,
    pool: Executor,
    longest: int | None = None,
) -> list[list[Hypothesis]]:
    """`beam_search` for any number of sentences, in batches of like length."""
    order = sorted(range(len(sources)), key=lambda i: -len(sources[i]))
    size = _CPU_BATCH if networks[0].output_vectors.is_cpu else _GPU_BATCH
    ranked = [sources[i] for i in order]
    batches = [ranked[run] for run in runs([len(source) * beam for source in ranked], size)]
    found = pool.map(lambda batch: beam_search(networks, batch, beam, longest), batches)
    by_index = dict(zip(order, (each for batch in found for each in batch), strict=True))
    return [by_index[i] for i in range(len(sources))]


@torch.inference_mode()
def beam_search(
    networks: Sequence[Network], sources: Sequence[Pieces], beam: int, longest: int | None = None
) -> list[list[Hypothesis]]:
    """Up to `beam` translations of each source, best first, of at most `longest` pieces.

    The beam stays full. A sentence leaves the batch once `beam` hypotheses have ended that score
    better, for each piece, than any that goes on. A sentence costs O(length × beam × outputs).
    """
    device = networks[0].output_vectors.device
    states = [network.encode(padded(sources, device)) for network in networks]
    limits = torch.tensor([longest or 2 * len(source) + 10 for source in sources], device=device)
    ended: list[list[Hypothesis]] = [[] for _ in sources]
    active = list(range(len(sources)))
    pieces = torch.full((len(sources), 1), END, device=device)  # (hypotheses, steps so far)
    scores = torch.zeros(len(sources), len(networks), device=device)  # (hypotheses, networks)
    while active:
        steps = [
            _log_probabilities(network, network.decode(state, pieces[:, -1:]))
            for network, state in zip(networks, states, strict=True)
        ]
        at_limit = limits[active] < pieces.shape[1]
        # At most half of twice the beam can end, so enough always go on.
        totals, parents, chosen = _best_extensions(steps, scores.sum(1), at_limit, 2 * beam)
        scores = scores[parents] + torch.stack([step[parents, chosen] for step in steps], dim=-1)
        ends = chosen == END
        i, j = (ends & totals.isfinite())[:, :beam].nonzero(as_tuple=True)
        for place, text, members, cut in zip(
            *(x.tolist() for x in (i, pieces[parents[i, j], 1:], scores[i, j], at_limit[i])),
            strict=True,
        ):
            ended[active[place]].append(Hypothesis(text, members, cut))
        scores[ends | ~totals.isfinite()] = -math.inf
        leaders = (scores.mean(dim=2).amax(dim=1) / pieces.shape[1]).tolist()
        going = [n for n, best in enumerate(leaders) if _can_place(best, ended[active[n]], beam)]
        active = [active[n] for n in going]
        i = torch.tensor(going, dtype=torch.long, device=device)[:, None]
        j = ends[i[:, 0]].argsort(dim=1, stable=True)[:, :beam]
        rows, scores = parents[i, j].flatten(), scores[i, j].flatten(0, 1)
        pieces = torch.cat([pieces[rows], chosen[i, j].view(-1, 1)], dim=1)
        for state in states:
            state.keep(rows, i[:, 0])
    return [sorted(found, key=lambda h: -h.score)[:beam] for found in ended]


def _can_place(score: float, ended: Sequence[Hypothesis], beam: int) -> bool:
    return score > -math.inf and sum(hypothesis.score >= score for hypothesis in ended) < beam


def _log_probabilities(network: Network, hidden: Tensor) -> Tensor:
    """(hypotheses, outputs), with no chance for the pieces that stand for no text."""
    step = (hidden[:, 0] @ network.output_vectors.T).log_softmax(dim=1, dtype=torch.float32)
    step[:, PAD] = step[:, UNKNOWN] = -math.inf
    return step


def _best_extensions(
    steps: Sequence[Tensor], so_far: Tensor, at_limit: Tensor, count: int
) -> tuple[Tensor, Tensor, Tensor]:
    """The total score, parent row and piece of each sentence's best extensions, best first."""
    step = sum(steps[1:], steps[0])
    sentences, each = len(at_limit), len(step) // len(at_limit)
    if at_limit.any():
        step = step.clone()
        step[at_limit.repeat_interleave(each), END + 1 :] = -math.inf
    best, pieces = step.topk(min(count, step.shape[1]), sorted=False)
    candidates = (best + so_far[:, None]).view(sentences, -1)
    totals, places = candidates.topk(min(count, candidates.shape[1]))
    first_rows = torch.arange(0, len(step), each, device=step.device)[:, None]
    return (
        totals,
        first_rows + places // best.shape[1],
        pieces.view(sentences, -1).gather(1, places),
    )
