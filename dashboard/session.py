"""Which class a browser tab is looking at, and how a page reads and changes it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NoReturn

import streamlit as st

from dashboard import drafts, identity, navigation
from dashboard.views import caches
from dashboard.views.class_view import ClassView
from dashboard.views.classroom import Classroom, Cutoff
from dashboard.views.privacy import Privacy
from dashboard.widgets import literal, showing_errors, working
from kt_core.school import ClassInfo
from kt_core.school.tables import Records

SELECTORS = ("as_of", "student", "concept", "order", "filter", "record", "occasion")
MULTIPLE_SELECTORS = ("highlighted", "concepts")
"""Keys of the widgets whose values mean something only within one class."""
ERASED_ELSEWHERE = "A student has been erased in another window. Unsaved forms here start again."


def begin() -> list[ClassInfo]:
    """Settles the open class for this run: the tab's own, or else the one opened last."""
    _follow_erasures()
    classes, state = identity.school().classes(), st.session_state
    fitting = [found for found in classes if found.id == state.get("wanted")]
    before, state["info"] = state.get("info"), next(iter(fitting or classes), None)
    if state["info"]:
        state["wanted"] = state["info"].id
        if before and (before.id, before.projector) != (state["info"].id, state["info"].projector):
            _clear_choices()
    if state.pop("stale", False):
        _clear_choices()
    # Writing a widget's value back is what carries it over to a widget on another page.
    state.update({key: state[key] for key in ("student", "concept") if key in state})
    state.update(state.pop("arriving", {}))
    if message := state.pop("message", None):
        st.toast(literal(message), icon=":material/check:")
    return classes


def open_class(class_id: int) -> None:
    st.session_state["wanted"] = class_id
    identity.school().mark_opened(class_id)


def opened() -> tuple[ClassInfo, Classroom]:
    """The open class. Without one, ends the page."""
    if (info := st.session_state.get("info")) is None:
        _send_to_upload("No class is open yet. Upload a gradebook, or try the demo class.")
    return info, caches.classroom_of(identity.school(), info)


def editable() -> tuple[ClassInfo, Classroom]:
    """`opened`, for a page that needs the real names."""
    refuse_on_projector()
    return opened()


def refuse_on_projector() -> None:
    if (info := st.session_state.get("info")) and info.projector:
        st.info("This page shows real names. Switch off projector mode in the sidebar to use it.")
        st.stop()


def current() -> ClassView:
    """The open class as of the chosen moment. No marks ends the page."""
    info, classroom = opened()
    if classroom.table.empty:
        _send_to_upload("This class has no marks that count. Upload some, or type them in.")
    return view_at(info, classroom.cutoffs.get(st.session_state.get("as_of", ""), Cutoff()))


def view_at(info: ClassInfo, cutoff: Cutoff) -> ClassView:
    with working("Working out mastery…") as progress:
        return caches.view_of(identity.school(), info, cutoff, progress)


def save(description: str, edit: Callable[[Records], Records]) -> None:
    """Change the open class and draw the page again, or say why nothing was changed."""
    attempt(description, lambda: identity.school().change(opened()[0].id, description, edit))


def attempt(description: str, change: Callable[[], bool]) -> None:
    """Like `save`, for any call of `School` that returns whether it changed anything."""
    with showing_errors():
        if change():
            done(f"Saved: {description}.")
        st.info("There is nothing to save: the class already has this.")


def done(message: str, page: str | None = None) -> NoReturn:
    """After a change: resets the forms, and shows `message` on this page or on `page`."""
    st.session_state["message"] = message
    drafts.start_afresh()
    if page:
        st.switch_page(navigation.path(page))
    st.rerun()


@contextmanager
def forgetting() -> Iterator[None]:
    """Afterwards, drops every copy in memory of what was erased."""
    own = {info.course for info in identity.school().classes()}
    try:
        yield
    finally:
        caches.clear(own if identity.on_server() else None)
        st.session_state.pop("readings", None)
        st.session_state["stale"] = True


def show(concept: str, student: str | None) -> NoReturn:
    """Go to a concept: for one student, or else for the whole class."""
    if student is None:
        go("topic", concept=concept)
    go("student", concept=concept, student=student)


def go(page: str, **choices: object) -> NoReturn:
    """Open a page with these values in its widgets. They never go into the address."""
    st.session_state["arriving"] = choices
    st.switch_page(navigation.path(page))


def choose(key: str, value: object) -> None:
    """A button's callback, which sets a widget on the same page."""
    st.session_state[key] = value


def _follow_erasures() -> None:
    """A form's draft may hold the name of a student whom another tab has erased."""
    state, now = st.session_state, Privacy.of(identity.school())
    before, state["privacy"] = state.get("privacy", now), now
    # A tab that has itself just erased someone is marked stale.
    if before.erased != now.erased and "stale" not in state:
        drafts.start_afresh()
        st.toast(ERASED_ELSEWHERE, duration="infinite")


def _clear_choices() -> None:
    """A value that is no option resets a selector. With the key merely dropped, the browser would
    go on showing the last name chosen."""
    drafts.start_afresh()
    st.session_state.update(dict.fromkeys(SELECTORS, "") | {key: [] for key in MULTIPLE_SELECTORS})


def _send_to_upload(message: str) -> NoReturn:
    st.info(message)
    navigation.link("upload", "Add marks")
    st.stop()
