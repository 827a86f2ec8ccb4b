"""An ODE-RNN (Rubanova, Chen and Duvenaud 2019): the state flows between answers and jumps at each.

The jump is a GRU's, and the flow is the minimal GRU-ODE of De Brouwer et al. (2019), which keeps
the state bounded. Beyond the differences of every `Network` and `Recurrent`, the clock is
log(1 + weeks since the last answer), and gradients go through a fixed-step solver, where the
paper has an adaptive one. Without dates no time passes, and this is the GRU.
"""

from math import ceil

import torch
from torch import Tensor, nn

from kt_core.tracers.deep.batches import Batch, Probes
from kt_core.tracers.deep.gru import GRUNetwork
from kt_core.tracers.deep.network import Dropout, after_blank
from kt_core.tracers.deep.tracer import NeuralTracer

WEEK = 7.0
SOLVER_STEP = 0.75
"""On the logarithmic clock, where a week is 0.69 and a year 3.97."""
FIRST_RATE = -2.0
"""Log-odds. Before training, time changes little."""


class ODENetwork(GRUNetwork):
    def __init__(self, items: int, concepts: int, width: int) -> None:
        super().__init__(items, concepts, width)
        self.field = nn.Linear(width, 2 * width)

    def initialise(self, random: torch.Generator) -> None:
        super().initialise(random)
        self.field.bias[: self.width] = FIRST_RATE

    def velocity(self, state: Tensor) -> Tensor:
        rate, target = self.field(state).chunk(2, dim=-1)
        return rate.sigmoid() * (target.tanh() - state)

    def flow(self, state: Tensor, days: Tensor) -> Tensor:
        """Each state after its own number of days, by the midpoint method."""
        span = (days / WEEK).log1p()[..., None]
        for done in range(ceil(float(span.max()) / SOLVER_STEP)):
            # A state that has arrived takes steps of no length, so its batch cannot affect it.
            step = (span - done * SOLVER_STEP).clamp(0, SOLVER_STEP)
            halfway = state.addcmul(step, self.velocity(state), value=0.5)
            state = state.addcmul(step, self.velocity(halfway))
        return state

    def states(self, batch: Batch, drop: Dropout) -> Tensor:
        answers = self.embed(batch, drop)[1]
        # Between the pauses, the layer can take many answers in one call.
        pauses = ((batch.gap[:, 1:] > 0).any(dim=0).nonzero()[:, 0] + 1).tolist()
        state, visited = answers.new_zeros(1, len(answers), self.width), []
        for first, stretch in zip([0, *pauses], answers.tensor_split(pauses, dim=1), strict=True):
            after_each, state = self.cell(stretch, self.flow(state, batch.gap[:, first]))
            visited.append(after_each)
        return after_blank(torch.cat(visited, dim=1))

    def at(self, states: Tensor, probes: Probes) -> Tensor:
        return self.flow(super().at(states, probes), probes.wait)


class ODE(NeuralTracer):
    meaning = "the score expected next by a neural network that also allows for the days gone by"
    architecture = ODENetwork
