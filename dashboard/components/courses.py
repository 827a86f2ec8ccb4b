"""The forms that name a course, add classes to it, join another to it, and start its next year."""

from typing import NoReturn

import pandas as pd
import streamlit as st

from dashboard import identity, session
from dashboard.components.classes import LONGEST_YEAR
from dashboard.drafts import draft_of, form_key
from dashboard.widgets import literal, table_height
from dashboard.wording.classes import course_label, in_order, natural
from kt_core.school import ClassInfo
from kt_core.school.classes import LONGEST_NAME, next_year, with_class
from kt_core.school.joining import shared_titles
from kt_core.school.school import Edit
from kt_core.school.tables import Records


def rename(info: ClassInfo) -> None:
    draft = draft_of("course name", {"name": info.course_name})
    with (
        st.form(f"{draft.key} form", border=False),
        st.container(horizontal=True, vertical_alignment="bottom"),
    ):
        name = st.text_input("Course name", draft.start["name"], LONGEST_NAME, key=draft.key)
        saving = st.form_submit_button("Name the course")

    def change() -> bool:
        typed, saved = {"name": " ".join(name.split())}, {"name": info.course_name}
        if own := draft.changes(draft.start, typed, saved, lambda _, text: f"the name “{text}”"):
            identity.school().rename_course(info.course, name)
        return bool(own)

    if saving:
        session.attempt("name of the course", change)


def listing(records: Records) -> None:
    rows = sorted(records.classes.itertuples(), key=lambda row: (row.archived, natural(row.name)))
    if len(rows) > 1:
        table = pd.DataFrame(
            [(row.name, row.year, "archived" * row.archived) for row in rows],
            columns=["Class", "School year", "Status"],
        )
        shown = table.loc[:, (table != "").any()]
        st.dataframe(shown, hide_index=True, height=table_height(len(rows), 5))


def add_class(info: ClassInfo) -> None:
    key = form_key("new class")
    with (
        st.form(f"{key} form", border=False),
        st.container(horizontal=True, vertical_alignment="bottom"),
    ):
        name = st.text_input("New class", max_chars=LONGEST_NAME, key=key)
        saving = st.form_submit_button("Add the class")
    if saving:
        year = "" if info.archived else info.year
        _save_classes(info, "new class", lambda now: with_class(now, name, year))


def join(info: ClassInfo, own: list[ClassInfo]) -> None:
    others = (c.course for c in in_order(own) if c.simulated == info.simulated)
    labels = {course: course_label(course, own) for course in others if course != info.course}
    if not labels:
        st.caption("You have no other course. A class uploaded on its own has one to itself.")
        return
    st.caption(
        "Its classes come into this course with all their marks. Where the two differ on a tag or "
        "a topic, this course’s is kept."
    )
    school, key = identity.school(), form_key("joined")
    other = st.selectbox("The other course", labels, None, labels.__getitem__, key=key)
    if other is None:
        return
    ours, theirs = (school.course_records(course, marks=False) for course in (info.course, other))
    same = _ask_which_are_one(shared_titles(ours, theirs), f"{key} {other}")

    def change() -> bool:
        school.join_courses(info.course, other, same)
        return True

    if st.button("Join the courses", type="primary", key=f"{key} {other} save"):
        session.attempt("joining of courses", change)


def new_year(info: ClassInfo, own: list[ClassInfo]) -> None:
    st.caption(
        "This archives your classes in the course, and makes new, empty ones. Their topics, "
        "questions and tags are there from the start, with how hard each question proved."
    )
    course = [one for one in in_order(own) if one.course == info.course]
    draft = draft_of("new year", {one.id: one.name for one in course if not one.archived})
    with st.form(f"{draft.key} form", border=False):
        with st.container(horizontal=True):
            ending = st.text_input("Year that ends", info.year, LONGEST_YEAR, f"{draft.key} old")
            starting = st.text_input("New year", "", LONGEST_YEAR, f"{draft.key} new")
        usual = "\n".join(draft.start.values()) or info.name
        names = st.text_area("New classes, one on each line", usual, key=draft.key)
        saving = st.form_submit_button("Start the new year")

    def edit(now: Records) -> Records:
        if {c for c in now.opened if not now.classes["archived"][c]} != draft.start.keys():
            raise ValueError(
                "Not saved. Another window has changed the course’s classes. Reload the page to "
                "see them as they are now."
            )
        return next_year(now, ending, starting, [n for n in names.splitlines() if n.strip()])

    if saving:
        _save_classes(info, "start of a new year", edit)


def _ask_which_are_one(titles: dict[str, bool], key: str) -> list[str]:
    """Of the titles that both courses have, each with whether it looks alike: those ticked."""
    if not titles:
        return []
    st.markdown(
        "**Both have these titles.** Tick each that is the same paper. The rest stay apart."
    )
    all_alike = sum(titles.values()) > 1 and st.toggle("Tick all that look alike", key=f"{key} all")
    looks = {True: "same questions and marks", False: "other questions or marks"}
    with st.container(border=True, height=250 if len(titles) > 6 else "content", gap="xsmall"):
        return [
            title
            for title, alike in titles.items()
            if st.checkbox(
                literal(f"{title or 'Untitled work'} ({looks[alike]})"),
                all_alike and alike,
                key=f"{key} {all_alike} {title}",
            )
        ]


def _save_classes(info: ClassInfo, description: str, edit: Edit) -> None:
    """Saves an edit that adds classes. They take the open class's standard, and the first opens."""
    school = identity.school()

    def change() -> NoReturn:
        added: list[int] = []

        def noting(now: Records) -> Records:
            after = edit(now)
            added.extend(after.classes.index.difference(now.classes.index).tolist())
            return after

        school.change_course(info.course, description, noting)
        for class_id in added:
            school.set_criteria(class_id, info.criteria)
        session.open_class(added[0])
        session.done(f"Saved: {description}.")

    session.attempt(description, change)
