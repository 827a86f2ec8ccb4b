"""Tune the dynamics to a class by penalised likelihood, with Fisher scoring in log space."""

import numpy as np
from scipy.special import expit

from kt_core.arrays import Floats
from kt_core.tracers.dynamic_irt.filter import Dynamics, Questions, flattening, run_filter

PRIOR = Dynamics()
PRIOR_SPREAD = 0.5
"""The prior's standard deviation, on the logarithm of each setting."""
LONGEST_STEP = 1.0
NUDGE = 1e-3


def explained_share(expected: Floats, variance: Floats) -> Floats:
    """The share of a right-or-wrong answer's variance that is doubt about its chance."""
    return expected * (1 - expected) * flattening(variance) ** 2 * variance


def dispersion(expected: Floats, variance: Floats, weight: Floats) -> Floats:
    """A score's variance, as a share of that of a right-or-wrong answer."""
    return 1 / weight + (1 - 1 / weight) * explained_share(expected, variance)


def tuned(questions: Questions, score: Floats, dynamics: Dynamics) -> Dynamics:
    """One step toward the dynamics that best predict each score from the student's earlier ones."""

    def forecast(settings: Floats) -> tuple[Floats, Floats]:
        filtered = run_filter(questions, score, Dynamics(*np.exp(settings).tolist()))
        return filtered.predicted, filtered.predicted_variance

    settings = np.log(dynamics)
    log_odds, variance = forecast(settings)
    expected = expit(log_odds)
    coin = expected * (1 - expected)
    spread = dispersion(expected, variance, questions.weight)
    mean_slopes, spread_slopes = np.empty((2, len(settings), len(score)))
    for index, nudge in enumerate(NUDGE * np.eye(len(settings))):
        nudged_odds, nudged_variance = forecast(settings + nudge)
        mean_slopes[index] = (nudged_odds - log_odds) / NUDGE
        nudged_spread = dispersion(expected, nudged_variance, questions.weight)
        spread_slopes[index] = (nudged_spread / spread - 1) / NUDGE

    # Partial marks also say how wide the forecast should have been. Other rows have slope 0.
    surprise = np.minimum((score - expected) ** 2 / (coin * spread), 25) - 1
    gradient = mean_slopes @ ((score - expected) / spread) + spread_slopes @ surprise / 2
    information = (mean_slopes * (coin / spread)) @ mean_slopes.T
    information += spread_slopes @ spread_slopes.T / 2
    step = np.linalg.solve(
        information + np.eye(len(settings)) / PRIOR_SPREAD**2,
        gradient - (settings - np.log(PRIOR)) / PRIOR_SPREAD**2,
    )
    step /= max(1, np.abs(step).max() / LONGEST_STEP)
    return Dynamics(*np.exp(settings + step).tolist())
