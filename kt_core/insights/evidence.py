"""What a class's marks on each concept amount to: how many questions, how old, and which."""

from collections.abc import Collection
from dataclasses import dataclass

import pandas as pd

from kt_core.data.kinds import is_practice
from kt_core.insights.marks import CELL
from kt_core.insights.questions import QuestionResult, first_tries, question_results, question_stats
from kt_core.insights.responses import MARKS, ResponseTable

MARKS_PER_QUESTION = 5
"""One mark out of 10 or 40 is the total of several questions, taken to be worth this much each."""


@dataclass(frozen=True)
class SittingMarks:
    """Some students' marks on one concept in one sitting: the sums of its questions' means."""

    occasion: str
    day: pd.Timestamp | None
    practice: bool
    together: bool
    """Whether it is a named assessment, each of whose questions most of them answered."""
    questions: tuple[QuestionResult, ...]
    """With the figures of these students alone."""

    @property
    def gained(self) -> float:
        return sum(question.gained for question in self.questions)

    @property
    def available(self) -> float:
        return sum(question.available for question in self.questions)


def practice_occasions(responses: ResponseTable) -> list[str]:
    """The titles of the occasions that are homework or other practice."""
    return responses.table["occasion"][is_practice(responses.table)].unique().tolist()


def coverage(responses: ResponseTable) -> pd.DataFrame:
    """By concept: how much work it rests on, and how long ago that was.

    `questions` leaves out those whose answer key is in doubt. `latest` is the title of its last
    occasion. `days` is the time since the typical student was last tested on it, and is NaN if that
    has no date. `assessments` counts the tests and quizzes that the class has sat since. Practice
    stands in for a test only on a concept that has had none.
    """
    table, stats = responses.table, responses.found(question_stats)
    links = responses.links[["student", "concept", "occasion", "row", "marks_available"]]
    links = links.assign(item=pd.factorize(table["item"])[0][links["row"]])
    asked = links.drop_duplicates(["concept", "item"]).drop(columns="item")
    doubted = asked.join(table["item"], on="row")["item"].isin(stats["item"][stats["suspect"]])
    questions = (asked["marks_available"] // MARKS_PER_QUESTION).clip(lower=1).mask(doubted, 0)

    practice = links["occasion"].isin(responses.found(practice_occasions))
    tested = links[~practice | practice.groupby(links["concept"]).transform("all")]
    last = tested.drop_duplicates(CELL, keep="last").join(table["time"], on="row")
    days = (table["time"].max().floor("D") - last["time"].dt.normalize()).dt.days
    dated = days.notna().groupby(last["concept"]).mean() > 0.5
    named = table["occasion"][(table["assessment"] != "") & ~is_practice(table)].drop_duplicates()
    shared = named[named.isin(responses.shared_occasions)].cat.codes.sort_values()
    reached = last["occasion"].cat.codes.groupby(last["concept"]).max()
    return pd.DataFrame(
        {
            "questions": questions.groupby(asked["concept"]).sum().astype(int),
            "latest": links.groupby("concept")["occasion"].max().astype("str"),
            "days": days.groupby(last["concept"]).median().where(dated),
            "assessments": len(shared) - shared.searchsorted(reached, side="right"),
        }
    ).rename(index=str)


def recent_marks(
    responses: ResponseTable, concept: str, students: Collection[str]
) -> tuple[SittingMarks, ...]:
    """The sittings that make up these students' recent marks on a concept, the latest first.

    A sitting that only a few of them count as recent is left out.
    """
    takers = _theirs(responses.recent_sittings, concept, students)["occasion"].value_counts()
    return sitting_marks(responses, concept, students, takers.index[takers > takers.max() / 2])


def sitting_marks(
    responses: ResponseTable, concept: str, students: Collection[str], occasions: Collection[str]
) -> tuple[SittingMarks, ...]:
    """These students' marks on a concept on each of these occasions, the latest first."""
    links = _theirs(responses.links, concept, students)
    assessed, rows = links["student"].nunique(), links["row"][links["occasion"].isin(occasions)]
    tries = responses.found(first_tries)
    tries = tries.loc[rows[rows.isin(tries.index)]]
    figures = tries[["score", *MARKS]].assign(full=tries["score"] == 1).groupby(tries["question"])
    means = figures.mean()
    stats = responses.found(question_stats).iloc[means.index]
    stats = stats.assign(
        students=figures.size(),
        full_marks=figures["full"].sum(),
        facility=means["score"],
        **means[MARKS],
    )
    answers = responses.table[["occasion", "time", "assessment"]].iloc[tries.index]
    questions: dict[str, list[QuestionResult]] = {}
    for result in question_results(stats):
        questions.setdefault(result.occasion, []).append(result)
    practice, named = responses.found(practice_occasions), set(answers["assessment"].unique())
    return tuple(
        SittingMarks(
            title,
            None if pd.isna(day) else day,
            practice=title in practice,
            together=title in named and all(2 * q.students > assessed for q in questions[title]),
            questions=tuple(questions[title]),
        )
        for title, day in answers.groupby("occasion")["time"].median()[::-1].items()
    )


def _theirs(rows: pd.DataFrame, concept: str, students: Collection[str]) -> pd.DataFrame:
    return rows[(rows["concept"] == concept) & rows["student"].isin(students)]
