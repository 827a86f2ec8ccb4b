"""Several models on one split, and which of their differences are more than noise."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import partial

import pandas as pd

from kt_core.evaluation.splits import Split, split_answers
from kt_core.evaluation.trial import Trial, part_of, run_trial
from kt_core.tracers import TRACERS, make_tracer
from kt_core.tracers.base import Progress

FEWEST_STUDENTS = 5
"""Resampling fewer than this says nothing about noise."""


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
        return table.sort_values(["AUC", "RMSE"], ascending=[False, True]) if rows else table

    def behind(self, figure: str) -> pd.Series:
        """By "AUC" or "RMSE", best first: whether each model is clearly behind the best.

        It is if the 95% interval of the difference, over the same resamples, leaves out zero.
        """
        sign = 1 if figure == "RMSE" else -1
        order = (sign * self.table[figure]).dropna().sort_values(kind="stable").index
        losses = pd.DataFrame({name: sign * self.trials[name].resamples[figure] for name in order})
        if losses.empty or self.split.table["student"].nunique() < FEWEST_STUDENTS:
            return pd.Series(False, order)
        return losses.sub(losses[order[0]], axis=0).quantile(0.025) > 0

    @property
    def sentences(self) -> list[str]:
        said = [self.split.sentence]
        if len(self.trials) > 1:
            said += [self._ranking("AUC", "highest"), self._ranking("RMSE", "lowest")]
        return said + [f"{_titles([name])} failed. {why}" for name, why in self.failures.items()]

    def _ranking(self, figure: str, best: str) -> str:
        if (behind := self.behind(figure)).empty:
            return "There is no AUC, since the marks all lie on one side of 50%."
        first, others = behind.index[0], behind.iloc[1:]
        words = f"{_titles([first])} has the {best} {figure}, {self.table[figure][first]:.3f}."
        for lead, which in (("Within noise of it", ~others), ("Clearly behind", others)):
            words += f" {lead}: {_titles(others.index[which])}." * bool(which.any())
        return words


@dataclass(frozen=True)
class Contest:
    """One split, on which each model is fitted once however often it is compared."""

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
    """Fit each model to some answers, and judge it on the rest. `by` is "time" or "student"."""
    return Contest(split_answers(answers, by), standard).compare(models, progress)


def _titles(names: Iterable[str]) -> str:
    return ", ".join(TRACERS[name].title if name in TRACERS else name for name in names)
