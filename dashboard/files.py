"""The files that a command reads and writes. Faults become a ValueError that a user can act on."""

from argparse import Namespace
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TypeVar

import pandas as pd

from kt_core import read_gradebook
from kt_core.gradebooks import (
    DateOrderNeeded,
    Gradebook,
    GradebookError,
    LayoutNeeded,
    MaximaNeeded,
    ScaleNeeded,
)
from kt_core.gradebooks.sheets import SUFFIXES
from kt_core.records.importing import combine
from kt_core.records.tables import Records

T = TypeVar("T")
Say = Callable[[str], object]
ADVICE = {
    MaximaNeeded: " Use --maxima COLUMN=MARKS, or --maxima highest.",
    DateOrderNeeded: " Use --day-first or --month-first.",
    ScaleNeeded: " Use --scale WORD=PERCENT.",
    LayoutNeeded: " Use --column TITLE=ROLE.",
}


def answers_in(
    paths: Sequence[Path], options: Namespace, say: Say, *, compact: bool = False
) -> pd.DataFrame:
    """Several files are merged as one class's."""
    if len(paths) > 1:
        return records_in(paths, options, say).answers()
    gradebook = _gradebook(paths[0], options, say)
    return gradebook.compact_answers() if compact else gradebook.answers


def records_in(paths: Sequence[Path], options: Namespace, say: Say) -> Records:
    prefixes = [f"{path.name}: " * (len(paths) > 1) for path in paths]
    records, notes = combine(
        [_gradebook(p, options, say, prefix) for p, prefix in zip(paths, prefixes, strict=True)]
    )
    for note in notes:
        say(note)
    return records


def gradebooks_in(folder: Path) -> list[Path]:
    """Not hidden files, nor the lock files that a spreadsheet leaves beside an open one."""
    found = sorted(
        path for path in folder.glob("[!.~]*") if path.is_file() and path.suffix.lower() in SUFFIXES
    )
    if not found:
        raise ValueError(f"{folder} has no files that end in {', '.join(SUFFIXES)}.")
    return found


def write(path: Path, content: str | bytes) -> None:
    """A new file can be read by its owner alone."""
    try:
        path.touch(mode=0o600)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
    except OSError as error:
        raise ValueError(f"{path} cannot be written: {error.strerror}.") from error


def _gradebook(path: Path, options: Namespace, say: Say, prefix: str = "") -> Gradebook:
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
        say(prefix + note)
    return gradebook


def _pairs(given: list[str] | None, flag: str, convert: Callable[[str], T]) -> dict[str, T]:
    try:
        return {name: convert(value) for name, value in (p.rsplit("=", 1) for p in given or [])}
    except ValueError as error:
        raise ValueError(f"{flag} needs NAME=VALUE. See masterymap read --help.") from error
