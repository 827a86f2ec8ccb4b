"""The forms that give a class its students from a pasted list of names."""

import streamlit as st

from dashboard import identity, session
from dashboard.widgets import literal, showing_errors
from kt_core.school import NewCourse, Records
from kt_core.school.classes import LONGEST_NAME, with_class
from kt_core.school.registers import Listed, read_register, with_register
from kt_core.wording import count, listing


def new_class() -> None:
    """Saves the class, and opens the page on which its first marks are typed."""
    school = identity.school()
    name = st.text_input("Name of the class", max_chars=LONGEST_NAME, key="register name")
    course = _ask_course()
    with showing_errors():
        students = _ask_students()
        if not st.button("Start the class", type="primary"):
            return

        def edit(records: Records) -> Records:
            return with_register(with_class(records, name), students)

        class_id = school.change_courses("new class", {course: edit})[course][-1]
        session.open_class(class_id)
        session.done(f"Started the class, with {count(len(students), 'student')}.", "type_marks")


def first_students() -> None:
    """For an open class that has nobody on its roll."""
    with showing_errors():
        students = _ask_students()
        if st.button("Add these students", type="primary"):
            session.save("register", lambda now: with_register(now, students))


def _ask_students() -> list[Listed]:
    text = st.text_area(
        "Students, one to a line", height=120, key="register", placeholder="Ann Lee\nBo Roy"
    )
    students = _without_erased(read_register(text))
    if students:
        st.text(f"{count(len(students), 'student')}: {listing([s.name for s in students], 4)}")
    return students


def _ask_course() -> int | NewCourse:
    courses: dict[int, list[str]] = {}
    for info in identity.school().classes():
        if not (info.simulated or info.archived):
            courses.setdefault(info.course, []).append(info.name)
    if not courses:
        return NewCourse()
    chosen = st.selectbox(
        "It shares its concepts and assessments with",
        list(courses),
        None,
        lambda course: listing(sorted(courses[course]), 3),
        placeholder="No other class",
    )
    return chosen or NewCourse()


def _without_erased(students: list[Listed]) -> list[Listed]:
    erased = identity.school().erased()
    gone = [student for student in students if erased.includes(student.aliases)]
    names = literal(listing(student.name for student in gone))
    if not gone or st.checkbox(f"Include {names}, although you erased a student of that name"):
        return students
    return [student for student in students if student not in gone]
