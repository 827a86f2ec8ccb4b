"""DKT with prediction-consistent regularisation (Yeung and Yeung 2018).

The three weights are the paper's for ASSISTments 2009. Beyond DKT's own differences, each update
measures waviness on a sample of the concepts, and reconstruction on one of each answer's.
"""

import torch
from torch import Tensor

from kt_core.tracers.deep.batches import Batch
from kt_core.tracers.deep.dkt import DKTNetwork
from kt_core.tracers.deep.network import log_loss
from kt_core.tracers.deep.tracer import NeuralTracer

SAMPLED_CONCEPTS = 4


class DKTPlusNetwork(DKTNetwork):
    reconstruction = 0.1
    """The weight on mastery, just after an answer, agreeing with that answer."""
    waviness = (0.003, 3.0)
    """The weights on the absolute and the squared change in mastery from answer to answer."""

    def penalty(self, states: Tensor, batch: Batch, random: torch.Generator) -> Tensor:
        concept, baseline = batch.any_link(random)
        echo = log_loss(batch, self.log_odds(states, batch.after(concept, baseline)), batch.score)

        drawn = torch.randint(int(batch.real.sum()), (SAMPLED_CONCEPTS,), generator=random)
        watched = batch.after(concept[batch.real][drawn, 0], baseline[batch.real][drawn, 0])
        mastery = self.log_odds(states, watched).sigmoid()
        change = mastery.diff(dim=1, prepend=mastery[:, :1])
        absolute, squared = self.waviness
        waves = batch.mean(absolute * change.abs() + squared * change**2)
        return self.reconstruction * echo + waves


class DKTPlus(NeuralTracer):
    meaning = "the score expected next by a neural network that is trained to change steadily"
    architecture = DKTPlusNetwork
