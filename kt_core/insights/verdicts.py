"""Verdicts: an estimate and the student's own marks, both held against the teacher's standard."""

from dataclasses import dataclass
from enum import IntEnum, StrEnum, auto

import numpy as np
import pandas as pd
from scipy.special import logit, ndtr, ndtri

from kt_core.data.answers import OVERALL
from kt_core.insights.marks import CELL

ENOUGH_FOR_WEAK, ENOUGH_FOR_SECURE = 2.75, 3.75
"""About three and four questions' worth of the student's own work, whatever the class did."""
OVERWHELMING = 0.75
"""A long run decides the verdict if it is this share of the way from the standard to 0 or 1."""
STALE_DAYS = 28
SPANS = ("recent", "wider", "latest")
"""The ways of counting recent marks that a verdict answers to."""
ROUNDING = 1e-9


class Verdict(StrEnum):
    SECURE = "secure"
    UNSURE = "can't tell yet"
    WEAK = "weak"
    WAS_WEAK = "weak when last checked"
    NOT_ASSESSED = "not assessed"


WEAK_VERDICTS = (Verdict.WEAK, Verdict.WAS_WEAK)


class Ground(IntEnum):
    """Why a cell has the verdict that it has."""

    NO_MARKS = auto()
    AGREED = auto()
    """Weak or secure, by both the estimate and the recent marks."""
    OWN_MARKS = auto()
    """Weak or secure by a decisive run of marks, though the estimate leaves it in doubt."""
    LOOKS_WEAK = auto()
    LOOKS_SECURE = auto()
    """The estimate and the marks agree, but there are too few marks."""
    DISAGREED = auto()
    """The estimate is clearly on one side of the standard, and the recent marks on the other."""
    CLASS_MOVED = auto()
    """The estimate has become clear only since the student's last mark."""
    IN_DOUBT = auto()


@dataclass(frozen=True)
class MasteryCriteria:
    """The score that counts as mastered, and how sure a verdict has to be."""

    standard: float = 0.7
    confidence: float = 0.8
    in_levels: bool = False
    """Whether each mark is a level, and so already a judgement against the standard."""

    def __post_init__(self) -> None:
        if not 0 < self.standard < 1:
            raise ValueError("The standard must lie between 0 and 1, such as 0.7 for 70%.")
        if not 0.5 < self.confidence < 1:
            raise ValueError("The confidence must lie between 0.5 and 1, such as 0.8 for 80%.")

    @property
    def class_cutoff(self) -> float:
        """A class whose mean mastery is below this finds the concept hard."""
        return self.standard - 0.05


def judge(standing: pd.DataFrame, criteria: MasteryCriteria) -> pd.DataFrame:
    """`Tracer.standing`, with the `verdict`, its `ground`, and what the two rest on.

    `chance` is the model's chance that the standard is met. `marks_low` is True where the student's
    recent marks miss the standard however they are counted.
    """
    chance = _chance(standing["mastery"], standing["low"], criteria)
    checked = _chance(standing["checked_mastery"], standing["checked_low"], criteria)
    low_now, high_now = 1 - chance >= criteria.confidence, chance >= criteria.confidence
    # Without a new mark, a verdict may be lost but none is gained, and the weak stay on the list.
    low, high = 1 - checked >= criteria.confidence, high_now & (checked >= criteria.confidence)

    recent, wider, latest = (meets(standing, span, criteria.standard) for span in SPANS)
    marks_high, marks_low = recent & wider, (standing["answers"] > 0) & ~(recent | wider | latest)
    run_low, run_high = _decisive_runs(standing, criteria)
    run_low, run_high = marks_low & run_low, marks_high & run_high

    weak = low & marks_low & (standing["recent_evidence"] >= ENOUGH_FOR_WEAK)
    secure = high & marks_high & (standing["recent_evidence"] >= ENOUGH_FOR_SECURE)
    lapsed = (standing["days_since"] >= STALE_DAYS) | ~(low_now | run_low)
    verdicts = {
        Verdict.NOT_ASSESSED: standing["answers"] == 0,
        Verdict.WAS_WEAK: (weak | run_low) & lapsed,
        Verdict.WEAK: weak | run_low,
        Verdict.SECURE: secure | run_high,
    }
    grounds = {
        Ground.NO_MARKS: standing["answers"] == 0,
        Ground.AGREED: secure | (weak & (low_now | ~run_low)),
        Ground.OWN_MARKS: run_low | run_high,
        Ground.LOOKS_WEAK: low & marks_low,
        Ground.LOOKS_SECURE: high & marks_high,
        Ground.DISAGREED: (low_now & ~marks_low) | (high_now & ~marks_high),
        Ground.CLASS_MOVED: low_now | high_now,
    }
    verdict = np.select(list(verdicts.values()), list(verdicts), Verdict.UNSURE)
    return standing.assign(
        chance=chance,
        marks_low=marks_low,
        ground=np.select(list(grounds.values()), list(grounds), Ground.IN_DOUBT).astype(np.int8),
        verdict=verdict,
        model_verdict=verdict,
        overridden=False,
        note="",
    )


