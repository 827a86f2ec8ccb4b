"""A class's marks, each beside what classmates got, in the shapes that the insights read."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from scipy.special import expit, logit, rel_entr

from kt_core.data.answers import OVERALL, When, known_by, on_concept, split_concepts, tidy
from kt_core.data.arrays import Floats, Ints
from kt_core.data.memo import memoized, memoized_property
from kt_core.data.occasions import occasions
from kt_core.data.typical import typical_scores
from kt_core.insights.marks import CELL, marks_available
from kt_core.tracers.base import Tracer
from kt_core.tracers.encoding import EncodedAnswers
from kt_core.tracers.own_marks import RECENT

MOST_FOLLOWED = 500
TOTALS = ["weight", "gained", "expected"]
"""Columns to sum: questions' worth of work, and how much of it the student and classmates got."""
MARKS = ["marks_gained", "marks_available"]
"""Columns to sum, as a markbook does. Tests of chance use `TOTALS`, and figures shown use these."""
DETAILS = ["response", "key_checked"]
"""Optional columns that no model reads: the option chosen, and whether a teacher has confirmed the
question's answer key."""


def with_occasions(answers: pd.DataFrame) -> pd.DataFrame:
    """The tidy table, with each row's `occasion` and any `DETAILS` that the answers have."""
    table = tidy(answers)
    details = {name: answers[name].array for name in DETAILS if name in answers}
    if "response" in details:
        details["response"] = answers["response"].astype("str").fillna("").array
    return table.assign(occasion=occasions(table), **details)


