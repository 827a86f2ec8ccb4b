"""Several models on one split, and which of their differences are more than noise."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import partial

import pandas as pd

from kt_core.evaluation.sentences import describe
from kt_core.evaluation.splits import Split, split_answers
from kt_core.evaluation.trial import LATER, Trial, part_of, run_trial
from kt_core.insights.later_marks import resampled_rmse
from kt_core.insights.margins import Lead, Margin, lead, margin
from kt_core.tracers import make_tracer
from kt_core.tracers.base import Progress

SIGNS = {LATER: 1, "AUC": -1, "RMSE": 1}
"""The figures that models are ranked by, each with the sign that makes lower better."""


@dataclass(frozen=True)
class Comparison:
    split: Split
    trials: dict[str, Trial]
    failures: dict[str, str]
    """The reason, for each model that could not be judged."""

    @property
    def table(self) -> pd.DataFrame:
        """A row per model, the best first."""
        rows = {name: trial.figures for name, trial in self.trials.items()}
        table = pd.DataFrame.from_dict(rows, orient="index").rename_axis("model")
        return table.loc[_best_first(table, list(SIGNS))] if rows else table

    def margins(self, figure: str) -> pd.Series:
        """By "later RMSE", "AUC" or "RMSE", best first: each model's `Margin` behind the best.

        It is empty if these marks cannot give the figure.
        """
        values = self.table[figure][list(self.trials)].dropna()
        order = _best_first(values.to_frame(), [figure])

        def behind_best(name: str) -> Margin:
            gaps = self.trials[name].resamples[figure] - self.trials[order[0]].resamples[figure]
            gap = values[name] - values[order[0]]
            return margin(SIGNS[figure] * gap, SIGNS[figure] * gaps, self._students)

        return pd.Series([*map(behind_best, order)], order, dtype=object)

    def behind(self, figure: str) -> pd.Series:
        """As `margins`: whether each model is clearly behind the best."""
        return self.margins(figure) == Margin.CLEAR

    def lead_over_baseline(self, model: str) -> Lead:
        """On later marks, beside the additive baseline. There must be a "later RMSE"."""
        trial = self.trials[model]
        gain = trial.figures["additive RMSE"] - trial.figures[LATER]
        gains = resampled_rmse(self.split.cells, "additive") - trial.resamples[LATER]
        return lead(gain, gains, self._students)

    @property
    def sentences(self) -> list[str]:
        """The comparison in English."""
        return describe(self)

    @property
    def _students(self) -> int:
        return self.split.table["student"].nunique()


@dataclass(frozen=True)
class Contest:
    """Comparisons on one split. Each model's trial is run once, and kept for later comparisons."""

    split: Split
    standard: float = 0.7
    _trials: dict[str, Trial] = field(default_factory=dict)

    def compare(self, models: Iterable[str], progress: Progress = lambda share: None) -> Comparison:
        models, failures = list(dict.fromkeys(models)), {}
        waiting = [name for name in models if name not in self._trials]
        for done, name in enumerate(waiting):
            (own := part_of(progress, done, len(waiting)))(0)
            make = partial(make_tracer, name)
            try:
                self._trials[name] = run_trial(make, self.split, self.standard, own)
            # Whatever goes wrong in one model, the others are still worth seeing.
            except Exception as error:
                failures[name] = str(error) or type(error).__name__
        trials = {name: self._trials[name] for name in models if name not in failures}
        return Comparison(self.split, trials, failures)


def compare(
    answers: pd.DataFrame,
    models: Iterable[str],
    *,
    by: str = "time",
    standard: float = 0.7,
    progress: Progress = lambda share: None,
) -> Comparison:
    """Fit each model to some answers, and judge it on the rest.

    Args:
        answers: An answers table.
        models: Names from `TRACERS`.
        by: "time" holds out later answers, and "student" whole students.
        standard: The score below which a concept counts as weak.
        progress: Is told the share of the work that is done.

    >>> from kt_core.simulation.students import simulate_class
    >>> sorted(compare(simulate_class().answers, ["average", "bkt"]).table.index)
    ['average', 'bkt']
    """
    return Contest(split_answers(answers, by), standard).compare(models, progress)


def _best_first(table: pd.DataFrame, figures: list[str]) -> pd.Index:
    """Models that differ only by rounding error keep the order in which they were given."""
    losses = (table[figures] * [SIGNS[figure] for figure in figures]).round(6)
    return losses.sort_values(figures, kind="stable").index
