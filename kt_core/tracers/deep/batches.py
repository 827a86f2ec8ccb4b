"""Runs of answers side by side as tensors, and the questions that are put to a network."""

from collections.abc import Iterator
from typing import NamedTuple, Self

import numpy as np
import torch
from torch import Tensor

from kt_core.data.arrays import Ints
from kt_core.tracers.deep.vocabulary import Rows

MOST_CELLS = 4096
"""Answers in a batch, counting padding, unless one history alone is longer."""
MOST_RUNS = 128


class Probes(NamedTuple):
    """What to predict, as runs × moments × questions.

    A probe with a concept and no particular question asks for mastery of that concept.
    """

    seen: Tensor
    """Runs × moments: how many of the run's answers are known."""
    wait: Tensor
    """Runs × moments: days since the last of those."""
    item: Tensor
    concepts: Tensor
    """With a last axis for tags."""
    baseline: Tensor

    @classmethod
    def of_mastery(cls, seen: Tensor, wait: Tensor, concept: Tensor, baseline: Tensor) -> Self:
        """`concept` and `baseline` are broadcast over runs and moments."""
        concept, baseline = (values.expand(*seen.shape, -1) for values in (concept, baseline))
        return cls(seen, wait, torch.zeros_like(concept), concept[..., None], baseline)


class Batch(NamedTuple):
    """The fields of `Rows` as runs × answers. A run is all or part of one student's history.

    Padding comes last, so a network that never looks ahead is unaffected by it.
    """

    real: Tensor
    """False on padding."""
    item: Tensor
    score: Tensor
    baseline: Tensor
    gap: Tensor
    occasion: Tensor
    links: Tensor
    concepts: Tensor
    concept_baseline: Tensor

    @classmethod
    def of(cls, rows: Rows, firsts: Ints, lengths: Ints, dtype: torch.dtype) -> Self:
        steps = np.arange(lengths.max(initial=1))
        real = steps < lengths[:, None]
        source = (firsts[:, None] + steps)[real]

        def padded(values: np.ndarray) -> Tensor:
            table = np.zeros(real.shape + values.shape[1:], values.dtype)
            table[real] = values[source]
            tensor = torch.from_numpy(table)
            return tensor.to(dtype) if tensor.is_floating_point() else tensor

        return cls(torch.from_numpy(real), *map(padded, rows))

    @property
    def position(self) -> Tensor:
        """How many answers of its run come before each."""
        return torch.arange(self.real.shape[1]).expand_as(self.real)

    def questions(self) -> Probes:
        """Each answer's own question, just before it is answered."""
        asked = (self.item, self.concepts, self.baseline)
        return Probes(self.position, self.gap, *(values[:, :, None] for values in asked))

    def before(self, concept: Tensor, baseline: Tensor) -> Probes:
        """Mastery just before each answer."""
        return Probes.of_mastery(self.position, self.gap, concept, baseline)

    def after(self, concept: Tensor, baseline: Tensor) -> Probes:
        """Mastery just after each answer."""
        return Probes.of_mastery(self.position + 1, torch.zeros_like(self.gap), concept, baseline)

    def any_link(self, random: torch.Generator) -> tuple[Tensor, Tensor]:
        """One of each answer's concepts, or Overall, and its baseline: runs × answers × 1."""
        column = below(self.links, random)[..., None]
        return self.concepts.gather(2, column), self.concept_baseline.gather(2, column)

    def one_link(self, random: torch.Generator) -> tuple[Tensor, Tensor]:
        """`any_link` for one answer of each run, drawn at random: runs × 1 × 1."""
        row = below(self.real.sum(dim=1, keepdim=True), random)
        concept, baseline = self.any_link(random)
        return pick(concept, row), pick(baseline, row)

    def mean(self, values: Tensor) -> Tensor:
        """Over the real answers, of a tensor that starts with runs × answers."""
        return values[self.real].mean()


def batches(
    rows: Rows, firsts: Ints, lengths: Ints, dtype: torch.dtype, cells: int = MOST_CELLS
) -> Iterator[tuple[Ints, Batch]]:
    """Runs of like length together, each batch with the positions of its runs in `firsts`."""
    waiting = np.argsort(-lengths, kind="stable")
    while len(waiting):
        room = np.clip(cells // max(lengths[waiting[0]], 1), 1, MOST_RUNS)
        runs, waiting = waiting[:room], waiting[room:]
        yield runs, Batch.of(rows, firsts[runs], lengths[runs], dtype)


def below(limits: Tensor, random: torch.Generator) -> Tensor:
    """A random whole number from 0 up to but not including each limit; 0 for a limit under 1."""
    return torch.randint(2**31, limits.shape, generator=random) % limits.clamp(min=1)


def pick(values: Tensor, positions: Tensor) -> Tensor:
    """values[run, positions[run, moment]], with a gradient that is summed in a fixed order."""
    flat = positions + values.shape[1] * torch.arange(len(values))[:, None]
    return values.flatten(0, 1).index_select(0, flat.flatten()).unflatten(0, positions.shape)
