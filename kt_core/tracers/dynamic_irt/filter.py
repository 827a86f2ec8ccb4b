"""The Gaussian filter that follows each student through their answers.

The log-odds of success are the question's easiness plus five terms of the student's own: general
attainment, current form, a lasting and a recent level on each concept, and memory of the question.

Answers pin down the sum of these terms far better than any one, so their covariance matters. Each
concept's two levels are held as a Gaussian *given* general attainment, with a mean that is linear
in it. That keeps the covariance at a constant cost per answer, however many concepts there are.
"""

import math
from typing import NamedTuple

import numpy as np
from numba import njit

from kt_core.arrays import Floats, Ints
from kt_core.tracers.dynamic_irt.spacing import Spacing

STAYS = 0.4
"""The share of the recent level that counts as mastery: about what reaches the next sitting."""
EXPECTED = 1.8
"""A run of answers within this many standard errors of their forecasts is no sign of a change."""
RUN_KEPT = 0.9
"""The share of such a run that outlasts each question's weight of further evidence."""


class Dynamics(NamedTuple):
    """How much students differ and how fast they change, in log-odds. Defaults are the priors."""

    general: float = 0.8
    form: float = 0.4
    lasting: float = 0.7
    recent: float = 1.0
    memory: float = 0.25
    """The five terms' variances."""
    general_per_answer: float = 0.001
    general_per_day: float = 0.002
    lasting_per_answer: float = 0.005
    lasting_per_day: float = 0.002
    """Variance added as work and time go by."""
    form_loss: float = 0.2
    form_loss_in_time: float = 0.08
    recent_loss: float = 0.2
    recent_loss_in_between: float = 0.45
    recent_loss_in_time: float = 0.05
    """A share exp(-loss) survives each answer, each log-hour and each log-answer in between."""
    jump: float = 1.5
    """Variance added to the lasting level per standard error of surprise beyond `EXPECTED`."""

    @property
    def spread(self) -> float:
        """The variance of an unknown student's log-odds."""
        return self.general + self.form + self.lasting + self.recent + self.memory


class Questions(NamedTuple):
    """All that the filter knows of a log besides its scores."""

    starts: Ints
    link_starts: Ints
    link_concept: Ints
    item: Ints
    items: int
    spacing: Spacing
    easiness: Floats
    """Per row: the class's log-odds of success."""
    easiness_variance: Floats
    weight: Floats
    """Per row: how many right-or-wrong questions the score is worth."""
    concept_variance: Floats
    """Per concept: doubt about its class level, which the student's own answers must resolve."""
    stays: float = STAYS
    """The share of the recent level that the filter reports as part of a concept's level."""


class Filtered(NamedTuple):
    predicted: Floats
    """Per row, before its answer: the log-odds of the expected score."""
    predicted_variance: Floats
    """The variance of the log-odds of success."""
    general: Floats
    """Per row, after its answer."""
    general_variance: Floats
    intercept: Floats
    """Per link, after its answer: the level on the concept is intercept + loading × general."""
    loading: Floats
    variance: Floats
    """Of that level, given general attainment."""


# One concept's state: two intercepts, their slopes on general attainment, their covariance given
# it, and the weight of the evidence so far.
LASTING, RECENT, LASTING_SLOPE, RECENT_SLOPE, LASTING_VAR, RECENT_VAR, COVARIANCE, WEIGHT = range(8)
# Then the run of surprises that has not yet loosened the lasting level, and its variance.
RUN, RUN_VAR = 8, 9


@njit(cache=True, nogil=True)
def flattening(variance: Floats | float) -> Floats:
    """E[sigmoid(z)] is close to sigmoid(flattening × mean) for Gaussian z (MacKay 1992)."""
    return 1 / np.sqrt(1 + math.pi / 8 * variance)


@njit(cache=True, nogil=True, error_model="numpy")
def observe(mean: float, variance: float, score: float, weight: float) -> tuple[float, float]:
    """The mean and variance of the log-odds after a score that is worth `weight` questions.

    Moments are matched one question's worth at a time, since a single large step overshoots.
    """
    steps = math.ceil(weight)
    for _ in range(steps):
        scale = float(flattening(variance))
        expected = 1 / (1 + math.exp(-scale * mean))
        reach = variance * scale
        mean += weight / steps * reach * (score - expected)
        variance -= weight / steps * reach * reach * expected * (1 - expected)
    return mean, variance


