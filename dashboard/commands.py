"""What `masterymap read` and `masterymap trace` do. Tables go to stdout, and notes to stderr."""

import sys
from argparse import Namespace
from datetime import date

import pandas as pd

from kt_core import make_tracer, read_gradebook
from kt_core.answers import display_names
from kt_core.gradebooks import DateOrderNeeded, MaximaNeeded
from kt_core.gradebooks.export import to_csv
from kt_core.gradebooks.marks import Maxima
from kt_core.insights.verdicts import Bar, judge
from kt_core.tracers.base import MASTERY_COLUMNS, without_overall


def run(options: Namespace) -> None:
    table = {"read": read, "trace": trace}[options.command](options)
    sys.stdout.buffer.write(to_csv(table).encode())


def read(options: Namespace) -> pd.DataFrame:
    try:
        gradebook = read_gradebook(
            options.file, maxima=_maxima(options.maxima), day_first=options.day_first
        )
    except MaximaNeeded as error:
        raise ValueError(f"{error} Use --maxima COLUMN=MARKS, or --maxima highest.") from error
    except DateOrderNeeded as error:
        raise ValueError(f"{error} Use --day-first or --month-first.") from error
    for note in gradebook.notes:
        print(note, file=sys.stderr)
    return gradebook.answers


def trace(options: Namespace) -> pd.DataFrame:
    if not (0 < options.standard < 100 and 50 < options.confidence < 100):
        raise ValueError("--standard must be between 0 and 100, and --confidence 50 and 100.")
    tracer, bar = make_tracer(options.model), Bar(options.standard / 100, options.confidence / 100)
    as_of, answers = _date(options.as_of), read(options)
    if as_of and answers["time"].isna().all():
        raise ValueError("--as-of needs dates, and this file has none.")
    judged = judge(tracer.fit(answers).standing(answers, as_of), bar)
    table = (judged if options.overall else without_overall(judged))[[*MASTERY_COLUMNS, "verdict"]]
    return table.assign(name=table["student"].map(display_names(answers))).round(6)


def _date(text: str | None) -> date | None:
    try:
        return date.fromisoformat(text) if text else None
    except ValueError as error:
        raise ValueError(f"--as-of needs a date such as 2026-10-31, not {text}.") from error


def _maxima(given: list[str] | None) -> Maxima:
    if given is None or given == ["highest"]:
        return "highest" if given else None
    try:
        return {column: float(marks) for column, marks in (pair.rsplit("=", 1) for pair in given)}
    except ValueError as error:
        raise ValueError("--maxima needs COLUMN=MARKS, such as 'Quiz 1=20', or highest.") from error
