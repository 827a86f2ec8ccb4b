"""Real gap or noise: one diagnosis for each cell, from the marks alone.

Neither the estimate nor anyone's verdict enters it, so it is the same on every page.
"""

from enum import StrEnum, auto

import numpy as np
import pandas as pd

from kt_core.data.answers import OVERALL
from kt_core.data.arrays import Flags, Floats
from kt_core.insights.marks import CELL
from kt_core.insights.responses import (
    TOTALS,
    ResponseTable,
    log_odds_advantage,
    share,
    signed_root_deviance,
    suggested_score,
)
from kt_core.insights.verdicts import ENOUGH_FOR_WEAK, MasteryCriteria, meets, recent_share

CLEAR = 2.33
"""Standard errors. Chance alone puts one set of marks in a hundred this far below."""
LEAST_GAP = 0.1
CLEAR_ADVANTAGE = 0.4
"""In log-odds: about ten points, near the middle of the scale."""


class Gap(StrEnum):
    HERE = auto()
    """A real gap: the marks are below what the student's other work suggests."""
    STRENGTH = auto()
    """They are above it."""
    EVERYWHERE = auto()
    """The student is behind classmates here, and in other work too."""
    CLASS = auto()
    """The marks are low, and so are the class's."""
    AHEAD = auto()
    """The student is ahead of classmates here, and in other work too."""
    UNKNOWN = auto()
    """There are too few marks to compare."""
    NONE = auto()


def diagnose(
    judged: pd.DataFrame, responses: ResponseTable, criteria: MasteryCriteria
) -> pd.DataFrame:
    """`judge`'s table, with each cell's diagnosis as `gap`, and the figures that go with it.

    `relative` is how far the marks lie above what the student's other work suggests, where that is
    a real gap or strength, and otherwise 0. `class_marks` is the class's mean recent score
    on the concept, and `class_mastery` the mean estimate of those assessed.
    """
    concept, assessed = judged["concept"], judged["answers"] > 0
    found = responses.found(_beside_other_work).reindex(pd.MultiIndex.from_frame(judged[CELL]))
    found = found.set_axis(judged.index)
    recent = recent_share(judged)
    class_marks = recent.groupby(concept).transform("mean")
    enough = judged["recent_evidence"] >= ENOUGH_FOR_WEAK
    # Marks that meet the standard are no gap, nor are low ones a strength, however surprising.
    telling = judged["marks_low"].where(
        found["relative"] < 0, meets(judged, "recent", criteria.standard)
    )
    relative = found["relative"].where(enough & telling, 0.0)
    here, elsewhere = found["advantage"], found["other_advantage"]
    gaps = {
        Gap.NONE: ~assessed,
        Gap.HERE: relative < 0,
        Gap.STRENGTH: relative > 0,
        Gap.EVERYWHERE: enough & (elsewhere <= -CLEAR_ADVANTAGE) & (here < 0),
        Gap.CLASS: judged["marks_low"] & (class_marks < criteria.class_cutoff),
        Gap.AHEAD: enough & (elsewhere >= CLEAR_ADVANTAGE) & (here > 0),
        Gap.UNKNOWN: ~enough,
    }
    return judged.assign(
        class_mastery=judged["mastery"].where(assessed).groupby(concept).transform("mean"),
        class_marks=class_marks,
        relative=relative,
        gap=np.select(list(gaps.values()), list(gaps), Gap.NONE),
    )


def _beside_other_work(responses: ResponseTable) -> pd.DataFrame:
    """Each cell's marks beside the student's other work.

    `relative` is as in `diagnose`. It may show in all the marks or in the recent ones alone, but
    the recent ones must bear it out. `advantage` is over classmates in the recent marks, and
    `other_advantage` in all other work. Both are in log-odds.
    """
    whole, recent = responses.cells, responses.recent_sittings.groupby(CELL)[TOTALS].sum()
    tagged = whole.index.get_level_values("concept") != OVERALL
    # Each student's first row is Overall.
    totals = whole.to_numpy()
    everything = totals[~tagged][np.cumsum(~tagged) - 1]
    elsewhere = pd.DataFrame((everything - totals * tagged[:, None]).clip(min=0), columns=TOTALS)

    def difference(here: pd.DataFrame) -> Floats:
        return share(here).to_numpy() - suggested_score(here, elsewhere)

    def is_clear(here: pd.DataFrame, difference: Floats) -> Flags:
        beyond_chance = np.abs(signed_root_deviance(here, elsewhere)) >= CLEAR
        return tagged & beyond_chance & (np.abs(difference) >= LEAST_GAP)

    in_all, lately = difference(whole), difference(recent)
    lasting = is_clear(whole, in_all) & (np.sign(in_all) * lately >= LEAST_GAP / 2)
    columns = {
        "relative": np.select([lasting, is_clear(recent, lately)], [in_all, lately], 0.0),
        "advantage": log_odds_advantage(recent),
        "other_advantage": log_odds_advantage(elsewhere),
    }
    return pd.DataFrame(columns, whole.index)
