"""The files that a command reads and writes. Faults become a ValueError that a user can act on."""

import math
import sys
from argparse import Namespace
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

import pandas as pd

from kt_core import read_gradebook
from kt_core.gradebooks import (
    DateOrderNeeded,
    FarDate,
    Gradebook,
    GradebookError,
    LayoutNeeded,
    MaximaNeeded,
    RolesNeeded,
    ScaleNeeded,
)
from kt_core.gradebooks.export import to_csv
from kt_core.gradebooks.sheets import SUFFIXES, File
from kt_core.gradebooks.tags import holds_tags
from kt_core.school import School
from kt_core.school.combining import combine
from kt_core.school.suggestions import fitting_layout, remembered_shares

Say = Callable[[str], object]
ADVICE = {
    MaximaNeeded: " Use --maxima COLUMN=MARKS, or --maxima highest.",
    DateOrderNeeded: " Use --day-first or --month-first.",
    FarDate: " Use --far-dates correct, or --far-dates keep.",
    ScaleNeeded: " Use --scale WORD=PERCENT.",
    LayoutNeeded: " Use --column TITLE=ROLE.",
    RolesNeeded: " Use --column TITLE=mark or TITLE=ignore, or --column '*=mark' for them all.",
}


def say(note: str) -> None:
    print(note, file=sys.stderr)


def print_table(table: pd.DataFrame) -> None:
    sys.stdout.buffer.write(to_csv(table).encode())


def answers_in(
    paths: Sequence[Path], options: Namespace, say: Say, *, compact: bool = False
) -> pd.DataFrame:
    """The answers in all the files. One of them may be a table of tags for the rest."""
    if len(paths) > 1:
        return combined_answers(paths, options, say)
    gradebook = gradebook_in(paths[0], options.tags, options, say)
    return gradebook.compact_answers() if compact else gradebook.answers


def combined_answers(paths: Sequence[Path], options: Namespace, say: Say) -> pd.DataFrame:
    """The answers as they would be once uploaded in turn, so that even a lone quiz has a name."""
    paths, tags = without_tags(paths, options.tags)
    prefixes = {path: f"{path.name}: " * (len(paths) > 1) for path in paths}
    answers, notes = combine([gradebook_in(p, tags, options, say, prefixes[p]) for p in paths])
    for note in notes:
        say(note)
    return answers


def without_tags(paths: Sequence[Path], tags: Path | None) -> tuple[Sequence[Path], Path | None]:
    """The gradebooks, and the table of tags that was given or that is among them."""
    tags = tags or (next(filter(_holds_tags, paths), None) if len(paths) > 1 else None)
    return [path for path in paths if path != tags] or paths, tags


def as_remembered(
    path: Path, tags: Path | None, options: Namespace, say: Say, school: School
) -> Gradebook:
    """Read with what the teacher has said of such columns and letters, unless a flag says more."""
    prefix, layout, notes = f"{path.name}: ", {}, list[str]()
    if layouts := school.layouts():
        top = File.of(path).first_sheet(options.sheet, options.encoding).top
        layout = {title: role for title, role in fitting_layout(top, layouts).items() if role}
    gradebook = None
    try:
        gradebook = gradebook_in(path, tags, options, notes.append, prefix, layout)
        words, strays = gradebook.words, gradebook.strays
    except ValueError as error:
        if not isinstance(needed := error.__cause__, ScaleNeeded) or needed.like_options:
            raise
        words, strays = needed.words, []
    shares = remembered_shares(words, strays, school.word_shares())
    if gradebook is None or shares:
        scale = {word: share for word, share in shares.items() if not math.isnan(share)}
        return gradebook_in(path, tags, options, say, prefix, layout, scale)
    for note in notes:
        say(note)
    return gradebook


def gradebook_in(
    file: Path | File,
    tags: Path | File | None,
    options: Namespace,
    say: Say,
    prefix: str = "",
    layout: Mapping[str, str] | None = None,
    scale: Mapping[str, float] | None = None,
) -> Gradebook:
    """The flags override `layout` and `scale`."""
    highest = options.maxima == ["highest"]
    try:
        gradebook = read_gradebook(
            file,
            maxima="highest" if highest else _pairs(options.maxima, "--maxima", float) or None,
            day_first=options.day_first,
            far_dates=options.far_dates,
            sheet=options.sheet,
            scale={**(scale or {}), **_pairs(options.scale, "--scale", lambda t: float(t) / 100)},
            columns={**(layout or {}), **_pairs(options.column, "--column", str)},
            encoding=options.encoding,
            tags=tags,
        )
    except GradebookError as error:
        raise ValueError(f"{prefix}{error}{ADVICE.get(type(error), '')}") from error
    for note in gradebook.notes:
        say(prefix + note)
    return gradebook


def gradebooks_in(folder: Path) -> list[Path]:
    """Its gradebooks, without hidden files or the lock files that an open spreadsheet leaves."""
    found = sorted(
        path for path in folder.glob("[!.~]*") if path.is_file() and path.suffix.lower() in SUFFIXES
    )
    if not found:
        raise ValueError(f"{folder} has no files that end in {', '.join(SUFFIXES)}.")
    return found


def check_outputs(outputs: Sequence[tuple[Path, tuple[str, ...]]], inputs: Sequence[Path]) -> None:
    """Raises ValueError if an output has the wrong suffix, or is an input or another output."""
    taken = {key for path in inputs for key in _identities(path)}
    for path, suffixes in outputs:
        if path.suffix.lower() not in suffixes or taken & _identities(path):
            raise ValueError(f"{path} will not do. Give a {suffixes[0]} file of its own.")
        taken |= _identities(path)


def write(path: Path, content: str | bytes) -> None:
    """A new file can be read by its owner alone."""
    try:
        path.touch(mode=0o600)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
    except OSError as error:
        raise ValueError(f"{path} cannot be written: {error.strerror}.") from error


def _identities(path: Path) -> set[str | tuple[int, int]]:
    """Two names of one file share at least one of these."""
    name = str(path.resolve()).casefold()  # Many disks ignore letter case.
    return {name, (path.stat().st_dev, path.stat().st_ino)} if path.exists() else {name}


def _holds_tags(path: Path) -> bool:
    return path.is_file() and holds_tags(File.of(path))


def _pairs[T](given: list[str] | None, flag: str, convert: Callable[[str], T]) -> dict[str, T]:
    try:
        return {name: convert(value) for name, value in (p.rsplit("=", 1) for p in given or [])}
    except ValueError as error:
        raise ValueError(f"{flag} needs NAME=VALUE. See masterymap read --help.") from error
