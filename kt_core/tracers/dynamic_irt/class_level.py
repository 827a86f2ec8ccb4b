"""The class's level on each concept as it moves from one sitting to the next.

When everyone sits the same quizzes, no model can tell a class that has learned from questions that
got easier. So mastery is pinned to the questions actually set: at each *stage* of a concept, the
level makes the class's mean mastery equal its recent mean score.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from numba import njit
from scipy.special import logit

from kt_core.arrays import Floats, Ints
from kt_core.ordering import class_order
from kt_core.tracers.dynamic_irt.design import PER_CONCEPT
from kt_core.tracers.dynamic_irt.filter import flattening
from kt_core.tracers.dynamic_irt.spacing import UNDATED_GAP, Spacing, spacing_of
from kt_core.tracers.log import Log

HALVING_QUESTIONS = 4.0
HALVING_DAYS = 42.0
"""A sitting halves the weight of those before it if it has this many questions, or is this late."""
HALVING_ATTEMPTS = 10.0
"""With neither dates nor assessments, this many further answers halve an answer's weight."""
PRIOR_ANSWERS = 3.0
QUESTION_MIX = 0.1
"""The variance that a level has from resting on a single question."""
MOST_LAG = 0.1
"""The most variance that a level gains from having moved the same way twice running."""

Followed = tuple[Spacing, Floats, Floats]
"""With each row's evidence weight, and per link the student's own terms after it."""


@dataclass(frozen=True)
class Calendar:
    """Places answers in the class's sequence: by day, else by assessment, else by attempt."""

    dated: bool
    assessment_order: pd.Series
    first_tries: pd.DataFrame
    """Per question: where the class usually first meets it, on Overall (0) and on its tags (1)."""

    @classmethod
    def fit(cls, log: Log) -> Self:
        sittings = (np.diff(log.assessment, prepend=-1) != 0) & (log.assessment >= 0)
        sittings[log.starts[:-1]] = log.assessment[log.starts[:-1]] >= 0
        rows = np.flatnonzero(sittings)
        student = np.searchsorted(log.starts, rows, side="right") - 1
        titles = log.assessments[class_order(student, log.assessment[rows])]
        order = pd.Series(np.arange(len(titles)), index=titles)
        # Undated quizzes would all land on one borrowed day, so their order says more.
        dated = log.fully_dated or (order.empty and bool(np.isfinite(log.day).any()))
        calendar = cls(dated, order, pd.DataFrame(columns=[0, 1]))
        tries = pd.concat(map(calendar._first_tries, log.parts())).groupby(level=0).sum()
        key, place = _unpacked(tries.index.to_numpy())
        past_half = 2 * tries.groupby(key).cumsum() >= tries.groupby(key).transform("sum")
        usual = np.full(2 * len(log.items), np.nan)
        np.fmin.at(usual, key[past_half], place[past_half])
        return cls(dated, order, pd.DataFrame(usual.reshape(-1, 2), index=log.items))

    def _first_tries(self, log: Log) -> pd.Series:
        """How many there are at each place, of each question on Overall and on its tags."""
        spacing = spacing_of(log)
        place = self.place(log, spacing)
        key = _packed(2 * log.item[log.link_row] + (log.link_concept > 0), place)
        first = ~spacing.repeated[log.link_row] & ~np.isnan(place)
        return pd.Series(key[first]).value_counts(sort=False)

    def place(self, log: Log, spacing: Spacing) -> Floats:
        """Per link. A first try goes where the class met the question, however late it was sat."""
        if self.dated:
            own = np.floor(log.day)[log.link_row]
        elif len(self.assessment_order):
            order = np.append(self.assessment_order.reindex(log.assessments), np.nan)
            own = UNDATED_GAP * order[log.assessment[log.link_row]]
        else:
            own = spacing.practice
        usual = self.first_tries.reindex(log.items).to_numpy(dtype=float)
        usual = usual[log.item[log.link_row], np.minimum(log.link_concept, 1)]
        return np.where(spacing.repeated[log.link_row] | np.isnan(usual), own, usual)


