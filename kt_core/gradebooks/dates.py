"""From dates as people write them to timestamps, without guessing at day and month."""

import re
from collections.abc import Callable
from datetime import datetime
from functools import partial

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from dateutil import parser
from dateutil.relativedelta import relativedelta

from kt_core.data.arrays import Ints
from kt_core.gradebooks.bulk import MANY_ROWS, in_pieces, stable_order
from kt_core.gradebooks.clocks import SECOND, ZONE, parse_by_day
from kt_core.gradebooks.errors import DateOrderNeeded, FarDate, GradebookError, quoted
from kt_core.gradebooks.labels import plain
from kt_core.gradebooks.marks import NO_MARK
from kt_core.gradebooks.options import FarDates
from kt_core.gradebooks.texts import Texts

Place = Callable[[int], str]

ISO = r"\d{4}-\d\d-\d\d(?:[ T][\d:.]+)?"
YEAR_LAST = r"(?:^|[^\d:/-])(\d{1,2})([/. -]) ?(\d{1,2})[/. -] ?(?:\d{4}|\d{2})(?:$|[^\d:])"
"""Wherever it stands in a cell, such as after a weekday or a time."""
YEAR_FIRST = r"^\D*\d{4}\D"
CLOCK_AND_ZONE = rf"(:\d\d(?:\.\d+)?(?: ?[AaPp][Mm])?){ZONE}$"
SPREADSHEET_DAY = r"[2-6]\d{4}(?:\.\d+)?"
UNIX_TIME = r"\d{9,10}(?:\d{3}){0,3}(?:\.\d+)?"
"""Seconds since 1970, or their thousandths, millionths or billionths."""
DAY = 86_400 * SECOND
YEARS = range(1970, 2100)
FAR_DAYS, ODD_DAYS, NEAR_DAYS = 5 * 365, 200, 60
"""Any date is queried past the first gap, and a typed one past the second if another year would
bring it within the third."""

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

    if (times := _machine_written(texts)) is None:
        times = parse_by_day(texts, lambda firsts: _written(firsts, day_first, where))
    return cells.spread(times)


def settle_far_dates(
    times: np.ndarray, cells: Texts, choice: FarDates, place: Place, notes: list[str]
) -> np.ndarray:
    """The times, with any far from the rest kept or moved to the rest's year, as chosen."""
    if choice not in (None, "keep", "correct"):
        raise GradebookError('far_dates must be "keep" or "correct".')
    if choice == "keep" or not (years := _likelier_years(times)):
        return times
    times, days = times.copy(), times.astype("datetime64[D]")
    for day, year in years.items():
        first = int((at := days == day).argmax())
        if choice is None:
            raise FarDate(cells.at(first), place(first), year, len(years) - 1)
        times[at] += _in_year(day, year) - day
        notes.append(f"Read {quoted(cells.at(first))} in {place(first)} as a date in {year}.")
    return times


def chronological(person: Ints, time: np.ndarray) -> Ints | slice:
    """By time, unless each student's rows already are. Undated rows stay behind the one before."""
    unchanged = slice(None)
    if (undated := np.isnat(time)).all():
        return unchanged
    if undated.any():
        time = pd.Series(time).groupby(person).ffill().groupby(person).bfill().to_numpy()
    ticks = time.view(np.int64)
    if (ticks[1:] >= ticks[:-1]).all():
        return unchanged

    def in_order(rows: slice) -> bool:
        return (pd.Series(ticks[rows]).groupby(person[rows]).cummax() == ticks[rows]).all()

    # A long file that is out of order mostly shows it at once.
    return unchanged if in_order(slice(MANY_ROWS)) and in_order(unchanged) else stable_order(ticks)


def _machine_written(texts: pd.Series) -> np.ndarray | None:
    """The times, if the texts that are not blank are all ISO dates or all Unix times."""

    def read(piece: pa.Array) -> np.ndarray:
        if (blank := pc.equal(pc.binary_length(piece), 0)).true_count:
            piece = pc.if_else(blank, None, piece)
        is_unix = partial(pc.match_substring_regex, pattern=f"^{UNIX_TIME}$")
        if is_unix(piece.drop_null()[:1]).true_count and not is_unix(piece).false_count:
            times = _from_unix(piece)
        else:
            times = _in_range(piece.cast(pa.timestamp("us")).to_numpy(zero_copy_only=False))
        if np.isnat(times).sum() > blank.true_count:
            raise ValueError("A year is out of range.")
        return times

    try:
        read(pa.array(texts[:100].tolist(), pa.string()))  # Failing on a long piece is slow.
        return np.concatenate(in_pieces(read, pa.array(texts)))
    except ValueError:
        return None


