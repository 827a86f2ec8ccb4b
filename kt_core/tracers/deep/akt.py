"""Context-aware attentive knowledge tracing (Ghosh, Heffernan and Lan 2020).

It has the paper's Rasch embeddings, question and knowledge encoders, and knowledge retriever, all
with monotonic attention. Beyond the differences of every `Network` and `Attention`: each is one
layer with no normalisation, and the question being asked is not itself encoded in context, so
that any concept can be asked about at any moment.
"""

import torch
from torch import Tensor, nn

from kt_core.tracers.deep.attention import HEADS, Attention, Attentive
from kt_core.tracers.deep.batches import Batch
from kt_core.tracers.deep.network import Dropout, after_blank, mean_vector
from kt_core.tracers.deep.tracer import NeuralTracer


class MonotonicAttention(Attention):
    """Likeness decays with the distance back, times the attention paid to what came since."""

    def rate(self) -> Tensor:
        """The paper's θ for each head."""
        return (torch.linspace(-4, -1.5, HEADS) + self.fade).exp()

    def weights(self, likeness: Tensor, distance: Tensor, hidden: Tensor) -> Tensor:
        with torch.no_grad():
            since = 1 - (likeness + hidden).softmax(dim=-1).cumsum(dim=-1)
            distance = since.mul_(distance)
        decay = (-self.rate()[:, None, None] * distance).exp()
        return hidden.addcmul(likeness, decay).softmax(dim=-1)


class AKTNetwork(Attentive):
    def __init__(self, items: int, concepts: int, width: int) -> None:
        super().__init__(items, concepts, width, MonotonicAttention(width))
        # A question has only a difficulty, which scales its concepts' direction of variation.
        self.item_vectors = nn.Parameter(torch.empty(items, 1))
        self.variation = nn.Parameter(torch.empty(concepts, width))
        self.question_encoder = MonotonicAttention(width)
        self.knowledge_encoder = MonotonicAttention(width)

    def initialise(self, random: torch.Generator) -> None:
        super().initialise(random)
        self.variation.normal_(generator=random)

    def question(self, item: Tensor, concepts: Tensor) -> Tensor:
        difficulty = mean_vector(self.item_vectors, item[..., None])
        direction = self.variation[0] + mean_vector(self.variation, concepts)
        plain = self.any_question + mean_vector(self.concept_vectors, concepts)
        return plain + difficulty * direction

    def states(self, batch: Batch, drop: Dropout) -> Tensor:
        question, answer = self.embed(batch, drop)
        position = batch.position[:1]
        keys = question + self.question_encoder(question, question, question, position)
        values = answer + self.knowledge_encoder(answer, answer, answer, position)
        return after_blank(torch.cat([keys, values], dim=-1))


class AKT(NeuralTracer):
    meaning = "the score expected next by a neural network that favours recent, similar questions"
    architecture = AKTNetwork
