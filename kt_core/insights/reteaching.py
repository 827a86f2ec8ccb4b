"""Did a reteach work?

Students who are picked for being low rise anyway, and an easier quiz looks like learning. So an
effect is claimed only beside classmates who were not retaught, or on repeated questions.
"""

from collections.abc import Callable
from enum import StrEnum
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import expit, logit, stdtrit

from kt_core.answers import on_concept
from kt_core.insights.forecast import foreseen
from kt_core.insights.work import TOTALS, Work, share
from kt_core.tracers.base import Tracer
from kt_core.wording import count, percent, signed

FEWEST = 3
"""Students, on each side of a comparison."""
LATER_OCCASIONS, LATER_ANSWERS = 3, 12
"""A student's later marks count until both of these are passed."""
SLOPE_SPREAD = 0.3
"""How far the model may over- or understate differences between students."""
MODEL_ERROR = 0.05
"""How far it may be out for a whole group on questions that it knows."""


class Reteach(NamedTuple):
    concept: str
    students: tuple[str, ...]
    day: pd.Timestamp
    after: str
    """The last occasion before it, which places marks that are undated or of the same day."""


class Basis(StrEnum):
    CLASSMATES = "classmates who were not retaught"
    REPEATS = "questions that were set before"


class Interval(NamedTuple):
    """A difference in shares of the marks, with its 95% interval."""

    value: float
    low: float
    high: float

    def __str__(self) -> str:
        value, low, high = map(signed, self)
        return f"{value} points" + ("" if np.isnan(self.low) else f" (95%: {low} to {high})")


class Outcome(NamedTuple):
    headline: str
    sentences: list[str]
    students: pd.DataFrame
    """By student: `retaught`, and the scores `before`, `expected` and `later`."""
    effect: Interval | None = None
    basis: Basis | None = None

    @property
    def worked(self) -> bool:
        return self.effect is not None and self.effect.low > 0


def came_after(table: pd.DataFrame, reteach: Reteach) -> pd.Series:
    """Which rows followed the reteach."""
    day, titles = table["time"].dt.normalize(), table["occasion"].cat.categories
    place = titles.get_loc(reteach.after) if reteach.after in titles else len(titles)
    return (day > reteach.day) | (~(day < reteach.day) & (table["occasion"].cat.codes > place))


def awaits_marks(table: pd.DataFrame, reteach: Reteach) -> bool:
    theirs = table["student"].isin(reteach.students) & on_concept(table, reteach.concept)
    return not (theirs & came_after(table, reteach)).any()


def did_it_work(make: Callable[[], Tracer], work: Work, reteach: Reteach) -> Outcome:
    """Holds later marks against what a tracer fitted only on earlier marks expected."""
    table = work.table
    after, on_it = came_after(table, reteach), on_concept(table, reteach.concept)
    earlier, later = table[~after], table[after & on_it]
    if awaits_marks(table, reteach):
        waiting = "These students have no marks on it since. Set a few questions, and upload them."
        return Outcome("Waiting for marks", [waiting], pd.DataFrame())
    if earlier.empty:
        return Outcome(
            "Can't tell", ["There are no earlier marks to compare with."], pd.DataFrame()
        )
    own = later.assign(place=later["occasion"].cat.codes).groupby("student")["place"]
    later = later[(own.rank("dense") <= LATER_OCCASIONS) | (own.cumcount() < LATER_ANSWERS)]
    later = later.assign(
        retaught=later["student"].isin(reteach.students),
        foreseen=later["weight"] * foreseen(make().fit(earlier), earlier, later),
    )
    totals = _by_student(later)
    students = pd.DataFrame(
        {
            "retaught": totals.index.isin(reteach.students),
            "before": share(table[~after & on_it].groupby("student")[TOTALS].sum()).reindex(
                totals.index
            ),
            "expected": share(totals, "foreseen"),
            "later": share(totals),
        }
    )
    group = students[students["retaught"]]
    before, expected, scored = group[["before", "expected", "later"]].mean()
    sentences = [
        f"Since then, {count(len(group), 'retaught student')} scored {percent(scored)}"
        + ("." if np.isnan(before) else f", against {percent(before)} before.")
        + f" From earlier marks alone the model expected {percent(expected)}, a difference of "
        f"{_mean_interval(group['later'] - group['expected'])}."
    ]
    if effect := _beside_classmates(later):
        basis, caution = Basis.CLASSMATES, "allowing for where each started"
    elif effect := _on_repeats(later, earlier):
        basis, caution = Basis.REPEATS, "some of which may be memory of those questions"
    else:
        sentences.append(
            "That does not show an effect, as the questions may have been easier or harder. "
            "To find out, repeat some earlier questions, or compare with classmates who were not "
            "retaught."
        )
        start = expected if np.isnan(before) else before
        return Outcome(
            "Scores rose" if scored > start else "Scores did not rise", sentences, students
        )
    sentences.append(f"Judged by {basis}, the effect is {effect}, {caution}.")
    headline = "It worked" if effect.low > 0 else "No clear effect"
    return Outcome(headline, sentences, students, effect, basis)