@dataclass(frozen=True)
class ClassLevels:
    calendar: Calendar
    concepts: pd.Index
    places: Floats
    """Every place at which something was answered, in order."""
    keys: Ints
    """Per stage, in order: concept × len(places) + the index of its place."""
    level: Floats
    """Per stage: mastery is sigmoid(level + the student's standing)."""
    variance: Floats

    @classmethod
    def fit(cls, log: Log, follow: Callable[[Log], Followed]) -> Self:
        calendar = Calendar.fit(log)
        found = pd.concat(_stage_sums(part, calendar, *follow(part)) for part in log.parts())
        concept, place = _unpacked(found.index.to_numpy())
        place_index, places = pd.factorize(np.nan_to_num(place, nan=np.nanmax(place)), sort=True)
        found = found.groupby(concept * len(places) + place_index).sum()
        keys, sums = found.index.to_numpy(), found.to_numpy()[:, :4]
        concept, at = np.divmod(keys, len(places))

        takers = np.bincount(concept, found[4])
        questions = sums[:, 0] / takers[concept]
        if calendar.dated or len(calendar.assessment_order):
            gap = np.maximum(np.diff(places[at], prepend=0), 0)
            halvings = np.minimum(questions / HALVING_QUESTIONS + gap / HALVING_DAYS, 1)
        else:
            halvings = questions / HALVING_ATTEMPTS
        # Overall forgets only as fast as the concepts in it are revisited.
        revisited = np.bincount(at[concept > 0], minlength=len(places))[at[concept == 0]]
        halvings[concept == 0] *= np.maximum(revisited, 1) / max(len(log.concepts) - 1, 1)
        kept = np.where(np.diff(concept, prepend=-1) == 0, 0.5**halvings, 0.0)

        # A thin stage leans on the concept's whole record, and a thin record on an even chance.
        record = np.column_stack([np.bincount(concept, column) for column in sums.T])
        record += PRIOR_ANSWERS * np.array([1, 0.5, 0, 0])
        recent = _discounted(sums, kept) + PRIOR_ANSWERS * (record / record[:, :1])[concept]
        total = recent[:, 0]
        mean_score, mean_standing, mean_square = (recent[:, 1:] / total[:, None]).T
        level = logit(mean_score) / flattening(mean_square - mean_standing**2) - mean_standing

        # The answers are only a sample, so are the questions, and a moving class is a step ahead.
        asked = pd.Series(questions).groupby(concept).cumsum().to_numpy()
        step = np.diff(logit(mean_score), prepend=0) * (kept > 0)
        variance = 1 / (total * mean_score * (1 - mean_score) + 1 / PER_CONCEPT[0])
        variance += QUESTION_MIX / np.maximum(asked, 1)
        variance += np.clip(step * np.roll(step, 1), 0, MOST_LAG)
        return cls(calendar, log.concepts, places, keys, level, variance)

    def stages(self, log: Log, spacing: Spacing) -> tuple[Ints, Ints]:
        """Each link's stage, and each concept's first. A new concept borrows those of Overall."""
        lowest = np.maximum(self.concepts.get_indexer(log.concepts), 0) * len(self.places)
        first = np.searchsorted(self.keys, lowest)
        place = np.searchsorted(self.places, self.calendar.place(log, spacing), side="right") - 1
        stage = np.searchsorted(self.keys, lowest[log.link_concept] + place, side="right") - 1
        return np.maximum(stage, first[log.link_concept]), first


def _stage_sums(
    log: Log, calendar: Calendar, spacing: Spacing, weight: Floats, standing: Floats
) -> pd.DataFrame:
    """By concept and place: the weighted sums of 1, score, standing and its square, and the
    number of students who are new to the concept."""
    stage, keys = pd.factorize(_packed(log.link_concept, calendar.place(log, spacing)))
    standing = _last_in_stage(standing, stage, log.link_starts[log.starts])
    weight, score = weight[log.link_row], log.score[log.link_row]
    columns = [*(weight * x for x in (1.0, score, standing, standing**2)), spacing.practice == 0]
    return pd.DataFrame(np.column_stack([np.bincount(stage, x) for x in columns]), index=keys)


def _packed(code: Ints, place: Floats) -> Ints:
    """One number that sorts by both. A place is a whole number or NaN."""
    return code * 2**32 + np.nan_to_num(place + 2**31).astype(np.int64)


def _unpacked(keys: Ints) -> tuple[Ints, Floats]:
    code, place = np.divmod(keys, 2**32)
    return code, np.where(place > 0, place - 2.0**31, np.nan)


@njit(cache=True, nogil=True)
def _last_in_stage(values: Floats, stage: Ints, starts: Ints) -> Floats:
    """Per link, the student's last value in its stage. `starts` holds each student's first link."""
    last, found = np.empty(stage.max() + 1), np.empty(len(values))
    for student in range(len(starts) - 1):
        for link in range(starts[student], starts[student + 1]):
            last[stage[link]] = values[link]
        for link in range(starts[student], starts[student + 1]):
            found[link] = last[stage[link]]
    return found


@njit(cache=True, nogil=True)
def _discounted(values: Floats, kept: Floats) -> Floats:
    """Running sums down the rows, of which a share `kept` reaches each next row."""
    sums = values.copy()
    for row in range(1, len(sums)):
        for column in range(sums.shape[1]):
            sums[row, column] += kept[row] * sums[row - 1, column]
    return sums
