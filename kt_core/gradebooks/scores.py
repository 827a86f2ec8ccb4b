"""From each entry's cell to a share of the marks."""

import re
from collections.abc import Mapping
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd

from kt_core.arrays import Flags, Floats
from kt_core.gradebooks.entries import Entries
from kt_core.gradebooks.errors import GradebookError, MaximaNeeded, ScaleNeeded, quoted
from kt_core.gradebooks.formats import ROW_PER_ANSWER
from kt_core.gradebooks.labels import Role
from kt_core.gradebooks.marks import Scale, parse_marks
from kt_core.gradebooks.texts import Texts
from kt_core.wording import count, listing

Maxima = Mapping[str, float] | Literal["highest"] | None

MOST_CREDIT_TYPED = 1.5
MOST_CREDIT_EXPORTED = 5.0
"""Up to these multiples of the maximum is extra credit. Beyond them it is taken for a fault."""
MOST_WORDS = 30


class Scores(NamedTuple):
    score: Floats
    """Per entry; NaN where there is no mark."""
    points: Floats
    excused: Flags
    """The cell says outright that there is no mark, which withdraws one that was saved earlier."""
    words: list[str]
    """Letters and words that were left out for want of a scale."""


def read_scores(
    entries: Entries, questions: Texts, maxima: Maxima, scale: Scale, notes: list[str]
) -> Scores:
    """`questions` names each entry's question."""
    if any(not 0 <= share <= 1 for share in scale.values()):
        raise GradebookError("Each share in the scale must be from 0 to 1.")
    marks = parse_marks(entries.cells, scale)
    words = _report_unreadable(entries, marks, notes)
    if blank := int((marks["mark"].isna() & ~marks["unreadable"]).sum()):
        notes.append(f"Left out {count(blank, 'blank or ungraded mark')}. None counts as zero.")

    points = _points(entries, marks["mark"].notna()).fillna(marks["out_of"].mask(marks["percent"]))
    bare = marks["mark"].where(marks["out_of"].isna())
    # Besides a cell such as 7/10, a column can say what its numbers are out of.
    maximum = marks["out_of"].fillna(_column_scale(entries, questions, bare, points, notes))
    if (unknown := bare.notna() & maximum.isna() & points.isna()).any():
        # Where a column has cells such as 6/10, and they agree, a bare 7 is out of 10 too.
        beside = points.groupby(questions.codes)
        points = points.fillna(beside.transform("max").where(beside.transform("nunique") == 1))
        unknown &= points.isna()
        highest, fine = _highest_and_fine(bare.where(unknown), questions)
        in_percent = marks["percent"].groupby(questions.codes).transform("any")
        # Numbers up to 1 are shares if that is all the file has, or if no marking is so fine.
        only_shares = not (highest > 1).any() and not in_percent[unknown].any()
        given = _given(entries, questions, maxima)
        shares = unknown & (highest <= 1) & (fine | only_shares) & given.isna()
        maximum[shares] = 1
        if maxima == "highest":
            given = highest.mask(highest <= 0, 1)
        if (lacking := unknown & ~shares & given.isna()).any():
            best = highest[lacking].groupby(questions.codes[lacking]).max()
            raise MaximaNeeded(best.groupby(questions.values, sort=False).max().to_dict())
        points = points.mask(unknown & ~shares, given)
    maximum = maximum.fillna(points).mask(points == 0, 0)

    if unscored := int(((maximum == 0) & marks["mark"].notna()).sum()):
        notes.append(f"Left out {count(unscored, 'mark')} for work that is out of 0.")
    score = _within_range(entries, marks["mark"] / maximum.mask(maximum == 0), maximum, notes)
    if np.isnan(score).all():
        raise GradebookError("The file has no marks in it. Check that the work has been marked.")
    return Scores(score, points.to_numpy(), marks["excused"].to_numpy(), words)


