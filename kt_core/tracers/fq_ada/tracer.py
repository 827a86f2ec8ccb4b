"""The `fq-ada` tracer."""

from dataclasses import replace

import numpy as np
import pandas as pd

from kt_core.data.arrays import Floats, Ints
from kt_core.tracers.base import Estimates, Progress, Standing, Steps, Tracer
from kt_core.tracers.encoding import EncodedAnswers
from kt_core.tracers.findings import FadingRates, Finding, QuestionRates
from kt_core.tracers.fq_ada.fitting import fit_parameters
from kt_core.tracers.fq_ada.model import (
    Inputs,
    Parameters,
    chance_able,
    follow,
    least_tried,
    neglected,
    respond,
    weakest,
)
from kt_core.tracers.knowing import chance_right
from kt_core.tracers.practice import Practice, by_name, standing_of

EXAMPLE_ANSWERS = 20


class FQAda(Tracer):
    """FQ-Ada-γ (Gnambe et al. 2026, doi 10.4236/ojapps.2026.165090): knowledge tracing with a
    weighted Q-matrix, forgetting, and faster learning for those who know less.

    The equations, which are in `model`, are reconstructed: the available text gives the order of
    the steps, the parameters and Γ = 1 + γ(1 − θ), but not the rest. Beyond the paper, θ at
    the start is fitted too, each concept's and question's parameters are shrunk toward the
    class's, slip and guess are kept below 0.5 and α below 5.5, and partial scores count in part.

    The paper's θ is what `knowledge` gives. Mastery is the score that θ leads one to expect on a
    question with the mean difficulty, slip and guess of the concept's questions.

    Each array of `parameters_` follows `concepts_`, `items_` or `pairs_`, and ends with the class's
    value. `typical_` follows `concepts_` in the same way.
    """

    meaning = "the score expected from knowledge that fades while the student does other work"

    def q_matrix(self) -> pd.DataFrame:
        """item, concept, weight: each concept's fitted share in each question."""
        pairs = self.pairs_.to_frame(index=False).assign(weight=self.parameters_.weight[:-1])
        pairs["weight"] /= pairs.groupby("item")["weight"].transform("sum")
        return pairs

    def knowledge(self, answers: pd.DataFrame) -> pd.DataFrame:
        """θ after each student's last answer, as students × concepts, with Overall first."""
        log = EncodedAnswers.of(self._checked(answers))
        return pd.DataFrame(self._theta(log), log.students, log.concepts)

    def recommend(self, answers: pd.DataFrame) -> pd.DataFrame:
        """student, concept, mastery, item: each student's weakest concept, and an exercise on it.

        The weakest concept has the lowest θ. The exercises are the questions that `fit` saw. Of
        those that the student has tried least, it is the one whose difficulty is nearest to θ.
        """
        log = EncodedAnswers.of(self._checked(answers))
        log = replace(log, concepts=log.concepts.union(self.concepts_, sort=False))
        offered = self.concepts_[1:] if len(self.concepts_) > 1 else self.concepts_
        theta = self._theta(log)[:, log.concepts.get_indexer(offered)]
        concept, lowest = offered[weakest(theta)], theta.min(axis=1)
        mastery = self._expected(lowest, offered, weakest(theta))

        pair_item, pair_concept = self.pairs_.codes
        answered = self.items_.get_indexer(log.items)[log.item]
        chosen = np.empty(len(concept), dtype=int)
        for student, k in enumerate(self.concepts_.get_indexer(concept)):
            exercises = pair_item[pair_concept == k]
            own = answered[log.starts[student] : log.starts[student + 1]]
            tries = (own[:, None] == exercises).sum(axis=0)
            distance = np.abs(self.parameters_.difficulty[exercises] - lowest[student])
            chosen[student] = exercises[least_tried(tries, distance)]
        item = self.items_[chosen]
        return pd.DataFrame(
            {"student": log.students, "concept": concept, "mastery": mastery, "item": item}
        )

    def findings(self) -> list[Finding]:
        fitted = self.parameters_
        lost = 1 - neglected(1.0, fitted.forgetting, EXAMPLE_ANSWERS)
        rates = zip([*self.concepts_, None], fitted.initial, fitted.learning, lost, strict=True)
        _, *own, shared = (FadingRates(*values, EXAMPLE_ANSWERS) for values in rates)
        return [shared, QuestionRates(fitted.guess[-1], fitted.slip[-1], 1 + fitted.gamma[0]), *own]

    def _fit(self, log: EncodedAnswers, progress: Progress) -> None:
        practice = Practice.of(log)
        pair, self.pairs_ = _pairs(practice)
        self.concepts_, self.items_ = log.concepts, log.items
        self.parameters_ = fit_parameters(Inputs.of(practice, pair), progress)
        self.typical_ = _typical_questions(log, self.parameters_)

    def _predict(self, log: EncodedAnswers) -> Floats:
        inputs, parameters = self._prepared(log)
        return respond(inputs, parameters, follow(inputs, parameters)[0]).right

    def _standing(self, log: EncodedAnswers, today: float) -> Standing:
        return standing_of(self._expected(self._theta(log), log.concepts, slice(None)))

    def _theta(self, log: EncodedAnswers) -> Floats:
        inputs, parameters = self._prepared(log)
        practice, (_, after) = inputs.practice, follow(inputs, parameters)
        last_row = practice.latest(practice.row, log.starts[:-1, None] - 1)
        idle = log.starts[1:, None] - 1 - last_row
        theta = neglected(practice.latest(after, parameters.initial), parameters.forgetting, idle)
        return practice.with_overall(theta)

    def _steps(self, log: EncodedAnswers) -> Steps:
        inputs, parameters = self._prepared(log)
        before, after = follow(inputs, parameters)
        overall = inputs.practice.running_overall(after, neglected(1.0, parameters.forgetting, 1))
        theta = inputs.practice.steps(before, after, overall, parameters.initial[0])
        before, after = self._expected(
            np.stack([theta.before, theta.after.mastery]), log.concepts, log.link_concept
        )
        return Steps(before, Estimates.without_interval(after))

    def _expected(self, theta: Floats, concepts: pd.Index, at: Ints | slice) -> Floats:
        """The score on a typical question. The last axis of `theta` follows `concepts[at]`."""
        difficulty, slip, guess = by_name(self.typical_, self.concepts_, concepts)[at].T
        return chance_right(
            chance_able(theta, difficulty, self.parameters_.steepness[0]), slip, guess
        )

    def _prepared(self, log: EncodedAnswers) -> tuple[Inputs, Parameters]:
        """The log as the model reads it, and the parameters in the order of its names."""
        practice, fitted = Practice.of(log), self.parameters_
        pair, pairs = _pairs(practice)
        return Inputs.of(practice, pair), Parameters._make(
            [
                *(by_name(values, self.concepts_, log.concepts) for values in fitted[:3]),
                *(by_name(values, self.items_, log.items) for values in fitted[3:6]),
                by_name(fitted.weight, self.pairs_, pairs),
                fitted.steepness[:1],
                fitted.gamma[:1],
            ]
        )


def _typical_questions(log: EncodedAnswers, fitted: Parameters) -> Floats:
    """The mean difficulty, slip and guess over each concept's answers, and then the class's."""
    item, answers = log.item[log.link_row], np.bincount(log.link_concept)
    return np.column_stack(
        [
            np.append(np.bincount(log.link_concept, values[item]) / answers, values[-1])
            for values in (fitted.difficulty, fitted.slip, fitted.guess)
        ]
    )


def _pairs(practice: Practice) -> tuple[Ints, pd.MultiIndex]:
    """Each entry's position among the distinct pairs of a question and a concept, and those."""
    log = practice.log
    keys = log.item[practice.row] * len(log.concepts) + practice.concept
    pair, distinct = pd.factorize(keys, sort=True)
    codes = np.divmod(distinct, len(log.concepts))
    return pair, pd.MultiIndex([log.items, log.concepts], codes, names=["item", "concept"])
