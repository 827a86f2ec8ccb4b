"""The one trainer: a validation split, early stopping, and randomness of its own."""

from collections.abc import Iterator, Mapping
from copy import deepcopy
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from kt_core.data.arrays import Ints
from kt_core.tracers.base import Progress
from kt_core.tracers.deep.batches import Batch, batches, below, pick
from kt_core.tracers.deep.curriculum import Curriculum, Prerequisites
from kt_core.tracers.deep.network import Network, log_loss, no_dropout
from kt_core.tracers.deep.optimiser import Optimiser
from kt_core.tracers.deep.penalties import PENALTIES, lacking
from kt_core.tracers.deep.vocabulary import Rows, Vocabulary
from kt_core.tracers.encoding import EncodedAnswers

LONGEST_RUN = 128
"""Longer histories are cut up for training, and only for training."""
LOOK_AHEAD = 20
"""Mastery learns to predict any one of this many coming answers, not only the very next."""
LEAST_UPDATES = 12
"""In a round, which is otherwise one pass through the answers."""
MOST_ROUNDS = 12
PATIENCE = 2
DROPOUT = 0.2


class Hyperparameters(NamedTuple):
    """Those that depend on the amount of data."""

    width: int
    learning_rate: float
    batch_cells: int
    held_out_every: int


CLASS = Hyperparameters(width=32, learning_rate=0.01, batch_cells=768, held_out_every=5)
SCHOOL = Hyperparameters(width=48, learning_rate=0.005, batch_cells=2048, held_out_every=10)
SCHOOL_ANSWERS = 30_000


def hyperparameters(vocabulary: Vocabulary) -> Hyperparameters:
    return SCHOOL if vocabulary.answers >= SCHOOL_ANSWERS else CLASS


@dataclass(frozen=True, kw_only=True)
class Trainer:
    seed: int = 0
    penalties: Mapping[str, float] = field(default_factory=dict)
    """The weight of each of `PENALTIES` that is in use."""
    prerequisites: Prerequisites = field(default_factory=dict)

    def fit(
        self, architecture: type[Network], log: EncodedAnswers, progress: Progress
    ) -> tuple[Vocabulary, Network]:
        """The network as it was after its best round, judged on students it did not train on."""
        random = torch.Generator().manual_seed(self.seed)
        shuffle = torch.randperm(len(log.students), generator=random).numpy()
        log = log.select(content_order(log)[shuffle])
        vocabulary = Vocabulary.of(log)
        curriculum = Curriculum.of(vocabulary, self.prerequisites, log.topic_of)
        for name in self.penalties:
            if needed := lacking(name, curriculum):
                raise ValueError(f"{name} needs {needed}.")
        settings = hyperparameters(vocabulary)
        rows = vocabulary.rows(log, training=True)
        training, validation = split(rows, log.starts, settings, random)
        network = architecture.new(vocabulary, settings.width, random)
        rounds = self._rounds(network, training, validation, settings, curriculum, random)
        return vocabulary, keep_best(rounds, progress)

    def _rounds(
        self,
        network: Network,
        training: list[Batch],
        validation: list[Batch],
        settings: Hyperparameters,
        curriculum: Curriculum,
        random: torch.Generator,
    ) -> Iterator[tuple[float, Network]]:
        """After each round of training, the validation loss and the network that has it."""
        optimiser = Optimiser(network, settings.learning_rate)
        updates = max(LEAST_UPDATES, len(training))
        # With nobody to hold out, there is no telling when a second round would overfit.
        for _ in range(MOST_ROUNDS if validation else 1):
            for turn in torch.randperm(updates, generator=random).tolist():
                batch = training[turn % len(training)]
                optimiser.descend(self._loss(network, batch, curriculum, random))
            yield validation_loss(optimiser.average, validation), optimiser.average

    def _loss(
        self, network: Network, batch: Batch, curriculum: Curriculum, random: torch.Generator
    ) -> Tensor:
        def drop(values: Tensor) -> Tensor:
            return values * (torch.rand(values.shape, generator=random) >= DROPOUT) / (1 - DROPOUT)

        remaining = batch.real.sum(dim=1, keepdim=True) - batch.position
        coming = batch.position + below(remaining.clamp(max=LOOK_AHEAD), random)
        mastery = batch.before(*(pick(values, coming) for values in batch.any_link(random)))
        states = network.states(batch, drop)
        loss = (
            log_loss(batch, network.log_odds(states, batch.questions(), drop), batch.score)
            + log_loss(batch, network.log_odds(states, mastery, drop), pick(batch.score, coming))
            + network.penalty(states, batch, random)
        )
        for name, weight in self.penalties.items():
            loss = loss + weight * PENALTIES[name](network, batch, curriculum, random)
        return loss


def keep_best(rounds: Iterator[tuple[float, Network]], progress: Progress) -> Network:
    """Draw rounds until their loss stops falling, and give the network as it was at the lowest."""
    lowest, best_round = np.inf, 0
    for done, (loss, network) in enumerate(rounds, start=1):
        if done == 1 or loss < lowest:
            best, lowest, best_round = deepcopy(network), loss, done
        if done - best_round >= PATIENCE:
            break
        progress(done / MOST_ROUNDS)
    progress(1.0)
    return best


@torch.no_grad()
def validation_loss(network: Network, validation: list[Batch]) -> float:
    """Summed over the answers."""
    total = 0.0
    for batch in validation:
        log_odds = network.log_odds(network.states(batch, no_dropout), batch.questions())
        total += float(log_loss(batch, log_odds, batch.score) * batch.real.sum())
    return total


def content_order(log: EncodedAnswers) -> Ints:
    """The students sorted by what they did, so that their names and order change nothing."""

    def work(student: int) -> list[bytes]:
        first, end = log.starts[student : student + 2]
        links = slice(log.link_starts[first], log.link_starts[end])
        columns = (log.item, log.score, log.day, log.assessment)
        return [log.link_concept[links].tobytes(), *(c[first:end].tobytes() for c in columns)]

    return np.array(sorted(range(len(log.students)), key=work))


def split(
    rows: Rows, starts: Ints, settings: Hyperparameters, random: torch.Generator
) -> tuple[list[Batch], list[Batch]]:
    """Batches of short runs to train on, and of the whole histories of the students held out."""
    firsts, lengths = starts[:-1], np.diff(starts)
    held_out = np.arange(1, len(starts)) % settings.held_out_every == 0
    cuts = [
        first + np.linspace(0, length, -(-length // LONGEST_RUN) + 1).astype(int)
        for first, length in zip(firsts[~held_out], lengths[~held_out], strict=True)
    ]
    runs = np.concatenate([np.column_stack([edges[:-1], np.diff(edges)]) for edges in cuts])
    runs = runs[torch.randperm(len(runs), generator=random).tolist()]
    training = batches(rows, runs[:, 0], runs[:, 1], torch.float32, settings.batch_cells)
    validation = batches(rows, firsts[held_out], lengths[held_out], torch.float32)
    return [batch for _, batch in training], [batch for _, batch in validation]
