"""Fit the class terms, the evidence weights and the dynamics, each in turn given the others."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import expit

from kt_core.arrays import Floats
from kt_core.tracers.dynamic_irt import tuning
from kt_core.tracers.dynamic_irt.design import PER_CONCEPT, Design
from kt_core.tracers.dynamic_irt.discrimination import Discrimination
from kt_core.tracers.dynamic_irt.easiness import ClassTerms
from kt_core.tracers.dynamic_irt.filter import Dynamics, Filtered, Questions, flattening, run_filter
from kt_core.tracers.dynamic_irt.spacing import Spacing, spacing_of
from kt_core.tracers.dynamic_irt.weights import EvidenceWeights, grain_of
from kt_core.tracers.log import Log

OPENING_ROUNDS = 2
"""Rounds without the students' own terms, which would soak up what the class has in common."""
ROUNDS = 3
TUNING_ROWS = 20_000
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

    tag_sets: pd.Index
    concepts: pd.Index
    items: pd.Index
    terms: ClassTerms
    discrimination: Discrimination
    weights: EvidenceWeights
    dynamics: Dynamics

    def questions(self, log: Log, spacing: Spacing | None = None) -> Questions:
        design = Design.of(log, spacing or spacing_of(log), self.tag_sets, self.concepts)
        item = self.items.get_indexer(log.items)[log.item]
        doubt = 1 / (np.append(self.terms.information, 0) + 1 / self.terms.question_variance)
        new_concept = ~log.concepts.isin(self.weights.by_concept.index)
        per_row = (self.terms.easiness(design, item), doubt[item], self.weights.of(log))
        return questions_of(log, design.spacing, per_row, PER_CONCEPT[0] * new_concept)

    def log_odds(self, log: Log, questions: Questions, filtered: Filtered) -> Floats:
        """Of each row's expected score: the filter's, allowing for discrimination."""
        steepness = self.discrimination.of(
            self.items.get_indexer(log.items)[log.item],
            self.tag_sets.get_indexer(log.tag_sets)[log.tag_set],
        )
        own = _own_part(questions.easiness, filtered.predicted, filtered.predicted_variance)
        return filtered.predicted + (steepness - 1) * own


def fit_model(log: Log, spacing: Spacing, known: Dynamics | None = None) -> Model:
    """The dynamics are tuned unless they are `known`."""
    design = Design.of(log, spacing, log.tag_sets, log.concepts)
    variant = pd.factorize(log.item * len(log.tag_sets) + log.tag_set)[0]
    terms, dynamics = ClassTerms.prior(design, len(log.items)), known or tuning.PRIOR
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
        terms = terms.refitted(design, log.item, variant, target, precision)
        if round_ == ROUNDS:
            break
        easiness = terms.easiness(design, log.item)
        if round_ < 0:
            log_odds = scale * easiness
            continue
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
    own = _own_part(easiness, log_odds, variance)
    discrimination = Discrimination.fit(log, log_odds, own, weight)
    return Model(log.tag_sets, log.concepts, log.items, terms, discrimination, weights, dynamics)


def _own_part(easiness: Floats, log_odds: Floats, variance: Floats) -> Floats:
    return log_odds - flattening(variance) * easiness
