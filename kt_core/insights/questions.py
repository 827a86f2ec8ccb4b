"""How each question behaved: its facility, its discrimination, and whether its key looks wrong."""

from collections.abc import Sequence
from enum import Enum, auto
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.special import ndtri

from kt_core.data.answers import on_concept, split_concepts
from kt_core.insights.marks import weighted_scores
from kt_core.insights.responses import MARKS, TOTALS, ResponseTable, log_odds_advantage

FEWEST_STUDENTS = 6
SUSPECT_ODDS, FACILITY_SAYS = 3.0, 5.0
"""In log-odds of a wrong key: what a flag takes, and the most that a low facility adds."""
ABOVE_ZERO = 0.5
"""A suspect's discrimination is less than this many standard errors above 0."""
MOST_PART_MARKS = 0.25
"""A question that gave part marks to more of the class than this was not marked by a key."""
FACILITY_VARIANCE = 0.02
"""Added to that between the class's own questions, which may be few."""


class Doubt(Enum):
    """Why a question's answer key may be wrong."""

    FAR_BELOW_OTHERS = auto()
    STRONGER_DID_WORSE = auto()


class QuestionResult(NamedTuple):
    """How a class did on one question on one occasion, from each student's first try."""

    occasion: str
    item: str
    label: str
    """The item without its occasion's title, such as "Q3"."""
    concepts: tuple[str, ...]
    students: int
    full_marks: int
    """How many of them got full marks."""
    facility: float
    """Their mean score."""
    gained: float
    available: float
    """Their mean marks."""
    doubt: Doubt | None


class PaperResult(NamedTuple):
    """How a class did on one occasion."""

    title: str
    day: pd.Timestamp | None
    totals: pd.DataFrame
    """`MARKS` by student, with the lowest share first."""
    marks: pd.DataFrame
    """Students × items, in the same order: the marks gained at the first try, or NaN for none."""
    scores: pd.DataFrame
    """The same, as shares of the marks available."""
    options: pd.DataFrame
    """The same for the option chosen, which is empty or NaN where there is none."""
    questions: tuple[QuestionResult, ...]
    """In the paper's order."""


def first_tries(responses: ResponseTable) -> pd.DataFrame:
    """Each student's first answer to each question on each occasion.

    `question` numbers the pairs of occasion and item, and `rest` is the student's advantage over
    classmates on all other questions, in log-odds. By that, half of those who answered are
    `stronger`. `response` is the option chosen, or empty.
    """
    table = responses.table
    rest = table.groupby("student")[TOTALS].transform("sum")
    rest -= table.groupby(["student", "item"])[TOTALS].transform("sum")
    rows = table[["student", "occasion", "item", "concepts", "score", *MARKS]]
    rows = rows.assign(
        rest=log_odds_advantage(rest),
        response=table.get("response", ""),
        checked=table.get("key_checked", False),
    )[~table.duplicated(["student", "occasion", "item"])]
    questions = rows.groupby(["occasion", "item"], sort=False)
    return rows.assign(question=questions.ngroup(), stronger=questions["rest"].rank(pct=True) > 0.5)


def question_stats(responses: ResponseTable) -> pd.DataFrame:
    """A row for each `question` of `first_tries`, in order.

    `facility` is the mean score, and `usual` that of the questions most like it. `discrimination`
    is its correlation with the student's standing on all other questions, and is NaN where too few
    answered or all scored the same. `suspect` marks a question whose answer key may be wrong,
    unless a teacher has `checked` it. `label` is the item without its occasion's title, and `MARKS`
    are the means over its `students`.
    """
    rows = responses.found(first_tries)
    question, score = rows["question"], rows["score"]
    pair = rows[["score", "rest"]]
    own, other = (pair - pair.groupby(question).transform("mean")).to_numpy().T
    terms = {"both": own * other, "own": own**2, "other": other**2, "full": score == 1}
    sums = pd.DataFrame(terms | {"part": (score > 0) & (score < 1)}).groupby(question).sum()
    by_question = rows[["score", *MARKS]].groupby(question)
    means, students = by_question.mean(), by_question.size()
    stats = rows[["occasion", "item", "concepts", "checked"]][~question.duplicated()]
    stats = stats.reset_index(drop=True).assign(
        **means[MARKS], students=students, full_marks=sums["full"], facility=means["score"]
    )
    keyed = sums["part"] / students <= MOST_PART_MARKS
    scale = np.sqrt(sums["own"] * sums["other"])
    measured = (students >= FEWEST_STUDENTS) & (scale > 1e-6)
    stats["discrimination"] = (sums["both"] / scale).where(measured)
    stats["usual"] = _usual_facility(stats)

    pairs = zip(stats["item"], stats["occasion"], strict=True)
    labels = [item.removeprefix(f"{occasion} ") for item, occasion in pairs]
    outvoted, upheld = (stats.index.isin(found) for found in _votes(rows))
    doubted = outvoted | (keyed & _looks_reversed(stats) & ~upheld)
    suspect = doubted & (stats["students"] >= FEWEST_STUDENTS) & ~stats["checked"]
    return stats.assign(suspect=suspect, label=labels)


def question_results(stats: pd.DataFrame) -> tuple[QuestionResult, ...]:
    """Rows of `question_stats`, as records."""
    return tuple(
        QuestionResult(
            row.occasion,
            row.item,
            row.label,
            tuple(split_concepts(row.concepts)),
            row.students,
            row.full_marks,
            row.facility,
            row.marks_gained,
            row.marks_available,
            _doubt(row),
        )
        for row in stats.itertuples()
    )


