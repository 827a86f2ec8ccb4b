"""From dates as people write them to timestamps, without guessing at day and month."""

import re
from datetime import datetime

import pandas as pd
from dateutil import parser

from kt_core.gradebooks.errors import DateOrderNeeded, GradebookError, quoted
from kt_core.gradebooks.marks import NO_MARK, Place

YEAR_LAST = r"^(\d{1,2})([/.-]) ?(\d{1,2})[/.-] ?(?:\d{4}|\d{2})\b"
ZONE = r"(:\d\d(?:\.\d+)?(?: ?[AaPp][Mm])?) ?(?:Z|UTC|GMT)?(?:[+-]\d\d?(?::?\d\d)?)?$"
SPREADSHEET_DAY = r"[2-6]\d{4}(?:\.\d+)?"
YEARS = (1970, 2100)


def parse_dates(cells: pd.Series, day_first: bool | None, place: Place) -> pd.Series:
    """Each cell's time as its own clock showed it, or NaT where blank.

    `day_first` applies only if no date in `cells` settles the order.
    """
    codes, distinct = pd.factorize(cells)
    texts = pd.Series(distinct, dtype="str").str.replace(ZONE, r"\1", regex=True)

    def where(position: int) -> str:
        return place(cells.index[(codes == position).argmax()])

    iso = texts.where(texts.str.fullmatch(r"\d{4}-\d\d-\d\d(?:[ T][\d:.]+)?"))
    times = pd.to_datetime(iso, format="ISO8601", errors="coerce").dt.as_unit("us")
    rest = texts[times.isna() & ~texts.str.lower().str.fullmatch(NO_MARK.pattern)]
    day_first = _is_day_first(rest, day_first, where)
    times[rest.index] = pd.to_datetime([_parse(text, day_first) for text in rest])
    if (
        bad := ~times.dt.year.between(*YEARS) & (times.notna() | texts.index.isin(rest.index))
    ).any():
        raise GradebookError(
            f"In {where(bad.idxmax())}, {quoted(distinct[bad.idxmax()])} is not a date. Write the "
            "day, month and year, like 2026-09-30, or leave it blank."
        )
    return times.iloc[codes].set_axis(cells.index)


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
    # The parser fills gaps from its default, so two defaults show up a missing day or year.
    day_first = day_first and bool(re.match(YEAR_LAST, text))
    try:
        one, other = (
            parser.parse(text, default=default, dayfirst=day_first, ignoretz=True)
            for default in (datetime(2000, 1, 1), datetime(2004, 3, 3))
        )
    except (ValueError, ArithmeticError):
        return None
    return one if one == other else None
