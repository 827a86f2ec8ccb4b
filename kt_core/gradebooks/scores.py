"""From each entry's cell to a share of the marks."""

import re
from typing import NamedTuple

import numpy as np
import pandas as pd

from kt_core.data.arrays import Flags, Floats
from kt_core.gradebooks.cells import UNSAVED_FORMULA
from kt_core.gradebooks.clues import is_question
from kt_core.gradebooks.entries import Entries
from kt_core.gradebooks.errors import (
    GradebookError,
    MaximaNeeded,
    NoMarks,
    ScaleNeeded,
    quoted,
    unsaved_formula,
)
from kt_core.gradebooks.formats import ROW_PER_ANSWER
from kt_core.gradebooks.labels import Role
from kt_core.gradebooks.marks import (
    MOST_CREDIT_EXPORTED,
    MOST_CREDIT_TYPED,
    OPTION,
    Marks,
    parse_marks,
)
from kt_core.gradebooks.options import Options
from kt_core.gradebooks.texts import Texts
from kt_core.wording import count, listing

MOST_WORDS = 30


class Scores(NamedTuple):
    score: Floats
    """Per entry; NaN where there is no mark."""
    points: Floats
    excused: Flags
    """The cell says outright that there is no mark, which withdraws one that was saved earlier."""
    words: dict[str, bool]
    """Letters and words that were left out for want of a scale, and if each stood among numbers."""


def read_scores(entries: Entries, questions: Texts, options: Options, notes: list[str]) -> Scores:
    """`questions` names each entry's question."""
    marks = _without_no_response(entries, parse_marks(entries.cells, options.scale))
    marked = ~np.isnan(marks.mark)
    words = _report_unreadable(entries, marks, notes)
    if blank := np.count_nonzero(~marked & ~marks.unreadable):
        notes.append(f"Left out {count(blank, 'blank or ungraded mark')}. None counts as zero.")

    points = _filled(_points(entries, marked), _masked(marks.out_of, marks.percent))
    bare = _masked(marks.mark, ~np.isnan(marks.out_of))
    # Besides a cell such as 7/10, a column can say what its numbers are out of.
    maximum = _filled(marks.out_of, _column_scale(entries, bare, points, notes))
    if (unknown := marked & np.isnan(maximum) & np.isnan(points)).any():
        points, shares = _unstated_points(entries, questions, marks, points, unknown, options)
        maximum = _masked(maximum, shares, 1)
    _refuse_likely_shares(entries, questions, bare, np.isnan(maximum) & (points >= 5))
    maximum = _filled(maximum, points)

    out_of_nothing = (maximum == 0) | (points == 0)
    if unscored := np.count_nonzero(out_of_nothing & marked):
        notes.append(f"Left out {count(unscored, 'mark')} for work that is out of 0.")
    score = _within_range(entries, marks.mark / _masked(maximum, out_of_nothing), maximum, notes)
    if np.isnan(score).all():
        raise NoMarks("The file has no marks in it. Check that the work has been marked.")
    return Scores(score, points, marks.excused, words)


def _unstated_points(
    entries: Entries,
    questions: Texts,
    marks: Marks,
    points: Floats,
    unknown: Flags,
    options: Options,
) -> tuple[Floats, Flags]:
    """`points`, filled in for the `unknown` entries, and which of those are shares instead."""
    question = questions.codes

    def highest_of(values: Floats) -> Floats:
        """For each entry, the highest among its question's. NaN if there is none."""
        highest = np.full(len(questions.values), np.nan)
        np.fmax.at(highest, question, values)
        return highest[question]

    def any_of(flags: Flags) -> Flags:
        return np.isin(question, question[flags])

    # Where a column has cells such as 6/10, and they agree, a bare 7 is out of 10 too.
    beside = highest_of(points)
    points = _filled(points, _masked(beside, any_of(points < beside)))
    unknown = unknown & np.isnan(points)
    numbers = _masked(marks.mark, ~unknown)
    highest, given = highest_of(numbers), _given(entries, questions, options)
    # Numbers up to 1 are shares if that is all the file has, or if no marking is so fine.
    only_shares = not (highest > 1).any() and not (any_of(marks.percent) & unknown).any()
    shares = unknown & (highest <= 1) & (only_shares or any_of(_is_fine(numbers))) & np.isnan(given)
    if options.maxima == "highest":
        given = _masked(highest, highest <= 0, 1)
    if (lacking := unknown & ~shares & np.isnan(given)).any():
        best = pd.Series(highest[lacking]).groupby(question[lacking]).max()
        raise MaximaNeeded(
            best.groupby(options.prefix + questions.values, sort=False).max().to_dict()
        )
    return np.where(unknown & ~shares, given, points), shares


