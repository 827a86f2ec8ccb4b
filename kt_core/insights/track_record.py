"""How well a model would have foreseen each of this class's assessments, beside the averages."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pandas as pd

from kt_core.insights.forecast import foreseen
from kt_core.insights.work import Work
from kt_core.tracers.averages import Average, DecayingAverage
from kt_core.tracers.base import Progress, Tracer
from kt_core.wording import count

MODEL, PLAIN, DECAYING = "The model", "Plain average", "Decaying average"
MOST_CHECKED, MOST_STUDENTS = 6, 60
MOST_OCCASIONS, STRETCHES = 60, 8
"""A log with more occasions than this is cut into stretches of each student's answers."""


class TrackRecord(NamedTuple):
    misses: pd.DataFrame
    """Assessments × methods: the mean distance between a student's score and its forecast."""
    sentence: str


def track_record(
    make: Callable[[], Tracer], work: Work, progress: Progress = lambda share: None
) -> TrackRecord | None:
    """Each method is fitted afresh on what came before. None if nothing came before anything."""
    table, noun = work.table, "assessment"
    everyone = table["student"].unique()
    table = table[table["student"].isin(everyone[:: -(-len(everyone) // MOST_STUDENTS)])]
    if table["occasion"].nunique() > MOST_OCCASIONS and (table["assessment"] == "").any():
        own = table.groupby("student")["score"]
        stretch = own.cumcount() * STRETCHES // own.transform("size")
        titles = [f"Stretch {number + 1}" for number in range(STRETCHES)]
        table = table.assign(occasion=pd.Categorical.from_codes(stretch, titles, ordered=True))
        noun = "stretch of work"

    methods = {MODEL: make, PLAIN: Average, DECAYING: DecayingAverage}
    checked = table["occasion"].drop_duplicates().sort_values().iloc[1:].tail(MOST_CHECKED)
    parts = []
    for done, title in enumerate(checked):
        progress(done / len(checked))
        # Work that a student sat late comes after this assessment, whatever its place.
        reached = (table["occasion"] >= title).groupby(table["student"]).cummax()
        earlier = table[~reached]
        later = table[
            (table["occasion"] == title) & table["student"].isin(earlier["student"].unique())
        ]
        if len(later):
            guesses = {k: foreseen(m().fit(earlier), earlier, later) for k, m in methods.items()}
            errors = pd.DataFrame(guesses, later.index).sub(later["score"], axis=0)
            parts.append(errors.groupby([later["occasion"], later["student"]]).mean().abs())
    if not parts:
        return None
    misses = pd.concat(parts)
    sample = f", for {table['student'].nunique()} of the students" * (len(everyone) > MOST_STUDENTS)
    span = f"the last {count(len(parts), noun)}".replace("stretch of works", "stretches of work")
    return TrackRecord(misses.groupby("occasion").mean(), _sentence(misses, span + sample))


def _sentence(misses: pd.DataFrame, span: str) -> str:
    mean = misses.mean()
    rival = mean[[PLAIN, DECAYING]].idxmin()
    gain = (misses[rival] - misses[MODEL]).groupby("student").mean()
    clear = abs(gain.mean()) > 2 * np.nan_to_num(gain.sem(), nan=np.inf)
    if mean[MODEL] <= mean[rival]:
        outcome = "the model did best" + ("" if clear else ", though not clearly")
    else:
        outcome = f"the model lost to the {rival.lower()}" + (
            "" if clear else ", though not clearly"
        )
    model, plain, decaying = (f"{100 * miss:.1f}" for miss in mean)
    return (
        f"Over {span}, {outcome}: it missed a student’s score by {model} points on average, the "
        f"plain average by {plain} and the decaying average by {decaying}."
    )