def meets(cells: pd.DataFrame | pd.Series, span: str, standard: float) -> pd.Series:
    """Do the marks in this span of `OwnMarks` reach the standard? False where there are none."""
    gained, available = cells[f"{span}_gained"], cells[f"{span}_available"]
    return (available > 0) & (gained >= (standard - ROUNDING) * available)


def recent_share(cells: pd.DataFrame) -> pd.Series:
    """The share of each cell's recent marks that was gained. NaN where there are none."""
    return cells["recent_gained"] / cells["recent_available"]


def looks_weak(judged: pd.DataFrame) -> pd.Series:
    """The cells that would be weak with more marks, and have no verdict from the teacher."""
    return (judged["ground"] == Ground.LOOKS_WEAK) & ~judged["overridden"]


def overruled(judged: pd.DataFrame, notes: pd.DataFrame) -> pd.DataFrame:
    """`judge`'s table with the teacher's own verdicts. The estimates and `model_verdict` stay.

    `notes` has student, concept, text, and a verdict that is empty where the model's stands.
    """
    if notes.empty:
        return judged
    own = judged[CELL].merge(notes, "left", CELL)[["verdict", "text"]].fillna("")
    own = own.set_axis(judged.index)
    overridden = own["verdict"] != ""
    verdict = judged["verdict"].mask(overridden, own["verdict"])
    return judged.assign(verdict=verdict, overridden=overridden, note=own["text"])


def class_summary(judged: pd.DataFrame) -> pd.DataFrame:
    """Per concept: the mean `mastery` and share of the `marks` of those `assessed`, and how many
    are `weak`, `looks_weak` or `secure`."""
    columns = {
        "mastery": judged["mastery"].where(judged["answers"] > 0),
        "assessed": judged["verdict"] != Verdict.NOT_ASSESSED,
        "weak": judged["verdict"].isin(WEAK_VERDICTS),
        "secure": judged["verdict"] == Verdict.SECURE,
        "looks_weak": looks_weak(judged),
        "marks": judged["gained"] / judged["available"],
    }
    by_concept = pd.DataFrame(columns).groupby(judged["concept"], sort=False)
    return by_concept.agg(dict.fromkeys(columns, "sum") | {"mastery": "mean", "marks": "mean"})


def _decisive_runs(
    standing: pd.DataFrame, criteria: MasteryCriteria
) -> tuple[pd.Series, pd.Series]:
    """The cells whose latest sittings make them weak whatever the estimate, and those made secure.

    Marks have to be `OVERWHELMING`. Levels need only be on one side of the standard three times.
    """
    if criteria.in_levels:
        line = criteria.standard - ROUNDING
        # Overall's latest sittings may cover few of its concepts, so its total has to agree.
        one_concept, total = standing["concept"] != OVERALL, standing.eval("gained / available")
        return (
            (standing["streak_high"] < line) & (one_concept | (total < line)),
            (standing["streak_low"] >= line) & (one_concept | (total >= line)),
        )
    run, sittings = standing["run_gained"] / standing["run_available"], standing["run_mean"]
    nearly_none = (1 - OVERWHELMING) * criteria.standard
    nearly_full = nearly_none + OVERWHELMING
    return np.maximum(run, sittings) <= nearly_none, np.minimum(run, sittings) >= nearly_full


def _chance(mastery: pd.Series, low: pd.Series, criteria: MasteryCriteria) -> pd.Series:
    """The chance that mastery meets the standard, taking its interval as Gaussian in log-odds.

    For a model with no interval, it is 1 if the estimate meets the standard and otherwise 0.
    """
    spread = (logit(mastery) - logit(low)) / ndtri(0.975)
    chance = ndtr((logit(mastery) - logit(criteria.standard)) / spread)
    return chance.fillna((mastery >= criteria.standard).astype(float))
