"""Whether one model's figure is really behind another's."""

from enum import Enum, auto
from typing import NamedTuple

import numpy as np

from kt_core.data.arrays import Floats

RESAMPLES = 400
FEWEST_STUDENTS = 5
"""Resampling fewer than this says nothing about noise."""
TIE, TRIVIAL = 0.0005, 0.01
"""In RMSE or AUC. An RMSE that is trivially worse misses by less than a point more."""


class Margin(Enum):
    TIED = auto()
    TRIVIAL = auto()
    """Too small to matter."""
    NOISE = auto()
    """Large enough to matter, but within noise."""
    CLEAR = auto()


class Lead(NamedTuple):
    """How a model stands beside a rival."""

    ahead: bool
    margin: Margin


def margin(gap: float, resampled_gaps: Floats, students: int) -> Margin:
    """How much it matters that a figure is worse than the best by `gap`.

    `resampled_gaps` holds the same difference on bootstrap samples. A gap is clear if it is large
    enough to matter and its 95% interval leaves out zero.
    """
    if gap < TRIVIAL:
        return Margin.TIED if gap < TIE else Margin.TRIVIAL
    gaps = resampled_gaps[np.isfinite(resampled_gaps)]
    clear = students >= FEWEST_STUDENTS and len(gaps) and np.quantile(gaps, 0.025) > 0
    return Margin.CLEAR if clear else Margin.NOISE


def lead(gain: float, resampled_gains: Floats, students: int) -> Lead:
    """`gain` is the rival's error less the model's. The other arguments are as for `margin`."""
    return Lead(bool(gain > 0), margin(abs(gain), np.sign(gain) * resampled_gains, students))
