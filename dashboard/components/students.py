"""The forms that are about one student: moving, leaving, renaming and merging."""

from datetime import date

import pandas as pd
import streamlit as st

from dashboard import identity, navigation, session
from dashboard.components.course import save_course
from dashboard.components.schedule import ask_day
from dashboard.drafts import draft_of, form_key
from dashboard.widgets import literal
from dashboard.wording.classes import class_label, in_order, natural
from kt_core import wording
from kt_core.school import ClassInfo
from kt_core.school.amendments import checked_day
from kt_core.school.classes import enrol, unenrol
from kt_core.school.students import current_classes, merge_into_class, rename_student
from kt_core.school.tables import Records


def chosen(records: Records) -> int | None:
    """The student to work on, with those on the roll offered first. None in an empty class."""
    state, key = st.session_state, form_key("record")
    last_key, last = state.get("shown record", ("", None))
    if last_key == key and last not in records.students.index:
        st.error(
            "The student whom you had open has been merged in another window. Nothing was saved "
            "for them."
        )
    labels = {
        person: f"{name} ({whereabouts(records, person)})".removesuffix(" ()")
        for person, name in records.names.items()
    }
    if not (people := sorted(labels, key=lambda person: person not in records.on_roll)):
        return None
    # Writing it back keeps the student when their label changes, and from one page to the next.
    state["record"] = state["record"] if state.get("record") in labels else people[0]
    student = st.selectbox("Student", people, format_func=labels.__getitem__, key="record")
    state["shown record"] = key, student
    return student


def whereabouts(records: Records, person: int) -> str:
    """Where a student has gone: "left", or "now in 9M2". Empty for one who is on the roll."""
    if person in records.on_roll:
        return ""
    now = current_classes(records, person)
    return f"now in {records.class_names[now[0]]}" if now else "left"


def move_or_leave(info: ClassInfo, records: Records, student: int) -> None:
    if spells := _spells(records, student):
        st.text(spells)
    day = ask_day("From", date.today(), form_key(f"day {student}"))
    if student not in records.on_roll:
        _bring_back(info, records, student, day)
        return
    _move(info, records, student, day)
    if st.button("Mark as left", key=form_key(f"leave {student}")):
        session.save("leaver", lambda now: unenrol(now, [student], info.id, checked_day(day)))
    st.caption(
        "A leaver is in no plan or group. Their marks are kept, and you can bring them back."
    )


def rename(records: Records, student: int) -> None:
    draft = draft_of(f"name {student}", records.students["name"][student])
    with st.form(f"{draft.key} form", border=False):
        name = st.text_input("Name", draft.start, key=draft.key)
        saving = st.form_submit_button("Rename the student")
    st.caption("Files can go on using the old name.")

    def edit(now: Records) -> Records:
        saved = now.students["name"].to_dict()
        own = draft.changes({student: draft.start}, {student: name}, saved, lambda _, n: f"“{n}”")
        return rename_student(now, student, name) if own else now

    if saving:
        session.save("new name for a student", edit)


def merge(info: ClassInfo, student: int) -> None:
    st.caption("Use this if a student has a second record, in any of your classes on the course.")
    draft = draft_of(f"merge {student}", identity.school().course_records(info.course, marks=False))
    course = draft.start
    spells = course.enrolments.sort_values("ended", ascending=False, kind="stable")
    latest = spells.groupby("person")["class_id"].last().reindex(course.names.index).drop(student)
    home, people, names = latest.to_dict(), course.names.to_dict(), course.class_names.to_dict()
    labels = {
        person: people[person] + f" ({names[class_id]})" * (class_id != info.id)
        for person, class_id in home.items()
    }
    others = sorted(labels, key=lambda person: home[person] != info.id)
    other = st.selectbox("The other record", others, None, labels.__getitem__, key=draft.key)
    both = [c for p in (student, other) if p for c in current_classes(course, p)]
    running = [c for c in dict.fromkeys(both) if not course.classes["archived"][c]]
    stays = info.id
    if len(running) > 1:
        stays = st.selectbox(
            "The class that they are in now", running, format_func=names.__getitem__
        )
    if st.button("Merge it into this one", disabled=not other, key=f"{draft.key} save") and other:
        save_course(
            "merge of two records", lambda now: merge_into_class(now, student, other, stays)
        )


def _move(info: ClassInfo, records: Records, student: int, day: date | None) -> None:
    own = identity.school().classes()
    running = records.class_names[~records.classes["archived"]].drop(info.id, errors="ignore")
    near = dict(sorted(running.items(), key=lambda pair: natural(pair[1])))
    far = {
        other.id: f"{class_label(other, own)} (another course)"
        for other in in_order(own)
        if other.course != info.course and not other.archived and other.simulated == info.simulated
    }
    if not (targets := near | far):
        st.caption("To move a student, first add the other class on the Classes page.")
        return
    key = form_key(f"move {student}")
    with st.container(horizontal=True, vertical_alignment="bottom"):
        target = st.selectbox("Move to", targets, None, targets.__getitem__, key=key)
        moving = st.button("Move the student", disabled=target not in near, key=f"{key} save")
    if target in far:
        st.info(
            "Marks can follow a student only within a course. If the two classes follow one scheme "
            "of work, join their courses and then move the student. If not, mark the student as "
            "left here, and add them to that class."
        )
        navigation.link("courses", "Join the courses")
    elif moving and target:
        _save_move(info.id, student, target, day)


def _bring_back(info: ClassInfo, records: Records, student: int, day: date | None) -> None:
    running = [c for c in current_classes(records, student) if not records.classes["archived"][c]]
    if running and running[0] not in {own.id for own in identity.school().classes()}:
        st.info(literal(f"The teacher of {records.class_names[running[0]]} can move them back."))
        return

    def edit(now: Records) -> Records:
        if set(current_classes(now, student)) - set(current_classes(records, student)):
            raise ValueError("Not saved. Another window has put the student in a class.")
        return enrol(now, [student], info.id, checked_day(day))

    if not st.button("Bring back to this class", key=form_key(f"return {student}")):
        return
    if running:
        _save_move(running[0], student, info.id, day)
    else:
        session.save("return of a student", edit)


def _save_move(source: int, student: int, target: int, day: date | None) -> None:
    def move() -> bool:
        identity.school().move_student(source, student, target, checked_day(day))
        return True

    session.attempt("move of a student", move)


def _spells(records: Records, student: int) -> str:
    """A line for each class that the student has been in. Empty if there is nothing to tell."""
    rows = records.enrolments[records.enrolments["person"] == student]
    lines = []
    for row in rows.itertuples():
        start = "" if pd.isna(row.joined) else f" from {wording.day(row.joined)}"
        end = (
            ", and then left" * row.ended
            if pd.isna(row.until)
            else f" until {wording.day(row.until)}"
        )
        if start or end or len(rows) > 1:
            lines.append(f"In {records.class_names[row.class_id]}{start}{end}.")
    return "\n".join(lines)
