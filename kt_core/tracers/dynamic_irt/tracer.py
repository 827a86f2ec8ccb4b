"""The `dynamic-irt` tracer, which ties the filter, the class terms and the readout together."""

import numpy as np
from scipy.special import expit, ndtri

from kt_core.arrays import Floats
from kt_core.tracers.base import Estimates, Progress, Standing, Steps, Tracer
from kt_core.tracers.dynamic_irt.class_level import ClassLevels
from kt_core.tracers.dynamic_irt.easiness import PER_CONCEPT, design
from kt_core.tracers.dynamic_irt.filter import Questions, flattening, run_filter
from kt_core.tracers.dynamic_irt.fitting import fit_model, questions_of
from kt_core.tracers.dynamic_irt.readout import Reading, Scale, read_mastery, read_variants
from kt_core.tracers.dynamic_irt.spacing import spacing_of
from kt_core.tracers.log import Log


class DynamicIRT(Tracer):
    """An item-response model (Rasch 1960) whose student terms move, followed by a Gaussian filter.

    >>> from kt_core.demo import demo_class
    >>> answers = demo_class()
    >>> list(DynamicIRT().fit(answers).mastery(answers).columns)
    ['student', 'concept', 'mastery', 'low', 'high', 'answers']
    """

    meaning = "the score to expect on questions like those the class was recently set"

    def _fit(self, log: Log, progress: Progress) -> None:
        spacing = spacing_of(log)
        self.concepts_, self.items_ = log.concepts, log.items
        self.terms_, self.weights_, self.dynamics_ = fit_model(log, spacing)

        questions = self._questions(log)
        filtered = run_filter(questions, log.score, self.dynamics_)
        own = filtered.intercept + filtered.loading * filtered.general[log.link_row]
        passing = self.dynamics_.memory + self.dynamics_.form + self.dynamics_.recent
        self.steepness_ = float(flattening(self.terms_.question_variance + passing))
        self.levels_ = ClassLevels.fit(log, spacing, questions.weight, self.steepness_ * own)

    def _predict(self, log: Log) -> Floats:
        return expit(run_filter(self._questions(log), log.score, self.dynamics_).predicted)

    def _standing(self, log: Log, today: float) -> Standing:
        reading = self._read(log, today)
        return Standing(
            _estimates(reading.now, reading.now_variance),
            _estimates(reading.checked, reading.checked_variance),
        )

    def _steps(self, log: Log) -> Steps:
        reading = self._read(log, np.nan)
        return Steps(expit(reading.before), _estimates(reading.after, reading.after_variance))

    def _what_if(self, log: Log, scores: Floats, concept: int, today: float) -> Floats:
        questions = self._questions(log)
        scores = np.array(scores, dtype=float, order="C")
        scale = self._scale(log, questions)
        return expit(read_variants(questions, scores, scale, self.dynamics_, today)[:, concept])

    def _weights(self, log: Log) -> Floats:
        return self.weights_.of(log)

    def _read(self, log: Log, today: float) -> Reading:
        questions = self._questions(log)
        filtered = run_filter(questions, log.score, self.dynamics_)
        scale = self._scale(log, questions)
        return read_mastery(questions, log.score, filtered, scale, self.dynamics_, today)

    def _questions(self, log: Log) -> Questions:
        spacing = spacing_of(log)
        easiness = design(log, spacing, self.concepts_, self.items_) @ self.terms_.coefficients
        information = np.append(self.terms_.information, 0)[self.items_.get_indexer(log.items)]
        doubt = 1 / (information[log.item] + 1 / self.terms_.question_variance)
        new_concept = ~log.concepts.isin(self.concepts_)
        per_row = (easiness, doubt, self._weights(log))
        return questions_of(log, spacing, per_row, PER_CONCEPT[0] * new_concept)

    def _scale(self, log: Log, questions: Questions) -> Scale:
        levels = self.levels_
        stage, first_stage = levels.stages(log, questions.spacing)
        day = np.floor(log.day)
        return Scale(stage, first_stage, levels.level, levels.variance, day, self.steepness_)


def _estimates(log_odds: Floats, variance: Floats) -> Estimates:
    margin = ndtri(0.975) * np.sqrt(variance)
    return Estimates(expit(log_odds), expit(log_odds - margin), expit(log_odds + margin))
