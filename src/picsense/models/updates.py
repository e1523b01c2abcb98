"""Gradient steps: a network in the fastest precision, behind one float32 vector of its weights."""

from collections.abc import Sequence
from concurrent.futures import Executor

import torch
from torch import Tensor, nn

from picsense.models.learners import Learner
from picsense.models.loss import Loss
from picsense.models.network import Dropout, trainable
from picsense.models.replay import Differentiate, Replayed
from picsense.models.settings import Settings
from picsense.models.workers import fastest_precision

_LONGEST_GRADIENT = 1.0

Batch = tuple[Tensor, Tensor, Dropout]
"""The padded source and target."""


class Updater:
    """With all the weights in one vector, AdamW, clipping and averaging are one call each."""

    def __init__(self, learner: Learner, settings: Settings, device: torch.device) -> None:
        self._learner, self._loss = learner, Loss(settings.smoothing, settings.consistency)
        network = learner.network
        self._parameters = trainable(network)
        self.weights = nn.utils.parameters_to_vector(self._parameters).detach().to(device).float()
        network.to(device, fastest_precision(device))
        self._working = self.weights.to(fastest_precision(device), copy=True)
        nn.utils.vector_to_parameters(self._working, self._parameters)
        self.weights.grad, self._widened = (torch.zeros_like(self.weights) for _ in range(2))
        self._optimiser = torch.optim.AdamW(
            [self.weights], betas=(0.9, 0.98), weight_decay=settings.weight_decay, fused=True
        )
        self._run: Differentiate = self._differentiate
        if device.type == "cuda" and settings.arch != "adapters":  # Those wait for the GPU midway.
            self._run = Replayed(self._differentiate)

    def update(self, batches: Sequence[Batch], pieces: int, rate: float, pool: Executor) -> float:
        """One step down the batches' loss for each of their `pieces`. Returns the summed loss."""
        assert self.weights.grad is not None
        losses, gradient = list[Tensor](), self.weights.grad
        for loss, part in pool.map(lambda batch: self._run(*batch), batches):
            # In order, to be repeatable. Adding across precisions would allocate a copy each time.
            if losses:
                gradient += self._widened.copy_(part)
            else:
                gradient.copy_(part)
            losses.append(loss)
        gradient /= (gradient.dot(gradient).sqrt() / _LONGEST_GRADIENT).clamp(min=pieces)
        self._optimiser.param_groups[0]["lr"] = rate
        self._optimiser.step()
        self.use(self.weights)
        return sum(loss.item() for loss in losses)

    def use(self, weights: Tensor) -> None:
        """Run the network with these weights, until the next update."""
        self._working.copy_(weights)

    def state(self) -> dict[str, Tensor]:
        return {"weights": self.weights, **self._optimiser.state[self.weights]}

    def restore(self, state: dict[str, Tensor]) -> None:
        moments = {
            name: tensor.to(self.weights.device, copy=True) for name, tensor in state.items()
        }
        self.use(self.weights.copy_(moments.pop("weights")))
        self._optimiser.state[self.weights] = moments

    def _differentiate(
        self, source: Tensor, target: Tensor, drop: Dropout
    ) -> tuple[Tensor, Tensor]:
        source, target = (side.repeat(self._loss.readings, 1) for side in (source, target))
        loss = self._learner.loss(source, target, drop, self._loss)
        gradients = torch.autograd.grad(loss, self._parameters)
        return loss.detach(), torch.cat([gradient.flatten() for gradient in gradients])
