"""Fit FQ-Ada-γ by penalised maximum likelihood, with L-BFGS."""

from itertools import count

import numpy as np
from scipy.optimize import minimize

from kt_core.data.arrays import Floats
from kt_core.tracers.base import Progress
from kt_core.tracers.fq_ada.gradient import log_likelihood
from kt_core.tracers.fq_ada.model import Inputs, Parameters
from kt_core.tracers.knowing import Prior

PRIORS = {
    "initial": Prior(0.001, 0.4, 0.999, class_spread=1.0, own_spread=0.6),
    "learning": Prior(0.0, 0.08, 0.6, class_spread=1.0, own_spread=0.6),
    "forgetting": Prior(0.0, 0.002, 0.2, class_spread=1.0, own_spread=0.6),
    "difficulty": Prior(-1.0, 0.5, 2.0, class_spread=0.3, own_spread=0.3),
    "slip": Prior(0.001, 0.1, 0.49, class_spread=1.0, own_spread=0.6),
    "guess": Prior(0.001, 0.2, 0.49, class_spread=1.0, own_spread=0.6),
    "weight": Prior(0.0, 0.5, 1.0, class_spread=0.01, own_spread=1.0),
    # A steeper curve lets the difficulties escape their prior and memorise answers, so α is capped.
    "steepness": Prior(1.0, 4.0, 5.5, class_spread=0.5, own_spread=0.01),
    "gamma": Prior(0.0, 0.5, 2.0, class_spread=1.0, own_spread=0.01),
}
"""In the order of `Parameters`. A spread of 0.01 pins what the model has no use for: a level
common to all the weights, and values of α and γ other than the class's."""
MOST_STEPS = 150
SETTLED = 1e-6
"""The relative gain below which another step is not worth taking."""
INFORMATION = 0.03
"""Roughly what one answer tells of a position. It sets the size of steps, not the optimum."""


def fit_parameters(inputs: Inputs, progress: Progress) -> Parameters:
    """Each array has one more value at its end, which is the class's."""
    answers = _answers_behind(inputs)
    priors = list(PRIORS.values())
    ends = np.cumsum([len(counts) + 1 for counts in answers])[:-1]
    precision = np.concatenate(
        [
            np.append(np.full(len(counts), prior.own_spread), prior.class_spread) ** -2.0
            for prior, counts in zip(priors, answers, strict=True)
        ]
    )
    evidence = np.concatenate([np.append(counts, counts.sum()) for counts in answers])
    scale = 1 / np.sqrt(precision + INFORMATION * evidence)

    def values(scaled: Floats) -> Parameters:
        return Parameters._make(
            prior.value(prior.position + shifts[-1] + np.append(shifts[:-1], 0))
            for prior, shifts in zip(priors, np.split(scale * scaled, ends), strict=True)
        )

    def loss(scaled: Floats) -> tuple[float, Floats]:
        parameters = Parameters._make(value[:-1] for value in values(scaled))
        likelihood, gradient = log_likelihood(inputs, parameters)
        own = (g * p.slope(v) for g, p, v in zip(gradient, priors, parameters, strict=True))
        by_shift = np.concatenate([np.append(slopes, slopes.sum()) for slopes in own])
        shifts = scale * scaled
        return precision @ shifts**2 / 2 - likelihood, scale * (precision * shifts - by_shift)

    steps = count(1)
    best = minimize(
        loss,
        np.zeros(len(scale)),
        method="L-BFGS-B",
        jac=True,
        callback=lambda _: progress(next(steps) / MOST_STEPS),
        options={"maxiter": MOST_STEPS, "ftol": SETTLED},
    )
    return values(best.x)


def _answers_behind(inputs: Inputs) -> list[np.ndarray]:
    """How many answers bear on each value of each parameter."""
    log = inputs.practice.log
    per_concept, per_question = inputs.practice.counts.sum(axis=0), np.bincount(log.item)
    whole_class = np.array([len(log.item)])
    return [*[per_concept] * 3, *[per_question] * 3, np.bincount(inputs.pair), *[whole_class] * 2]