def _written(texts: pd.Series, day_first: bool | None, where: Place) -> np.ndarray:
    """The times of texts in any mixture of forms. `where` takes a text's label."""
    unix, blank = texts.str.fullmatch(UNIX_TIME), texts.str.lower().str.fullmatch(NO_MARK.pattern)
    bare = texts.str.replace(r"(?i)\b([ap])\. ?m\.", r"\1m", regex=True)
    bare = bare.str.replace(CLOCK_AND_ZONE, r"\1", regex=True)
    iso = pd.to_datetime(bare.where(bare.str.fullmatch(ISO)), format="ISO8601", errors="coerce")
    times = _in_range(iso.dt.as_unit("us").to_numpy())
    times[unix] = _from_unix(pa.array(texts[unix]))
    if (rest := np.isnat(times) & ~blank.to_numpy()).any():
        day_first = _is_day_first(bare[rest], day_first, where)
        parsed = [_parse(text, day_first) for text in bare[rest]]
        if None in parsed:
            bad = texts.index[rest][parsed.index(None)]
            raise GradebookError(
                f"In {where(bad)}, {quoted(texts[bad])} is not a date. Write the day, month and "
                "year, like 2026-09-30, or leave it blank."
            )
        times[rest] = np.array(parsed, dtype="datetime64[us]")
    return times


def _likelier_years(times: np.ndarray) -> dict[np.datetime64, int]:
    """For each day that stands far from the rest, the year that brings it nearest to them."""
    undated = np.isnat(times)
    ticks = (times[~undated] if undated.any() else times).view(np.int64)
    if not len(ticks) or np.ptp(ticks) <= ODD_DAYS * DAY:
        return {}
    counts = np.bincount(numbers := ticks // DAY)
    days = np.flatnonzero(counts)
    runs = np.split(days, np.flatnonzero(np.diff(days) > ODD_DAYS) + 1)
    usual = max(runs, key=lambda run: (len(run), counts[run].sum()))
    middle = np.datetime64(int(np.median(usual)), "D")
    years: dict[np.datetime64, int] = {}
    for number in (number for run in runs if run is not usual and len(run) <= 3 for number in run):
        day = np.datetime64(int(number), "D")
        around = range(middle.item().year - 1, middle.item().year + 2)
        year = min(around, key=lambda year: abs(_in_year(day, year) - middle))
        moved = _in_year(day, year).astype(int)
        fits = usual[0] - NEAR_DAYS <= moved <= usual[-1] + NEAR_DAYS
        typed = len(usual) > 1 and not (ticks[numbers == number] % DAY).any()
        if np.abs(usual - number).min() > FAR_DAYS or (fits and typed and moved != number):
            years[day] = year
    return years


def _in_year(day: np.datetime64, year: int) -> np.datetime64:
    return np.datetime64(day.item() + relativedelta(year=year), "D")


def _from_unix(texts: pa.Array | pa.ChunkedArray) -> np.ndarray:
    numbers = np.asarray(texts.cast(pa.float64()))
    per_second = np.array([1, 1e3, 1e6, 1e9, 1e12])[
        np.searchsorted([1e10, 1e13, 1e16, 1e19], numbers, "right")
    ]
    return _in_range(np.round(numbers / per_second * 1e6).astype("datetime64[us]"))


def _in_range(times: np.ndarray) -> np.ndarray:
    """NaT for any outside `YEARS`."""
    first, beyond = (np.datetime64(str(year), "us") for year in (YEARS.start, YEARS.stop))
    return np.where((first <= times) & (times < beyond), times, np.datetime64("NaT", "us"))


def _is_day_first(texts: pd.Series, option: bool | None, where: Place) -> bool:
    parts = texts[~texts.str.contains(YEAR_FIRST)].str.extract(YEAR_LAST).dropna()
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
        day = (pd.Timestamp("1899-12-30") + pd.Timedelta(days=float(text))).round("s")
        return day if day.year in YEARS else None
    text = re.sub(r"[^\W\d]+", _in_english, text)
    day_first = day_first and not re.match(YEAR_FIRST, text) and bool(re.search(YEAR_LAST, text))
    read = partial(parser.parse, text, dayfirst=day_first, ignoretz=True)
    try:
        # The parser fills gaps from its default, so a second default shows up a missing part.
        one = read(default=datetime(2000, 1, 1))
        # A weekday in place of the day moves the default on by up to six days.
        may_lack = one.year == 2000 or one.month == 1 or one.day <= 7
        other = read(default=datetime(2004, 3, 15)) if may_lack else one
    except ValueError, ArithmeticError:
        return None
    return one if one == other and one.year in YEARS else None


def _in_english(word: re.Match[str]) -> str:
    bare = plain(word[0])
    return next((month for month, names in MONTHS.items() if re.fullmatch(names, bare)), word[0])
