"""What each `masterymap` command does. Tables go to stdout, and notes to stderr.

Each imports what it alone needs, so that the others start sooner.
"""

import sys
from argparse import Namespace
from collections.abc import Callable
from datetime import date
from pathlib import Path

import pandas as pd

from dashboard import files
from kt_core import TRACERS, make_tracer
from kt_core.answers import display_names, known_by
from kt_core.gradebooks.export import to_csv
from kt_core.insights.verdicts import Bar, judge
from kt_core.tracers import DEFAULT_TRACER, installed
from kt_core.tracers.base import MASTERY_COLUMNS, Tracer, without_overall


def run(options: Namespace) -> None:
    {"read": read, "trace": trace, "report": report, "compare": compare}[options.command](options)


def read(options: Namespace) -> None:
    _print(files.answers_in(options.files, options, _say))


def trace(options: Namespace) -> None:
    if len(options.files) == 1 and options.files[0].is_dir():
        _trace_folder(files.gradebooks_in(options.files[0]), options)
    else:
        _print(_mastery(options.files, options, _say))


def report(options: Namespace) -> None:
    from dashboard.analysis import Analysis
    from dashboard.classroom import Classroom, Cutoff
    from dashboard.outlook import Outlook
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
    classroom = Classroom(files.records_in(options.files, options, _say))
    _check_dates(classroom.table, as_of)
    cutoff = Cutoff(as_of and pd.Timestamp(as_of))
    known = classroom.at(cutoff).table
    analysis = Analysis(options.model, tracer.fit(known), known, cutoff.day)
    now = Outlook(options.files[0].stem, classroom, analysis, bar)
    for path, _, make in wanted:
        if path:
            files.write(path, make(now))


def compare(options: Namespace) -> None:
    from tqdm import tqdm

    from kt_core.evaluation.comparison import Contest
    from kt_core.evaluation.splits import split_answers

    named = (options.models or "").lower().replace(",", " ").split()
    models = installed() if named == ["all"] else named
    models = models or [name for name, model in TRACERS.items() if not model.neural]
    if unknown := [name for name in models if name not in TRACERS]:
        make_tracer(unknown[0])
    if not 0 < options.standard < 100:
        raise ValueError("--standard must be between 0 and 100.")
    answers = files.answers_in(options.files, options, _say)
    contest = Contest(split_answers(answers, options.split), options.standard / 100)
    with tqdm(total=1, bar_format="{l_bar}{bar}| {elapsed}", disable=None, leave=False) as bar:
        comparison = contest.compare(models, lambda share: bar.update(share - bar.n))
    _say("\n".join(comparison.sentences))
    if not comparison.trials:
        raise ValueError("No model could be compared.")
    if DEFAULT_TRACER in comparison.trials:
        _say(comparison.advice(DEFAULT_TRACER))
    _print(comparison.table.round(4).reset_index())


def _mastery(paths: list[Path], options: Namespace, say: files.Say) -> pd.DataFrame:
    tracer, bar, as_of = _settings(options)
    answers = files.answers_in(paths, options, say, compact=True)
    _check_dates(answers, as_of)
    known = answers[known_by(answers, as_of)] if as_of else answers
    judged = judge(tracer.fit(known).standing(answers, as_of), bar)
    table = (judged if options.overall else without_overall(judged))[[*MASTERY_COLUMNS, "verdict"]]
    return table.assign(name=table["student"].map(display_names(answers))).round(6)


def _trace_folder(paths: list[Path], options: Namespace) -> None:
    """Each file is a class of its own."""
    from joblib import Parallel, cpu_count, delayed
    from tqdm import tqdm

    _settings(options)
    workers = Parallel(min(cpu_count(), len(paths)), return_as="generator")
    results = workers(delayed(_trace_one)(path, options) for path in paths)
    traced = 0
    for table, notes in tqdm(results, total=len(paths), unit="file", disable=None, leave=False):
        for note in notes:
            tqdm.write(note, file=sys.stderr)
        if table:
            sys.stdout.buffer.write((table.partition("\n")[2] if traced else table).encode())
            traced += 1
    if traced < len(paths):
        raise ValueError(f"{len(paths) - traced} of {len(paths)} files could not be traced.")


def _trace_one(path: Path, options: Namespace) -> tuple[str, list[str]]:
    """The table as CSV, which is empty if the file failed, and what to say of it."""
    notes: list[str] = []
    try:
        table = to_csv(_mastery([path], options, notes.append).assign(file=path.name))
    except Exception as error:
        table, notes = "", [f"Not traced. {error}"]
    return table, [f"{path.name}: {note}" for note in notes]


def _say(note: str) -> None:
    print(note, file=sys.stderr)


def _print(table: pd.DataFrame) -> None:
    sys.stdout.buffer.write(to_csv(table).encode())


def _settings(options: Namespace) -> tuple[Tracer, Bar, date | None]:
    if not (0 < options.standard < 100 and 50 < options.confidence < 100):
        raise ValueError("--standard must be between 0 and 100, and --confidence 50 and 100.")
    tracer = make_tracer(options.model)
    bar = Bar(options.standard / 100, options.confidence / 100)
    return tracer, bar, _date(options.as_of)


def _check_dates(answers: pd.DataFrame, as_of: date | None) -> None:
    if as_of and answers["time"].isna().all():
        raise ValueError("--as-of needs dates, and this file has none.")
    if as_of and not known_by(answers, as_of).any():
        raise ValueError(f"There are no marks by {as_of}.")


def _date(text: str | None) -> date | None:
    try:
        return date.fromisoformat(text) if text else None
    except ValueError as error:
        raise ValueError(f"--as-of needs a date such as 2026-10-31, not {text}.") from error