def _column_scale(entries: Entries, bare: Floats, points: Floats, notes: list[str]) -> Floats:
    """For each entry: 100 for a percentage, 1 for a share, and NaN for marks."""
    header, scales = entries.header, [work.scale for work in entries.works]
    if header.score_role == Role.PERCENT and 0 < np.fmax.reduce(bare) <= MOST_CREDIT_TYPED:
        scales = [1]
    elif not any(scales) and (header.score_role == Role.SCORE or header.format is ROW_PER_ANSWER):
        if _are_marks(entries, bare, points):
            heading = quoted(entries.works[0].heading)
            notes.append(f"Read {heading} as marks out of those available.")
        else:
            scales = [1]
    return np.array(scales, dtype=float)[entries.work]


def _without_no_response(entries: Entries, marks: Marks) -> Marks:
    """In a log's column of right and wrong, as pyBKT reads it, -1 means no response."""
    if entries.header.score_role and "correct" in entries.works[0].heading.casefold():
        return marks._replace(mark=_masked(marks.mark, marks.mark == -1))
    return marks


def _refuse_likely_shares(entries: Entries, questions: Texts, bare: Floats, of_many: Flags) -> None:
    """A whole column of numbers such as 0.85, though it is out `of_many` marks, may be shares."""
    if not entries.header.hand_kept:
        return
    low = np.flatnonzero(of_many & (bare < 1))
    if len(fine := low[_is_fine(bare[low])]) < 3:
        return
    question, above_one = questions.codes[fine], questions.codes[of_many & (bare > 1)]
    if (suspect := (np.bincount(question)[question] >= 3) & ~np.isin(question, above_one)).any():
        first = fine[suspect.argmax()]
        cell = entries.cells.at(first)
        raise GradebookError(
            f"In {entries.place(first)}, {quoted(cell)} could be {bare[first]:.0%} or {cell} "
            "marks, as could the rest of the column. Show them as percentages, or write them like "
            "“14 out of 20”."
        )


def _is_fine(marks: Floats) -> Flags:
    """Finer than half a mark."""
    return 2 * marks > np.floor(2 * marks)


def _report_unreadable(entries: Entries, marks: Marks, notes: list[str]) -> dict[str, bool]:
    bad = np.flatnonzero(marks.unreadable)
    if not len(bad):
        return {}
    cells = entries.cells[bad]
    if (unsaved := cells.matches(UNSAVED_FORMULA)).any():
        raise unsaved_formula(entries.place(bad[unsaved.argmax()]))
    words = [text for text in cells.used().values.unique() if not re.search(r"\d", text)]
    words = sorted({word.casefold(): word for word in words}.values())
    if words and np.isnan(marks.mark).all() and len(words) <= MOST_WORDS:
        titles = [work.texts.get(Role.ITEM, "") for work in entries.works]
        like_options = all(map(is_question, titles)) and all(map(OPTION.fullmatch, words))
        raise ScaleNeeded(words, entries.place(bad[0]), like_options=like_options)
    # A typo in a hand-kept file is for its owner to mend. An export is read as far as it can be.
    if entries.header.hand_kept:
        typos = bad if entries.header.score_role else bad[cells.matches(r".*\d.*")]
        if len(typos):
            raise GradebookError(
                f"In {entries.place(typos[0])}, {quoted(entries.cells.at(typos[0]))} is not a "
                "mark. Write a number such as 7, 7/10 or 70%, or leave it blank."
            )
    shown = (f"{quoted(entries.cells.at(entry))} in {entries.place(entry)}" for entry in bad[:20])
    more = f", and {len(bad) - 20:,} more" if len(bad) > 20 else ""
    notes.append(f"Left out what could not be read as a mark: {listing(shown, 20)}{more}.")
    with_numbers = np.isin(entries.work[bad], entries.work[~np.isnan(marks.mark)])
    strays = {text.casefold() for text in cells[with_numbers].used().values}
    return {word: word.casefold() in strays for word in words[:MOST_WORDS]}


