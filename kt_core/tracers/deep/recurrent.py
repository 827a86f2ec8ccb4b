"""The networks whose state is one vector, which each answer updates."""

from typing import ClassVar

import torch
from torch import Tensor, nn

from kt_core.tracers.deep.batches import Batch, Probes, pick
from kt_core.tracers.deep.network import Dropout, Network, after_blank

MEMORY = (1.0, 4.0)
"""The log-odds with which the quickest and slowest units keep their values, at the start."""
INPUT_GAIN, OUTPUT_GAIN, GENERAL_SPREAD = 0.7, 2.0, 0.4


class Recurrent(Network):
    """The output is linear in the state, with weights that come from the question's vector.

    One class gives too few updates to start from noise. So the state starts as a running mean of
    surprise × question, over a spread of memory spans (Tallec and Ollivier 2018).
    """

    layer: ClassVar[type[nn.RNNBase]]
    candidate: ClassVar[int] = 2
    """Which block of the cell's weights makes the new value, as the others make its gates."""

    def __init__(self, items: int, concepts: int, width: int) -> None:
        super().__init__(items, concepts, width)
        self.cell = self.layer(width, width, batch_first=True)
        self.output = nn.Linear(width, width)

    def initialise(self, random: torch.Generator) -> None:
        super().initialise(random)
        identity = torch.eye(self.width)
        self.output.weight.copy_(OUTPUT_GAIN * identity)
        self.cell.weight_ih_l0.mul_(0.2)
        self.cell.weight_ih_l0.view(-1, *identity.shape)[self.candidate] = INPUT_GAIN * identity
        self.any_question.normal_(0, GENERAL_SPREAD, generator=random)
        self.response.weight[:, -1] = 0
        self.cell.weight_hh_l0.mul_(0.2)
        self.hold(torch.linspace(*MEMORY, self.width))

    def hold(self, keep: Tensor) -> None:
        """Make each unit keep its value with these log-odds, by the second of the cell's gates."""
        self.cell.bias_hh_l0.view(-1, self.width)[1] = keep

    def states(self, batch: Batch, drop: Dropout) -> Tensor:
        return after_blank(self.cell(self.embed(batch, drop)[1])[0])

    def at(self, states: Tensor, probes: Probes) -> Tensor:
        """The state at each moment: runs × moments × width."""
        return pick(states, probes.seen)

    def read(self, states: Tensor, probes: Probes, question: Tensor, drop: Dropout) -> Tensor:
        state = drop(self.at(states, probes))[:, :, None]
        return (state * self.output(question / self.width**0.5)).sum(dim=-1)
