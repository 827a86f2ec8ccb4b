"""What students should score on questions that they have not answered yet."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import ndtri

from kt_core.data.answers import continuing, model_columns, tidy
from kt_core.data.arrays import Floats
from kt_core.insights.responses import ResponseTable
from kt_core.insights.sampling import copies_of
from kt_core.tracers.base import Tracer

BATCH_ROWS = 400_000
COVERAGE = 0.8
QUESTION_VARIANCE, SITTING_VARIANCE = 0.015, 0.004
"""Variances of a class's mean score: between questions where that is unknown, and between days."""
BORROWED = 4.0
"""What a student's other work tells of a concept, in questions' worth."""


class Range(NamedTuple):
    """An expected score, and the range that holds the real one with a chance of `COVERAGE`."""

    expected: float
    low: float
    high: float


class Forecast(NamedTuple):
    concepts: tuple[str, ...]
    questions: int
    students: pd.DataFrame
    """The fields of `Range` by student, lowest first."""
    whole_class: Range
    """For the class's mean."""


def continued(earlier: pd.DataFrame, asked: pd.DataFrame) -> pd.DataFrame:
    """For each row of `asked`, a copy of its student who gives just that one further answer.

    The copies come in the order of `asked`, and each ends with its row.
    """
    columns, rows_of = model_columns(earlier), earlier.groupby("student").indices
    records = [
        np.append(rows_of.get(student, np.empty(0, int)), row)
        for row, student in enumerate(asked["student"].tolist(), start=len(earlier))
    ]
    return copies_of(tidy(pd.concat([earlier[columns], asked[columns]])), records)


def expected_scores(
    tracers: Collection[Tracer], earlier: pd.DataFrame, asked: pd.DataFrame
) -> Floats:
    """Tracers × rows of `asked`: the score to expect, from the student's `earlier` rows alone."""
    length = asked["student"].map(earlier["student"].value_counts()).fillna(0) + 1
    found = [np.empty((len(tracers), 0))]
    for _, rows in asked.groupby(length.cumsum() // BATCH_ROWS):
        copies = continued(earlier, rows)
        last = ~copies["student"].duplicated(keep="last").to_numpy()
        found.append(np.array([tracer.predict(copies)[last] for tracer in tracers]))
    return np.hstack(found)


def paper_scores(tracers: Collection[Tracer], earlier: pd.DataFrame, later: pd.DataFrame) -> Floats:
    """`expected_scores` for the rows `later`, in less time.

    To a tracer, new questions with the same concepts and occasion are alike, so one is asked.
    """
    kinds = later[["student", "concepts", "occasion"]].assign(
        item=later["item"].where(later["item"].isin(earlier["item"].unique()), "")
    )
    kind = kinds.groupby(list(kinds), sort=False).ngroup().to_numpy()
    return expected_scores(tracers, earlier, later[~kinds.duplicated()])[:, kind]


def forecast(
    tracer: Tracer, responses: ResponseTable, concepts: Sequence[str], questions: int
) -> Forecast:
    """The next assessment, if its new questions are spread evenly over `concepts`.

    The ranges allow for doubt about each student, for luck, and for an easier or harder paper.
    """
    table = responses.table
    cells = pd.MultiIndex.from_product([table["student"].unique(), concepts])
    asked = cells.to_frame(index=False, name=["student", "concepts"])
    asked = continuing(table, asked)
    asked = asked.assign(item="\0", score=0.0, time=table["time"].max())
    chance = pd.Series(expected_scores([tracer], table, asked)[0], cells)
    bernoulli_variance = chance * (1 - chance)

    links = responses.links[responses.links["concept"].isin(concepts)]
    weight = links["weight"].mean()
    posterior_variance = bernoulli_variance / (
        responses.cells["weight"].reindex(cells).fillna(0) + BORROWED
    )
    own = (
        (bernoulli_variance / (questions * weight) + posterior_variance / len(concepts))
        .groupby(level=0)
        .mean()
    )
    item = table["item"].iloc[links["row"]].set_axis(links.index)
    facility = links.groupby(["concept", item])["score"].agg(["mean", "size"]).query("size >= 5")
    spread = np.nan_to_num(facility["mean"].groupby("concept").var().mean(), nan=QUESTION_VARIANCE)
    paper = spread * (1 / questions + 1 / max(len(facility), 1)) + SITTING_VARIANCE

    expected = chance.groupby(level=0).mean()
    everyone = pd.Series([expected.mean()])
    whole = Range(*_ranged(everyone, paper + own.mean() / len(own)).iloc[0])
    students = _ranged(expected, own + paper).sort_values("expected")
    return Forecast(tuple(concepts), questions, students, whole)


def _ranged(expected: pd.Series, variance: pd.Series | float) -> pd.DataFrame:
    margin = ndtri(0.5 + COVERAGE / 2) * np.sqrt(variance)
    low, high = (expected - margin).clip(lower=0), (expected + margin).clip(upper=1)
    return pd.DataFrame({"expected": expected, "low": low, "high": high})
