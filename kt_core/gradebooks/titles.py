"""What the title of a question or a column says."""

import re
from collections.abc import Iterable

import pandas as pd

QUESTION_NUMBER = (
    r"(?i:(?:q|qu|question|f|p)?\.? ?\d{1,3}(?:\.\d{1,2})? ?"
    r"(?:\(?[a-h]\)?)? ?(?:\(?[ivx]{1,4}\)?)?)"
)
"""Q1, 3a, 4(ii): a label that means nothing without its assessment."""
_FULL_WIDTH = {ord(sign) + 0xFEE0: sign for sign in "()[]/"}
_AMOUNT = r"(\d+(?:[.,]\d+)?)"
_MAXIMUM = re.compile(
    rf"(?i)(.+?)(?: ?[(\[](?:/ ?|out of |max\.?:? ?){_AMOUNT}[)\]]| ?[(\[]{_AMOUNT} ?"
    rf"(?:marks?|points?|pts?|p|punkte|puntos)[)\]]|(?: /| out of |(?<=[^\W\d])/) ?{_AMOUNT})"
)


def split_maximum(title: str) -> tuple[str, str, bool]:
    """The title proper, the marks available if it states them, and whether it says percent."""
    if match := _MAXIMUM.fullmatch(title.translate(_FULL_WIDTH)):
        return match[1], match[match.lastindex or 0], False
    if match := re.fullmatch(
        r"(?i)(.+?)(?: ?\(%\)|(?<!\d) ?%| %|(?<=\d) (?:percent|percentage|pct))", title
    ):
        return match[1], "", True
    return title, "", False


def is_date(title: str) -> bool:
    return bool(re.fullmatch(r"\d{4}-\d\d-\d\d[ \d:]*|\d\d?([/.])\d\d?\1(20)?\d\d", title))


def assessment_in(title: str) -> str:
    """Quiz 1 Q2 is part of Quiz 1, a bare Q2 does not say, and any other title is an assessment."""
    if re.fullmatch(QUESTION_NUMBER, title):
        return ""
    match = re.fullmatch(rf"(.+?)[ :,_–-]+(?=[Qq]){QUESTION_NUMBER}", title)
    return match[1] if match else title


def numbered(names: pd.Series) -> pd.Series:
    """Makes names distinct: Ann, Ann (2), Ann (3)."""
    while (earlier := names.groupby(names).cumcount()).any():
        names = names.mask(earlier > 0, names + " (" + (earlier + 1).astype("str") + ")")
    return names


def unused_name(name: str, taken: Iterable[str]) -> str:
    """`name`, with a number if it is taken."""
    return numbered(pd.Series([*taken, name], dtype="str")).iloc[-1]


def one_spelling(texts: pd.Series) -> pd.Series:
    """Texts that differ only in letter case all take their most common spelling."""
    spellings = texts.value_counts(sort=False).sort_values(ascending=False, kind="stable").index
    usual = spellings.to_series().groupby(spellings.str.casefold()).transform("first")
    return texts.map(usual).astype("str")
