"""Taking the time of day out of written timestamps, so that each day has to be parsed only once."""

from collections.abc import Callable

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from kt_core.data.arrays import Ints
from kt_core.gradebooks.bulk import first_places, in_pieces, utf8_bytes
from kt_core.gradebooks.texts import Texts, distinct_rows

ZONE = r"(?:Z| [A-Z]{1,4}T| UTC)? ?(?:[+-]\d\d?(?::?\d\d)?)?"
CLOCK_LAST = (
    r"^(?P<date>[^:]*[ T])(?P<hour>[01]?\d|2[0-3]):[0-5]\d(?::[0-5]\d(?:\.\d{1,9})?)?"
    rf"(?P<half>(?i: ?[ap]m| [ap]\. ?m\.)?)(?P<zone>{ZONE})$"
)
SECOND = 10**6
"""In microseconds, the unit of all times here."""
DURATION = "timedelta64[us]"


def parse_by_day(texts: pd.Series, parse: Callable[[pd.Series], np.ndarray]) -> np.ndarray:
    """The texts' times. Of those that differ only by their clocks, `parse` gets the first."""
    cells = pa.array(texts)
    zeroed, pasts = zip(*in_pieces(_past_the_hour, cells), strict=True)
    hours, past = pa.chunked_array(zeroed).combine_chunks(), np.concatenate(pasts)
    hour = hours.indices.to_numpy().astype(np.int64)
    day, first_hour, since_midnight = _days_of(hours.dictionary)
    first = first_places(hour, len(hours.dictionary))[first_hour]
    # Taking them together would first copy the whole column into one piece.
    firsts = pd.Series([cells[at].as_py() for at in first], texts.index[first], dtype="str")
    midnight = parse(firsts) - (since_midnight[first_hour] + past[first]).view(DURATION)
    times = (midnight[day] + since_midnight.view(DURATION))[hour]
    times += past.view(DURATION)
    return times


def _past_the_hour(texts: pa.Array) -> tuple[pa.DictionaryArray, Ints]:
    """The texts with zeros for their minutes and seconds, and the time that those came to.

    It works on bytes, since a regular expression takes ten times as long.
    """
    data, bounds = utf8_bytes(texts, padding=len(":00:00.123456789"))
    colon = pc.find_substring(texts, ":").to_numpy()
    start, room = bounds[:-1] + colon, np.diff(bounds) - colon
    past = np.zeros(len(texts), dtype=np.int64)

    def byte(step: int) -> np.ndarray:
        """Each text's, this far after its first colon."""
        return data[step:].take(start)

    def digit(step: int) -> np.ndarray:
        """Any other byte gives more than 9."""
        return byte(step) - np.uint8(ord("0"))

    in_clock = colon > 0
    for step, unit in ((0, 60 * SECOND), (3, SECOND)):
        tens, ones = digit(step + 1), digit(step + 2)
        in_clock &= (step + 2 < room) & (byte(step) == ord(":")) & (tens < 6) & (ones < 10)
        past += (10 * tens + ones) * in_clock * np.int64(unit)
        at = start[in_clock]
        data[step + 1 :][at] = data[step + 2 :][at] = ord("0")
    in_clock &= byte(6) == ord(".")
    for place in range(1, 10):
        if not in_clock.any():
            break
        figure = digit(6 + place)
        in_clock &= (6 + place < room) & (figure < 10)
        past += figure * in_clock * np.int64(SECOND // 10**place)
        data[6 + place :][start[in_clock]] = ord("0")
    zeroed = pa.LargeStringArray.from_buffers(len(texts), pa.py_buffer(bounds), pa.py_buffer(data))
    return zeroed.dictionary_encode(), past


def _days_of(hours: pa.Array) -> tuple[Ints, Ints, Ints]:
    """Each whole hour's day, each day's first hour, and the time from midnight to each hour.

    A text whose clock is not understood here is a day of its own.
    """
    parts = pc.extract_regex(hours, CLOCK_LAST)
    date, clock, half, zone = (pc.struct_field(parts, at) for at in range(4))
    hour = clock.fill_null("0").cast(pa.int64()).to_numpy()
    am, pm = (
        np.asarray(pc.match_substring(half, letter, ignore_case=True).fill_null(False))
        for letter in "ap"
    )
    # "13:05 am" keeps its whole text, for the parser to refuse.
    understood = np.asarray(parts.is_valid()) & ~((am | pm) & (hour > 12))
    keys = (pc.if_else(understood, date, hours), pc.if_else(understood, zone, "no clock"))
    day, first = distinct_rows([Texts.of(pd.array(key, dtype="str")) for key in keys])
    return day, first, np.where(am | pm, hour % 12 + 12 * pm, hour) * 3600 * SECOND
