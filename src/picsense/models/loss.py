"""The output layer, softmax and smoothed cross-entropy in one step."""

from typing import Any

import torch
from torch import Tensor, nn

from picsense.models.network import PAD

_CHUNK = 256  # Rows whose scores exist at a time, so that they stay in the processor's cache.


def cross_entropy(
    hidden: Tensor,
    vectors: Tensor,
    targets: Tensor,
    smoothing: float,
    pad: int = PAD,
    bias: Tensor | None = None,
) -> Tensor:
    """The summed negative log-probability of `targets` given `hidden @ vectors.T + bias`.

    Only its gradient is smoothed, so the value is a log-perplexity. The bias gets no gradient.
    """
    real = (targets != pad).flatten().nonzero()[:, 0]
    # Rows of zeros round the count up, for fewer shapes. They add nothing to any gradient.
    rows = nn.functional.pad(
        hidden.flatten(0, -2).index_select(0, real), (0, 0, 0, -len(real) % 32)
    )
    wanted = targets.flatten()[real]
    loss: Tensor = _CrossEntropy.apply(rows, vectors, wanted, smoothing, bias)  # type: ignore[no-untyped-call]
    return loss


class _CrossEntropy(torch.autograd.Function):
    """The scores' gradient is the softmax less the target, so one forward pass yields it."""

    @staticmethod
    def forward(
        ctx: Any,
        hidden: Tensor,
        vectors: Tensor,
        targets: Tensor,
        smoothing: float,
        bias: Tensor | None,
    ) -> Tensor:
        total = hidden.new_zeros((), dtype=torch.float32)
        # Smoothing moves the target towards the mean vector, which needs no pass over the scores.
        for_hidden = (-smoothing * vectors.mean(dim=0)).repeat(len(hidden), 1)
        for_vectors = None
        if vectors.requires_grad:
            for_vectors = (-smoothing / len(vectors) * hidden.sum(dim=0)).repeat(len(vectors), 1)
        size = _CHUNK if hidden.is_cpu else len(hidden)
        scores = hidden.new_empty(min(size, len(hidden)), len(vectors))
        for rows, wanted, gradient in zip(
            *(x.split(size) for x in (hidden, targets, for_hidden)), strict=True
        ):
            errors = torch.mm(rows, vectors.T, out=scores[: len(rows)])
            if bias is not None:
                errors += bias
            torch.softmax(errors, dim=1, out=errors)
            places = torch.arange(len(wanted), device=rows.device), wanted
            right = errors[places].float()
            total -= right.clamp(min=1e-30).log().sum()
            if hidden.requires_grad:
                errors[places] = (right - (1 - smoothing)).to(errors.dtype)
                gradient.addmm_(errors, vectors)
                if for_vectors is not None:
                    for_vectors.addmm_(errors.T, rows)
        ctx.gradients = for_hidden, for_vectors
        return total

    @staticmethod
    def backward(ctx: Any, scale: Tensor) -> tuple[Tensor, Tensor | None, None, None, None]:
        for_hidden, for_vectors = ctx.gradients
        scaled = None if for_vectors is None else for_vectors * scale
        return for_hidden * scale, scaled, None, None, None
