"""The Heatmap page's choices, its key, and where a click on it leads."""

from collections.abc import Sequence

import pandas as pd
import streamlit as st

from dashboard import session
from dashboard.charts.heatmap import LEANING, Heatmap, View
from dashboard.charts.style import OVERRIDE_SIGN, SIGNS_KEY
from dashboard.views.class_view import ClassView
from dashboard.views.topics import TopicsView, topics_view
from dashboard.widgets import paged
from kt_core.data.answers import OVERALL
from kt_core.gradebooks.names import surname
from kt_core.insights.ranking import lowest_first, with_verdict
from kt_core.insights.verdicts import WEAK_VERDICTS, Verdict

STUDENTS_PER_PAGE, COLUMNS_PER_PAGE = 50, 60
EVERY_CONCEPT = "All concepts"
FILTERS = {
    "Everyone": tuple(Verdict),
    "Weak on something": WEAK_VERDICTS,
    "Can't tell yet on something": (Verdict.UNSURE,),
    "Not assessed on something": (Verdict.NOT_ASSESSED,),
}


def switch(topics: TopicsView) -> None:
    """One click between the topics and every concept."""
    if st.session_state.get("concepts"):
        label, icon, columns = "Back to topics", "arrow_back", []
    else:
        label = f"All {len(topics.topic_of) + len(topics.loose)} concepts"
        icon, columns = "grid_on", [EVERY_CONCEPT]
    st.button(label, icon=f":material/{icon}:", on_click=session.choose, args=["concepts", columns])


def choose_columns(topics: TopicsView) -> list[str]:
    """The subjects to show, after Overall. A chosen topic comes with its concepts."""
    grouped, subjects = bool(topics.topics), topics.subjects[1:]
    chosen = st.multiselect(
        "Concepts",
        dict.fromkeys([EVERY_CONCEPT] * grouped + subjects),
        format_func=lambda s: f"{s} ›" if s in topics.topics else s,
        key="concepts",
        placeholder="Open a topic" if grouped else "All",
        select_all=False,
        persist_state="session",
    )
    if not grouped:
        columns = chosen or subjects
    elif EVERY_CONCEPT in chosen:
        columns = [subject for subject in subjects if subject not in topics.topics]
    else:
        opened = (name for subject in chosen for name in (subject, *topics.concepts_in(subject)))
        columns = list(dict.fromkeys(opened)) or [*topics.topics, *topics.loose]
    return list(paged(columns, COLUMNS_PER_PAGE, "Concepts"))


def choose_students(view: ClassView) -> pd.Index:
    """Those who pass the filter, in the chosen order."""
    topics = topics_view(view)
    lowest = {f"Lowest first: {subject}": subject for subject in topics.subjects}
    order = st.selectbox(
        "Sort by", ["Name", "Surname", *lowest], key="order", persist_state="session"
    )
    verdicts = FILTERS[st.selectbox("Students", FILTERS, key="filter", persist_state="session")]
    chosen = [s for s in st.session_state.get("concepts", []) if s in topics.subjects]
    among = [name for s in chosen for name in (s, *topics.concepts_in(s))] or topics.subjects
    students = view.kept(
        (verdicts, *chosen), lambda: with_verdict(topics.judged, verdicts, among, view.names.index)
    )
    if order == "Surname":
        students = view.names[students].map(surname).sort_values(kind="stable").index
    elif order in lowest:
        students = lowest_first(topics.judged, lowest[order], students)
    return paged(students, STUDENTS_PER_PAGE, "Students")


def key(view: ClassView, heatmap: Heatmap) -> str:
    """What the cells mean."""
    if heatmap.view == View.RELATIVE:
        return (
            "How the marks differ from what the class and the student’s other work suggest: ▼ a "
            "real gap, ▲ a real strength, and a dot where the marks show neither. The class row "
            "and Overall are mastery."
        )
    if heatmap.view == View.MARKS:
        return (
            "The marks themselves, with no estimate: blue meets the standard and orange does not. "
            "The class row is the average of the students’ results."
        )
    signs = SIGNS_KEY
    if view.judged["overridden"].any():
        signs += f" · {OVERRIDE_SIGN} your verdict"
    if view.judged["ground"].isin(LEANING).any():
        signs += " · a tinted ? looks weak or good, on too few marks"
    unit = "as a level" if view.scale.levels else "in percent"
    if not view.responses.tagged:
        return (
            f"Overall is mastery {unit}: {signs}. No question has a concept, so the other columns "
            "are the actual marks."
        )
    if heatmap.signs_only:
        return signs
    beside = ", then the most recent level" if view.scale.levels else ", then marks"
    return f"Mastery {unit}{beside * heatmap.with_marks}: {signs}"


def follow(view: ClassView, subjects: Sequence[str], column: int, student: str | None) -> None:
    """A student's cell leads to why. The class's opens a topic, or else leads to its page."""
    subject = subjects[column] if column < len(subjects) else OVERALL
    if student is None and topics_view(view).concepts_in(subject)[0] not in subjects:
        session.go("heatmap", concepts=[subject])
    session.show(subject, student)
