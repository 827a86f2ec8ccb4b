"""Which class a browser tab is looking at, and how a page reads and changes it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NoReturn

import streamlit as st

from dashboard import navigation
from dashboard.classroom import Classroom, Cutoff, View
from dashboard.store import ClassInfo, Store
from dashboard.widgets import literal
from kt_core.insights.verdicts import Bar
from kt_core.records.tables import Records

CHOICES = ("as_of", "student", "concept", "highlighted", "concepts", "order", "filter", "record")
"""Keys of the widgets whose values mean something only within one class."""


def begin() -> list[ClassInfo]:
    """Settles the open class for this run: the tab's own, or else the one opened last."""
    classes, state = Store().classes(), st.session_state
    fitting = [found for found in classes if found.id == state.get("wanted")]
    before, state["info"] = state.get("info"), next(iter(fitting or classes), None)
    if state["info"]:
        state["wanted"] = state["info"].id
        if before and before.id != state["info"].id:
            for key in CHOICES:
                state.pop(key, None)
    # Writing a widget's value back is what carries it over to a widget on another page.
    state.update({key: state[key] for key in ("student", "concept") if key in state})
    if message := state.pop("message", None):
        st.toast(literal(message), icon=":material/check:")
    return classes


def open_class(class_id: int) -> None:
    st.session_state["wanted"] = class_id
    Store().mark_opened(class_id)


@st.cache_resource(max_entries=6, show_spinner="Opening the class…")
def _classroom(store: str, class_id: int, revision: int) -> Classroom:
    return Classroom(Store().load(class_id))


def classroom_of(info: ClassInfo) -> Classroom:
    """Tabs share this, but only those that show the same state of the same class."""
    return _classroom(info.store, info.id, info.revision)


def opened() -> tuple[ClassInfo, Classroom]:
    """The open class. Without one, ends the page."""
    if (info := st.session_state.get("info")) is None:
        _send_to_upload("No class is open yet. Upload a gradebook, or try the demo class.")
    return info, classroom_of(info)


def current() -> tuple[Classroom, View, Bar]:
    """The open class, its view as of the chosen moment, and its bar. No marks ends the page."""
    info, classroom = opened()
    if classroom.table.empty:
        _send_to_upload("This class has no marks that count. Upload some.")
    with st.spinner("Working out mastery…", show_time=True):
        view = classroom.view(classroom.cutoffs.get(st.session_state.get("as_of", ""), Cutoff()))
    return classroom, view, info.bar


def save(description: str, edit: Callable[[Records], Records]) -> None:
    """Change the open class and draw the page again, or say what is wrong with the change."""
    try:
        Store().change(opened()[0].id, description, edit)
    except ValueError as error:
        st.error(literal(str(error)))
    else:
        done(f"Saved: {description}.")


def done(message: str, page: str | None = None) -> NoReturn:
    st.session_state["message"] = message
    if page:
        st.switch_page(navigation.path(page))
    st.rerun()


@contextmanager
def forgetting() -> Iterator[None]:
    """Afterwards, drops every copy in memory of what was erased."""
    try:
        yield
    finally:
        _classroom.clear()
        for key in (*CHOICES, "readings"):
            st.session_state.pop(key, None)


def show(concept: str, student: str | None) -> None:
    """Go to a concept: for one student, or else for the whole class."""
    st.session_state["concept"] = concept
    if student is not None:
        st.session_state["student"] = student
    st.switch_page(navigation.path("trajectories" if student is None else "student"))


def _send_to_upload(message: str) -> NoReturn:
    st.info(message)
    st.page_link(navigation.path("upload"), label="Go to Upload", icon=":material/upload_file:")
    st.stop()
