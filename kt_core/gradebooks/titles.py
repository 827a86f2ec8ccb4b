"""What the title of a question or a column says."""

import re

import numpy as np
import pandas as pd

QUESTION_NUMBER = (
    r"(?i:(?:q|qu|question)?\.? ?\d{1,3}(?:\.\d{1,2})? ?(?:\(?[a-h]\)?)? ?(?:\(?[ivx]{1,4}\)?)?)"
)
"""Q1, 3a, 4(ii): a label that means nothing without its assessment."""
_AMOUNT = r"(\d+(?:[.,]\d+)?)"
_MAXIMUM = re.compile(
    rf"(?i)(.+?)(?: ?[(\[](?:/|out of |max\.? ?){_AMOUNT}[)\]]| ?[(\[]{_AMOUNT} ?"
    rf"(?:marks?|points?|pts?)[)\]]| (?:/ ?|out of ){_AMOUNT})"
)


def split_maximum(title: str) -> tuple[str, float, float]:
    """The title proper, the marks available that it states, and 100 if it says percent."""
    if match := _MAXIMUM.fullmatch(title):
        return match[1], float(match[match.lastindex or 0].replace(",", ".")), np.nan
    if match := re.fullmatch(r"(.+?) ?(?:\(%\)|%)", title):
        return match[1], np.nan, 100.0
    return title, np.nan, np.nan


def assessment_in(title: str) -> str:
    """ "Quiz 1 Q2" is part of Quiz 1, "Q2" does not say, and any other title is an assessment."""
    if re.fullmatch(QUESTION_NUMBER, title):
        return ""
    match = re.fullmatch(rf"(.+?)[ :,_–-]+(?=[Qq]){QUESTION_NUMBER}", title)
    return match[1] if match else title


def numbered(names: pd.Series) -> pd.Series:
    """Makes names distinct, whatever their letter case: Ann, Ann (2), Ann (3)."""
    while (earlier := names.groupby(names.str.casefold()).cumcount()).any():
        names = names.mask(earlier > 0, names + " (" + (earlier + 1).astype("str") + ")")
    return names
