"""Fit BKT by penalised likelihood, with Fisher scoring.

The filter carries its own derivatives, so one pass over the answers gives a Newton-like step.
That takes far fewer passes than Baum-Welch, and lets the concepts share a prior.
"""

from typing import NamedTuple

import numpy as np

from kt_core.data.arrays import Flags, Floats, Ints
from kt_core.tracers.base import Progress
from kt_core.tracers.bkt.filter import FORGET, GUESS, INITIAL, LEARN, PARAMETERS, SLIP, run_filter
from kt_core.tracers.compiling import kernel
from kt_core.tracers.knowing import Prior, chance_right, conditioned, conditioned_slopes
from kt_core.tracers.practice import Practice

PRIOR = Prior(
    # initial, learn, slip, guess, forget
    low=np.array([0.001, 0.001, 0.001, 0.001, 0.0]),
    usual=np.array([0.5, 0.1, 0.12, 0.25, 0.04]),
    high=np.array([0.999, 0.6, 0.49, 0.49, 0.5]),
    class_spread=np.array([1.0, 0.5, 0.5, 0.5, 0.5]),
    own_spread=np.array([1.2, 0.9, 0.9, 0.9, 0.9]),
)
USUAL_LOADINGS = np.array([0.8, 0.5, -0.5, 0.5, -0.3])
LOADING_SPREAD = 0.2

MOST_PASSES = 40
LONGEST_STEP = 1.0
SETTLED = 1e-5
"""The gain in log-likelihood per entry below which another pass is not worth making."""
NEGLIGIBLE = 1e-4
"""The chance below which a student adds nothing to a level of ability."""


class Abilities(NamedTuple):
    levels: Floats
    """In standard deviations from the middle of the class."""
    prior: Floats
    """The share of students at each."""


class Positions(NamedTuple):
    """The parameters on the scale on which they are fitted. See `Prior`."""

    shared: Floats
    """The class's positions, and then what a standard deviation of ability adds to each."""
    own: Floats
    """What each concept adds, as concepts × parameters."""

    def values(self, levels: Floats) -> Floats:
        """The probabilities, as concepts × levels × parameters."""
        return PRIOR.value(self.own[:, None] + _mixing(levels) @ self.shared)


USUAL_SHARED = np.append(PRIOR.position, USUAL_LOADINGS)
SHARED_PRECISION = np.append(PRIOR.class_spread, np.full(PARAMETERS, LOADING_SPREAD)) ** -2.0


def fit_positions(
    practice: Practice, lapses: Flags, abilities: Abilities, progress: Progress
) -> Positions:
    """With several levels, each pass first shares every student out among them, as in EM."""
    log = practice.log
    positions = Positions(USUAL_SHARED, np.zeros((len(log.concepts), PARAMETERS)))
    membership = np.ones((len(log.students), 1))
    shared_damping, own_damping = _Damping(), _Damping()
    for done in range(MOST_PASSES):
        progress(done / MOST_PASSES)
        values = positions.values(abilities.levels)
        if len(abilities.levels) > 1:
            filtered = run_filter(practice, lapses, values, abilities.prior)
            membership = filtered.final_ability(log.starts)
        slopes = likelihood_slopes(practice, lapses, values, membership)
        step, follows, gain = _scoring_step(positions, abilities.levels, *slopes)
        shared = shared_damping.limited(step.shared)
        own = own_damping.limited(step.own) - follows @ shared
        positions = Positions(positions.shared + shared, positions.own + own)
        if gain < SETTLED * len(practice.row):
            break
    return positions


class _Damping:
    """Scoring overshoots where the model suits the answers badly, so a step that turns back on
    the last one is shortened. The last axis of a step is one concept's, or the class's."""

    def __init__(self) -> None:
        self.last: Floats | float = 0.0
        self.share: Floats | float = 1.0

    def limited(self, step: Floats) -> Floats:
        turned = (step * self.last).sum(axis=-1, keepdims=True) < 0
        self.last, self.share = step, np.minimum(self.share * np.where(turned, 0.6, 1.2), 1)
        longest = np.abs(step).max(axis=-1, keepdims=True)
        return self.share * step / np.maximum(1, longest / LONGEST_STEP)


def likelihood_slopes(
    practice: Practice, lapses: Flags, values: Floats, membership: Floats
) -> tuple[Floats, Floats]:
    """The log-likelihood's gradient and Fisher information by position, per concept and level.
    `membership` is each student's weight at each level."""
    entries = (practice.student, practice.concept, practice.previous, lapses, practice.score)
    gradient, lower = _accumulate(*entries, values, membership)
    information = lower + np.tril(lower, -1).swapaxes(-1, -2)
    slope = PRIOR.slope(values)
    return gradient * slope, information * slope[..., None] * slope[..., None, :]


