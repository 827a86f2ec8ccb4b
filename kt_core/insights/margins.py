"""Whether one model's figure is really behind another's."""

from enum import StrEnum

import numpy as np

from kt_core.arrays import Floats

RESAMPLES = 400
FEWEST_STUDENTS = 5
"""Resampling fewer than this says nothing about noise."""
TIE, TRIVIAL = 0.0005, 0.005
"""In RMSE or AUC. An RMSE that is trivially worse misses by under half a point more."""


class Margin(StrEnum):
    TIED = "Tied with it"
    TRIVIAL = "Too close to matter"
    NOISE = "Within noise of it"
    CLEAR = "Clearly behind"


def margin(gap: float, resampled_gaps: Floats, students: int) -> Margin:
    """`gap` is how much worse a figure is than the best, and so are the gaps on the resamples.

    It is clear if it is large enough to matter and its 95% interval leaves out zero.
    """
    if gap < TRIVIAL:
        return Margin.TIED if gap < TIE else Margin.TRIVIAL
    gaps = resampled_gaps[np.isfinite(resampled_gaps)]
    clear = students >= FEWEST_STUDENTS and len(gaps) and np.quantile(gaps, 0.025) > 0
    return Margin.CLEAR if clear else Margin.NOISE


def against(gain: float, resampled_gains: Floats, students: int) -> str:
    """The verb in "the model ... the baseline". `gain` is how much lower the model's error is."""
    size = margin(abs(gain), np.sign(gain) * resampled_gains, students)
    side = "ahead of" if gain > 0 else "behind"
    return {
        Margin.TIED: "is tied with",
        Margin.TRIVIAL: "is much the same as",
        Margin.NOISE: "is within noise of",
        Margin.CLEAR: f"is clearly {side}",
    }[size]
