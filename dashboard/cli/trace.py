"""`masterymap trace`: the mastery table of some files together, or of each file in a folder."""

import sys
from argparse import Namespace
from pathlib import Path

import pandas as pd

from dashboard.cli import files
from dashboard.cli.judging import Judging, students_by_class
from kt_core.data.answers import display_names
from kt_core.gradebooks.errors import GradebookError
from kt_core.gradebooks.export import joined_csv, to_csv
from kt_core.gradebooks.gradebook import ALWAYS
from kt_core.gradebooks.sheets import File
from kt_core.insights.verdicts import judge
from kt_core.tracers.base import MASTERY_COLUMNS, without_overall


def trace(options: Namespace) -> None:
    Judging.of(options)  # A bad flag is reported once, before any file is read.
    if len(options.files) == 1 and options.files[0].is_dir():
        _trace_folder(files.gradebooks_in(options.files[0]), options)
    elif options.cluster is not None:
        raise ValueError("--cluster needs a folder, whose files it shares among the workers.")
    else:
        answers = files.answers_in(options.files, options, files.say, compact=True)
        files.print_table(_mastery(answers, options))


def _mastery(answers: pd.DataFrame, options: Namespace, **more: str) -> pd.DataFrame:
    tracer, criteria, as_of = judging = Judging.of(options)
    known = judging.known(answers)
    if not options.topics:
        judged = judge(tracer.fit(known).standing(answers, as_of), criteria)
        table = judged if options.overall else without_overall(judged)
        table = table[[*MASTERY_COLUMNS, "verdict"]]
    elif "topics" in answers:
        table = tracer.fit(known).topic_mastery(answers, as_of)
    else:
        raise ValueError("--topics needs both a Topic and a Skill row or column in the file.")
    table = table.assign(name=table["student"].map(display_names(answers)), **more).round(6)
    return _with_groups(table, answers, known, options.only)


def _with_groups(
    table: pd.DataFrame, answers: pd.DataFrame, known: pd.DataFrame, only: str | None
) -> pd.DataFrame:
    """Adds each student's class and labels, and keeps `only` that class if one is named.

    They are those of the student's last `known` answer, or of their first if none is known yet.
    """
    for column in answers.columns.difference([*ALWAYS, "topics", "response", "kind"], sort=False):
        first = answers.groupby("student", observed=True)[column].first().astype("str")
        last = known.groupby("student", observed=True)[column].last().astype("str")
        table[column] = table["student"].astype("str").map(last.combine_first(first))
    if only is None:
        return table
    return table[table["student"].isin(students_by_class(known, only)[only])]


def _trace_folder(paths: list[Path], options: Namespace) -> None:
    """Each file is traced on its own."""
    from joblib import delayed
    from tqdm import tqdm

    from dashboard.cli.workers import workers

    # A worker may have another disk and another system, so it is sent contents and no paths.
    tags = File.of(options.tags) if options.tags else None
    flags = Namespace(**vars(options) | {"files": None, "tags": None, "data_dir": None})
    tables = []
    with workers(len(paths), options.cluster) as parallel:
        results = parallel(delayed(_trace_one)(_opened(path), tags, flags) for path in paths)
        shown = tqdm(results, total=len(paths), unit="file", disable=None, leave=False)
        for (table, notes), path in zip(shown, paths, strict=True):
            for note in notes:
                tqdm.write(f"{path.name}: {note}", file=sys.stderr)
            tables += [table] if table else []
    sys.stdout.buffer.write(joined_csv(tables).encode())
    if len(tables) < len(paths):
        raise ValueError(f"{len(paths) - len(tables)} of {len(paths)} files could not be traced.")


def _opened(path: Path) -> File | str:
    """The file, or why it cannot be opened."""
    try:
        return File.of(path)
    except GradebookError as error:
        return str(error)


def _trace_one(file: File | str, tags: File | None, options: Namespace) -> tuple[str, list[str]]:
    """For what `_opened` gave: the table as CSV, which is empty on failure, and what to say."""
    if isinstance(file, str):
        return "", [f"Not traced. {file}"]
    notes: list[str] = []
    try:
        answers = files.gradebook_in(file, tags, options, notes.append).compact_answers()
        return to_csv(_mastery(answers, options, file=file.name)), notes
    except Exception as error:
        return "", [f"Not traced. {error}"]