def _column_scale(
    entries: Entries, questions: Texts, bare: pd.Series, points: pd.Series, notes: list[str]
) -> pd.Series:
    """100 for percentages, 1 for shares, and NaN for marks."""
    header = entries.header
    percent = np.array([work.percent for work in entries.works])[entries.work]
    scale = pd.Series(np.where(percent, 100.0, np.nan))
    if not percent.any() and (header.score_role == Role.SCORE or header.format is ROW_PER_ANSWER):
        if not _are_marks(entries, bare.dropna(), points[bare.notna()]):
            return scale.fillna(1)
        notes.append(f"Read {quoted(entries.works[0].heading)} as marks out of those available.")
    if percent.any() or (header.hand_kept and header.sheet.name):
        # A workbook holds a cell that shows 70% as 0.7.
        highest, fine = _highest_and_fine(bare, questions)
        shares = (highest <= MOST_CREDIT_TYPED) & (percent | (fine & (points >= 5)))
        if (shares := shares & bare.notna() & (highest > 0)).any():
            notes.append(f"Read numbers such as 0.7 as 70%, from {entries.place(shares.idxmax())}.")
        scale[shares] = 1
        _refuse_lone_shares(entries, questions, bare.where(~shares & (highest > 2)))
    return scale


def _refuse_lone_shares(entries: Entries, questions: Texts, marks: pd.Series) -> None:
    """Among whole and half marks, a workbook's 0.7 may have been typed as 70%."""
    _, finely_marked = _highest_and_fine(marks.where(marks > 1), questions)
    if (
        entries.header.sheet.name
        and (lone := (marks < 1) & (marks % 0.5 > 0) & ~finely_marked).any()
    ):
        cell = entries.cells.at(lone.idxmax())
        raise GradebookError(
            f"In {entries.place(lone.idxmax())}, {quoted(cell)} could be {marks[lone].iloc[0]:.0%} "
            f"or {cell} marks. Write it like “14 out of 20”."
        )


def _highest_and_fine(marks: pd.Series, questions: Texts) -> tuple[pd.Series, pd.Series]:
    """For each entry's question: the highest mark, and whether any is finer than a half."""
    fine = (marks % 0.5 > 0).groupby(questions.codes).transform("any")
    return marks.groupby(questions.codes).transform("max"), fine


def _report_unreadable(entries: Entries, marks: pd.DataFrame, notes: list[str]) -> list[str]:
    bad = np.flatnonzero(marks["unreadable"])
    if not len(bad):
        return []
    cells = entries.cells[bad]
    words = [text for text in cells.used().values.unique() if not re.search(r"\d", text)]
    words = sorted({word.casefold(): word for word in words}.values())
    if words and marks["mark"].isna().all() and len(words) <= MOST_WORDS:
        raise ScaleNeeded(words, entries.place(bad[0]))
    # A slip in a typed file is for its owner to mend. An export is read as far as it can be.
    if entries.header.hand_kept:
        slips = bad if entries.header.score_role else bad[cells.matches(r".*\d.*")]
        if len(slips):
            raise GradebookError(
                f"In {entries.place(slips[0])}, {quoted(entries.cells.at(slips[0]))} is not a "
                "mark. Write a number such as 7, 7/10 or 70%, or leave it blank."
            )
    shown = (f"{quoted(entries.cells.at(entry))} in {entries.place(entry)}" for entry in bad[:20])
    more = f", and {len(bad) - 20:,} more" if len(bad) > 20 else ""
    notes.append(f"Left out what could not be read as a mark: {listing(shown, 20)}{more}.")
    return words[:MOST_WORDS]


def _points(entries: Entries, marked: pd.Series) -> pd.Series:
    cells = entries.fields[Role.POINTS]
    parsed = parse_marks(
        cells.changed(lambda v: v.str.replace(r"(?i)^(/|out of) ?", "", regex=True)), {}
    )
    if (bad := (parsed["unreadable"] | (parsed["mark"] < 0)) & marked).any():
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


def _given(entries: Entries, questions: Texts, maxima: Maxima) -> pd.Series:
    """The caller's maximum for each entry, by its question or by its column's heading."""
    if isinstance(maxima, str) and maxima != "highest":
        raise GradebookError('maxima must be "highest" or a mapping of column to marks.')
    given = pd.Series(maxima if isinstance(maxima, Mapping) else {}, dtype=float)
    if len(bad := given[~given.between(0, np.inf, inclusive="neither")]):
        raise GradebookError(f"The maximum for {quoted(bad.index[0])} must be more than 0.")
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