@njit(cache=True, nogil=True, error_model="numpy")
def run_filter(questions: Questions, score: Floats, dynamics: Dynamics) -> Filtered:
    """Filter every student. Untagged rows share the state of concept 0, as if it were their tag."""
    starts, link_starts, link_concept = questions[:3]
    _, moved_on, log_between, log_hours, days, repeated = questions.spacing
    rows, links = len(score), len(link_concept)
    out = Filtered(
        np.empty(rows), np.empty(rows), np.empty(rows), np.empty(rows),
        np.empty(links), np.empty(links), np.empty(links),
    )  # fmt: skip
    state = np.empty((len(questions.concept_variance), RUN_VAR + 1))
    owner = np.full(len(state), -1)
    memory, memory_var = np.empty(questions.items), np.empty(questions.items)
    d = dynamics

    for student in range(len(starts) - 1):
        general, general_var, form, form_var, general_form = 0.0, d.general, 0.0, d.form, 0.0
        # Overall is the mean of the concepts' levels, weighted by the evidence on each.
        total_weight = total_intercept = total_slope = total_var = 0.0

        for row in range(starts[student], starts[student + 1]):
            overall, end = link_starts[row], link_starts[row + 1]
            first = min(overall + 1, end - 1)
            share = 1 / (end - first)
            item = questions.item[row]

            # Let time pass.
            if moved_on[overall]:
                general_var += d.general_per_answer + d.general_per_day * days[overall]
                kept = math.exp(-d.form_loss - d.form_loss_in_time * log_hours[overall])
                form *= kept
                general_form *= kept
                form_var = d.form + kept * kept * (form_var - d.form)
            if not repeated[row]:
                memory[item], memory_var[item] = 0.0, d.memory
            intercept, slope, concept_var = 0.0, 1.0, 0.0
            for link in range(first, end):
                k = link_concept[link]
                if owner[k] != student:
                    owner[k] = student
                    state[k] = 0.0
                    state[k, LASTING_VAR] = d.lasting + questions.concept_variance[k]
                    state[k, RECENT_VAR] = d.recent
                weight = state[k, WEIGHT]
                level, level_slope, level_var = _level(state, k, questions.stays)
                total_intercept -= weight * level
                total_slope -= weight * level_slope
                total_var -= weight * weight * level_var
                if moved_on[link]:
                    kept = math.exp(
                        -d.recent_loss
                        - d.recent_loss_in_between * log_between[link]
                        - d.recent_loss_in_time * log_hours[link]
                    )
                    state[k, RECENT] *= kept
                    state[k, RECENT_SLOPE] *= kept
                    state[k, COVARIANCE] *= kept
                    state[k, RECENT_VAR] = d.recent + kept**2 * (state[k, RECENT_VAR] - d.recent)
                    state[k, LASTING_VAR] += d.lasting_per_answer + d.lasting_per_day * days[link]
                    # Something clicked, or was lost: let the next answers count for more.
                    beyond = abs(state[k, RUN]) / math.sqrt(state[k, RUN_VAR] + 0.25) - EXPECTED
                    if beyond > 0:
                        state[k, LASTING_VAR] += d.jump * beyond
                        state[k, RUN] *= EXPECTED / (EXPECTED + beyond)
                level, level_slope, level_var = _level(state, k, 1.0)
                intercept += share * level
                slope += share * level_slope
                concept_var += share * share * level_var

            # Predict.
            with_general = slope * general_var + general_form
            with_form = slope * general_form + form_var
            mean = questions.easiness[row] + intercept + slope * general + form + memory[item]
            variance = slope * with_general + with_form + concept_var + memory_var[item]
            variance += questions.easiness_variance[row]
            out.predicted[row] = mean * flattening(variance)
            out.predicted_variance[row] = variance

            # Condition on the score: each term moves by its covariance with the log-odds.
            new_mean, new_variance = observe(mean, variance, score[row], questions.weight[row])
            pull = (new_mean - mean) / variance
            shrink = (variance - new_variance) / (variance * variance)
            expected = 1 / (1 + math.exp(-out.predicted[row]))
            new_general = general + with_general * pull
            new_general_var = general_var - with_general * with_general * shrink
            for link in range(first, end):
                k = link_concept[link]
                with_lasting = share * (state[k, LASTING_VAR] + state[k, COVARIANCE])
                with_recent = share * (state[k, RECENT_VAR] + state[k, COVARIANCE])
                tilt = with_general * shrink / new_general_var
                state[k, LASTING_SLOPE] -= with_lasting * tilt
                state[k, RECENT_SLOPE] -= with_recent * tilt
                state[k, LASTING] += with_lasting * (pull + tilt * new_general)
                state[k, RECENT] += with_recent * (pull + tilt * new_general)
                shrink_given_general = shrink * general_var / new_general_var
                state[k, LASTING_VAR] -= with_lasting * with_lasting * shrink_given_general
                state[k, RECENT_VAR] -= with_recent * with_recent * shrink_given_general
                state[k, COVARIANCE] -= with_lasting * with_recent * shrink_given_general
                weight = share * questions.weight[row]
                state[k, WEIGHT] += weight
                kept = 1 / (1 + weight * (1 / RUN_KEPT - 1))
                state[k, RUN] = kept * state[k, RUN] + weight * (score[row] - expected)
                state[k, RUN_VAR] *= kept * kept
                state[k, RUN_VAR] += weight * expected * (1 - expected)

                level, level_slope, level_var = _level(state, k, questions.stays)
                out.intercept[link], out.loading[link] = level, 1 + level_slope
                out.variance[link] = level_var
                total_intercept += state[k, WEIGHT] * level
                total_slope += state[k, WEIGHT] * level_slope
                total_var += state[k, WEIGHT] ** 2 * level_var
            general, general_var = new_general, new_general_var
            form += with_form * pull
            form_var -= with_form * with_form * shrink
            general_form -= with_general * with_form * shrink
            memory[item] += memory_var[item] * pull
            memory_var[item] -= memory_var[item] ** 2 * shrink

            total_weight += questions.weight[row]
            out.general[row], out.general_variance[row] = general, general_var
            out.intercept[overall] = total_intercept / total_weight
            out.loading[overall] = 1 + total_slope / total_weight
            out.variance[overall] = total_var / total_weight**2
    return out


@njit(cache=True, nogil=True, inline="always")
def _level(state: Floats, k: int, recent: float) -> tuple[float, float, float]:
    """The intercept, slope and variance of the lasting level plus a share of the recent one."""
    return (
        state[k, LASTING] + recent * state[k, RECENT],
        state[k, LASTING_SLOPE] + recent * state[k, RECENT_SLOPE],
        state[k, LASTING_VAR] + recent * (recent * state[k, RECENT_VAR] + 2 * state[k, COVARIANCE]),
    )
