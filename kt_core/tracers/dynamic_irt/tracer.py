"""The `dynamic-irt` tracer, which ties the shared terms, the filter and the readout together."""

from typing import Self

import numpy as np
import pandas as pd
from scipy.special import expit, ndtri

from kt_core.data.arrays import Floats
from kt_core.tracers.base import Estimates, Progress, Standing, Steps, Tracer
from kt_core.tracers.dynamic_irt.describing import parts_of, variance_components
from kt_core.tracers.dynamic_irt.filter import run_filter
from kt_core.tracers.dynamic_irt.fitting import fit_model
from kt_core.tracers.dynamic_irt.readout import Groups, read_groups, read_steps, read_variants
from kt_core.tracers.dynamic_irt.saving import pack, unpack
from kt_core.tracers.encoding import EncodedAnswers
from kt_core.tracers.findings import Finding


class DynamicIRT(Tracer):
    """An item-response model (Rasch 1960) whose class and student terms move.

    Mastery is its forecast of the score on a new, typical question in a later sitting.

    >>> from kt_core.simulation.demo import demo_class
    >>> answers = demo_class()
    >>> list(DynamicIRT().fit(answers).mastery(answers).columns)
    ['student', 'concept', 'mastery', 'low', 'high', 'answers']
    """

    meaning = "the score to expect next time on a typical new question"

    def findings(self) -> list[Finding]:
        return [variance_components(self.model_)]

    def saved(self) -> bytes | None:
        return pack(self.model_) if self._fitted else None

    def restore(self, saved: bytes) -> Self:
        self.model_, self._fitted = unpack(saved), True
        return self

    def _fit(self, log: EncodedAnswers, progress: Progress) -> None:
        self.model_ = fit_model(log)

    def _predict(self, log: EncodedAnswers) -> Floats:
        inputs, _ = self.model_.inputs(log)
        filtered = run_filter(inputs, log.score, self.model_.dynamics)
        return expit(self.model_.log_odds(log, inputs, filtered))

    def _standing(self, log: EncodedAnswers, today: float) -> Standing:
        now, checked = self._read(log, today, Groups.of_concepts(range(len(log.concepts))))
        return Standing(estimates(*now), estimates(*checked))

    def _topics(self, log: EncodedAnswers, today: float, members: list[list[int]]) -> Estimates:
        return estimates(*self._read(log, today, Groups.of(members))[0])

    def _steps(self, log: EncodedAnswers) -> Steps:
        before, after = self._read_steps(log)
        return Steps(expit(before[0]), estimates(*after))

    def _what_if(self, log: EncodedAnswers, scores: Floats, concept: int, today: float) -> Floats:
        return expit(self._read_variants(log, scores, concept, today))

    def _breakdown(self, log: EncodedAnswers, concept: int, today: float) -> pd.Series:
        model = self.model_
        levels, group = model.levels.of_cells(log, today), Groups.of_concepts([concept])
        return parts_of(model.inputs(log)[0], log.score, group, levels, model.dynamics)

    def _weights(self, log: EncodedAnswers) -> Floats:
        return self.model_.weights.of(log)

    def _read(self, log: EncodedAnswers, today: float, groups: Groups) -> list[Floats]:
        """`read_groups` for today, and with each concept as it was when last checked."""
        model, (inputs, stage) = self.model_, self.model_.inputs(log)
        filtered = run_filter(inputs, log.score, model.dynamics)
        now = model.levels.of_cells(log, today)
        checked, pause = now.copy(), np.zeros(now.shape[:2])
        # Where a cell has several links, the last is assigned last.
        checked.reshape(-1, 3)[log.link_cell] = model.levels.of_links(log, stage)
        pause.ravel()[log.link_cell] = today - np.floor(log.day)[log.link_row]
        moments = (now, pause), (checked, np.zeros_like(pause))
        return [read_groups(inputs, filtered, groups, *at, model.dynamics) for at in moments]

    def _read_steps(self, log: EncodedAnswers) -> Floats:
        model, (inputs, stage) = self.model_, self.model_.inputs(log)
        filtered = run_filter(inputs, log.score, model.dynamics)
        return read_steps(inputs, filtered, model.levels.of_links(log, stage), model.dynamics)

    def _read_variants(
        self, log: EncodedAnswers, scores: Floats, concept: int, today: float
    ) -> Floats:
        model, scores = self.model_, np.array(scores, dtype=float, order="C")
        levels, group = model.levels.of_cells(log, today), Groups.of_concepts([concept])
        return read_variants(model.inputs(log)[0], scores, group, levels, model.dynamics)


def estimates(log_odds: Floats, variance: Floats) -> Estimates:
    margin = ndtri(0.975) * np.sqrt(variance)
    return Estimates(expit(log_odds), expit(log_odds - margin), expit(log_odds + margin))
