"""How well a model would have foreseen this class's marks, beside simpler methods."""

from collections.abc import Callable, Mapping
from enum import StrEnum
from typing import NamedTuple

import numpy as np
import pandas as pd

from kt_core.data.answers import OVERALL, split_concepts
from kt_core.insights import later_marks
from kt_core.insights.forecast import paper_scores
from kt_core.insights.margins import RESAMPLES, Lead, lead
from kt_core.insights.marks import weighted_scores
from kt_core.insights.responses import ResponseTable
from kt_core.tracers.averages import Average, DecayingAverage
from kt_core.tracers.base import Progress, Tracer

MOST_CHECKED, MOST_STUDENTS = 6, 60
MOST_OCCASIONS, STRETCHES = 60, 8
"""A log with more occasions than this is cut into stretches of each student's answers."""


class Method(StrEnum):
    """The values name columns of `later_cells`, and of `Errors.by_assessment`."""

    MODEL = "mastery"
    PLAIN = "average"
    DECAYING = "decaying"
    ADDITIVE = "additive"


class Errors(NamedTuple):
    """In shares of the marks."""

    by_assessment: pd.DataFrame
    """Assessments × methods."""
    overall: Mapping[Method, float]
    leads: Mapping[Method, Lead]
    """How the model stands beside each rival."""


class TrackRecord(NamedTuple):
    concepts: Errors | None
    """The RMSE of mastery, against a student's next two to five answers on the concept. None if
    too few concepts have come up again."""
    order: Mapping[Method, float]
    """The correlation with those answers among classmates, where there are `concepts`."""
    totals: Errors
    """The mean distance between a student's total and its forecast."""
    in_stretches: bool
    """Whether stretches of each student's answers stand in for assessments."""
    sampled: int | None
    """How many students were judged, if not all were."""


def track_record(
    make: Callable[[], Tracer], responses: ResponseTable, progress: Progress = lambda share: None
) -> TrackRecord | None:
    """Each method is fitted afresh on what came before. None if nothing came before anything."""
    table = responses.table
    everyone = table["student"].unique()
    table = table[table["student"].isin(everyone[:: -(-len(everyone) // MOST_STUDENTS)])]
    in_stretches = table["occasion"].nunique() > MOST_OCCASIONS and "" in set(table["assessment"])
    if in_stretches:
        own = table.groupby("student")["score"]
        stretch = own.cumcount() * STRETCHES // own.transform("size")
        titles = [str(number + 1) for number in range(STRETCHES)]
        table = table.assign(occasion=pd.Categorical.from_codes(stretch, titles, ordered=True))

    methods = {Method.MODEL: make, Method.PLAIN: Average, Method.DECAYING: DecayingAverage}
    checked = table["occasion"].drop_duplicates().sort_values().iloc[1:].tail(MOST_CHECKED)
    cells, misses = [], []
    for done, title in enumerate(checked):
        progress(done / len(checked))
        # Work that a student sat late comes after this assessment, whatever its place.
        reached = (table["occasion"] >= title).groupby(table["student"]).cummax()
        earlier = table[~reached]
        sat = table[
            (table["occasion"] == title) & table["student"].isin(earlier["student"].unique())
        ]
        if len(sat):
            tracers = {name: method().fit(earlier) for name, method in methods.items()}
            misses.append(_misses(tracers, earlier, sat))
            found = _cells(tracers[Method.MODEL], earlier, sat, table[reached])
            occasion = pd.Series(title, found.index, table["occasion"].dtype)
            cells.append(found.assign(occasion=occasion, **{"class": done}))
    if not misses:
        return None
    later = pd.concat(cells, ignore_index=True)
    enough, compared = len(later) >= later_marks.FEWEST_CELLS, (Method.MODEL, Method.ADDITIVE)
    return TrackRecord(
        concepts=_on_concepts(later) if enough else None,
        order={method: later_marks.order(later, method) for method in compared if enough},
        totals=_on_totals(pd.concat(misses)),
        in_stretches=in_stretches,
        sampled=table["student"].nunique() if len(everyone) > MOST_STUDENTS else None,
    )


def _cells(
    tracer: Tracer, earlier: pd.DataFrame, sat: pd.DataFrame, later: pd.DataFrame
) -> pd.DataFrame:
    """`later_cells` with their `mastery`, for the students and concepts of the rows `sat`."""
    cells = later_marks.later_cells(earlier, later)
    tested = {concept for tags in sat["concepts"].unique() for concept in split_concepts(tags)}
    theirs = cells["student"].isin(sat["student"].unique())
    cells = cells[theirs & cells["concept"].isin([OVERALL, *tested])]
    return cells.assign(mastery=later_marks.mastery_of(cells, tracer, earlier))


def _misses(
    tracers: dict[Method, Tracer], earlier: pd.DataFrame, sat: pd.DataFrame
) -> pd.DataFrame:
    """By occasion and student: how far each tracer's forecast was from their total."""
    misses = paper_scores(tracers.values(), earlier, sat) - sat["score"].to_numpy()
    errors = {name.value: own for name, own in zip(tracers, misses, strict=True)}
    rows, by = sat.assign(**errors), ["occasion", "student"]
    return pd.DataFrame({name: weighted_scores(rows, by, name).abs() for name in tracers})


def _on_concepts(cells: pd.DataFrame) -> Errors:
    methods, students = (Method.MODEL, Method.PLAIN, Method.ADDITIVE), cells["student"].nunique()
    rmse = {method: later_marks.rmse(cells, method) for method in methods}
    resampled = {method: later_marks.resampled_rmse(cells, method) for method in methods}
    leads = {
        rival: lead(
            rmse[rival] - rmse[Method.MODEL], resampled[rival] - resampled[Method.MODEL], students
        )
        for rival in (Method.ADDITIVE, Method.PLAIN)
    }
    by_assessment = cells.groupby("occasion").apply(
        lambda own: pd.Series({method: later_marks.rmse(own, method) for method in methods})
    )
    return Errors(by_assessment, rmse, leads)


def _on_totals(misses: pd.DataFrame) -> Errors:
    """The rival is the better of the two averages."""
    mean = {Method(method): float(miss) for method, miss in misses.mean().items()}
    rival = min((Method.PLAIN, Method.DECAYING), key=mean.__getitem__)
    gains = (misses[rival] - misses[Method.MODEL]).groupby("student").mean().to_numpy()
    resampled = np.random.default_rng(0).choice(gains, (RESAMPLES, len(gains))).mean(axis=1)
    leads = {rival: lead(mean[rival] - mean[Method.MODEL], resampled, len(gains))}
    return Errors(misses.groupby("occasion").mean(), mean, leads)
