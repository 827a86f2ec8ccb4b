"""Fit the class terms, the evidence weights and the dynamics, each in turn given the others."""

from dataclasses import dataclass
from functools import reduce
from operator import add

import numpy as np
import pandas as pd
from scipy.special import expit

from kt_core.arrays import Floats, totals
from kt_core.tracers.dynamic_irt import tuning
from kt_core.tracers.dynamic_irt.design import PER_CONCEPT, Design
from kt_core.tracers.dynamic_irt.discrimination import Discrimination
from kt_core.tracers.dynamic_irt.easiness import ClassTerms, Sums
from kt_core.tracers.dynamic_irt.filter import Dynamics, Filtered, Questions, flattening, run_filter
from kt_core.tracers.dynamic_irt.spacing import Spacing, spacing_of
from kt_core.tracers.dynamic_irt.weights import EvidenceWeights, Marking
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

    def questions(self, log: Log) -> Questions:
        design = Design.of(log, spacing_of(log), self.tag_sets, self.concepts)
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


class _Part:
    """Some students' rows, with the fit's latest view of each. Parts keep the memory small."""

    def __init__(self, log: Log, dynamics: Dynamics) -> None:
        self.log, self.design = log, Design.of(log, spacing_of(log), log.tag_sets, log.concepts)
        self.variant = pd.factorize(log.item * len(log.tag_sets) + log.tag_set)[0].astype(np.int32)
        self.easiness, self.log_odds = np.zeros(len(log.item)), np.zeros(len(log.item))
        self.variance = np.full(len(log.item), dynamics.spread)

    def coins(self) -> Floats:
        """Per question: the summed variance of right-or-wrong answers whose chance is known."""
        expected = expit(self.log_odds)
        coin = expected * (1 - expected) * (1 - tuning.explained_share(expected, self.variance))
        return totals(self.log.item, coin, len(self.log.items))

    def evidence(self, weight: Floats) -> tuple[Floats, Floats]:
        """The easiness that each answer points to, and how precisely."""
        expected, scale = expit(self.log_odds), flattening(self.variance)
        coin = expected * (1 - expected)
        precision = scale**2 * coin / tuning.dispersion(expected, self.variance, weight)
        return self.easiness + (self.log.score - expected) / (scale * coin), precision

    def sums(self, weights: EvidenceWeights) -> Sums:
        target, precision = self.evidence(weights.of(self.log))
        return Sums.of(self.design, self.log, self.variant, target, precision)

    def follow_class(self, terms: ClassTerms) -> None:
        self.easiness = terms.easiness(self.design, self.log.item)
        self.log_odds = flattening(self.variance) * self.easiness

    def questions(self, terms: ClassTerms, weights: EvidenceWeights) -> Questions:
        """Each answer is left out of its own question's easiness. A question that one student
        saw would otherwise just memorise that answer."""
        log, weight = self.log, weights.of(self.log)
        target, precision = self.evidence(weight)
        easiness = terms.easiness(self.design, log.item)
        doubt = 1 / (terms.information[log.item] - precision + 1 / terms.question_variance)
        per_row = (easiness - doubt * precision * (target - easiness), doubt, weight)
        return questions_of(log, self.design.spacing, per_row, np.zeros(len(log.concepts)))

    def follow_students(self, questions: Questions, dynamics: Dynamics) -> None:
        self.easiness = questions.easiness
        self.log_odds, self.variance = run_filter(questions, self.log.score, dynamics)[:2]

    def telling(self, weights: EvidenceWeights) -> Floats:
        own = _own_part(self.easiness, self.log_odds, self.variance)
        return Discrimination.sums(self.log, self.log_odds, own, weights.of(self.log))


def fit_model(log: Log, known: Dynamics | None = None) -> Model:
    """The dynamics are tuned unless they are `known`."""
    dynamics, marking = known or tuning.PRIOR, Marking.of(log)
    parts = [_Part(part, dynamics) for part in log.parts()]
    terms, sample = ClassTerms.prior(parts[0].design, len(log.items)), parts[0]
    if len(log.item) > TUNING_ROWS:
        every = -(-len(log.item) // TUNING_ROWS)
        sample = _Part(log.select(np.arange(0, len(log.students), every)), dynamics)
    followed = parts if sample is parts[0] else [*parts, sample]

    for round_ in range(1 - OPENING_ROUNDS, ROUNDS + 1):
        weights = marking.weights(reduce(add, (part.coins() for part in parts)))
        terms = terms.refitted(reduce(Sums.plus, (part.sums(weights) for part in parts)))
        if round_ < 0:
            for part in followed:
                part.follow_class(terms)
        elif round_ < ROUNDS:
            if not known:
                questions = sample.questions(terms, weights)
                dynamics = tuning.tuned(questions, sample.log.score, dynamics)
            for part in followed:
                part.follow_students(part.questions(terms, weights), dynamics)
    discrimination = Discrimination.fit(log, reduce(add, (part.telling(weights) for part in parts)))
    return Model(log.tag_sets, log.concepts, log.items, terms, discrimination, weights, dynamics)


def _own_part(easiness: Floats, log_odds: Floats, variance: Floats) -> Floats:
    return log_odds - flattening(variance) * easiness
