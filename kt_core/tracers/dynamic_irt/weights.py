"""Evidence weight: how many right-or-wrong questions one score is worth.

A mean of n such questions with chance p has E[y(1 - y)] = p(1 - p)(1 - 1/n). So the scores' own
dispersion tells n: marks that are only ever 0 or full weigh 1, whatever points they carry.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from kt_core.arrays import Floats
from kt_core.tracers.log import Log

MOST = 12.0
MOST_FROM_POINTS = 8.0
POINTS_POWER = 0.6
"""Points alone suggest a weight of points ** 0.6, since they are often just grade weights."""
PRIOR_ANSWERS = 4.0
"""How many answers to a question it takes for their dispersion to count as much as the prior."""


@dataclass(frozen=True)
class EvidenceWeights:
    """Noise is 1 / weight."""

    by_item: pd.DataFrame
    """The `answers` seen, and the `noise` that they show."""
    by_concept: pd.Series

    @classmethod
    def fit(cls, log: Log, coin_variance: Floats, grain: Floats) -> Self:
        """`coin_variance` is each row's expected p(1 - p), and `grain` comes from `grain_of`."""
        answers, middling, coins = (
            np.bincount(log.item, values, len(log.items))
            for values in (None, log.score * (1 - log.score), coin_variance)
        )
        noise = np.clip(1 - middling / np.where(answers > 0, coins, 1), grain, 1)
        by_item = pd.DataFrame({"answers": answers, "noise": noise}, index=log.items)
        links = np.bincount(log.link_concept)
        total = np.bincount(log.link_concept, noise[log.item].repeat(np.diff(log.link_starts)))
        met = np.flatnonzero(links)
        return cls(by_item, pd.Series(total[met] / links[met], index=log.concepts[met]))

    @property
    def typical(self) -> float:
        """The weight of an answer with the class's mean noise."""
        return float(1 / self.by_concept.iloc[0])

    def of(self, log: Log) -> Floats:
        """Each row's weight, which never depends on the row's own score."""
        concept_noise = (
            self.by_concept.reindex(log.concepts).fillna(self.by_concept.iloc[0]).to_numpy()
        )
        prior = concept_noise[log.link_concept[log.link_starts[1:] - 1]]
        several, given = log.points > 1, ~np.isnan(log.points)
        prior[given] = 1
        prior[several] = np.maximum(log.points[several] ** -POINTS_POWER, 1 / MOST_FROM_POINTS)
        answers, noise = self.by_item.reindex(log.items, fill_value=0).to_numpy().T
        seen = (answers * noise)[log.item]
        return (answers + PRIOR_ANSWERS)[log.item] / (seen + PRIOR_ANSWERS * prior)


def grain_of(log: Log) -> Floats:
    """Each question's least possible noise: one marked in quarters is worth four at most."""
    grain = np.ones(len(log.items))
    partial = np.flatnonzero((log.score > 0) & (log.score < 1))
    partial = partial[np.lexsort((log.score[partial], log.item[partial]))]
    item, score = log.item[partial], log.score[partial]
    step = np.diff(score, prepend=0)
    step[(np.diff(item, prepend=-1) != 0) | (step < 1e-6)] = 1
    np.minimum.at(grain, item, np.minimum(step, np.minimum(score, 1 - score)))
    return np.maximum(grain, 1 / MOST)
