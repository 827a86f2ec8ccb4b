"""Self-attentive knowledge tracing (Pandey and Karypis 2019).

Beyond the differences of every `Network` and `Attention`: keys come from the earlier questions
without their scores; there is no layer normalisation; and each head learns a power law of
recency in place of position vectors, so that a history of any length is read whole.
"""

import torch
from torch import Tensor

from kt_core.tracers.deep.attention import HEADS, Attention, Attentive
from kt_core.tracers.deep.batches import Batch
from kt_core.tracers.deep.network import Dropout, after_blank
from kt_core.tracers.deep.tracer import NeuralTracer


class RecencyAttention(Attention):
    def weights(self, likeness: Tensor, distance: Tensor, hidden: Tensor) -> Tensor:
        power = torch.linspace(0.2, 1, HEADS) + self.fade
        return (likeness + hidden - power[:, None, None] * distance.log1p()).softmax(dim=-1)


class SAKTNetwork(Attentive):
    def __init__(self, items: int, concepts: int, width: int) -> None:
        super().__init__(items, concepts, width, RecencyAttention(width))

    def states(self, batch: Batch, drop: Dropout) -> Tensor:
        return after_blank(torch.cat(self.embed(batch, drop), dim=-1))


class SAKT(NeuralTracer):
    meaning = "the score expected next by a neural network that looks back at similar questions"
    architecture = SAKTNetwork