def _points(entries: Entries, marked: Flags) -> Floats:
    cells = entries.fields[Role.POINTS]
    parsed = parse_marks(
        cells.changed(lambda v: v.str.replace(r"(?i)^(/|out of) ?", "", regex=True)), {}
    )
    if (bad := (parsed.unreadable | (parsed.mark < 0)) & marked).any():
        first = int(bad.argmax())
        cell, place = cells.at(first), entries.place(first, Role.POINTS)
        if cell == UNSAVED_FORMULA:
            raise unsaved_formula(place)
        raise GradebookError(
            f"In {place}, {quoted(cell)} is not a number of marks available. Write a number such "
            "as 10."
        )
    return parsed.mark


def _are_marks(entries: Entries, bare: Floats, points: Floats) -> bool:
    """Are a long table's numbers marks, and not shares from 0 to 1? One stray decides nothing."""
    over = bare > 1
    if entries.header.score_role == Role.MARK:
        return bool(over.any() or (~np.isnan(bare) & ~np.isnan(points)).any())
    if not over.any():
        return False
    telling = (bare > 0) & ~(points <= 1)
    above, below = np.count_nonzero(telling & over), np.count_nonzero(telling & (bare < 1))
    if above > np.count_nonzero(telling) / 2 or above > max(2, int(below)):
        return True
    first = int(over.argmax())
    raise GradebookError(
        f"In {entries.place(first)}, {quoted(entries.cells.at(first))} is more than 1, though the "
        "other scores are shares from 0 to 1. Correct it, or call the column “mark” if it holds "
        "marks."
    )


def _given(entries: Entries, questions: Texts, options: Options) -> Floats:
    """The caller's maximum for each entry, by its question or by its column's heading."""
    given = options.given_maxima
    by_name = np.array([given.get(name, np.nan) for name in questions.values.tolist()], float)
    by_heading = np.array([given.get(work.heading, np.nan) for work in entries.works], float)
    return _filled(questions.spread(by_name), by_heading[entries.work])


def _within_range(entries: Entries, share: Floats, maximum: Floats, notes: list[str]) -> Floats:
    typed = entries.header.hand_kept
    faulty = (share > MOST_CREDIT_TYPED) | (share < 0) if typed else share > MOST_CREDIT_EXPORTED
    if faulty.any():
        first = int(faulty.argmax())
        fault = (
            f"{entries.place(first)}, {quoted(entries.cells.at(first))} is far outside 0 to "
            f"{maximum[first]:g}, the maximum"
        )
        if typed:
            raise GradebookError(f"In {fault}. Correct the mark or the marks available.")
        notes.append(f"Left out {count(faulty.sum(), 'impossible mark')}. In {fault}.")
        share = _masked(share, faulty)
    for outside, words in (
        (share > 1, "above the maximum as full marks"),
        (share < 0, "below 0 as 0"),
    ):
        if outside.any():
            place = entries.place(int(outside.argmax()))
            notes.append(f"Counted {count(outside.sum(), 'mark')} {words}, starting with {place}.")
            share = share.clip(0, 1)
    return share


def _masked(values: Floats, where: Flags, other: float = np.nan) -> Floats:
    return np.where(where, other, values) if where.any() else values


def _filled(values: Floats, others: Floats) -> Floats:
    """The values, or the others where they are NaN. Most columns have all or none."""
    if (gaps := np.isnan(values)).all():
        return others
    return np.where(gaps, others, values) if gaps.any() else values