@dataclass(frozen=True)
class ResponseTable:
    table: pd.DataFrame
    """The answers up to `as_of`, with their `occasion`, `typical` score, `TOTALS` and `MARKS`."""
    as_of: When
    """None only if there are no dates."""

    @classmethod
    def of(cls, tracer: Tracer, answers: pd.DataFrame, as_of: When = None) -> Self:
        return cls.prepared(tracer, with_occasions(answers), as_of)

    @classmethod
    def prepared(cls, tracer: Tracer, table: pd.DataFrame, as_of: When) -> Self:
        """`table` comes from `with_occasions`."""
        if as_of is None and table["time"].notna().any():
            as_of = table["time"].max()
        table = table[known_by(table, as_of)].reset_index(drop=True)
        weight, typical = tracer.evidence(table), typical_scores(table)
        table = table.assign(
            occasion=table["occasion"].cat.remove_unused_categories(),
            typical=typical,
            weight=weight,
            gained=weight * table["score"],
            expected=weight * typical,
            marks_gained=marks_available(table) * table["score"],
            marks_available=marks_available(table),
        )
        return cls(table, as_of)

    @memoized(64)
    def found[T](self, insight: Callable[..., T], *arguments: Hashable) -> T:
        """`insight(self, *arguments)`, worked out once."""
        return insight(self, *arguments)

    @memoized_property
    def rows_of(self) -> dict[str, Ints]:
        """Each student's positions in `table`."""
        return self.table.groupby("student").indices

    def history(self, student: str) -> pd.DataFrame:
        return self.table.iloc[self.rows_of.get(student, [])]

    def sample(self, concepts: Sequence[str], including: Sequence[str] = ()) -> pd.DataFrame:
        """The whole records of the students with marks on these concepts, or of a sample."""
        table = self.table
        students = table["student"][on_concept(table, *concepts)].unique()
        spaced = students[:: -(-len(students) // MOST_FOLLOWED)]
        return table[table["student"].isin([*spaced, *including])]

    @memoized_property
    def links(self) -> pd.DataFrame:
        """A row for each answer and each `concept` that it counts toward, Overall included."""
        log = EncodedAnswers.of(self.table)
        rows = log.source_row[log.link_row]
        columns = self.table[["occasion", "score", *TOTALS, *MARKS]].iloc[rows]
        return columns.reset_index(names="row").assign(
            student=pd.Categorical.from_codes(log.student[log.link_row], log.students),
            concept=pd.Categorical.from_codes(log.link_concept, log.concepts),
        )

    @memoized_property
    def sittings(self) -> pd.DataFrame:
        """`TOTALS` and `MARKS` for each student, concept and occasion, in that order."""
        sittings = self.links.groupby(["student", "concept", "occasion"])
        return sittings[TOTALS + MARKS].sum().reset_index()

    @memoized_property
    def recent_sittings(self) -> pd.DataFrame:
        """Each cell's latest `sittings`, as many as it takes to reach `RECENT` questions' worth."""
        sittings = self.sittings
        later = sittings[::-1].groupby(CELL)["weight"].cumsum()[::-1] - sittings["weight"]
        return sittings[later < RECENT]

    @memoized_property
    def cells(self) -> pd.DataFrame:
        """`TOTALS`, indexed by student and concept."""
        return self.sittings.groupby(CELL)[TOTALS].sum()

    @memoized_property
    def concepts(self) -> list[str]:
        """Overall, then the concepts in the order in which the class met them."""
        met = (tag for tags in self.table["concepts"].unique() for tag in split_concepts(tags))
        return [OVERALL, *dict.fromkeys(met)]

    @property
    def tagged(self) -> bool:
        return len(self.concepts) > 1

    def on_concepts(self, rows: pd.DataFrame) -> pd.DataFrame:
        """The rows whose `concept` is not Overall. In a class with no tags, those where it is."""
        return rows[(rows["concept"] != OVERALL) == self.tagged]

    @memoized_property
    def dated(self) -> bool:
        return bool(self.table["time"].notna().all())

    @memoized_property
    def shared_occasions(self) -> list[str]:
        """Those that most of the class sat, earliest first."""
        takers = self.table.groupby("occasion")["student"].nunique()
        return takers.index[takers > self.table["student"].nunique() / 2].tolist()


def marks_share(marks: pd.DataFrame) -> pd.Series:
    """The share of the marks gained, in each row of `MARKS`."""
    return marks["marks_gained"] / marks["marks_available"]


def share(totals: pd.DataFrame, column: str = "gained") -> pd.Series:
    """The mean score in each row of `TOTALS`, weighted by evidence and not by marks."""
    return totals[column] / totals["weight"]


def log_odds_advantage(totals: pd.DataFrame) -> Floats:
    """The log-odds of each row of `TOTALS`, less classmates'. It is shrunk to 0 for little work."""
    weight, gained, expected = _arrays(totals)
    return logit((gained + 0.5) / (weight + 1)) - logit((expected + 0.5) / (weight + 1))


def suggested_score(here: pd.DataFrame, elsewhere: pd.DataFrame) -> Floats:
    """The score `here` that classmates' scores and the student's advantage `elsewhere` suggest.

    Both hold `TOTALS`, for the same rows in the same order.
    """
    weight, _, expected = _arrays(here)
    return expit(logit((expected / weight).clip(0.02, 0.98)) + log_odds_advantage(elsewhere))


def signed_root_deviance(here: pd.DataFrame, elsewhere: pd.DataFrame) -> Floats:
    """In standard errors: how far the score `here` is above the `suggested_score`.

    Each is held against classmates', so easier questions do not count. It is the signed root of a
    binomial likelihood ratio, widened for the uncertainty of the other work. With none, it is 0.
    """
    (weight, gained, _), (other_weight, other_gained, _) = _arrays(here), _arrays(elsewhere)
    score, chance = (gained / weight).clip(0, 1), suggested_score(here, elsewhere)
    deviance = 2 * weight * (rel_entr(score, chance) + rel_entr(1 - score, 1 - chance))
    other = (other_gained + 0.5) / (other_weight + 1)
    with np.errstate(divide="ignore"):
        inflation = weight * chance * (1 - chance) / (other_weight * other * (1 - other))
    return np.sign(score - chance) * np.sqrt(deviance.clip(min=0) / (1 + inflation))


def _arrays(totals: pd.DataFrame) -> list[Floats]:
    return [totals[column].to_numpy() for column in TOTALS]
