"""From dates as people write them to timestamps, without guessing at day and month."""

import re
from collections.abc import Callable
from datetime import datetime

import numpy as np
import pandas as pd
import pyarrow as pa
from dateutil import parser

from kt_core.gradebooks.errors import DateOrderNeeded, GradebookError, quoted
from kt_core.gradebooks.labels import plain
from kt_core.gradebooks.marks import NO_MARK
from kt_core.gradebooks.texts import Texts

Place = Callable[[int], str]

ISO = r"\d{4}-\d\d-\d\d(?:[ T][\d:.]+)?"
YEAR_LAST = r"^(\d{1,2})([/.-]) ?(\d{1,2})[/.-] ?(?:\d{4}|\d{2})\b"
ZONE = r"(:\d\d(?:\.\d+)?(?: ?[AaPp][Mm])?)(?:Z| [A-Z]{1,4}T| UTC)? ?(?:[+-]\d\d?(?::?\d\d)?)?$"
SPREADSHEET_DAY = r"[2-6]\d{4}(?:\.\d+)?"
YEARS = range(1970, 2100)

MONTHS = {
    "Jan": "januar|enero|ene|janvier|janv|gennaio|janeiro|januari",
    "Feb": "februar|febrero|fevrier|fevr?|febbraio|fevereiro|februari",
    "Mar": "marz|marzo|mars|marco|maart",
    "Apr": "abril|abr|avril|avr|aprile",
    "May": "mai|mayo|maggio|maio|mei",
    "Jun": "juni|junio|juin|giugno|junho",
    "Jul": "juli|julio|juillet|juil|luglio|julho",
    "Aug": "agosto|ago|aout|augustus",
    "Sep": "sep?tiembre|septembre|settembre|setembro",
    "Oct": "oktober|okt|octubre|octobre|ottobre|outubro",
    "Nov": "noviembre|novembre|novembro",
    "Dec": "dezember|dez|diciembre|dic|decembre|dicembre|dezembro",
    "": r"del?|um|uhr|a|las|montag|dienstag|mittwoch|donnerstag|freitag|samstag|sonntag|lunes|"
    r"martes|miercoles|jueves|viernes|sabado|domingo|(lun|mar|mercre|jeu|vendre|same)di|dimanche",
}
"""Other languages' month names, and the words around them that say nothing."""


def parse_dates(cells: Texts, day_first: bool | None, place: Place) -> np.ndarray:
    """Each entry's time as its own clock showed it, or NaT where blank.

    `day_first` applies only if no date among `cells` settles the order.
    """
    cells = cells.used()
    texts = cells.values

    def where(position: int) -> str:
        return place(int((cells.codes == position).argmax()))

    times = _iso(texts)
    rest = texts[times.isna()]
    rest = rest[~rest.str.lower().str.fullmatch(NO_MARK.pattern)]
    if len(rest):
        rest = rest.str.replace(r"(?i)\b([ap])\. ?m\.", r"\1m", regex=True)
        rest = rest.str.replace(ZONE, r"\1", regex=True)
        times[rest.index] = _iso(rest)
        rest = rest[times[rest.index].isna()]
        day_first = _is_day_first(rest, day_first, where)
        parsed = [_parse(text, day_first) for text in rest]
        if None in parsed:
            bad = rest.index[parsed.index(None)]
            raise GradebookError(
                f"In {where(bad)}, {quoted(texts[bad])} is not a date. Write the day, month and "
                "year, like 2026-09-30, or leave it blank."
            )
        times[rest.index] = np.array(parsed, dtype="datetime64[us]")
    return times.to_numpy()[cells.codes]


def _iso(texts: pd.Series) -> pd.Series:
    """NaT for any text that is not a plain ISO date."""
    try:
        times = pd.Series(
            pa.array(texts).cast(pa.timestamp("us")).to_numpy(zero_copy_only=False),
            texts.index,
            copy=True,
        )
    except pa.ArrowInvalid:
        iso = texts.where(texts.str.fullmatch(ISO))
        times = pd.to_datetime(iso, format="ISO8601", errors="coerce").dt.as_unit("us")
    return times.where(
        times.between(pd.Timestamp(YEARS.start, 1, 1), pd.Timestamp(YEARS.stop, 1, 1))
    )


def _is_day_first(texts: pd.Series, option: bool | None, where: Place) -> bool:
    parts = texts.str.extract(YEAR_LAST).dropna()
    first, second = parts[0].astype(int), parts[2].astype(int)
    days, months = first.between(13, 31) & (second <= 12), second.between(13, 31) & (first <= 12)
    if days.any() and months.any():
        one, other = days.idxmax(), months.idxmax()
        raise GradebookError(
            f"{quoted(texts[one])} in {where(one)} has the day first, but {quoted(texts[other])} "
            f"in {where(other)} has the month first. Write every date the same way."
        )
    if days.any() or months.any():
        return bool(days.any())
    # With full stops, the day comes first wherever they are customary.
    open_to_doubt = (first != second) & (first <= 12) & (second <= 12) & (parts[1] != ".")
    if option is None and open_to_doubt.any():
        raise DateOrderNeeded(texts[open_to_doubt.idxmax()], where(open_to_doubt.idxmax()))
    return option is not False


def _parse(text: str, day_first: bool) -> datetime | None:
    if re.fullmatch(SPREADSHEET_DAY, text):
        return (pd.Timestamp("1899-12-30") + pd.Timedelta(days=float(text))).round("s")
    text = re.sub(r"[^\W\d]+", _in_english, text)
    day_first = day_first and bool(re.match(YEAR_LAST, text))
    try:
        # The parser fills gaps from its default, so two defaults show up a missing day or year.
        one, other = (
            parser.parse(text, default=default, dayfirst=day_first, ignoretz=True)
            for default in (datetime(2000, 1, 1), datetime(2004, 3, 3))
        )
    except (ValueError, ArithmeticError):
        return None
    return one if one == other and one.year in YEARS else None


def _in_english(word: re.Match[str]) -> str:
    bare = plain(word[0])
    return next((month for month, names in MONTHS.items() if re.fullmatch(names, bare)), word[0])
