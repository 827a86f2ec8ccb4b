"""What each `masterymap` command does. Tables go to stdout, and notes to stderr."""

import sys
from argparse import Namespace
from collections.abc import Callable
from datetime import date
from pathlib import Path
from typing import TypeVar

import pandas as pd
from tqdm import tqdm

from dashboard.analysis import Analysis, Cutoff
from dashboard.classroom import Classroom
from dashboard.outlook import Outlook
from kt_core import TRACERS, make_tracer, read_gradebook
from kt_core.answers import display_names, known_by
from kt_core.evaluation.comparison import Contest
from kt_core.evaluation.splits import split_answers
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
from kt_core.records.tables import Records
from kt_core.tracers import installed
from kt_core.tracers.base import MASTERY_COLUMNS, Tracer, without_overall

T = TypeVar("T")
ADVICE = {
    MaximaNeeded: " Use --maxima COLUMN=MARKS, or --maxima highest.",
    DateOrderNeeded: " Use --day-first or --month-first.",
    ScaleNeeded: " Use --scale WORD=PERCENT.",
    LayoutNeeded: " Use --column TITLE=ROLE.",
}


def run(options: Namespace) -> None:
    {"read": read, "trace": trace, "report": report, "compare": compare}[options.command](options)


def read(options: Namespace) -> None:
    _print(_answers(options))


def trace(options: Namespace) -> None:
    tracer, bar, as_of = _settings(options)
    answers = _answers(options)
    _check_dates(answers, as_of)
    judged = judge(tracer.fit(answers).standing(answers, as_of), bar)
    table = (judged if options.overall else without_overall(judged))[[*MASTERY_COLUMNS, "verdict"]]
    _print(table.assign(name=table["student"].map(display_names(answers))).round(6))


def report(options: Namespace) -> None:
    from dashboard.reports.printed import plan_html, slips_html
    from dashboard.reports.tables import mastery_workbook

    wanted: list[tuple[Path | None, tuple[str, ...], Callable[[Outlook], str | bytes]]] = [
        (options.out, (".html", ".htm"), plan_html),
        (options.slips, (".html", ".htm"), slips_html),
        (options.workbook, (".xlsx",), mastery_workbook),
    ]
    taken = [path.resolve() for path in options.files]
    for path, suffixes, _ in wanted:
        if path and (path.suffix.lower() not in suffixes or path.resolve() in taken):
            raise ValueError(f"{path} will not do. Give a {suffixes[0]} file of its own.")
        taken += [path.resolve()] if path else []

    tracer, bar, as_of = _settings(options)
    classroom = Classroom(_records([_gradebook(path, options) for path in options.files]))
    _check_dates(classroom.table, as_of)
    if not known_by(classroom.table, as_of).any():
        raise ValueError(f"There are no marks by {as_of}.")
    cutoff = Cutoff(as_of and pd.Timestamp(as_of))
    analysis = Analysis(options.model, tracer.fit(classroom.table), classroom.table, cutoff)
    now = Outlook(options.files[0].stem, classroom, analysis, bar)
    for path, _, make in wanted:
        if path:
            _write(path, make(now))


def compare(options: Namespace) -> None:
    named = (options.models or "").lower().replace(",", " ").split()
    models = installed() if named == ["all"] else named
    models = models or [name for name, model in TRACERS.items() if not model.neural]
    if unknown := [name for name in models if name not in TRACERS]:
        make_tracer(unknown[0])
    if not 0 < options.standard < 100:
        raise ValueError("--standard must be between 0 and 100.")
    contest = Contest(split_answers(_answers(options), options.split), options.standard / 100)
    with tqdm(total=1, bar_format="{l_bar}{bar}| {elapsed}", disable=None, leave=False) as bar:
        comparison = contest.compare(models, lambda share: bar.update(share - bar.n))
    print(*comparison.sentences, sep="\n", file=sys.stderr)
    if not comparison.trials:
        raise ValueError("No model could be compared.")
    _print(comparison.table.round(4).reset_index())


def _print(table: pd.DataFrame) -> None:
    sys.stdout.buffer.write(to_csv(table).encode())


def _write(path: Path, content: str | bytes) -> None:
    """A new file can be read by its owner alone."""
    try:
        path.touch(mode=0o600)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
    except OSError as error:
        raise ValueError(f"{path} cannot be written: {error.strerror}.") from error


def _settings(options: Namespace) -> tuple[Tracer, Bar, date | None]:
    if not (0 < options.standard < 100 and 50 < options.confidence < 100):
        raise ValueError("--standard must be between 0 and 100, and --confidence 50 and 100.")
    tracer = make_tracer(options.model)
    bar = Bar(options.standard / 100, options.confidence / 100, tracer.threshold)
    return tracer, bar, _date(options.as_of)


def _check_dates(answers: pd.DataFrame, as_of: date | None) -> None:
    if as_of and answers["time"].isna().all():
        raise ValueError("--as-of needs dates, and this file has none.")


def _answers(options: Namespace) -> pd.DataFrame:
    gradebooks = [_gradebook(path, options) for path in options.files]
    return gradebooks[0].answers if len(gradebooks) == 1 else _records(gradebooks).answers()


def _records(gradebooks: list[Gradebook]) -> Records:
    records, notes = combine(gradebooks)
    for note in notes:
        print(note, file=sys.stderr)
    return records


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
