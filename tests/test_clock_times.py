"""Dates that differ only by their clocks are parsed once, and still each keep their own time."""

from datetime import datetime, timedelta

import numpy as np
import pytest

from kt_core.gradebooks.dates import parse_dates
from kt_core.gradebooks.errors import GradebookError
from kt_core.gradebooks.texts import Texts


def parsed(texts):
    return parse_dates(Texts.of(texts), None, lambda entry: f"row {entry + 1}").tolist()


@pytest.mark.parametrize(
    "spelling",
    [
        "%m/%d/%Y %I:%M:%S %p",
        "%d.%m.%Y %H:%M:%S",
        "%Y/%m/%d %I:%M:%S %p EST",
        "%Y-%m-%dT%H:%M:%S.%f-05:00",
        "%A, %d %B %Y, %I:%M:%S%p",
        "%H:%M:%S %d/%m/%Y",
        "%Y-%m-%dT%H:%M:%S.%fZ",
    ],
)
def test_every_hour_of_the_day_is_read_as_written(spelling):
    seconds = np.random.default_rng(7).integers(0, 2 * 86_400, 300).tolist()
    times = [datetime(2026, 9, 14) + timedelta(seconds=second) for second in seconds]
    texts = [time.strftime(spelling) for time in times]
    assert parsed(["", *texts, "n/a", "2026-09-01"]) == [None, *times, None, datetime(2026, 9, 1)]


@pytest.mark.parametrize(
    ("clock", "seconds"),
    [
        ("0:07", 420),
        ("12:07 a.m.", 420),
        ("12:07:09PM", 43_629),
        ("0:07 pm", 43_620),
        ("21:07:09.25+05:30", 76_029.25),
        ("9:07:09.123456789", 32_829.123456),
        ("9:07:09,5", 32_829.5),
        ("9:7", 32_820),
        ("9pm", 75_600),
    ],
)
def test_a_clock_is_the_same_whichever_of_its_day_comes_first(clock, seconds):
    texts = [f"9/14/2026 {one}" for one in (clock, "9:59:58", "3:01 pm")]
    times = [datetime(2026, 9, 14) + timedelta(seconds=s) for s in (seconds, 35_998, 54_060)]
    assert (parsed(texts), parsed(texts[::-1])) == (times, times[::-1])


@pytest.mark.parametrize(
    "text", ["14 September", "September 2026", "Sunday, September 2026", "14 2026"]
)
def test_a_date_with_a_part_missing_is_refused(text):
    with pytest.raises(GradebookError, match="is not a date"):
        parsed([text])


@pytest.mark.parametrize("clock", ["13:05 am", "9:60 am", "25:05 am"])
def test_an_impossible_clock_is_refused_though_its_day_has_been_read(clock):
    with pytest.raises(GradebookError, match=f"row 2, “9/14/2026 {clock}” is not a date"):
        parsed(["9/14/2026 9:05 am", f"9/14/2026 {clock}"])
