"""Marks that have fallen, or that practice has not raised.

Homework is easier than a test, so each is only ever held against work of its own sort.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from kt_core.insights.evidence import practice_occasions
from kt_core.insights.marks import CELL
from kt_core.insights.responses import (
    MARKS,
    TOTALS,
    ResponseTable,
    log_odds_advantage,
    marks_share,
    signed_root_deviance,
)
from kt_core.insights.verdicts import WEAK_VERDICTS, MasteryCriteria, Verdict

SERIES = [*CELL, "practice"]
PLENTY, PLENTY_OF_OCCASIONS = 8.0, 3
"""Stuck takes this many questions' worth of work, on this many occasions."""
FAR_BEHIND, REAL_GAIN = 1.5, 0.25
"""In log-odds, and in shares of the marks."""
CLEAR_FALL, DEEP_FALL = 3.0, 0.15
"""In standard errors, and in shares of the marks."""
QUESTION_SPREAD = 0.12
"""The least standard deviation assumed between the class's scores on a concept's questions."""


@dataclass(frozen=True)
class MarksChange:
    """A student's shares of the marks on a concept, in `practice` or else in tests and quizzes."""

    student: str
    concept: str
    practice: bool
    before: float
    lately: float
    answers: int
    """All that they have given on the concept."""


@dataclass(frozen=True)
class ClassDecline:
    """The class's shares of the marks on a concept, before an `occasion` and in it."""

    concept: str
    practice: bool
    occasion: str
    before: float
    lately: float


def stuck(
    judged: pd.DataFrame, responses: ResponseTable, criteria: MasteryCriteria
) -> list[MarksChange]:
    """Weak cells with much work, little gain, and marks far behind classmates'. Worst first."""
    sittings = responses.found(_series)
    order, occasions = sittings["order"], sittings["occasions"]
    before, lately = _split(sittings, occasions >= PLENTY_OF_OCCASIONS, order >= occasions // 2)
    whole, start, end = before + lately, marks_share(before), marks_share(lately)
    found = (
        (whole["weight"] >= PLENTY)
        & (end - start < REAL_GAIN)
        & (marks_share(whole) <= 0.4 * criteria.standard)
        & (log_odds_advantage(whole) <= -FAR_BEHIND)
    )
    weak = judged[judged["verdict"].isin(WEAK_VERDICTS)]
    return _changes(weak, sittings, start[found], end[found])


def declines(
    judged: pd.DataFrame, responses: ResponseTable, criteria: MasteryCriteria
) -> list[MarksChange]:
    """Cells whose marks met the standard, and have lately fallen well behind. Worst first."""
    sittings = responses.found(_series)
    order, occasions = sittings["order"], sittings["occasions"]
    latest = order >= occasions - np.maximum(occasions // 4, 1 + (occasions >= 4))
    before, lately = _split(sittings, occasions >= 2, latest)
    start, end = marks_share(before), marks_share(lately)
    found = (
        (start >= criteria.standard)
        & (end <= criteria.standard - DEEP_FALL)
        & (signed_root_deviance(lately, before) <= -CLEAR_FALL)
    )
    # A model that is slow to forget may still say secure. Only the teacher's word dismisses it.
    dismissed = judged["overridden"] & (judged["verdict"] == Verdict.SECURE)
    return _changes(judged[~dismissed], sittings, start[found], end[found])


def class_declines(responses: ResponseTable, criteria: MasteryCriteria) -> list[ClassDecline]:
    """Concepts whose latest sitting fell by more than their questions usually differ."""
    links = responses.links[responses.links["occasion"].isin(responses.shared_occasions)]
    item = responses.table["item"].iloc[links["row"]].set_axis(links.index)
    questions = links.groupby(["concept", "occasion", item])[MARKS].sum().reset_index()
    questions, series = _comparable(questions, responses, ["concept"]), ["concept", "practice"]
    latest = questions["occasion"] == questions.groupby(series)["occasion"].transform("max")
    before, lately = _over_questions(questions[~latest]), _over_questions(questions[latest])
    before, lately = before.align(lately, join="inner", axis=0)
    spread = np.fmax(before["std"], QUESTION_SPREAD)
    error = spread * np.sqrt(1 / before["size"] + 1 / lately["size"])
    fall = before["mean"] - lately["mean"]
    found = (fall >= np.maximum(CLEAR_FALL * error, DEEP_FALL)) & (
        lately["mean"] < criteria.standard
    )
    falls = lately.assign(before=before["mean"])[found].sort_values("mean").reset_index()
    columns = [*series, "occasion", "before", "mean"]
    return [ClassDecline(*row) for row in falls[columns].itertuples(index=False)]


def _comparable(rows: pd.DataFrame, responses: ResponseTable, keys: list[str]) -> pd.DataFrame:
    """Adds `practice`, and drops any practice that a test with the same `keys` has since followed.

    Overall counts only where there are no concepts.
    """
    rows = responses.on_concepts(rows)
    practice = rows["occasion"].isin(responses.found(practice_occasions))
    place = rows["occasion"].cat.codes
    last_test = place.mask(practice, -1).groupby([rows[key] for key in keys]).transform("max")
    return rows.assign(practice=practice)[~practice | (place > last_test)]


def _series(responses: ResponseTable) -> pd.DataFrame:
    """Comparable sittings, each with its `order` among the `occasions` of its series.

    `series` is the label of the series' first row.
    """
    sittings = _comparable(responses.sittings, responses, CELL)
    labels = sittings.index.to_series()
    series = labels.groupby([sittings[key] for key in SERIES]).transform("first")
    by_series = labels.groupby(series)
    return sittings.assign(
        series=series, order=by_series.cumcount(), occasions=by_series.transform("size")
    )


def _split(sittings: pd.DataFrame, enough: pd.Series, late: pd.Series) -> list[pd.DataFrame]:
    """The totals of each series that has `enough` sittings: before the `late` ones, and in them."""
    totals = sittings[["series", *TOTALS, *MARKS]]
    return [totals[enough & part].groupby("series").sum() for part in (~late, late)]


def _over_questions(questions: pd.DataFrame) -> pd.DataFrame:
    """By series: the `mean` by marks, the `std` between questions, and their effective number.

    That `size` is smaller than their count where a few questions carry most of the marks.
    """
    shares, squares = marks_share(questions), questions["marks_available"] ** 2
    series = questions.assign(share=shares, square=squares).groupby(["concept", "practice"])
    totals = series[[*MARKS, "square"]].sum()
    return pd.DataFrame(
        {
            "occasion": series["occasion"].last(),
            "mean": marks_share(totals),
            "std": series["share"].std(),
            "size": totals["marks_available"] ** 2 / totals["square"],
        }
    )


def _changes(
    judged: pd.DataFrame, sittings: pd.DataFrame, before: pd.Series, lately: pd.Series
) -> list[MarksChange]:
    """For the series that `before` and `lately` are of, where `judged` has their cell."""
    if before.empty:
        return []
    cells = zip(judged["student"].tolist(), judged["concept"].tolist(), strict=True)
    answers = dict(zip(cells, judged["answers"].tolist(), strict=True))
    names = (sittings[key][before.index].tolist() for key in SERIES)
    found = [
        MarksChange(student, concept, practice, start, end, answers[student, concept])
        for student, concept, practice, start, end in zip(*names, before, lately, strict=True)
        if (student, concept) in answers
    ]
    return sorted(found, key=lambda change: (change.lately, -change.answers))
