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
from kt_core.gradebooks.marks import MOST_CREDIT_EXPORTED, MOST_CREDIT_TYPED, OPTION, parse_marks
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
    marks = parse_marks(entries.cells, options.scale)
    _without_no_response(entries, marks)
    words = _report_unreadable(entries, marks, notes)
    if blank := int((marks["mark"].isna() & ~marks["unreadable"]).sum()):
        notes.append(f"Left out {count(blank, 'blank or ungraded mark')}. None counts as zero.")

    points = _points(entries, marks["mark"].notna()).fillna(marks["out_of"].mask(marks["percent"]))
    bare = marks["mark"].where(marks["out_of"].isna())
    # Besides a cell such as 7/10, a column can say what its numbers are out of.
    maximum = marks["out_of"].fillna(_column_scale(entries, bare, points, notes))
    if (unknown := bare.notna() & maximum.isna() & points.isna()).any():
        # Where a column has cells such as 6/10, and they agree, a bare 7 is out of 10 too.
        beside = points.groupby(questions.codes)
        points = points.fillna(beside.transform("max").where(beside.transform("nunique") == 1))
        unknown &= points.isna()
        highest, fine = _highest_and_fine(bare.where(unknown), questions)
        in_percent = marks["percent"].groupby(questions.codes).transform("any")
        # Numbers up to 1 are shares if that is all the file has, or if no marking is so fine.
        only_shares = not (highest > 1).any() and not in_percent[unknown].any()
        given = _given(entries, questions, options)
        shares = unknown & (highest <= 1) & (fine | only_shares) & given.isna()
        maximum[shares] = 1
        if options.maxima == "highest":
            given = highest.mask(highest <= 0, 1)
        if (lacking := unknown & ~shares & given.isna()).any():
            best = highest[lacking].groupby(questions.codes[lacking]).max()
            raise MaximaNeeded(
                best.groupby(options.prefix + questions.values, sort=False).max().to_dict()
            )
        points = points.mask(unknown & ~shares, given)
    _refuse_likely_shares(entries, questions, bare.where(maximum.isna() & (points >= 5)))
    maximum = maximum.fillna(points).mask(points == 0, 0)

    if unscored := int(((maximum == 0) & marks["mark"].notna()).sum()):
        notes.append(f"Left out {count(unscored, 'mark')} for work that is out of 0.")
    score = _within_range(entries, marks["mark"] / maximum.mask(maximum == 0), maximum, notes)
    if np.isnan(score).all():
        raise NoMarks("The file has no marks in it. Check that the work has been marked.")
    return Scores(score, points.to_numpy(), marks["excused"].to_numpy(), words)


def _column_scale(
    entries: Entries, bare: pd.Series, points: pd.Series, notes: list[str]
) -> pd.Series:
    """100 for percentages, 1 for shares, and NaN for marks."""
    header = entries.header
    scale = pd.Series(np.array([work.scale for work in entries.works], dtype=float)[entries.work])
    if header.score_role == Role.PERCENT and 0 < bare.max() <= MOST_CREDIT_TYPED:
        scale[:] = 1
    elif scale.isna().all() and (
        header.score_role == Role.SCORE or header.format is ROW_PER_ANSWER
    ):
        if not _are_marks(entries, bare.dropna(), points[bare.notna()]):
            return scale.fillna(1)
        notes.append(f"Read {quoted(entries.works[0].heading)} as marks out of those available.")
    return scale


def _without_no_response(entries: Entries, marks: pd.DataFrame) -> None:
    """In a log's column of right and wrong, as pyBKT reads it, -1 means no response."""
    if entries.header.score_role and "correct" in entries.works[0].heading.casefold():
        marks["mark"] = marks["mark"].mask(marks["mark"] == -1)


def _refuse_likely_shares(entries: Entries, questions: Texts, marks: pd.Series) -> None:
    """A whole column of numbers such as 0.85, though it is out of many marks, may be shares."""
    if not entries.header.hand_kept or (marks[marks < 1] % 0.5 > 0).sum() < 3:
        return
    fine = (marks < 1) & (marks % 0.5 > 0)
    by_question = questions.codes
    suspect = fine & (fine.groupby(by_question).transform("sum") >= 3)
    if (suspect := suspect & (marks.groupby(by_question).transform("max") <= 1)).any():
        cell = entries.cells.at(suspect.idxmax())
        raise GradebookError(
            f"In {entries.place(suspect.idxmax())}, {quoted(cell)} could be "
            f"{marks[suspect.idxmax()]:.0%} or {cell} marks, as could the rest of the column. Show "
            "them as percentages, or write them like “14 out of 20”."
        )


