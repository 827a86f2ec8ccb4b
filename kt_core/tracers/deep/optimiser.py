"""AdamW (Loshchilov and Hutter 2019), with a running average of the weights (Polyak 1992)."""

from copy import deepcopy

import torch
from torch import Tensor
from torch.optim.adamw import adamw

from kt_core.tracers.deep.network import Network

WEIGHT_DECAY = 0.1
LONGEST_GRADIENT = 1.0
AVERAGE_SPAN = 0.3
"""The share of the updates so far that the average mostly rests on."""


class Optimiser:
    """Calls PyTorch's `adamw` function. Its optimiser classes load the compiler, which is slow to
    import and sets an environment variable."""

    def __init__(self, network: Network, learning_rate: float) -> None:
        self.learning_rate = learning_rate
        self.weights = list(network.parameters())
        self.average = deepcopy(network)
        """Steadier than the network itself, which chases the noise of the latest batch."""
        self.means = [torch.zeros_like(weights) for weights in self.weights]
        self.squares = [torch.zeros_like(weights) for weights in self.weights]
        self.updates = [torch.zeros(()) for _ in self.weights]

    def descend(self, loss: Tensor) -> None:
        gradients = list(torch.autograd.grad(loss, self.weights, materialize_grads=True))
        with torch.no_grad():
            length = torch.nn.utils.get_total_norm(gradients)
            shrink = (LONGEST_GRADIENT / length).clamp(max=1)
            adamw(
                self.weights,
                [gradient * shrink for gradient in gradients],
                self.means,
                self.squares,
                [],
                self.updates,
                foreach=True,
                amsgrad=False,
                beta1=0.9,
                beta2=0.999,
                lr=self.learning_rate,
                weight_decay=WEIGHT_DECAY,
                eps=1e-8,
                maximize=False,
            )
            share = 1 / (1 + AVERAGE_SPAN * float(self.updates[0]))
            for mean, latest in zip(self.average.parameters(), self.weights, strict=True):
                mean.lerp_(latest, share)
