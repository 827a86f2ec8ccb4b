"""The stages through which each class passes on each concept, and the papers that it sits.

A *series* is one class on one concept. Its answers are placed by day if the work is spread over
days, else by assessment, else by their count if the class keeps in step. A *stage* is a run of
places that most of the class took part in, so a late sitter joins the stage that they missed.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from kt_core.data.arrays import Flags, Floats, Ints
from kt_core.data.ordering import class_order
from kt_core.tracers.compiling import kernel
from kt_core.tracers.dynamic_irt.spacing import Spacing
from kt_core.tracers.encoding import EncodedAnswers

BLOCK = 5
"""With neither dates nor assessments, this many answers on a concept stand for a short quiz."""
IN_STEP = 0.8
"""A class is in step if this share of its students × questions has an answer."""
PLACE_BITS = 24
LATEST = 2**PLACE_BITS - 1
"""A key holds a series in its high bits and a place in its low bits. This is the last place."""


@dataclass(frozen=True)
class Calendar:
    """Turns the names and dates of any log into the whole numbers that the fit knows."""

    classes: pd.Index
    concepts: pd.Index
    assessments: pd.Index
    """In the order in which they were sat."""
    by_day: bool
    in_step: bool
    """Do classmates do the same work, as in a markbook, and not each their own, as in a tutor?"""

    @classmethod
    def fit(cls, log: EncodedAnswers) -> Self:
        opens = np.flatnonzero((np.diff(log.sitting, prepend=-1) > 0) & (log.assessment >= 0))
        titles = log.assessments[class_order(log.student[opens], log.assessment[opens])]
        first_day, last_day = np.floor(log.day[[log.starts[:-1], log.starts[1:] - 1]])
        # Undated quizzes would all land on one borrowed day, so their order says more.
        by_day = np.mean(last_day > first_day) >= 0.5 and (log.fully_dated or titles.empty)
        answers = pd.DataFrame({"class": log.class_, "student": log.student, "item": log.item})
        grid = answers.groupby("class").nunique().prod(axis=1).sum()
        in_step = len(pd.unique(log.student * len(log.items) + log.item)) >= IN_STEP * grid
        return cls(log.classes, log.concepts, titles, bool(by_day), bool(in_step))

    def class_of(self, log: EncodedAnswers) -> Ints:
        """Per row, or -1 for a class that the fit did not see. A lone class is everyone's."""
        if len(self.classes) == 1:
            return np.zeros(len(log.item), np.int64)
        return self.classes.get_indexer(log.classes)[log.class_]

    def key(self, class_: Ints, concept: Ints, place: Ints) -> Ints:
        """A number that sorts by all three, and is negative if either name is unknown."""
        return (
            np.where(concept < 0, -1, class_ * len(self.concepts) + concept) << PLACE_BITS | place
        )

    def place_of(self, day: Floats | float) -> Ints:
        """The place of each day. Without dates to go by, it is the latest."""
        place = np.floor(day) + LATEST // 2 if self.by_day else np.nan
        return np.asarray(np.nan_to_num(place, nan=LATEST), np.int64)

    def link_keys(self, log: EncodedAnswers, spacing: Spacing) -> Ints:
        if self.by_day:
            place = self.place_of(log.day)[log.link_row]
        elif len(self.assessments):
            place = (self._title(log) & LATEST)[log.link_row]
        else:
            place = spacing.practice.astype(np.int64) // BLOCK * self.in_step
        concept = self.concepts.get_indexer(log.concepts)[log.link_concept]
        return self.key(self.class_of(log)[log.link_row], concept, place)

    def paper_keys(self, log: EncodedAnswers) -> Ints:
        """Per row: a number for its class and its assessment, or else its day. Negative if none."""
        day = self.place_of(log.day) if self.by_day else -1
        return self.class_of(log) << PLACE_BITS | np.where(
            log.assessment < 0, day, self._title(log)
        )

    def _title(self, log: EncodedAnswers) -> Ints:
        return np.append(self.assessments.get_indexer(log.assessments), -1)[log.assessment]


def attendance(log: EncodedAnswers, keys: Ints) -> pd.DataFrame:
    """By key of the log's links: the students who `came` to that place, and those `new` there."""
    counted = log.link_share > 0
    code, keys = pd.factorize(keys[counted])
    student, code = np.divmod(
        pd.unique(log.student[log.link_row[counted]] * len(keys) + code), len(keys)
    )
    new = ~pd.Index(student << 32 | keys[code] >> PLACE_BITS).duplicated()
    return pd.DataFrame({"came": np.bincount(code), "new": np.bincount(code, new)}, keys)


def stage_keys(attended: pd.DataFrame) -> Ints:
    """The first key of each stage, in order, from a whole log's `attendance`."""
    keys = attended.index.to_numpy()
    takers = attended["new"].groupby(keys >> PLACE_BITS).transform("sum").to_numpy()
    return keys[_opens(keys >> PLACE_BITS, attended["came"].to_numpy() / takers)]


def stage_at(stages: Ints, keys: Ints) -> Ints:
    """For each key, the position in `stages` of its series' latest stage by then.

    Before a series starts that is its first stage. It is -1 for a series with no stages.
    """
    code, keys = pd.factorize(keys)
    first, end = np.searchsorted(stages, [keys & ~LATEST, (keys | LATEST) + 1])
    latest = np.searchsorted(stages, keys, side="right") - 1
    return np.where(end > first, np.maximum(latest, first), -1)[code]


@kernel()
def _opens(series: Ints, share: Floats) -> Flags:
    """Working back from the last place, a stage opens once over half of the class is in it."""
    opens, so_far = np.zeros(len(series), np.bool_), 0.0
    for at in range(len(series) - 1, -1, -1):
        so_far += share[at]
        if so_far > 0.5 or at == 0 or series[at] != series[at - 1]:
            opens[at], so_far = True, 0.0
    return opens
