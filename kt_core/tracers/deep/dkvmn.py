"""The dynamic key-value memory network (Zhang, Shi, King and Yeung 2017).

A question is spread over a few latent concepts by its likeness to their keys. Its answer erases
from and adds to their values. Beyond the differences of every `Network`, it reads mastery by
asking about a named concept, where the paper reads one slot.
"""

from typing import Any

import torch
from torch import Tensor, nn

from kt_core.tracers.deep.batches import Batch, Probes, pick
from kt_core.tracers.deep.network import Dropout, Head, Network
from kt_core.tracers.deep.tracer import NeuralTracer

SLOTS = 16
FIRST_ERASE = -1.5
"""Log-odds. Before training, an answer overwrites little of what is remembered."""


class Recurrence(torch.autograd.Function):
    """x[n + 1] = keep[n] × x[n] + add[n] along axis 1, from x[0] = `first`.

    The gradient is the same recurrence run backward, which saves recording every step.
    """

    @staticmethod
    def forward(context: Any, first: Tensor, keep: Tensor, add: Tensor) -> Tensor:
        values = torch.cat([first[:, None], add], dim=1)
        steps = values.unbind(1)
        for earlier, later, share in zip(steps[:-1], steps[1:], keep.unbind(1), strict=True):
            later.addcmul_(share, earlier)
        context.save_for_backward(keep, values)
        return values

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        keep, values = context.saved_tensors
        total = gradient.clone()
        steps, shares = total.unbind(1), keep.unbind(1)
        for n in reversed(range(len(shares))):
            steps[n].addcmul_(shares[n], steps[n + 1])
        return total[:, 0], total[:, 1:] * values[:, :-1], total[:, 1:]


class DKVMNNetwork(Network):
    def __init__(self, items: int, concepts: int, width: int) -> None:
        super().__init__(items, concepts, width)
        self.keys = nn.Linear(width, SLOTS, bias=False)
        self.first_values = nn.Parameter(torch.empty(SLOTS, width))
        self.erase = nn.Linear(width, width)
        self.add = nn.Linear(width, width)
        self.head = Head(2 * width, width)

    def initialise(self, random: torch.Generator) -> None:
        super().initialise(random)
        self.keys.weight.mul_(3)
        self.first_values.zero_()
        self.erase.bias.fill_(FIRST_ERASE)
        self.head[0].weight[:, self.width :] = 0

    def address(self, question: Tensor) -> Tensor:
        """Each question's share in each slot."""
        return self.keys(question).softmax(dim=-1)

    def write(self, address: Tensor, answer: Tensor) -> Tensor:
        """The values: runs × (answers + 1) × slots × width."""
        share, answer = address[..., None], answer[:, :, None]
        keep = 1 - share * self.erase(answer).sigmoid()
        first = self.first_values.expand(len(answer), -1, -1)
        return Recurrence.apply(first, keep, share * self.add(answer).tanh())

    def states(self, batch: Batch, drop: Dropout) -> Tensor:
        question, answer = self.embed(batch, drop)
        return self.write(self.address(question), answer)

    def read(self, states: Tensor, probes: Probes, question: Tensor, drop: Dropout) -> Tensor:
        content = self.address(question) @ pick(states, probes.seen)
        return self.head(drop(torch.cat([content, question / 4], dim=-1)))


class DKVMN(NeuralTracer):
    meaning = "the score expected next by a neural network that keeps notes on related concepts"
    architecture = DKVMNNetwork
