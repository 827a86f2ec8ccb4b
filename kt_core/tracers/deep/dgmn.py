"""The deep graph memory network (Abdelrahman and Wang, IEEE TKDE 2023; arXiv 2108.08105).

To a key-value memory it adds a forgetting gate, driven by each latent concept's practice and the
answers since, and a graph convolution over the likeness of the latent concepts.

Beyond the differences of every `Network`: practice and lapse are counted by a question's share in
a slot, with no threshold; the graph has one layer, with edges from the keys, and carries the
student's values; and what is written depends on the answer alone, not on what was read.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional

from kt_core.tracers.deep.batches import Probes, pick
from kt_core.tracers.deep.dkvmn import DKVMNNetwork, Recurrence
from kt_core.tracers.deep.network import Dropout, Head, after_blank
from kt_core.tracers.deep.tracer import NeuralTracer


def practice_and_lapse(address: Tensor) -> Tensor:
    """Runs × (answers + 1) × slots × 2: the answers on each slot, and the answers since the last.

    A question counts in full for its main slot, and in proportion for the others.
    """
    relevance = address / address.amax(dim=-1, keepdim=True)
    lapse = Recurrence.apply(torch.zeros_like(relevance[:, 0]), 1 - relevance, 1 - relevance)
    return torch.stack([after_blank(relevance.cumsum(dim=1)), lapse], dim=-1)


class DGMNNetwork(DKVMNNetwork):
    def __init__(self, items: int, concepts: int, width: int) -> None:
        super().__init__(items, concepts, width)
        self.gate = nn.Linear(2, width)
        self.convolution = nn.Linear(width, width)
        self.head = Head(3 * width, width)

    def graph(self) -> Tensor:
        """Slots × slots: positive cosines between keys, scaled by the degree at both ends."""
        keys = functional.normalize(self.keys.weight, dim=-1)
        edges = (keys @ keys.T).relu()
        scale = edges.sum(dim=-1).rsqrt()
        return scale[:, None] * edges * scale

    def write(self, address: Tensor, answer: Tensor) -> Tensor:
        """Each slot's values, followed by its two forgetting features."""
        forgetting = practice_and_lapse(address.detach()).log1p()
        return torch.cat([super().write(address, answer), forgetting], dim=-1)

    def read(self, states: Tensor, probes: Probes, question: Tensor, drop: Dropout) -> Tensor:
        address = self.address(question)
        both = torch.cat([address, address @ self.graph()], dim=2) @ pick(states, probes.seen)
        own, neighbours = both.chunk(2, dim=2)
        kept = own[..., : self.width] * self.gate(own[..., self.width :]).sigmoid()
        related = self.convolution(neighbours[..., : self.width]).tanh()
        return self.head(drop(torch.cat([kept, related, question / 4], dim=-1)))


class DGMN(NeuralTracer):
    meaning = "the score expected next by a neural network that links concepts and lets them fade"
    architecture = DGMNNetwork
