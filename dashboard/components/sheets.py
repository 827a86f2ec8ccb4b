"""The forms around the mark grid: a new assessment, a change to its questions, and templates."""

from collections.abc import Callable
from datetime import date
from functools import partial
from importlib.resources import files
from typing import NoReturn

import pandas as pd
import streamlit as st

from dashboard import identity, session
from dashboard.components.register import new_class
from dashboard.drafts import draft_of, form_key, start_afresh
from dashboard.widgets import download, download_csv, literal, showing_errors
from kt_core import wording
from kt_core.gradebooks.titles import unused_name
from kt_core.school import Records
from kt_core.school.assessments import (
    LONGEST_TITLE,
    MOST_POINTS,
    MOST_QUESTIONS,
    NewQuestion,
    questions_of,
    set_new,
)
from kt_core.school.edits import concepts_of
from kt_core.school.mark_sheets import MarkSheet, change_questions, sitting_day
from kt_core.school.registers import row_per_answer, row_per_student
from kt_core.school.scales import Scale
from kt_core.school.school import Edit

NEW = "New exit ticket, quiz or test…"
TEMPLATES = {"row per student": row_per_student, "row per answer": row_per_answer}


def todays_title(records: Records, start: str) -> str:
    """Such as "Exit ticket 4 Jan", with a number if the course has that already."""
    day = wording.day(pd.Timestamp(date.today())).rpartition(" ")[0]
    title = f"{start[: LONGEST_TITLE - 12].strip()} {day}"
    return unused_name(title, records.questions["assessment"].unique())


def set_and_open(description: str, edit: Edit, page: str, **choices: object) -> None:
    """Saves a new assessment and opens a page on it, or says why nothing was saved."""
    with showing_errors():
        identity.school().change(session.opened()[0].id, description, edit)
        start_afresh()
        session.go(page, **choices)


def open_new_assessment(concept: str) -> NoReturn:
    """Goes to `new_assessment`, with this concept chosen."""
    session.go("type_marks", sheet=NEW, **{f"{form_key('ticket')} concepts 0": [concept]})


def new_assessment(records: Records) -> None:
    """Asks for a title and each question's concepts and marks, and then opens their grid."""
    scale, known = Scale.of(records), concepts_of(records)
    with st.container(horizontal=True):
        suggested, key = todays_title(records, "Exit ticket"), form_key("ticket")
        title = st.text_input("Title", suggested, LONGEST_TITLE, f"{key} title", width=420)
        usual = 1 if scale.levels else 5
        size = st.number_input("Questions", 1, MOST_QUESTIONS, usual, key=f"{key} size", width=140)
    questions: list[NewQuestion] = []
    for number in range(size):
        with st.container(horizontal=True, vertical_alignment="bottom"):
            concepts = st.multiselect(
                f"Concepts of Q{number + 1}",
                known,
                accept_new_options=True,
                placeholder=f"Q{number + 1}: " + ("as above" if number else "choose or type"),
                label_visibility="collapsed" if number else "visible",
                key=f"{key} concepts {number}",
                width=420,
            )
            points = scale.full_marks if scale.levels else _ask_points(number, f"{key} {number}")
        above = questions[-1].concepts if questions else ""
        questions.append(NewQuestion(";".join(concepts) or above, points))
    if st.button("Start typing", type="primary"):
        title = " ".join(title.split())
        set_and_open(
            "new assessment", lambda now: set_new(now, title, questions), "type_marks", sheet=title
        )


def edit_questions(records: Records, sheet: MarkSheet) -> None:
    """A table of the sheet's concepts and marks available. Only changed cells are saved."""
    labels = [column.label for column in sheet.columns.values()]
    questions = questions_of(records, sheet.title)[["concepts", "points"]]
    draft = draft_of(f"questions {min(sheet.columns)}", questions)
    with st.form(f"{draft.key} form", border=False, width=440):
        edited = st.data_editor(
            draft.start.assign(label=pd.Series(labels, list(sheet.columns))),
            column_order=["label", "concepts", "points"],
            column_config={
                "label": st.column_config.TextColumn("Question", disabled=True),
                "concepts": st.column_config.TextColumn("Concepts", width="medium"),
                "points": st.column_config.NumberColumn(
                    "Marks", min_value=0, max_value=MOST_POINTS
                ),
            },
            hide_index=True,
            key=draft.key,
        )
        saving = st.form_submit_button("Save the questions")

    def fields(questions: pd.DataFrame) -> dict[tuple[int, str], object]:
        return (
            questions[["concepts", "points"]]
            .fillna({"concepts": "", "points": 0})
            .stack()
            .to_dict()
        )

    def describe(field: tuple[int, str], value: object) -> str:
        return f"“{value}” for {sheet.columns[field[0]].label}"

    def change(now: Records) -> Records:
        saved = fields(questions_of(now, sheet.title))
        own = draft.changes(fields(draft.start), fields(edited), saved, describe)
        concepts, points = (
            {at: value for (at, column), value in own.items() if column == name}
            for name in ("concepts", "points")
        )
        return change_questions(now, concepts, points)

    if saving:
        session.save("change of questions", change)


def templates(records: Records | None, title: str = "") -> None:
    """Blank sheets with the open class's register, or else with example rows."""

    def filled(blank: Callable[..., pd.DataFrame], records: Records, named: str) -> pd.DataFrame:
        return blank(records, named, sitting_day(records, named) or date.today())

    for layout, blank in TEMPLATES.items():
        label, stem = f"A {layout}", layout.replace(" ", "-")
        if records is None or records.on_roll.empty:
            example = files("dashboard") / "templates" / f"{stem}.csv"
            download(label, example.read_bytes, example.name)
        else:
            named = title or todays_title(records, "Quiz")
            make = partial(filled, blank, records, named)
            download_csv(label, make, f"{wording.file_stem(named)}-{stem}.csv")


def on_paper() -> None:
    """The ways in for marks that are in no file yet."""
    info = st.session_state.get("info")
    st.subheader("Marks on paper?", anchor=False)
    with st.container(horizontal=True, vertical_alignment="center"):
        if info and st.button("Type marks in", icon=":material/keyboard:", type="primary"):
            session.go("type_marks")
        with st.popover("Start a class from its names"):
            new_class()
    register = f", which has the register of {literal(info.name)}" if info else ""
    st.write(f"Or fill in a template{register}. A blank never counts as zero.")
    with st.container(horizontal=True):
        templates(session.opened()[1].records if info else None)


def _ask_points(number: int, key: str) -> float:
    return st.number_input(
        f"Marks for Q{number + 1}",
        0.5,
        float(MOST_POINTS),
        1.0,
        1.0,
        "%g",
        key=f"{key} points",
        label_visibility="collapsed" if number else "visible",
        width=140,
    )
