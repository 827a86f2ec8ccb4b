"""The networks whose state is one vector, which each answer updates."""

from typing import ClassVar

import torch
from torch import Tensor, nn

from kt_core.tracers.deep.batches import Batch, Probes, pick
from kt_core.tracers.deep.network import Dropout, Network, after_blank

LONGEST_MEMORY = 4.0
"""The log-odds with which the slowest unit keeps its value over one answer, at the start."""


class Recurrent(Network):
    """The output is linear in the state, with weights that come from the question's vector.

    Units start with a spread of memory spans (Tallec and Ollivier 2018), since one class gives
    too few updates to find the long ones.
    """

    layer: ClassVar[type[nn.RNNBase]]

    def __init__(self, items: int, concepts: int, width: int) -> None:
        super().__init__(items, concepts, width)
        self.cell = self.layer(width, width, batch_first=True)
        self.output = nn.Linear(width, width)

    def initialise(self, random: torch.Generator) -> None:
        super().initialise(random)
        self.output.weight.zero_()
        self.cell.weight_hh_l0.mul_(0.2)
        self.hold(torch.linspace(0, LONGEST_MEMORY, self.width))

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
