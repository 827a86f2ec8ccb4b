"""SHAP and LIME over a coalition game. Both packages are slow to import, so each waits for use."""

from collections.abc import Sized
from typing import Protocol

import numpy as np

from kt_core.data.arrays import Floats

LIME_SAMPLES = 2000
LIME_SEED = 0


class Game(Protocol):
    """A value for each coalition of the players in `labels`.

    A coalition is a row with 1 for each player who is in it, and 0 for the rest.
    """

    @property
    def labels(self) -> Sized: ...

    def __call__(self, coalitions: Floats, /) -> Floats: ...


def proximity(distance: Floats) -> Floats:
    """LIME's kernel: a coalition's weight, given the share of the players who are not in it."""
    return np.exp(-distance / 0.25)


def shap_attribution(game: Game) -> tuple[float, Floats]:
    """The intercept and exact Shapley values (Lundberg and Lee 2017)."""
    import shap

    players = len(game.labels)
    explainer = shap.KernelExplainer(game, np.zeros((1, players)))
    # With room for every coalition the values are exact. The default l1_reg would zero some.
    values = explainer.shap_values(np.ones(players), nsamples=2**players, l1_reg=False, silent=True)
    return float(explainer.expected_value), values


def lime_attribution(game: Game) -> tuple[float, Floats]:
    """The intercept and weights of a line fitted near the real record (Ribeiro et al. 2016)."""
    from lime.lime_base import LimeBase

    players = len(game.labels)
    coalitions = np.random.default_rng(LIME_SEED).random((LIME_SAMPLES, players)).round()
    coalitions[0] = 1
    # Weights of mean 1 keep lime's ridge penalty small beside the data.
    distance = 1 - coalitions.mean(axis=1)
    explainer = LimeBase(lambda d: proximity(d) / proximity(d).mean(), random_state=LIME_SEED)
    intercept, weights, _, _ = explainer.explain_instance_with_data(
        coalitions, game(coalitions)[:, None], distance, 0, players, feature_selection="none"
    )
    return float(intercept), np.array([weight for _, weight in sorted(weights)])
