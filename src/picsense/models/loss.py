"""The output layer, softmax and smoothed cross-entropy in one step."""

from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor, nn

from picsense.models.network import MASKED, PAD

_CHUNK = 256  # Rows whose scores exist at a time, so that they stay in the processor's cache.


@dataclass(frozen=True)
class Loss:
    """The summed negative log-probability. The settings change only its gradient."""

    smoothing: float = 0.0
    consistency: float = 0.0
    """R-Drop's α (Liang et al. 2021): how hard two readings under dropout are made to agree."""

    @property
    def readings(self) -> int:
        return 2 if self.consistency else 1

    def __call__(
        self,
        hidden: Tensor,
        vectors: Tensor,
        targets: Tensor,
        pad: int = PAD,
        bias: Tensor | None = None,
    ) -> Tensor:
        """Of `targets` given `hidden @ vectors.T + bias`. The bias gets no gradient.

        The batch holds its sentences once for each reading, and the result is the readings' mean.
        """
        hidden = hidden.reshape(self.readings, -1, hidden.shape[-1])
        targets = targets.reshape(self.readings, -1)[0]
        real = targets != pad
        # Rows of zeros add nothing to any gradient.
        if hidden.is_cpu:
            kept = real.nonzero()[:, 0]
            more = -len(kept) % 32  # For fewer shapes.
            hidden = nn.functional.pad(hidden.index_select(1, kept), (0, 0, 0, more))
            targets, real = (nn.functional.pad(x[kept], (0, more)) for x in (targets, real))
        else:  # A recorded update has fixed shapes.
            hidden = hidden * real[:, None]
        loss: Tensor = _CrossEntropy.apply(hidden, vectors, targets, real, bias, self)
        return loss / self.readings


class _CrossEntropy(torch.autograd.Function):
    """The scores' gradient is the softmax less the target, so one forward pass yields it."""

    @staticmethod
    def forward(
        ctx: Any,
        hidden: Tensor,
        vectors: Tensor,
        targets: Tensor,
        real: Tensor,
        bias: Tensor | None,
        loss: Loss,
    ) -> Tensor:
        (readings, length, _), count = hidden.shape, len(vectors)
        total = hidden.new_zeros((), dtype=torch.float32)
        # Smoothing moves the target towards the mean vector, which needs no pass over the scores.
        for_hidden = (-loss.smoothing * vectors.mean(dim=0)).repeat(readings, length, 1)
        for_vectors, learns_vectors = None, vectors.requires_grad
        if not hidden.is_cpu:  # A GPU's fast products need rows of a multiple of eight.
            vectors = nn.functional.pad(vectors, (0, 0, 0, -count % 8))
        if learns_vectors:
            for_vectors = (-loss.smoothing / count * hidden.sum((0, 1))).repeat(len(vectors), 1)
        size = min(_CHUNK // readings, length) if hidden.is_cpu else length
        scores = hidden.new_empty(readings * size, len(vectors))
        for part in (slice(start, start + size) for start in range(0, length, size)):
            rows = hidden[:, part].flatten(0, 1)
            errors = torch.mm(rows, vectors.T, out=scores[: len(rows)])
            if bias is not None:
                errors[:, :count] += bias
            errors[:, count:] = MASKED
            torch.softmax(errors, dim=1, out=errors)
            by_reading = errors.view(readings, -1, len(vectors))
            # Not `scatter_`, which in bfloat16 makes two copies of all the scores.
            wanted = ..., torch.arange(by_reading.shape[1], device=targets.device), targets[part]
            right = by_reading[wanted].float()
            total -= (right.clamp(min=1e-30).log() * real[part]).sum()
            if not hidden.requires_grad:
                continue
            pull = _pull(by_reading, hidden[:, part], vectors, loss) if loss.consistency else None
            by_reading[wanted] = (right - (1 - loss.smoothing)).to(errors.dtype)
            if pull is not None:
                by_reading += pull
            for_hidden[:, part] += by_reading @ vectors
            if for_vectors is not None:
                for_vectors.addmm_(errors.T, rows)
        ctx.gradients = for_hidden, None if for_vectors is None else for_vectors[:count]
        return total

    @staticmethod
    def backward(ctx: Any, scale: Tensor) -> tuple[Tensor | None, ...]:
        return *(None if g is None else g * scale for g in ctx.gradients), None, None, None, None


def _pull(chances: Tensor, hidden: Tensor, vectors: Tensor, loss: Loss) -> Tensor:
    """The scores' gradient of α/2 × (KL(p‖q) + KL(q‖p)), for two readings p and q.

    For p it is α/2 × (p − q + p × (d − p·d)), where d is p's scores less q's.
    """
    weight = loss.consistency / 2
    apart = weight * (hidden - hidden.flip(0))
    expected = ((chances @ vectors) * apart).sum(dim=-1, keepdim=True)
    pull = (apart @ vectors.T).sub_(expected - weight).mul_(chances)
    for own, other in ((0, 1), (1, 0)):
        pull[own].sub_(chances[other], alpha=weight)
    return pull
