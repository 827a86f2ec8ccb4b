"""A course's grading scale: percentages, or levels such as 1 to 4."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from kt_core.data.arrays import Floats
from kt_core.insights.verdicts import ROUNDING, MasteryCriteria
from kt_core.school.tables import Records
from kt_core.wording import count, percent, signed, whole_points

MOST_LEVELS = 10
USUAL_TOP_LEVELS = range(3, 8)
RARE = 0.01
"""Marks of nought are common on questions, and rarer than this share on a rubric."""


class Level(NamedTuple):
    name: str
    score: float
    """The share of full marks that stands for this level."""
    meets: bool
    """Whether it meets the standard."""


@dataclass(frozen=True)
class Scale:
    """How a course writes a share of full marks. With no levels, it writes percentages.

    Args:
        levels: Evenly spaced, with the lowest first.

    >>> Scale().say(0.72), Scale().figure(0.72)
    ('72%', '72')
    >>> rubric = Scale.numbered(1, 4, meets=3)
    >>> rubric.say(0.72), rubric.precisely(0.72), rubric.figure(0.72), rubric.signed(-0.1)
    ('level 3', 'level 2.9', '2.9', '−0.4')
    >>> [rubric.amount(gap) for gap in np.array([-0.1, 0.25, 0.5])]
    ['0.4 of a level', '1 level', '2 levels']
    >>> rubric.say(rubric.criteria(MasteryCriteria()).standard)
    'level 3'
    """

    levels: tuple[Level, ...] = ()

    @classmethod
    def of(cls, records: Records) -> Self:
        """The scale of the course that these records belong to."""
        return cls(tuple(map(Level._make, records.levels.itertuples(index=False))))

    @classmethod
    def numbered(cls, lowest: int, highest: int, *, meets: int) -> Self:
        """Levels that are entered as marks out of `highest`, where `meets` meets the standard."""
        if not 0 <= lowest < highest <= MOST_LEVELS:
            raise ValueError(f"Levels must run upward, between 0 and {MOST_LEVELS}.")
        if not lowest < meets <= highest:
            raise ValueError(f"The standard must be a level from {lowest + 1} to {highest}.")
        numbers = range(lowest, highest + 1)
        return cls(tuple(Level(str(n), n / highest, n >= meets) for n in numbers))

    def criteria(self, chosen: MasteryCriteria) -> MasteryCriteria:
        """`chosen`, with the scale's own standard if it has levels.

        That lies halfway up to the first level that meets it. So an estimate meets the standard
        when its nearest level does, and steady work at that level is clearly above the line.
        """
        if not self.levels:
            return chosen
        return replace(
            chosen, standard=(self.failing.score + self.passing.score) / 2, in_levels=True
        )

    @property
    def passing(self) -> Level:
        """The lowest level that meets the standard."""
        return next(level for level in self.levels if level.meets)

    @property
    def failing(self) -> Level:
        """The highest level that does not."""
        return next(level for level in reversed(self.levels) if not level.meets)

    def for_points(self, points: float) -> Scale:
        """The scale for work whose questions are out of `points`, which is NaN if unknown.

        In a course with levels, a test that is marked out of something else keeps its marks.
        """
        return self if np.isnan(points) or np.isclose(points, self.full_marks) else Scale()

    def nearest(self, share: float) -> Level:
        """The level that a share rounds to. Halfway rounds up."""
        return min(self.levels, key=lambda level: abs(level.score - share - ROUNDING))

    def say(self, share: float) -> str:
        """A mastery or a standard, for a sentence: "72%", or the nearest level."""
        return f"level {self.nearest(share).name}" if self.levels else percent(share)

    def precisely(self, share: float) -> str:
        """`say`, with tenths of a level, for an interval, a class's mean or a change."""
        return f"level {self.figure(share).removesuffix('.0')}" if self.levels else percent(share)

    def figure(self, share: float) -> str:
        """The bare number, for a cell of a chart or table: "72", or "2.9"."""
        return f"{self.value(share):.1f}" if self.levels else percent(share)[:-1]

    def value(self, shares: ArrayLike) -> Floats:
        """Shares as numbers on the scale: 0 to 100, or the lowest level to the highest."""
        if not self.levels:
            return 100 * np.asarray(shares, float)
        lowest = float(self.levels[0].name)
        return np.maximum(np.asarray(shares, float) * self.full_marks, lowest)

    def signed(self, difference: float) -> str:
        """A difference of two shares with its sign, in `unit`: "+5", or "−0.4"."""
        if not self.levels:
            return signed(difference)
        return f"{difference * self.full_marks:+z.1f}".replace("-", "−").replace("+0.0", "0")

    def amount(self, difference: float) -> str:
        """The size of a difference, for a sentence: "5 points", or "0.4 of a level"."""
        if not self.levels:
            return count(whole_points(abs(difference)), "point")
        size = round(abs(float(difference)) * self.full_marks, 1)
        return f"{size:g} of a level" if 0 < size < 1 else f"{size:g} level{'s' * (size != 1)}"

    def rounded(self, share: float) -> float:
        """A share or a difference as it is shown, so that a sentence's figures add up."""
        if not self.levels:
            return whole_points(share) / 100
        return round(share * self.full_marks, 1) / self.full_marks

    @property
    def unit(self) -> str:
        """What a difference is counted in."""
        return "levels" if self.levels else "points"

    @property
    def full_marks(self) -> float:
        """The number that a share of 1 is written as."""
        return float(self.levels[-1].name) if self.levels else 100.0

    @property
    def ticks(self) -> dict[float, str]:
        """Labels for an axis or a colour bar of shares, by share."""
        if self.levels:
            return {level.score: level.name for level in self.levels}
        return {share: percent(share) for share in (0, 0.25, 0.5, 0.75, 1)}


PERCENTAGES = Scale()


def with_scale(records: Records, scale: Scale) -> Records:
    """The records with this as their course's scale. No mark changes."""
    if scale == Scale.of(records):
        return records
    rows = pd.DataFrame(scale.levels, columns=Level._fields)
    extended = records.extended("levels", rows)
    return replace(extended, levels=extended.levels.drop(records.levels.index))


def suggested_scale(scores: Sequence[float], points: Sequence[float]) -> Scale | None:
    """The levels that some marks look like, if they do.

    They do if all are whole or half marks out of one small number, and hardly any is nought.

    Args:
        scores: Each mark as a share of full marks.
        points: The marks available for each.

    >>> suggested_scale([0.25, 0.75, 1.0], [4, 4, 4]) == Scale.numbered(1, 4, meets=3)
    True
    >>> suggested_scale([0.0, 0.75, 1.0], [4, 4, 4]) is None
    True
    """
    tops = pd.unique(np.asarray(points, float))
    if len(tops) != 1 or tops[0] not in USUAL_TOP_LEVELS:
        return None
    top = int(tops[0])
    halves = 2 * top * np.asarray(scores, float)
    if not np.allclose(halves, halves.round(), atol=0.01) or (halves == 0).mean() > RARE:
        return None
    return Scale.numbered(1, top, meets=top // 2 + 1)
