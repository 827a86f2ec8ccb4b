"""Verdicts: an estimate and its interval, held against the teacher's standard."""

from dataclasses import dataclass
from enum import StrEnum

import numpy as np
import pandas as pd
from scipy.special import logit, ndtr, ndtri

from kt_core.wording import count, percent

ENOUGH_EVIDENCE = 3.75
"""Secure needs about four questions' weight of the student's own work, however good the class."""
STALE_DAYS = 28


class Verdict(StrEnum):
    SECURE = "secure"
    UNSURE = "can't tell yet"
    WEAK = "weak"
    WAS_WEAK = "weak when last checked"
    NOT_ASSESSED = "not assessed"


WEAK_VERDICTS = (Verdict.WEAK, Verdict.WAS_WEAK)


@dataclass(frozen=True)
class Bar:
    """The score that counts as mastered, and how sure a verdict has to be."""

    standard: float = 0.7
    confidence: float = 0.8

    def __post_init__(self) -> None:
        if not 0 < self.standard < 1:
            raise ValueError("The standard must lie between 0 and 1, such as 0.7 for 70%.")
        if not 0.5 < self.confidence < 1:
            raise ValueError("The confidence must lie between 0.5 and 1, such as 0.8 for 80%.")

    @property
    def class_line(self) -> float:
        """A class whose mean mastery is below this finds the concept hard."""
        return self.standard - 0.05


def judge(standing: pd.DataFrame, bar: Bar) -> pd.DataFrame:
    """`Tracer.standing`, with the `chance` of meeting the standard and the `verdict`."""
    chance = _chance(standing["mastery"], standing["low"], bar)
    weak = 1 - chance >= bar.confidence
    # A widening interval must not take a weak student off the list.
    was_weak = (
        1 - _chance(standing["checked_mastery"], standing["checked_low"], bar) >= bar.confidence
    )
    rules = {
        Verdict.NOT_ASSESSED: standing["answers"] == 0,
        Verdict.WAS_WEAK: was_weak & (~weak | (standing["days_since"] >= STALE_DAYS)),
        Verdict.WEAK: weak,
        Verdict.SECURE: (chance >= bar.confidence) & (standing["evidence"] >= ENOUGH_EVIDENCE),
    }
    verdict = np.select(list(rules.values()), list(rules), Verdict.UNSURE)
    return standing.assign(
        chance=chance, verdict=verdict, model_verdict=verdict, overridden=False, note=""
    )


def overruled(judged: pd.DataFrame, notes: pd.DataFrame) -> pd.DataFrame:
    """`judge`'s table with the teacher's last word. The estimates and `model_verdict` stay.

    `notes` has student, concept, text, and a verdict that is empty where the model's stands.
    """
    if notes.empty:
        return judged
    cell = ["student", "concept"]
    own = judged[cell].merge(notes, "left", cell)[["verdict", "text"]].fillna("")
    own = own.set_axis(judged.index)
    overridden = own["verdict"] != ""
    verdict = judged["verdict"].mask(overridden, own["verdict"])
    return judged.assign(verdict=verdict, overridden=overridden, note=own["text"])


def grounds(cell: pd.Series, bar: Bar, *, dated: bool = True) -> str:
    """Why the model gave one row of `judge` its verdict.

    Unless all marks are `dated`, days are a bound.
    """
    verdict = cell["model_verdict"]
    if verdict == Verdict.NOT_ASSESSED:
        return "There are no marks to go on."
    interval = (
        "This model gives no interval"
        if np.isnan(cell["low"])
        else f"The 95% interval is {percent(cell['low'])} to {percent(cell['high'])}"
    )
    words = f"{interval}, from {count(cell['answers'], 'answer')}."
    if verdict == Verdict.UNSURE and cell["chance"] >= bar.confidence:
        words += " That looks good, but secure takes about four questions’ worth of work."
    elif verdict == Verdict.UNSURE:
        words += (
            f" The chance of meeting the standard is {percent(cell['chance'])}, and a verdict"
            f" needs {percent(bar.confidence)} one way or the other."
        )
    if cell["days_since"] >= STALE_DAYS or verdict == Verdict.WAS_WEAK:
        days = count(int(cell["days_since"]), "day")
        words += f" It was last checked {'' if dated else 'up to '}{days} earlier."
    return words


def class_summary(judged: pd.DataFrame) -> pd.DataFrame:
    """Per concept: the mean `mastery` of those `assessed`, and how many are `weak` or `secure`."""
    columns = {
        "mastery": judged["mastery"].where(judged["answers"] > 0),
        "assessed": judged["verdict"] != Verdict.NOT_ASSESSED,
        "weak": judged["verdict"].isin(WEAK_VERDICTS),
        "secure": judged["verdict"] == Verdict.SECURE,
    }
    by_concept = pd.DataFrame(columns).groupby(judged["concept"], sort=False)
    return by_concept.agg({"mastery": "mean", "assessed": "sum", "weak": "sum", "secure": "sum"})


def _chance(mastery: pd.Series, low: pd.Series, bar: Bar) -> pd.Series:
    """Reads the interval as Gaussian in log-odds. With none, the estimate is taken at its word."""
    spread = (logit(mastery) - logit(low)) / ndtri(0.975)
    chance = ndtr((logit(mastery) - logit(bar.standard)) / spread)
    return chance.fillna((mastery >= bar.standard).astype(float))
