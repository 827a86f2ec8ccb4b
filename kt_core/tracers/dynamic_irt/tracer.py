"""The `dynamic-irt` tracer, which ties the filter, the class terms and the readout together."""

import numpy as np
import pandas as pd
from scipy.special import expit, ndtri

from kt_core.arrays import Floats
from kt_core.tracers.base import Estimates, Progress, Standing, Steps, Tracer
from kt_core.tracers.dynamic_irt.class_level import ClassLevels, Followed
from kt_core.tracers.dynamic_irt.describing import describe, parts_of, student_terms
from kt_core.tracers.dynamic_irt.filter import Questions, flattening, run_filter
from kt_core.tracers.dynamic_irt.fitting import fit_model
from kt_core.tracers.dynamic_irt.readout import Reading, Scale, read_mastery, read_variants
from kt_core.tracers.log import Log


class DynamicIRT(Tracer):
    """An item-response model (Rasch 1960) whose student terms move, followed by a Gaussian filter.

    >>> from kt_core.demo import demo_class
    >>> answers = demo_class()
    >>> list(DynamicIRT().fit(answers).mastery(answers).columns)
    ['student', 'concept', 'mastery', 'low', 'high', 'answers']
    """

    meaning = "the score to expect on questions like those the class was recently set"

    def sentences(self) -> list[str]:
        return describe(self.model_, self.steepness_)

    def _fit(self, log: Log, progress: Progress) -> None:
        self.model_ = fit_model(log)
        dynamics = self.model_.dynamics
        passing = dynamics.memory + dynamics.form + dynamics.recent
        self.steepness_ = float(flattening(self.model_.terms.question_variance + passing))
        self.levels_ = ClassLevels.fit(log, self._follow)

    def _follow(self, log: Log) -> Followed:
        questions = self.model_.questions(log)
        filtered = run_filter(questions, log.score, self.model_.dynamics)
        own = filtered.intercept + filtered.loading * filtered.general[log.link_row]
        return questions.spacing, questions.weight, self.steepness_ * own

    def _predict(self, log: Log) -> Floats:
        questions = self.model_.questions(log)
        filtered = run_filter(questions, log.score, self.model_.dynamics)
        return expit(self.model_.log_odds(log, questions, filtered))

    def _standing(self, log: Log, today: float) -> Standing:
        reading = self._read(log, today)
        return Standing(
            estimates(reading.now, reading.now_variance),
            estimates(reading.checked, reading.checked_variance),
        )

    def _steps(self, log: Log) -> Steps:
        reading = self._read(log, np.nan)
        return Steps(expit(reading.before), estimates(reading.after, reading.after_variance))

    def _what_if(self, log: Log, scores: Floats, concept: int, today: float) -> Floats:
        questions = self.model_.questions(log)
        scores = np.array(scores, dtype=float, order="C")
        scale = self._scale(log, questions)
        return expit(
            read_variants(questions, scores, scale, self.model_.dynamics, today)[:, concept]
        )

    def _breakdown(self, log: Log, concept: int, today: float) -> pd.Series:
        questions, reading = self.model_.questions(log), self._read(log, today)
        scale, links = self._scale(log, questions), log.link_concept == concept
        level = scale.level[scale.stage[links].max(initial=scale.first_stage[concept])]
        own = self.steepness_ * student_terms(questions, log.score, self.model_.dynamics, concept)
        return parts_of(level, own, reading.checked[0, concept], reading.now[0, concept])

    def _weights(self, log: Log) -> Floats:
        return self.model_.weights.of(log)

    def _read(self, log: Log, today: float) -> Reading:
        questions = self.model_.questions(log)
        filtered = run_filter(questions, log.score, self.model_.dynamics)
        scale = self._scale(log, questions)
        return read_mastery(questions, log.score, filtered, scale, self.model_.dynamics, today)

    def _scale(self, log: Log, questions: Questions) -> Scale:
        levels = self.levels_
        stage, first_stage = levels.stages(log, questions.spacing)
        day = np.floor(log.day)
        return Scale(stage, first_stage, levels.level, levels.variance, day, self.steepness_)


def estimates(log_odds: Floats, variance: Floats) -> Estimates:
    margin = ndtri(0.975) * np.sqrt(variance)
    return Estimates(expit(log_odds), expit(log_odds - margin), expit(log_odds + margin))
