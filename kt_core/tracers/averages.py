"""The two baselines: what a gradebook itself would show."""

from typing import ClassVar

import numpy as np

from kt_core.data.arrays import Flags, Floats, Ints
from kt_core.tracers.base import Estimates, Progress, Standing, Steps, Tracer
from kt_core.tracers.compiling import kernel
from kt_core.tracers.encoding import EncodedAnswers
from kt_core.tracers.own_marks import marks_available


class Average(Tracer):
    """The student's share of the marks on a concept, or on all their work if they have none on it.

    A question of unknown worth counts as one mark.
    """

    meaning = "the plain average of the student's marks"
    weights: ClassVar[tuple[float, float]] = (1.0, 1.0)
    """At each new sitting: the weight of the marks so far, and that of its own."""

    def _fit(self, log: EncodedAnswers, progress: Progress) -> None:
        self.class_mean_ = float(np.average(log.score, weights=marks_available(log)))

    def _predict(self, log: EncodedAnswers) -> Floats:
        before, _, practised, _ = self._run(log)
        known = practised & (log.link_concept > 0)
        count = np.bincount(log.link_row, known, len(log.item))
        total = np.bincount(log.link_row, before * known, len(log.item))
        return np.where(count > 0, total / np.maximum(count, 1), before[log.link_starts[:-1]])

    def _standing(self, log: EncodedAnswers, today: float) -> Standing:
        final = Estimates.without_interval(self._run(log)[3])
        return Standing(final, final)

    def _steps(self, log: EncodedAnswers) -> Steps:
        before, after, _, _ = self._run(log)
        return Steps(before, Estimates.without_interval(after))

    def _run(self, log: EncodedAnswers) -> tuple[Floats, Floats, Flags, Floats]:
        return _running_means(
            log.starts,
            log.link_starts,
            log.link_concept,
            log.score,
            marks_available(log),
            log.sitting,
            len(log.concepts),
            self.class_mean_,
            *self.weights,
        )


class DecayingAverage(Average):
    """0.65 × the latest assessment + 0.35 × the previous value, as in Canvas.

    The marks gained and the marks available both decay so, which keeps a one-mark question from
    outweighing a test. An answer outside any assessment counts as one of its own.
    """

    meaning = "an average of the marks in which the latest assessment counts for 65%"
    weights = (0.35, 0.65)


@kernel()
def _running_means(
    starts: Ints,
    link_starts: Ints,
    link_concept: Ints,
    score: Floats,
    points: Floats,
    sitting: Ints,
    concepts: int,
    class_mean: float,
    decay: float,
    latest_weight: float,
) -> tuple:
    """Per link the mean before and after, and whether it was practised; then the last means."""
    before, after = np.empty(len(link_concept)), np.empty(len(link_concept))
    practised = np.empty(len(link_concept), dtype=np.bool_)
    final = np.full((len(starts) - 1, concepts), class_mean)
    for student in range(len(starts) - 1):
        mean, available = final[student], np.zeros(concepts)
        weight, last_sitting = np.ones(concepts), np.full(concepts, -1)
        for row in range(starts[student], starts[student + 1]):
            overall = mean[0]
            for link in range(link_starts[row], link_starts[row + 1]):
                k = link_concept[link]
                practised[link] = available[k] > 0
                before[link] = mean[k] if practised[link] else overall
                if practised[link] and sitting[row] != last_sitting[k]:
                    available[k] *= decay
                    weight[k] = latest_weight
                last_sitting[k] = sitting[row]
                available[k] += weight[k] * points[row]
                share = weight[k] * points[row] / available[k]
                after[link] = mean[k] = (1 - share) * mean[k] + share * score[row]
        mean[available == 0] = mean[0]
    return before, after, practised, final
