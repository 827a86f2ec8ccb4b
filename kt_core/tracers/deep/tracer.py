"""The tracer that any of the networks can drive."""

from collections.abc import Callable, Iterator
from typing import ClassVar, Self

import numpy as np
import pandas as pd
import torch

from kt_core.data.arrays import Floats, Ints
from kt_core.tracers.base import Estimates, Progress, Standing, Steps, Tracer
from kt_core.tracers.deep.batches import Batch, Probes, batches
from kt_core.tracers.deep.curriculum import Curriculum, Prerequisites
from kt_core.tracers.deep.network import Network, no_dropout
from kt_core.tracers.deep.penalties import PENALTIES, chosen, lacking
from kt_core.tracers.deep.saving import pack, unpack
from kt_core.tracers.deep.training import Trainer
from kt_core.tracers.deep.vocabulary import Vocabulary, link_column
from kt_core.tracers.encoding import EncodedAnswers

DRAWS = 4
"""How many times each student is sampled when a penalty is measured."""


class NeuralTracer(Tracer):
    """Mastery is the network's expected score on a coming question of which it is told only the
    concept, or for Overall nothing at all. There is no interval.

    Args:
        seed: Fixes the first weights, the students held out and the order of training.
        prerequisites: For each concept, those that come before it. Only the penalties read them.
        expo: The weight of a penalty on explanations that miss the network (`expo.py`).
        ftsd: The same for steps which a local linear witness misses (`ftsd.py`).
        knowledge_aware: The same for mastery far beyond a prerequisite's (`knowledge_aware.py`).
        right_reasons: The same for mastery that rests on unrelated answers (`right_reasons.py`).
    """

    architecture: ClassVar[type[Network]]
    most_groups = 6

    def __init__(
        self,
        *,
        seed: int = 0,
        prerequisites: Prerequisites | None = None,
        expo: float = 0.0,
        ftsd: float = 0.0,
        knowledge_aware: float = 0.0,
        right_reasons: float = 0.0,
    ) -> None:
        weights = dict(zip(PENALTIES, (expo, ftsd, knowledge_aware, right_reasons), strict=True))
        self.trainer = Trainer(
            seed=seed, penalties=chosen(weights), prerequisites=prerequisites or {}
        )

    def penalties(self, answers: pd.DataFrame) -> dict[str, float]:
        """What each penalty measures on these answers, as a root mean square in shares of mastery.

        Lower is better, and `ftsd` is the neighbourhood fidelity. The samples are the same for
        every network. A penalty that the curriculum gives nothing to measure is left out.
        """
        log = EncodedAnswers.of(self._checked(answers))
        curriculum = Curriculum.of(self.vocabulary_, self.trainer.prerequisites, log.topic_of)
        runs = [batch for _, batch in self._batches(log)] * DRAWS
        sizes = [int(batch.real.sum()) for batch in runs]
        found = {}
        for name, penalty in PENALTIES.items():
            if not lacking(name, curriculum):
                random = torch.Generator().manual_seed(0)
                squares = [float(penalty(self.network_, b, curriculum, random)) for b in runs]
                found[name] = float(np.average(squares, weights=sizes) ** 0.5)
        return found

    def saved(self) -> bytes | None:
        return pack(self.vocabulary_, self.network_) if self._fitted else None

    def restore(self, saved: bytes) -> Self:
        self._adopt(*unpack(saved, self.architecture))
        self._fitted = True
        return self

    def _fit(self, log: EncodedAnswers, progress: Progress) -> None:
        self._adopt(*self.trainer.fit(self.architecture, log, progress))

    def _adopt(self, vocabulary: Vocabulary, network: Network) -> None:
        # In single precision, a student's figures would vary with who shares their batch.
        self.vocabulary_, self.network_ = vocabulary, network.double().requires_grad_(False)

    def _predict(self, log: EncodedAnswers) -> Floats:
        return self._per_row(log, 1, lambda batch: [batch.questions()])[:, 0]

    def _steps(self, log: EncodedAnswers) -> Steps:
        def around(batch: Batch) -> list[Probes]:
            links = batch.concepts, batch.concept_baseline
            return [batch.before(*links), batch.after(*links)]

        column = link_column(log)
        links = int(column.max(initial=0)) + 1
        mastery = self._per_row(log, 2 * links, around)
        before, after = mastery[log.link_row, column], mastery[log.link_row, links + column]
        return Steps(before, Estimates.without_interval(after))

    def _standing(self, log: EncodedAnswers, today: float) -> Standing:
        """`when_checked` leaves out the days since the student's last answer on anything."""
        concepts = [torch.from_numpy(values) for values in self.vocabulary_.look_up(log.concepts)]
        last_day = np.full(len(log.students), np.nan)
        np.fmax.at(last_day, log.student, log.day)
        waits = np.outer(np.fmax(today - last_day, 0), [1, 0])
        mastery = np.empty((len(log.students), 2, len(log.concepts)))
        for students, batch in self._batches(log):
            seen = batch.real.sum(dim=1, keepdim=True).expand(-1, 2)
            probes = Probes.of_mastery(seen, torch.from_numpy(waits[students]), *concepts)
            mastery[students] = self.network_(batch, probes).numpy()
        return Standing(*(Estimates.without_interval(mastery[:, moment]) for moment in (0, 1)))

    def _per_row(
        self, log: EncodedAnswers, columns: int, ask: Callable[[Batch], list[Probes]]
    ) -> Floats:
        """Rows × columns: the expected scores for probes that have a moment to each answer."""
        expected = np.empty((len(log.item), columns))
        for students, batch in self._batches(log):
            states = self.network_.states(batch, no_dropout)
            log_odds = torch.cat([self.network_.log_odds(states, p) for p in ask(batch)], dim=-1)
            rows = torch.from_numpy(log.starts[students])[:, None] + batch.position
            expected[rows[batch.real].numpy()] = log_odds[batch.real].sigmoid().numpy()
        return expected

    def _batches(self, log: EncodedAnswers) -> Iterator[tuple[Ints, Batch]]:
        rows = self.vocabulary_.rows(log)
        return batches(rows, log.starts[:-1], np.diff(log.starts), torch.float64)
