"""The two baselines: what a gradebook itself would show."""

from typing import ClassVar

import numpy as np
from numba import njit

from kt_core.arrays import Flags, Floats, Ints
from kt_core.tracers.base import Estimates, Progress, Standing, Steps, Tracer
from kt_core.tracers.log import Log


class Average(Tracer):
    """The student's mean score on a concept, or on all their work if they have none on it."""

    meaning = "the plain average of the student's scores"
    latest_share: ClassVar[float] = 0.0
    """The least share of the mean that the latest score has."""

    def _fit(self, log: Log, progress: Progress) -> None:
        self.class_mean_ = float(log.score.mean())

    def _predict(self, log: Log) -> Floats:
        before, _, practised, _ = self._run(log)
        known = practised & (log.link_concept > 0)
        count = np.bincount(log.link_row, known, len(log.item))
        total = np.bincount(log.link_row, before * known, len(log.item))
        return np.where(count > 0, total / np.maximum(count, 1), before[log.link_starts[:-1]])

    def _standing(self, log: Log, today: float) -> Standing:
        final = Estimates.without_interval(self._run(log)[3])
        return Standing(final, final)

    def _steps(self, log: Log) -> Steps:
        before, after, _, _ = self._run(log)
        return Steps(before, Estimates.without_interval(after))

    def _run(self, log: Log) -> tuple[Floats, Floats, Flags, Floats]:
        return _running_means(
            log.starts,
            log.link_starts,
            log.link_concept,
            log.score,
            len(log.concepts),
            self.class_mean_,
            self.latest_share,
        )


class DecayingAverage(Average):
    """0.65 × the latest score + 0.35 × the previous value, as in Canvas."""

    meaning = "an average in which the latest score counts for 65%"
    latest_share = 0.65


@njit(cache=True, nogil=True)
def _running_means(
    starts: Ints,
    link_starts: Ints,
    link_concept: Ints,
    score: Floats,
    concepts: int,
    class_mean: float,
    latest_share: float,
) -> tuple:
    """Per link the mean before and after, and whether it was practised; then the last means."""
    before, after = np.empty(len(link_concept)), np.empty(len(link_concept))
    practised = np.empty(len(link_concept), dtype=np.bool_)
    final = np.full((len(starts) - 1, concepts), class_mean)
    for student in range(len(starts) - 1):
        mean, count = final[student], np.zeros(concepts)
        for row in range(starts[student], starts[student + 1]):
            overall = mean[0]
            for link in range(link_starts[row], link_starts[row + 1]):
                k = link_concept[link]
                practised[link] = count[k] > 0
                before[link] = mean[k] if practised[link] else overall
                count[k] += 1
                share = max(1 / count[k], latest_share)
                after[link] = mean[k] = (1 - share) * mean[k] + share * score[row]
        mean[count == 0] = mean[0]
    return before, after, practised, final
