"""What `masterymap read` and `masterymap trace` do. Tables go to stdout, and notes to stderr."""

import sys
from argparse import Namespace
from collections.abc import Callable
from datetime import date
from pathlib import Path
from typing import TypeVar

import pandas as pd

from kt_core import make_tracer, read_gradebook
from kt_core.answers import display_names
from kt_core.gradebooks import (
    DateOrderNeeded,
    Gradebook,
    GradebookError,
    LayoutNeeded,
    MaximaNeeded,
    ScaleNeeded,
)
from kt_core.gradebooks.export import to_csv
from kt_core.insights.verdicts import Bar, judge
from kt_core.records.importing import combine
from kt_core.tracers.base import MASTERY_COLUMNS, without_overall

T = TypeVar("T")
ADVICE = {
    MaximaNeeded: " Use --maxima COLUMN=MARKS, or --maxima highest.",
    DateOrderNeeded: " Use --day-first or --month-first.",
    ScaleNeeded: " Use --scale WORD=PERCENT.",
    LayoutNeeded: " Use --column TITLE=ROLE.",
}


def run(options: Namespace) -> None:
    table = {"read": read, "trace": trace}[options.command](options)
    sys.stdout.buffer.write(to_csv(table).encode())


def read(options: Namespace) -> pd.DataFrame:
    gradebooks = [_gradebook(path, options) for path in options.files]
    if len(gradebooks) == 1:
        return gradebooks[0].answers
    answers, notes = combine(gradebooks)
    for note in notes:
        print(note, file=sys.stderr)
    return answers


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


def _gradebook(path: Path, options: Namespace) -> Gradebook:
    prefix = f"{path.name}: " if len(options.files) > 1 else ""
    highest = options.maxima == ["highest"]
    try:
        gradebook = read_gradebook(
            path,
            maxima="highest" if highest else _pairs(options.maxima, "--maxima", float) or None,
            day_first=options.day_first,
            sheet=options.sheet,
            scale=_pairs(options.scale, "--scale", lambda text: float(text) / 100),
            columns=_pairs(options.column, "--column", str),
        )
    except GradebookError as error:
        raise ValueError(f"{prefix}{error}{ADVICE.get(type(error), '')}") from error
    for note in gradebook.notes:
        print(prefix + note, file=sys.stderr)
    return gradebook


def _pairs(given: list[str] | None, flag: str, convert: Callable[[str], T]) -> dict[str, T]:
    try:
        return {name: convert(value) for name, value in (p.rsplit("=", 1) for p in given or [])}
    except ValueError as error:
        raise ValueError(f"{flag} needs NAME=VALUE. See masterymap read --help.") from error
