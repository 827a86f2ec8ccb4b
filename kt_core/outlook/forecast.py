"""A class's outlook: the chances, how far to trust them, and what they rest on."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from kt_core.data.arrays import Floats
from kt_core.data.memo import memoized, memoized_property
from kt_core.explain.attribution import lime_attribution, shap_attribution
from kt_core.insights.margins import RESAMPLES, Lead, lead
from kt_core.outlook.classifiers import Bands, Classifier, Rule, Selection, fitted, select
from kt_core.outlook.cohorts import Cohorts, Feature
from kt_core.tracers.base import Progress

ON_A_BOUNDARY = 0.15
"""How near to evens the chance of reaching a band has to be."""


class Reasons(NamedTuple):
    """Why one student has their chance of reaching the band that is most in the balance."""

    band: int
    start: float
    """The chance of a student whose every feature is the mean of the finished students'."""
    shap: Floats
    """By feature. They add up to the way from `start` to the student's own chance."""
    lime: Floats


@dataclass(frozen=True, eq=False)
class Outlook:
    cohorts: Cohorts
    bands: Bands
    selection: Selection
    classifier: Classifier

    @classmethod
    def of(cls, cohorts: Cohorts, bands: Bands, progress: Progress = lambda share: None) -> Self:
        """Chooses a method on the finished students, and fits it to them all."""
        features, outcomes = cohorts.finished.to_numpy(), cohorts.outcomes
        final, classes = outcomes["final"].to_numpy(), pd.factorize(outcomes["class"])[0]
        selection = select(features, final, classes, bands, progress)
        return cls(cohorts, bands, selection, fitted(selection.best, features, final, bands))

    @memoized_property
    def leads(self) -> dict[Rule, Lead]:
        """How the best model's held-out accuracy stands beside each rule's."""
        chosen, found = self.selection.best_model, {}
        draws = np.random.default_rng(0).integers(size := len(chosen.truth), size=(RESAMPLES, size))
        for name in Rule:
            rule = self.selection.methods[name]
            gains = 1.0 * (chosen.band == chosen.truth) - (rule.band == rule.truth)
            found[name] = lead(gains.mean(), gains[draws].mean(axis=1), size)
        return found

    @memoized_property
    def chances(self) -> pd.DataFrame:
        """Current students × bands."""
        current = self.cohorts.current
        return pd.DataFrame(self.classifier.chances(current.to_numpy()), current.index)

    @memoized_property
    def students(self) -> pd.DataFrame:
        """By current student.

        `latest` is the band of their latest test. `in_balance` is the band whose `chance` of being
        reached is nearest to evens, and `topic` has most of the final's marks still to gain.
        """
        current, to_gain = self.cohorts.current, self.cohorts.to_gain
        reaching = 1 - self.chances.to_numpy().cumsum(axis=1)[:, :-1]
        nearest = np.abs(reaching - 0.5).argmin(axis=1)
        chance = reaching[np.arange(len(nearest)), nearest]
        columns = {
            "latest": self.bands.of(Rule.LATEST_TEST.guess(current.to_numpy())),
            "in_balance": nearest + 1,
            "chance": chance,
            "on_boundary": np.abs(chance - 0.5) <= ON_A_BOUNDARY,
            "topic": to_gain.idxmax(axis=1) if to_gain.shape[1] else "",
        }
        return pd.DataFrame(columns, current.index)

    @memoized(32)
    def reasons(self, student: str) -> Reasons:
        band = int(self.students["in_balance"][student])
        own, typical = self.cohorts.current.loc[student], self.cohorts.finished.mean()
        game = _FeatureGame(self.cohorts.features, own.to_numpy(), typical.to_numpy(), self, band)
        return Reasons(band, *shap_attribution(game), lime_attribution(game)[1])


class _FeatureGame(NamedTuple):
    """A feature that is switched off takes its mean, so no finished student's own values show."""

    labels: list[Feature]
    own: Floats
    typical: Floats
    outlook: Outlook
    band: int

    def __call__(self, coalitions: Floats) -> Floats:
        features = np.where(coalitions > 0.5, self.own, self.typical)
        return self.outlook.classifier.chances(features)[:, self.band :].sum(axis=1)
