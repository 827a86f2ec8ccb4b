"""The steps of FQ-Ada-γ, which the tracer and the simulator share. θ is a concept's mastery.

1. Θ = Σ w θ over the exercise's concepts, with weights that sum to 1.
2. m = sigmoid(α(Θ − b)), and P(right) = m(1 − S) + (1 − m)G.
3. Each practised θ is updated by Bayes' rule, with slip S and guess G.
4. θ ← θ + ηΓ(1 − θ), at most 1, where Γ = 1 + γ(1 − θ).
5. For each other concept, θ ← θ(1 − ρ).
6. An exercise on the weakest concept is recommended.
"""

from typing import Any, NamedTuple

import numpy as np
from numba.extending import register_jitable
from scipy.special import expit

from kt_core.data.arrays import Floats, Ints
from kt_core.tracers.compiling import kernel
from kt_core.tracers.knowing import chance_right, conditioned
from kt_core.tracers.practice import Practice


class Parameters(NamedTuple):
    initial: Floats
    learning: Floats
    forgetting: Floats
    """Per concept: θ before any answer, η and ρ."""
    difficulty: Floats
    slip: Floats
    guess: Floats
    """Per question: b, S and G."""
    weight: Floats
    """Per pair of a question and one of its concepts: w, before it is scaled to sum to 1."""
    steepness: Floats
    gamma: Floats
    """α and γ, as arrays of one."""


class Inputs(NamedTuple):
    """All that the model reads of a log."""

    practice: Practice
    pair: Ints
    """Per entry of the practice: its position in `Parameters.weight`."""
    idle: Ints
    """Per entry: the student's answers since their last on the concept, or since they began."""

    @classmethod
    def of(cls, practice: Practice, pair: Ints) -> Inputs:
        row, previous = practice.row, practice.previous
        since = np.where(previous < 0, practice.log.starts[practice.student], row[previous] + 1)
        return cls(practice, pair, row - since)


class Response(NamedTuple):
    weight: Floats
    """Per entry: w."""
    combined: Floats
    able: Floats
    right: Floats
    """Per row: Θ, m and P(right)."""


def chance_able(combined: Floats, difficulty: Floats, steepness: Floats | float) -> Floats:
    """m, of step 2."""
    return expit(steepness * (combined - difficulty))


@register_jitable
def practised(theta: Any, score: Any, slip: Any, guess: Any, learning: Any, gamma: Any) -> Any:
    """Steps 3 and 4."""
    theta = conditioned(theta, score, slip, guess)
    return np.minimum(theta + learning * (1 + gamma * (1 - theta)) * (1 - theta), 1.0)


@register_jitable
def neglected(theta: Any, forgetting: Any, answers: Any) -> Any:
    """Step 5, for this many answers on other concepts."""
    return theta * (1 - forgetting) ** answers


def weakest(theta: Floats) -> Ints:
    """Step 6: each student's concept, from θ as students × concepts."""
    return theta.argmin(axis=-1)


def least_tried(tries: Floats, rank: Floats) -> Ints:
    """Step 6: of the concept's exercises, along the last axis, the one that the student has tried
    least. Among equals it is the one of lowest `rank`."""
    return np.where(tries == tries.min(axis=-1, keepdims=True), rank, np.inf).argmin(axis=-1)


def follow(inputs: Inputs, parameters: Parameters) -> tuple[Floats, Floats]:
    """θ before and after each entry of the practice."""
    practice = inputs.practice
    item = practice.log.item[practice.row]
    return _follow(
        practice.concept, item, practice.previous, inputs.idle, practice.score, parameters
    )


def respond(inputs: Inputs, parameters: Parameters, before: Floats) -> Response:
    """Steps 1 and 2, from θ before each entry."""
    practice, item = inputs.practice, inputs.practice.log.item
    weight = parameters.weight[inputs.pair]
    weight /= practice.row_sums(weight)[practice.row]
    combined = practice.row_sums(weight * before)
    able = chance_able(combined, parameters.difficulty[item], parameters.steepness)
    right = chance_right(able, parameters.slip[item], parameters.guess[item])
    return Response(weight, combined, able, right)


@kernel(error_model="numpy")
def _follow(
    concept: Ints, item: Ints, previous: Ints, idle: Ints, score: Floats, parameters: Parameters
) -> tuple:
    initial, learning, forgetting, _, slip, guess, _, _, gamma = parameters
    before, after = np.empty(len(concept)), np.empty(len(concept))
    for entry in range(len(concept)):
        k, e = concept[entry], item[entry]
        theta = initial[k] if previous[entry] < 0 else after[previous[entry]]
        before[entry] = theta = neglected(theta, forgetting[k], idle[entry])
        after[entry] = practised(theta, score[entry], slip[e], guess[e], learning[k], gamma[0])
    return before, after
