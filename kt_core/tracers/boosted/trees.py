"""Fit the trees to the default's errors, and decide on held-out answers how much they count."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import expit
from sklearn.ensemble import HistGradientBoostingRegressor

from kt_core.data.arrays import Flags, Floats, Ints
from kt_core.tracers.encoding import EncodedAnswers

SETTINGS = {
    "learning_rate": 0.04,
    "max_leaf_nodes": 48,
    "min_samples_leaf": 60,
    "l2_regularization": 100.0,
    "max_features": 0.4,
    "random_state": 0,
}
MOST_TREES = 800
PATIENCE = 15
FEWEST_ROWS = 100
"""With fewer held-out answers than this, nothing could show that trees help."""
CAUTION = 4.5
"""The trees count for nothing until their gain is this many standard errors. Answers to one
question are not independent, so the errors are over questions."""


@dataclass(frozen=True)
class Correction:
    trees: HistGradientBoostingRegressor | None = None
    share: float = 0.0

    @classmethod
    def fit(
        cls, features: Floats, trial: Floats, log: EncodedAnswers, weight: Floats, held_out: Flags
    ) -> Self:
        """`weight` is the evidence weight. The features in `trial` decide how many trees there are
        and how much they count, and the final trees are fitted to `features`."""
        if min(held_out.sum(), (~held_out).sum()) < FEWEST_ROWS:
            return cls()
        data = _newton_step(trial, log.score, weight)
        x, step, precision = (values[held_out] for values in data)
        tried = HistGradientBoostingRegressor(
            max_iter=MOST_TREES, early_stopping=True, n_iter_no_change=PATIENCE, **SETTINGS
        ).fit(
            *(values[~held_out] for values in data),
            X_val=x,
            y_val=step,
            sample_weight_val=precision,
        )
        if not (share := earned_share(tried.predict(x), step, precision, log.item[held_out])):
            return cls()
        trees = HistGradientBoostingRegressor(
            max_iter=tried.n_iter_, early_stopping=False, **SETTINGS
        )
        return cls(trees.fit(*_newton_step(features, log.score, weight)), share)

    def __call__(self, features: Floats) -> Floats:
        """What to add to the default's log-odds, per row of features."""
        if self.trees is None or not len(features):
            return np.zeros(len(features))
        return self.share * self.trees.predict(features)


def _newton_step(features: Floats, score: Floats, weight: Floats) -> tuple[Floats, Floats, Floats]:
    """Features, targets and weights. The first feature is the default's log-odds.

    scikit-learn's classifier takes neither an offset nor partial marks. So the trees are a
    weighted regression on one Newton step of the log loss (Friedman et al. 2000).
    """
    expected = expit(features[:, 0])
    bernoulli_variance = expected * (1 - expected)
    return features, (score - expected) / bernoulli_variance, weight * bernoulli_variance


def earned_share(proposed: Floats, step: Floats, precision: Floats, item: Ints) -> float:
    """The weighted slope of `step` on `proposed`, up to 1, or 0 if it could be chance."""
    gains = np.bincount(item, precision * proposed * step)
    if gains.sum() <= CAUTION * np.linalg.norm(gains):
        return 0.0
    return min(float(gains.sum() / (precision @ proposed**2)), 1.0)
