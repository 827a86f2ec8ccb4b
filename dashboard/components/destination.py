"""Ask which classes a file goes to, with those that have its students filled in."""

from collections.abc import Hashable

import pandas as pd
import streamlit as st

from dashboard.components.reading import Reading, cache_of
from dashboard.widgets import literal
from dashboard.wording import uploads as wording
from kt_core.school import NewCourse
from kt_core.school.classes import LONGEST_NAME
from kt_core.school.placing import Course, parts_of
from kt_core.school.uploading import Destination, Placement, Upload
from kt_core.wording import count, listing

NEW_CLASS = " new"
"""No class has this name, since names are trimmed."""
NAME_TAKEN = "Give the class a name that no other class has."


def ask_destination(
    reading: Reading, file_name: str, so_far: Upload, state: Hashable
) -> Placement | None:
    """None until the answers will do. `state` stands for `so_far`."""

    def placed(classes: dict[str, str | None]) -> Placement:
        return cache_of(reading.key).preview(
            ("placement", state, reading.options, repr(classes)),
            lambda: so_far.place(reading.gradebook, file_name, Destination(classes)),
        )

    placement = placed({})
    key = f"{reading.key} {placement.suggested}"
    ask = _ask_classes if len(placement.suggested) > 1 else _ask_class
    try:
        if (classes := ask(placement, so_far, key)) != placement.classes:
            placement = placed(classes)
    except ValueError as error:
        st.error(literal(str(error)))
        return None
    if placement.new and (so_far.changed or so_far.saved.courses):
        placement = placement._replace(course=_ask_course(placement, so_far, key))
    return placement


def _ask_class(placement: Placement, so_far: Upload, key: str) -> dict[str, str | None]:
    ((part, suggested),) = placement.suggested.items()
    with st.container(horizontal=True):
        if so_far.places and (chosen := _select("Add to", suggested, so_far, key)) != NEW_CLASS:
            return {part: chosen}
        name = placement.new_names[part]
        return {part: _ask_name("Name of the class", name, so_far, key)}


def _ask_classes(placement: Placement, so_far: Upload, key: str) -> dict[str, str | None]:
    parts = parts_of(placement.gradebook)
    st.subheader(f"Found {wording.classes(len(parts))}", anchor=False)
    summary, classes = st.container(), dict[str, str | None].fromkeys(parts)
    with st.expander("Leave out a class, or send it elsewhere"):
        own = [part for part in parts if part not in placement.others]
        wanted = st.multiselect("Classes to save", parts, own, key=f"wanted {key}")
        if st.checkbox("Save them together, as one class", key=f"together {key}"):
            name = _ask_name("Name of the class", "", so_far, key)
            classes |= dict.fromkeys(wanted, name)
        elif so_far.places:
            columns = st.columns(4)
            for at, part in enumerate(wanted):
                with columns[at % 4]:
                    label, suggested = literal(part), placement.suggested[part]
                    chosen = _select(label, suggested, so_far, f"{key} {part}")
                classes[part] = placement.new_names[part] if chosen == NEW_CLASS else chosen
        else:
            classes |= {part: placement.suggested[part] for part in wanted}
    if not wanted:
        raise ValueError("Choose at least one class to save.")
    with summary:
        _show_classes({part: len(people) for part, people in parts.items()}, classes, so_far)
    return classes


def _show_classes(sizes: dict[str, int], classes: dict[str, str | None], so_far: Upload) -> None:
    """A line for each kind of destination."""

    def kind(part: str) -> str:
        if (name := classes[part]) is None:
            return "Left out"
        return "Added to your saved classes" if name in so_far.places else "New classes"

    def described(part: str) -> str:
        as_other = f", as {classes[part]}" if classes[part] not in (None, part) else ""
        return f"{part} ({count(sizes[part], 'student')}{as_other})"

    parts = pd.Series(list(sizes))
    for heading, own in parts.groupby(parts.map(kind)):
        st.text(f"{heading}: {listing(map(described, own), 40)}.")


def _select(label: str, suggested: str, so_far: Upload, key: str) -> str:
    options = {name: name for name in sorted(so_far.places)} | {NEW_CLASS: "A new class"}
    index = list(options).index(suggested if suggested in options else NEW_CLASS)
    return st.selectbox(label, options, index, options.__getitem__, key=f"class {key}")


def _ask_name(label: str, suggested: str, so_far: Upload, key: str) -> str:
    typed = st.text_input(label, suggested, max_chars=LONGEST_NAME, key=f"name {key}")
    if not (name := " ".join(typed.split())) or name.casefold() in map(str.casefold, so_far.places):
        raise ValueError(NAME_TAKEN)
    return name


def _ask_course(placement: Placement, so_far: Upload, key: str) -> Course:
    names = {info.course: info.course_name for info in so_far.saved.classes}
    options: dict[Course, str] = {
        course: wording.course(records, "" if isinstance(course, NewCourse) else names[course])
        for course, records in so_far.courses().items()
    }
    options[so_far.new_course()] = "A new course"
    # The order of `so_far.courses` changes with the class that was opened last.
    courses = sorted(options, key=lambda course: (isinstance(course, NewCourse), course))
    chosen = st.selectbox(
        "Course",
        range(len(courses)),
        courses.index(placement.suggested_course),
        lambda at: options[courses[at]],
        key=f"course {key} {placement.suggested_course} {len(courses)}",
        help="The classes of a course share its topics, its tags and any papers that they all sit.",
        width=480,
    )
    return courses[chosen]
