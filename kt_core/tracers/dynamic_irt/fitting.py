"""Fit the class terms, the evidence weights and the dynamics, each in turn given the others."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import expit

from kt_core.arrays import Floats
from kt_core.tracers.dynamic_irt import tuning
from kt_core.tracers.dynamic_irt.easiness import PER_CONCEPT, ClassTerms, design
from kt_core.tracers.dynamic_irt.filter import Dynamics, Questions, flattening, run_filter
from kt_core.tracers.dynamic_irt.spacing import Spacing, spacing_of
from kt_core.tracers.dynamic_irt.weights import EvidenceWeights, grain_of
from kt_core.tracers.log import Log

OPENING_ROUNDS = 2
"""Rounds without the students' own terms, which would soak up what the class has in common."""
ROUNDS = 4
TUNING_ROWS = 40_000
"""The dynamics are a few numbers, so a larger log tunes them on a sample of its students."""


def questions_of(
    log: Log, spacing: Spacing, per_row: tuple[Floats, ...], concept_variance: Floats
) -> Questions:
    """`per_row` holds the easiness, its variance and the evidence weight."""
    easiness, doubt, weight = per_row
    links = (log.starts, log.link_starts, log.link_concept)
    return Questions(
        *links, log.item, len(log.items), spacing, easiness, doubt, weight, concept_variance
    )


@dataclass(frozen=True)
class Model:
    """All that is needed to predict an answer."""

    concepts: pd.Index
    items: pd.Index
    terms: ClassTerms
    weights: EvidenceWeights
    dynamics: Dynamics

    def questions(self, log: Log) -> Questions:
        spacing = spacing_of(log)
        easiness = design(log, spacing, self.concepts, self.items) @ self.terms.coefficients
        information = np.append(self.terms.information, 0)[self.items.get_indexer(log.items)]
        doubt = 1 / (information[log.item] + 1 / self.terms.question_variance)
        new_concept = ~log.concepts.isin(self.weights.by_concept.index)
        per_row = (easiness, doubt, self.weights.of(log))
        return questions_of(log, spacing, per_row, PER_CONCEPT[0] * new_concept)


def fit_model(log: Log, known: Dynamics | None = None) -> Model:
    """The dynamics are tuned unless they are `known`."""
    spacing = spacing_of(log)
    features = design(log, spacing, log.concepts, log.items)
    terms = ClassTerms.prior(features.shape[1], len(log.items))
    dynamics = known or tuning.PRIOR
    no_doubt, grain = np.zeros(len(log.concepts)), grain_of(log)
    sample = log.select(np.arange(0, len(log.students), -(-len(log.score) // TUNING_ROWS)))
    sample_spacing, sampled = spacing_of(sample), np.isin(log.source_row, sample.source_row)

    easiness, log_odds = np.zeros((2, len(log.score)))
    variance = np.full(len(log.score), dynamics.spread)
    for round_ in range(1 - OPENING_ROUNDS, ROUNDS + 1):
        expected, scale = expit(log_odds), flattening(variance)
        coin = expected * (1 - expected)
        unexplained = coin * (1 - tuning.explained_share(expected, variance))
        weights = EvidenceWeights.fit(log, unexplained, grain)
        weight = weights.of(log)
        target = easiness + (log.score - expected) / (scale * coin)
        precision = scale**2 * coin / tuning.dispersion(expected, variance, weight)
        terms = terms.refitted(features, target, precision)
        easiness = features @ terms.coefficients
        if round_ < 0:
            log_odds = scale * easiness
        elif round_ < ROUNDS:
            # Leave each answer out of its own question's easiness. A question that one student
            # saw would otherwise just memorise that answer.
            doubt = 1 / (terms.information[log.item] - precision + 1 / terms.question_variance)
            easiness -= doubt * precision * (target - easiness)
            per_row = (easiness, doubt, weight)
            of_sample = tuple(values[sampled] for values in per_row)
            dynamics = known or tuning.tuned(
                questions_of(sample, sample_spacing, of_sample, no_doubt), sample.score, dynamics
            )
            questions = questions_of(log, spacing, per_row, no_doubt)
            log_odds, variance = run_filter(questions, log.score, dynamics)[:2]
    return Model(log.concepts, log.items, terms, weights, dynamics)
