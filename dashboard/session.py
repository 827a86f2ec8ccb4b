"""What one browser tab is looking at. Nothing here is shared between tabs."""

import streamlit as st

from dashboard import navigation
from dashboard.classroom import Classroom, Cutoff, View
from kt_core.insights.verdicts import Bar

CHOICES = ("as_of", "student", "concept", "highlighted", "concepts", "order")
"""Keys of the widgets whose values mean something only within one class."""


def classroom() -> Classroom | None:
    return st.session_state.get("classroom")


def open_class(opened: Classroom) -> None:
    st.session_state["classroom"] = opened
    for key in CHOICES:
        st.session_state.pop(key, None)


def current() -> tuple[Classroom, View, Bar]:
    """The class, as of the chosen moment, and the teacher's bar. Without a class, ends the page."""
    opened = classroom()
    if opened is None:
        st.info("No class is open yet. Upload a gradebook, or try the demo class.")
        st.page_link(navigation.path("upload"), label="Go to Upload", icon=":material/upload_file:")
        st.stop()
    view = opened.view(opened.cutoffs.get(st.session_state["as_of"], Cutoff()))
    return (
        opened,
        view,
        Bar(st.session_state["standard"] / 100, st.session_state["confidence"] / 100),
    )


def show(concept: str, student: str | None) -> None:
    """Go to a concept: for one student, or else for the whole class."""
    st.session_state["concept"] = concept
    if student is not None:
        st.session_state["student"] = student
    st.switch_page(navigation.path("trajectories" if student is None else "student"))