def _by_student(rows: pd.DataFrame) -> pd.DataFrame:
    return rows.groupby("student")[[*TOTALS, "foreseen"]].sum()


def _mean_interval(values: pd.Series, shared_error: float = 0) -> Interval:
    margin = stdtrit(len(values) - 1, 0.975) * np.hypot(values.sem(), shared_error)
    return Interval(values.mean(), max(values.mean() - margin, -1), min(values.mean() + margin, 1))


def _beside_classmates(later: pd.DataFrame) -> Interval | None:
    """A quasi-binomial regression on the expected log-odds, over questions that both sides sat.

    It is in log-odds because an easier paper lifts low scores by more points than high ones.
    """
    sides = pd.crosstab(later["item"], later["retaught"]).reindex(columns=[False, True])
    rows = later[later["item"].isin(sides.index[(sides >= FEWEST).all(axis=1)])]
    if rows.empty:
        return None
    facility = rows.groupby("item")["score"].transform("mean")
    totals = _by_student(rows.assign(expected=rows["weight"] * facility))
    retaught = rows.groupby("student")["retaught"].first().to_numpy()
    start, paper = (logit(share(totals, c).clip(0.02, 0.98)) for c in ("foreseen", "expected"))
    start -= start.mean()
    offset, score = (start + paper).to_numpy(), share(totals).to_numpy()
    weight = totals["weight"].to_numpy()
    design = np.column_stack([np.ones(len(score)), start, retaught])
    prior = np.diag([0.1, SLOPE_SPREAD**-2, 0.1])
    terms, dispersion, freedom = np.zeros(3), 1.0, len(score) - 3
    for _ in range(30):
        chance = expit(offset + design @ terms)
        coin = chance * (1 - chance)
        covariance = np.linalg.inv((design.T * weight * coin / dispersion) @ design + prior)
        slope = design.T @ (weight * (score - chance)) / dispersion - prior @ terms
        terms += np.clip(covariance @ slope, -1, 1)
        dispersion = max((weight * (score - chance) ** 2 / coin).sum() / freedom, 1)
    margin = stdtrit(freedom, 0.975) * np.sqrt(covariance[2, 2])
    without = (offset + design[:, :2] @ terms[:2])[retaught]
    return Interval(
        *((expit(without + terms[2] + x) - expit(without)).mean() for x in (0, -margin, margin))
    )


def _on_repeats(later: pd.DataFrame, earlier: pd.DataFrame) -> Interval | None:
    """The gain over the model's forecast, or over the first try if that was higher."""
    first = earlier.groupby(["student", "item"])["score"].last().rename("first")
    rows = later[later["retaught"]].join(first, on=["student", "item"], how="inner")
    totals = _by_student(rows.assign(expected=rows["weight"] * rows["first"]))
    if len(totals) < FEWEST:
        return None
    start = max((share(totals, c) for c in ("foreseen", "expected")), key=pd.Series.mean)
    return _mean_interval(share(totals) - start, MODEL_ERROR)
