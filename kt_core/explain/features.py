"""An estimate in terms of a model's own features, for the models that have any."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import expit

from kt_core.data.arrays import Floats
from kt_core.explain.attribution import LIME_SAMPLES, LIME_SEED
from kt_core.explain.shares import in_shares
from kt_core.tracers.base import Features


class FeatureExplanation(NamedTuple):
    """In log-odds. With SHAP, base + contributions = estimate."""

    base: float
    """The mean over a sample of the class."""
    estimate: float
    contributions: pd.Series

    @property
    def shares(self) -> pd.Series:
        """The contributions, scaled to the way from sigmoid(base) to sigmoid(estimate)."""
        return in_shares(self.contributions, self.base, self.estimate)

    @property
    def base_share(self) -> float:
        return float(expit(self.base))


def explain_features(features: Features, method: str = "shap") -> FeatureExplanation:
    """`features` comes from `Tracer.features`, and `method` is "shap" or "lime"."""
    methods = {"shap": _shap, "lime": _lime}
    if method not in methods:
        raise ValueError(f"There is no method called {method!r}. Choose {' or '.join(methods)}.")
    base, values = methods[method](features)
    estimate = float(features.log_odds(features.row.to_numpy()[None])[0])
    return FeatureExplanation(base, estimate, pd.Series(values, features.row.index, name=method))


def _shap(features: Features) -> tuple[float, Floats]:
    """Shapley values add over a sum of models, so the linear part and the trees each get theirs."""
    import shap

    row, background = features.row.to_numpy()[None], features.background.to_numpy()
    masker = shap.maskers.Independent(background, max_samples=len(background))
    linear = shap.LinearExplainer((features.linear.to_numpy(), 0.0), masker)
    base, values = float(linear.expected_value), linear.shap_values(row)[0]
    if features.trees is not None:
        # With a background, shap rounds to single precision and can take another branch.
        trees = shap.TreeExplainer(features.trees)
        values = values + features.tree_share * trees.shap_values(row)[0]
        base += features.tree_share * float(np.ravel(trees.expected_value)[0])
    return base, values


def _lime(features: Features) -> tuple[float, Floats]:
    """Each of lime's slopes, times how far the student's feature lies from the class's mean."""
    from lime.lime_tabular import LimeTabularExplainer

    row = features.row.to_numpy()
    explainer = LimeTabularExplainer(
        features.background.to_numpy(),
        mode="regression",
        feature_selection="none",
        discretize_continuous=False,
        sample_around_instance=True,
        random_state=LIME_SEED,
    )
    found = explainer.explain_instance(
        row, features.log_odds, num_features=len(row), num_samples=LIME_SAMPLES
    )
    slopes = np.array([slope for _, slope in sorted(found.local_exp[1])])
    standardised = (row - explainer.scaler.mean_) / explainer.scaler.scale_
    return float(found.intercept[1]), slopes * standardised
