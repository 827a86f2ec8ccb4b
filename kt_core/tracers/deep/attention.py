"""Attention over a student's earlier answers, in memory that grows only with their number."""

from abc import ABC, abstractmethod

import torch
from torch import Tensor, nn

from kt_core.tracers.deep.batches import Probes
from kt_core.tracers.deep.network import Dropout, Head, Network

HEADS = 2
QUERIES_AT_ONCE = 48


class Attention(nn.Module, ABC):
    """Multi-head attention, then a feed-forward layer with a residual connection.

    Queries and keys share a projection, so like questions attend to each other from the start.
    """

    def __init__(self, width: int) -> None:
        super().__init__()
        self.match = nn.Linear(width, width, bias=False)
        self.value = nn.Linear(width, width)
        self.fade = nn.Parameter(torch.empty(HEADS))
        self.feed = nn.Sequential(nn.Linear(width, width), nn.ReLU(), nn.Linear(width, width))

    def forward(self, queries: Tensor, keys: Tensor, values: Tensor, seen: Tensor) -> Tensor:
        """Runs × queries × width. Each query attends to the keys up to and including its `seen`."""
        queries, keys, values = (
            vectors.unflatten(-1, (HEADS, -1)).transpose(1, 2)
            for vectors in (self.match(queries), self.match(keys), self.value(values))
        )
        queries, found = queries / queries.shape[-1] ** 0.5, []
        for some, last in zip(
            queries.split(QUERIES_AT_ONCE, dim=2), seen.split(QUERIES_AT_ONCE, dim=1), strict=True
        ):
            reach = int(last.max()) + 1
            distance = (last[:, None, :, None] - torch.arange(reach)).to(some.dtype)
            likeness = some @ keys[:, :, :reach].mT
            hidden = torch.zeros_like(distance).masked_fill_(distance < 0, -torch.inf)
            weights = self.weights(likeness, distance.clamp(min=0), hidden)
            found.append(weights @ values[:, :, :reach])
        mixed = torch.cat(found, dim=2).transpose(1, 2).flatten(2)
        return mixed + self.feed(mixed)

    @abstractmethod
    def weights(self, likeness: Tensor, distance: Tensor, hidden: Tensor) -> Tensor:
        """Runs × heads × queries × keys. `hidden` is −∞ for keys yet to come, and otherwise 0."""


class Attentive(Network):
    """A state is an answer's key beside its value, and a question retrieves the values it needs.

    A blank answer comes first, so that there is always something to attend to.
    """

    def __init__(self, items: int, concepts: int, width: int, retriever: Attention) -> None:
        super().__init__(items, concepts, width)
        self.retriever = retriever
        self.head = Head(2 * width, width)

    def initialise(self, random: torch.Generator) -> None:
        super().initialise(random)
        self.head[0].weight[:, self.width :] = 0

    def read(self, states: Tensor, probes: Probes, question: Tensor, drop: Dropout) -> Tensor:
        keys, values = states.chunk(2, dim=-1)
        seen = probes.seen.repeat_interleave(question.shape[2], dim=1)
        found = self.retriever(question.flatten(1, 2), keys, values, seen).view_as(question)
        return self.head(drop(torch.cat([found, question / 4], dim=-1)))
