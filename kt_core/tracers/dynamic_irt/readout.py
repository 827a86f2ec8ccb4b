"""From the filter's state to mastery: add the class level, let time pass, and keep it sensible.

Mastery changes only in ways that a teacher would accept. The class's progress reaches a student
only through an answer of their own, no answer moves its concept against itself, and time alone
only lowers the estimate and widens its interval.
"""

import math
from typing import NamedTuple

import numpy as np
from numba import njit

from kt_core.arrays import Floats, Ints
from kt_core.tracers.dynamic_irt.filter import STAYS, Dynamics, Filtered, Questions, run_filter

FADE = 0.0005
"""The share of mastery lost for each day that a concept goes unchecked: 1.5% a month."""
REACH = 4.0
"""A score y can raise the log-odds by REACH × y / (1 - y) at most, and lower them likewise."""


class Scale(NamedTuple):
    """What puts a log's filtered states on the scale of mastery."""

    stage: Ints
    """Per link."""
    first_stage: Ints
    """Per concept."""
    level: Floats
    """Per stage."""
    level_variance: Floats
    day: Floats
    """Per row, in whole days."""
    steepness: float
    """How much of a change in log-odds on one question shows in the mean over varied questions."""


class Reading(NamedTuple):
    """Log-odds of mastery, and their variances."""

    before: Floats
    """Per link."""
    after: Floats
    after_variance: Floats
    checked: Floats
    """Students × concepts, after all the answers and with no time passed."""
    checked_variance: Floats
    now: Floats
    """The same, aged to the day asked for."""
    now_variance: Floats


@njit(cache=True, nogil=True)
def _faded(log_odds: float, days: float) -> float:
    """The log-odds of mastery × exp(-FADE × days). Fading in two steps equals fading in one."""
    if not days > 0:
        return log_odds
    return log_odds - math.log1p((1 + math.exp(log_odds)) * math.expm1(FADE * days))


@njit(cache=True, nogil=True, error_model="numpy")
def read_mastery(
    questions: Questions,
    score: Floats,
    filtered: Filtered,
    scale: Scale,
    dynamics: Dynamics,
    today: float,
) -> Reading:
    starts, link_starts, link_concept = questions[:3]
    links, shape = len(link_concept), (len(starts) - 1, len(scale.first_stage))
    out = Reading(
        np.empty(links), np.empty(links), np.empty(links),
        np.empty(shape), np.empty(shape), np.empty(shape), np.empty(shape),
    )  # fmt: skip
    steepness = scale.steepness
    per_day = steepness**2 * (dynamics.general_per_day + dynamics.lasting_per_day)
    # Per concept, the log-odds of mastery are intercept + loading × general attainment.
    intercept, loading, variance, last_day = np.empty((4, shape[1]))
    stage = scale.first_stage.copy()

    for student in range(shape[0]):
        general, general_var = 0.0, dynamics.general
        for k in range(shape[1]):
            stage[k] = scale.first_stage[k]
            intercept[k], loading[k], last_day[k] = scale.level[stage[k]], steepness, np.nan
            own = dynamics.lasting + STAYS**2 * dynamics.recent + questions.concept_variance[k]
            variance[k] = scale.level_variance[stage[k]] + steepness**2 * own

        for row in range(starts[student], starts[student + 1]):
            old_general = general
            general, general_var = filtered.general[row], filtered.general_variance[row]
            odds = score[row] / (1 - score[row])
            for link in range(link_starts[row], link_starts[row + 1]):
                k = link_concept[link]
                before = _faded(
                    intercept[k] + loading[k] * old_general, scale.day[row] - last_day[k]
                )
                stage[k] = max(stage[k], scale.stage[link])
                loading[k] = steepness * filtered.loading[link]
                after = scale.level[stage[k]] + steepness * filtered.intercept[link]
                after += loading[k] * general
                after = min(max(after, before - REACH / odds), before + REACH * odds)
                intercept[k], last_day[k] = after - loading[k] * general, scale.day[row]
                variance[k] = scale.level_variance[stage[k]]
                variance[k] += steepness**2 * filtered.variance[link]
                out.before[link], out.after[link] = before, after
                out.after_variance[link] = variance[k] + loading[k] ** 2 * general_var

        for k in range(shape[1]):
            days = today - last_day[k] if today > last_day[k] else 0.0
            out.checked[student, k] = intercept[k] + loading[k] * general
            out.checked_variance[student, k] = variance[k] + loading[k] ** 2 * general_var
            out.now[student, k] = _faded(out.checked[student, k], days)
            out.now_variance[student, k] = out.checked_variance[student, k] + per_day * days
    return out


@njit(cache=True, nogil=True)
def read_variants(
    questions: Questions, scores: Floats, scale: Scale, dynamics: Dynamics, today: float
) -> Floats:
    """One student's log-odds of mastery, for each row of `scores` × each concept."""
    now = np.empty((len(scores), len(scale.first_stage)))
    for variant in range(len(scores)):
        filtered = run_filter(questions, scores[variant], dynamics)
        reading = read_mastery(questions, scores[variant], filtered, scale, dynamics, today)
        for k in range(now.shape[1]):
            now[variant, k] = reading.now[0, k]
    return now
