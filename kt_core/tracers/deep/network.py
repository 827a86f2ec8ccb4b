"""What the networks have in common: how questions and answers go in, and log-odds come out."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Self

import torch
from torch import Tensor, nn
from torch.nn import functional

from kt_core.tracers.deep.batches import Batch, Probes
from kt_core.tracers.deep.vocabulary import Vocabulary

Dropout = Callable[[Tensor], Tensor]
"""Is passed in, because PyTorch's own draws on random state that all threads share."""

CONCEPT_SPREAD = 0.7
"""The standard deviation of a concept's vector at the start."""


def no_dropout(values: Tensor) -> Tensor:
    return values


class Network(nn.Module, ABC):
    """Turns answers into states, and a state and a question into the log-odds of success.

    All nine depart from their papers in the same ways, so that one class is enough to train on:
    - A network predicts the gap, in log-odds, from the question's baseline (see `Vocabulary`).
    - An answer enters as its score and its surprise (score − baseline), so partial credit counts.
    - A question's vector is the mean of its concepts', plus its own if it is a common one.
    """

    def __init__(self, items: int, concepts: int, width: int) -> None:
        super().__init__()
        self.width = width
        self.any_question = nn.Parameter(torch.empty(width))
        self.item_vectors = nn.Parameter(torch.empty(items, width))
        self.concept_vectors = nn.Parameter(torch.empty(concepts, width))
        self.response = nn.Linear(2 * width + 2, width)

    @classmethod
    def new(cls, vocabulary: Vocabulary, width: int, random: torch.Generator) -> Self:
        """An untrained network whose weights come from `random` alone."""
        # Layers made on a real device would draw their first weights from the global generator.
        with torch.device("meta"):
            network = cls(int(vocabulary.item_codes.max()) + 1, len(vocabulary.concepts), width)
        network.to_empty(device="cpu")
        with torch.no_grad():
            network.initialise(random)
        return network

    def initialise(self, random: torch.Generator) -> None:
        for weights in self.parameters():
            bound = weights.shape[-1] ** -0.5 if weights.ndim > 1 else 0.0
            weights.uniform_(-bound, bound, generator=random)
        self.item_vectors.zero_()
        self.concept_vectors.normal_(0, CONCEPT_SPREAD, generator=random)
        self.response.weight[:, -1].normal_(generator=random)
        self.response.weight[:, self.width : 2 * self.width] = torch.eye(self.width)

    def question(self, item: Tensor, concepts: Tensor) -> Tensor:
        """A vector for each question. `concepts` has one more axis than `item`."""
        own = mean_vector(self.item_vectors, item[..., None])
        return self.any_question + mean_vector(self.concept_vectors, concepts) + own

    def embed(self, batch: Batch, drop: Dropout) -> tuple[Tensor, Tensor]:
        """A vector for each question and one for each answer, both runs × answers × width."""
        question = self.question(batch.item, batch.concepts)
        surprise = 2 * (batch.score - batch.baseline)[..., None]
        asked = drop(question)
        parts = [asked / 4, surprise * asked, batch.score[..., None] - 0.5, surprise]
        return question, self.response(torch.cat(parts, dim=-1))

    def log_odds(self, states: Tensor, probes: Probes, drop: Dropout = no_dropout) -> Tensor:
        """Runs × moments × questions."""
        question = self.question(probes.item, probes.concepts)
        return probes.baseline.logit(eps=1e-4) + self.read(states, probes, question, drop)

    def forward(self, batch: Batch, probes: Probes) -> Tensor:
        """Expected scores, as runs × moments × questions."""
        return self.log_odds(self.states(batch, no_dropout), probes).sigmoid()

    def penalty(self, states: Tensor, batch: Batch, random: torch.Generator) -> Tensor | float:
        """Whatever the model adds to the training loss."""
        return 0.0

    @abstractmethod
    def states(self, batch: Batch, drop: Dropout) -> Tensor:
        """Runs × (answers + 1) × anything, where entry n depends on the first n answers only."""

    @abstractmethod
    def read(self, states: Tensor, probes: Probes, question: Tensor, drop: Dropout) -> Tensor:
        """How far each probe's log-odds lie above its baseline, by states up to `probes.seen`."""


class Head(nn.Sequential):
    """One hidden layer from what is known, beside the question, to a number."""

    def __init__(self, inputs: int, width: int) -> None:
        super().__init__(nn.Linear(inputs, width), nn.Tanh(), nn.Linear(width, 1), nn.Flatten(-2))


def mean_vector(table: Tensor, codes: Tensor) -> Tensor:
    """The mean of the table's rows over the last axis of `codes`, leaving out code 0."""
    bags = functional.embedding_bag(codes.flatten(0, -2), table, mode="mean", padding_idx=0)
    return bags.unflatten(0, codes.shape[:-1])


def after_blank(values: Tensor) -> Tensor:
    """Runs × (answers + 1) × features, with zeros for the time before any answer."""
    return functional.pad(values, (0, 0, 1, 0))


def log_loss(batch: Batch, log_odds: Tensor, score: Tensor) -> Tensor:
    """Mean cross-entropy with scores that may be partial, for one probe to each answer."""
    losses = functional.binary_cross_entropy_with_logits(log_odds[..., 0], score, reduction="none")
    return batch.mean(losses)
