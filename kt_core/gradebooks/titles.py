"""What the title of a question or a column says."""

import math
import re
from collections.abc import Iterable

import pandas as pd

QUESTION_NUMBER = (
    r"(?i:(?:q|qu|question|f|p)?\.? ?\d{1,3}(?:\.\d{1,2})? ?"
    r"(?:\(?[a-h]\)?)? ?(?:\(?[ivx]{1,4}\)?)?)"
)
"""Q1, 3a, 4(ii): a label that means nothing without its assessment."""
FULL_WIDTH = {ord(sign) + 0xFEE0: sign for sign in "()[]/"}
_AMOUNT = r"(\d+(?:[.,]\d+)?)"
_MAXIMUM = re.compile(
    rf"(?i)(.+?)(?: ?[(\[](?:/ ?|out of |max\.?:? ?){_AMOUNT}[)\]]| ?[(\[]{_AMOUNT} ?"
    rf"(?:marks?|points?|pts?|p|punkte|puntos)[)\]]|(?: /| out of |(?<=[^\W\d])/) ?{_AMOUNT})"
)
_PERCENT = re.compile(r"(?i)(.+?)(?: ?\(%\)|(?<!\d) ?%| %|(?<=\d) (?:percent|percentage|pct))")
_DAY = r"(?:0?[1-9]|[12]\d|3[01])"
_MONTH = (
    r"jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sept?|september|"
    r"oct(?:ober)?|nov(?:ember)?|dec(?:ember)?"
)
_DATE = re.compile(
    rf"(?i)(?<![\w/.])(?:20\d\d-[01]\d-[0-3]\d|{_DAY}([/.-]){_DAY}\1(?:20\d\d)|"
    rf"{_DAY}/{_DAY}/[23]\d|"
    rf"{_DAY}(?:st|nd|rd|th)?[ -](?:{_MONTH})[ -]20\d\d|"
    rf"(?:{_MONTH}) {_DAY}(?:st|nd|rd|th)?,? 20\d\d)(?![\w/])"
)


def split_maximum(title: str) -> tuple[str, str, bool]:
    """The title proper, the marks available if it states them, and whether it says percent."""
    if match := _MAXIMUM.fullmatch(title.translate(FULL_WIDTH)):
        return match[1], match[match.lastindex or 0], False
    match = _PERCENT.fullmatch(title)
    # "Decimals to %" is a topic.
    if match and not re.search(r"(?i)(\b(to|and|of|as|a|from)|&)$", match[1]):
        return match[1], "", True
    return title, "", False


def split_bracket(title: str) -> tuple[str, float]:
    """The title proper and a bare number in brackets after it, which is NaN if there is none."""
    match = re.fullmatch(rf"(.+?) ?[(\[]{_AMOUNT}[)\]]", title.translate(FULL_WIDTH))
    return (match[1], float(match[2].replace(",", "."))) if match else (title, math.nan)


def date_in(title: str) -> str:
    """The date, with its year, that a title is or holds. Empty if there is none."""
    if re.fullmatch(r"\d{4}-\d\d-\d\d[ \d:]*|\d\d?([/.])\d\d?\1(20)?\d\d", title):
        return title
    match = _DATE.search(title)
    return match[0] if match else ""


def assessment_in(title: str) -> str:
    """Quiz 1 Q2 is part of Quiz 1, a bare Q2 does not say, and any other title is an assessment."""
    if re.fullmatch(QUESTION_NUMBER, title):
        return ""
    match = re.fullmatch(rf"(.+?)[ :,_–-]+(?=[Qq]){QUESTION_NUMBER}", title)
    return match[1] if match else title


def numbered(names: pd.Series) -> pd.Series:
    """Makes names distinct: Ann, Ann (2), Ann (3)."""
    while not names.is_unique:
        earlier = names.groupby(names).cumcount()
        names = names.mask(earlier > 0, names + " (" + (earlier + 1).astype("str") + ")")
    return names


def unused_name(name: str, taken: Iterable[str]) -> str:
    """`name`, with the first free number if it is taken, in any letter case.

    >>> unused_name("7B", ["7A"]), unused_name("7B", ["7b", "7B (2)"])
    ('7B', '7B (3)')
    """
    taken, found, number = set(map(str.casefold, taken)), name, 1
    while found.casefold() in taken:
        found = f"{name} ({(number := number + 1)})"
    return found


def one_spelling(texts: pd.Series) -> pd.Series:
    """Texts that differ only in letter case all take their most common spelling."""
    distinct = texts.unique().tolist()
    if len(set(map(str.casefold, distinct))) == len(distinct):
        return texts
    spellings = texts.value_counts(sort=False).sort_values(ascending=False, kind="stable").index
    usual = spellings.to_series().groupby(spellings.str.casefold()).transform("first")
    return texts.map(usual).astype("str")