def _mixing(levels: Floats) -> Floats:
    """Per level, the matrix that turns `Positions.shared` into positions."""
    identity = np.eye(PARAMETERS)
    return np.stack([np.hstack([identity, level * identity]) for level in levels])


def _scoring_step(
    positions: Positions, levels: Floats, gradient: Floats, information: Floats
) -> tuple[Positions, Floats, float]:
    """One step of Fisher scoring, solved by the Schur complement.

    Concepts are tied only through the shared positions, so the cost is linear in their number.

    Returns:
        The step, in which each concept's part holds if the shared positions stay put.
        For each concept, the matrix that turns a shared step into what to take off its own.
        The gain in log-likelihood that the whole step promises.
    """
    mixing, own_precision = _mixing(levels), PRIOR.own_spread**-2.0
    own_gradient = gradient.sum(axis=1) - own_precision * positions.own
    shared_gradient = np.einsum("lp,lps->s", gradient.sum(axis=0), mixing)
    shared_gradient -= SHARED_PRECISION * (positions.shared - USUAL_SHARED)

    own_inverse = np.linalg.inv(information.sum(axis=1) + np.diag(own_precision))
    ties = (information @ mixing).sum(axis=1)
    follows = own_inverse @ ties
    curvature = (mixing.mT @ information.sum(axis=0) @ mixing).sum(axis=0)
    curvature += np.diag(SHARED_PRECISION) - (ties.mT @ follows).sum(axis=0)
    shared = np.linalg.solve(
        curvature, shared_gradient - np.einsum("kp,kps->s", own_gradient, follows)
    )
    own = np.einsum("kpq,kq->kp", own_inverse, own_gradient)
    gain = (shared @ shared_gradient + ((own - follows @ shared) * own_gradient).sum()) / 2
    return Positions(shared, own), follows, gain


@kernel(error_model="numpy")
def _accumulate(
    student: Ints,
    concept: Ints,
    previous: Ints,
    lapses: Flags,
    score: Floats,
    values: Floats,
    membership: Floats,
) -> tuple:
    """The gradient and the information's lower triangle, by the probabilities themselves."""
    concepts, levels, _ = values.shape
    gradient = np.zeros(values.shape)
    information = np.zeros((concepts, levels, PARAMETERS, PARAMETERS))
    # Each concept's chance of being known and its derivatives, for the student in hand.
    state, slopes = np.empty(concepts), np.empty((concepts, PARAMETERS))
    for level in range(levels):
        for entry in range(len(concept)):
            k, weight = concept[entry], membership[student[entry], level]
            if weight < NEGLIGIBLE:
                continue
            if previous[entry] < 0:
                state[k] = values[k, level, INITIAL]
                for p in range(PARAMETERS):
                    slopes[k, p] = p == INITIAL
            elif lapses[entry]:
                for p in range(PARAMETERS):
                    slopes[k, p] *= 1 - values[k, level, FORGET]
                slopes[k, FORGET] -= state[k]
                state[k] *= 1 - values[k, level, FORGET]

            known, slip, guess = state[k], values[k, level, SLIP], values[k, level, GUESS]
            right, gap = chance_right(known, slip, guess), 1 - slip - guess
            right_slopes = (
                gap * slopes[k, INITIAL],
                gap * slopes[k, LEARN],
                gap * slopes[k, SLIP] - known,
                gap * slopes[k, GUESS] + 1 - known,
                gap * slopes[k, FORGET],
            )
            weight *= 1 / (right * (1 - right))
            by_known, by_slip, by_guess = conditioned_slopes(known, score[entry], slip, guess)
            known = conditioned(known, score[entry], slip, guess)
            unmoved = 1 - values[k, level, LEARN]
            for p in range(PARAMETERS):
                gradient[k, level, p] += weight * right_slopes[p] * (score[entry] - right)
                for q in range(p + 1):
                    information[k, level, p, q] += weight * right_slopes[p] * right_slopes[q]

            for p in range(PARAMETERS):
                slopes[k, p] *= unmoved * by_known
            slopes[k, LEARN] += 1 - known
            slopes[k, SLIP] += unmoved * by_slip
            slopes[k, GUESS] += unmoved * by_guess
            state[k] = 1 - unmoved * (1 - known)
    return gradient, information
