"""The log-likelihood of FQ-Ada-γ and its exact gradient, by one pass forward and one back."""

import numpy as np

from kt_core.data.arrays import Floats, Ints, totals
from kt_core.tracers.compiling import kernel
from kt_core.tracers.fq_ada.model import Inputs, Parameters, follow, neglected, respond
from kt_core.tracers.knowing import conditioned, conditioned_slopes


def log_likelihood(inputs: Inputs, parameters: Parameters) -> tuple[float, Parameters]:
    """Of each score given the student's earlier ones, and its derivative by each parameter."""
    practice, log = inputs.practice, inputs.practice.log
    row, item, score = practice.row, log.item, log.score
    before, after = follow(inputs, parameters)
    weight, combined, able, right = respond(inputs, parameters, before)

    by_right = (score - right) / (right * (1 - right))
    by_odds = by_right * (1 - parameters.slip - parameters.guess)[item] * able * (1 - able)
    by_combined = by_odds * parameters.steepness
    by_before = by_combined[row] * weight
    by_weight = totals(inputs.pair, by_before * (before - combined[row]))
    gradient = Parameters(*map(np.zeros_like, parameters))._replace(
        difficulty=-totals(item, by_combined),
        slip=-totals(item, by_right * able),
        guess=totals(item, by_right * (1 - able)),
        weight=by_weight / parameters.weight,
        steepness=np.array([by_odds @ (combined - parameters.difficulty[item])]),
    )
    entries = (practice.concept, item[row], practice.previous, inputs.idle, practice.score)
    _add_later_effects(gradient, parameters, *entries, before, after, by_before)
    return float(score @ np.log(right) + (1 - score) @ np.log1p(-right)), gradient


@kernel(error_model="numpy")
def _add_later_effects(
    gradient: Parameters,
    parameters: Parameters,
    concept: Ints,
    item: Ints,
    previous: Ints,
    idle: Ints,
    score: Floats,
    before: Floats,
    after: Floats,
    by_before: Floats,
) -> None:
    """Add to `gradient` what each parameter does through θ. `by_before` is the derivative of an
    answer's own log-likelihood by θ before it."""
    _, learning, forgetting, _, slip, guess, _, _, gamma = parameters
    by_initial, by_learning, by_forgetting, _, by_slip, by_guess, _, _, by_gamma = gradient
    by_after = np.zeros(len(concept))
    for entry in range(len(concept) - 1, -1, -1):
        k, e = concept[entry], item[entry]
        answer = (before[entry], score[entry], slip[e], guess[e])
        adjoint, room = by_after[entry] if after[entry] < 1 else 0.0, 1 - conditioned(*answer)
        by_learning[k] += adjoint * (1 + gamma[0] * room) * room
        by_gamma[0] += adjoint * learning[k] * room**2

        adjoint *= 1 - learning[k] * (1 + 2 * gamma[0] * room)
        through_theta, through_slip, through_guess = conditioned_slopes(*answer)
        by_slip[e] += adjoint * through_slip
        by_guess[e] += adjoint * through_guess

        adjoint = adjoint * through_theta + by_before[entry]
        by_forgetting[k] -= adjoint * idle[entry] * before[entry] / (1 - forgetting[k])
        adjoint = neglected(adjoint, forgetting[k], idle[entry])
        if previous[entry] < 0:
            by_initial[k] += adjoint
        else:
            by_after[previous[entry]] = adjoint