def paper_result(responses: ResponseTable, occasion: str) -> PaperResult:
    rows = responses.table[responses.table["occasion"] == occasion]
    stats = responses.found(question_stats)
    questions = question_results(stats[stats["occasion"] == occasion])
    students = weighted_scores(rows, "student").sort_values(kind="stable").index
    tries = responses.found(first_tries)
    first = tries[tries["occasion"] == occasion].pivot(index="student", columns="item")
    items, day = [question.item for question in questions], rows["time"].median()
    return PaperResult(
        occasion,
        None if pd.isna(day) else day.normalize(),
        rows.groupby("student")[MARKS].sum().loc[students],
        marks=first["marks_gained"].loc[students, items],
        scores=first["score"].loc[students, items],
        options=first["response"].loc[students, items],
        questions=questions,
    )


def hardest_on(responses: ResponseTable, *concepts: str) -> tuple[QuestionResult, ...]:
    """The questions on any of these concepts, in the order of `hardest_first`."""
    stats = responses.found(question_stats)
    return hardest_first(question_results(stats[on_concept(stats, *concepts)]))


def hardest_first(questions: Sequence[QuestionResult]) -> tuple[QuestionResult, ...]:
    """By facility. Those that few sat, such as a newcomer's from their last class, come last."""
    enough = min(FEWEST_STUDENTS, max((question.students for question in questions), default=0))
    return tuple(sorted(questions, key=lambda q: (q.students < enough, q.facility)))


def suspects(stats: pd.DataFrame) -> pd.DataFrame:
    """The rows of `question_stats` whose key may be wrong: the latest first, and each item once."""
    found = stats[stats["suspect"]].sort_values("occasion", ascending=False, kind="stable")
    return found.drop_duplicates("item")


def _doubt(row: Any) -> Doubt | None:
    if not row.suspect:
        return None
    far_below = row.facility < row.usual / 2 or not row.discrimination < 0
    return Doubt.FAR_BELOW_OTHERS if far_below else Doubt.STRONGER_DID_WORSE


def _usual_facility(stats: pd.DataFrame) -> pd.Series:
    """Halfway between the other questions on its concepts and the others on its paper.

    So neither a concept that the whole class fails nor a hard paper makes a question suspect.
    """

    def others(alike: Any) -> pd.Series:
        group = stats.groupby(alike)["facility"]
        size = group.transform("size") - 1
        return (group.transform("sum") - stats["facility"]) / size.where(size > 0)

    paper = others("occasion").fillna(others(np.zeros(len(stats))))
    concept = others(["occasion", "concepts"]).fillna(others("concepts")).fillna(paper)
    return (paper + concept) / 2


def _votes(rows: pd.DataFrame) -> tuple[pd.Index, pd.Index]:
    """The multiple-choice questions of `first_tries` whose key is outvoted, and those upheld.

    It is outvoted by a wrong option that most of the stronger students chose, and twice as many of
    the class as were marked right. A common misconception draws the weaker students more, and so
    does not count. It is upheld if no wrong option drew more of the stronger students than it did.
    """
    if (with_options := rows["question"][rows["response"] != ""]).empty:
        return pd.Index([]), pd.Index([])
    rows = rows[rows["question"].isin(with_options.unique())]
    rows, sides = rows.assign(weaker=~rows["stronger"]), ["stronger", "weaker"]
    wrong = rows[(rows["score"] < 1) & (rows["response"] != "")]
    chose = wrong.groupby(["question", "response"])[sides].sum().droplevel("response")
    sat = rows.groupby("question")[sides].sum().loc[chose.index]
    right = rows[sides].mul(rows["score"] == 1, axis=0).groupby(rows["question"]).sum()
    right, shares = right.loc[chose.index], chose / sat
    agreed = (shares["stronger"] > 0.5) & (shares["stronger"] >= shares["weaker"])
    outvoted = chose.index[agreed & (chose.sum(axis=1) >= 2 * right.sum(axis=1))]
    return outvoted, chose.index.difference(chose.index[chose["stronger"] > right["stronger"]])


def _looks_reversed(stats: pd.DataFrame) -> pd.Series:
    """Is a question far likelier as one of the class's usual ones, with right and wrong swapped?

    The log-odds of that have a term for its discrimination and one for its facility. A question
    that everyone fails has no discrimination, and is judged by its facility alone.
    """
    fisher, facility = np.arctanh(stats["discrimination"].clip(-0.99, 0.99)), stats["facility"]
    precision = (stats["students"] - 3).clip(lower=1)
    by_students = (-2 * fisher.mean() * fisher * precision).fillna(0)
    # The median keeps a suspect from widening the spread that it is held against.
    spread = ((facility - stats["usual"]).abs().median() / ndtri(0.75)) ** 2 + FACILITY_VARIANCE
    by_facility = ((1 - 2 * facility) * (stats["usual"] - 0.5) / spread).fillna(0)
    # A question that most get right is not suspect merely for being easier than its neighbours.
    most = np.where(facility < 0.5, FACILITY_SAYS, 0)
    odds = by_students + by_facility.clip(-FACILITY_SAYS, most)
    sound = fisher * np.sqrt(precision) >= ABOVE_ZERO
    return ~sound & (odds > SUSPECT_ODDS)
