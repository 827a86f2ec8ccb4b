"""What a teacher should know of a class and its students, apart from what to teach."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import pandas as pd

from dashboard.wording.classes import cited
from dashboard.wording.papers import hard_paper
from dashboard.wording.plan import shared_wrong_answer
from dashboard.wording.reteaching import headline
from kt_core.data.answers import OVERALL
from kt_core.insights.alerts import Alerts, Overdue
from kt_core.insights.declines import MarksChange
from kt_core.insights.participation import Symptom
from kt_core.insights.reteaching import Outcome, Reteach
from kt_core.insights.wrong_answers import MultipleChoice
from kt_core.school.scales import Scale
from kt_core.wording import count, day

SYMPTOMS = {
    Symptom.MISSED_LATELY: "Has no marks for the last {0:,} assessments.",
    Symptom.MISSED_OFTEN: "Has no marks for {0:,} of {1:,} assessments.",
    Symptom.BLANKS: "Left {0:,} recent questions blank.",
    Symptom.IDLE: "Stopped answering {0:,} days before most of the class.",
    Symptom.FEW_ANSWERS: "Has answered {0:,}, where most have about {1:,} answers.",
    Symptom.ZEROS: "Has 0 for the last {0:,} marks, which may be work not done.",
}


@dataclass(frozen=True)
class Notice:
    """A line of plain text. `concept`, `student` and `occasion` say where its evidence is."""

    title: str
    text: str
    concept: str = OVERALL
    student: str | None = None
    occasion: str | None = None
    items: tuple[str, ...] = ()
    """A list to follow the text, as far as there is room."""


def class_notices(
    alerts: Alerts, wrong_answers: Sequence[MultipleChoice], scale: Scale
) -> Iterator[Notice]:
    """The most pressing first. Of `wrong_answers`, each occasion's first is told."""
    for title, paper in alerts.hard_papers.items():
        yield Notice(title, hard_paper("It", paper, scale), occasion=title)
    for fall in alerts.class_declines:
        yield Notice(
            fall.concept,
            f"The class{'’s practice marks' * fall.practice} fell from "
            f"{scale.precisely(fall.before)} to {scale.precisely(fall.lately)} in {fall.occasion}, "
            "unless its questions were much harder.",
            fall.concept,
        )
    for title in dict.fromkeys(question.occasion for question in wrong_answers):
        first, *others = (question for question in wrong_answers if question.occasion == title)
        more = f" Many also agreed on a wrong answer to {count(len(others), 'other question')}."
        text = f"{shared_wrong_answer(first)}.{more * bool(others)}"
        yield Notice(cited(first.item, title), text, occasion=title)
    if overdue := alerts.overdue:
        yield Notice("Due a check", "", overdue[0].concept, items=tuple(map(since, overdue)))
    if mastered := alerts.mastered:
        yield Notice("Mostly secure", "", mastered[0], items=mastered)


def student_notices(alerts: Alerts, names: pd.Series, scale: Scale) -> dict[str, list[Notice]]:
    """Under their headings."""

    def about(cell: MarksChange, text: str) -> Notice:
        return Notice(f"{names[cell.student]} ({cell.concept})", text, cell.concept, cell.student)

    def fell(cell: MarksChange) -> Notice:
        marks = "Practice marks" if cell.practice else "Marks"
        before, lately = scale.precisely(cell.before), scale.precisely(cell.lately)
        return about(cell, f"{marks} fell from {before} to {lately}.")

    def stuck(cell: MarksChange) -> Notice:
        lately = scale.precisely(cell.lately).capitalize()
        return about(cell, f"{lately} lately, after {count(cell.answers, 'answer')}.")

    return {
        "Slipped": [*map(fell, alerts.declines)],
        "Stuck despite practice": [*map(stuck, alerts.stuck)],
        "Absent or not attempting": [
            Notice(
                names[one.student],
                SYMPTOMS[one.symptom].format(one.number, one.out_of),
                student=one.student,
            )
            for one in alerts.absences
        ],
        "Ready to move on": [Notice(names[s], "", student=s) for s in alerts.ready],
    }


def reteach_notice(reteach: Reteach, outcome: Outcome) -> Notice:
    who = count(len(reteach.students), "student")
    text = f"{headline(outcome)}. Retaught to {who} on {day(reteach.day)}."
    return Notice(reteach.concept, text, reteach.concept)


def since(overdue: Overdue) -> str:
    if overdue.days is None:
        return f"{overdue.concept} ({count(overdue.assessments, 'assessment')} ago)"
    return f"{overdue.concept} ({count(overdue.days // 7, 'week')} ago)"
