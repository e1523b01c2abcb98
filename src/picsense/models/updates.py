"""Gradient steps: a network in the fastest precision, behind one float32 vector of its weights."""

from collections.abc import Callable, Sequence
from concurrent.futures import Executor

import torch
from torch import Tensor, nn

from picsense.models.workers import fastest_precision

_LONGEST_GRADIENT = 1.0


class Updater:
    """With all the weights in one vector, AdamW, clipping and averaging are one call each."""

    def __init__(self, network: nn.Module, device: torch.device) -> None:
        self._parameters = trainable(network)
        self.weights = nn.utils.parameters_to_vector(self._parameters).detach().to(device).float()
        network.to(device, fastest_precision(device))
        self._working = self.weights.to(fastest_precision(device), copy=True)
        nn.utils.vector_to_parameters(self._working, self._parameters)
        self.weights.grad = torch.zeros_like(self.weights)
        self._optimiser = torch.optim.AdamW(
            [self.weights], betas=(0.9, 0.98), weight_decay=0.01, fused=True
        )

    def update(
        self, losses: Sequence[Callable[[], Tensor]], pieces: int, rate: float, pool: Executor
    ) -> float:
        """One step down the mean of `losses` over `pieces`. Returns their sum."""

        def differentiate(compute: Callable[[], Tensor]) -> tuple[float, Tensor]:
            loss = compute()
            gradients = torch.autograd.grad(loss, self._parameters)
            return loss.item(), torch.cat([gradient.flatten() for gradient in gradients])

        assert self.weights.grad is not None
        total, gradient = 0.0, self.weights.grad.zero_()
        for loss, part in pool.map(differentiate, losses):  # Summed in order, to be repeatable.
            total += loss
            gradient += part
        gradient /= (gradient.dot(gradient).sqrt() / _LONGEST_GRADIENT).clamp(min=pieces)
        self._optimiser.param_groups[0]["lr"] = rate
        self._optimiser.step()
        self.use(self.weights)
        return total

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


def trainable(network: nn.Module) -> list[nn.Parameter]:
    return [parameter for parameter in network.parameters() if parameter.requires_grad]