def _highest_and_fine(marks: pd.Series, questions: Texts) -> tuple[pd.Series, pd.Series]:
    """For each entry's question: the highest mark, and whether any is finer than a half."""
    fine = (marks % 0.5 > 0).groupby(questions.codes).transform("any")
    return marks.groupby(questions.codes).transform("max"), fine


def _report_unreadable(entries: Entries, marks: pd.DataFrame, notes: list[str]) -> dict[str, bool]:
    bad = np.flatnonzero(marks["unreadable"])
    if not len(bad):
        return {}
    cells = entries.cells[bad]
    if (unsaved := cells.matches(UNSAVED_FORMULA)).any():
        raise unsaved_formula(entries.place(bad[unsaved.argmax()]))
    words = [text for text in cells.used().values.unique() if not re.search(r"\d", text)]
    words = sorted({word.casefold(): word for word in words}.values())
    if words and marks["mark"].isna().all() and len(words) <= MOST_WORDS:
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
    with_numbers = np.isin(entries.work[bad], entries.work[marks["mark"].notna()])
    strays = {text.casefold() for text in cells[with_numbers].used().values}
    return {word: word.casefold() in strays for word in words[:MOST_WORDS]}


def _points(entries: Entries, marked: pd.Series) -> pd.Series:
    cells = entries.fields[Role.POINTS]
    parsed = parse_marks(
        cells.changed(lambda v: v.str.replace(r"(?i)^(/|out of) ?", "", regex=True)), {}
    )
    if (bad := (parsed["unreadable"] | (parsed["mark"] < 0)) & marked).any():
        if cells.at(bad.idxmax()) == UNSAVED_FORMULA:
            raise unsaved_formula(entries.place(bad.idxmax(), Role.POINTS))
        raise GradebookError(
            f"In {entries.place(bad.idxmax(), Role.POINTS)}, {quoted(cells.at(bad.idxmax()))} is "
            "not a number of marks available. Write a number such as 10."
        )
    return parsed["mark"]


def _are_marks(entries: Entries, bare: pd.Series, points: pd.Series) -> bool:
    """Are a long table's numbers marks, and not shares from 0 to 1? One stray decides nothing."""
    over = bare > 1
    if entries.header.score_role == Role.MARK:
        return bool(points.notna().any() or over.any())
    if not over.any():
        return False
    telling = bare[(bare > 0) & ~(points <= 1)]
    above = (telling > 1).sum()
    if above > len(telling) / 2 or (above > 2 and above > (telling < 1).sum()):
        return True
    raise GradebookError(
        f"In {entries.place(over.idxmax())}, {quoted(entries.cells.at(over.idxmax()))} is more "
        "than 1, though the other scores are shares from 0 to 1. Correct it, or call the column "
        "“mark” if it holds marks."
    )


def _given(entries: Entries, questions: Texts, options: Options) -> pd.Series:
    """The caller's maximum for each entry, by its question or by its column's heading."""
    given = pd.Series(options.given_maxima, dtype=float)
    by_heading = given.reindex([work.heading for work in entries.works]).to_numpy()[entries.work]
    return pd.Series(questions.each(lambda names: given.reindex(names))).fillna(
        pd.Series(by_heading)
    )


def _within_range(
    entries: Entries, share: pd.Series, maximum: pd.Series, notes: list[str]
) -> Floats:
    typed = entries.header.hand_kept
    faulty = (share > MOST_CREDIT_TYPED) | (share < 0) if typed else share > MOST_CREDIT_EXPORTED
    if faulty.any():
        first = faulty.idxmax()
        fault = (
            f"{entries.place(first)}, {quoted(entries.cells.at(first))} is far outside 0 to "
            f"{maximum[first]:g}, the maximum"
        )
        if typed:
            raise GradebookError(f"In {fault}. Correct the mark or the marks available.")
        notes.append(f"Left out {count(faulty.sum(), 'impossible mark')}. In {fault}.")
        share = share.mask(faulty)
    for outside, words in (
        (share > 1, "above the maximum as full marks"),
        (share < 0, "below 0 as 0"),
    ):
        if outside.any():
            first = entries.place(outside.idxmax())
            notes.append(f"Counted {count(outside.sum(), 'mark')} {words}, starting with {first}.")
    return share.clip(0, 1).to_numpy()
